"""Exact inclusion probabilities. docs/inclusion.md derives the method.

Row j has a clock that has rung by time s with probability p_j = 1 - q_j = 1 - exp(-b_j s), and a
draw is the n earliest clocks. With f_i the density of the n-th ring among the rows other than i,

    π_i = ∫ p_i f_i ds    and    1 - π_i = ∫ q_i f_i ds.

The trapezoid rule in log s does the integrals, and f_i is read off the generating function
G(z) = Π (q_j + p_j z) of the number of rings, at roots of unity.
"""

import numpy as np
from scipy.optimize import brentq

from .._checks import Floats
from ._estimates import LOG_RATIO_LIMIT, proportional, relative_to_nth
from ._panels import Panels

_NEGLIGIBLE = 30.0  # probabilities below exp(-30) are left out
_FIRST_STEPS = 32
_MAX_STEPS = 1 << 14
_LONGEST_STEP = 0.25  # resolves the ring of one clock; coarser rules can agree by chance
# While many clocks are in doubt, the integrand is one smooth bump, and the error is below the last
# change squared. Otherwise a faint narrow bump can hide in it, and the error may be as large.
_CONVERGED_FOR_MANY = 1e-6
_CONVERGED_FOR_FEW = 1e-8
_BLOCK_VALUES = 15_000  # so that the allocator reuses its memory


def exact(log_bias: Floats, n_train: int) -> Floats:
    drawable = np.isfinite(log_bias)
    if not drawable.all():
        pi = np.zeros(len(log_bias))
        pi[drawable] = exact(log_bias[drawable], n_train)
        return pi
    if n_train == len(log_bias):
        return np.ones(n_train)
    if n_train == 1 or np.ptp(log_bias) == 0:
        return proportional(log_bias, n_train)

    log_bias = relative_to_nth(log_bias, n_train)
    clocks = Panels(np.clip(log_bias, -LOG_RATIO_LIMIT, LOG_RATIO_LIMIT))
    first, last = _window(clocks, n_train, len(log_bias))
    tolerance = _CONVERGED_FOR_MANY
    _, variances = _rings(clocks, np.linspace(first, last, _FIRST_STEPS + 1))
    if variances.min() <= 20:  # at some time, only a few clocks are in doubt
        _expand_near_poles(clocks, first, last)
        tolerance = _CONVERGED_FOR_FEW
    pi = clocks.at_rows(_integrate(clocks, n_train, first, last, tolerance))
    # Below the limit, π is proportional to b.
    pi *= np.exp(np.minimum(log_bias + LOG_RATIO_LIMIT, 0))
    if not abs(pi.sum() - n_train) <= 1e-9 * n_train:
        raise _failure(f"they sum to {pi.sum()!r}, not {n_train}")
    return np.minimum(pi, 1)


def _rings(clocks: Panels, log_time: Floats | float) -> tuple[Floats, Floats]:
    """The mean and the variance of the number of clocks that have rung."""
    p = -np.expm1(-np.multiply.outer(np.exp(log_time), clocks.rates))
    return p @ clocks.counts, np.maximum((p * (1 - p)) @ clocks.counts, 1e-100)


def _window(clocks: Panels, n_train: int, n_pool: int) -> tuple[float, float]:
    """The span of log s outside which the integrands are negligible."""
    # The n-th largest rate is 1. Before `first` no clock that slow has rung, and after `last`
    # every clock that fast has.
    first = -_NEGLIGIBLE - np.log(n_pool)
    last = np.log(_NEGLIGIBLE + np.log(n_train))
    # The clocks go as arguments: brentq keeps its function until the next garbage collection.
    if _surprise(first, -1, clocks, n_train) > 0:
        first = brentq(_surprise, first, last, args=(-1, clocks, n_train), xtol=1e-5)
    if _surprise(last, +1, clocks, n_train) > 0:
        last = brentq(_surprise, first, last, args=(+1, clocks, n_train), xtol=1e-5)
    return first, last


def _surprise(log_time: float, side: int, clocks: Panels, n_train: int) -> float:
    """Positive where Bennett's inequality rules out n rings: too early for -1, too late for +1."""
    mean, variance = _rings(clocks, log_time)
    gap = side * (mean - n_train)
    exponent = (variance + abs(gap)) * np.log1p(abs(gap) / variance) - abs(gap)
    return float(np.sign(gap) * np.sqrt(np.maximum(exponent, 0)) - np.sqrt(_NEGLIGIBLE))


def _expand_near_poles(panels: Panels, first: float, last: float) -> None:
    """Undo the compression where it would be inexact.

    q + p z vanishes at z = -1 and b s = log 2, so nothing is smooth in b there. That matters only
    while G is not negligible at such angles, which takes a small variance of the number of rings.
    A panel of over 150 rows near that point makes the variance large by itself.
    """
    pole = np.log(np.log(2))
    is_near = (pole - last - 2 < panels.starts) & (panels.starts < pole - first + 1)
    panels.compress(panels.is_compressed & ~(is_near & (panels.sizes <= 150)))


def _integrate(clocks: Panels, n_train: int, first: float, last: float, tolerance: float) -> Floats:
    """π of each clock, by the trapezoid rule with its step halved until the result settles."""
    n_steps = max(_FIRST_STEPS // 2, int((last - first) / (2 * _LONGEST_STEP)) + 1)
    step = (last - first) / n_steps
    coarse = step * _integrand_sums(clocks, n_train, first + step * np.arange(n_steps + 1))
    while n_steps < _MAX_STEPS:
        midpoints = first + step * (np.arange(n_steps) + 0.5)
        fine = (coarse + step * _integrand_sums(clocks, n_train, midpoints)) / 2
        # A small π needs its own integral. A large one may have mass beyond the window, so it
        # comes from the complement, which has none there.
        direct, complement = fine
        is_small = complement > 0.9
        pi = np.where(is_small, direct, 1 - complement)
        coarse_direct, coarse_complement = coarse
        before = np.where(is_small, coarse_direct, 1 - coarse_complement)
        if np.all(np.abs(pi - before) <= tolerance * pi):
            return pi
        coarse = fine
        step /= 2
        n_steps *= 2
    raise _failure("the integral did not settle")


def _integrand_sums(clocks: Panels, n_train: int, log_times: Floats) -> Floats:
    """Σ p_i s f_i and Σ q_i s f_i over the times s, shape (2, clocks).

    With g_j = q_j + p_j z and r_j = b_j s q_j, s f_i is the coefficient of z^(n-1) in
    (G / g_i) (Σ_j r_j / g_j - r_i / g_i).
    """
    exposure = np.multiply.outer(np.exp(log_times), clocks.rates)
    p, q = -np.expm1(-exposure), np.exp(-exposure)
    r = exposure * q
    mean, variance = _rings(clocks, log_times)
    angles, shares, n_kept = _roots_of_unity(mean, variance, n_train)

    density = np.empty(p.shape)
    block = max(1, _BLOCK_VALUES // angles.shape[1] // len(clocks.rates))
    for start in range(0, len(p), block):
        times = slice(start, start + block)
        roots = np.s_[times, : n_kept[times].max()]
        whole, inverse = _generating_function(p[times], q[times], clocks, angles[roots])  # G, 1/g
        # The coefficient of z^(n-1) is the mean over the roots, after a factor z^-(n-1).
        weight = (shares[roots] * whole * np.exp(-1j * (n_train - 1) * angles[roots]))[:, None]
        total = (inverse @ (r[times] * clocks.counts)[:, :, None]).swapaxes(1, 2)  # Σ_j r_j / g_j
        everyone = (weight * total) @ inverse  # from (G / g_i) Σ_j r_j / g_j
        own = weight @ (inverse * inverse)  # from G / g_i²
        density[times] = everyone[:, 0].real - r[times] * own[:, 0].real
    return np.array([np.einsum("ij,ij->j", part, density) for part in (p, q)])


def _generating_function(
    p: Floats, q: Floats, clocks: Panels, angles: Floats
) -> tuple[np.ndarray, np.ndarray]:
    """G, shape (times, angles), and 1 / g_j, shape (times, angles, clocks).

    Single rows are multiplied in. A node counts for many rows, so its log needs all its digits.
    """
    z_minus_one = np.expm1(1j * angles)[:, :, None]
    g = 1 + z_minus_one * p[:, None]
    nodes = slice(clocks.n_nodes)
    counts = clocks.counts[nodes]
    # |g|² - 1 = 2pq Re(z - 1), so log1p gives log |g| with no cancellation.
    log_sizes = np.log1p(z_minus_one.real * (2 * p * q)[:, None, nodes]) / 2
    of_nodes = np.exp(log_sizes @ counts + 1j * (np.angle(g[..., nodes]) @ counts))
    of_single_rows = g[..., clocks.n_nodes :].prod(axis=-1)
    return of_nodes * of_single_rows, np.reciprocal(g)


def _roots_of_unity(
    mean: Floats, variance: Floats, n_train: int
) -> tuple[Floats, Floats, np.ndarray]:
    """A row for each time: the roots' angles, their shares of the sum, and how many matter."""
    # M roots confuse counts that differ by M, so M must span the likely counts (Bernstein).
    reach = _NEGLIGIBLE / 3 + np.sqrt(_NEGLIGIBLE**2 / 9 + 2 * _NEGLIGIBLE * variance)
    half = np.ceil((np.abs(mean - n_train) + reach) / 2) + 1
    n_roots = 2 * half + 1  # odd, to miss z = -1
    # |G| ≤ exp(-variance (1 - cos angle)), so only the angles near 0 count.
    widest = np.arccos(np.maximum(1 - _NEGLIGIBLE / variance, -1))
    n_kept = (widest * n_roots / (2 * np.pi)).astype(int) + 1
    k = np.arange(n_kept.max())
    step = np.where(k < n_kept[:, None], 1 / n_roots[:, None], 0.0)  # 0 pads the shorter rows
    # Each root but z = 1 also stands for its conjugate.
    shares = np.where(k == 0, 1, 2) * step
    return 2 * np.pi * k * step, shares, n_kept


def _failure(reason: str) -> ArithmeticError:
    return ArithmeticError(
        f"The exact inclusion probabilities failed their own check: {reason}. This is a bug, so "
        "please report the bias and n_train. Meanwhile inclusion.approximate can stand in."
    )
