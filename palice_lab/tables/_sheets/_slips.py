"""Numbers that may not be measurements: codes for a missing value, and slips of the hand."""

import re
from itertools import takewhile

import numpy as np

from ..._checks import Floats

# Nines, as surveys and loggers write them; the ends of integer types; netCDF's and others' fills.
_CODE = re.compile(
    r"-?9{2,}(?:\.9+)?|-9|-1|-999\.25|-?(?:7{3,}|8{3,}|9{2,}[78])|-[67]999"
    r"|-?3276[78]|65535|-?214748364[78]|-?[\d.]+e\+[23]\d"
)
_FAR = 3  # times as far from the other end of the column as any usual value is
_ALONE = 2  # and this many times as far as its neighbour


def codes(values: Floats) -> list[float]:
    """The values at either end that are spelled like a code, and lie apart from the others."""
    if not any(_is_spelled(end.reduce(values)) for end in (np.fmin, np.fmax)):
        return []
    distinct = np.unique(values[np.isfinite(values)])
    # Up to three at each end, so that -9999 cannot hide behind -999.
    ends = [takewhile(_is_spelled, each[:3].tolist()) for each in (distinct, distinct[::-1])]
    suspects = sorted({*ends[0], *ends[1]})
    if not len(rest := np.setdiff1d(distinct, suspects)):  # two levels, such as -1 and 99
        rest = distinct[[np.abs(distinct).argmin()]]
    return [value for value in suspects if _lies_apart(value, rest)]


def _is_spelled(value: float) -> bool:
    return bool(_CODE.fullmatch(f"{value:.12g}"))


def _lies_apart(value: float, rest: Floats) -> bool:
    gap, spread = max(rest[0] - value, value - rest[-1]), rest[-1] - rest[0]
    if value < 0 <= rest[0]:  # the only one below 0. But -1 and -9 may be levels, or degrees
        return value <= -99 or (len(rest) >= 5 and gap > 0.2 * spread and gap > 1)
    if abs(value) < 100:
        return abs(value) > 9 and len(rest) > 1 and gap > 3 * spread
    return gap > max(spread, 0.2 * abs(value))


def slips(values: Floats) -> np.ndarray:
    """The positions of a few values that lie far beyond all others, as a lost decimal mark does."""
    ordered = np.sort(values[np.isfinite(values)])
    if len(ordered) < 8:
        return np.arange(0)
    is_far = (values >= _first_far(ordered)) | (values <= -_first_far(-ordered[::-1]))
    return np.flatnonzero(is_far)


def _first_far(ordered: Floats) -> float:
    """The least of the largest values that are too large, or infinity."""
    n_spare = max(1, min(len(ordered) // 10, 3 + len(ordered) // 1000))
    heights = ordered - ordered[0]
    usual = heights[:-n_spare]
    if heights[-1] <= _FAR * usual[-1] or (n_distinct := len(np.unique(usual))) < 3:
        return np.inf
    # Where the usual values have a long tail, it takes more to stand out. A short column shows
    # less of its tail.
    tail = (usual[-1] / np.median(usual[usual > 0])) ** (1.25 if len(ordered) >= 200 else 2)
    top, limit = heights[-n_spare - 1 :], usual[-1] * max(_FAR * (1 + (n_distinct < 7)), tail)
    is_far = (top[1:] > limit) & (top[1:] > _ALONE * top[:-1])
    return ordered[-n_spare:][is_far.argmax()] if is_far.any() else np.inf
