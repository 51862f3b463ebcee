"""What matters: the one definition, for any model."""

from collections.abc import Callable

import numpy as np
from scipy import linalg

from .._checks import Floats
from .._linalg import Standardizer, fixed_sample
from ..whitening import Pool
from ._columns import split_columns

_ROWS, _PREDICTIONS = 500, 2_500  # rows that are shuffled: fewer if there are many columns
_MOST_SHUFFLED = 50


def relevances(predict: Callable[[Floats], Floats], pool: Pool) -> Floats:
    """Each column's share in the mean squared change of the predictions when it is shuffled.

    For a sum of functions of independent columns, that is its share of the variance. A category is
    shuffled as a whole, and its levels divide its share. Among more than 50 numbers and
    categories, the plane that fits the predictions best stands in for the model.

    Parameters
    ----------
    predict : callable
        From rows with the pool's columns to one prediction for each.
    pool : Pool
        The rows to average over, with their categories.
    """
    numbers, categories = split_columns(pool)
    groups = [[number] for number in numbers] + categories
    is_wide, changes = len(groups) > _MOST_SHUFFLED, np.zeros(pool.x.shape[1])
    x = fixed_sample(pool.x, _ROWS if is_wide else min(_ROWS, _PREDICTIONS // max(len(groups), 1)))
    before = predict(x)
    if np.ptp(before) <= 1e-12 * np.abs(before).max():  # nothing but rounding
        return changes
    others, unit = np.random.default_rng(0).permutation(x), np.ptp(before)
    if is_wide:
        standardize = Standardizer.of(x)
        slopes = linalg.lstsq(standardize(x), before - before.mean(), 1e-6)[0] * standardize.factor
    for group in groups:
        if is_wide:
            change = (others[:, group] - x[:, group]) @ slopes[group]
        else:
            shuffled = x.copy()
            shuffled[:, group] = others[:, group]
            change = predict(shuffled) - before
        changes[group] = np.mean((change / unit) ** 2) / len(group)
    return changes / changes.sum()
