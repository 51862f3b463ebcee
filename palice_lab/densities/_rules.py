"""Quadrature rules from which those of the densities are built."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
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
MAX_NODES = 2**16  # of a rule for several inputs
_CONFIRMED = 0.01  # the relative gap within which two rules agree
_SURELY = 4  # standard errors
_MAX_HALVINGS = 30
_MAX_PANELS = 4_000
_POINTS_AT_ONCE = 2_048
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
    parts = np.array_split(x, 1 + len(x) // _POINTS_AT_ONCE)
    return np.concatenate([squared_row_norms(function(p).reshape(len(p), -1)) for p in parts])


def grid_rule(n_inputs: int, nodes: Floats, weights: Floats) -> Rule:
    """This rule on every axis, with masses that sum to 1."""
    positions = np.indices([len(nodes)] * n_inputs).reshape(n_inputs, -1).T
    return nodes[positions], reduce(np.kron, [weights / weights.sum()] * n_inputs)


@dataclass(frozen=True)
class GaussGrid:
    """A rule for several inputs, with the same number of Gauss nodes on each axis."""

    per_axis: int


@dataclass(frozen=True)
class SobolPoints:
    """A rule for several inputs, of evenly scattered points with equal masses."""

    n_points: int


Layout: TypeAlias = GaussGrid | SobolPoints


def usual_layout(n_inputs: int, max_nodes: int) -> Layout:
    """A grid if at least 6 nodes fit on each axis, or else Sobol' points."""
    per_axis = min(int(max_nodes ** (1 / n_inputs) + 1e-9), 128)
    return GaussGrid(per_axis) if per_axis >= 6 else SobolPoints(max_nodes)


def standard_normal(n_inputs: int, layout: Layout) -> Rule:
    """A rule for independent standard normal inputs."""
    if isinstance(layout, SobolPoints):
        nodes = sobol_normal(n_inputs, layout.n_points)
        return nodes, np.full(len(nodes), 1 / len(nodes))
    return grid_rule(n_inputs, *special.roots_hermitenorm(layout.per_axis))


def product_rule(rules: list[Rule], layout: Layout) -> Rule:
    """One rule for independent inputs, from a fine one for each, with flat and sorted nodes."""
    if isinstance(layout, SobolPoints):
        cube = _sobol_cube(len(rules), layout.n_points)
        columns = [quantiles(rule, share) for rule, share in zip(rules, cube.T, strict=True)]
        return np.column_stack(columns), np.full(len(cube), 1 / len(cube))
    axes, masses = zip(*(_condensed(*rule, layout.per_axis) for rule in rules), strict=True)
    nodes = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(rules))
    mass = reduce(np.kron, masses)
    return nodes, mass / mass.sum()


def layout_for(
    function: Callable[[Floats], Floats],
    rule_with: Callable[[Layout], Rule],
    n_inputs: int,
    max_nodes: int,
) -> Layout:
    """The layout whose rule best integrates the square of each column of the function.

    A grid is exact for polynomials, but has too few values on each axis for a jump or a fast wave.
    So it stays if a few Sobol' points confirm it. Otherwise its error is judged by a finer grid,
    and that of the points as if they were random. Both grids may also miss a thin region.
    """
    grid = usual_layout(n_inputs, max_nodes)
    points = SobolPoints(max_nodes)
    if not isinstance(grid, GaussGrid):
        return points
    with np.errstate(over="ignore", invalid="ignore"):  # `check_tails` refuses such functions
        by_grid, _ = _mean_squares(function, rule_with(grid))
        by_few_points, _ = _mean_squares(function, rule_with(SobolPoints(max_nodes // 8)))
        if np.allclose(by_grid, by_few_points, rtol=_CONFIRMED, atol=0):
            return grid
        by_finer_grid, _ = _mean_squares(function, rule_with(GaussGrid(grid.per_axis + 1)))
        by_points, points_error = _mean_squares(function, rule_with(points))
        points_error += ROUGH * by_points  # so that rounding never decides
        is_unsettled = np.abs(by_grid - by_finer_grid) > points_error
        has_missed_part = by_points - by_grid > _SURELY * points_error
    return points if np.any(is_unsettled | has_missed_part) else grid


def _mean_squares(function: Callable[[Floats], Floats], rule: Rule) -> tuple[Floats, Floats]:
    """The mean square of each column, and its standard error if the nodes were drawn at random."""
    nodes, mass = rule
    mean = np.zeros(1)
    second_moment = np.zeros(1)
    for part in np.array_split(np.arange(len(mass)), 1 + len(mass) // _POINTS_AT_ONCE):
        squares = function(nodes[part]).reshape(len(part), -1) ** 2
        mean = mean + mass[part] @ squares
        second_moment = second_moment + mass[part] ** 2 @ squares**2
    variance = second_moment - mean**2 / len(mass)
    return mean, np.sqrt(np.maximum(variance, 0))


def quantiles(rule: Rule, shares: ArrayLike) -> Floats:
    """The nodes of a rule on the line at which these shares of its mass are reached."""
    nodes, mass = rule
    return nodes[np.searchsorted(np.cumsum(mass)[:-1], shares)]


def _condensed(nodes: Floats, mass: Floats, n_nodes: int) -> Rule:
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


def _sobol_cube(n_inputs: int, n_points: int) -> Floats:
    from scipy.stats import qmc

    return qmc.Sobol(n_inputs, rng=0).random(n_points) + 2.0**-31  # never exactly 0


def sobol_normal(n_inputs: int, n_points: int) -> Floats:
    """Evenly spread normal points, whose mean is exactly 0 and covariance exactly I."""
    cube = _sobol_cube(n_inputs, n_points // 2)
    half = np.linalg.qr(special.ndtri(cube))[0] * np.sqrt(len(cube))
    return np.vstack([half, -half])
