"""Run a method of `pool` on a table, as its traits allow."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from .. import Polynomial, pool
from .._checks import Floats, Indices
from ..whitening import RankWarning
from ._predictors import kernel_model
from ._record import KERNEL, MEAN, PREDICT, ROBUST, SPREAD, Record
from ._sheets import listed, progress_bar

Steering: TypeAlias = list[pool.KernelModel]


def method_for(goal: str, method: str | None) -> str:
    if goal not in (PREDICT, MEAN):
        raise ValueError(f"There is no goal {goal!r}. Choose {PREDICT!r} or {MEAN!r}.")
    if goal == MEAN and method not in (None, SPREAD):
        raise ValueError(
            f"An interval for the mean needs a random draw with known probabilities, so "
            f"`goal={MEAN!r}` makes its own. Leave `method=` out, or pass `goal={PREDICT!r}`."
        )
    if method is None:
        return SPREAD if goal == MEAN else KERNEL
    if method not in list(pool.METHODS):
        raise ValueError(f"There is no method {method!r}. Choose one of {listed(pool.METHODS)}.")
    return method


def check(plan: Record) -> None:
    """Refuse what the method cannot honour."""
    traits, n_earlier = pool.METHODS[plan.method], len(plan.earlier_rows)
    if plan.target and plan.goal == MEAN:
        raise ValueError(
            "The mean is that of the whole table, and has no target. Leave `target=` out, or "
            "plan on a table of those rows alone."
        )
    if plan.target and not traits.takes_target:
        raise ValueError(f"The method {plan.method} cannot aim at a target. Use {KERNEL}.")
    if n_earlier and plan.goal == PREDICT and (traits.is_weighted or not traits.counts_measured):
        raise ValueError(
            f"The method {plan.method} draws all its rows at once, so its draw and its weights "
            f"would not be valid beside the {n_earlier:,} rows measured already. Use {ROBUST} or "
            f"{KERNEL}."
        )


def steering(plan: Record) -> Steering:
    """The model of each outcome so far, if the method's picks depend on the labels."""
    if not pool.METHODS[plan.method].uses_labels:
        return []
    outcomes = map(plan.earlier.of, plan.earlier.outcomes)
    return [kernel_model(plan.encoding, each) for each in outcomes if not each.sides.all()]


def choose(
    plan: Record, budget: int, models: Steering, rng: np.random.Generator
) -> tuple[Indices, Floats]:
    """`budget` new rows, and the weights of the earlier rows and of these."""
    encoding, traits, n_earlier = plan.encoding, pool.METHODS[plan.method], len(plan.earlier_rows)
    options: dict[str, Any] = {"unavailable": plan.unavailable, "rng": rng}
    if plan.goal == MEAN:
        return _draw(plan, budget, options)
    if plan.target:
        options["target"] = plan.target.x
    with (
        progress_bar("choosing rows", len(encoding.x), total=budget) as bar,
        warnings.catch_warnings(action="ignore", category=RankWarning),  # the summary tells
    ):
        if traits.reports_progress:
            options["progress"] = bar.update
        method = partial(traits.function, encoding.pool, encoding.pool.basis, **options)
        try:
            if models:
                rows = _steered(plan.earlier_rows, models, method, budget)
                return rows[n_earlier:], np.ones(len(rows))
            design = method(budget, measured=plan.earlier_rows)
        except ValueError as error:
            raise ValueError(str(error).replace("n_train", "the budget")) from None
    return np.asarray(design.indices)[n_earlier:], design.weights


def _steered(rows: Indices, models: Steering, method: Callable[..., Any], budget: int) -> Indices:
    """Each outcome in turn chooses an equal part, knowing the rows that the others chose."""
    for model, part in zip(models, np.array_split(range(budget), len(models)), strict=True):
        if len(part):
            rows = method(len(part), measured=rows, labels=model).indices
    return rows


def _draw(plan: Record, budget: int, options: dict[str, Any]) -> tuple[Indices, Floats]:
    """With equal probabilities. The weights are those of all the drawn batches together."""
    x, earlier = plan.encoding.x, plan.earlier_rows
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # the fit tells
        design = pool.pivotal(x, Polynomial(0), budget, measured=earlier, **options)
    weights = np.ones(len(earlier) + budget)
    weights[plan.n_known :] = (len(x) - plan.n_known) / (len(weights) - plan.n_known)
    return np.asarray(design.indices)[len(earlier) :], weights
