"""The robust learner's covariance, against a Gaussian process with every matrix written out."""

from unittest import mock

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from palice_lab import Polynomial, estimate, pool
from palice_lab.learners import _robust, _robust_doubt, _robust_fit

LINE = Polynomial(1)
LENGTH = 0.5
MODEL_VARIANCE = 50.0
RESIDUAL_VARIANCE = 3.0


@pytest.fixture
def one_prior(monkeypatch):
    monkeypatch.setattr(_robust, "_LENGTHS", (LENGTH,))
    monkeypatch.setattr(_robust_fit, "_MODEL_VARIANCES", np.array([MODEL_VARIANCE]))
    monkeypatch.setattr(_robust_fit, "_RESIDUAL_VARIANCES", np.array([RESIDUAL_VARIANCE]))
    monkeypatch.setattr(_robust_doubt, "_LEAST_SLACK", 1)  # every label has the common noise


def dense_covariance(x, rows, y, noise, aim):
    """Of the best plane over the rows `aim`. The pool is the first `len(noise)` rows of x."""
    in_pool = x[: len(noise)]
    u = x / (in_pool.std(axis=0) * np.sqrt(2 * x.shape[1]))
    kernel = 1 / (1 + cdist(u, u, "sqeuclidean") / LENGTH**2)
    variances = (noise[rows] / np.exp(np.log(noise[rows]).mean())) ** 2
    shares = 1 / variances / np.sum(1 / variances)
    a = RESIDUAL_VARIANCE / (1 - shares @ kernel[np.ix_(rows, rows)] @ shares)
    phi = LINE(x)
    second_moment = LINE(in_pool).T @ LINE(in_pool) / len(in_pool)
    model = MODEL_VARIANCE / phi.shape[1] * phi @ np.linalg.solve(second_moment, phi.T)
    prior = 1e7 + model + a * kernel
    inverse = np.linalg.inv(prior[np.ix_(rows, rows)] + np.diag(variances))
    between = prior[np.ix_(aim, rows)]
    gain = np.linalg.solve(prior[np.ix_(rows, rows)] + np.diag(variances), between.T)
    posterior = prior[np.ix_(aim, aim)] - between @ gain
    projection = np.linalg.pinv(phi[aim])
    return y @ inverse @ y / (len(y) - 1) * projection @ posterior @ projection.T


@pytest.mark.usefixtures("one_prior")
@pytest.mark.parametrize(
    ("n_pool", "is_told", "is_aimed", "tolerance"),
    [
        (150, False, False, 1e-4),
        (150, True, False, 1e-4),
        (150, True, True, 1e-3),
        (2000, False, False, 0.03),
    ],
)
def test_one_prior_gives_the_posterior_of_its_process(n_pool, is_told, is_aimed, tolerance):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(n_pool + 40, 2)) * [1, 5]
    x[n_pool:] += 1
    noise = rng.uniform(0.2, 1, n_pool) if is_told else np.ones(n_pool)
    options = {"noise": noise} if is_told else {}
    aim = np.arange(n_pool)
    if is_aimed:
        options["target"] = x[n_pool:]
        aim = np.arange(n_pool, len(x))
    design = pool.robust_eisd(x[:n_pool], LINE, 15, rng=0, **options)
    y = np.sin(design.x[:, 0]) + rng.normal(size=15)

    found = estimate.coefficients(design, y, x[:n_pool])
    expected = dense_covariance(x, design.indices, y, noise, aim)
    errors = np.sqrt(np.diag(expected))
    assert_allclose((found.covariance - expected) / np.outer(errors, errors), 0, atol=tolerance)
    assert any("over the target" in note for note in found.notes) == is_aimed
    assert any("little noise" in note for note in found.notes) == is_told


def test_it_corrects_the_rows_of_a_method_that_trusts_a_wrong_model():
    rng = np.random.default_rng(0)
    x = rng.normal(size=200)
    best = np.polyfit(x, x**3, 1)[::-1]
    trusting = pool.eisd(x, LINE, 60, rng=0)
    robust = trusting.with_learner(pool.RobustLearner.from_pool(x, LINE))
    held = {trusting: [], robust: []}
    for _ in range(12):
        y = trusting.x**3 + 0.5 * rng.normal(size=60)
        for design, record in held.items():
            found = estimate.coefficients(design, y, x)
            record.append(found.lower[1] < best[1] < found.upper[1])
    assert np.mean(held[trusting]) < 0.2
    assert np.mean(held[robust]) >= 0.75


def test_noisy_ends_widen_the_slope_as_they_do_for_least_squares():
    rng = np.random.default_rng(0)
    x = np.linspace(-1, 1, 200)
    design = pool.passive(x, LINE, 100, rng=0).with_learner(pool.RobustLearner.from_pool(x, LINE))
    noise = np.where(np.abs(design.x) > 0.8, 1, 0.1)
    trials = [5 * design.x + noise * rng.normal(size=100) for _ in range(6)]
    stated = [estimate.coefficients(design, y, x).standard_error[1] for y in trials]
    matrix = np.linalg.pinv(LINE(design.x[:, None]))
    assert_allclose(np.mean(stated), np.linalg.norm(matrix[1] * noise), rtol=0.2)


def test_stated_noise_costs_only_one_more_fit():
    x = np.linspace(-1, 1, 50)
    design = pool.robust_eisd(x, LINE, 10, noise=2 + x, rng=0)
    fit = pool.RobustLearner.fit
    with mock.patch.object(pool.RobustLearner, "fit", autospec=True, side_effect=fit) as counted:
        estimate.coefficients(design, design.x**2, x)
    assert counted.call_count == 2


def test_intervals_allow_for_stated_noise_that_is_really_the_models_error():
    x = np.linspace(-1, 1, 300)
    truth = np.where(x > 0.6, 2.0, 0.0)
    wanted = np.polyfit(x, truth, 1)[::-1]
    design = pool.robust_eisd(x, LINE, 20, noise=np.where(x > 0, 0.4, 0.1), rng=0)
    n_held = 0
    for seed in range(10):
        y = truth[design.indices] + design.noise * np.random.default_rng(seed).normal(size=20)
        found = estimate.coefficients(design, y, x)
        aware = design.fit(y).coefficients
        blind = design.learner.fit(design.x, y).coefficients
        assert np.all(found.upper - aware > 1.7 * np.hypot(found.standard_error, aware - blind))
        n_held += np.sum((found.lower < wanted) & (wanted < found.upper))
    assert n_held >= 16
