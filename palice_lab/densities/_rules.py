"""Quadrature rules on the line, from which those of the densities are built."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg, special

from .._checks import Floats, Indices
from .._linalg import squared_row_norms

Rule: TypeAlias = tuple[Floats, Floats]  # nodes, and their masses

_GAUSS_NODES, _GAUSS_WEIGHTS = special.roots_sh_legendre(8)  # on [0, 1]
# The error that one panel may have, as a share of the whole integral. Each jump in a function costs
# a panel for every halving, so ROUGH is for users' models and hypotheses, which may have hundreds.
FINE = 1e-12
ROUGH = 1e-6
_MAX_HALVINGS = 30
_MAX_PANELS = 4_000
POINTS_AT_ONCE = 2_048
# In interquartile ranges, a fine rule ends within these if the tail is normal, or exponential.
_NORMAL_TAIL = 30
_EXPONENTIAL_TAIL = 200
_MANY_NODES = 16  # enough to integrate polynomials under an exponential tail without exactness
_LEAST_MASS = 1e-28  # of a Gauss node. Smaller ones are rounding error


def gauss_panels(left: Floats, right: Floats) -> Rule:
    """Eight Gauss-Legendre nodes on each interval in turn, and their weights."""
    width = (right - left)[:, None]
    return np.ravel(left[:, None] + width * _GAUSS_NODES), np.ravel(np.abs(width) * _GAUSS_WEIGHTS)


def refine(
    function: Callable[[Floats], Floats], left: Floats, right: Floats, error: float = FINE
) -> tuple[Floats, Floats, Indices]:
    """Halve these panels until each integrates a nonnegative function well.

    Returns the ends of the new panels, and the position of the first panel that each came from.
    """

    def integrals(left: Floats, right: Floats) -> Floats:
        nodes, weights = gauss_panels(left, right)
        return (weights * function(nodes)).reshape(len(left), -1).sum(axis=1)

    origin = np.arange(len(left))
    whole = integrals(left, right)
    tolerance = error * whole.sum()
    done = []
    for _ in range(_MAX_HALVINGS):
        middle = (left + right) / 2
        halves = integrals(np.r_[left, middle], np.r_[middle, right]).reshape(2, -1)
        rough = np.abs(halves.sum(axis=0) - whole) > tolerance  # halving changed their integrals
        if not 0 < rough.sum() <= _MAX_PANELS:
            break
        done.append((left[~rough], right[~rough], origin[~rough]))
        left = np.r_[left[rough], middle[rough]]
        right = np.r_[middle[rough], right[rough]]
        origin = np.tile(origin[rough], 2)
        whole = halves[:, rough].ravel()
    lefts, rights, origins = zip(*done, (left, right, origin), strict=True)
    return np.concatenate(lefts), np.concatenate(rights), np.concatenate(origins)


def squares_of(function: Callable[[Floats], Floats], x: Floats) -> Floats:
    """‖function(x)‖² at each point. In parts, since it may have thousands of columns."""
    parts = np.array_split(x, 1 + len(x) // POINTS_AT_ONCE)
    return np.concatenate([squared_row_norms(function(p).reshape(len(p), -1)) for p in parts])


def quantiles(rule: Rule, shares: ArrayLike) -> Floats:
    """The nodes of a rule on the line at which these shares of its mass are reached."""
    nodes, mass = rule
    return nodes[np.searchsorted(np.cumsum(mass)[:-1], shares)]


def condensed(nodes: Floats, mass: Floats, n_nodes: int) -> Rule:
    """A short rule on the line, which integrates polynomials as this long one does.

    Under a heavy tail their high powers would draw all the nodes away, so there the polynomials
    are in s = ±√log(1 + x²), in which a power law has the tail of a normal density.
    """
    low, median, high = quantiles((nodes, mass), [0.25, 0.5, 0.75])
    scale = (high - low) or np.ptp(nodes)
    standard = (nodes - median) / scale
    light_tail = _NORMAL_TAIL if n_nodes >= _MANY_NODES else _EXPONENTIAL_TAIL
    if np.abs(standard).max() < light_tail:
        short, short_mass = _gauss_rule(standard, mass, n_nodes)
    else:
        s = np.sign(standard) * np.sqrt(2 * np.log(np.hypot(1, standard)))
        short_s, short_mass = _gauss_rule(s, mass, n_nodes)
        short = np.sign(short_s) * np.sqrt(np.expm1(short_s**2))
    return np.clip(median + scale * short, nodes[0], nodes[-1]), short_mass


def _gauss_rule(nodes: Floats, mass: Floats, n_nodes: int) -> Rule:
    """Lanczos's steps give the orthogonal polynomials, and their zeros are the nodes."""
    polynomials = np.zeros((n_nodes, len(nodes)))  # at the nodes, times the root of the mass
    following = np.sqrt(mass)
    for degree in range(n_nodes):
        polynomials[degree] = following / np.linalg.norm(following)
        following = nodes * polynomials[degree]
        for _ in range(2):  # once leaves too much rounding error
            following -= polynomials.T @ (polynomials @ following)
    zeros, vectors = linalg.eigh((polynomials * nodes) @ polynomials.T)
    masses = vectors[0] ** 2
    return zeros[masses > _LEAST_MASS], masses[masses > _LEAST_MASS]
