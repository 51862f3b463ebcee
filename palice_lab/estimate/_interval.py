"""How far a weighted sum over a draw may be from the pool's sum."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from .._checks import Floats

_NEIGHBORS = 4  # fewer lie closer than a region is wide, and understate the error
# Tuned on the skewed labels of benchmarks/mean.py. Ordinary labels seldom pass the first.
USUAL_SKEWNESS = 0.2
_UNSEEN_TAIL = 6


def sum_error(terms: Floats, pi: Floats, places: Floats | None = None) -> float:
    """The standard error of Σ terms, over a draw of fixed size without replacement.

    Without `places` it is Deville's (1993) formula, which for equal π is the textbook's. A spread
    draw gives each region its share, so there only differences between neighbours count
    (Grafström and Schelin, 2014).
    """
    if places is None:
        share = (1 - pi) / np.sum(1 - pi)
        deviations = (terms - share @ terms) / np.sqrt(1 - share @ share)
    else:
        deviations = from_neighbors(terms, places, _NEIGHBORS)
    return float(np.hypot.reduce(np.sqrt(1 - pi) * deviations))


def from_neighbors(terms: Floats, places: Floats, n_neighbors: int) -> Floats:
    """Each term less its neighbours' mean, scaled so that independent terms keep their size."""
    k = min(n_neighbors, len(terms) - 1)
    own = np.arange(len(terms))[:, None]
    _, near = KDTree(places).query(places, k + 1)
    # Drop each row from its own list. Among equal rows, it need not come first there.
    own_last = np.argsort(near == own, axis=1, stable=True)
    near = np.take_along_axis(near, own_last, axis=1)[:, :k]
    return (terms - terms[near].mean(axis=1)) * np.sqrt(k / (k + 1))


def poisson_error(terms: Floats, pi: Floats) -> float:
    """The standard error of Σ terms, if each row is drawn by itself and their number varies."""
    return float(np.hypot.reduce(np.sqrt(1 - pi) * terms))


def sum_skewness(terms: Floats, pi: Floats) -> float:
    """The skewness of Σ terms, between -1 and 1. It is near 1 if one large term dominates."""
    deviations = np.sqrt(1 - pi) * (terms - terms.mean())
    return float(np.sum((deviations / (np.hypot.reduce(deviations) or 1)) ** 3))


def unseen_skewness(y: Floats, pi: Floats, unexplained: float) -> float:
    """The skewness to allow for beside the residuals' own, if the labels y have a long tail.

    Most draws miss the few giants of such a tail. The model may then fit the drawn rows well, and
    only the labels themselves hint at what is missing. `unexplained` is the standard error over
    that with no model, so a model that explains the tail keeps its narrow interval.
    """
    skewness = sum_skewness(y, pi)
    excess = max(abs(skewness) - USUAL_SKEWNESS, 0)
    return math.copysign(_UNSEEN_TAIL * excess * min(unexplained, 1), skewness)


def skewed_interval(
    value: float, error: float, t: float, skewnesses: Sequence[float]
) -> tuple[float, float]:
    """The t interval, lengthened toward each long tail by Johnson's (1978) correction.

    A draw that misses the tail has both a low mean and a small error. The short side is left as it
    is, since a skewness is itself a rough estimate.
    """
    shifts = np.array(skewnesses) * (2 * t**2 + 1) / 6
    below = t - shifts[shifts < 0].sum()
    above = t + shifts[shifts > 0].sum()
    return value - error * below, value + error * above


def share_interval(value: float, error: float, t: float, step: float) -> tuple[float, float]:
    """Wilson's (1927) interval, at the size of the random sample that has this error.

    A few exceptions can hide from any draw, however well the model fits it. So each side is at
    least as long as Wilson's after no success at all, when one label counts for `step`.
    """
    # c is Wilson's t²/n, where n is the size of that sample. A value of 0 or 1 implies no size.
    c = (t * error) ** 2 / (value * (1 - value)) if 0 < value < 1 else t * error
    center = value + c / 2
    half = np.sqrt(c * value * (1 - value) + c**2 / 4)
    hidden = t**2 * step / (1 + t**2 * step)
    lower, upper = (center - half) / (1 + c), (center + half) / (1 + c)
    return min(lower, value - hidden), max(upper, value + hidden)
