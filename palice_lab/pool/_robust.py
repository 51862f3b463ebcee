"""Robust EISD: Sung's greedy rule, under a prior that includes the residual of KS Eq. 17."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from .._checks import Floats, Indices, Noise, Seed, refuses_goal_and_prices, warn
from .._linalg import fixed_sample, squared_row_norms
from ..bases import Basis
from ..design import Design, design_of
from ..learners import InverseQuadratic, LowRank, RobustLearner, check_label_count
from ..sampling import draw_by_log_bias
from ..whitening import Pool, RankWarning
from ._exchange import Progress, batches, gathered
from ._request import Request, weighted_by_noise
from ._traits import Traits

# Variances are in units of the noise variance.
_MODEL_VARIANCE = 100.0
_RESIDUAL_VARIANCE = 1.0
_LENGTH = 0.5  # of the residual, where two rows are typically 1 apart
_LANDMARKS = 300
_SHORTLIST = 4_000
_QUIETEST_SHARE = 0.1
_LEAST_NOISE = 1e-4  # below it, the updates of the covariance would lose their digits


@Traits.declare(
    learner=lambda pool: RobustLearner.from_pool(pool, pool.basis), is_aimed_by_studies=False
)
@refuses_goal_and_prices
def robust_eisd(
    x_pool: ArrayLike | Pool,
    basis: Basis,
    n_train: int,
    *,
    noise: Noise | None = None,
    target: ArrayLike | None = None,
    progress: Progress = None,
    measured: ArrayLike = (),
    unavailable: ArrayLike = (),
    rng: Seed = None,
) -> Design:
    """Choose the rows that tell most about the best model, allowing that the model is wrong.

    The truth is taken to be θᵀφ + r, where r is a smooth random function that is orthogonal to
    the basis on the pool. Each pick lowers the posterior variance of the fitted function the
    most (Sung Eq. 4.8), and one exchange pass then revises the picks. The design's learner is a
    `RobustLearner`. Neither depends on the units of the columns, unless the basis does.

    Parameters
    ----------
    x_pool : array_like of shape (N, d) or (N,), or Pool
        The inputs to choose from, one in each row.
    basis : callable
        The functions φ of the model θᵀφ(x), such as `Polynomial(2)`.
    n_train : int
        How many new rows to choose. With the measured rows, at most 100,000.
    noise : array_like of shape (N,), or callable, optional
        The standard deviation σ of each row's label, or a function that gives it from `x_pool`.
        Only its ratios matter. The learner allows for it, and the design's weights are 1/σ².
    target : array_like, shape (M, d) or (M,), optional
        The inputs at which predictions matter, in the pool or not. By default, the whole pool.
        The rows and the fit then aim at the best model for these inputs.
    measured : array_like of int, optional
        Positions of the rows that are measured already. They count, and come first in the design.
    unavailable : array_like of int, optional
        Positions of rows that cannot be measured. The error at them still counts.
    progress : callable, optional
        Called now and then with the number of rows just chosen, like a tqdm bar's `update`.
    rng : seed or numpy.random.Generator, optional
        The same seed gives the same design.

    Warns
    -----
    RankWarning
        If the rows cannot determine the model, or its values at a target, without the prior.

    Notes
    -----
    Time and memory are linear in N: r has rank at most 300, and each 250 picks come from a fresh
    random shortlist of 4,000 rows.

    Examples
    --------
    >>> import numpy as np
    >>> from palice_lab import Polynomial
    >>> from palice_lab.pool import robust_eisd
    >>> x_pool = np.linspace(-1, 1, 201)
    >>> design = robust_eisd(x_pool, Polynomial(1), 12, rng=0)
    >>> design.fit(design.x**3).coefficients[1].round(1)  # the best line has slope 0.6
    np.float64(0.6)
    """
    request = Request(x_pool, basis, n_train, measured, unavailable, rng)
    request.require_full_rank()
    check_label_count(len(request.measured) + request.n_train)
    pool = request.pool
    std = None if noise is None else pool.noise_of_rows(noise)
    learner = RobustLearner.from_pool(pool, pool.basis, target=target)
    indices = gathered(request, _batches(request, learner, std), progress)
    if not (pool.is_determined_by(indices) or _determine_the_target(pool.z[indices], learner)):
        warn(
            f"These {len(indices)} rows cannot determine the model, as happens when a whole "
            "category is unavailable, so part of the fit will rest on the prior. Raise n_train, "
            "or make more rows available.",
            RankWarning,
        )
    return design_of(
        pool, "Robust EISD", indices, learner=learner, **weighted_by_noise(std, indices)
    )


def _determine_the_target(z: Floats, learner: RobustLearner) -> bool:
    """Whether these whitened rows determine the model's values at the target, if there is one."""
    if learner._target is None:
        return False
    unseen = linalg.null_space(np.linalg.qr(z, mode="r"), rcond=1e-10)
    z_target = learner._target.z
    return bool(np.abs(z_target @ unseen).sum() < 1e-6 * np.abs(z_target).sum())


def _batches(request: Request, learner: RobustLearner, std: Floats | None) -> Iterator[Indices]:
    """The picks, with f = zᵀθ + r written as one linear model in z and the kernel's features ψ.

    r is made orthogonal to z on the pool, so θ is the best model. docs/robust-eisd.md has the
    formulas.
    """
    z = request.pool.z
    u, u_target = np.split(learner._u, [len(z)])  # the standardised inputs
    noise = np.ones(len(z)) if std is None else _relative_variance(std)
    leverage = squared_row_norms(z)
    # Landmarks and shortlists are drawn with a chance that is half uniform and half in proportion
    # to the leverage, so that they hold the rare rows too.
    log_bias = np.log(leverage + leverage.mean())
    landmarks = u[draw_by_log_bias(log_bias, min(_LANDMARKS, len(z)), request.rng)]
    of_target = fixed_sample(u_target, _LANDMARKS // 2)
    low_rank = LowRank(InverseQuadratic(_LENGTH), np.vstack([landmarks, of_target]))
    each_feature = np.eye(len(low_rank.landmarks))
    overlap = low_rank.project(each_feature, u, z)  # zᵀoverlap is the part of ψ in the basis
    rank, n_features = overlap.shape

    def scaled_features(rows: Indices) -> Floats:
        psi, left_out = low_rank(u[rows])
        unexplained = noise[rows] + _RESIDUAL_VARIANCE * left_out
        return np.hstack([z[rows], psi - z[rows] @ overlap]) / np.sqrt(unexplained)[:, None]

    variances = np.repeat([_MODEL_VARIANCE, _RESIDUAL_VARIANCE], [rank, n_features])
    aim = np.eye(rank + n_features, rank)  # of all the coefficients, only θ is wanted
    if learner._target is not None:
        # Over the target r is not orthogonal to z, so the best model there holds a part of r.
        overlap_on_target = low_rank.project(each_feature, learner._u, learner._z)
        aim[rank:] = (overlap_on_target - overlap).T
        aim = aim @ learner._target.root.T
    # A shortlist favours the quiet rows, or it would miss them where they are few.
    log_bias_for_noise = log_bias - np.log(noise) / 2
    return batches(request, scaled_features, variances, aim, log_bias_for_noise, _SHORTLIST)


def _relative_variance(std: Floats) -> Floats:
    """σ², in units of the equal noise at which the pool would hold as much information.

    The quietest rows count no more than the next, so that a few exact labels cannot set the unit.
    """
    variance = (std / std.max()) ** 2
    precision = 1 / np.maximum(variance, np.quantile(variance, _QUIETEST_SHARE))
    return np.maximum(variance * precision.mean(), _LEAST_NOISE)
