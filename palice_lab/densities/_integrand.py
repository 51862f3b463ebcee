"""Rules for integrals of F p_te² / p_tr, and the test of whether they are infinite."""

from collections.abc import Callable
from functools import cache, partial
from itertools import pairwise
from types import SimpleNamespace
from typing import Any

import numpy as np
from scipy.special import logsumexp, softmax

from .._checks import Floats
from .._linalg import count_leading
from ._families import Density, Elliptical, Independent, Multivariate
from ._layouts import Layout, layout_for, product_rule, sobol_normal, standard_normal, usual_layout
from ._rules import Rule, gauss_panels, refine

_DOUBLINGS = 2.0 ** np.arange(300)
_LARGEST_LOG = 1e10  # beyond it, 2 log p_te - log p_tr is mostly rounding error
_ABOUT_TO_UNDERFLOW = -150.0
_SLOWEST_DECAY = 1e-3  # as a power of the distance; anything slower counts as divergence
_NEGLIGIBLE_LOG = 80.0  # a step with less than exp(-80) of the largest share adds nothing
_RARE = 20.0  # test inputs hardly occur at a step with less than exp(-20) of the largest chance


class Integrand:
    """The integrand of ∫ F w p_te dx = ∫ F p_te² / p_tr dx, where `log_size` gives log |F|."""

    def __init__(self, p_test: Density, p_train: Density, log_size: Callable[[Floats], Floats]):
        self.p_test = p_test
        self.p_train = p_train
        self.log_size = log_size

    def rule(self) -> Rule | None:
        """Nodes and log masses for the integral, or None if it diverges.

        No grid can show that an integral is infinite. So the integrand is followed toward each
        place where it could be, doubling or halving the distance at each step, to see if it dies
        away.
        """
        if isinstance(self.p_test, Independent):
            return _axis_by_axis(self, self.p_test)
        return _on_line(self) if self.p_test.n_inputs == 1 else _in_space(self)

    def log_measure(self, x: Floats) -> Floats:
        """log (p_te² / p_tr), or -∞ at isolated points where it is not defined."""
        with np.errstate(invalid="ignore"):
            logs = 2 * self.p_test.log_density(x) - self.p_train.log_density(x)
        return np.where(np.isfinite(logs), logs, -np.inf)

    def log_value(self, x: Floats) -> Floats:
        return self.log_measure(x) + self.log_size(x)

    def follow(self, x: Floats, log_volume: Floats) -> tuple[int, float]:
        """Walk along the points x, whose distance from some place doubles or halves at each step.

        A step's share of the integral is the integrand there, times the volume that it stands for.
        Returns how many of the steps matter, and the decay: in the end, each share is 2^-decay
        times the one before. The integral is finite only if the decay is positive.
        """
        log_test = _continued(self.p_test.log_density(x))
        log_train = self.p_train.log_density(x)
        log_size = self.log_size(x)
        with np.errstate(invalid="ignore"):
            log_shares = 2 * log_test - log_train + log_size + log_volume
        log_shares[(log_test == -np.inf) | (log_size == -np.inf)] = -np.inf

        n_steps = _n_reliable_steps(log_test, log_train, log_size, log_shares)
        if n_steps < 2:
            return n_steps, np.inf
        log_shares = log_shares[:n_steps]
        baseline = max(1, n_steps // 8)  # long, so that a wavy basis cannot fake a trend
        decay = np.inf
        if log_shares[-1] > -np.inf:
            decay = (log_shares[-1 - baseline] - log_shares[-1]) / (baseline * np.log(2))

        has_share = log_shares >= log_shares.max() - _NEGLIGIBLE_LOG
        # A step also matters if test inputs occur there: a narrow bump may lie just beside it.
        log_chances = (log_test + log_volume)[:n_steps]
        has_test_inputs = log_chances >= log_chances.max() - _RARE
        last = np.flatnonzero(has_share | has_test_inputs)[-1]
        return min(last + 2, n_steps), decay


def _n_reliable_steps(
    log_test: Floats, log_train: Floats, log_size: Floats, log_shares: Floats
) -> int:
    """How many steps come before a factor of the integrand overflows or underflows."""
    logs = np.array([log_test, log_train, log_size])
    is_zero = logs == -np.inf
    is_lost = ~(is_zero | (np.abs(logs) < _LARGEST_LOG)).all(axis=0)

    # A factor that is tiny at one step and 0 at the next has underflowed.
    underflows = is_zero[:, 1:] & ~is_zero[:, :-1] & (logs[:, :-1] < _ABOUT_TO_UNDERFLOW)
    # But F may simply be 0 beyond a bump. Its 0 is doubted only if the shares rose while it fell.
    with np.errstate(invalid="ignore"):
        is_outgrown = (np.diff(log_size) < 0) & (np.diff(log_shares) >= 0)
    was_outgrown = np.r_[False, is_outgrown][:-1]
    underflows[2] &= was_outgrown
    is_lost[1:] |= underflows.any(axis=0)
    return count_leading(~is_lost)


def _continued(logs: Floats) -> Floats:
    """Carry a log density on past its underflow, if scipy takes it as the log of the density.

    Tails such as exp(-|x|^a) and |x|^-a fall by amounts that form a geometric series.
    """
    n_known = count_leading(logs > np.log(np.finfo(float).tiny))
    if n_known < 3 or logs[-1] != -np.inf or (logs[n_known + 1 :] > -np.inf).any():
        return logs
    before, last = np.diff(logs[n_known - 3 : n_known])
    if not (last < 0 and before < 0 and logs[n_known - 1] < _ABOUT_TO_UNDERFLOW):
        return logs
    with np.errstate(over="ignore"):
        falls = last * (last / before) ** np.arange(1, len(logs) - n_known + 1)
        return np.r_[logs[:n_known], logs[n_known - 1] + np.cumsum(falls)]


def _on_line(integrand: Integrand) -> Rule | None:
    """For one input: cut the line at its spikes, and walk from within each piece to both ends."""
    nodes, mass = integrand.p_test.rule
    line = nodes[:, 0]
    low, high = integrand.p_test.bounds
    quartiles = line[np.searchsorted(np.cumsum(mass), [0.25, 0.5, 0.75])]
    scale = quartiles[2] - quartiles[0]
    ends = [low, *_spikes(integrand, line[mass > 1e-12]), high]

    points = []
    log_masses = []
    for left, right in pairwise(ends):
        margin = min(scale, (right - left) / 2)
        start = np.clip(quartiles[1], left + margin, right - margin)
        for end in (left, right):
            is_exact = end == 0 and low == 0  # floats are dense near 0, so a walk can go on there
            steps, distance = _steps(start, end, scale, is_exact)
            n_steps, decay = integrand.follow(steps[:, None], np.log(distance))
            if not decay > _SLOWEST_DECAY:
                return None
            first, last = np.sort(steps[[0, max(n_steps - 1, 0)]])
            knots = line[::8]  # one for each panel of the test density's own rule
            inner = knots[(knots > first) & (knots < last)]
            x, lengths = _panels(integrand, np.union1d(steps[:n_steps], inner))
            # What lies past the last step, summed as the power law that it has become.
            points.append(np.r_[x, steps[n_steps - 1]])
            with np.errstate(divide="ignore"):
                log_masses.append(np.log(np.r_[lengths, distance[n_steps - 1] / decay]))
    x = np.concatenate(points)[:, None]
    return x, np.concatenate(log_masses) + integrand.log_measure(x)


def _steps(start: float, end: float, scale: float, is_exact: bool) -> tuple[Floats, Floats]:
    """Points from `start` toward `end`, and their distances, which double or halve."""
    if np.isinf(end):
        distance = scale * _DOUBLINGS
        return start + np.sign(end) * (distance - scale), distance
    distance = abs(end - start) / _DOUBLINGS
    if not is_exact:  # stay clear of the rounding error in the end's own position
        n_clear = np.sum(distance > 1e-9 * distance[0] + 1e-12 * abs(end))
        distance = distance[: max(2, n_clear)]
    return end + np.sign(start - end) * distance, distance


def _spikes(integrand: Integrand, line: Floats) -> list[float]:
    """Where p_te²/p_tr has a sharp peak: at a zero of p_tr or a pole of p_te, if it has any."""
    logs = integrand.log_measure(line[:, None])
    is_defined = logs > -np.inf
    line = line[is_defined]
    rise = np.diff(logs[is_defined])
    before, after = rise[:-1], rise[1:]
    is_sharp_peak = (before > 0) & (after <= 0) & (before - after > 0.2)
    spikes = []
    for peak in np.flatnonzero(is_sharp_peak):
        left, right = line[peak], line[peak + 2]
        for _ in range(12):  # each round narrows the bracket 16 times
            grid = np.linspace(left, right, 65)
            top = grid[np.argmax(integrand.log_measure(grid[:, None]))]
            left, right = top - 2 * (grid[1] - grid[0]), top + 2 * (grid[1] - grid[0])
        spikes.append(top)
    low, high = integrand.p_test.bounds
    return sorted({spike for spike in spikes if low < spike < high})


def _panels(integrand: Integrand, knots: Floats) -> Rule:
    """Nodes and lengths between the knots, with more nodes where the integrand needs them."""
    if len(knots) < 2:
        return np.empty(0), np.empty(0)
    first = gauss_panels(knots[:-1], knots[1:])[0][:, None]
    peak = max(integrand.log_value(first).max(), -1e300)

    def scaled(x: Floats) -> Floats:
        return np.exp(np.minimum(integrand.log_value(x[:, None]) - peak, 500))

    left, right, _ = refine(scaled, knots[:-1], knots[1:])
    return gauss_panels(left, right)


def _in_space(integrand: Integrand) -> Rule | None:
    """For a multivariate normal or t: the rule of a reference density, reweighted."""
    p_test = integrand.p_test
    assert isinstance(p_test, Elliptical)
    if _grows_along_a_ray(integrand, p_test):
        return None
    return _in_best_layout(integrand, p_test, partial(_reweighted, integrand, p_test))


def _in_best_layout(
    integrand: Integrand, p_test: Multivariate, log_rule_with: Callable[[Layout], Rule]
) -> Rule:
    """The nodes and log masses of the grid, or of Sobol' points if F is too rough for it."""
    log_rule_with = cache(log_rule_with)
    _, usual_log_mass = log_rule_with(usual_layout(p_test.n_inputs, p_test.max_nodes))
    log_total = logsumexp(usual_log_mass)

    def rule_with(layout: Layout) -> Rule:
        x, log_mass = log_rule_with(layout)
        return x, np.exp(log_mass - log_total)

    def root_of_size(x: Floats) -> Floats:
        return np.exp(integrand.log_size(x) / 2)

    return log_rule_with(layout_for(root_of_size, rule_with, p_test.n_inputs, p_test.max_nodes))


def _reweighted(integrand: Integrand, p_test: Elliptical, layout: Layout) -> Rule:
    p_train = integrand.p_train
    x, mass = p_test.rule_with(layout)
    log_reference = p_test.log_density(x)
    if isinstance(p_train, Elliptical) and p_test.df == p_train.df == np.inf:
        narrowness, axes = _narrowest_axes(p_test, p_train)
        precision = 2 - narrowness**2
        if precision[0] > 0:  # p_te²/p_tr is itself a normal density, up to a factor
            offset = axes @ np.linalg.solve(p_test.root, p_train.center - p_test.center)
            u, mass = standard_normal(p_test.n_inputs, layout)
            along = u / np.sqrt(precision) - narrowness**2 * offset / precision
            x = p_test.center + along @ axes @ p_test.root.T
            log_volume = np.log(np.diag(p_test.root) * np.sqrt(2 * np.pi / precision)).sum()
            log_reference = -np.sum(u**2, axis=1) / 2 - log_volume
    return x, np.log(mass) + integrand.log_measure(x) - log_reference


def _narrowest_axes(p_test: Any, p_train: Any) -> tuple[Floats, Floats]:
    """In the test density's own units: how narrow p_tr is along its axes, the narrowest first."""
    _, narrowness, axes = np.linalg.svd(np.linalg.solve(p_train.root, p_test.root))
    return narrowness, axes


def _grows_along_a_ray(integrand: Integrand, p_test: Elliptical | Independent) -> bool:
    """Whether the integrand fails to die away along p_tr's narrowest axis, or a few others."""
    d = p_test.n_inputs
    directions = sobol_normal(d, 2 ** int(np.ceil(np.log2(2 * d + 8))))
    if isinstance(integrand.p_train, Elliptical | Independent):
        _, axes = _narrowest_axes(p_test, integrand.p_train)
        narrowest = axes[0]
        directions = np.vstack([narrowest, -narrowest, directions])
    directions = directions @ p_test.root.T
    if isinstance(integrand.p_train, Independent):  # any one input may have too light a tail
        directions = np.vstack([directions, integrand.p_train.root, -integrand.p_train.root])
    low, high = p_test.bounds
    is_endless = np.isinf(np.where(directions > 0, high, low))
    for direction in np.where(is_endless, directions, 0.0):  # a bounded input stays at its center
        if not direction.any():
            continue
        # Independent tails do not widen together along an axis, as an ellipse's do.
        n_growing = np.count_nonzero(direction) if isinstance(p_test, Independent) else d
        x = p_test.center + np.outer(_DOUBLINGS[:100], direction)
        _, decay = integrand.follow(x, n_growing * np.log(_DOUBLINGS[:100]))
        if not decay > _SLOWEST_DECAY:
            return True
    return False


class _AlongAxis(Integrand):
    """The integrand as a function of one of several independent inputs, up to a factor."""

    def __init__(self, whole: Integrand, along: Callable[[Floats], Floats], part: Density):
        train: Any = SimpleNamespace(log_density=lambda x: whole.p_train.log_density(along(x)))
        super().__init__(part, train, lambda x: whole.log_size(along(x)))


def _axis_by_axis(integrand: Integrand, p_test: Independent) -> Rule | None:
    """A grid of rules for p_te²/p_tr along each axis. It is best if p_tr is a product too."""
    lines = [
        _AlongAxis(integrand, partial(p_test.along, axis), part)
        for axis, part in enumerate(p_test.parts)
    ]
    rules = []
    log_total = 0.0
    for line in lines:
        rule = _on_line(line)
        if rule is None:
            return None
        nodes, log_mass = rule
        order = np.argsort(nodes[:, 0])
        rules.append((nodes[order, 0], softmax(log_mass[order])))
        log_total += logsumexp(log_mass)
    if _grows_along_a_ray(integrand, p_test):
        return None

    def log_rule_with(layout: Layout) -> Rule:
        x, mass = product_rule(rules, layout)
        along_axes = [line.log_measure(x[:, [axis]]) for axis, line in enumerate(lines)]
        log_reference = np.sum(along_axes, axis=0)
        inside = np.isfinite(log_reference)
        x = x[inside]
        mass = mass[inside]
        log_reference = log_reference[inside]
        return x, np.log(mass) + log_total + integrand.log_measure(x) - log_reference

    return _in_best_layout(integrand, p_test, log_rule_with)
