"""The model-assisted estimate of a mean, and the designs that allow one."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .._checks import Floats, Indices, as_level, labels_of_rows, warn
from .._linalg import Standardizer
from ..design import Design, name_rows
from ..whitening import Pool
from ._arguments import pool_of
from ._helper import left_out_predictions
from ._interval import (
    USUAL_SKEWNESS,
    poisson_error,
    share_interval,
    skewed_interval,
    sum_error,
    sum_skewness,
    unseen_skewness,
)
from ._result import Mean

_FEW_LABELS = 15
_REMEDY = (
    "Draw with pool.pivotal, pool.passive or estimate.draw, or give the π of your own sampler to "
    "Design.from_pool as inclusion."
)


class _Estimate(NamedTuple):
    value: float
    error: float
    lower: float
    upper: float
    notes: list[str]


def mean(
    design: Design,
    y: ArrayLike,
    x_pool: ArrayLike | Pool,
    level: float = 0.9,
    *,
    predictions: ArrayLike | None = None,
    assisted: bool = True,
) -> Mean:
    """Estimate the mean label of the whole pool, with an interval that needs no model to be right.

    It is the mean of predictions f over the pool, plus Σ (y - f) / (N π) over the drawn rows: the
    model-assisted estimator of survey sampling (Särndal, Swensson and Wretman, 1992). By default f
    is a Gaussian process, which predicts each drawn row without that row's label.

    Parameters
    ----------
    design : Design
        A random draw with known π, from `pool.pivotal`, `pool.passive`, `draw`, or
        `Design.from_pool(..., inclusion=)`. Its basis, learner and weights play no part.
    y : array_like, shape (n,)
        The labels, as for `design.fit`. If all are 0 or 1, the mean is a share and stays in [0, 1].
    x_pool : array_like, shape (N, d) or (N,)
        The pool that the design was drawn from.
    level : float
        The share of draws whose interval should hold the true mean.
    predictions : array_like, shape (N,), optional
        Your own f for every row of the pool. They must have been made without the labels `y`.
    assisted : bool
        False gives the plain mean of the labels, weighted by 1/π.

    Raises
    ------
    ValueError
        If the design's π is unknown, as for greedy designs, or untrue, as after a search.

    Warns
    -----
    UserWarning
        If rows have π = 0. It names them, and the result is the mean of the other rows.

    Examples
    --------
    >>> import numpy as np
    >>> from palice_lab import Polynomial, pool
    >>> from palice_lab.estimate import mean
    >>> x_pool = np.linspace(0, 3, 1000)
    >>> design = pool.pivotal(x_pool, Polynomial(0), 30, rng=0)
    >>> round(mean(design, design.x**2, x_pool).value, 1)
    3.0
    """
    level = as_level(level)
    if predictions is not None and not assisted:
        raise ValueError("With assisted=False the predictions would go unused. Pass only one.")
    _check_true_pi(design)
    x = pool_of(design, x_pool)
    rows, pi = _draw_of(design, len(x))
    y = design.labels(y)[np.argsort(rows)]
    rows = np.sort(rows)
    names = design._origin.row_names
    n_rows = np.count_nonzero(pi)
    notes = []
    if predictions is not None:
        predictions = labels_of_rows(predictions, "predictions", np.arange(len(x)), names)
    if n_rows < len(x):
        notes.append(
            f"The estimate is for {n_rows:,} of the {len(x):,} rows. It cannot speak for those "
            f"with π = 0: {name_rows(np.flatnonzero(pi == 0), names)}."
        )
        warn(notes[0], UserWarning)

    if n_rows == len(rows):  # every row is measured
        found = _Estimate(y.mean(), error=0.0, lower=y.mean(), upper=y.mean(), notes=[])
    else:
        found = _estimate(design, x, rows, y, pi, level, predictions, assisted)
    return Mean(
        value=float(found.value),
        standard_error=found.error,
        lower=float(found.lower),
        upper=float(found.upper),
        level=level,
        n_rows=int(n_rows),
        n_labels=len(y),
        is_share=_is_share(y),
        notes=(*notes, *found.notes),
        _n_certain=int(np.sum(pi[rows] >= 1)),
        _fewest_met=_fewest_met(pi),
        _label_spread=_label_spread(y, pi[rows]),
    )


def _estimate(
    design: Design,
    x: Floats,
    rows: Indices,
    y: Floats,
    pi: Floats,
    level: float,
    predictions: Floats | None,
    assisted: bool,
) -> _Estimate:
    """The mean and its interval from the labels y of these rows, if some others have none."""
    n_rows = np.count_nonzero(pi)
    rest = np.setdiff1d(np.flatnonzero(pi), rows)
    drawn = pi[rows] < 1  # by chance, unlike the rows that were certain
    p = pi[rows[drawn]]
    u = Standardizer.of(x)(x)

    # The predictions: f at the drawn rows, and their mean over the rest.
    plain = np.average(y[drawn], weights=1 / p)
    is_learned = assisted and predictions is None
    if is_learned:
        at_rows, means = left_out_predictions(u, rows, y, rest)
        trust = _trust_in_model(y[drawn], at_rows[drawn], p)
        f = trust * at_rows[drawn] + (1 - trust) * plain
        over_rest = trust * means[drawn].mean() + (1 - trust) * plain
    elif predictions is None:
        over_rest = plain
        f = np.full(len(p), over_rest)
    else:
        f = predictions[rows[drawn]]
        over_rest = predictions[rest].mean()

    # The formula of `mean`, as what was measured + what is predicted + the correction.
    terms = (y[drawn] - f) / (n_rows * p)
    value = (y.sum() + len(rest) * over_rest) / n_rows + (1 - p) @ terms

    if not design.has_fixed_size:
        error = poisson_error(terms, p)
    elif design.is_spread and not is_learned:  # learned residuals differ from neighbours already
        error = sum_error(terms, p, places=u[rows[drawn]])
    else:
        error = sum_error(terms, p)

    t = special.stdtrit(len(p) - 1, (1 + level) / 2)
    open_pi = pi[(pi > 0) & (pi < 1)]
    if _is_share(y):
        value = np.clip(value, 0, 1)
        step = float(np.mean(1 / open_pi - 1) / n_rows)
        lower, upper = np.clip(share_interval(value, error, t, step), 0, 1)
        tail = 0.0
    else:
        skewness = sum_skewness(terms, p)
        plain_error = sum_error((y[drawn] - y[drawn].mean()) / (n_rows * p), p)
        unseen = unseen_skewness(y[drawn], p, error / plain_error) if plain_error else 0.0
        lower, upper = skewed_interval(value, error, t, [skewness, unseen])
        tail = max(abs(skewness), abs(sum_skewness(y[drawn] / p, p)))

    notes = list(_doubts(y[drawn], open_pi, tail))
    if predictions is not None and np.ptp(y[drawn] - f) < 1e-6 * np.ptp(y[drawn]):
        notes.append("The predictions match the labels. If they saw them, the error is false.")
    return _Estimate(value, error, lower, upper, notes)


def _trust_in_model(y: Floats, f: Floats, pi: Floats) -> float:
    """The share of the learned predictions f to keep, from 0 for no model to 1.

    A giant among the labels can throw the model so far that it does worse than none. So with a
    long tail the share is the slope of y on f, which leaves the least variance, as in PPI++.
    """
    has_long_tail = abs(sum_skewness(y, pi)) > USUAL_SKEWNESS
    if len(y) < _FEW_LABELS or not has_long_tail or not np.ptp(f):
        return 1.0
    both = np.array([y, f]) / np.ptp(y)  # so that no square overflows
    covariance = np.cov(both, aweights=(1 - pi) / pi**2)
    return float(np.clip(covariance[0, 1] / covariance[1, 1], 0, 1))


def _is_share(y: Floats) -> bool:
    return bool(np.isin(y, (0, 1)).all())


def _label_spread(y: Floats, pi: Floats) -> float:
    """The standard deviation of the labels over the pool, from those of rows with these π."""
    if not np.ptp(y):
        return 0.0
    deviations = y - np.average(y, weights=1 / pi)
    return float(np.hypot.reduce(deviations / np.sqrt(pi * sum(1 / pi))))


def _check_true_pi(design: Design) -> None:
    if design.indices is None:
        raise ValueError(f"{design.method} has no pool whose mean could be estimated. {_REMEDY}")
    if not design.inclusion_is_exact:
        if design.inclusion is None:
            why = "its rows were not drawn with known probabilities π"
        elif design.search and len(design.search.candidates) > 1:
            n_tried = len(design.search.candidates)
            why = f"it keeps the best of {n_tried} draws, while its π is that of a single draw"
        else:
            why = "its π is not exact, or it draws again when the rows cannot determine the model"
        raise ValueError(f"{design.method} allows no valid interval for a mean: {why}. {_REMEDY}")


def _draw_of(design: Design, n_pool: int) -> tuple[Indices, Floats]:
    """The design's rows and every row's π, if these allow an interval."""
    rows = np.asarray(design.indices)
    pi = np.full(n_pool, len(rows) / n_pool) if design.inclusion is None else design.inclusion
    pi = np.asarray(pi)
    has_wrong_size = design.has_fixed_size and abs(pi.sum() - len(rows)) > 1e-5 * len(rows)
    has_impossible_row = pi[rows].min() <= 0
    lacks_certain_row = np.sum(pi[rows] >= 1) != np.sum(pi >= 1)
    if has_wrong_size or has_impossible_row or lacks_certain_row:
        raise ValueError(
            f"The design's {len(rows)} rows cannot have been drawn with its π, which adds up to "
            f"{pi.sum():g}. Pass the design as it was drawn."
        )
    if np.sum(pi[rows] < 1) < 2 and np.count_nonzero(pi) > len(rows):
        raise ValueError("An interval needs at least two rows that were left to chance. Draw more.")
    return rows, pi


def _fewest_met(pi: Floats) -> int:
    """How many of the least likely rows it takes until only one draw in ten misses them all."""
    misses = np.cumprod(1 - np.sort(pi[(pi > 0) & (pi < 1)]))
    return min(int(np.sum(misses > 0.1)) + 1, len(misses))


def _doubts(y: Floats, pi: Floats, skewness: float) -> Iterator[str]:
    """What the labels drawn by chance, and the π of all such rows, say against the interval."""
    if len(y) < _FEW_LABELS:
        yield f"Only {len(y)} rows were drawn at random, so the interval is rough."
    if not np.ptp(y):
        yield "All drawn labels are equal. Rarer values may have been missed."
    elif skewness > 0.3:
        yield (
            "A few extreme rows stand out. With such a long tail the interval may miss more often "
            "than it says. Measure more rows, or make sure of those that may be extreme."
        )
    unseen = np.mean(np.cumsum(np.sort(pi)) < 0.1)  # the share of rows whose π add up to under 0.1
    if unseen > max(4 / len(y), 0.05):
        yield (
            f"{unseen:.0%} of the rows have so small a π that nine draws in ten hold none of them. "
            "If they differ from the others, the interval will not show it."
        )
