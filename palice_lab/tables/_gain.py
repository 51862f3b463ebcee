"""What a batch is expected to gain over random rows, by the measure of its own method."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._checks import Floats, Indices
from .._linalg import fit_variance, fixed_sample
from ..pool import KernelModel
from ._encoding import Encoding
from ._methods import Steering, choose
from ._record import MEAN, Record

_RANDOM_DRAWS, _KERNEL_DRAWS = 201, 9
_OFFERED_PER_LABEL = 2


def variances(
    plan: Record, rows: Indices, weights: Floats, models: Steering
) -> tuple[float, float]:
    """Once the plan has these further rows, and the median for as many random ones.

    The median, since for least squares one unlucky draw makes the mean infinite.
    """
    rng = np.random.default_rng(0)  # a yardstick, which should not move with the plan's seed
    encoding, earlier, n_labels = plan.encoding, plan.rows, len(plan.rows) + len(rows)
    offered = plan.open_rows if len(rows) <= len(plan.open_rows) else rows  # replicates
    # Large models make a draw slow, and the variance nearly the same in every draw.
    if plan.has_kernel:
        n_draws = np.clip(2e5 // n_labels**2, 1, _KERNEL_DRAWS)
    else:
        n_draws = np.clip(2e9 // (n_labels * encoding.n_functions**2), 3, _RANDOM_DRAWS)
    draws = [rng.choice(offered, len(rows), replace=False) for _ in range(int(n_draws))]
    if plan.has_kernel:
        planned, *random = _kernel_variances(plan, models, [rows, *draws])
    else:
        weights, ones = np.append(np.ones(len(earlier)), weights), np.ones(n_labels)
        planned = _least_squares_variance(encoding, np.append(earlier, rows), weights)
        random = [_least_squares_variance(encoding, np.append(earlier, d), ones) for d in draws]
    return float(planned), float(np.median(random))


def variance_of(plan: Record, rows: Indices) -> float:
    """What some of the plan's rows would give by themselves, whatever their labels."""
    if not plan.has_kernel:
        return _least_squares_variance(plan.encoding, rows, plan.weights_of(rows))
    return _expected_error(plan, rows)


def further_shares(
    plan: Record, model: KernelModel, measured: Indices, sizes: Sequence[int]
) -> Floats:
    """The share of the EISD that each number of further labels would leave."""
    if not max(sizes):
        return np.ones(len(sizes))
    # It is only a forecast, so the batch is chosen among a few of the rows that are left.
    every = np.arange(len(plan.encoding.x))
    left = np.setdiff1d(every, np.append(measured, plan.unavailable))
    others = np.setdiff1d(every, fixed_sample(left, _OFFERED_PER_LABEL * max(*sizes, 100)))
    rng = np.random.default_rng(0)
    rows = choose(plan, max(sizes), [model], rng, measured=measured, unavailable=others)[0]
    rows = rng.permutation(rows) if plan.goal == MEAN else rows
    return _shares_left(plan, model, measured, [rows[:size] for size in sizes])


def _least_squares_variance(encoding: Encoding, rows: Indices, weights: Floats) -> float:
    """J of KS Eq. 22. It is infinite if the rows cannot determine the model."""
    rounding = encoding.whitened.rounding
    return fit_variance(encoding.pool.z[rows], weights, rounding)


def _kernel_variances(plan: Record, models: Steering, batches: Sequence[Indices]) -> Floats:
    """The EISD left after each batch, in noise variances.

    Earlier rows are counted under the prior, and the new ones under what the labels have taught,
    so that one batch after another stays on one scale.
    """
    if not models:
        return _expected_error(plan, batches, measured=plan.rows)
    shares = np.mean([_shares_left(plan, model, plan.rows, batches) for model in models], axis=0)
    return variance_of(plan, plan.rows) * shares


def _shares_left(
    plan: Record, model: KernelModel, rows: Indices, batches: Sequence[Indices]
) -> Floats:
    """The share of this model's EISD at the measured `rows` that each batch would leave."""
    now, *later = _expected_error(plan, [rows[:0], *batches], measured=rows, labels=model)
    return np.array(later) / now if now > 0 else np.ones(len(later))


def _expected_error(plan: Record, rows: Any, **known: Any) -> Any:
    target = plan.target.x if plan.target else None
    return plan.encoding.kernel_learner.expected_error(rows, target=target, **known)
