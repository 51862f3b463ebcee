"""The three stand-ins for exact inclusion probabilities, and the capped ones. All take log b."""

import numpy as np

from .._checks import Floats

# A bias e^60 times the n-th largest is as good as infinite, in any pool that fits in memory.
LOG_RATIO_LIMIT = 60.0
_BLOCK_VALUES = 1 << 16


def relative_to_nth(log_bias: Floats, n_train: int) -> Floats:
    """log b less its n-th largest value, which sets the time scale of a draw."""
    return log_bias - np.partition(log_bias, -n_train)[-n_train]


def _rates(log_bias: Floats, n_train: int) -> Floats:
    """b, in units of its n-th largest value."""
    return np.exp(np.minimum(relative_to_nth(log_bias, n_train), LOG_RATIO_LIMIT))


def proportional(log_bias: Floats, n_train: int) -> Floats:
    bias = np.exp(log_bias - log_bias.max())
    return n_train * bias / bias.sum()


def capped_by_log_bias(log_bias: Floats, n_train: int) -> Floats:
    """min(1, c b), with the c at which it sums to n_train. That many b must be positive."""
    descending = np.sort(log_bias[np.isfinite(log_bias)])[::-1]
    if len(descending) == n_train:
        return np.isfinite(log_bias).astype(float)
    # If the k largest are capped, the others share n - k. The right k is the first that fits.
    log_rest = np.logaddexp.accumulate(descending[::-1])[::-1][:n_train]
    log_c = np.log(n_train - np.arange(n_train)) - log_rest
    k = np.argmax(log_c + descending[:n_train] <= 0)
    return np.exp(np.minimum(log_c[k] + log_bias, 0))


def approximate(log_bias: Floats, n_train: int) -> Floats:
    drawable = np.isfinite(log_bias)
    if drawable.sum() == n_train:
        return drawable.astype(float)
    rates = _rates(log_bias, n_train)
    # The sum is concave in τ, so Newton's steps rise to the root from any point below it.
    # Fewer than n rates exceed 1 and 1 - exp(-x) ≤ min(1, x), which gives such a point.
    above = rates > 1
    tau = (n_train - above.sum()) / rates[~above].sum()
    while True:
        pi = -np.expm1(-tau * rates)
        shortfall = n_train - pi.sum()
        if shortfall <= 1e-13 * n_train:
            return pi
        tau += shortfall / (rates @ (1 - pi))


def monte_carlo(log_bias: Floats, n_train: int, n_repeats: int, rng: np.random.Generator) -> Floats:
    n_pool = len(log_bias)
    counts = np.zeros(n_pool)
    block = max(1, _BLOCK_VALUES // n_pool)
    with np.errstate(divide="ignore", over="ignore"):
        mean_times = 1 / _rates(log_bias, n_train)
        for done in range(0, n_repeats, block):
            times = rng.standard_exponential((min(block, n_repeats - done), n_pool)) * mean_times
            earliest = np.argpartition(times, n_train - 1, axis=1)[:, :n_train]
            counts += np.bincount(earliest.ravel(), minlength=n_pool)
    return counts / n_repeats
