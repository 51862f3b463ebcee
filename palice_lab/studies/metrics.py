"""Further measures for `run(metrics=...)`. Less is better for all of them except the coverage.

A metric is a function `(true, predicted)` of the test rows' labels and the model's predictions. One
that has a third argument `fitted` also gets a `Fitted`.

>>> from palice_lab import pool, studies
>>> from palice_lab.studies import metrics
>>> chosen = {"mae": lambda true, predicted: abs(true - predicted).mean()}
>>> chosen["missed"] = metrics.best_missed()
>>> results = studies.run(studies.toy(), {"EISD": pool.eisd}, 9, n_trials=2, metrics=chosen)
>>> list(results)[-2:]
['mae', 'missed']
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._checks import Floats, Indices, as_number
from ._problems import Trial

__all__ = ["Fitted", "best_missed", "better_rows", "coverage", "interval_score", "wrong_side"]

Metric: TypeAlias = Callable[..., float]
_MISS_RATE = 0.1  # of a 90% interval


class Fitted(NamedTuple):
    """One run: its `Trial`, the positions of its chosen rows in the pool, and its model."""

    trial: Trial
    rows: Indices
    model: Any


def coverage(true: Floats, predicted: Floats, fitted: Fitted) -> float:
    """The share of test labels inside the model's 90% intervals, or NaN if it gives none.

    Parameters
    ----------
    true, predicted, fitted
        As `run` passes them.
    """
    if not hasattr(fitted.model, "interval"):
        return np.nan
    lower, upper = fitted.model.interval(fitted.trial.x_test)
    return float(np.mean((lower <= true) & (true <= upper)))


def interval_score(true: Floats, predicted: Floats, fitted: Fitted) -> float:
    """The mean width of the model's 90% intervals, plus 20 times the mean distance of a miss.

    Its expectation is least for the true 5% and 95% quantiles (Gneiting and Raftery, 2007), so it
    can rank intervals, as the coverage cannot. It is NaN if the model gives none.

    Parameters
    ----------
    true, predicted, fitted
        As `run` passes them.
    """
    if not hasattr(fitted.model, "interval"):
        return np.nan
    lower, upper = fitted.model.interval(fitted.trial.x_test)
    misses = np.abs(true - np.clip(true, lower, upper))
    return float(np.mean(upper - lower + 2 / _MISS_RATE * misses))


def best_missed(*, lowest: bool = False) -> Metric:
    """The share of the pool's best 5% of rows that were not measured.

    Parameters
    ----------
    lowest : bool
        Whether the best labels are the lowest, and not the highest.
    """
    return partial(_best_missed, -1 if lowest else 1)


def better_rows(*, lowest: bool = False) -> Metric:
    """The share of the pool's rows that are better than the best one measured.

    Parameters
    ----------
    lowest : bool
        As for `best_missed`.
    """
    return partial(_better_rows, -1 if lowest else 1)


def wrong_side(threshold: float) -> Metric:
    """The share of test rows whose prediction and label lie on different sides of a threshold.

    Parameters
    ----------
    threshold : float
    """
    return partial(_wrong_side, as_number(threshold, "threshold"))


def _best_missed(side: int, true: Floats, predicted: Floats, fitted: Fitted) -> float:
    y = side * fitted.trial.y_pool
    is_best = y >= np.quantile(y, 0.95)
    return float(1 - is_best[fitted.rows].sum() / is_best.sum())


def _better_rows(side: int, true: Floats, predicted: Floats, fitted: Fitted) -> float:
    y = side * fitted.trial.y_pool
    return float(np.mean(y > y[fitted.rows].max()))


def _wrong_side(threshold: float, true: Floats, predicted: Floats) -> float:
    return float(np.mean((true > threshold) != (predicted > threshold)))
