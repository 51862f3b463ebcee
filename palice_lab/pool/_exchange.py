"""One greedy loop with an exchange pass, for any prior that is a linear model in features.

It has three parts: a belief, such as a `LinearBelief`, which a measurement sharpens; a gain, which
says what measuring each row is worth; and the loop, `greedy`, which works with any of either.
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


class LinearBelief:
    """The covariance Σ of a linear model's coefficients, and what it means for each candidate.

    A candidate's label is ψᵀcoefficients plus noise of variance 1, where ψ is its row of
    `features`. What we want to know is aimᵀcoefficients. For each candidate, `variance` is ψᵀΣψ,
    and `with_aim` is aimᵀΣψ: the covariance of its label with what we want to know.
    """

    def __init__(self, features: Floats, covariance: Floats, aim: Floats) -> None:
        self.features = features
        self.aim = aim
        self.covariance = np.asfortranarray(covariance)  # the order that BLAS can update in place
        cross = features @ covariance
        self.variance = np.einsum("ij,ij->i", cross, features)
        self.with_aim = np.asfortranarray(cross @ aim)

    def measure(self, row: int, sign: int = 1) -> None:
        """Measure a row, or with the sign -1 take its measurement back.

        By Sherman and Morrison's formula, Σ becomes Σ - sign (Σψ)(Σψ)ᵀ / (1 + sign ψᵀΣψ).
        """
        direction = self.covariance @ self.features[row]  # Σψ
        change = self.features @ direction  # each candidate's covariance with this row
        step = -sign / (1 + sign * change[row])
        self.variance += step * change**2
        aimed = direction @ self.aim
        # dger(step, u, v, a=A) adds step × uvᵀ to A, with no copy.
        self.with_aim = blas.dger(step, change, aimed, a=self.with_aim, overwrite_a=True)
        self.covariance = blas.dger(step, direction, direction, a=self.covariance, overwrite_a=True)


def fall_in_eisd(belief: LinearBelief) -> Floats:
    """The gain for the whole function: how far each candidate would lower tr(aimᵀ Σ aim)."""
    return eisd_gain(squared_row_norms(belief.with_aim), belief.variance)


def greedy(belief: Any, gain: Callable[[Any], Floats], budget: Budget, count: int) -> list[int]:
    """Take the candidate with the most gain for its price, `count` times or until none is left."""
    picks: list[int] = []
    while len(picks) < count:
        charges = budget.after(picks).charges()
        is_affordable = np.isfinite(charges)
        if not is_affordable.any():
            break
        gains = np.where(is_affordable, gain(belief) / charges, -np.inf)
        nearly_best = gains.max() - 1e-8 * abs(gains.max())  # rounding must not break ties
        pick = int(np.argmax(gains >= nearly_best))
        belief.measure(pick)
        picks.append(pick)
    return picks


def revised(belief: LinearBelief, picks: list[int], budget: Budget) -> list[int]:
    """Make each pick again, knowing all the others, and with the money that they leave."""
    picks = list(picks)
    for place, row in enumerate(picks):
        # A row that alone tells some coefficient cannot be taken back without losing digits.
        if belief.variance[row] < 1 - 1e-6:
            belief.measure(row, sign=-1)
            others = picks[:place] + picks[place + 1 :]
            for_one_row = replace(budget.after(others), n_rows=1)
            picks[place] = greedy(belief, fall_in_eisd, for_one_row, count=1)[0]
    return picks


def batches(
    request: Request,
    scaled_features: Callable[[Indices], Floats],
    variances: Floats,
    aim: Floats,
    log_bias: Floats,
    shortlist: int,
    revise: bool = True,
) -> Iterator[Indices]:
    """The picks from one random shortlist after another, at a cost linear in the pool.

    `scaled_features` gives the features of rows, scaled to noise of variance 1. Their coefficients
    have these prior `variances`. A shortlist has `shortlist` rows, and favours them by `log_bias`.
    """
    precision = np.diag(1 / variances)
    for block in row_blocks(len(request.measured), len(precision)):
        features = scaled_features(request.measured[block])
        precision += features.T @ features
    covariance = cho_solve(cho_factor(precision), np.eye(len(precision)))

    budget = request.budget
    while True:
        charges = budget.charges()
        affordable = np.flatnonzero(np.isfinite(charges))
        if len(affordable) == 0:
            return
        log_bias_for_price = log_bias[affordable] - np.log(charges[affordable])
        n_offered = min(shortlist, len(affordable))
        offered = affordable[draw_by_log_bias(log_bias_for_price, n_offered, request.rng)]

        belief = LinearBelief(scaled_features(offered), covariance, aim)
        picks = greedy(belief, fall_in_eisd, budget.among(offered), _PICKS_PER_SHORTLIST)
        if revise:
            picks = revised(belief, picks, budget.among(offered))
        chosen = offered[picks]
        covariance = belief.covariance
        budget = budget.after(chosen)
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
