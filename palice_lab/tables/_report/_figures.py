"""The figures of a report, each with a caption that says how to read it."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape

import numpy as np
from scipy.sparse.linalg import svds

from ..._checks import Floats, Indices
from .._outcome import LABEL_IS, Outcome
from .._record import Record
from .._sheets import LABEL, Column
from ._charts import Axis, Chart

MAX_COLUMNS = 12
_MAX_DOTS = 3_000


def chosen_rows(plan: Record, leading: Sequence[str]) -> Iterator[str]:
    """A map of the table, and its columns one by one. The `leading` columns come first."""
    encoding, rank = plan.encoding, {name: place for place, name in enumerate(leading)}
    if len(encoding.numeric) > 1:
        yield _map(plan)
    columns = encoding.candidates.features
    if leading:
        columns = sorted(columns, key=lambda column: rank.get(column.name, len(rank)))[:MAX_COLUMNS]
    for position in _spaced(len(columns), MAX_COLUMNS):
        column = columns[position]
        yield _categories(plan, column) if column.kind == "category" else _strip(plan, column)


def of_outcome(outcome: Outcome, id_name: str) -> Iterator[str]:
    """Labels against held-out predictions, residuals, the columns that matter, further labels."""
    rows = outcome.held_out
    rows = rows[rows[LABEL_IS] == ""] if LABEL_IS in rows else rows  # a limit has no residual
    rows = rows.iloc[_spaced(len(rows), _MAX_DOTS)]
    y, predicted = rows[LABEL].to_numpy(), rows["prediction"].to_numpy()
    names = [f"{id_name} {each}" for each in rows[id_name]]
    across = Axis.around("held-out prediction", y, predicted)
    ends = np.array([across.low, across.high])

    chart = Chart(across, Axis(f"measured {outcome.name}", *ends))
    chart.line(ends, ends, "guide")
    chart.named_dots(predicted, y, names)
    yield _figure(
        chart,
        "Each label against its prediction, made without that row. A perfect fit lies on the line.",
    )
    chart = Chart(across, Axis.around("measured − predicted", y - predicted, predicted - y))
    chart.line(ends, np.zeros(2), "guide")
    chart.named_dots(predicted, y - predicted, names)
    yield _figure(
        chart,
        "The residuals should form an even band. Check the label of a point that stands alone.",
    )
    if outcome.importance.any():
        shares = outcome.importance.head(MAX_COLUMNS).items()
        yield _bars(
            [(name, share / outcome.importance.max(), f"{share:.0%}") for name, share in shares],
            "Which columns matter: each one's share in the squared change of the predictions when "
            "it is shuffled. Columns that go together share the credit, and none is shown to be "
            "a cause.",
        )
    if len(outcome.further) > 1 and outcome.further["error"].any():
        errors = outcome.further["error"]
        yield _bars(
            [
                (f"{more:,} more labels" if more else "now", error / errors.max(), f"{error:.3g}")
                for more, error in errors.items()
            ],
            "The error to expect after a further batch. It is the model's own forecast.",
        )


def _spaced(count: int, most: int) -> Indices:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def _figure(chart: Chart, caption: str) -> str:
    return f'<figure class="tall">{chart.svg(caption)}{_caption(caption)}</figure>'


def _caption(text: str) -> str:
    return f"<figcaption>{escape(text)}</figcaption>"


def _bars(rows: Iterable[tuple[object, float, str]], caption: str) -> str:
    lines = "".join(
        f'<tr><th scope="row">{escape(str(name))}</th>'
        f'<td><div class="bar" style="width:{100 * share:.1f}%"></div></td><td>{text}</td></tr>'
        for name, share, text in rows
    )
    return f'<figure><table class="shares">{lines}</table>{_caption(caption)}</figure>'


def _scaled(plan: Record, column: Column) -> tuple[Axis, Floats, Floats]:
    """The column's axis, and on it the values of the candidates and of the target."""
    values = column.values
    target = plan.target.values[column.name] if plan.target else values[:0]
    kind = "log" if column.name in plan.encoding.logged else column.kind
    if kind == "log":
        values, target = np.log10(values), np.log10(target)
    return Axis.around(column.name, np.append(values, target), kind=kind), values, target


def _map(plan: Record) -> str:
    encoding = plan.encoding
    if len(encoding.numeric) == 2:
        (across, x, target_x), (up, y, target_y) = (_scaled(plan, c) for c in encoding.numeric)
        caption = "The chosen rows among the candidates."
    else:
        numbers = encoding.x[:, : len(encoding.numeric)]
        axes = _main_axes(numbers[_spaced(len(numbers), _MAX_DOTS)])
        x, y = axes @ numbers.T
        target_x, target_y = (
            axes @ (plan.target.x if plan.target else numbers[:0]).T[: axes.shape[1]]
        )
        across = Axis.around("first principal axis", np.append(x, target_x))
        up = Axis.around("second principal axis", np.append(y, target_y))
        caption = "The chosen rows among the candidates, along the two directions of most spread."
    chart = Chart(across, up)
    shown, aimed = _spaced(len(x), _MAX_DOTS), _spaced(len(target_x), _MAX_DOTS)
    chart.dots(x[shown], y[shown], "candidate")
    chart.dots(target_x[aimed], target_y[aimed], "target")
    chart.dots(x[plan.earlier_rows], y[plan.earlier_rows], "earlier")
    chart.dots(x[plan.new_rows], y[plan.new_rows], "chosen")
    sampled = f" {len(shown):,} of the candidates are drawn." * (len(shown) < len(x))
    return _figure(chart, caption + sampled)


def _main_axes(x: Floats) -> Floats:
    if min(x.shape) <= 50:
        return np.linalg.svd(x, full_matrices=len(x) < 2)[2][:2]
    return svds(x, k=2, rng=0)[2][::-1]


def _strip(plan: Record, column: Column) -> str:
    axis, values, target = _scaled(plan, column)
    chart = Chart(axis, None, height=110)
    chart.histogram(values)
    chart.rug(target[_spaced(len(target), _MAX_DOTS)], "target")
    chart.rug(values[plan.earlier_rows], "earlier")
    chart.rug(values[plan.new_rows], "chosen")
    described = f"The candidates' values of {column.name}, with a tick for each chosen row."
    return f"<figure>{chart.svg(described)}</figure>"


def _categories(plan: Record, column: Column) -> str:
    total = np.bincount(column.values, minlength=len(column.categories))
    chosen = np.bincount(column.values[plan.rows], minlength=len(total))
    largest = np.argsort(-total, kind="stable")[:MAX_COLUMNS]
    rows = [
        (column.categories[i], chosen[i] / chosen.max(), f"{chosen[i]:,} of {total[i]:,}")
        for i in largest
    ]
    some = f" (the largest {len(rows)} of {len(total):,})" * (len(rows) < len(total))
    return _bars(rows, f"Rows chosen in each category of {column.name}{some}.")
