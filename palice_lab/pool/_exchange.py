"""One greedy loop with an exchange pass, for any prior that is a linear model in features.

It has three parts: a `Doubt`, which a measurement lowers; a gain, which says what measuring each
row is worth; and `greedy`, which knows nothing of either.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, cho_factor, cho_solve

from .._checks import Floats, Indices
from .._linalg import row_blocks, squared_row_norms
from ..criteria import eisd_gain
from ..sampling import draw_by_log_bias
from ._request import Request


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


def greedy(doubt: Doubt, gain: Callable[[Doubt], Floats], count: int, revise: bool) -> list[int]:
    """Take the best candidate `count` times. Then make each pick again, knowing all the others."""

    def best_beside(picks: list[int]) -> int:
        gains = gain(doubt)
        gains[picks] = -1
        row = int(np.argmax(gains >= gains.max() * (1 - 1e-8)))  # rounding must not break ties
        doubt.measure(row)
        return row

    picks: list[int] = []
    for _ in range(count):
        picks.append(best_beside(picks))
    for place, row in enumerate(picks if revise else []):
        # A row that alone tells some coefficient cannot be taken back without losing digits.
        if doubt.variance[row] < 1 - 1e-6:
            doubt.measure(row, sign=-1)
            picks[place] = best_beside(picks[:place] + picks[place + 1 :])
    return picks


@dataclass(frozen=True, eq=False)
class Exchange:
    """Runs the loop on one random shortlist after another, at a cost linear in the pool."""

    describe: Callable[[Indices], Floats]  # the features of rows, scaled to noise of variance 1
    variances: Floats  # of the coefficients, before any row is measured
    aim: Floats
    shortlist: int
    picks_per_shortlist: int
    revise: bool = True

    def choose(
        self, request: Request, log_bias: Floats, progress: Callable[[int], object] | None
    ) -> Indices:
        """The measured rows, then the new ones. A shortlist favours rows by `log_bias`."""
        if progress is not None and not callable(progress):
            raise ValueError(
                f"progress is {progress!r}. Pass a function, such as a tqdm bar's update."
            )
        covariance, chosen = self._covariance_after(request.measured), [request.measured]
        is_open = request.is_open.copy()
        for done in range(0, request.n_train, self.picks_per_shortlist):
            rows = np.flatnonzero(is_open)
            size = min(self.shortlist, len(rows))
            rows = rows[draw_by_log_bias(log_bias[rows], size, request.rng)]
            doubt = Doubt(self.describe(rows), covariance, self.aim)
            count = min(self.picks_per_shortlist, request.n_train - done)
            chosen.append(rows[greedy(doubt, fall_in_eisd, count, self.revise)])
            covariance, is_open[chosen[-1]] = doubt.covariance, False
            if progress is not None:
                progress(count)
        return np.concatenate(chosen)

    def _covariance_after(self, rows: Indices) -> Floats:
        precision = np.diag(1 / self.variances)
        for block in row_blocks(len(rows), len(precision)):
            features = self.describe(rows[block])
            precision += features.T @ features
        return cho_solve(cho_factor(precision), np.eye(len(precision)))
