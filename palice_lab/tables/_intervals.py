"""Prediction intervals for a model in the basis, from rows that were not measured at random.

A plan favours extreme rows, and their held-out errors overstate those of the table. So each error
is divided by a power of 1 + zᵀΣz, its variance under least squares, and weighted by the share of
the table that its row stands for. The quantile of these is scaled back at each new row.

The shares are of the whole table, measured rows included. The rows that a plan leaves over are
the easy ones, and a new row need not be one of them.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy import linalg
from scipy.spatial.distance import cdist

from .. import pool
from .._checks import Floats, Indices
from .._linalg import fixed_sample, row_blocks, squared_row_norms
from ..design import Learner
from ..least_squares import LeastSquares
from ..model import Forecast, LinearModel
from ..whitening import RankWarning
from ._encoding import Encoding
from ._sheets import progress_bar

LEVEL = 0.9
N_FOLDS = 10
# 1/2 is right for least squares. A learner that shrinks errs less at extreme rows.
_POWERS = (0.1, 0.2, 0.3, 0.4, 0.5)
_SAMPLE_ROWS = 5_000
_SMALL_POOL = 20  # rows for each basis function


@dataclass(frozen=True, eq=False)
class CrossValidated:
    """A model in the basis, which answers the same questions as a `pool.KernelModel`."""

    encoding: Encoding
    model: LinearModel
    held_out: Floats  # each label as predicted without its fold
    held_out_std: Floats
    quantile: float
    typical: float  # the root mean square of the scaled errors
    power: float
    root: Floats  # Σ = root rootᵀ
    bounds: tuple[float, float] = (-np.inf, np.inf)
    scale: ClassVar[str] = "plain"

    @classmethod
    def fit(
        cls,
        encoding: Encoding,
        learner_for: Callable[[pool.Pool], Learner],
        rows: Indices,
        y: Floats,
        weights: Floats,
    ) -> "CrossValidated":
        """A row may repeat, and then its labels share a fold."""
        x, rank = encoding.x[rows], encoding.whitened.rank
        z, learner = encoding.pool.z[rows], learner_for(encoding.pool)
        model = learner.fit(x, y, weights)
        distinct = list(dict.fromkeys(rows.tolist()))
        place = {row: position for position, row in enumerate(distinct)}
        places = np.array([place[row] for row in rows.tolist()])
        # A learner that projects on the pool does better there than at new rows, and by far if
        # the pool is small. To stand for a new row, a fold must then leave the pool too.
        leaves_pool = not isinstance(learner, LeastSquares) and len(encoding.x) < _SMALL_POOL * rank

        held_out, as_new, variances = np.empty((3, len(rows)))
        folds = range(min(len(distinct), N_FOLDS))
        # A fold may hold all rows of a category. Their large errors are then the honest answer.
        with warnings.catch_warnings(action="ignore", category=RankWarning):
            for fold in progress_bar("cross-validating", len(encoding.x), folds):
                out = places % N_FOLDS == fold
                rest = x[~out], y[~out], weights[~out]
                held_out[out] = as_new[out] = learner.fit(*rest).predict(x[out])
                if leaves_pool:
                    others = pool.Pool(np.delete(encoding.x, rows[out], axis=0), encoding)
                    as_new[out] = learner_for(others).fit(*rest).predict(x[out])
                variances[out] = 1 + squared_row_norms(z[out] @ _root(z[~out]))
        if leaves_pool:  # its errors hardly grow with the loss of a whole fold, as Σ's would
            leverage = squared_row_norms(z @ _root(z))
            variances = 1 + leverage / (1 - np.bincount(places)[places] * leverage)

        errors = np.abs(y - as_new)
        power = min(_POWERS, key=lambda power: _likelihood_cost(errors, variances**power))
        scores = errors / variances**power
        shares = (_shares(encoding.x, np.array(distinct)) / np.bincount(places))[places]
        level = min(1, LEVEL * (len(distinct) + 1) / len(distinct))  # a new error has n + 1 places
        quantile = float(np.quantile(scores, level, weights=shares, method="inverted_cdf"))
        typical = float(np.sqrt(np.average(scores**2, weights=shares)))
        deviation = typical * variances**power
        return cls(encoding, model, held_out, deviation, quantile, typical, power, _root(z))

    @property
    def coefficients(self) -> Floats:
        return self.model.coefficients

    @property
    def label_weights(self) -> Floats:
        return np.ones(len(self.held_out))

    @cached_property
    def relevances(self) -> Floats:
        return pool.relevances(self.model.predict, self.encoding.pool)

    def forecast(self, x: Floats) -> Forecast:
        center = self.model.predict(x)
        inflation = (1 + squared_row_norms(self.encoding.whitened(x) @ self.root)) ** self.power
        ends = center + self.quantile * inflation * np.array([[0], [-1], [1]])
        prediction, lower, upper = ends.clip(*self.bounds)
        return Forecast(prediction, lower, upper, self.typical * inflation)


def _root(z: Floats) -> Floats:
    """Of Σ = (zᵀz + I)⁻¹. The I, worth one average row, keeps unseen directions finite."""
    factor = np.linalg.qr(np.vstack([z, np.eye(z.shape[1])]), mode="r")
    return linalg.solve_triangular(factor, np.eye(len(factor)))


def _likelihood_cost(errors: Floats, scales: Floats) -> float:
    """Least where the errors are likeliest as Gaussians with deviations in these proportions."""
    return np.linalg.norm(errors / scales) * np.exp(np.log(scales).mean())


def _shares(x: Floats, rows: Indices) -> Floats:
    """Two thirds by how much of the table is nearest to each row. A third equally, for calm."""
    sample, measured = fixed_sample(x, _SAMPLE_ROWS), x[rows]
    blocks = row_blocks(len(sample), len(rows))
    nearest = np.concatenate([cdist(sample[block], measured).argmin(axis=1) for block in blocks])
    return 2 * np.bincount(nearest, minlength=len(rows)) / len(sample) + 1 / len(rows)
