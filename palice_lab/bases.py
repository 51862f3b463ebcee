"""Basis functions φ of the model θᵀφ(x) (KS equation 1).

A basis is any callable from inputs of shape (n, d) to features of shape (n, t) that treats
each row on its own. One that does not, such as one that subtracts the rows' mean, is refused.
"""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist, pdist

from ._checks import Floats, Seed, as_count, as_inputs, as_numbers, as_positive, check_size
from ._linalg import row_blocks

__all__ = ["Basis", "GaussianBasis", "Polynomial", "design_matrix"]

#: Any function from n inputs to the values of t basis functions there, of shape (n, t).
Basis: TypeAlias = Callable[[Floats], ArrayLike]

_PROBED_COLUMNS = 8
_MEDIAN_ROWS = 2_000
_FIRST_BLOCK_ROWS = 2_048


@dataclass(frozen=True)
class Polynomial:
    """All monomials up to `degree`, the constant first (KS section 4.1).

    Parameters
    ----------
    degree : int

    Examples
    --------
    >>> from palice_lab import Polynomial
    >>> Polynomial(2)([[2, 3]])
    array([[1., 2., 3., 4., 6., 9.]])
    >>> Polynomial(2).names(["a", "b"])
    ['1', 'a', 'b', 'a^2', 'a*b', 'b^2']
    """

    degree: int

    def __post_init__(self) -> None:
        as_count(self.degree, "degree", minimum=0)

    def __call__(self, x: ArrayLike) -> Floats:
        x = as_inputs(x, "x")
        monomials = self._monomials(x.shape[1])
        check_size(len(x), len(monomials))
        column_of = {monomial: column for column, monomial in enumerate(monomials)}
        features = np.ones((len(x), len(monomials)), order="F")
        for column, monomial in enumerate(monomials[1:], start=1):
            features[:, column] = features[:, column_of[monomial[:-1]]] * x[:, monomial[-1]]
        return features

    def names(self, inputs: Sequence[str]) -> list[str]:
        """The name of each monomial, given the names of the inputs."""
        return [
            "*".join(
                inputs[i] if power == 1 else f"{inputs[i]}^{power}"
                for i, power in Counter(monomial).items()
            )
            or "1"
            for monomial in self._monomials(len(inputs))
        ]

    def _monomials(self, n_inputs: int) -> list[tuple[int, ...]]:
        check_size(1, math.comb(n_inputs + self.degree, n_inputs))
        return [
            monomial
            for degree in range(self.degree + 1)
            for monomial in itertools.combinations_with_replacement(range(n_inputs), degree)
        ]


@dataclass(frozen=True, eq=False, repr=False)
class GaussianBasis:
    """Bumps exp(-‖x - c‖² / (2 width²)), one for each row c of `centers` (KS section 4.2).

    Distances depend on units, so bring the columns of x to a common scale first.

    Parameters
    ----------
    centers : array_like, shape (t, d) or (t,)
    width : float

    Examples
    --------
    >>> from palice_lab import GaussianBasis
    >>> GaussianBasis([0.0, 1.0], width=1.0)([0.0]).round(3)
    array([[1.   , 0.607]])
    """

    centers: Floats
    width: float

    def __init__(self, centers: ArrayLike, width: float) -> None:
        object.__setattr__(self, "centers", as_inputs(centers, "centers").copy())
        object.__setattr__(self, "width", as_positive(width, "width"))
        check_size(1, len(self.centers))

    @classmethod
    def from_pool(cls, x_pool: ArrayLike, n_centers: int, *, rng: Seed = None) -> "GaussianBasis":
        """Centres drawn from the pool, and the median distance between its points as the width.

        The median is over pairs of unequal points, among at most 2,000 random rows.
        """
        x = as_inputs(x_pool, "x_pool")
        if as_count(n_centers, "n_centers") > len(x):
            raise ValueError(
                f"n_centers is {n_centers}, but x_pool has only {len(x)} rows. "
                f"Lower n_centers to at most {len(x)}."
            )
        rng = np.random.default_rng(rng)
        centers = x[rng.choice(len(x), n_centers, replace=False)]
        return cls(centers, _median_distance(x, rng))

    def __call__(self, x: ArrayLike) -> Floats:
        x = as_inputs(x, "x")
        if x.shape[1] != self.centers.shape[1]:
            raise ValueError(
                f"x has {x.shape[1]} columns, but the centers have {self.centers.shape[1]}. "
                f"Pass x with shape (n, {self.centers.shape[1]})."
            )
        check_size(len(x), len(self.centers))
        exponent = cdist(x / self.width, self.centers / self.width, "sqeuclidean")
        exponent *= -0.5
        return np.exp(exponent, out=exponent)

    def __repr__(self) -> str:
        return f"GaussianBasis({len(self.centers)} centers, width={self.width:.3g})"


def _median_distance(x: Floats, rng: np.random.Generator) -> float:
    if len(x) > _MEDIAN_ROWS:
        x = x[rng.choice(len(x), _MEDIAN_ROWS, replace=False)]
    distances = pdist(x)
    if not distances.any():
        raise ValueError(
            "x_pool has no median distance, since its rows are (nearly) all the same point. "
            "Pass a pool with different points, or give GaussianBasis a width yourself."
        )
    return float(np.median(distances[distances > 0]))


def design_matrix(basis: Basis, x: ArrayLike) -> Floats:
    """The matrix X of KS Eq. 3, shape (n, t): any basis at the points x, with its output checked.

    Parameters
    ----------
    basis : callable
    x : array_like, shape (n, d) or (n,)

    Examples
    --------
    >>> import numpy as np
    >>> from palice_lab.bases import design_matrix
    >>> design_matrix(lambda x: np.hstack([x, x**3]), [1, 2])
    array([[1., 1.],
           [2., 8.]])
    """
    return expand(basis, as_inputs(x, "x"))


def expand(basis: Basis, x: Floats) -> Floats:
    """`design_matrix` for inputs that are checked already."""
    if not callable(basis):
        raise ValueError(
            f"basis is a {type(basis).__name__}, which cannot be called. Pass Polynomial(degree), "
            "a GaussianBasis, or a function from (n, d) inputs to (n, t) features."
        )
    first = _evaluate(basis, x[:_FIRST_BLOCK_ROWS])
    check_size(len(x), first.shape[1])
    if type(basis) not in (Polynomial, GaussianBasis):  # a subclass may do anything
        _check_row_by_row(basis, x[: len(first)], as_numbers(first, "basis(x)"))
    features = np.empty((len(x), first.shape[1]))
    features[: len(first)] = first
    for rows in row_blocks(*features.shape, start=len(first)):
        features[rows] = _evaluate(basis, x[rows])
    return as_numbers(features, "basis(x)")


def _check_row_by_row(basis: Basis, x: Floats, features: Floats) -> None:
    """Refuse a basis that gives a row other values in other company, as if it were other models."""
    if len(x) == 1:
        return
    # The extreme rows show clipping and scaling. One row, twice, shows any use of the others.
    probed = x[:, :_PROBED_COLUMNS]
    extremes = np.concatenate([probed.argmax(axis=0), probed.argmin(axis=0)])
    tolerance = 1e-5 * np.ptp(features, axis=0) + 1e-6 * np.abs(features).max(axis=0)
    tolerance += 1e-13 * np.abs(features).max()
    for rows in (extremes, [len(x) // 2] * 2):
        with np.errstate(all="ignore"):
            again = _evaluate(basis, x[rows])
        if again.shape[1] != len(tolerance) or not (abs(again - features[rows]) <= tolerance).all():
            raise ValueError(
                "basis gives a row other values when it comes with other rows, so the fit and the "
                "predictions would use different functions. Compute any mean, scale or knots once, "
                "from the pool, and use those fixed numbers inside the basis."
            )


def _evaluate(basis: Basis, x: Floats) -> Floats:
    features = np.asarray(basis(x.copy()))  # a copy, in case the basis works in place
    if features.ndim != 2 or len(features) != len(x) or features.size == 0:
        raise ValueError(
            f"basis returned shape {features.shape} for inputs of shape {x.shape}. It must return "
            f"shape ({len(x)}, t), one column per function: np.column_stack builds that."
        )
    return features if features.dtype.kind in "biuf" else as_numbers(features, "basis(x)")
