"""Ask a method for its rows, at once or in rounds, and see that it kept the rules."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from .. import pool
from .._checks import Floats, Indices, as_count, as_rows
from ..baselines import des_raj_weights
from ..design import Design
from ._problems import Trial
from ._steps import Step, Stream

Method: TypeAlias = Callable[..., Design]  # (x_pool, basis, n_train, *, rng)


@dataclass(frozen=True)
class Rounds:
    """A method for `run` that measures in batches, and sees their labels in between.

    Parameters
    ----------
    method : callable
        Each round calls `method(x_pool, basis, n_new, measured=rows, labels=y[rows], rng=rng)`, as
        `pool.kernel_eisd` takes them, and it returns a `Design` of the measured and `n_new` new
        rows. If it names only the new rows, its learner fits all the rows without weights.
        `labels` is optional, and a method without `measured` gets those rows as `unavailable`. The
        first round leaves these at their defaults, or passes empty arrays.
    first, batch : int
        The sizes of the first batch and of the later ones.

    Notes
    -----
    All budgets share one pass. A budget between two rounds gets a short last batch of its own, so
    its result is the same whichever other budgets run. The method must keep no state. Weights
    1/π are averaged over the rounds, which keeps them unbiased (Des Raj's estimator).

    Examples
    --------
    >>> from palice_lab import pool, studies
    >>> methods = {"EISD in rounds": studies.Rounds(pool.eisd, first=6, batch=4)}
    >>> studies.run(studies.toy(), methods, [6, 10, 12], n_trials=1, progress=False).error.count()
    np.int64(3)
    """

    method: Method
    _: KW_ONLY
    first: int = 24
    batch: int = 12

    def __post_init__(self) -> None:
        as_count(self.first, "first")
        as_count(self.batch, "batch")
        if not callable(self.method):
            raise ValueError(
                f"method is a {type(self.method).__name__}. Pass a function, such as "
                "pool.kernel_eisd, or activeml.as_method(strategy) for a scikit-activeml strategy."
            )
        if self._traits.is_weighted and "measured" not in self._told:
            raise ValueError(
                "method has weights that hold for one whole draw, so it cannot add to earlier "
                "rows. It reads no labels either: run it without Rounds."
            )
        if not {"measured", "unavailable"} & set(self._told):
            raise ValueError(
                "method cannot be told which rows are measured. Give it the arguments "
                "(x_pool, basis, n_train, *, measured=(), labels=None, rng)."
            )
        if isinstance(self.method, partial) and self.method.keywords.keys() & self._told:
            raise ValueError(
                f"Each round sets {' and '.join(self._told)}. Bind other options only."
            )

    @cached_property
    def _traits(self) -> pool.Traits:
        return pool.Traits.of(self.method)

    @property
    def _told(self) -> list[str]:
        """The options by which the method learns of the earlier rounds."""
        traits = self._traits
        counts = traits.counts_measured or "measured" in traits.required
        rows = ["measured"] if counts else ["unavailable"] * traits.takes_unavailable
        return rows + ["labels"] * (traits.uses_labels or "labels" in traits.required)

    def _keywords(self, rows: Indices, labels: Floats) -> dict[str, Any]:
        empty = {name: rows[:0].copy() for name in self._traits.required}
        told = {name: labels if name == "labels" else rows.copy() for name in self._told}
        # A method that needs labels warns if it gets none. Empty ones say that they will come.
        is_told = len(rows) or self._traits.needs_labels
        return empty | {name: value for name, value in told.items() if is_told or name in empty}


def _offer(trial: Trial, traits: pool.Traits) -> Step:
    """Its value is the trial's `Pool`, or None if the method is to get a plain array."""
    if not traits.takes_pool:
        return Step()
    is_troubled = trial._prepared.failure or trial._prepared.warning
    return Step() if is_troubled and not traits.needs_full_rank else trial._prepared


class Picker:
    """The designs of one method in one trial. None is made twice."""

    def __init__(self, method: Method | Rounds, trial: Trial, stream: Stream) -> None:
        self.rounds = method if isinstance(method, Rounds) else None
        self.method = method.method if isinstance(method, Rounds) else method
        self.trial, self.stream = trial, stream
        self.traits = pool.Traits.of(self.method)
        self.start = _offer(trial, self.traits)
        self.steps = {0: self.start._replace(value=None)}

    def design(self, n_train: int) -> Step:
        """The step whose value is the design of `n_train` rows, and whose time is all rounds'."""
        ends = range(self.rounds.first, n_train, self.rounds.batch) if self.rounds else ()
        for start, end in pairwise([0, *ends, n_train]):
            if end not in self.steps:
                before = self.steps[start]
                step = before.then(self._pick, before.value, end)
                if self.rounds and step.failure and not before.failure:
                    step = step._replace(failure=f"{step.failure} (In the round up to {end} rows.)")
                self.steps[end] = step
        return self.steps[n_train]

    def _pick(self, earlier: Design | None, n_train: int) -> Design:
        trial = self.trial
        known = np.asarray([] if earlier is None else earlier.indices, dtype=np.intp)
        options = self.rounds._keywords(known, trial.y_pool[known]) if self.rounds else {}
        is_aimed = {"target", "goal"} & getattr(self.method, "keywords", {}).keys()
        if trial.target is not None and self.traits.takes_target and not is_aimed:
            options["target"] = trial.target.copy()
        x_pool = self.start.value or trial.x_pool.copy()  # a user's method may work in place
        # Every method gets the same random numbers, so similar methods differ by little luck.
        rng, n_new = self.stream(n_train), n_train - len(known)
        design = self.method(x_pool, trial.basis, n_new, rng=rng, **options)
        if not isinstance(design, Design) or design.indices is None:
            raise ValueError(
                f"The method returned a {type(design).__name__} that names no rows of the pool. "
                "Return Design.from_pool(x_pool, basis, indices)."
            )
        rows = as_rows(design.indices, "design.indices", len(trial.x_pool))
        if earlier is None and len(rows) != n_train:
            raise ValueError(
                f"The method chose {len(rows)} rows. Choose n_train = {n_train} of them."
            )
        if not np.array_equal(np.ravel(design.x), np.ravel(trial.x_pool[rows])):
            raise ValueError(
                "design.x is not x_pool[design.indices]. Build it from the pool as given."
            )
        return design if earlier is None else self._continued(earlier, design, n_new)

    def _continued(self, earlier: Design, design: Design, n_new: int) -> Design:
        """The design of all the rows so far, from one that names them all or the new ones."""
        known, rows = np.asarray(earlier.indices), np.asarray(design.indices)
        n_kept = int(np.isin(rows, known).sum())
        if len(rows) - n_kept != n_new or n_kept not in (0, len(known)):
            raise ValueError(
                f"The method chose {len(rows) - n_kept} new rows and {n_kept} of the {len(known)} "
                f"measured ones. Return n_train = {n_new} new rows, with all those or with none."
            )
        if n_kept and self.traits.is_weighted:
            draws = [(known, earlier.weights, len(known)), (rows, design.weights, n_new)]
            return replace(design, weights=des_raj_weights(draws, len(self.trial.x_pool)))
        if n_kept:
            return design
        if np.ptp(design.weights):
            raise ValueError(
                "The method weighted its new rows alone. Return the measured rows too, each with "
                "its weight."
            )
        rows = np.concatenate([known, rows])
        return replace(design, x=self.trial.x_pool[rows], weights=np.ones(len(rows)), indices=rows)
