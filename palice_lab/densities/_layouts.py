"""Quadrature rules for several inputs: a grid, Sobol' points, and the choice between them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import TypeAlias

import numpy as np
from scipy import special

from .._checks import Floats
from ._rules import POINTS_AT_ONCE, ROUGH, Rule, condensed, quantiles

MAX_NODES = 2**16
_CONFIRMED = 0.01  # the relative gap within which two rules agree
_SURELY = 4  # standard errors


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


def grid_rule(n_inputs: int, nodes: Floats, weights: Floats) -> Rule:
    """This rule on every axis, with masses that sum to 1."""
    positions = np.indices([len(nodes)] * n_inputs).reshape(n_inputs, -1).T
    return nodes[positions], reduce(np.kron, [weights / weights.sum()] * n_inputs)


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
    axes, masses = zip(*(condensed(*rule, layout.per_axis) for rule in rules), strict=True)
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
    for part in np.array_split(np.arange(len(mass)), 1 + len(mass) // POINTS_AT_ONCE):
        squares = function(nodes[part]).reshape(len(part), -1) ** 2
        mean = mean + mass[part] @ squares
        second_moment = second_moment + mass[part] ** 2 @ squares**2
    variance = second_moment - mean**2 / len(mass)
    return mean, np.sqrt(np.maximum(variance, 0))


def _sobol_cube(n_inputs: int, n_points: int) -> Floats:
    from scipy.stats import qmc

    return qmc.Sobol(n_inputs, rng=0).random(n_points) + 2.0**-31  # never exactly 0


def sobol_normal(n_inputs: int, n_points: int) -> Floats:
    """Evenly spread normal points, whose mean is exactly 0 and covariance exactly I."""
    cube = _sobol_cube(n_inputs, n_points // 2)
    half = np.linalg.qr(special.ndtri(cube))[0] * np.sqrt(len(cube))
    return np.vstack([half, -half])
