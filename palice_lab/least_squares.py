"""Ordinary and weighted least squares (KS equations 2-7), by factorisation."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from ._checks import Floats, as_labels, as_positive, warn
from ._linalg import left_inverse, rank_cutoff, weighted_inverse, weights_of
from .bases import Basis, bind, design_matrix
from .model import LinearModel
from .whitening import RankWarning, WhitenedBasis, whiten

__all__ = ["LeastSquares", "fit"]


@dataclass(frozen=True, eq=False)
class LeastSquares:
    """The learner θ = L y of KS Eq. 5.

    Attributes
    ----------
    whitened : WhitenedBasis
        The basis, whitened over the points where the model will be used.
    ridge : float
        γ of KS Eq. 6, where it is 1e-10. Weights are scaled to mean one before it is added.
    """

    whitened: WhitenedBasis
    ridge: float = 0.0

    def __post_init__(self) -> None:
        as_positive(self.ridge, "ridge", or_zero=True)

    def __str__(self) -> str:
        return "least squares" + (f" with ridge {self.ridge:g}" if self.ridge else "")

    def matrix(self, x: ArrayLike, weights: ArrayLike | None = None) -> Floats:
        """The learning matrix L of KS Eq. 6-7, shape (t, n).

        If the points cannot determine the model, this warns, and L gives the smallest of the
        functions that fit equally well.
        """
        z = self.whitened(x)
        weights = weights_of(x, weights, len(z))
        if self.ridge:
            return _ridge_matrix(design_matrix(self.whitened.basis, x), weights, self.ridge)
        if np.count_nonzero(weights) < self.whitened.rank <= len(z):
            raise ValueError(
                f"weights has only {np.count_nonzero(weights)} positive values, but the model has "
                f"rank {self.whitened.rank}. Give at least that many points a positive weight."
            )
        matrix = left_inverse(z, weights, self.whitened.rounding)
        if matrix is None:
            warn(
                f"These {np.count_nonzero(weights)} points cannot determine all "
                f"{self.whitened.rank} coefficients, so the fit is the smallest of many that are "
                "equally good. Measure more points, or more varied ones.",
                RankWarning,
            )
            root = np.sqrt(weights)
            cutoff = rank_cutoff(self.whitened.rounding)
            matrix = linalg.pinv(z * root[:, None], rtol=cutoff) * root
        return self.whitened.transform @ matrix

    def fit(self, x: ArrayLike, y: ArrayLike, weights: ArrayLike | None = None) -> LinearModel:
        """Fit the labels y, measured at x."""
        matrix = self.matrix(x, weights)
        return self.whitened.model(matrix @ as_labels(y, "y", x, matrix.shape[1]))


def fit(
    x: ArrayLike,
    y: ArrayLike,
    basis: Basis,
    *,
    weights: ArrayLike | None = None,
    ridge: float = 0.0,
) -> LinearModel:
    """Minimise Σ wᵢ (θᵀφ(xᵢ) - yᵢ)² (KS Eq. 2). Without weights this is OLS.

    Parameters
    ----------
    x : array_like, shape (n, d) or (n,)
    y : array_like, shape (n,)
    basis : callable
    weights : array_like, shape (n,), optional
        Only their ratios matter.
    ridge : float
        γ of KS Eq. 6.

    Examples
    --------
    >>> from palice_lab import Polynomial
    >>> from palice_lab.least_squares import fit
    >>> fit([0, 1], [0, 4], Polynomial(0), weights=[3, 1]).coefficients.round(9)
    array([1.])
    """
    if as_positive(ridge, "ridge", or_zero=True):  # a ridge drops nothing, so needs no whitening
        basis, inputs, names = bind(basis, x, "x")
        features = design_matrix(basis, inputs)
        matrix = _ridge_matrix(features, weights_of(x, weights, len(inputs)), ridge)
        coefficients = matrix @ as_labels(y, "y", x, len(inputs))
        return LinearModel(basis, coefficients, inputs.shape[1], names, inputs[:2].copy())
    return LeastSquares(whiten(basis, x)).fit(x, y, weights)


def _ridge_matrix(features: Floats, weights: Floats, ridge: float) -> Floats:
    """KS Eq. 6, as least squares with t more rows that pull each coefficient to 0."""
    n_points, n_functions = features.shape
    matrix = weighted_inverse(
        np.vstack([features, np.eye(n_functions)]),
        np.concatenate([weights, np.full(n_functions, ridge)]),
    )
    assert matrix is not None  # the added rows alone have full rank
    return matrix[:, :n_points]
