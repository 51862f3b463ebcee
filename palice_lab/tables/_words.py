"""Figures and advice in plain words."""

import math
from collections.abc import Iterable

import pandas as pd

from .._checks import Floats

_FEW_REPEATS = 5


def rounded(value: float) -> str:
    """To three digits, as 19600 and not 1.96e+04."""
    return f"{float(f'{value:.3g}'):.9g}"


def to_width(values: Iterable[float], width: float) -> list[str]:
    """With the digits that an interval of this width can tell, and one more."""
    decimals = 2 - math.floor(math.log10(width)) if width > 0 else 12
    return [f"{round(value, decimals):.12g}" for value in values]


def on_error(error: float, spread: float, half_width: float) -> str:
    return (
        f"Measure a new row like those of the table, and its prediction will be off by about "
        f"{rounded(error)} (root mean square). Nine in ten such labels should fall inside their "
        f"intervals, which reach about {rounded(half_width)} to either side. For comparison, the "
        f"labels so far have a standard deviation of {rounded(spread)}."
    )


def on_bounds(lower: float, upper: float) -> str:
    ends = [
        f"{side} {end:g}"
        for side, end in [("below", lower), ("above", upper)]
        if math.isfinite(end)
    ]
    return (
        f"no prediction or interval goes {' or '.join(ends)}. Labels that crowd 0, 1 or 100 and "
        "never cross it imply a bound. `bounds=` sets them, and `bounds=(None, None)` lifts them"
    )


def on_limits(sides: Floats, has_kernel: bool) -> str:
    counts = {"below": int((sides < 0).sum()), "above": int((sides > 0).sum())}
    used = " and ".join(f"{count:,} as {side} a limit" for side, count in counts.items() if count)
    guessed = ". This method needs numbers, so the kernel learner's predictions stand in for them"
    return f"of {len(sides):,} labels, the fit uses {used}{guessed * (not has_kernel)}"


def on_noise(noise: float, n_repeats: int, error: float) -> str:
    """Whether to measure again or elsewhere: error² = noise² + what the model misses²."""
    repeats = f"{n_repeats:,} repeat{'s' * (n_repeats > 1)}"
    rough = ", so only roughly" * (n_repeats < _FEW_REPEATS)
    found = f"{rounded(noise)} between measurements of one row (from {repeats}{rough})"
    if noise >= error:
        comparison = "That is all of the error"
    else:
        comparison = f"The model itself misses by about {rounded(math.sqrt(error**2 - noise**2))}"
    advice = (
        "the noise limits you, so measure again and average, or measure more precisely"
        if 2 * noise**2 >= error**2
        else "the model limits you, so measure elsewhere: new rows will help more than repeats"
    )
    return f"{found}. {comparison}: {advice}."


def on_further(errors: pd.Series, where: str) -> str:
    now, then, n_more = errors.iloc[0], errors.iloc[-1], int(errors.index[-1])
    return (
        f"{n_more:,} more label{'s' * (n_more > 1)} should take the error {where} from "
        f"{rounded(now)} to about {rounded(then)}, by the model's own reckoning"
    )
