import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from palice_lab import Polynomial, RankWarning, inclusion, pool

X = np.random.default_rng(0).normal(0.2, 0.4, size=200)
FEATURES = np.vander(X, 3, increasing=True)
U = FEATURES.T @ FEATURES / len(X)
LEVERAGE = np.sum(FEATURES @ np.linalg.inv(U) * FEATURES, axis=1)
RARE_CATEGORIES = np.vstack([np.eye(3), np.zeros((97, 3))])


def papers_matrix(design, ridge=0.0):
    features = FEATURES[design.indices]
    weighted = features.T * design.weights / design.weights.mean()
    return np.linalg.inv(weighted @ features + ridge * np.eye(3)) @ weighted


@pytest.mark.parametrize("method", [pool.palice, pool.fv_w, pool.cv_o])
@pytest.mark.parametrize("ridge", [0.0, 0.5])
def test_the_draw_that_was_scored_is_the_one_kept_and_fitted(method, ridge):
    design = method(X, Polynomial(2), 30, ridge=ridge, rng=0)
    matrix = papers_matrix(design, ridge)
    assert design.search.scores.min() == pytest.approx(np.trace(U @ matrix @ matrix.T), rel=1e-10)
    assert_allclose(design.fit(np.exp(design.x)).coefficients, matrix @ np.exp(design.x))


@pytest.mark.parametrize("kind", ["exact", "approximate", "proportional"])
def test_weights_are_one_over_the_inclusion_probability_at_the_best_lambda(kind):
    design = pool.palice(X, Polynomial(2), 80, inclusion=kind, rng=0)
    pi = getattr(inclusion, kind)(LEVERAGE**design.search.best, 80)
    assert_allclose(design.search.candidates, np.linspace(0, 1, 21))
    assert_allclose(design.inclusion, pi, rtol=1e-9)
    assert_allclose(design.weights, 1 / pi[design.indices], rtol=1e-9)


def test_monte_carlo_weighs_the_same_rows_nearly_as_exact_does():
    exact = pool.fv_w(X, Polynomial(2), 80, rng=3)
    simulated = pool.fv_w(X, Polynomial(2), 80, inclusion="monte_carlo", rng=3)
    assert_array_equal(simulated.indices, exact.indices)
    assert_allclose(simulated.weights, exact.weights, rtol=0.06)


def test_a_row_that_no_simulation_drew_counts_as_drawn_once():
    design = pool.fv_w(X, Polynomial(2), 5, inclusion="monte_carlo", n_repeats=3, rng=0)
    never = design.inclusion[design.indices] == 0
    assert never.any()
    assert_allclose(design.weights[never], 3)


def test_rows_are_drawn_with_the_stated_probabilities():
    x = pool.Pool(X[:12], Polynomial(2))
    designs = [pool.fv_w(x, x.basis, 6, inclusion="proportional", rng=s) for s in range(1500)]
    counts = np.bincount(np.concatenate([design.indices for design in designs]))
    assert_allclose(counts / 1500, pool.fv_w(X[:12], Polynomial(2), 6, rng=0).inclusion, atol=0.04)


@pytest.mark.parametrize("method", [pool.palice, pool.fv_w, pool.cv_o])
def test_a_search_never_misses_a_rare_category(method):
    for seed in range(5):
        assert {0, 1, 2} <= set(method(RARE_CATEGORIES, Polynomial(1), 8, rng=seed).indices)


def test_a_search_that_cannot_succeed_stops_with_the_remedy():
    with pytest.raises(ValueError, match=r"no draw .* determined the model.*Raise n_train"):
        pool.palice(RARE_CATEGORIES, Polynomial(1), 4, lambdas=[0], rng=0)


def test_passive_stays_uniform_and_warns_exactly_when_it_misses_the_rare_row():
    counts, x = np.zeros(10), pool.Pool([1] + [0] * 9, Polynomial(1))
    for seed in range(600):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", RankWarning)
            rows = pool.passive(x, x.basis, 3, rng=seed).indices
        assert bool(caught) == (0 not in rows)
        counts[rows] += 1
    assert stats.chisquare(counts).pvalue > 0.01


def test_rows_of_zero_leverage_are_drawn_only_at_lambda_zero():
    x = [0, 0, 0, 1, 2]
    assert set(pool.fv_w(x, lambda x: x, 2, rng=0).indices) == {3, 4}
    assert pool.palice(x, lambda x: x, 4, rng=0).search.best == 0
    with pytest.raises(ValueError, match="the basis is 0 at all but 2 rows"):
        pool.fv_w(x, lambda x: x, 4, rng=0)


def test_a_huge_lambda_takes_the_highest_leverages_without_overflow():
    design = pool.palice(X, Polynomial(2), 10, lambdas=[5000], rng=0)
    assert set(design.indices) == set(np.argsort(LEVERAGE)[-10:])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"inclusion": "Exact"}, "inclusion is 'Exact'. Pass one of"),
        ({"lambdas": []}, "lambdas has shape"),
        ({"lambdas": [0, -1]}, r"lambdas\[1\] is -1"),
        ({"n_repeats": 0}, "n_repeats is 0"),
        ({"ridge": np.nan}, "ridge is nan"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        pool.palice(X, Polynomial(1), 5, **options)
