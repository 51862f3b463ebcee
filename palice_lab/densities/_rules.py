"""Quadrature rules from which those of the densities are built."""

from collections.abc import Callable
from functools import reduce
from typing import TypeAlias

import numpy as np
from scipy import special

from .._checks import Floats, Indices
from .._linalg import squared_row_norms

Rule: TypeAlias = tuple[Floats, Floats]  # nodes, and their masses

_GAUSS_NODES, _GAUSS_WEIGHTS = special.roots_sh_legendre(8)  # on [0, 1]
# Of one panel, over the whole integral. Each jump in a function costs a panel for every halving,
# so the rough one is for users' models and hypotheses, which may have hundreds.
FINE, ROUGH = 1e-12, 1e-6
_MAX_HALVINGS = 30
_MAX_PANELS = 4_000
_POINTS_AT_ONCE = 2_048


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

    origin, whole = np.arange(len(left)), integrals(left, right)
    tolerance, done = error * whole.sum(), []
    for _ in range(_MAX_HALVINGS):
        middle = (left + right) / 2
        halves = integrals(np.r_[left, middle], np.r_[middle, right]).reshape(2, -1)
        rough = np.abs(halves.sum(axis=0) - whole) > tolerance
        if not 0 < rough.sum() <= _MAX_PANELS:
            break
        done.append((left[~rough], right[~rough], origin[~rough]))
        left, right = np.r_[left[rough], middle[rough]], np.r_[middle[rough], right[rough]]
        origin, whole = np.tile(origin[rough], 2), halves[:, rough].ravel()
    lefts, rights, origins = zip(*done, (left, right, origin), strict=True)
    return np.concatenate(lefts), np.concatenate(rights), np.concatenate(origins)


def squares_of(function: Callable[[Floats], Floats], x: Floats) -> Floats:
    """‖function(x)‖² at each point. In parts, since it may have thousands of columns."""
    parts = np.array_split(x, 1 + len(x) // _POINTS_AT_ONCE)
    return np.concatenate([squared_row_norms(function(p).reshape(len(p), -1)) for p in parts])


def grid_rule(n_inputs: int, nodes: Floats, weights: Floats) -> Rule:
    """This rule on every axis, with masses that sum to 1."""
    positions = np.indices([len(nodes)] * n_inputs).reshape(n_inputs, -1).T
    return nodes[positions], reduce(np.kron, [weights / weights.sum()] * n_inputs)


def standard_normal(n_inputs: int, max_nodes: int) -> Rule:
    """A Gauss-Hermite grid if at least 6 nodes fit on each axis, or else Sobol' points."""
    per_axis = min(int(max_nodes ** (1 / n_inputs) + 1e-9), 128)
    if per_axis < 6:
        return sobol_normal(n_inputs, max_nodes), np.full(max_nodes, 1 / max_nodes)
    return grid_rule(n_inputs, *special.roots_hermitenorm(per_axis))


def sobol_normal(n_inputs: int, n_points: int) -> Floats:
    """Evenly spread normal points, whose mean is exactly 0 and covariance exactly I."""
    from scipy.stats import qmc

    cube = qmc.Sobol(n_inputs, rng=0).random(n_points // 2) + 2.0**-31  # never exactly 0
    half = np.linalg.qr(special.ndtri(cube))[0] * np.sqrt(len(cube))
    return np.vstack([half, -half])
