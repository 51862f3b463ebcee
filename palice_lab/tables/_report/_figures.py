"""The figures of a report, each with a caption that says how to read it."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from html import escape
from typing import Any

import numpy as np

from ..._checks import Indices
from .._outcome import LABEL_IS, Outcome
from .._record import Record
from .._sheets import LABEL, Column, shortened
from ._digits import rounded
from ._html import escaped

MAX_COLUMNS = 12
_MAX_DOTS = 1_500
_BINS = 6
_NAMED = 3  # the largest residuals
_LONG_NAME = 28
_LONG_TICK = 5  # letters. Longer numbers would run into each other
_GREY = "#b9c0c7"
_BLUE = "#0072b2"
_BLACK = "#222222"
_ORANGE = "#e69f00"
_LAYERS = [(_GREY, 2), (_ORANGE, 3), (_BLACK, 4), (_BLUE, 4)]  # of the map: colour and size
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
_STYLE: dict[str, Any] = {
    "svg.fonttype": "none",  # words stay text
    "svg.hashsalt": "report",  # the same figure gives the same file
    "text.parse_math": False,  # a user's $ starts no formula
    "font.size": 9,
    "lines.markersize": 4,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
}


def chosen_rows(plan: Record, leading: Sequence[str]) -> Iterator[str]:
    """A map of the table, and its columns one by one. A fit names the `leading` columns."""
    marked = {"earlier rows": plan.earlier_rows, "chosen rows": plan.new_rows}
    if leading:
        measured = np.unique(plan.account.measurements.rows)
        marked = {"pending rows": np.setdiff1d(plan.rows, measured), "measured rows": measured}
    if len(plan.encoding.numeric) > 1:
        yield from _map(plan, marked)
    columns = plan.encoding.candidates.features
    if leading:
        rank = {name: i for i, name in enumerate(leading)}
        columns = sorted(columns, key=lambda column: rank[column.name])[:MAX_COLUMNS]
    name = "measured rows" if leading else "chosen rows"
    rows = np.unique(marked[name])
    if len(rows):
        for position in _spaced(len(columns), MAX_COLUMNS):
            yield _counts(plan, columns[position], rows, name.capitalize())


def of_outcome(outcome: Outcome) -> Iterator[str]:
    """Labels against held-out predictions, residuals, the learning curve, and what matters."""
    yield from _held_out(outcome)
    yield from _learning_curve(outcome)
    if outcome.importance.any():
        shares = outcome.importance.head(MAX_COLUMNS).items()
        yield _bars(
            [(shortened(str(name), _LONG_NAME), share, f"{share:.0%}") for name, share in shares],
            "Which columns matter: each one's share in the squared change of the predictions when "
            "it is shuffled. Columns that go together share the credit, and none is shown to be "
            "a cause.",
        )


def _held_out(outcome: Outcome) -> list[str]:
    rows = outcome.held_out
    if LABEL_IS in rows:  # a limit has no residual
        rows = rows[rows[LABEL_IS] == ""]
    rows = rows.iloc[_spaced(len(rows), _MAX_DOTS)]
    y = rows[LABEL].to_numpy()
    predicted = rows["prediction"].to_numpy()
    residuals = y - predicted

    figures: list[str] = []
    caption = "Each label against its prediction without that row. A perfect fit is on the line."
    with _chart(figures, caption, "held-out prediction", f"measured {outcome.name}") as ax:
        ax.axline((y[0], y[0]), slope=1, color=_BLACK, linewidth=0.8)
        ax.plot(predicted, y, "o", color=_BLUE, alpha=0.7, gid="labels")
    caption = "The residuals should form an even band. The largest are named: check their labels."
    with _chart(figures, caption, "held-out prediction", "measured − predicted") as ax:
        ax.axhline(0, color=_BLACK, linewidth=0.8)
        ax.plot(predicted, residuals, "o", color=_BLUE, alpha=0.7, gid="residuals")
        for line in np.argsort(-np.abs(residuals))[:_NAMED]:
            name = shortened(f" {rows.iloc[line, 0]}", 16)
            ax.text(predicted[line], residuals[line], name, fontsize=8)
    return figures


def _learning_curve(outcome: Outcome) -> list[str]:
    curve = outcome.learning_curve
    further = outcome._figures.further  # None for a search, which has its own forecast
    figures: list[str] = []
    caption = f"The learning curve so far: the error was {outcome.curve_in_words()}."
    with _chart(figures, caption, "measured rows", "error at a new row") as ax:
        ax.plot(curve, "o-", color=_BLUE, label="so far")
        if further is not None:
            name = "a further batch, at the target" if outcome._plan.target else "a further batch"
            sizes = curve.index[-1] + further.index
            ax.fill_between(sizes, further["low"], further["high"], color=_GREY, label=name)
        ax.set_ylim(0, None)
        ax.legend(loc="lower left")
    return figures


def _spaced(count: int, most: int) -> Indices:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


@contextmanager
def _chart(figures: list[str], caption: str, across: str, up: str) -> Iterator[Any]:
    """Axes to draw on. Afterwards they are added to the figures, as inline SVG."""
    from matplotlib import figure, style  # slow to import

    # The browser draws the letters, so it is no matter if Matplotlib's font lacks some.
    with style.context(["default", _STYLE]), warnings.catch_warnings(action="ignore"):
        canvas = figure.Figure((3.8, 2.9), layout="constrained")
        svg = io.StringIO()
        ax = canvas.add_subplot(xlabel=shortened(across), ylabel=shortened(up))
        yield ax
        if max(len(label.get_text()) for label in ax.get_xticklabels()) > _LONG_TICK:
            ax.locator_params(axis="x", nbins=3)
        canvas.savefig(svg, format="svg", metadata=_NO_METADATA)
    box, body = re.findall(r'(viewBox="[^"]*")[^>]*>(.*)', svg.getvalue(), re.DOTALL)[0]
    picture = f'<svg {box} role="img" aria-label="{escape(caption)}">{body}'
    figures.append(_figure(picture, caption))


def _figure(picture: str, caption: str) -> str:
    return f"<figure>{picture}<figcaption>{escaped(caption)}</figcaption></figure>"


def _bars(rows: Sequence[tuple[str, float, str]], caption: str) -> str:
    longest = max(size for _, size, _ in rows) or 1
    lines = "".join(
        f'<tr><th scope="row">{escaped(name)}</th>'
        f'<td><div class="bar" style="width:{size / longest:.1%}"></div></td><td>{text}</td></tr>'
        for name, size, text in rows
    )
    return _figure(f'<table class="shares">{lines}</table>', caption)


def _map(plan: Record, marked: dict[str, Indices]) -> list[str]:
    encoding = plan.encoding
    figures: list[str] = []
    numbers = encoding.x[:, : len(encoding.numeric)]
    shown = _spaced(len(encoding.x), _MAX_DOTS)
    target = plan.target.x[_spaced(len(plan.target.x), _MAX_DOTS)] if plan.target else numbers[:0]
    if len(encoding.numeric) == 2:
        axes = np.eye(2)
        names = [f"{column.name}, standardized" for column in encoding.numeric]
    else:
        sample = numbers[_spaced(len(numbers), 300)]
        _, _, directions = np.linalg.svd(sample, full_matrices=False)
        axes = directions[:2]
        names = ["first principal axis", "second principal axis"]
    layers = {"candidates": numbers[shown], "target": target}
    layers |= {name: numbers[rows] for name, rows in marked.items()}
    some = f", of which {len(shown):,} are drawn" if len(shown) < len(numbers) else ""
    with _chart(figures, f"The rows among the candidates{some}.", *names) as ax:
        for (name, x), (color, size) in zip(layers.items(), _LAYERS, strict=True):
            if len(x):
                across, up = axes @ x[:, : len(encoding.numeric)].T
                ax.plot(across, up, "o", color=color, ms=size, label=name)
        ax.figure.legend(loc="outside upper center", ncols=2)
    return figures


def _counts(plan: Record, column: Column, rows: Indices, what: str) -> str:
    """How many of the rows, and of all candidates, fall into each category or range."""
    codes = column.values
    names = [shortened(level, _LONG_NAME) for level in column.levels]
    if column.kind != "category":
        values = plan.encoding.as_numbers(column.name, column.values)
        column = replace(column, values=np.where(np.isnan(values), np.nan, column.values))
        edges = np.linspace(np.nanmin(values), np.nanmax(values), _BINS + 1)[1:-1]
        codes = np.where(np.isnan(values), _BINS, np.searchsorted(edges, values))
        names = [_range(column, np.flatnonzero(codes == code)) for code in range(_BINS)] + ["empty"]
    total = np.bincount(codes, minlength=len(names))
    counts = np.bincount(codes[rows], minlength=len(names))
    n_shown = min(np.count_nonzero(total), MAX_COLUMNS)
    largest_first = np.argsort(-total, kind="stable")
    shown = np.sort(largest_first[:n_shown])
    some = f" (the largest {len(shown)} of {len(names):,})" if len(names) > MAX_COLUMNS else ""
    bars = [(names[i], counts[i], f"{counts[i]:,} of {total[i]:,}") for i in shown]
    return _bars(bars, f"{what} by {column.name}{some}.")


def _range(column: Column, rows: Indices) -> str:
    if not len(rows):
        return ""
    values = column.values[rows]
    ends = column.shown(rows[[values.argmin(), values.argmax()]])
    step = (np.nanmax(column.values) - np.nanmin(column.values)) / _BINS
    texts = [end if isinstance(end, str) else rounded(end, step, digits=4) for end in ends]
    return " to ".join(dict.fromkeys(texts))
