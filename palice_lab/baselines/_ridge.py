"""The learner of the rivals from Wu and his co-authors."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .._checks import Floats, as_labels, as_positive
from .._linalg import mean_one
from ..bases import design_matrix
from ..model import LinearModel
from ..pool import Pool
from ._selection import standardized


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
        is_constant = (self.features == first).all(axis=0) & (first != 0)
        found = np.flatnonzero(is_constant)[:1]  # one such function is enough
        coefficients = np.zeros(len(first))
        coefficients[found] = 1 / first[found]
        return coefficients

    def fit(self, x: ArrayLike, y: ArrayLike, weights: ArrayLike | None = None) -> LinearModel:
        pool = self.pool
        features = design_matrix(pool.basis, x)
        if weights is not None:
            weights = as_labels(weights, "weights", x, len(features))
        theta = self.solve(features, as_labels(y, "y", x, len(features)), weights)
        return LinearModel(pool.basis, theta, pool.x.shape[1], pool.input_names)

    def solve(self, features: Floats, y: Floats, weights: ArrayLike | None = None) -> Floats:
        """The coefficients for labels y at rows where the basis has these values."""
        share = mean_one(weights, len(y))
        if self._constant.any():
            _, factor = standardized(features)
            center = share @ features / len(y)
            level = float(share @ y) / len(y)
        else:  # without a constant, nothing could undo a centring
            size = np.sqrt(np.mean(features**2, axis=0))
            factor = np.divide(1, size, out=np.zeros_like(size), where=size > 0)
            center = np.zeros_like(size)
            level = 0.0
        root = np.sqrt(share)
        rows = (features - center) * factor * root[:, None]
        labels = root * (y - level)
        left, singular, right = np.linalg.svd(rows, full_matrices=False)
        shrunk = singular / (singular**2 + self.strength) * (labels @ left)
        slopes = factor * (shrunk @ right)
        return slopes + (level - center @ slopes) * self._constant
