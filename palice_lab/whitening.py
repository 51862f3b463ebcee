"""Rewrite a basis so that its second-moment matrix U is the identity.

The papers' formulas invert U and XᵀWX, which can lose every digit. In a whitened basis the
leverage is a squared row norm and J is a squared Frobenius norm, so neither is ever inverted.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from ._checks import (
    MAX_FUNCTIONS,
    Floats,
    Indices,
    Names,
    Noise,
    as_rows,
    as_weights,
    check_noise_ratio,
    labels_of_rows,
    matching_inputs,
    noise_at,
    row_names,
    warn,
)
from ._frames import FrameColumns
from ._linalg import (
    fit_variance,
    row_blocks,
    second_moment_root,
    squared_row_norms,
    triangular_factor,
)
from .bases import Basis, Bound, GaussianBasis, bind, design_matrix, expand, own_names, values_of
from .model import LinearModel

__all__ = ["RankWarning", "WhitenedBasis", "whiten"]

# A function is dropped when the others reproduce it this closely, relative to its own size.
_REDUNDANT_BELOW = 1e-11
_NAMES_SHOWN = 8
_FEW_FUNCTIONS = 50
# With a target, the error over the pool still counts for this share. So a target of a few points,
# which cannot tell all models apart, still has a single best model.
_SHARE_OF_POOL = 1e-6


class RankWarning(UserWarning):
    """Some part of the model cannot be told from the given points."""


@dataclass(frozen=True, eq=False)
class WhitenedBasis:
    """A basis z(x) = φ(x) @ transform that spans the same functions as φ, and has U = I.

    Attributes
    ----------
    basis : callable
        The original basis φ, with t functions.
    transform : ndarray, shape (t, rank)
        Also takes coefficients of z to coefficients of φ.
    root : ndarray, shape (rank, t)
        Takes coefficients of φ to coefficients of z. U = rootᵀ root.
    dropped : tuple of int
        Positions of the redundant functions of φ.
    rounding : float
        The relative rounding error to expect in z(x).
    """

    basis: Basis
    transform: Floats
    root: Floats
    dropped: tuple[int, ...]
    rounding: float
    n_inputs: int
    input_names: Names
    _example: Floats | None = field(default=None, repr=False)

    @property
    def rank(self) -> int:
        """The number of independent functions, which is the least budget that can fit them."""
        return self.transform.shape[1]

    def __call__(self, x: ArrayLike) -> Floats:
        x = matching_inputs(x, self.n_inputs, self.input_names)
        return self._apply(expand(self.basis, x))

    def _apply(self, features: Floats) -> Floats:
        for rows in row_blocks(*features.shape):  # in place: a large pool is held only once
            features[rows, : self.rank] = features[rows] @ self.transform
        return features[:, : self.rank]

    def model(self, coefficients: Floats) -> LinearModel:
        """The model with these coefficients of the original basis φ."""
        return LinearModel(self.basis, coefficients, self.n_inputs, self.input_names, self._example)


def whiten(basis: Basis, x: ArrayLike, *, mass: ArrayLike | None = None) -> WhitenedBasis:
    """Whiten a basis over the points x, so that Û of KS Eq. 10 becomes the identity.

    Parameters
    ----------
    basis : callable
    x : array_like, shape (N, d) or (N,)
    mass : array_like, shape (N,), optional
        The share of each point, such as the weights of a quadrature rule. Equal by default.

    Warns
    -----
    RankWarning
        If some functions are redundant on these points. The warning names them.

    Examples
    --------
    >>> import numpy as np
    >>> from palice_lab import Polynomial, whiten
    >>> x = np.linspace(0, 1000, 50)
    >>> z = whiten(Polynomial(3), x)(x)
    >>> np.allclose(z.T @ z / 50, np.eye(4))
    True
    """
    bound = bind(basis, x, "x")
    mass = np.ones(len(bound.x)) if mass is None else as_weights(mass, "mass", len(bound.x))
    return _whiten(bound, expand(bound.basis, bound.x), mass)


class Target(NamedTuple):
    """The inputs at which predictions matter, in a pool's whitened basis.

    The error that counts is its mean over `x`, plus `pool_mass` times its mean over the pool.
    For an error e in the coefficients of z, that is ‖root e‖².
    """

    x: Floats
    z: Floats
    pool_mass: float
    root: Floats


class Pool:
    """A pool that is checked, expanded in the basis and whitened once, for several uses.

    Every method and learner of `palice_lab.pool` takes one in place of `x_pool`.

    Parameters
    ----------
    x_pool : array_like, shape (N, d) or (N,)
        It is not copied, so leave it unchanged.
    basis : callable
    categories : list of lists of int, optional
        For each category, the positions of its 0/1 columns. By default, `KernelLearner` takes
        adjacent two-valued columns that exclude each other for one category.

    Attributes
    ----------
    x : ndarray, shape (N, d)
        A column of text, which a transformer or a formula may read, is a 0/1 column for each level.
    whitened : WhitenedBasis
    z : ndarray, shape (N, rank)
        The whitened basis at `x`. It and `whitened` are computed when first needed.

    Examples
    --------
    >>> import numpy as np
    >>> from palice_lab import Polynomial, pool
    >>> prepared = pool.Pool(np.linspace(-1, 1, 100), Polynomial(2))
    >>> [len(pool.eisd(prepared, prepared.basis, budget).x) for budget in (5, 10)]
    [5, 10]
    """

    def __init__(
        self, x_pool: ArrayLike, basis: Basis, *, categories: Iterable[ArrayLike] | None = None
    ) -> None:
        self.basis, self.x, self.input_names = bind(basis, x_pool, "x_pool")
        self.categories = None if categories is None else _as_categories(categories, self.x)
        given: Any = x_pool
        self._is_flat = np.ndim(given) == 1
        self._row_names = row_names(given)

    @classmethod
    def of(cls, x_pool: ArrayLike | Pool, basis: Basis) -> Pool:
        """`x_pool` itself if it is a `Pool` already, and a new one otherwise."""
        if not isinstance(x_pool, Pool):
            return cls(x_pool, basis)
        if x_pool.basis is not basis and x_pool.basis != basis:
            raise ValueError("x_pool is a Pool for another basis. Pass its own, x_pool.basis.")
        return x_pool

    @property
    def whitened(self) -> WhitenedBasis:
        return self._expansion[0]

    @property
    def z(self) -> Floats:
        return self._expansion[1]

    @cached_property
    def _expansion(self) -> tuple[WhitenedBasis, Floats]:
        features = expand(self.basis, self.x)
        bound = Bound(self.basis, self.x, self.input_names)
        whitened = _whiten(bound, features, np.ones(len(self.x)))
        return whitened, whitened._apply(features)

    def log_leverage(self) -> Floats:
        """log h of each row (KS Eq. 14), and -∞ where the basis is 0."""
        with np.errstate(divide="ignore"):
            return np.log(squared_row_norms(self.z))

    def is_determined_by(self, indices: Indices, weights: Floats | None = None) -> bool:
        """Whether least squares on these rows has a single solution."""
        weights = np.ones(len(indices)) if weights is None else weights
        return fit_variance(self.z[indices], weights, self.whitened.rounding) != np.inf

    def matching(self, x: ArrayLike, name: str = "x") -> Floats:
        """Other inputs as an (n, d) array, if they have the pool's columns."""
        return matching_inputs(x, self.x.shape[1], self.input_names, name)

    def noise_of_rows(self, noise: Noise) -> Floats:
        """σ of every row, checked. A function gets the pool in the form in which it was given."""
        given: Any = self.x[:, 0] if self._is_flat else self.x
        if callable(noise) and isinstance(self.input_names, FrameColumns):
            given = self.input_names.frame(self.x, self._row_names)
        elif self._row_names is not None and not callable(noise) and np.ndim(noise):
            noise = labels_of_rows(noise, "noise", np.arange(len(self.x)), self._row_names)
        std = noise_at(noise, given)
        check_noise_ratio(std)
        return std

    def aimed_at(self, target: ArrayLike) -> Target:
        """The inputs at which predictions matter, checked, with their second moment."""
        x = self.matching(target, "target")
        z = self.whitened(x)
        if not z.any():
            raise ValueError(
                "basis is 0 at every point of target, so no row can tell anything about it. Add a "
                "constant function, or widen the Gaussians."
            )
        of_target = second_moment_root(z)
        pool_mass = _SHARE_OF_POOL * float(np.sum(of_target**2)) / z.shape[1]
        of_pool = np.sqrt(pool_mass) * np.eye(z.shape[1])
        root = np.asarray(np.linalg.qr(np.vstack([of_target, of_pool]), mode="r"))
        return Target(x, z, pool_mass, root)

    def best_fit(self, values: Floats) -> Floats:
        """The coefficients of the best fit in the basis to a value at every row."""
        if self.has_rows_to_spare:
            return self.whitened.transform @ (values @ self.z / len(values))
        # Many fits may be equally good, so take the one with the smallest coefficients of unit
        # columns. A constant column is made much longer, so that its coefficient hardly counts.
        features = np.asarray(values_of(self.basis, self.x), dtype=float)
        sizes = np.hypot.reduce(features, axis=0)
        sizes[np.ptp(features, axis=0) == 0] *= 1e-4
        sizes[sizes == 0] = 1
        return linalg.lstsq(features / sizes, values, cond=1e-12)[0] / sizes

    @cached_property
    def has_rows_to_spare(self) -> bool:
        """Whether the pool has many more rows than the basis has functions.

        If it has not, the whitened functions can be huge between the rows and beyond them.
        """
        n_functions = design_matrix(self.basis, self.x[:1]).shape[1]
        return bool(n_functions <= np.clip(len(self.x) / 2, _FEW_FUNCTIONS, MAX_FUNCTIONS))

    def __repr__(self) -> str:
        return f"Pool({len(self.x):,} rows, {self.x.shape[1]:,} inputs)"


def _as_categories(categories: Iterable[ArrayLike], x: Floats) -> list[list[int]]:
    found = [as_rows(columns, "categories", x.shape[1]).tolist() for columns in categories]
    for columns in found:
        marks = x[:, columns]
        if not np.isin(marks, (0, 1)).all() or marks.sum(axis=1).max() > 1:
            raise ValueError(
                f"categories holds {columns}, but these are not 0/1 columns with at most one 1 in "
                "each row. Give each level of a category a 0/1 column of its own."
            )
    return found


def _whiten(bound: Bound, features: Floats, mass: Floats) -> WhitenedBasis:
    factor = triangular_factor(features, np.sqrt(mass / mass.sum()))
    n_functions = factor.shape[1]

    sizes = np.hypot.reduce(factor, axis=0, initial=0.0)
    if not sizes.any():
        raise ValueError(
            "basis is 0 at every point, so there is nothing to fit. Add a constant function, or "
            "widen the Gaussians."
        )
    # Unit columns make the result independent of units. The slight tilt breaks ties, so that of
    # two equal functions the first is kept.
    scale = np.where(sizes > 0, sizes, 1.0) * (1 + 1e-6 * np.arange(n_functions))
    r, order = linalg.qr(factor / scale, mode="r", pivoting=True, check_finite=False)
    rank = int(np.sum(np.abs(np.diag(r)) > _REDUNDANT_BELOW))
    r = r[:rank] * np.sign(np.diag(r)[:rank, None])  # a positive diagonal makes R unique
    inverse = linalg.solve_triangular(r[:, :rank], np.eye(rank), check_finite=False)

    transform = np.zeros((n_functions, rank))
    transform[order[:rank]] = inverse / scale[order[:rank], None]
    root = r[:, np.argsort(order)] * scale
    dropped = tuple(sorted(order[rank:].tolist()))
    rounding = float(np.finfo(float).eps * np.linalg.norm(inverse))
    basis, x, names = bound
    middle = len(x) // 2
    example = x[[middle, middle]]  # inputs at which a basis can be asked for its names
    whitened = WhitenedBasis(basis, transform, root, dropped, rounding, x.shape[1], names, example)
    if dropped:
        warn(_describe_dropped(whitened), RankWarning)
    return whitened


def _describe_dropped(whitened: WhitenedBasis) -> str:
    labels = [f"column {column}" for column in whitened.dropped]
    n_functions = len(whitened.transform)
    names = own_names(
        whitened.basis, n_functions, whitened.n_inputs, whitened.input_names, whitened._example
    )
    if names and not isinstance(whitened.basis, GaussianBasis):  # its names are only numbers
        labels = [f"{names[column]} (column {column})" for column in whitened.dropped]
    if len(labels) > _NAMES_SHOWN:
        labels[_NAMES_SHOWN:] = [f"and {len(labels) - _NAMES_SHOWN} more"]
    return (
        f"{len(whitened.dropped)} of the {n_functions} basis functions are constant "
        f"or collinear with the others on these points, and were dropped: {', '.join(labels)}. "
        "Their coefficients are 0. If an input varies little around a large value, subtract its "
        "mean first."
    )
