"""The default goal, a prediction for every row, and the form that every goal's answer takes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ... import estimate, pool
from ..._checks import Floats, Indices
from .._record import KERNEL, ROBUST, Record, no_rows
from .._sheets import Labels, listed


class Chance(NamedTuple):
    """A further column of the predictions."""

    name: str
    of_candidates: Floats
    at: Callable[[Floats], Floats] | None = None  # of other inputs, if that has a meaning


@dataclass(frozen=True)
class Answer:
    """What a fit says first, beyond the predictions."""

    lines: Sequence[tuple[str, str]] = ()  # for the summary
    paragraphs: Sequence[tuple[str, str]] = ()  # the same in sentences, under headings
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()
    mean: estimate.Mean | None = None
    chance: Chance | None = None


@dataclass(frozen=True)
class Predict:
    plan: Record
    method: ClassVar[str] = KERNEL  # the goal's own
    takes_target: ClassVar[bool] = True

    @classmethod
    def method_for(cls, method: str | None) -> str:
        if method not in [None, *pool.METHODS]:
            raise ValueError(
                f"There is no method {method!r}. Choose one of {listed(pool.METHODS)}."
            )
        return method or cls.method

    @classmethod
    def going_on_with(cls, method: str) -> str:
        """The method of a later batch: the same, if it can add to earlier rows."""
        traits = pool.METHODS[method]
        return method if traits.counts_measured and not traits.is_weighted else cls.method

    @property
    def seek(self) -> int:
        """As for `pool.KernelLearner.fit`."""
        return 0

    def outcomes(self) -> tuple[str, ...]:
        """Those that the goal is about."""
        return self.plan.outcomes

    def check(self) -> None:
        """Refuse what the method cannot honour."""
        plan = self.plan
        if plan.target and not pool.METHODS[plan.method].takes_target:
            raise ValueError(f"The method {plan.method} cannot aim at a target. Use {KERNEL}.")
        if len(plan.rows) and self.going_on_with(plan.method) != plan.method:
            raise ValueError(
                f"The method {plan.method} draws all its rows at once, so its draw and its weights "
                f"would not be valid beside the {len(plan.rows):,} rows measured already. Use "
                f"{ROBUST} or {KERNEL}."
            )

    def least_budget(self) -> tuple[int, str]:
        """And why, with the remedy."""
        if not pool.METHODS[self.plan.method].needs_full_rank:
            return 1, ""
        rank = self.plan.encoding.whitened.rank
        return (least := rank - len(self.plan.rows)), (
            f"the model has {rank:,} coefficients to find. Raise it to at least {least:,}, use "
            f"fewer features or a smaller model, or use `method={KERNEL!r}`, which takes any budget"
        )

    def request(self) -> dict[str, Any]:
        """The arguments of the method that depend on the goal."""
        plan = self.plan
        options: dict[str, Any] = {"x_pool": plan.encoding.pool, "basis": plan.encoding.pool.basis}
        if plan.target:
            options["target"] = plan.target.x
        if plan.prices and plan.max_cost is not None:  # a closed row needs no price
            options["cost"] = np.nan_to_num(plan.prices.values).clip(0)
            options["max_cost"] = plan.max_cost
        return options

    def weighted(self, weights: dict[int, float]) -> tuple[dict[int, float], Indices]:
        """From the weights of a new batch: the plan's, and its rows that were drawn at random."""
        return weights, no_rows()

    def summary(self) -> dict[str, str]:
        """Lines of the plan's summary. They replace those of the same name."""
        return {}

    def expects(self, rows: Indices, models: list[Any]) -> Iterator[str]:
        """Notes on a new batch, given the models that steered it."""
        yield from ()

    def warnings(self) -> Iterator[str]:
        """About the plan."""
        yield from ()

    def relied_on(self) -> Indices:
        """Rows whose labels the answer needs, even if nobody has begun their batch."""
        return no_rows()

    def answer(self, labels: Labels, model: Any, n_lost: int, width: float | None) -> Answer:
        if width is not None:
            raise ValueError(f"`width=` is for the mean, and this plan gives {NO_MEAN}")
        return Answer()


NO_MEAN = (
    "no interval, since the rows were not drawn for one, and their plain average is biased. To "
    "get one, plan or top up with `goal='mean'`."
)
