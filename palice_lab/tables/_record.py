"""All that a plan knows, and its summary."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from .._checks import Floats, Indices
from ._batches import Batch, Tally, distinct, no_rows
from ._encoding import Encoding
from ._sheets import Candidates, Table, listed, plural, read
from ._target import Target

KERNEL, ROBUST, SPREAD = "kernel_eisd", "robust_eisd", "pivotal"
PREDICT, MEAN = "predict", "mean"


@dataclass(frozen=True, eq=False, kw_only=True)
class Record:
    """The first batch holds the table's own labels, if any. The last is the one to measure now."""

    method: str
    goal: str = PREDICT
    encoding: Encoding
    target: Target | None = None
    outcomes: tuple[str, ...]
    label_columns: dict[str, str] = field(default_factory=dict)  # in the table, by outcome
    error_columns: tuple[str, ...] = ()  # in the sheets
    batches: tuple[Batch, ...]
    drawn: Indices = field(default_factory=no_rows)  # at random, for a mean
    weights: dict[int, float] = field(default_factory=dict)  # by row, where they are not 1

    # Of the last batch, when it was chosen
    variance: float = np.inf
    random_variance: float = np.inf
    n_pending: int = 0  # earlier rows
    notes: tuple[str, ...] = ()

    folder: Path | None = None
    n_sheets: int = 0  # that were written into it
    read: Callable[..., Table] = read
    unread: tuple[str, ...] = ()  # warnings about files there

    @property
    def new_rows(self) -> Indices:
        return self.batches[-1].rows if len(self.batches) > 1 else no_rows()

    @property
    def to_fill(self) -> tuple[str, ...]:
        """The empty columns of a sheet."""
        return (*self.outcomes, *self.error_columns)

    @cached_property
    def tally(self) -> Tally:
        return Tally.of(self.batches, self.names, self.outcomes, self.encoding.candidates.ids)

    @property
    def names(self) -> list[str]:
        """What a message calls each batch."""
        names = [str(b.sheet or f"batch {place}") for place, b in enumerate(self.batches)]
        return ["the table", *names[1:]]

    @cached_property
    def unavailable(self) -> Indices:
        """The rows that failed, with no label in or pending."""
        tally = self.tally
        return np.setdiff1d(tally.failed, distinct(tally.measurements.rows, *tally.pending))

    @cached_property
    def rows(self) -> Indices:
        """Each row that was asked for and is not given up, once."""
        rows = distinct(*(batch.rows for batch in self.batches))
        return rows[~np.isin(rows, self.unavailable)]

    @property
    def earlier_rows(self) -> Indices:
        """Those of them that the last batch counted on."""
        earlier = distinct(*(batch.rows for batch in self.batches[:-1] or self.batches))
        return self.rows[np.isin(self.rows, earlier)]

    @property
    def open_rows(self) -> Indices:
        """Those that no batch has asked for."""
        is_open = np.ones(len(self.encoding.candidates.ids), dtype=bool)
        is_open[self.rows] = is_open[self.unavailable] = False
        return np.flatnonzero(is_open)

    @property
    def has_kernel(self) -> bool:
        """Whether the predictions come from `pool.KernelLearner`."""
        return self.method == KERNEL or self.goal == MEAN

    @property
    def is_least_squares(self) -> bool:
        return not self.has_kernel and self.method != ROBUST

    @property
    def warnings(self) -> tuple[str, ...]:
        candidates = self.encoding.candidates
        of_target = self.target.warnings if self.target else ()
        of_sheets = [text for batch in self.batches for text in batch.warnings]
        found = [*of_sheets, *self.unread, *candidates.warnings, *of_target]
        if self.goal == MEAN and candidates.n_incomplete:
            found.append(
                f"The mean and the total are of the {len(candidates.ids):,} complete rows, without "
                f"the {candidates.n_incomplete:,} that were dropped. To count all, leave the "
                "incomplete columns out with `exclude=`."
            )
        return tuple(dict.fromkeys(found))

    def weights_of(self, rows: Indices) -> Floats:
        return np.array([self.weights.get(row, 1.0) for row in rows.tolist()])

    def is_own(self, sheet: Path | None) -> bool:
        """Whether this is one of the folder's sheets, of whose labels the plan keeps no copy."""
        if not sheet or not self.folder or sheet.parent.resolve() != self.folder.resolve():
            return False
        return bool(re.fullmatch(r"to_label(_\d+)?\.csv", sheet.name))

    def with_candidates(self, candidates: Candidates) -> "Record":
        if candidates is self.encoding.candidates:
            return self
        encoding = replace(self.encoding, candidates=candidates)
        target = self.target and replace(self.target, x=encoding.inputs(self.target.values))
        return replace(self, encoding=encoding, target=target)

    def summary(self) -> list[tuple[str, str]]:
        return list(self._lines())

    def _lines(self) -> Iterator[tuple[str, str]]:
        encoding, candidates = self.encoding, self.encoding.candidates
        n_new, n_runs = len(set(self.new_rows)), len(self.new_rows)
        runs = f", in {n_runs:,} runs" * (n_runs > n_new)
        yield "Plan", f"measure {n_new:,} of {len(candidates.ids):,} rows{runs}"
        if self.goal == MEAN:
            yield "goal", "the mean and the total of all rows, with intervals"
        yield "method", self.method
        if (n_measured := len(self.earlier_rows) - self.n_pending) > 0:
            steering = "; their labels steer this batch" * (self.method == KERNEL and n_new > 0)
            yield "measured already", f"{plural(n_measured, 'row')}{steering}"
        if self.n_pending:
            yield "pending", f"{plural(self.n_pending, 'row')}, which this batch counts on"
        if len(self.unavailable):
            yield "failed", f"{plural(len(self.unavailable), 'row')}, never to be chosen again"
        if len(self.outcomes) > 1:
            yield "outcomes", listed(self.outcomes)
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
        if self.weights and self.goal == PREDICT:
            yield "weights", "a fit of your own must weight the rows: see weights.csv"
        if n_new and n_new == n_runs and not np.isin(self.new_rows, self.earlier_rows).any():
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
            has_labels = len(self.earlier_rows) > self.n_pending
            grounds = "the labels so far" if has_labels else "its prior"
            return (
                f"{change} in the predictions{where} than with random rows ({figures} noise "
                f"variances), as the method expects from {grounds}. The noise remains."
            )
        return (
            f"{change} in a least-squares fit than with random rows ({figures} noise variances). "
            "The noise and the model's own error remain."
        )
