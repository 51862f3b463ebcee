"""Run a method of `pool` on a table, as its traits allow."""

import warnings
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from .. import Polynomial, pool
from .._checks import Floats, Indices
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


def can_add(method: str) -> bool:
    """Whether it can add a batch to earlier rows."""
    return pool.METHODS[method].counts_measured and not pool.METHODS[method].is_weighted


def check(plan: Record) -> None:
    """Refuse what the method cannot honour."""
    traits, n_earlier = pool.METHODS[plan.method], len(plan.rows)
    if plan.target and plan.goal == MEAN:
        raise ValueError(
            "The mean is that of the whole table, and has no target. Leave `target=` out, or "
            "plan on a table of those rows alone."
        )
    if plan.target and not traits.takes_target:
        raise ValueError(f"The method {plan.method} cannot aim at a target. Use {KERNEL}.")
    if n_earlier and plan.goal == PREDICT and not can_add(plan.method):
        raise ValueError(
            f"The method {plan.method} draws all its rows at once, so its draw and its weights "
            f"would not be valid beside the {n_earlier:,} rows measured already. Use {ROBUST} or "
            f"{KERNEL}."
        )


def steering(plan: Record) -> Steering:
    """The model of each outcome so far, if the method's picks depend on the labels."""
    if not pool.METHODS[plan.method].uses_labels:
        return []
    outcomes = map(plan.tally.measurements.of, plan.outcomes)
    return [kernel_model(plan.encoding, each) for each in outcomes if not each.sides.all()]


def choose(
    plan: Record,
    budget: int,
    models: Steering,
    rng: np.random.Generator,
    measured: Indices,
    unavailable: Indices,
) -> tuple[Indices, Floats]:
    """`budget` further rows, and their weights.

    Pending rows may count as `measured`: the doubt that a row removes does not depend on its label.
    """
    encoding, traits = plan.encoding, pool.METHODS[plan.method]
    options: dict[str, Any] = {"unavailable": unavailable, "rng": rng}
    if plan.target:
        options["target"] = plan.target.x
    with (
        progress_bar("choosing rows", len(encoding.x), total=budget) as bar,
        warnings.catch_warnings(action="ignore", category=UserWarning),  # the summaries tell
    ):
        if traits.reports_progress:
            options["progress"] = bar.update
        if plan.goal == MEAN:  # every row has the same probability
            method = partial(traits.function, encoding.x, Polynomial(0), **options)
        else:
            method = partial(traits.function, encoding.pool, encoding.pool.basis, **options)
        taken = measured
        steers = [{"labels": model} for model in models if traits.uses_labels] or [{}]
        # Each outcome in turn chooses an equal part, knowing the rows that the others chose.
        parts = np.array_split(range(budget), len(steers))[:budget]
        for steer, part in zip(steers, parts, strict=False):
            try:
                design = method(len(part), measured=taken, **steer)
            except ValueError as error:
                raise ValueError(str(error).replace("n_train", "the budget")) from None
            taken = np.asarray(design.indices)
    return taken[len(measured) :], design.weights[len(measured) :]


def with_replicates(
    plan: Record, budget: int, models: Steering, rng: np.random.Generator
) -> Indices:
    """Every open row, and then repeats: the rows with the fewest runs come first."""
    taken = np.concatenate([plan.tally.measurements.rows, *plan.tally.pending])
    runs = np.bincount(taken, minlength=len(plan.encoding.x)).astype(float)
    runs[plan.unavailable] = np.inf
    rows: list[int] = []
    while left := budget - len(rows):
        fewest, others = np.flatnonzero(runs == runs.min()), np.flatnonzero(runs > runs.min())
        if len(fewest) > left:  # kernel EISD takes any budget
            setting = replace(plan, method=KERNEL, goal=PREDICT)
            measured = np.setdiff1d(others, plan.unavailable)
            fewest = choose(setting, left, models, rng, measured, plan.unavailable)[0]
        rows += fewest.tolist()
        runs[fewest] += 1
    return np.array(rows)
