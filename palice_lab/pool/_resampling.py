"""The pool methods of KS, which draw rows in proportion to a power of their leverage."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from .._checks import Seed, as_positive, as_vector, refuses_goal_and_prices, warn
from ..bases import Basis
from ..design import Design, design_of
from ..inclusion import Weighting
from ..least_squares import LeastSquares
from ..whitening import Pool, RankWarning
from ._figure3 import search
from ._request import Request
from ._traits import Traits

_LAMBDAS = tuple(step / 20 for step in range(21))  # KS Eq. 15


@Traits.declare(counts_measured=False, is_weighted=True)
@refuses_goal_and_prices
def palice(
    x_pool: ArrayLike | Pool,
    basis: Basis,
    n_train: int,
    *,
    lambdas: ArrayLike | None = None,
    inclusion: str = "exact",
    n_repeats: int = 10_000,
    ridge: float = 0.0,
    measured: ArrayLike = (),
    unavailable: ArrayLike = (),
    rng: Seed = None,
) -> Design:
    """P-ALICE: draw rows once for each λ, and keep the draw whose fit has the least variance.

    This is Figure 3 of Kurihara and Sugiyama (2012), KS for short. Rows are drawn one by one in
    proportion to b_λ = h^λ, where h = φᵀÛ⁻¹φ is their leverage and Û the mean of φφᵀ over the pool.
    The fit θ = L y weights each row by 1/π, where π is its chance to be drawn, so it aims at the
    best model for the pool even if the model is wrong. A draw's score is J_W = tr(Û L Lᵀ): the
    variance of that fit over the pool, in units of the noise variance.

    Parameters
    ----------
    x_pool : array_like of shape (N, d) or (N,), or Pool
        The inputs to choose from, one in each row.
    basis : callable
        The functions φ of the model θᵀφ(x), such as `Polynomial(2)`.
    n_train : int
        How many rows to choose: from the rank of the basis up to N.
    lambdas : array_like, optional
        The values of λ to try. By default 0, 0.05, ..., 1 (KS Eq. 15). At 0 the draw is uniform.
    inclusion : {"exact", "approximate", "monte_carlo", "proportional"}
        How to find π for the weights 1/π. "monte_carlo" is the paper's method, and
        "proportional" the original P-ALICE. With one seed, all four score the same draws.
    n_repeats : int
        Simulated draws for "monte_carlo". A chosen row that none of them held counts as held once.
    ridge : float
        The penalty γ on ‖θ‖² of KS Eq. 6, used both in J_W and in the fit.
    measured : array_like of int
        Must be empty: the weights hold only for one whole draw.
    unavailable : array_like of int, optional
        Positions of rows that cannot be measured. They have π = 0, and a warning says that no
        weight stands for them.
    rng : seed or numpy.random.Generator, optional
        The same seed gives the same design.

    Returns
    -------
    Design
        `indices` are the rows to measure, and `fit(y)` learns from their labels. `search` has the
        score of each λ.

    Notes
    -----
    A draw that cannot determine the model is drawn again, within a bound. π describes one draw
    at one λ, and the search keeps the best of many, so it is not the true chance that a row is in
    the design. Averages weighted by 1/π are then biased: for a mean, draw with `pivotal`.

    Examples
    --------
    >>> import numpy as np
    >>> from palice_lab import Polynomial
    >>> from palice_lab.pool import palice
    >>> design = palice(np.linspace(-1, 1, 100), Polynomial(2), 10, lambdas=[0, 0.5, 1], rng=0)
    >>> design.indices.shape, design.search.candidates
    ((10,), (0.0, 0.5, 1.0))
    >>> design.fit(1 + design.x**2).predict([0, 2]).round(6)
    array([1., 5.])
    """
    request = Request(x_pool, basis, n_train, measured, unavailable, rng)
    name = "P-ALICE" if inclusion == "exact" else f"P-ALICE ({inclusion})"
    weighting = Weighting(inclusion, n_repeats, request.rng)
    _check_whole_draw(name, request)
    return search(name, request, _as_lambdas(lambdas), weighting, ridge)


@Traits.declare(counts_measured=False, is_weighted=True)
@refuses_goal_and_prices
def fv_w(
    x_pool: ArrayLike | Pool,
    basis: Basis,
    n_train: int,
    *,
    inclusion: str = "exact",
    n_repeats: int = 10_000,
    ridge: float = 0.0,
    measured: ArrayLike = (),
    unavailable: ArrayLike = (),
    rng: Seed = None,
) -> Design:
    """P-FV_W (KS appendix A.7): one weighted draw at λ = 1/2, the closed form of KS Eq. 27.

    Parameters
    ----------
    x_pool, basis, n_train, inclusion, n_repeats, ridge, measured, unavailable, rng
        As for `palice`. As first published, it has `inclusion="proportional"`.

    Examples
    --------
    >>> import numpy as np
    >>> from palice_lab import Polynomial
    >>> from palice_lab.pool import fv_w
    >>> fv_w(np.linspace(-1, 1, 100), Polynomial(2), 10, rng=0).search.best
    0.5
    """
    request = Request(x_pool, basis, n_train, measured, unavailable, rng)
    weighting = Weighting(inclusion, n_repeats, request.rng)
    _check_whole_draw("P-FV_W", request)
    return search("P-FV_W", request, (0.5,), weighting, ridge)


@Traits.declare()
@refuses_goal_and_prices
def cv_o(
    x_pool: ArrayLike | Pool,
    basis: Basis,
    n_train: int,
    *,
    lambdas: ArrayLike | None = None,
    ridge: float = 0.0,
    measured: ArrayLike = (),
    unavailable: ArrayLike = (),
    rng: Seed = None,
) -> Design:
    """P-CV_O (KS section 4.1): the search of `palice` with J_O and an unweighted fit.

    It has the least variance, and a bias that no budget removes if the model is wrong.

    Parameters
    ----------
    x_pool, basis, n_train, lambdas, ridge, rng
        As for `palice`.
    measured : array_like of int, optional
        Positions of the rows that are measured already. They count in J_O, and come first.
    unavailable : array_like of int, optional
        Positions of rows that cannot be measured. The error at them still counts.

    Examples
    --------
    >>> import numpy as np
    >>> from palice_lab import Polynomial
    >>> from palice_lab.pool import cv_o
    >>> cv_o(np.linspace(-1, 1, 100), Polynomial(2), 4, rng=0).weights
    array([1., 1., 1., 1.])
    """
    request = Request(x_pool, basis, n_train, measured, unavailable, rng)
    request.require_full_rank()
    return search("P-CV_O", request, _as_lambdas(lambdas), None, ridge)


@Traits.declare()
@refuses_goal_and_prices
def passive(
    x_pool: ArrayLike | Pool,
    basis: Basis,
    n_train: int,
    *,
    ridge: float = 0.0,
    measured: ArrayLike = (),
    unavailable: ArrayLike = (),
    rng: Seed = None,
) -> Design:
    """Passive learning (KS section 4.1): uniformly random rows, and an unweighted fit.

    As the baseline it never draws again. It warns if its rows cannot determine the model.

    Parameters
    ----------
    x_pool, basis, n_train, ridge, rng
        As for `palice`.
    measured : array_like of int, optional
        Positions of the rows that are measured already. They come first, and count in the fit.
    unavailable : array_like of int, optional
        Positions of rows that cannot be measured.

    Examples
    --------
    >>> from palice_lab import Polynomial
    >>> from palice_lab.pool import passive
    >>> sorted(passive([5, 6, 7], Polynomial(1), 3, rng=0).indices.tolist())
    [0, 1, 2]
    """
    request = Request(x_pool, basis, n_train, measured, unavailable, rng)
    request.require_full_rank()
    pool = request.pool
    known = request.measured
    is_open = request.is_open
    drawn = request.rng.choice(np.flatnonzero(is_open), request.n_train, replace=False)
    indices = np.concatenate([known, drawn])
    if not pool.is_determined_by(indices):
        warn(
            f"These {len(indices)} random rows cannot determine the model, as happens when they "
            "miss a rare category. Raise n_train, or use pool.palice, which seeks such rows out.",
            RankWarning,
        )
    pi = None  # a design reads this as n/N for every row
    if not is_open.all():
        pi = np.where(is_open, request.n_train / is_open.sum(), 0.0)
        pi[known] = 1
    learner = LeastSquares(pool.whitened, ridge)
    return design_of(
        pool, "Passive", indices, learner=learner, inclusion=pi, inclusion_is_exact=True
    )


def _check_whole_draw(method: str, request: Request) -> None:
    n_measured = len(request.measured)
    if n_measured:
        raise ValueError(
            f"measured holds {n_measured} rows, but {method} cannot count them: its weights "
            "1/π hold only for one whole draw, and earlier rows have no π in it. Use "
            "pool.kernel_eisd or pool.robust_eisd, which need no weights."
        )
    request.require_full_rank()
    request.warn_of_unweighted_rows()


def _as_lambdas(lambdas: ArrayLike | None) -> tuple[float, ...]:
    if lambdas is None:
        return _LAMBDAS
    values = as_vector(np.atleast_1d(lambdas), "lambdas").tolist()
    return tuple(as_positive(lam, f"lambdas[{i}]", or_zero=True) for i, lam in enumerate(values))
