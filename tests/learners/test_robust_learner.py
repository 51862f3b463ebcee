"""The robust learner, against the same Bayesian model written with dense N × N matrices."""

import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, special

from palice_lab import Polynomial, least_squares, pool
from palice_lab.learners import _gaussian, _robust, _robust_fit
from palice_lab.pool import RobustLearner

from .dense_robust import LINE, X, dense_kernel, projector

Y = np.sin(2 * X[:, 0]) + X[:, 1] + np.random.default_rng(1).normal(0, 0.2, 40)


def test_fit_is_the_dense_posterior_mean_averaged_over_the_priors(monkeypatch):
    rows, n = np.arange(15), 15
    contrasts = linalg.null_space(np.ones((1, n)))  # what a flat prior on the offset leaves
    log_weights, means = [], []
    for length in _robust._LENGTHS:
        residual = dense_kernel(X, length)
        residual /= np.trace(contrasts.T @ residual[:n, :n] @ contrasts) / n
        model = projector(X) * 40 / 3
        for a, b in itertools.product(
            _robust_fit._RESIDUAL_VARIANCES, _robust_fit._MODEL_VARIANCES
        ):
            prior = a * residual + b * model
            covariance = contrasts.T @ (prior[:n, :n] + np.eye(n)) @ contrasts
            alpha = contrasts @ np.linalg.solve(covariance, contrasts.T @ Y[rows])
            mean = prior[:, rows] @ alpha
            means.append(mean + np.mean(Y[rows] - mean[rows]))
            log_weights.append(
                -np.linalg.slogdet(covariance)[1] / 2
                - (n - 1) / 2 * np.log(Y[rows] @ alpha)
                + _robust_fit._CONCENTRATION * np.log(a * b / (1 + a + b) ** 3)
            )
    expected = projector(X) @ (special.softmax(log_weights) @ means)
    learner = RobustLearner.from_pool(X, LINE)
    assert_allclose(learner.fit(X[rows], Y[rows]).predict(X), expected, atol=1e-3)
    monkeypatch.setattr(_gaussian, "_EXPLAINED", 1e-14)  # the rest is the dropped landmarks
    assert_allclose(learner.fit(X[rows], Y[rows]).predict(X), expected, atol=1e-5)


def test_the_learner_is_rebuilt_from_the_pool_and_ignores_units_and_order():
    design = pool.robust_eisd(X, Polynomial(2), 15, rng=0)
    expected = design.fit(Y[design.indices]).predict(X)
    x, rows = X * [1e-6, -1e6] + [0, 3e6], design.indices[::-1]
    assert_array_equal(pool.robust_eisd(x, Polynomial(2), 15, rng=0).indices, design.indices)
    model = RobustLearner.from_pool(x, Polynomial(2)).fit(x[rows], 1e9 * Y[rows] + 1e12)
    assert_allclose((model.predict(x) - 1e12) / 1e9, expected, atol=1e-7)


@pytest.mark.parametrize("coefficients", [[2, -1, 0.5], [7, 0, 0], [0, 0, 0]])
def test_labels_in_the_model_are_fitted_exactly(coefficients):
    design = pool.robust_eisd(X, LINE, 8, rng=0)
    assert_allclose(design.fit(LINE(design.x) @ coefficients).coefficients, coefficients, atol=1e-7)


@pytest.mark.parametrize("n_labels", [60, 900])  # the whole kernel, and a low-rank one
def test_the_learner_undoes_a_lopsided_choice_of_rows(n_labels):
    x = np.linspace(-1, 1, 2000)
    rng = np.random.default_rng(0)
    at = np.cos(np.pi * rng.beta(0.5, 1, n_labels))
    y = at**3 + rng.normal(0, 0.01, n_labels)
    best = least_squares.fit(x, x**3, LINE).coefficients
    assert_allclose(RobustLearner.from_pool(x, LINE).fit(at, y).coefficients, best, atol=0.01)
    assert np.abs(least_squares.fit(at, y, LINE).coefficients - best).max() > 0.1


def test_it_all_but_ignores_very_noisy_labels():
    x = np.random.default_rng(0).uniform(-1, 1, 120)
    learner = RobustLearner.from_pool(x, Polynomial(2))
    std = np.where(np.arange(40) < 4, 100, 0.01)
    y = x[:40] ** 2 + std * np.random.default_rng(0).standard_normal(40)
    assert_allclose(learner.fit(x[:40], y, noise=std).coefficients, [0, 0, 1], atol=0.02)
    with pytest.raises(ValueError, match="weights are unequal"):
        learner.fit(x[:40], y, weights=std, noise=std)


def test_refusals():
    learner = RobustLearner.from_pool(pd.DataFrame(X, columns=["a", "b"]), LINE)
    with pytest.raises(ValueError, match="weights are unequal"):
        learner.fit(X, Y, weights=X[:, 0])
    with pytest.raises(ValueError, match="same columns in the same order"):
        learner.fit(pd.DataFrame(X, columns=["b", "a"]), Y)
    with pytest.raises(ValueError, match="x holds None at row 0"):
        learner.fit([[None, 1], [2, 3]], [1, 2], noise=lambda x: 2 * x[:, 0])
