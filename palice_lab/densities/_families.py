"""One interface over the several kinds of distribution that scipy.stats has.

scipy.stats is imported only where it is used, since it is slow to load. Whoever passes one of
its distributions has loaded it already.
"""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from scipy import special

from .._checks import Floats
from .._linalg import count_leading
from ._layouts import MAX_NODES, Layout, layout_for, product_rule, standard_normal, usual_layout
from ._rules import FINE, Rule, gauss_panels, refine, squares_of

MAX_INPUTS = 100
# Knots at these normal scores are closest where the mass is, and leave out 1e-57 of it.
_SCORES = np.union1d(np.linspace(-16, 16, 129), np.linspace(-3, 3, 97))


class Density(ABC):
    """Points have shape (n, n_inputs) in every method here. Define `rule` or `rule_for`."""

    n_inputs: int
    bounds: tuple[Any, Any] = (-np.inf, np.inf)  # each is one number, or one for each input

    @abstractmethod
    def log_density(self, x: Floats) -> Floats: ...

    @abstractmethod
    def draw(self, n_points: int, rng: np.random.Generator) -> Floats: ...

    @cached_property
    def rule(self) -> Rule:
        """Nodes, and their positive masses, which sum to 1."""
        return self.rule_for(np.zeros_like)

    def rule_for(self, function: Callable, error: float = FINE) -> Rule:
        """The rule, with more nodes where the square of this function needs them, if it can."""
        return self.rule

    def natural(self, x: Floats) -> Floats:
        """Points in the shape that scipy gives them: flat, if there is one input."""
        return x[:, 0] if self.n_inputs == 1 else x


class Univariate(Density):
    """A frozen continuous distribution, or one of the newer kind such as `stats.Normal()`."""

    n_inputs = 1

    def __init__(self, source: Any):
        self.source = source
        self._is_frozen = hasattr(source, "ppf")
        self.bounds = source.support()

    def log_density(self, x: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return self.source.logpdf(x[:, 0])

    def draw(self, n_points: int, rng: np.random.Generator) -> Floats:
        if self._is_frozen:
            return self.source.rvs(size=(n_points, 1), random_state=rng)
        return self.source.sample((n_points, 1), rng=rng)

    def place(self, scores: Floats, rng: np.random.Generator) -> Floats:
        """The points with the same tail probabilities as these standard normal scores."""
        return self._quantile(scores)[:, None]

    def _quantile(self, scores: Floats) -> Floats:
        source = self.source
        inverses = [source.ppf, source.isf] if self._is_frozen else [source.icdf, source.iccdf]
        with warnings.catch_warnings(action="ignore"):  # far quantiles may fail: see `_knots`
            return np.piecewise(special.ndtr(-np.abs(scores)), [scores < 0], inverses)

    def _knots(self) -> tuple[Floats, Floats]:
        """Normal scores and their quantiles, as far out as scipy computes them in order."""
        x = self._quantile(_SCORES)
        with np.errstate(invalid="ignore"):
            is_good_step = (np.diff(x) >= 0) & (np.abs(x[:-1]) + np.abs(x[1:]) < 1e150)
        middle = len(_SCORES) // 2
        n_below = count_leading(is_good_step[:middle][::-1])
        n_above = count_leading(is_good_step[middle:])
        kept = slice(middle - n_below, middle + n_above + 1)
        return _SCORES[kept], x[kept]

    def rule_for(self, function: Callable, error: float = FINE) -> Rule:
        """Panels between the knots, halved first for the density and then for the function."""
        ends = np.nextafter(self.bounds, self.bounds[::-1])  # just inside the support

        def pdf(x: Floats) -> Floats:
            return np.nan_to_num(np.exp(self.log_density(x[:, None])), posinf=0)

        def squares(x: Floats) -> Floats:
            x = np.clip(x, *ends)
            return pdf(x) * squares_of(function, x)

        scores, knots = self._knots()
        left, right, origin = refine(pdf, knots[:-1], knots[1:])
        with np.errstate(over="ignore", invalid="ignore"):  # `check_tails` refuses such functions
            left, right, part = refine(squares, left, right, error)
        nodes, weights = gauss_panels(left, right)
        nodes_per_panel = len(nodes) // len(part)
        origin = np.repeat(origin[part], nodes_per_panel)  # the gap between knots of each node

        # The nodes between two knots share the exact probability of that gap. They share it
        # equally where rounding has shrunk the gap to a point.
        share = weights * pdf(nodes)
        share[np.bincount(origin, share)[origin] == 0] = 1
        probability = np.abs(np.diff(special.ndtr(-np.abs(scores))))
        mass = share / np.bincount(origin, share)[origin] * probability[origin]

        # Merge the nodes that have rounded to the same point.
        inside = np.clip(nodes, *ends)
        nodes, position = np.unique(inside[mass > 0], return_inverse=True)
        return nodes[:, None], np.bincount(position, mass[mass > 0]) / mass.sum()


class Multivariate(Density):
    """Several inputs. With few, the rule is a grid, or Sobol' points for a rough function."""

    max_nodes = MAX_NODES

    @abstractmethod
    def _new_rule(self, layout: Layout) -> Rule: ...

    @cached_property
    def _rules(self) -> dict[Layout, Rule]:
        return {}

    def rule_with(self, layout: Layout) -> Rule:
        if layout not in self._rules:
            self._rules[layout] = self._new_rule(layout)
        return self._rules[layout]

    @cached_property
    def rule(self) -> Rule:
        return self.rule_with(usual_layout(self.n_inputs, self.max_nodes))

    def rule_for(self, function: Callable, error: float = FINE) -> Rule:
        return self.rule_with(layout_for(function, self.rule_with, self.n_inputs, self.max_nodes))


class Elliptical(Multivariate):
    """center + root @ u, for a standard multivariate normal (df = ∞) or t vector u."""

    def __init__(self, source: Any):
        self.source = source
        if hasattr(source, "df"):
            self.df = source.df
            self.center = source.loc
            shape = source.shape
            rank = source.shape_info.rank
            if self.df < np.inf:
                self.max_nodes = 2**12  # its rule takes each node at 36 distances
        else:
            self.df = np.inf
            self.center = source.mean
            shape = source.cov
            rank = source.cov_object.rank
        self.n_inputs = len(self.center)
        # `as_density` puts the argument's name before these messages.
        if self.n_inputs > MAX_INPUTS:
            raise ValueError(
                f"has {self.n_inputs} inputs, above the limit of {MAX_INPUTS}. Use a sample as a "
                "pool."
            )
        if rank < self.n_inputs:
            raise ValueError("has a singular covariance, so no density. Drop the redundant inputs.")
        self.root = np.linalg.cholesky(shape)

    def log_density(self, x: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return np.atleast_1d(self.source.logpdf(x))

    def draw(self, n_points: int, rng: np.random.Generator) -> Floats:
        # scipy's own draws go through an SVD, whose signs can differ from one machine to the next.
        u = rng.standard_normal((n_points, self.n_inputs))
        if self.df < np.inf:
            u /= np.sqrt(rng.chisquare(self.df, (n_points, 1)) / self.df)
        return self.center + u @ self.root.T

    def place(self, scores: Floats, rng: np.random.Generator) -> Floats:
        """Points in random directions, with ‖u‖ at the quantiles of these normal scores."""
        u = _in_random_directions(self._radius(scores), self.n_inputs, rng)
        return self.center + u @ self.root.T

    def _radius(self, scores: Floats) -> Floats:
        tail = special.ndtr(-scores)
        if self.df == np.inf:
            return np.sqrt(special.chdtri(self.n_inputs, tail))
        inverse_share = 1 / special.betaincinv(self.df / 2, self.n_inputs / 2, tail)
        return np.sqrt(self.df * (inverse_share - 1))

    def _new_rule(self, layout: Layout) -> Rule:
        u, mass = standard_normal(self.n_inputs, layout)
        if self.df < np.inf:  # a t vector is a normal one, divided by an independent √(χ²/df)
            scores = np.linspace(-5.5, 12, 36)
            chi_square = 2 * special.gammaincinv(self.df / 2, special.ndtr(-scores))
            stretch = np.sqrt(self.df / np.maximum(chi_square, 1e-200))
            u = np.multiply.outer(stretch, u).reshape(-1, self.n_inputs)
            mass = np.outer(np.exp(-(scores**2) / 2), mass).ravel()
        return self.center + u @ self.root.T, mass / mass.sum()


class Independent(Multivariate):
    """Several independent inputs, each with a density of its own."""

    def __init__(self, parts: tuple[Univariate, ...]):
        self.parts = parts
        self.n_inputs = len(parts)
        self.bounds = tuple(np.transpose([part.bounds for part in parts]))
        # As for a normal density, a typical point is center + root @ u.
        low, self.center, high = self._at_scores(np.outer([-1, 0, 1], np.ones(len(parts))))
        self.root = np.diag((high - low) / 2)
        # A typical point with no symmetry, so that no product or difference of inputs is 0 at it.
        self._anchor = self._at_scores(np.linspace(0.31, 0.83, len(parts))[None])[0]

    def log_density(self, x: Floats) -> Floats:
        logs = np.array([part.log_density(x[:, [axis]]) for axis, part in enumerate(self.parts)])
        with np.errstate(invalid="ignore"):  # a pole of one input, outside the range of another
            return np.where((logs == -np.inf).any(axis=0), -np.inf, logs.sum(axis=0))

    def draw(self, n_points: int, rng: np.random.Generator) -> Floats:
        return np.hstack([part.draw(n_points, rng) for part in self.parts])

    def place(self, scores: Floats, rng: np.random.Generator) -> Floats:
        """The points whose inputs have the normal scores u, with ‖u‖ as in `Elliptical.place`."""
        radius = np.sqrt(special.chdtri(self.n_inputs, special.ndtr(-scores)))
        return self._at_scores(_in_random_directions(radius, self.n_inputs, rng))

    def along(self, axis: int, values: Floats) -> Floats:
        """Points at which one input has these values, and the others have typical ones."""
        x = np.tile(self._anchor, (len(values), 1))
        x[:, axis] = np.ravel(values)
        return x

    def _new_rule(self, layout: Layout) -> Rule:
        return product_rule([(part.rule[0][:, 0], part.rule[1]) for part in self.parts], layout)

    def _at_scores(self, u: Floats) -> Floats:
        return np.column_stack([part._quantile(u[:, axis]) for axis, part in enumerate(self.parts)])


def _in_random_directions(radius: Floats, n_inputs: int, rng: np.random.Generator) -> Floats:
    u = rng.standard_normal((len(radius), n_inputs))
    return u * (radius / np.linalg.norm(u, axis=1))[:, None]


def is_density(value: Any) -> bool:
    """Whether this is meant as a distribution or a list of them, not as a pool of points."""
    if isinstance(value, list | tuple):
        return len(value) > 0 and is_one_density(value[0])
    return is_one_density(value)


def is_one_density(value: Any) -> bool:
    kind = value if isinstance(value, type) else type(value)  # a DataFrame may have such columns
    return hasattr(kind, "rvs") or hasattr(kind, "logpdf")


def as_density(value: Any, name: str) -> Density:
    if isinstance(value, Density):
        return value
    if not is_density(value):
        raise ValueError(
            f"{name} is a {type(value).__name__}, not a density. Pass a frozen scipy.stats "
            "distribution, such as stats.norm(0, 1), or a list with one for each input. For a "
            "table of points, use a TableProblem or palice_lab.pool."
        )
    if isinstance(value, list | tuple):
        return _of_list(value, name)
    try:
        return _wrap(value)
    except ValueError as error:
        raise ValueError(f"{name} {error}") from None


def _of_list(values: Sequence[Any], name: str) -> Density:
    if len(values) > MAX_INPUTS:
        raise ValueError(
            f"{name} has {len(values)} inputs, above the limit of {MAX_INPUTS}. Use a sample as a "
            "pool."
        )
    parts = tuple(as_density(value, f"{name}[{axis}]") for axis, value in enumerate(values))
    for axis, part in enumerate(parts):
        if not isinstance(part, Univariate):
            raise ValueError(
                f"{name}[{axis}] is {describe(values[axis])}. In a list of independent densities, "
                "each must be a scipy.stats distribution of one input."
            )
    return parts[0] if len(parts) == 1 else _independent(parts)


_independent = lru_cache(maxsize=16)(Independent)


@lru_cache(maxsize=64)  # by identity, so that repeated trials build each rule once
def _wrap(source: Any) -> Density:
    from scipy import stats

    kind = type(source).__name__
    if isinstance(source, type | stats.rv_continuous) or kind.endswith("_gen"):
        raise ValueError(
            "is a family of distributions, not one of them. Give it its parameters, as in "
            "stats.norm(0, 1)."
        )
    if kind in ("multivariate_normal_frozen", "multivariate_t_frozen"):
        elliptical = Elliptical(source)
        if elliptical.n_inputs > 1:
            return elliptical
        center = elliptical.center[0]
        scale = elliptical.root[0, 0]
        if elliptical.df < np.inf:
            return Univariate(stats.t(elliptical.df, center, scale))
        return Univariate(stats.norm(center, scale))
    if hasattr(source, "icdf"):
        is_continuous = not any("Discrete" in base.__name__ for base in type(source).__mro__)
    else:
        is_continuous = isinstance(getattr(source, "dist", None), stats.rv_continuous)
    if not is_continuous:
        raise ValueError(
            f"is a {kind}, which is not supported. Pass a continuous distribution of one input, "
            "a list of such, a multivariate_normal or a multivariate_t; or use a sample of it as "
            "a pool."
        )
    if getattr(getattr(source, "dist", None), "name", "") == "vonmises":
        raise ValueError("is periodic, so no density on the line. Use stats.vonmises_line.")
    density = Univariate(source)
    if np.ndim(density.bounds[0]) or np.isnan(density.bounds).any():
        raise ValueError(
            f"is {describe(source)}, whose parameters are not valid single numbers. Check them; "
            "for several inputs, use a list of densities or stats.multivariate_normal."
        )
    return density


def describe(density: Any) -> str:
    """A distribution as one would type it, such as "norm(0.2, 0.4)", for tables and messages."""
    if isinstance(density, list | tuple):
        return _short_list(density, describe)
    kind = type(density).__name__
    if kind == "multivariate_normal_frozen":
        return f"multivariate_normal({_numbers(density.mean)}, {_numbers(density.cov)})"
    if kind == "multivariate_t_frozen":
        parts = (density.loc, density.shape, density.df)
        return f"multivariate_t({', '.join(map(_numbers, parts))})"
    if not hasattr(density, "kwds"):
        return " ".join(str(density).split())
    named = [f"{key}={_numbers(value)}" for key, value in density.kwds.items()]
    name = density.dist.name if density.dist.name != "Distribution" else type(density.dist).__name__
    return f"{name}({', '.join([*map(_numbers, density.args), *named])})"


def _numbers(value: Any) -> str:
    if np.ndim(value) == 0:
        return f"{value:.4g}"
    return _short_list(value, _numbers)


def _short_list(items: Sequence[Any], show: Callable[[Any], str]) -> str:
    shown = [show(item) for item in items[:3]]
    if len(items) > 3:
        shown.append("...")
    return f"[{', '.join(shown)}]"
