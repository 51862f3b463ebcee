"""All that a plan knows, and its summary."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .._checks import Floats, Indices
from ._encoding import Encoding
from ._sheets import Filled, Measurements, Source, as_table, join, listed
from ._target import Target

KERNEL, ROBUST, SPREAD = "kernel_eisd", "robust_eisd", "pivotal"
PREDICT, MEAN = "predict", "mean"


def _no_rows() -> Indices:
    return np.empty(0, np.intp)


@dataclass(frozen=True, eq=False, kw_only=True)
class Record:
    """What is known before a batch is chosen and then, from `new_rows` on, that batch."""

    method: str
    goal: str = PREDICT
    encoding: Encoding
    earlier: Measurements
    unavailable: Indices = field(default_factory=_no_rows)
    target: Target | None = None
    n_known: int = 0  # for a mean: how many of the first `rows` were not drawn at random
    notes: tuple[str, ...] = ()  # on how the plan was made, as are these warnings
    sheet_warnings: tuple[str, ...] = ()

    new_rows: Indices = field(default_factory=_no_rows)
    weights: Floats = field(default_factory=lambda: np.empty(0))  # of `rows`
    variance: float = np.inf
    random_variance: float = np.inf

    @property
    def earlier_rows(self) -> Indices:
        return self.earlier.distinct_rows

    @property
    def rows(self) -> Indices:
        return np.concatenate([self.earlier_rows, self.new_rows])

    @property
    def open_rows(self) -> Indices:
        """Those that this batch could be chosen from."""
        is_open = np.ones(len(self.encoding.candidates.ids), dtype=bool)
        is_open[self.earlier_rows] = is_open[self.unavailable] = False
        return np.flatnonzero(is_open)

    @property
    def has_kernel(self) -> bool:
        """Whether the predictions come from `pool.KernelLearner`."""
        return self.method == KERNEL or self.goal == MEAN

    @property
    def is_least_squares(self) -> bool:
        return not self.has_kernel and self.method != ROBUST

    @property
    def is_weighted(self) -> bool:
        return bool((self.weights != 1).any())

    @property
    def warnings(self) -> tuple[str, ...]:
        of_target = self.target.warnings if self.target else ()
        candidates = self.encoding.candidates
        found = [*candidates.warnings, *of_target, *self.sheet_warnings]
        if self.goal == MEAN and candidates.n_incomplete:
            found.append(
                f"The mean and the total are of the {len(candidates.ids):,} complete rows, without "
                f"the {candidates.n_incomplete:,} that were dropped. To count all, leave the "
                "incomplete columns out with `exclude=`."
            )
        return tuple(found)

    def weights_of(self, rows: Indices) -> Floats:
        order = np.argsort(self.rows)
        return self.weights[order[np.searchsorted(self.rows, rows, sorter=order)]]

    def joined(self, sheet: Source, **options: Any) -> tuple["Record", Filled]:
        """This plan, with any cells that the sheet corrects, and all its measurements."""
        sheet = as_table(sheet, "labels")
        filled = join(self.encoding.candidates, self.new_rows, self.earlier, sheet, **options)
        if filled.candidates is self.encoding.candidates:
            return self, filled
        encoding = replace(self.encoding, candidates=filled.candidates)
        target = self.target and replace(self.target, x=encoding.inputs(self.target.values))
        return replace(self, encoding=encoding, target=target), filled

    def summary(self) -> list[tuple[str, str]]:
        return list(self._lines())

    def _lines(self) -> Iterator[tuple[str, str]]:
        encoding, candidates = self.encoding, self.encoding.candidates
        yield "Plan", f"measure {len(self.new_rows):,} of {len(candidates.ids):,} rows"
        if self.goal == MEAN:
            yield "goal", "the mean and the total of all rows, with intervals"
        yield "method", self.method
        if len(self.earlier_rows):
            steering = "; their labels steer this batch" * (self.method == KERNEL)
            yield "measured already", f"{len(self.earlier_rows):,} rows{steering}"
        if len(self.unavailable):
            yield "unavailable", f"{len(self.unavailable):,} rows"
        if len(self.earlier.outcomes) > 1:
            yield "outcomes", listed(self.earlier.outcomes)
        if self.target:
            yield "target", f"{len(self.target.x):,} rows {self.target.source}"
        yield from candidates.summary()
        if encoding.logged:
            yield "in logarithms", listed(encoding.logged)
        yield "model", "a smooth function on a trend of " * self.has_kernel + str(encoding)
        is_in_use = not self.has_kernel or encoding.pool.has_rows_to_spare
        if is_in_use and (dropped := encoding.whitened.dropped):
            names = encoding.names()
            yield "redundant", f"{listed(names[i] for i in dropped)}: fixed at 0"
        if self.is_weighted and self.goal == PREDICT:
            yield "weights", "a fit of your own must weight the rows: see weights.csv"
        yield "expected gain", self._gain()
        yield from (("suggestion", text) for text in encoding.suggestions())
        yield from (("note", text) for text in self.notes)

    def _gain(self) -> str:
        if self.goal == MEAN:
            return (
                "the draw is random, and spread over the table. The fit will say how many plain "
                "random labels its interval is worth."
            )
        if self.variance == np.inf:
            return "none: these rows cannot determine the model. Raise the budget, or use eisd."
        if self.random_variance == np.inf:
            return "these rows determine the model, and most sets of random rows would not"
        ratio = self.variance / self.random_variance
        change = f"{abs(1 - ratio):.0%} {'less' if ratio <= 1 else 'more'} variance"
        figures = f"{self.variance:.3g} against {self.random_variance:.3g}"
        if self.has_kernel:
            where = " at the target" if self.target else ""
            grounds = "the labels so far" if len(self.earlier_rows) else "its prior"
            return (
                f"{change} in the predictions{where} than with random rows ({figures} noise "
                f"variances), as the method expects from {grounds}. The noise remains."
            )
        return (
            f"{change} in a least-squares fit than with random rows ({figures} noise variances). "
            "The noise and the model's own error remain."
        )
