"""Checks of the labels that a learner is given, and of what is said about them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._checks import Floats, Indices, Names, as_labels, as_weights, labels_of_rows, matching_inputs


def unweighted_labels(
    x: ArrayLike, y: ArrayLike, weights: ArrayLike | None, n_inputs: int, names: Names
) -> tuple[Floats, Floats]:
    """The checked arguments of `fit`, for a learner that needs no weights."""
    inputs = matching_inputs(x, n_inputs, names)
    labels = as_labels(y, "y", x, len(inputs))
    if weights is not None and np.ptp(as_weights(weights, "weights", len(inputs))):
        raise ValueError(
            "weights are unequal, but this learner corrects for the choice of rows by itself. "
            "Leave weights out."
        )
    return inputs, labels


def of_each_label(values: ArrayLike | None, name: str, x: ArrayLike, n_labels: int) -> Floats:
    """An option with one number for each label. If it is not given, they are 0."""
    return np.zeros(n_labels) if values is None else as_labels(values, name, x, n_labels)


def check_errors_and_sides(standard_errors: Floats, sides: Floats) -> None:
    if standard_errors.min() < 0:
        raise ValueError("standard_errors holds a negative number. Pass 0 where one is not known.")
    if not np.isin(sides, (-1, 0, 1)).all():
        raise ValueError('censored may hold only -1 for "below", +1 for "above", and 0.')
    if sides.all():
        raise ValueError(
            "Every label is only a limit, so nothing tells how far beyond it they lie. Measure "
            "some rows whose labels are in range."
        )


def labels_that_are_in(labels: Any, measured: Indices, pool_index: Any) -> tuple[Indices, Floats]:
    """The measured rows whose label is no gap, and their labels. A gap is a pending result."""
    if np.size(labels) != len(measured):
        raise ValueError(
            f"labels has {np.size(labels)} values, but measured has {len(measured)} rows. "
            "Pass one label for each measured row, in the same order."
        )
    y = labels_of_rows(labels, "labels", measured, pool_index, may_have_gaps=True)
    is_in = ~np.isnan(y)
    return measured[is_in], y[is_in]
