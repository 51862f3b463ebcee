"""Fit the model of a plan's method to one outcome's labels."""

from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from .. import pool
from .._checks import Floats, as_bounds
from .._linalg import row_blocks
from ..model import Forecast
from ._encoding import Encoding
from ._intervals import CrossValidated
from ._record import Record
from ._sheets import Labels, progress_bar

# Both answer the same questions: forecast, held_out, held_out_std, label_weights, bounds, scale,
# relevances and coefficients.
Model: TypeAlias = pool.KernelModel | CrossValidated


def fitted(plan: Record, labels: Labels, bounds: Any, trust_labels: bool) -> Model:
    encoding, rows, y = plan.encoding, labels.rows, labels.y
    if plan.has_kernel:
        return kernel_model(encoding, labels, bounds=bounds, trust_labels=trust_labels)
    if labels.sides.any():  # least squares needs numbers. The summary says where these come from
        guess = kernel_model(encoding, labels, bounds=bounds).predict(encoding.x[rows])
        y = np.where(labels.sides * (guess - y) > 0, guess, y)
    weights = plan.weights_of(rows)
    if plan.weights:  # a weight says how much of the table a row stands for, repeated or not
        weights = weights / np.bincount(rows)[rows]
    model = CrossValidated.fit(encoding, pool.METHODS[plan.method].learner, rows, y, weights)
    return model if bounds is None else replace(model, bounds=as_bounds(bounds, labels.y))


def kernel_model(encoding: Encoding, labels: Labels, **options: Any) -> pool.KernelModel:
    return encoding.kernel_learner.fit(
        encoding.x[labels.rows],
        labels.y,
        standard_errors=labels.standard_errors,
        censored=labels.sides,
        rows=labels.rows,
        **options,
    )


def forecast(model: Model, encoding: Encoding, x: Floats) -> Forecast:
    blocks = row_blocks(len(x), max(encoding.n_inputs, encoding.n_functions))
    shown = progress_bar("predicting", len(x), blocks)
    return Forecast(*np.hstack([model.forecast(x[block]) for block in shown]))
