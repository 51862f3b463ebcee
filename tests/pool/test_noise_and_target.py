"""`noise=` and `target=`, against dense formulas, enumeration and invariances."""

from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LinearRegression

from palice_lab import Polynomial, estimate, pool, studies
from palice_lab.criteria import leverage
from palice_lab.decomposition import decompose
from palice_lab.least_squares import fit

LINE, QUADRATIC = Polynomial(1), Polynomial(2)
X = np.random.default_rng(0).uniform(-1, 1, 120)
STD = np.where(X < 0, 0.1, 1.0)
Y = 1 - X + X**2 + STD * np.random.default_rng(1).standard_normal(len(X))
with_noise = pytest.mark.parametrize("method", [pool.eisd, pool.robust_eisd, pool.pivotal])
with_target = pytest.mark.parametrize("method", [pool.eisd, pool.robust_eisd])


def eisd_of(rows, std, target=X):
    features, at = QUADRATIC(X[list(rows)]) / std[list(rows), None], QUADRATIC(target)
    return np.trace(at @ np.linalg.solve(features.T @ features, at.T)) / len(at)


@pytest.mark.parametrize("seed", range(6))
def test_each_pick_lowers_the_weighted_eisd_most(seed):
    std = 10 ** np.random.default_rng(seed).uniform(-seed / 2, 0, len(X))
    rows = pool.eisd(X, QUADRATIC, 10, noise=std, measured=[0, 1, 2], unavailable=[3]).indices
    for n in range(3, 13):
        others = set(range(len(X))) - {*rows[:n], 3}
        least = min(eisd_of([*rows[:n], row], std) for row in others)
        assert eisd_of(rows[: n + 1], std) == pytest.approx(least, rel=1e-6)


@pytest.mark.parametrize("seed", range(6))
def test_aimed_rows_are_close_to_the_best_of_all(seed):
    rng = np.random.default_rng(seed)
    std, target = rng.uniform(0.5, 2, len(X)), rng.normal(rng.uniform(-1, 1), 0.2, 30)
    rows = pool.eisd(X[:14], QUADRATIC, 4, noise=std[:14], target=target, rng=0).indices
    least = min(eisd_of(each, std, target) for each in combinations(range(14), 4))
    assert eisd_of(rows, std, target) < 1.2 * least


@pytest.mark.parametrize("seed", range(30))
def test_aimed_rows_determine_the_model_at_any_spread_of_noise(seed):
    rng = np.random.default_rng(seed)
    std, target = 10 ** rng.uniform(-(seed % 7), 0, len(X)), rng.uniform(-2, 2, 1 + seed % 4)
    rows = pool.eisd(X, Polynomial(4), 5 + seed % 3, noise=std, target=target, rng=0).indices
    assert len(set(rows)) == 5 + seed % 3
    assert pool.Pool(X, Polynomial(4)).is_determined_by(rows)


@with_noise
def test_only_the_ratios_matter_and_equal_noise_changes_nothing(method):
    def outcome(**options):
        design = method(X, QUADRATIC, 12, rng=0, **options)
        return np.r_[design.indices, design.fit(Y[design.indices]).coefficients]

    assert_allclose(outcome(noise=1e9 * STD), outcome(noise=STD), rtol=1e-6)
    assert_allclose(outcome(noise=0.3), outcome(), rtol=1e-6)
    assert_allclose(outcome(noise=lambda x: np.where(x < 0, 0.1, 1)), outcome(noise=STD))


@with_noise
@pytest.mark.parametrize("kind", [pd.Series, lambda x, index: pd.DataFrame({"a": x}, index)])
def test_a_series_is_paired_by_its_index(method, kind):
    names = [f"row {i}" for i in range(len(X))]
    shuffled = pd.Series(STD, names).sample(frac=1, random_state=0)
    design = method(kind(X, index=names), LINE, 8, noise=shuffled, measured=[5], rng=0)
    assert_array_equal(design.indices, method(X, LINE, 8, noise=STD, measured=[5], rng=0).indices)
    assert_array_equal(design.noise, STD[design.indices])


@with_target
def test_the_weights_are_the_precisions_and_reach_any_learner(method):
    design = method(X, LINE, 70, noise=STD, rng=0)
    y, std = Y[design.indices], STD[design.indices]
    assert_allclose(design.weights, std**-2)
    model = design.with_learner(LinearRegression()).fit(y)
    assert_allclose(model.predict(X), np.polyval(np.polyfit(design.x, y, 1, w=1 / std), X))


@with_noise
def test_the_robust_learner_gets_the_noise_of_any_design(method):
    design = method(X, QUADRATIC, 70, noise=STD, rng=0)
    learner, y = pool.RobustLearner.from_pool(X, QUADRATIC), Y[design.indices]
    found = design.with_learner(learner).fit(y).coefficients
    assert_allclose(found, learner.fit(design.x, y, noise=design.noise).coefficients)
    assert not np.allclose(found, learner.fit(design.x, y).coefficients, rtol=0.01)


def test_pivotal_draws_in_proportion_to_noise_and_still_gives_a_mean():
    design = pool.pivotal(X, QUADRATIC, 12, noise=STD, rng=0)
    size = STD * np.sqrt(leverage(X, QUADRATIC))
    assert_allclose(design.inclusion, 12 * size / size.sum())
    assert_allclose(design.weights, 1 / design.inclusion[design.indices])
    assert estimate.mean(design, 2 * design.x, X, predictions=2 * X).value == pytest.approx(
        2 * X.mean()
    )


def test_the_exact_variance_is_aitkens():
    design = pool.eisd(X, QUADRATIC, 9, noise=STD, rng=0)
    truth = decompose(np.square, QUADRATIC, X)
    by_row = pd.Series(STD)[design.indices].sort_index()
    for noise in (design.noise, by_row, lambda x: np.where(x < 0, 0.1, 1)):
        variance = truth.expected_error(design, noise).variance
        assert variance == pytest.approx(eisd_of(design.indices, STD))


def test_robust_eisd_fits_the_best_model_for_the_target():
    target = np.linspace(0.3, 0.9, 50)
    design = pool.robust_eisd(X, LINE, 15, target=target, rng=0)
    best = fit(target, target**3, LINE).coefficients
    assert_allclose(design.fit(design.x**3).coefficients, best, atol=0.01)
    assert np.mean(design.x > 0.2) > 0.9


@with_target
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("target", [[0.5], [0.5, 0.5, -0.2], [40.0]])
@pytest.mark.parametrize("n_train", [3, 8, len(X)])
def test_a_target_need_not_determine_the_model(method, target, n_train):
    design = method(X, QUADRATIC, n_train, target=target, rng=0)
    assert len(set(design.indices)) == n_train
    assert np.isfinite(design.fit(Y[design.indices]).coefficients).all()


@with_target
def test_the_pool_as_its_own_target_is_as_good_as_none(method):
    aimed = method(X, QUADRATIC, 12, target=X, rng=0).indices
    plain = method(X, QUADRATIC, 12, rng=0).indices
    assert eisd_of(aimed, np.ones(len(X))) < 1.03 * eisd_of(plain, np.ones(len(X)))


@with_target
def test_a_study_aims_them_only_if_asked(method):
    problem = studies.TableProblem(X, Y, LINE, n_pool=60, x_test=[0.5, 0.6], y_test=[1, 1])
    methods = {
        "default": method,
        "blind": partial(method, target=None),
        "aimed": partial(method, target=[0.5, 0.6]),
    }
    results = studies.run(problem, methods, [6], n_trials=1, progress=False)
    error = results.set_index("method").error
    assert error["default"] == error["blind"] != error["aimed"]


@with_noise
@pytest.mark.parametrize(
    ("noise", "message"),
    [
        (STD[:5], "noise has 5 values for 120"),
        (-STD, "noise is negative"),
        (STD * (X > 0), "above 0"),
        (STD**8, "within a factor"),
        (np.where(X > 0, np.nan, 1), "noise holds NaN"),
        ("sigma", "noise is 'sigma'"),
        (lambda x: x[:3], r"noise\(x\) has 3 values"),
    ],
)
def test_a_bad_noise_is_named(method, noise, message):
    assert pool.Traits.of(method).takes_noise
    with pytest.raises(ValueError, match=message):
        method(X, LINE, 5, noise=noise)


@with_target
def test_a_bad_target_is_named(method):
    with pytest.raises(ValueError, match="target has 2 columns"):
        method(X, LINE, 5, target=[[1, 2]])
    with pytest.raises(ValueError, match="0 at every point of target"):
        method(X, lambda x: x, 5, target=[0])
