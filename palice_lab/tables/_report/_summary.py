"""What a plan says of itself."""

from collections.abc import Iterator

import numpy as np

from .._codes import on_codes
from .._encoding import Encoding
from .._families import KernelFamily, family_of
from .._goals import goal_of
from .._record import KERNEL, Record
from .._sheets import listed, plural
from ._digits import in_full
from ._on_columns import candidate_lines
from ._on_goals import Line
from ._sentences import Message, say

WHY_RANDOM_ORDER = (
    "measure the rows in the order given, which is random, so that an instrument that drifts does "
    "not look like the effect of a feature"
)


def summary_of(plan: Record) -> list[Line]:
    lines = _lines_without_batch(plan) if plan.added_no_batch else _lines(plan)
    return [(name, text) for name, text in lines if text]


def warnings_of(plan: Record) -> tuple[Message, ...]:
    of_target = plan.target.warnings if plan.target else ()
    of_table = plan.encoding.candidates.warnings
    notices = [*plan.label_warnings, *of_table, *of_target, *on_codes(plan)]
    notices += goal_of(plan).warnings()
    return tuple(dict.fromkeys(map(say, notices)))


def on_labels(plan: Record) -> str:
    """How many are in, pending and failed, and where they were typed."""
    return "; ".join(filter(None, [str(plan.account), _sources(plan)]))


def _sources(plan: Record) -> str:
    return ", ".join(f"{count:,} from {name}" for name, count in plan.account.by_source.items())


def spent(plan: Record) -> Iterator[Line]:
    """At today's prices. Rows that failed were paid for, and the table's own labels were not."""
    if plan.prices:
        asked = sum(plan.prices.total(batch.rows) for batch in plan.batches[1:])
        pending = sum(map(plan.prices.total, plan.account.pending[1:]))
        waiting = f", and {pending:,.10g} more for the pending rows" if pending > 0 else ""
        yield "spent", f"{round(asked - pending, 9):,.10g}{waiting}, at the present prices"


def _lines(plan: Record) -> Iterator[Line]:
    encoding = plan.encoding
    candidates = encoding.candidates
    n_runs = len(plan.new_rows)
    n_new = len(set(plan.new_rows))
    runs = f", in {n_runs:,} runs" if n_runs > n_new else ""
    yield "Plan", f"measure {n_new:,} of {len(candidates.ids):,} rows{runs}"
    yield "goal", _goal(plan)
    yield "method", plan.method
    yield "labels", _sources(plan)
    yield from _earlier_rows(plan)
    yield from _outcomes_and_target(plan)
    if plan.prices:
        limit = f", of at most {plan.max_cost:,.10g}" if plan.max_cost is not None else ""
        price = f"{plan.prices.total(plan.new_rows):,.10g} for this batch{limit}"
        yield "cost", f"{price}, by the prices in {plan.prices.column!r}"
    yield from candidate_lines(candidates, plan.prices.column if plan.prices else None)
    yield from _model(plan)
    if plan.weights and plan.goal != "mean":
        yield "weights", "a fit of your own must weight the rows: see weights.csv"
    if n_new and n_new == n_runs and not np.isin(plan.new_rows, plan.earlier_rows).any():
        yield "expected gain", _gain(plan)
    if n_runs > 1:
        yield "order", WHY_RANDOM_ORDER
    yield from (("suggestion", say(each)) for each in encoding.suggestions())
    yield from (("note", say(each)) for each in plan.notes)


def _lines_without_batch(plan: Record) -> Iterator[Line]:
    """How the plan stands now. It says nothing of the last batch, which is not new."""
    candidates = plan.encoding.candidates
    yield "Plan", f"no new batch, and {plural(len(candidates.ids), 'row')} in the table"
    yield "goal", _goal(plan)
    yield "method", plan.method
    yield "labels", on_labels(plan)
    yield from spent(plan)
    yield from _outcomes_and_target(plan)
    yield from candidate_lines(candidates, plan.prices.column if plan.prices else None)
    yield from _model(plan)
    yield from (("suggestion", say(each)) for each in plan.encoding.suggestions())
    yield from (("note", say(each)) for each in plan.notes)


def _outcomes_and_target(plan: Record) -> Iterator[Line]:
    if len(plan.outcomes) > 1:
        yield "outcomes", listed(plan.outcomes)
    if plan.target:
        yield "target", f"{len(plan.target.x):,} rows {plan.target.source}"


def _goal(plan: Record) -> str:
    about = listed(goal_of(plan).outcomes())
    if plan.goal == "predict":
        return ""
    if plan.goal == "mean":
        return "the mean and the total of all rows, with intervals"
    if plan.threshold is not None:
        return f"which rows pass, with {about} above {in_full(plan.threshold)}"
    return f"the rows with the {plan.goal} {about}"


def _earlier_rows(plan: Record) -> Iterator[Line]:
    n_measured = len(plan.earlier_rows) - plan.n_pending
    if n_measured > 0:
        do_steer = plan.method == KERNEL and len(plan.new_rows) > 0
        steering = "; their labels steer this batch" if do_steer else ""
        yield "measured already", f"{plural(n_measured, 'row')}{steering}"
    if plan.n_pending:
        yield "pending", f"{plural(plan.n_pending, 'row')}, which this batch counts on"
    if len(plan.unavailable):
        yield "failed", f"{plural(len(plan.unavailable), 'row')}, never to be chosen again"


def _model(plan: Record) -> Iterator[Line]:
    family = family_of(plan)
    basis = _basis(plan.encoding)
    yield "in logarithms", listed(plan.encoding.logged)
    if isinstance(family, KernelFamily):
        yield "model", f"a smooth function on a trend of {basis}"
    else:
        yield "model", basis
    dropped = family.redundant()
    if dropped:
        names = plan.encoding.names()
        yield "redundant", f"{listed(names[i] for i in dropped)}: fixed at 0"


def _basis(encoding: Encoding) -> str:
    parts = []
    if encoding.numeric and encoding.degree is None:
        parts.append(f"{len(encoding.centers)} Gaussians in the standardized numbers")
    elif encoding.numeric:
        parts.append(f"degree {encoding.degree} in the numbers")
    if encoding.with_offsets:
        parts.append("an offset for each category")
    return f"{', and '.join(parts)}: {encoding.n_functions:,} coefficients"


def _gain(plan: Record) -> str:
    if plan.goal == "mean":
        return (
            "the draw is random, and spread over the table. The fit will say how many plain random "
            "labels its interval is worth."
        )
    if plan.goal != "predict":  # a note says what a search expects
        return ""
    if plan.variance == np.inf:
        return "none: these rows cannot determine the model. Raise the budget, or use eisd."
    if plan.random_variance == np.inf:
        return "these rows determine the model, and most sets of random rows would not"

    ratio = plan.variance / plan.random_variance
    change = f"{abs(1 - ratio):.0%} {'less' if ratio <= 1 else 'more'} variance"
    figures = f"{plan.variance:.3g} against {plan.random_variance:.3g} noise variances"
    if not isinstance(family_of(plan), KernelFamily):
        return (
            f"{change} in a least-squares fit than with random rows ({figures}). The noise and the "
            "model's own error remain."
        )
    where = " at the target" if plan.target else ""
    money = ", for the money," if plan.max_cost else ""
    grounds = "the labels so far" if len(plan.earlier_rows) > plan.n_pending else "its prior"
    return (
        f"{change} in the predictions{where}{money} than with random rows ({figures}), as the "
        f"method expects from {grounds}. The noise remains."
    )
