"""All that a plan knows: its setting, its batches, and the tally of their labels."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._checks import Floats, Indices
from ._encoding import Encoding
from ._sheets import Candidates, Measurements, Table, read

KERNEL, ROBUST, SPREAD = "kernel_eisd", "robust_eisd", "pivotal"


def no_rows() -> Indices:
    return np.empty(0, np.intp)


def distinct(*rows: Indices) -> Indices:
    """Each of these rows once, in the order in which they first stand."""
    return pd.unique(np.concatenate([no_rows(), *rows]))


@dataclass(frozen=True, eq=False)
class Batch:
    """Rows that were asked for together, and what their sheet held when it was last read."""

    rows: Indices = field(default_factory=no_rows)  # a row stands once for each run
    labels: Measurements = field(default_factory=Measurements.none)
    failed: Indices = field(default_factory=no_rows)
    sheet: Path | None = None  # None if the labels came from the table, or from a DataFrame
    reading: dict[str, Any] = field(default_factory=dict)  # the options that the sheet needed
    warnings: tuple[str, ...] = ()
    corrected: Indices = field(default_factory=no_rows)  # the sheet shows their old features


@dataclass(frozen=True, eq=False)
class Prices:
    """What each row costs to measure, and the most that a batch may cost."""

    column: str
    limit: float | None
    values: Floats  # of the candidates. NaN where a cell is empty

    def buys_any(self, rows: Indices) -> bool:
        return self.limit is None or bool(np.any(self.values[rows] <= self.limit))

    def total(self, rows: Indices) -> float:
        return float(np.nansum(self.values[rows]))


@dataclass(frozen=True, eq=False)
class Target:
    """The inputs at which predictions matter."""

    source: str  # its name in the summary
    values: dict[str, Floats]  # of each feature, as in a `Column`
    x: Floats
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Record:
    """The first batch holds the table's own labels, if any. The last is the one to measure now."""

    method: str
    goal: str = "predict"
    threshold: float | None = None
    about: str | None = None  # the outcome of a search
    prices: Prices | None = None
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
    def max_cost(self) -> float | None:
        return self.prices.limit if self.prices else None

    @property
    def to_fill(self) -> tuple[str, ...]:
        """The empty columns of a sheet."""
        return (*self.outcomes, *self.error_columns)

    @cached_property
    def tally(self) -> "Tally":
        return Tally(self)

    @property
    def names(self) -> list[str]:
        """What a message calls each batch."""
        names = [str(b.sheet or f"batch {place}") for place, b in enumerate(self.batches)]
        return ["the table", *names[1:]]

    @cached_property
    def unavailable(self) -> Indices:
        """The rows that failed, with no label in or pending."""
        alive = distinct(self.tally.measurements.rows, *self.tally.pending)
        return np.setdiff1d(np.array(self.tally.failed, np.intp), alive)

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
        every = np.arange(len(self.encoding.candidates.ids))
        return np.delete(every, np.append(self.rows, self.unavailable))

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


class Tally:
    """Every label once, in the order in which the rows were asked for.

    A sheet may hold labels of other batches too: new ones count, and repeats do not.
    """

    def __init__(self, plan: Record) -> None:
        batches, names, ids = plan.batches, plan.names, plan.encoding.candidates.ids
        rows = np.concatenate([batch.labels.rows for batch in batches])
        labels = np.concatenate([batch.labels.under(plan.outcomes) for batch in batches])
        sheet_of = np.repeat(range(len(batches)), [len(batch.labels.rows) for batch in batches])
        is_own = np.concatenate([np.isin(batch.labels.rows, batch.rows) for batch in batches])
        for sheet, row in sorted(set(zip(sheet_of[~is_own], rows[~is_own], strict=True))):
            here = np.flatnonzero((rows == row) & (sheet_of == sheet))
            others = np.flatnonzero((rows == row) & (is_own | (sheet_of < sheet)))
            for values in labels[..., 0].T:
                if clash := _blank_repeats(values, here, others):
                    raise ValueError(
                        f"{ids[row]!r} was measured earlier as {values[clash[0]]:g} in "
                        f"{names[sheet_of[clash[0]]]}, and {names[sheet]} has "
                        f"{values[clash[1]]:g}. Correct one of them. If it is a replicate, put "
                        "both labels into one sheet, each on a line of its own."
                    )

        asker, rank = np.zeros((2, len(ids)), np.intp)
        for place, batch in enumerate(batches):
            asker[batch.rows] = place
        asked = distinct(*(batch.rows for batch in batches))
        rank[asked] = range(len(asked))
        lines = np.flatnonzero(np.isfinite(labels[..., 0]).any(axis=1))
        lines = lines[np.argsort(rank[rows[lines]], kind="stable")]
        batch_of, rows = np.where(is_own, sheet_of, asker[rows])[lines], rows[lines]

        self.measurements = Measurements(plan.outcomes, rows, labels[lines])
        self._batch_of = batch_of  # for each of its lines

        pending = [Counter(b.rows) - Counter(rows[batch_of == i]) for i, b in enumerate(batches)]
        self.failed: list[int] = []
        for place, batch in enumerate(batches):
            for row in batch.failed:
                if (left := pending[place if row in pending[place] else asker[row]])[row] > 0:
                    left[row] -= 1
                    self.failed.append(row)
        # Of each batch, with a row for each run
        self.pending = [np.fromiter(left.elements(), np.intp) for left in pending]
        n_pending = sum(map(len, self.pending))
        self.counts = {"in": len(rows), "pending": n_pending, "failed": len(self.failed)}

    def batches_of(self, outcome: str) -> Indices:
        """The batch of each of its labels."""
        return self._batch_of[np.isfinite(self.measurements.under([outcome])[:, 0, 0])]

    def __str__(self) -> str:
        return ", ".join(f"{count:,} {state}" for state, count in self.counts.items())


def _blank_repeats(values: Floats, here: Indices, others: Indices) -> tuple[int, int] | None:
    """Blank the values `here` that repeat one of the `others`.

    If both have values and none agree, it is a replicate or a correction: return two such lines.
    """
    here, others = (lines[np.isfinite(values[lines])] for lines in (here, others))
    for value in values[others]:
        values[here[np.isclose(values[here], value, 1e-9, 0)][:1]] = np.nan
    is_open = len(here) and len(others) and np.isfinite(values[here]).all()
    return (others[0], here[0]) if is_open else None
