"""Kernel EISD: Sung's greedy rule, under a prior that the labels tune."""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from .._checks import Floats, Indices, Seed, as_rows, as_vector
from .._linalg import fixed_sample, row_blocks, triangular_factor
from ..bases import Basis
from ..design import Design, design_of
from ..goals import Goal, JointPosterior
from ..learners import KernelLearner, KernelModel, LowRank, chance_to_work, check_kernel_labels
from ..sampling import draw_by_log_bias
from ..whitening import Pool
from ._exchange import Progress, batches, gathered, greedy
from ._request import Request
from ._traits import Traits

_LANDMARKS_PER_LABEL = 3
_FEWEST_LANDMARKS = 300
_MOST_LANDMARKS = 600
_SHORTLIST = 2_000
_GOAL_SHORTLIST = 1_500
_MOST_AT_ONCE = 1_000  # new and pending rows for a goal: each costs an update of the covariance
_OFFERED_PER_PICK = 5  # in the first batch of a search
_MOST_REVISED = 1_000  # a larger batch gets no exchange pass
# In d columns, each of n rows has a cell with the diagonal √d·n^(-1/d). The rows can resolve detail
# down to this many times that length.
_RESOLVED = 1.3
_LEAST_NOISE = 1e-4  # labels that look exact may not stay so


@Traits.declare(
    needs_full_rank=False, learner=lambda pool: KernelLearner.from_pool(pool, pool.basis)
)
def kernel_eisd(
    x_pool: ArrayLike | Pool,
    basis: Basis,
    n_train: int,
    *,
    measured: ArrayLike = (),
    labels: ArrayLike | KernelModel | None = None,
    unavailable: ArrayLike = (),
    failed: ArrayLike = (),
    target: ArrayLike | None = None,
    goal: Goal | None = None,
    cost: ArrayLike | None = None,
    max_cost: float | None = None,
    progress: Progress = None,
    rng: Seed = None,
) -> Design:
    """Choose the rows that tell most about the whole function, where its values matter.

    The truth is taken to be a Gaussian process, with the basis as its trend. With C its posterior
    covariance, the expected integrated squared difference (EISD; Sung, 1996, Eq. 4.8) is the mean
    of C_ii, where i runs over the target. Measuring row j lowers it by mean_i C_ij² / (C_jj + σ²).
    Each pick is the best by that rule, which is known as integrated variance reduction (Cohn, 1996;
    Seo and others, 2000). An exchange pass then makes each pick again, knowing all the others.
    Neither the rows nor the fit depend on the units of the columns, unless the basis does.

    Parameters
    ----------
    x_pool : array_like of shape (N, d) or (N,), or Pool
        The inputs to choose from, one in each row: numbers, and adjacent 0/1 columns for each
        category. It may have more columns than rows.
    basis : callable
        The functions φ of the model θᵀφ(x), such as `Polynomial(2)`.
    n_train : int
        How many new rows to choose. With prices there may be fewer. Together with the measured
        rows, at most 10,000.
    measured : array_like of int, optional
        Positions of the rows that are measured already. They count, and come first in the design.
    labels : array_like or KernelModel, optional
        The label of each measured row, or NaN, None or `pandas.NA` if it is not in yet. They tell
        which columns matter, how large the noise is and whether to take logs, and so steer the
        picks. Without them all columns matter equally. A model that is fitted to them already
        serves as well, and is not fitted again.
    unavailable : array_like of int, optional
        Positions of rows that cannot be measured. The error at them still counts.
    failed : array_like of int, optional
        Positions of rows at which a run did not work. They are unavailable too, and a goal weighs
        each row by its `chance_to_work`. A label that was merely lost belongs in `unavailable`.
    target : array_like, shape (M, d) or (M,), optional
        The inputs at which predictions matter, in the pool or not. By default, the whole pool.
    goal : goals.Highest, goals.Lowest, goals.Threshold or callable, optional
        What you want to know, if not the whole function. Until two labels differ, the rows spread
        out as for the whole function, and differ between seeds.
    cost : array_like, shape (N,), optional
        The price of each row, 0 or more. Each pick is then the best for its price.
    max_cost : float, optional
        The most that the new rows may cost together. It goes with `cost`.
    progress : callable, optional
        Called now and then with the number of rows just chosen, like a tqdm bar's `update`.
    rng : seed or numpy.random.Generator, optional
        The same seed gives the same design.

    Returns
    -------
    Design
        `indices` are the measured rows, and then the new ones. Its learner is a `KernelLearner`,
        so `fit(y)` gives a `KernelModel`, which has predictions and intervals.

    Notes
    -----
    Time and memory are linear in N: the kernel has rank at most 600, at most 2,000 rows stand for
    the target, and each 250 picks come from a fresh random shortlist of 2,000 rows. A goal
    chooses among the 1,500 rows that are worth most to it, and at most 1,000 at once.

    Examples
    --------
    >>> import numpy as np
    >>> from palice_lab import Polynomial
    >>> from palice_lab.pool import kernel_eisd
    >>> x_pool = np.linspace(-3, 3, 201)
    >>> design = kernel_eisd(x_pool, Polynomial(1), 12, rng=0)
    >>> design.fit(np.sin(design.x)).predict([-np.pi / 2, np.pi / 2]).round(1)
    array([-1.,  1.])
    >>> bool(kernel_eisd(x_pool, Polynomial(1), 3, target=[2.0, 2.5], rng=0).x.min() > 1.5)
    True
    """
    pool = Pool.of(x_pool, basis)
    failed = as_rows(failed, "failed", len(pool.x))
    unavailable = np.union1d(as_rows(unavailable, "unavailable", len(pool.x)), failed)
    request = Request(pool, basis, n_train, measured, unavailable, rng, cost, max_cost)
    if np.isin(failed, request.measured).any():
        raise ValueError(
            f"Row {np.intersect1d(failed, request.measured)[0]} is in both measured and failed. "
            "Leave a row out of measured if it failed, and out of failed if it has a label."
        )
    check_kernel_labels(len(request.measured) + request.n_train)
    if goal is not None and (not callable(goal) or isinstance(goal, type)):
        raise ValueError(f"goal is {goal!r}. Pass goals.Highest(), or another goal from goals.")
    if goal is not None and target is not None:
        raise ValueError("A target is for the whole function. Pass either goal or target.")
    learner = KernelLearner.from_pool(request.pool, basis)
    model = learner._steering(request.measured, labels, getattr(goal, "seek", 0))
    if goal is None:
        new = _for_the_whole_function(learner, model, request, target, _SHORTLIST)
    elif model is None:
        new = _to_start_a_search(learner, request, failed)
    else:
        new = _for_a_goal(goal, model, request, failed)
    return design_of(request.pool, "Kernel EISD", gathered(request, new, progress), learner=learner)


def _for_the_whole_function(
    learner: KernelLearner,
    model: KernelModel | None,
    request: Request,
    target: ArrayLike | None,
    shortlist: int,
) -> Iterator[Indices]:
    """The greedy loop, with the Gaussian process written as a linear model in features ψ."""
    pool = request.pool
    columns = learner.columns
    settings = learner.settings
    n_labels = len(request.measured) + request.n_train
    n_labels = min(n_labels, _MOST_LANDMARKS // _LANDMARKS_PER_LABEL)
    # In few columns, a smooth prior would pile the rows up and leave gaps. So allow for detail as
    # fine as the rows can resolve, until labels rule it out.
    finest = _RESOLVED * np.sqrt(columns.n_groups) * n_labels ** (-1 / columns.n_groups)
    settings = replace(settings, log_length=min(settings.log_length, np.log(finest)))
    kernel, target_points, importance = replace(learner, settings=settings)._outlook(model, target)

    # Landmarks and shortlists are drawn with a chance that is half uniform and half in proportion
    # to the prior variance, so that they hold the rare rows too.
    blocks = row_blocks(len(pool.x), min(pool.x.shape[1], 512))
    variances = np.concatenate([kernel.variance(columns.of_rows(rows)) for rows in blocks])
    log_bias = np.log(variances + variances.mean())
    n_in_play = len(request.measured) + request.is_open.sum()
    n_landmarks = max(min(_LANDMARKS_PER_LABEL * n_labels, n_in_play), _FEWEST_LANDMARKS)
    landmark_rows = draw_by_log_bias(log_bias, min(n_landmarks, len(pool.x)), request.rng)
    landmarks = columns.of_rows(landmark_rows)
    if target is not None:
        landmarks += target_points[fixed_sample(np.arange(len(target_points)), n_landmarks // 2)]
    low_rank = LowRank(kernel, landmarks)

    def scaled_features(rows: Indices) -> Floats:
        points = columns.of_rows(rows)
        psi, left_out = low_rank(points)
        noise = np.maximum(kernel.noise(points), _LEAST_NOISE)
        return psi / np.sqrt(noise + left_out)[:, None]

    # With aim aimᵀ = Σ importance ψψᵀ over the target, the EISD is in proportion to tr(aimᵀ Σ aim).
    target_features, _ = low_rank(target_points)
    aim = triangular_factor(target_features, np.sqrt(importance / importance.max())).T
    prior_variances = np.ones(len(aim))  # of the coefficients of ψ
    revise = request.n_train <= _MOST_REVISED
    return batches(request, scaled_features, prior_variances, aim, log_bias, shortlist, revise)


def _to_start_a_search(
    learner: KernelLearner, request: Request, failed: Indices
) -> Iterator[Indices]:
    """Rows that spread out, away from all that were tried."""
    tried = copy(request)
    tried.measured = np.append(request.measured, failed)
    # Offer only a random part of the rows. If every seed started from the same ones, a narrow peak
    # between them would be missed every time.
    n_offered = min(_OFFERED_PER_PICK * request.n_train, (request.is_open.sum() + 1) // 2)
    shortlist = min(n_offered, _SHORTLIST)
    return _for_the_whole_function(learner, None, tried, target=None, shortlist=shortlist)


def _for_a_goal(
    goal: Goal, model: KernelModel, request: Request, failed: Indices
) -> Iterator[Indices]:
    """The greedy loop, on the joint posterior of the rows that matter most to the goal."""
    x = request.pool.x
    budget = request.budget
    measured = request.measured
    pending = measured[~model._has_label(x[measured])] if len(measured) else measured
    n_rows = budget.n_rows + len(pending)
    if n_rows > _MOST_AT_ONCE:
        raise ValueError(
            f"This batch and the pending rows are {n_rows:,}, above the limit of {_MOST_AT_ONCE:,} "
            "for a goal. Take smaller batches: each then learns from the one before."
        )
    has_prices = any(budget.prices[request.is_open])
    worth = partial(_checked_worth, goal, has_prices)
    chances = chance_to_work(model, x[failed], x)

    def posterior_at(rows: Indices) -> JointPosterior:
        posterior = model.posterior(x[rows])
        posterior.chance_to_work = chances[rows]
        return posterior

    rows = np.arange(len(x))
    if len(x) > _GOAL_SHORTLIST:  # judge the rows in random parts of the pool, and keep the best
        shuffled = request.rng.permutation(rows)
        parts = np.array_split(shuffled, 1 + len(x) // _GOAL_SHORTLIST)
        charges = budget.charges()
        gains = np.concatenate([worth(posterior_at(part)) / charges[part] for part in parts])
        is_out_of_reach = np.isinf(charges[shuffled])
        best_first = np.lexsort([-gains, is_out_of_reach])  # rows that cannot be had come last
        rows = np.union1d(shuffled[best_first[:_GOAL_SHORTLIST]], pending)
    posterior = posterior_at(rows)
    for place in np.flatnonzero(np.isin(rows, pending)):
        posterior.measure(int(place))
    yield rows[greedy(posterior, worth, budget.among(rows), budget.n_rows)]


def _checked_worth(goal: Goal, has_prices: bool, posterior: JointPosterior) -> Floats:
    """The goal's worth of each row, averaged over whether a run there works or fails."""
    worth = as_vector(goal(posterior), "The worth that the goal returns", len(posterior.mean))
    if has_prices and worth.min() < 0:
        raise ValueError(
            "The goal gives some row a negative worth, so it is no gain, and only a gain can be "
            "divided by a price. Use one that is never below 0, such as goals.expected_excess."
        )
    if posterior.chance_to_work.min() == 1:
        return worth
    of_a_failure = min(worth.min(), 0)  # a failed run is worth 0, or as little as the worst row
    return of_a_failure + posterior.chance_to_work * (worth - of_a_failure)
