"""Run a method of `pool` on a table, as its traits allow."""

import warnings
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from .. import pool
from .._checks import Floats, Indices
from ._goals import goal_of
from ._record import KERNEL, Record
from ._sheets import progress_bar

Steering: TypeAlias = list[pool.KernelModel]


def steering(plan: Record) -> Steering:
    """The model of each of the goal's outcomes, if the method's picks depend on the labels."""
    if not pool.METHODS[plan.method].uses_labels:
        return []
    goal = goal_of(plan)
    outcomes = [
        each for each in map(plan.tally.measurements.of, goal.outcomes()) if not each.sides.all()
    ]
    return [plan.encoding.kernel_model(each, seek=goal.seek) for each in outcomes]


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
    options: dict[str, Any] = goal_of(plan).request() | {"unavailable": unavailable, "rng": rng}
    with (
        progress_bar("choosing rows", len(encoding.x), total=budget) as bar,
        warnings.catch_warnings(action="ignore", category=UserWarning),  # the summaries tell
    ):
        if traits.reports_progress:
            options["progress"] = bar.update
        taken = measured
        steers = [{"labels": model} for model in models if traits.uses_labels] or [{}]
        # Each outcome in turn chooses an equal part, knowing the rows that the others chose.
        parts = np.array_split(range(budget), len(steers))[:budget]
        for done, (steer, part) in enumerate(zip(steers, parts, strict=False)):
            if "cost" in options:  # and spends an equal part of the money that is left
                left = plan.max_cost - options["cost"][taken[len(measured) :]].sum()
                cheapest = np.delete(options["cost"], np.append(taken, unavailable)).min()
                if done and cheapest > left:
                    break
                options["max_cost"] = min(max(left / (len(parts) - done), cheapest), left)
            try:
                design = traits.function(n_train=len(part), measured=taken, **steer, **options)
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
            setting = replace(plan, method=KERNEL, goal="predict")
            measured = np.setdiff1d(others, plan.unavailable)
            fewest = choose(setting, left, models, rng, measured, plan.unavailable)[0]
        rows += fewest.tolist()
        runs[fewest] += 1
    return np.array(rows)
