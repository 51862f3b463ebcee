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
_SURE = 5  # times the range of the other values, away from them
_ORDINARY = 1e12  # beside larger numbers, one like 1e30 is no code


def codes(values: Floats) -> list[float]:
    """The values at either end that are spelled like a code, and lie apart from the others."""
    least = np.fmin.reduce(values)
    greatest = np.fmax.reduce(values)
    if not _is_spelled(least) and not _is_spelled(greatest):
        return []
    distinct = np.unique(values[np.isfinite(values)])
    # Up to three at each end, so that -9999 cannot hide behind -999.
    at_bottom = takewhile(_is_spelled, distinct[:3].tolist())
    at_top = takewhile(_is_spelled, distinct[::-1][:3].tolist())
    suspects = sorted({*at_bottom, *at_top})
    rest = np.setdiff1d(distinct, suspects)
    if not len(rest):  # as with -1 and 99 alone. The one nearest to 0 is then taken as real
        rest = distinct[[np.abs(distinct).argmin()]]
    return [value for value in suspects if _lies_apart(value, rest)]


def sure_codes(values: Floats) -> list[float]:
    """Those of the `codes` that no model should take for numbers.

    The others, such as -1, 99, or 999 among prices, may well be real, and do less harm if not.
    """
    found = codes(values)
    if not found:
        return []
    rest = np.setdiff1d(values[np.isfinite(values)], found)
    if len(rest) < 2 or np.abs(rest).max() > _ORDINARY:
        return []
    return [code for code in found if _is_sure(code, rest[0], rest[-1])]


def _is_sure(code: float, least: float, greatest: float) -> bool:
    if -99 < code < 100:
        return False
    is_the_only_negative = code < 0 <= least
    gap = max(least - code, code - greatest)
    return is_the_only_negative or gap > _SURE * (greatest - least)


def _is_spelled(value: float) -> bool:
    return bool(_CODE.fullmatch(f"{value:.12g}"))


def _lies_apart(value: float, rest: Floats) -> bool:
    """`rest` has the other values of the column, in order."""
    gap = max(rest[0] - value, value - rest[-1])
    spread = rest[-1] - rest[0]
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
    too_high = _first_far(ordered)
    too_low = -_first_far(-ordered[::-1])
    return np.flatnonzero((values >= too_high) | (values <= too_low))


def _first_far(ordered: Floats) -> float:
    """The least of the largest values that are too large, or infinity."""
    n_suspects = max(1, min(len(ordered) // 10, 3 + len(ordered) // 1000))
    heights = ordered - ordered[0]
    usual = heights[:-n_suspects]
    if heights[-1] <= _FAR * usual[-1]:
        return np.inf
    n_distinct = len(np.unique(usual))
    if n_distinct < 3:
        return np.inf

    # It takes more to stand out from a few levels, or from values that have a long tail. A short
    # column shows less of its tail, so that counts with a higher power.
    factor = 2 * _FAR if n_distinct < 7 else _FAR
    tail = usual[-1] / np.median(usual[usual > 0])
    power = 1.25 if len(ordered) >= 200 else 2
    limit = usual[-1] * max(factor, tail**power)

    suspects = heights[-n_suspects:]
    next_lower = heights[-n_suspects - 1 : -1]
    is_far = (suspects > limit) & (suspects > _ALONE * next_lower)
    if not is_far.any():
        return np.inf
    return ordered[-n_suspects:][is_far.argmax()]
