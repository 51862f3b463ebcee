"""What to do next: what a further batch may buy, and whether to measure again or elsewhere."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from .._checks import Floats
from ._sheets import plural
from ._words import rounded

# Chosen on the tuning tables. `python benchmarks/advice.py` shows how well they hold on others.
_BELOW, _ABOVE = 1.0, 1.75  # times 1/√n. With few labels, a stated error is more often too low
_ALWAYS = 0.1  # the doubt that many labels still leave: a few wild rows may have gone unmet
_LEARNING = 1.5
_SURE = 0.95  # that no verdict names the wrong one, if noise and misfit are in truth nearly equal
_MOST_REPEATS = 100


def further_range(
    errors: Floats, sizes: Sequence[int], n_rows: int, spread: float, can_bend: bool
) -> tuple[Floats, Floats]:
    """Around the model's forecasts of its error after `sizes` more labels, the first of them 0.

    The present error is itself known only to about 1/√n. And a forecast keeps the model as it is,
    though more labels may show it what it took for noise. The lower end allows for that: the error
    may go on falling at the power of n that took it from the labels' spread to where it is.
    """
    doubt, growth = 1 / np.sqrt(n_rows), 1 + np.divide(sizes, n_rows)
    power = np.log(max(spread / (errors[0] or 1), 1)) / np.log(n_rows)
    low = errors * np.exp(-_BELOW * doubt - _ALWAYS) * growth ** (-_LEARNING * power * can_bend)
    return low, errors * np.exp(_ABOVE * doubt + _ALWAYS)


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
