"""The figures of a fit in plain words, and whether to measure again or elsewhere."""

import math

import numpy as np
import pandas as pd
from scipy import special

from .._checks import Floats
from ._sheets import plural

_SURE = 0.95  # that no verdict names the wrong one, if noise and misfit are in truth nearly equal
_MOST_REPEATS = 100


def rounded(value: float) -> str:
    """To three digits, as 19600 and not 1.96e+04."""
    return f"{float(f'{value:.3g}'):.9g}"


def on_error(error: float, spread: float, half_width: float) -> str:
    return (
        f"Measure a new row like those of the table, and its prediction will be off by about "
        f"{rounded(error)} (root mean square). Nine in ten such labels should fall inside their "
        f"intervals, which reach about {rounded(half_width)} to either side. For comparison, the "
        f"labels so far have a standard deviation of {rounded(spread)}."
    )


def on_bounds(lower: float, upper: float) -> str:
    sides = {"below": lower, "above": upper}
    ends = [f"{side} {end:g}" for side, end in sides.items() if math.isfinite(end)]
    return (
        f"no prediction or interval goes {' or '.join(ends)}. Labels that crowd 0, 1 or 100 and "
        "never cross it imply a bound. `bounds=` sets them, and `bounds=(None, None)` lifts them"
    )


def on_limits(sides: Floats) -> str:
    counts = {"below": int((sides < 0).sum()), "above": int((sides > 0).sum())}
    used = " and ".join(f"{count:,} as {side} a limit" for side, count in counts.items() if count)
    return f"of {len(sides):,} labels, the fit uses {used}"


def on_further(further: pd.DataFrame, where: str) -> str:
    now, (likely, low, high) = further["error"].iloc[0], further.iloc[-1]
    return (
        f"{plural(int(further.index[-1]), 'more label')} should leave the error {where} between "
        f"{rounded(low)} and {rounded(high)}. The model itself expects {rounded(likely)}, from "
        f"{rounded(now)} now. The range allows for what the labels will teach, and for today's "
        "figure being off, and holds about four times in five"
    )


def on_noise(noise: float, n_repeats: int, error: float, n_rows: int) -> str:
    """error² = noise² + misfit². A verdict needs an F test to say which of the two is larger.

    The mean of a row's k labels is missed by misfit² + noise²/k. If the two are equal, that is
    (1 + 1/k) noise². The rows estimate that, and the repeats the noise.
    """
    found = f"{rounded(noise)} between measurements of one row (from {plural(n_repeats, 'repeat')})"
    share = n_rows / (n_rows + n_repeats)  # 1/k
    of_means = max(error**2 - noise**2, 0) + share * noise**2
    ratio = (1 + share) * noise**2 / (of_means or 1)
    below = special.fdtr(n_repeats + np.arange(_MOST_REPEATS), n_rows, ratio)
    is_clear = np.maximum(below, 1 - below) > _SURE
    if is_clear[0] and below[0] > 0.5:
        return (
            f"{found}. That is most of the error: the noise limits you, so measure again and "
            "average, or measure more precisely."
        )
    if is_clear[0]:
        return (
            f"{found}. That is the lesser part of the error: the model limits you, so measure "
            "elsewhere, or record a feature that tells the rows apart. Repeats will help little."
        )
    doubt = f"{found}. This does not show whether noise or misfit is the larger part of the error."
    if is_clear.any():
        return f"{doubt} About {plural(int(np.argmax(is_clear)), 'more repeat')} would tell."
    return f"{doubt} They seem so alike that even {_MOST_REPEATS} more repeats may not tell."
