"""One greedy loop with an exchange pass, for any prior that is a linear model in features.

It has three parts: a belief, such as a `Doubt`, which a measurement sharpens; a gain, which says
what measuring each row is worth; and `greedy`, which knows nothing of either.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from scipy.linalg import blas, cho_factor, cho_solve

from .._checks import Floats, Indices
from .._linalg import row_blocks, squared_row_norms
from ..criteria import eisd_gain
from ..sampling import draw_by_log_bias
from ._budget import Budget
from ._request import Request

Progress: TypeAlias = Callable[[int], object] | None
_PICKS_PER_SHORTLIST = 250


class Doubt:
    """The covariance Σ of the coefficients, and its meaning for each candidate with features ψ.

    `variance` is ψᵀΣψ, and `with_aim` is aimᵀΣψ: the covariance with what we want to know.
    """

    def __init__(self, features: Floats, covariance: Floats, aim: Floats) -> None:
        self.features, self.aim, self.covariance = features, aim, np.asfortranarray(covariance)
        cross = features @ covariance
        self.variance = np.einsum("ij,ij->i", cross, features)
        self.with_aim = np.asfortranarray(cross @ aim)

    def measure(self, row: int, sign: int = 1) -> None:
        """Measure a row, or with the sign -1 take its measurement back."""
        direction = self.covariance @ self.features[row]
        change = self.features @ direction
        step = -sign / (1 + sign * change[row])
        self.variance += step * change**2
        aimed = direction @ self.aim
        self.with_aim = blas.dger(step, change, aimed, a=self.with_aim, overwrite_a=True)
        self.covariance = blas.dger(step, direction, direction, a=self.covariance, overwrite_a=True)


def fall_in_eisd(doubt: Doubt) -> Floats:
    """The gain for the whole function: how far each candidate would lower tr(aimᵀ Σ aim)."""
    return eisd_gain(squared_row_norms(doubt.with_aim), doubt.variance)


def greedy(belief: Any, gain: Callable[[Any], Floats], budget: Budget, count: int) -> list[int]:
    """Take the candidate with the most gain for its price, `count` times or until none is left."""
    picks: list[int] = []
    while len(picks) < count and np.isfinite(charges := budget.after(picks).charges()).any():
        gains = np.where(np.isfinite(charges), gain(belief) / charges, -np.inf)
        nearly_best = gains.max() - 1e-8 * abs(gains.max())  # rounding must not break ties
        picks.append(int(np.argmax(gains >= nearly_best)))
        belief.measure(picks[-1])
    return picks


def revised(doubt: Doubt, picks: list[int], budget: Budget) -> list[int]:
    """Make each pick again, knowing all the others, and with the money that they leave."""
    picks = list(picks)
    for place, row in enumerate(picks):
        # A row that alone tells some coefficient cannot be taken back without losing digits.
        if doubt.variance[row] < 1 - 1e-6:
            doubt.measure(row, sign=-1)
            left = budget.after(picks[:place] + picks[place + 1 :])
            (picks[place],) = greedy(doubt, fall_in_eisd, replace(left, n_rows=1), 1)
    return picks


def batches(
    request: Request,
    describe: Callable[[Indices], Floats],
    variances: Floats,
    aim: Floats,
    log_bias: Floats,
    shortlist: int,
    revise: bool = True,
) -> Iterator[Indices]:
    """The picks from one random shortlist after another, at a cost linear in the pool.

    `describe` gives the features of rows, scaled to noise of variance 1, and their coefficients
    have these prior `variances`. A shortlist favours rows by `log_bias`.
    """
    precision, budget = np.diag(1 / variances), request.budget
    for block in row_blocks(len(request.measured), len(precision)):
        features = describe(request.measured[block])
        precision += features.T @ features
    covariance = cho_solve(cho_factor(precision), np.eye(len(precision)))
    while len(rows := np.flatnonzero(np.isfinite(charges := budget.charges()))):
        bias = log_bias[rows] - np.log(charges[rows])
        rows = rows[draw_by_log_bias(bias, min(shortlist, len(rows)), request.rng)]
        doubt, offered = Doubt(describe(rows), covariance, aim), budget.among(rows)
        picks = greedy(doubt, fall_in_eisd, offered, _PICKS_PER_SHORTLIST)
        chosen = rows[revised(doubt, picks, offered) if revise else picks]
        covariance, budget = doubt.covariance, budget.after(chosen)
        yield chosen


def gathered(request: Request, new: Iterable[Indices], progress: Progress) -> Indices:
    """The measured rows, and then each batch of new ones, which is reported as it comes."""
    if progress is not None and not callable(progress):
        raise ValueError(f"progress is {progress!r}. Pass a function, such as a tqdm bar's update.")
    chosen = [request.measured]
    for rows in new:
        chosen.append(rows)
        if progress is not None:
            progress(len(rows))
    return np.concatenate(chosen)
