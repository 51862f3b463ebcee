"""What the rivals share: the rows chosen so far, distances between rows, and Wu's learner."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from .._checks import Floats, as_labels, as_positive
from .._linalg import best_allowed, mean_one, row_blocks
from ..bases import design_matrix
from ..design import Design
from ..model import LinearModel
from ..pool import Pool, Request


class Batch(Request):
    """A request whose choice is in the making."""

    @cached_property
    def rows(self) -> list[int]:
        """The measured rows, and then the picks."""
        return self.measured.tolist()

    @property
    def n_left(self) -> int:
        return len(self.measured) + self.n_train - len(self.rows)

    @cached_property
    def u(self) -> Floats:
        """The inputs, with mean 0 and variance 1 in each column that varies."""
        return standardized(self.pool.x)[0]

    def take(self, *rows: int) -> None:
        self.rows.extend(rows)
        self.is_open[list(rows)] = False

    def take_best(self, score: Floats) -> int:
        self.take(row := best_allowed(score, self.is_open, self.rng))
        return row

    def distances(self, rows: list[int]) -> Floats:
        """From every row of the pool to each of these, shape (N, len(rows))."""
        return cdist(self.u, self.u[rows])

    def take_farthest(self, count: int) -> None:
        """Again and again, take the row that is farthest from its nearest chosen row."""
        if count <= 0:
            return
        gap = over_distances(self.u, self.u[self.rows], np.min)
        for _ in range(count):
            np.minimum(gap, self.distances([self.take_best(gap)])[:, 0], out=gap)

    def design(self, method: str, learner: "Ridge | None" = None) -> Design:
        pool = self.pool
        return Design.from_pool(pool, pool.basis, self.rows, method=method, learner=learner)


def over_distances(u: Floats, v: Floats, reduce: Callable[..., Floats]) -> Floats:
    """For each row of u, `np.min` or the like of its distances to the rows of v."""
    return np.concatenate([reduce(cdist(u[b], v), axis=1) for b in row_blocks(len(u), len(v))])


def standardized(x: Floats) -> tuple[Floats, Floats]:
    """(x - center) * factor, and the factor, which is 0 for a constant column.

    `Standardizer` rounds otherwise, and on tables with ties that would change k-means's picks.
    """
    center, size = x.mean(axis=0), np.abs(x).max(axis=0)
    size[size == 0] = 1
    spread = ((x - center) / size).std(axis=0, ddof=len(x) > 1)  # no square can overflow
    factor = np.divide(1, spread * size, out=np.zeros_like(size), where=spread > 1e-12)
    return (x - center) * factor, factor


@dataclass(frozen=True, eq=False)
class Ridge:
    """Ridge regression as in the programs of Wu and his co-authors, which call MATLAB's `ridge`.

    The basis functions are standardized over the labelled rows, and the constant is not shrunk.
    """

    pool: Pool
    strength: float

    def __post_init__(self) -> None:
        as_positive(self.strength, "ridge")

    def __str__(self) -> str:
        return f"ridge regression with strength {self.strength:g}"

    @cached_property
    def features(self) -> Floats:
        return design_matrix(self.pool.basis, self.pool.x)

    @cached_property
    def _constant(self) -> Floats:
        """The coefficients of the function 1, or zeros if no basis function is constant."""
        first = self.features[0]
        found = np.flatnonzero((self.features == first).all(axis=0) & (first != 0))[:1]
        coefficients = np.zeros(len(first))
        coefficients[found] = 1 / first[found]
        return coefficients

    def fit(self, x: ArrayLike, y: ArrayLike, weights: ArrayLike | None = None) -> LinearModel:
        pool = self.pool
        features = design_matrix(pool.basis, x)
        theta = self.solve(features, as_labels(y, "y", x, len(features)), weights)
        return LinearModel(pool.basis, theta, pool.x.shape[1], pool.input_names)

    def solve(self, features: Floats, y: Floats, weights: ArrayLike | None = None) -> Floats:
        """The coefficients for labels y at rows where the basis has these values."""
        share = mean_one(weights, len(y))
        if self._constant.any():
            factor = standardized(features)[1]
            center, level = share @ features / len(y), float(share @ y) / len(y)
        else:  # without a constant, nothing could undo a centring
            size = np.sqrt(np.mean(features**2, axis=0))
            factor = np.divide(1, size, out=np.zeros_like(size), where=size > 0)
            center, level = np.zeros_like(size), 0.0
        root = np.sqrt(share)
        left, singular, right = np.linalg.svd(
            (features - center) * factor * root[:, None], full_matrices=False
        )
        shrunk = singular / (singular**2 + self.strength) * ((root * (y - level)) @ left)
        slopes = factor * (shrunk @ right)
        return slopes + (level - center @ slopes) * self._constant
