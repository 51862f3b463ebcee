"""What do you want to know? A goal says what measuring each row is worth.

Sung's five steps hold for any loss: measure where the loss is expected to fall the most. His own
is the squared error of the whole function, and that is the default of `pool.kernel_eisd`. Here the
loss is what is overlooked: the sum of the amounts by which the labels of unmeasured rows lie
beyond a bar. Measuring a row takes its own amount out of that sum.

A goal of your own is any function from a `JointPosterior` to the worth of each of its rows.

>>> import numpy as np
>>> from palice_lab import Polynomial, goals, pool
>>> x = np.linspace(0, 1, 101)
>>> y, rows = -((x - 0.3) ** 2), [0, 20, 40, 60, 80, 100]
>>> def next_input(goal):
...     design = pool.kernel_eisd(x, Polynomial(1), 1, measured=rows, labels=y[rows], goal=goal)
...     return float(design.x[-1].round(1))
>>> next_input(goals.Highest()), next_input(goals.Threshold(-0.16))
(0.3, 0.7)
>>> next_input(lambda posterior: posterior.mean + np.sqrt(posterior.variance))  # an upper bound
0.3
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

import numpy as np
from scipy import special

from ._checks import Floats, as_count, as_number
from .learners import JointPosterior

__all__ = ["Goal", "Highest", "JointPosterior", "Lowest", "Threshold", "expected_excess"]

#: Any function from a `JointPosterior` to what measuring each of its rows is worth.
Goal: TypeAlias = Callable[[JointPosterior], Floats]
_BEST_SHARE = 0.05
_MOST_BEST = 20
# Measuring a row again is worth nothing unless its expected excess is above this many standard
# deviations of the labels. Below that, a new row is the better buy.
_LEAST_NEWS = 0.02
_POOR_SHARE = 0.01  # a run that fails counts as a row at this quantile of the predictions


@dataclass(frozen=True)
class Highest:
    """Find the rows with the highest labels.

    A row's worth is its expected improvement (Jones, Schonlau and Welch, 1998). The bar is not the
    best row so far, but the last of those that are predicted to be among the best. So the search
    collects good rows, and does not stop at one.

    Parameters
    ----------
    count : int, optional
        How many rows count as the best. By default a twentieth of them, but at most 20.
    """

    count: int | None = None
    seek: ClassVar[int] = 1  # the sign of what is sought, as for `KernelLearner.fit`

    def __post_init__(self) -> None:
        if self.count is not None:
            as_count(self.count, "count")

    def n_best(self, n_rows: int) -> int:
        """How many of `n_rows` count as the best."""
        by_default = min(int(np.ceil(_BEST_SHARE * n_rows)), _MOST_BEST)
        return min(self.count or by_default, n_rows)

    def __call__(self, posterior: JointPosterior) -> Floats:
        values = _with_failures(self.seek * posterior.mean, posterior.chance_to_work)
        n_best = self.n_best(len(values))
        best = np.sort(values[posterior.distinct])[-n_best:]
        bar = best[0]  # the lowest of them
        return _worth(values - bar, posterior)


class Lowest(Highest):
    """Find the rows with the lowest labels, as `Highest` does."""

    seek = -1


@dataclass(frozen=True)
class Threshold:
    """Find out which rows have a label above a value, and which below.

    A row's worth is how far it is expected to lie on the side where it is not predicted. Like the
    straddle of Bryan and others (2005), that favours rows that are both near and uncertain.

    Parameters
    ----------
    value : float
        In the labels' units.
    """

    value: float
    seek: ClassVar[int] = 0  # a label that is far too high is no more welcome than a low one

    def __post_init__(self) -> None:
        as_number(self.value, "The threshold")

    def __call__(self, posterior: JointPosterior) -> Floats:
        distances = np.abs(posterior.mean - posterior.scaled(self.value))
        return _worth(-distances, posterior)


def expected_excess(mean: Floats, std: Floats) -> Floats:
    """E max(v, 0) for a normal v. It is mean·Φ(z) + std·φ(z), with z = mean / std.

    Parameters
    ----------
    mean, std : ndarray

    Examples
    --------
    >>> import numpy as np
    >>> from palice_lab.goals import expected_excess
    >>> expected_excess(np.array([-9.0, 0.0, 9.0]), np.ones(3)).round(3)
    array([0.   , 0.399, 9.   ])
    """
    z = mean / np.maximum(std, 1e-100)
    excess = mean * special.ndtr(z) + std * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    # Far below 0 the excess underflows. This floor still ranks the nearer rows first.
    floor = 1e-200 / (1 + np.abs(mean))
    return np.maximum(excess, floor)


def _worth(gaps: Floats, posterior: JointPosterior) -> Floats:
    """The expected excess of each row's label, whose mean lies this far beyond the bar."""
    # The noise counts too: often it is a real trait of the row, which the inputs do not show.
    spread = np.sqrt(posterior.variance + posterior.noise)
    # If a row repeats a measured one, its lead over the bar is known already and does not count.
    news = expected_excess(np.minimum(gaps, 0), spread)
    of_repeats = np.maximum(news - _LEAST_NEWS, 0)
    return np.where(posterior.is_repeat, of_repeats, expected_excess(gaps, spread))


def _with_failures(values: Floats, chance_to_work: Floats) -> Floats:
    """The value to expect of each row, if a run that fails counts as a poor row.

    A region where runs fail never gives a label, so a high prediction there is never corrected. It
    would keep the bar too high for the other rows. Only the risk beyond the safest row's counts.
    """
    risk = 1 - chance_to_work / chance_to_work.max()
    poor = np.quantile(values, _POOR_SHARE)
    return values - risk * np.maximum(values - poor, 0)
