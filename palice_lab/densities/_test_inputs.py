"""The inputs at which a model will be used: a pool of points, or a density."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .._checks import Floats, Seed, as_count, as_inputs
from ..bases import Basis, Polynomial, bind, design_matrix
from ..whitening import WhitenedBasis, whiten
from ._families import Density, Independent, as_density, describe, is_density
from ._rules import FINE, Rule, squares_of

_TAIL_MASS = 1e6  # times the mass of the outermost node: this much counts as the far tail
_TAIL_SHARE = 1e-3


def quadrature(test: Any, function: Callable[[Floats], Floats] | None = None) -> Rule:
    """Nodes and masses with which `mass @ function(nodes)` is the mean over the test inputs.

    Parameters
    ----------
    test : scipy.stats distribution, a list of them, or array_like of shape (N, d) or (N,)
        A pool is its own rule, with equal masses.
    function : callable, optional
        The rule is adapted to integrate its square well. It may have several columns.

    Returns
    -------
    nodes : ndarray, shape (m, d), or (m,) for a density of one input or a flat pool
    mass : ndarray, shape (m,)
        Positive, with sum 1.

    Notes
    -----
    One input: Gauss-Legendre panels between quantiles, out to a tail probability of 1e-57.
    Smooth functions get about ten digits. Pass one with a jump or a narrow bump as `function`, as
    the library does with yours. Otherwise a jump gets about three, and a bump under 1% of the
    density's spread maybe none. No rule can see what lies between its nodes: a bump under 0.05%.
    A multivariate normal with up to 6 inputs (4 for a t): a Gauss-Hermite grid, exact for
    polynomials up to degree 11. With more inputs: Sobol' points, good to about two digits.
    A list of up to 6 independent inputs: a grid of each one's own Gauss rule, with 128 nodes on
    each of 2 axes and 6 on each of 6. Bounded and normal inputs are exact up to degree 11. A heavy
    tail, as of a t or a log-normal, needs more nodes: beyond 4 inputs its high moments are rough.
    With more than 6 inputs: Sobol' points again.
    A grid gives way to Sobol' points if `function` is too rough for it, as with a jump.

    Examples
    --------
    >>> from scipy import stats
    >>> from palice_lab.densities import quadrature
    >>> nodes, mass = quadrature(stats.norm(0, 2))
    >>> float((mass @ nodes**4).round(9))
    48.0
    """
    if is_density(test):
        density = as_density(test, "test")
        nodes, mass = density.rule_for(function) if function else density.rule
        return density.natural(nodes).copy(), mass.copy()
    nodes = as_inputs(test, "test")
    return nodes.reshape(np.shape(test)).copy(), np.full(len(nodes), 1 / len(nodes))


def sample(density: Any, n_points: int, *, rng: Seed = None) -> Floats:
    """Independent points from a density of either of SciPy's kinds.

    Parameters
    ----------
    density : scipy.stats distribution, or a list with one for each independent input
        A frozen one such as `stats.norm(0, 1)`, or a newer one such as `stats.Normal()`.
    n_points : int
    rng : seed or numpy.random.Generator, optional

    Returns
    -------
    ndarray, shape (n_points, d), or (n_points,) for a density of one input

    Examples
    --------
    >>> from scipy import stats
    >>> from palice_lab.densities import sample
    >>> sample(stats.Normal(), 3, rng=0).shape
    (3,)
    """
    checked = as_density(density, "density")
    rng = np.random.default_rng(rng)
    n_points = as_count(n_points, "n_points")
    if not hasattr(density, "rvs"):
        return checked.natural(checked.draw(n_points, rng))
    points = density.rvs(size=n_points, random_state=rng)
    return checked.natural(np.reshape(points, (n_points, -1)))


def checked_rule(test: Any, function: Callable, what: str, error: float = FINE) -> Rule:
    """`quadrature` for a user's function, which is refused if its mean square may be infinite."""
    if not is_density(test):
        return quadrature(test)
    check_tails(test, function, "test", what)
    density = as_density(test, "test")
    nodes, mass = density.rule_for(function, error)
    return density.natural(nodes), mass


def basis_rule(density: Density, basis: Basis) -> Rule:
    """A polynomial has no narrow features, so the density's own rule serves, which is cached."""
    is_smooth = type(basis) is Polynomial
    return density.rule if is_smooth else density.rule_for(partial(design_matrix, basis))


def whiten_over(test: Any, basis: Basis, name: str = "test") -> WhitenedBasis:
    """`whiten` for a pool or a density. It refuses a density under which U is infinite."""
    if not is_density(test):
        return whiten(bind(basis, test, name).basis, test)
    nodes, mass = basis_rule(as_density(test, name), basis)
    whitened = whiten(basis, nodes, mass=mass)
    check_tails(test, whitened, name, "basis")
    return whitened


def check_tails(test: Any, function: Callable, name: str, what: str) -> None:
    """Refuse a function whose mean square leans on the outermost nodes, so may be infinite."""
    density = as_density(test, name)
    if isinstance(density, Independent):  # its grid does not reach far, so follow each input
        is_heavy = any(
            _leans_on_tails(part, lambda x, axis=axis: function(density.along(axis, x)))
            for axis, part in enumerate(density.parts)
        )
    else:
        is_heavy = _leans_on_tails(density, function)
    if is_heavy:
        raise ValueError(
            f"{name} is {describe(test)}, whose tails are too heavy for this {what}: its mean "
            "square is infinite, or too nearly so to compute. Use a density with lighter tails, "
            "or functions that grow more slowly."
        )


def _leans_on_tails(density: Density, function: Callable) -> bool:
    nodes, mass = density.rule
    if density.n_inputs == 1:
        # The mass up to each node from either end, in units of the outermost node's own.
        from_left = np.cumsum(mass) / mass[0]
        from_right = np.cumsum(mass[::-1])[::-1] / mass[-1]
        from_end = np.minimum(from_left, from_right)
        far = (from_end < _TAIL_MASS) & (mass < 1e-12)
    else:
        far = mass < 1e-24
    shares = mass * squares_of(function, density.natural(nodes))
    return bool(shares[far].sum() > _TAIL_SHARE * shares.sum())
