"""The quantities with which a design is scored before any label is seen.

The test inputs `test` are a pool of shape (N, d) or (N,), or a density: a frozen scipy.stats
distribution, or a list with one for each independent input.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlogy

from ._checks import Floats, as_count, as_positive, as_weights, matching_inputs
from ._linalg import fit_variance, squared_row_norms, weights_of
from .bases import Basis, bind, design_matrix, values_of
from .decomposition import decompose
from .densities import Population, checked_rule, is_density, whiten_over

__all__ = [
    "eisd_gain",
    "j_fw",
    "j_o",
    "j_w",
    "leverage",
    "resampling_bias",
    "s_matrix",
    "second_moment",
    "t_matrix",
]


def second_moment(test: Any, basis: Basis) -> Floats:
    """U, the mean of φφᵀ over the test inputs, shape (t, t). For a pool it is Û of KS Eq. 10.

    Parameters
    ----------
    test : pool of shape (N, d) or (N,), or scipy.stats distribution
    basis : callable

    Examples
    --------
    >>> from palice_lab import Polynomial
    >>> from palice_lab.criteria import second_moment
    >>> second_moment([-2, 2], Polynomial(1))
    array([[1., 0.],
           [0., 4.]])
    """
    if not is_density(test):
        basis, test, _ = bind(basis, test, "test")
    nodes, mass = checked_rule(test, partial(design_matrix, basis), "basis")
    features = design_matrix(basis, nodes)
    return (features.T * mass) @ features


def leverage(test: Any, basis: Basis, *, at: ArrayLike | None = None) -> Floats:
    """h(x) = φ(x)ᵀ U⁻¹ φ(x), the bracket of KS Eq. 14. Its mean over `test` is the rank.

    It is evaluated at the points `at`, which for a pool are by default its own.

    Parameters
    ----------
    test : pool of shape (N, d) or (N,), or scipy.stats distribution
    basis : callable
    at : array_like, shape (n, d) or (n,), optional

    Examples
    --------
    >>> from palice_lab import Polynomial
    >>> from palice_lab.criteria import leverage
    >>> leverage([-1, 0, 1], Polynomial(1)).round(9)
    array([2.5, 1. , 2.5])
    """
    if at is None and is_density(test):
        raise ValueError("test is a density, which has no points of its own. Pass them as at=x.")
    return squared_row_norms(whiten_over(test, basis)(test if at is None else at))


def resampling_bias(leverage: ArrayLike, lam: float) -> Floats:
    """b_λ = h^λ (KS Eq. 14), scaled to a largest value of 1 so that it cannot overflow.

    Parameters
    ----------
    leverage : array_like, shape (N,)
    lam : float

    Examples
    --------
    >>> from palice_lab.criteria import resampling_bias
    >>> resampling_bias([0, 1, 4], 0.5)
    array([0. , 0.5, 1. ])
    """
    log_bias = xlogy(as_positive(lam, "lam", or_zero=True), as_weights(leverage, "leverage"))
    return np.exp(log_bias - log_bias.max())


def j_w(test: Any, basis: Basis, x_train: ArrayLike, weights: ArrayLike) -> float:
    """J_W = tr(U L Lᵀ) (KS Eq. 22): the variance of the weighted fit, divided by σ².

    It is infinite if `x_train` cannot determine the model.

    Parameters
    ----------
    test : pool of shape (N, d) or (N,), or scipy.stats distribution
    basis : callable
    x_train : array_like, shape (n, d) or (n,)
    weights : array_like, shape (n,)

    Examples
    --------
    >>> from palice_lab import Polynomial
    >>> from palice_lab.criteria import j_w
    >>> round(j_w([0, 1, 2], Polynomial(0), [0, 1], weights=[3, 1]), 9)
    0.625
    """
    whitened = whiten_over(test, basis)
    z = whitened(matching_inputs(x_train, whitened.n_inputs, whitened.input_names, "x_train"))
    return fit_variance(z, weights_of(x_train, weights, len(z)), whitened.rounding)


def j_o(test: Any, basis: Basis, x_train: ArrayLike) -> float:
    """J_O (KS Eq. 25): J_W with equal weights. It leaves out the bias of the unweighted fit.

    Parameters
    ----------
    test : pool of shape (N, d) or (N,), or scipy.stats distribution
    basis : callable
    x_train : array_like, shape (n, d) or (n,)

    Examples
    --------
    >>> from palice_lab import Polynomial
    >>> from palice_lab.criteria import j_o
    >>> round(j_o([0, 1, 2], Polynomial(0), [0, 1]), 9)
    0.5
    """
    whitened = whiten_over(test, basis)
    z = whitened(matching_inputs(x_train, whitened.n_inputs, whitened.input_names, "x_train"))
    return fit_variance(z, np.ones(len(z)), whitened.rounding)


def j_fw(p_test: Any, basis: Basis, p_train: Any, n_train: int) -> float:
    """J_FW = tr(U⁻¹T) / n (KS Eq. 26): what J_W tends to, for n points drawn from `p_train`.

    It equals ∫ h p_te² / p_tr dx / n, and is `inf` where that integral diverges.

    Parameters
    ----------
    p_test, p_train : scipy.stats distribution
    basis : callable
    n_train : int

    Notes
    -----
    The integrand is followed outward, and in toward each end of the support and each sharp
    peak, for as long as floating point can evaluate it. It diverges if it has not begun to die
    away by then. So a finite value on the very brink of divergence is reported as infinite, and
    growth that sets in only after `p_train` or the basis has underflowed is missed. With several
    inputs it is followed along the narrowest axis of `p_train` and along a few other rays, and
    the value has the accuracy of `densities.quadrature`, or less near the brink.

    Examples
    --------
    >>> from scipy import stats
    >>> from palice_lab import Polynomial
    >>> from palice_lab.criteria import j_fw
    >>> round(j_fw(stats.norm(0, 1), Polynomial(2), stats.norm(0, 1), 100), 9)
    0.03
    >>> j_fw(stats.norm(0, 1), Polynomial(2), stats.norm(0, 0.7), 100)
    inf
    """
    n_train = as_count(n_train, "n_train")
    population = Population(p_test, basis)
    return population.weighted_leverage(population.covering(p_train)) / n_train


def t_matrix(p_test: Any, basis: Basis, p_train: Any) -> Floats:
    """T, the mean of w φφᵀ under `p_test` (KS appendix A.5), shape (t, t).

    σ² tr(U⁻¹T) / n is the variance of IWLS for large n. If it is infinite (see `j_fw`), every
    entry is `inf`.

    Parameters
    ----------
    p_test, p_train : scipy.stats distribution
    basis : callable

    Examples
    --------
    >>> from scipy import stats
    >>> from palice_lab import Polynomial
    >>> from palice_lab.criteria import t_matrix
    >>> t_matrix(stats.uniform(0, 1), Polynomial(1), stats.uniform(0, 6)).round(6)
    array([[6., 3.],
           [3., 2.]])
    """
    population = Population(p_test, basis)
    return population.weighted_moment(population.covering(p_train), basis)


def s_matrix(
    p_test: Any, basis: Basis, p_train: Any, target: Callable[[Floats], ArrayLike]
) -> Floats:
    """S, the mean of (δr)² w φφᵀ under `p_test` (KS appendix A.5), shape (t, t).

    tr(U⁻¹S) / n is the squared bias of IWLS for large n. If it is infinite, every entry is
    `inf`. S needs the true function `target`, so it can explain a design but not choose one.

    Parameters
    ----------
    p_test, p_train : scipy.stats distribution
    basis : callable
    target : callable

    Examples
    --------
    >>> from scipy import stats
    >>> from palice_lab import Polynomial
    >>> from palice_lab.criteria import s_matrix
    >>> s_matrix(stats.norm(0, 1), Polynomial(0), stats.norm(0, 1), lambda x: 3 * x).round(6)
    array([[9.]])
    """
    population = Population(p_test, basis)
    best = decompose(target, basis, p_test).best_in_model.coefficients

    def scaled(x: Floats) -> Floats:  # unchecked, since far out it may overflow
        features = np.asarray(values_of(basis, x.copy()), dtype=float)
        residual = np.ravel(target(population.test.natural(x))) - features @ best
        return features * residual[:, None]

    return population.weighted_moment(population.covering(p_train), scaled)


def eisd_gain(reach: Floats, variance: Floats) -> Floats:
    """How far measuring each row would lower the EISD (Sung Eq. 4.8), in noise variances.

    With C the posterior covariance in units of the noise variance, it is mean_i C_ij² / (1 + C_jj).

    Parameters
    ----------
    reach : ndarray, shape (N,)
        For each row j, the mean of C_ij² over the inputs i where predictions matter.
    variance : ndarray, shape (N,)
        C_jj.

    Examples
    --------
    >>> import numpy as np
    >>> from palice_lab.criteria import eisd_gain
    >>> eisd_gain(np.array([9.0]), np.array([3.0]))  # one input: its variance falls from 3 to 3/4
    array([2.25])
    """
    return reach / (1 + variance)
