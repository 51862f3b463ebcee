"""Whether an odd label belongs to a long tail, as a large insurance claim does.

The top quarter of a long tail follows Pareto's law, whose power is estimated as by Hill (1975).
"""

import numpy as np
from numpy.typing import ArrayLike

from .._checks import Floats
from ._settings import Settings


def in_the_tail(
    y: Floats, predicted: Floats, is_odd: np.ndarray, is_number: np.ndarray, settings: Settings
) -> np.ndarray:
    """Which odd labels are no surprise, if the others have a long upper tail.

    It must be a tail of the noise. Steep growth that the model predicts excuses no label.
    """
    origin, floor = _origin_and_floor(y, settings)
    log_sizes = np.log(np.maximum(y, floor) - origin)
    errors = log_sizes - np.log(np.maximum(predicted, floor) - origin)
    is_left = is_odd  # the odd labels that are not cleared yet
    while True:  # each label that is cleared lengthens the tail by which the next is judged
        is_other = ~is_left & is_number
        is_too_high = is_left & (errors > 0)
        is_mostly_noise = errors[is_other].std() > settings.mostly_noise * log_sizes[is_other].std()
        if is_mostly_noise:
            cut = log_sizes[is_too_high]
            is_usual = _is_usual(log_sizes, is_other, settings.heavy, settings, cut)
        else:
            is_usual = _is_usual(log_sizes, is_other, settings.heavy, settings)
            is_usual &= _is_usual(errors, is_other, settings.heavy_errors, settings)
        is_cleared = is_usual & is_too_high
        if not is_cleared.any():
            return is_odd & ~is_left
        is_left = is_left & ~is_cleared


def _origin_and_floor(y: Floats, settings: Settings) -> tuple[float, float]:
    """The label from which sizes are measured, and a higher one that stands for all below it.

    Amounts are measured from 0. Profits or delays have no such start, and neither have amounts
    that are all far above 0. So the origin is never much lower than the bulk of the labels.
    """
    low, middle, high = np.quantile(y, [0.25, 0.5, 0.75])
    origin = low - settings.origin_depth * (middle - low)
    if y.min() >= 0:
        origin = max(origin, 0)
    origin = min(origin, low - settings.least_origin_depth * (high - low))
    return origin, (origin + low) / 2


def _is_usual(
    logs: Floats, is_other: np.ndarray, heavy: float, settings: Settings, cut: ArrayLike = ()
) -> np.ndarray:
    """Whether each value is usual in the tail of the others. None is, unless that tail is long.

    To set labels aside shortens the tail, so those that are `cut` count as at least as large as the
    largest of the others. In a tail they also spread out among themselves, as slips need not.
    The tail is the top quarter, and it is long if its mean excess is above `heavy`.
    """
    start = np.quantile(logs[is_other], 0.75)
    excesses = logs[is_other & (logs > start)] - start
    cut = np.sort(cut)
    total = excesses.sum() + len(cut) * excesses.max(initial=0)
    over_the_least_cut = cut[1:] - cut[:1]
    seen = np.append(excesses, over_the_least_cut)
    if total <= heavy * len(excesses) or seen.mean() <= settings.heavy_as_seen:
        return np.zeros_like(is_other)
    # The power is itself in doubt, which makes the tail of the logs longer than an exponential one.
    chances = (1 + np.maximum(logs - start, 0) / total) ** -len(excesses)
    expected_counts = len(excesses) * chances  # of values so large, among all in the tail
    return expected_counts > settings.in_tail
