"""Linear algebra that the methods share: norms, blocks, ties, units, and least squares by QR."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from ._checks import Floats, Indices, as_labels, as_weights

_BLOCK_VALUES = 1 << 20
TIE = 1e-9  # scores this close are equal, so that rounding never decides


def squared_row_norms(z: Floats) -> Floats:
    """‖z‖² of each row. In a whitened basis it is the leverage."""
    return np.einsum("ij,ij->i", z, z)


def row_blocks(n_rows: int, n_columns: int, start: int = 0) -> list[slice]:
    """Slices that keep the temporaries of a pass over a tall matrix small."""
    step = max(_BLOCK_VALUES // n_columns, 4 * n_columns)
    return [slice(first, first + step) for first in range(start, n_rows, step)]


def log_power(log_base: Floats, power: float) -> Floats:
    """log(base^power), with 0⁰ = 1."""
    return power * log_base if power else np.zeros_like(log_base)


def count_leading(flags: np.ndarray) -> int:
    """How many of the flags are true before the first false one."""
    return len(flags) if flags.all() else int(np.argmin(flags))


def best_allowed(score: Floats, allowed: np.ndarray, rng: np.random.Generator) -> int:
    """The allowed position with the highest score. Chance breaks ties."""
    score = np.where(allowed, score, -np.inf)
    top = score.max()
    tied = np.flatnonzero(score >= top - TIE * abs(top))
    return int(tied[rng.integers(len(tied))])


def triangular_factor(features: Floats, row_scale: Floats) -> Floats:
    """R of the QR factorisation of the scaled rows, a block at a time."""
    factor = np.empty((0, features.shape[1]))
    for rows in row_blocks(*features.shape):
        stacked = np.vstack([factor, features[rows] * row_scale[rows, None]])
        factor = np.asarray(np.linalg.qr(stacked, mode="r"))
    return factor


def second_moment_root(z: Floats) -> Floats:
    """The triangular R with RᵀR = the mean of zzᵀ over the rows."""
    return triangular_factor(z, np.full(len(z), len(z) ** -0.5))


def mean_one(weights: ArrayLike | None, n_points: int) -> Floats:
    """The checked weights, scaled to a mean of 1. Without any, all are 1."""
    if weights is None:
        return np.ones(n_points)
    weights = as_weights(weights, "weights", n_points)
    weights = weights / weights.max()  # first, so that the mean cannot overflow
    return weights / weights.mean()


def weights_of(x: ArrayLike, weights: ArrayLike | None, n_points: int) -> Floats:
    """The same for a user's weights of the points x. A Series is paired with x by its index."""
    paired = None if weights is None else as_labels(weights, "weights", x, n_points)
    return mean_one(paired, n_points)


def rank_cutoff(rounding: float) -> float:
    """The relative singular value below which whitened rows count as rank-deficient."""
    return max(1e-10, 4 * rounding)


def weighted_inverse(features: Floats, weights: Floats) -> Floats | None:
    """(XᵀWX)⁻¹XᵀW by QR, or None at an exactly zero pivot."""
    # Heavy rows first and pivoted columns keep Householder QR stable for any spread of weights.
    rows = np.argsort(-weights, kind="stable")
    root = np.sqrt(weights[rows])
    q, r, columns = linalg.qr(
        features[rows] * root[:, None], mode="economic", pivoting=True, check_finite=False
    )
    if not r.diagonal().all():
        return None
    matrix = np.empty(features.shape[::-1])
    matrix[columns[:, None], rows] = linalg.solve_triangular(r, q.T * root, check_finite=False)
    return matrix


def left_inverse(z: Floats, weights: Floats, rounding: float) -> Floats | None:
    """L for whitened rows z, or None if they cannot determine the model."""
    matrix = weighted_inverse(z, weights) if len(z) >= z.shape[1] else None
    if matrix is None:
        return None
    # Every left inverse of z has norm at least 1/σ_min(z), so this tests the rank at no cost.
    with np.errstate(over="ignore", invalid="ignore"):
        condition = np.linalg.norm(matrix) * np.linalg.norm(z) / z.shape[1]
    return matrix if condition * rank_cutoff(rounding) < 1 else None


def fit_variance(z: Floats, weights: Floats, rounding: float) -> float:
    """J of KS Eq. 22 for whitened training rows z. Infinite if they cannot determine the model."""
    matrix = left_inverse(z, weights, rounding)
    return np.inf if matrix is None else float(np.sum(matrix**2))


@dataclass(frozen=True, eq=False)
class Standardizer:
    """Takes inputs to coordinates without units, in which two rows are typically 1 apart."""

    center: Floats
    factor: Floats
    deviations: Floats  # of the columns, and 0 for a constant one

    @classmethod
    def of(cls, x: Floats) -> "Standardizer":
        low = x.min(axis=0)
        span = np.ptp(x, axis=0)
        varies = span > 1e-12 * np.abs(low)  # by more than rounding
        span = np.where(varies, span, 1.0)
        unit = (x - low) / span  # first, so that no square can overflow
        deviations = np.where(varies, span * unit.std(axis=0), 0.0)
        # In standard units, each column adds 2 to the mean squared distance between two rows.
        spread = deviations * np.sqrt(2 * varies.sum())
        factor = np.divide(1, spread, out=np.zeros_like(spread), where=varies)
        return cls(low + span * unit.mean(axis=0), factor, deviations)

    def __call__(self, x: Floats) -> Floats:
        return (x - self.center) * self.factor


def fixed_sample(rows: np.ndarray, size: int) -> np.ndarray:
    """At most `size` of the rows: always the same ones, so that a fit can be repeated."""
    if len(rows) <= size:
        return rows
    return rows[np.random.default_rng(0).choice(len(rows), size, replace=False)]


def distinct_rows(x: Floats) -> tuple[Floats, Indices]:
    """The different rows of x, sorted, and the place of each row among them."""
    distinct, places = np.unique(x, axis=0, return_inverse=True)
    return distinct, places.ravel()


def sums(group_of: np.ndarray, values: Floats, n_groups: int = 0) -> Floats:
    """The sum of the values in each group."""
    return np.asarray(np.bincount(group_of, values, n_groups), dtype=float)
