"""Standard errors and intervals for the coefficients of the best fit over the pool."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .._checks import Floats, UndeterminedError, as_level, warn
from .._linalg import Standardizer, left_inverse, mean_one
from ..design import Design, name_rows
from ..learners import RobustLearner
from ..least_squares import LeastSquares
from ..whitening import Pool, WhitenedBasis
from ._arguments import pool_of
from ._grounds import Grounds, grounds_of
from ._sandwich import Sandwich
from ._table import Coefficients

_ROBUST = "design.with_learner(pool.RobustLearner.from_pool(x_pool, basis))"
_FEW_SPARE = 10


class _Doubt(NamedTuple):
    """How unsure the coefficients are, of the functions that were not dropped."""

    root: Floats  # the covariance is root rootᵀ
    freedom: Floats | int
    unseen: Floats | float = 0.0  # a further standard error, which only the intervals count
    n_alone: int = 0  # labels that the fit passes through, whatever they are


def coefficients(
    design: Design, y: ArrayLike, x_pool: ArrayLike | Pool | None = None, level: float = 0.9
) -> Coefficients:
    """The fitted coefficients, with standard errors and intervals that suit the design.

    They are for g of KS Eq. 17: the best fit in the basis, over the pool, to the noise-free
    function. The noise may be unequal. For a fit θ = L y with residuals e and hat matrix H, the
    covariance is the sandwich Σ uᵢuᵢᵀ, with uᵢ = Lᵢ eᵢ / √(1 - Hᵢᵢ).

    - After a random draw, weighted or not, that holds even if the model is wrong. The intervals
      also allow for the rows that lie further out than any drawn one.
    - After a spread draw such as `pool.pivotal`'s, only the differences of u count: between
      neighbours, and between regions.
    - For rows that were chosen otherwise, it holds if the model is right, and the result says so.
      With a stated `noise`, the covariance is then the textbook's s² (ΦᵀWΦ)⁻¹.
    - With a `pool.RobustLearner`, as in `pool.robust_eisd`, it comes from the posterior, however
      the rows were chosen. It is over the learner's `target`, if that has one.

    Parameters
    ----------
    design : Design
        Its learner must be least squares or a `pool.RobustLearner`.
    y : array_like, shape (n,)
        The labels, as for `design.fit`. There must be more than the rank of the basis.
    x_pool : array_like, shape (N, d) or (N,)
        The pool that the design is from. Leave it out for a design of `population`, whose best
        fit is that over the test density.
    level : float
        The share of trials in which an interval should hold its coefficient.

    Raises
    ------
    ValueError
        For any other learner, for a ridge that shrinks the fit, and if the rows cannot determine
        the model or leave no residual.

    Warns
    -----
    UserWarning
        If rows had no chance in a draw. It names them, and the fit is the best for the others.

    Examples
    --------
    >>> import numpy as np
    >>> from palice_lab import Polynomial, pool
    >>> from palice_lab.estimate import coefficients
    >>> x_pool = np.linspace(-1, 1, 1001)
    >>> design = pool.pivotal(x_pool, Polynomial(1), 40, rng=0)
    >>> found = coefficients(design, design.x**3, x_pool)
    >>> bool(found.lower[1] < 0.6 < found.upper[1])  # the best line has slope 0.6
    True
    """
    level = as_level(level)
    learner = _learner_of(design)
    x = _inputs_of(design, x_pool)
    y = design.labels(y)
    whitened = learner.whitened
    is_kept = _is_kept(whitened)
    inverse = _learning_matrix(design, whitened)
    grounds = grounds_of(design)
    model = design.fit(y)

    if isinstance(learner, RobustLearner):
        doubt = _doubt_of_the_posterior(design, learner, y, model.coefficients)
    else:
        _check_ridge(design, learner, whitened.transform @ inverse)
        doubt = _doubt_of_least_squares(design, grounds, whitened, inverse, y, x)

    errors = np.hypot.reduce(doubt.root, axis=1)
    t = special.stdtrit(doubt.freedom, (1 + level) / 2)
    standard_error = np.full(len(is_kept), np.nan)
    standard_error[is_kept] = errors
    margin = np.full(len(is_kept), np.nan)
    margin[is_kept] = t * np.hypot(errors, doubt.unseen)
    unit = doubt.root / np.where(errors > 0, errors, 1)[:, None]
    correlation = np.full((len(is_kept), len(is_kept)), np.nan)
    correlation[np.ix_(is_kept, is_kept)] = unit @ unit.T
    return Coefficients(
        names=model.names,
        value=model.coefficients,
        standard_error=standard_error,
        lower=model.coefficients - margin,
        upper=model.coefficients + margin,
        level=level,
        trusts_model=grounds.trusts_model,
        notes=(grounds.value, *_notes(design, grounds, whitened, doubt)),
        _correlation=correlation,
    )


def _doubt_of_the_posterior(
    design: Design, learner: RobustLearner, y: Floats, fitted: Floats
) -> _Doubt:
    is_kept = _is_kept(learner.whitened)
    root = learner.covariance_root(design.x, y, design.weights, noise=design.noise)
    doubt = _Doubt(root[is_kept], len(y) - learner.whitened.rank)
    if design.noise is None:
        return doubt
    # What passes for noise at the noisy rows may be the model's error. A fit that counts all
    # labels alike shows how far that could move the coefficients.
    with_equal_noise = learner.fit(design.x, y).coefficients
    return doubt._replace(unseen=np.abs(fitted - with_equal_noise)[is_kept])


def _doubt_of_least_squares(
    design: Design,
    grounds: Grounds,
    whitened: WhitenedBasis,
    inverse: Floats,
    y: Floats,
    x: Floats | None,
) -> _Doubt:
    counts = design.weights > 0
    z = whitened(design.x)[counts]
    weights = mean_one(design.weights[counts], len(z))
    transform = whitened.transform[_is_kept(whitened)]
    sandwich = Sandwich(z, y[counts], weights, inverse[:, counts], transform)
    if grounds is Grounds.MODEL_AND_NOISE:
        return _Doubt(sandwich.known_ratios(), sandwich.n_spare)
    doubt = _Doubt(sandwich.independent(), sandwich.freedom(), n_alone=sandwich.is_alone.sum())
    if grounds is Grounds.MODEL or x is None:
        return doubt

    rows = np.asarray(design.indices)[counts]
    has_chance = np.ones(len(x), dtype=bool)
    is_drawn = np.ones(len(rows), dtype=bool)
    if design.inclusion is not None:
        has_chance = design.inclusion > 0
        is_drawn = design.inclusion[rows] < 1
    if design.is_spread:
        return doubt._replace(root=sandwich.spread(Standardizer.of(x)(x[rows]), is_drawn))
    rest = np.setdiff1d(np.flatnonzero(has_chance), rows)
    if not len(rest) or not z[is_drawn].any():
        return doubt
    unseen = sandwich.unseen(whitened(x[rest]), is_drawn, len(rows) + len(rest))
    return doubt._replace(unseen=np.hypot.reduce(unseen, axis=1, initial=0.0))


def _is_kept(whitened: WhitenedBasis) -> np.ndarray:
    return ~np.isin(np.arange(len(whitened.transform)), whitened.dropped)


def _learner_of(design: Design) -> LeastSquares | RobustLearner:
    if not isinstance(design, Design):
        raise ValueError(
            f"design has the type {type(design).__name__}. Pass what a method returned, or "
            "Design.from_pool(x_pool, basis, rows)."
        )
    if not isinstance(design.learner, LeastSquares | RobustLearner):
        raise ValueError(
            f"The learner of this {design.method} design ({design.learner}) gives no intervals for "
            f"coefficients. To have them from the same rows and labels, pass {_ROBUST}."
        )
    return design.learner


def _inputs_of(design: Design, x_pool: ArrayLike | Pool | None) -> Floats | None:
    if design.indices is None:
        if x_pool is not None:
            raise ValueError(
                f"This {design.method} design has no pool, and aims at the best fit over its test "
                "density. Leave x_pool out."
            )
        return None
    if x_pool is None:
        raise ValueError(f"x_pool is missing. Pass the pool of this {design.method} design.")
    return pool_of(design, x_pool)


def _learning_matrix(design: Design, whitened: WhitenedBasis) -> Floats:
    """The L of the whitened coefficients, if the rows determine them with some to spare."""
    n_labels = np.count_nonzero(design.weights)
    if n_labels <= whitened.rank:
        raise ValueError(
            f"{n_labels} labels leave no residual to judge a fit of rank {whitened.rank} by. "
            f"Measure at least {whitened.rank + 1} rows, and better {3 * whitened.rank}, or use a "
            "smaller basis."
        )
    weights = mean_one(design.weights, len(design.x))
    inverse = left_inverse(whitened(design.x), weights, whitened.rounding)
    if inverse is None:
        raise UndeterminedError(
            f"These {n_labels} rows cannot determine all {whitened.rank} coefficients, as happens "
            "when they miss a rare category. Measure more varied rows, or use a smaller basis."
        )
    return inverse


def _check_ridge(design: Design, learner: LeastSquares, unshrunk: Floats) -> None:
    if not learner.ridge:
        return
    change = np.abs(learner.matrix(design.x, design.weights) - unshrunk).max(axis=1)
    if np.any(change > 1e-6 * np.abs(unshrunk).max(axis=1)):
        raise ValueError(
            f"The ridge of {learner.ridge:g} shrinks the coefficients, a bias that no residual "
            f"shows. Make the design with ridge=0, or pass {_ROBUST}."
        )


def _notes(
    design: Design, grounds: Grounds, whitened: WhitenedBasis, doubt: _Doubt
) -> Iterator[str]:
    pi = design.inclusion
    if grounds.trusts_model and design.indices is not None:
        if pi is not None:
            yield "The rows had unequal chances, as measured rows do, but the fit has no weights."
        yield f"To allow for a wrong model, pass {_ROBUST}."
    if isinstance(design.learner, RobustLearner) and design.learner._target is not None:
        yield "The coefficients are those of the best fit over the target, not over the pool."
    if grounds is Grounds.PRIOR and design.noise is not None and np.ptp(design.noise):
        yield (
            "The fit leans on the rows with little noise. If the model is far more wrong at the "
            "noisy ones, the intervals may be too short. Those of pool.pivotal allow for that."
        )
    if grounds in (Grounds.DRAW, Grounds.WEIGHTS) and pi is not None and not pi.all():
        never = name_rows(np.flatnonzero(pi == 0), design._origin.row_names)
        note = f"The coefficients cannot speak for the rows that had no chance: {never}."
        warn(note, UserWarning)
        yield note
    if whitened.dropped:
        yield (
            "A dropped function is collinear with the others over the pool, and their "
            "coefficients include its effect."
        )
    if doubt.n_alone:
        yield (
            f"The fit must pass through {doubt.n_alone} of the labels, as through the only one of "
            "a category. Their errors are taken to be as large as the others'."
        )
    n_labels = np.count_nonzero(design.weights)
    if n_labels - whitened.rank < _FEW_SPARE:
        yield f"With {n_labels} labels for {whitened.rank} coefficients, the intervals are rough."
