import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats

from palice_lab import Polynomial, RankWarning, criteria, pool
from palice_lab.estimate._draw import spread_draw
from palice_lab.pool._pivotal import _capped

X = np.random.default_rng(0).lognormal(size=(14, 2))


def test_sampled_frequencies_equal_the_stated_probabilities():
    rng, n_draws, x = np.random.default_rng(1), 2500, pool.Pool(X, Polynomial(1))
    designs = [pool.pivotal(x, x.basis, 6, lam=1, rng=rng) for _ in range(n_draws)]
    pi = designs[0].inclusion
    counts = np.bincount(np.concatenate([design.indices for design in designs]))
    assert pi.max() == 1 > 4 * pi.min()  # a capped row, and far from uniform
    low, high = stats.binom.interval(1 - 1e-4, n_draws, pi)
    assert np.all((low <= counts) & (counts <= high))


@pytest.mark.parametrize("lam", [0, 0.5, 1, 3])
def test_probabilities_are_the_capped_power_of_the_leverage(lam):
    design = pool.pivotal(X, Polynomial(1), 6, lam=lam, rng=0)
    bias = criteria.leverage(X, Polynomial(1)) ** lam
    c = optimize.brentq(lambda c: np.minimum(1, c * bias).sum() - 6, 0, 1e3)
    assert_allclose(design.inclusion, np.minimum(1, c * bias))
    assert_allclose(design.weights, 1 / design.inclusion[design.indices])


@given(st.lists(st.floats(-600, 600) | st.just(0.0), min_size=1, max_size=30), st.data())
def test_any_bias_gives_exactly_the_budget(log_bias, data):
    n_train = data.draw(st.integers(1, len(log_bias)))
    pi = _capped(np.array(log_bias), n_train)
    rng = np.random.default_rng(0)
    rows = spread_draw(pi, rng.integers(2, size=(len(pi), 2)).astype(float), rng)
    assert pi.sum() == pytest.approx(n_train)
    assert len(rows) == len(set(rows)) == n_train


def test_each_cluster_gets_exactly_its_share():
    rng = np.random.default_rng(0)
    cluster = rng.permutation(np.arange(80) % 4)
    x = cluster[:, None] * [10, -10, 10] + rng.normal(size=(80, 3))
    for seed in range(10):
        rows = pool.pivotal(x, Polynomial(0), 8, rng=seed).indices
        assert_array_equal(np.bincount(cluster[rows]), 2)


def test_measured_rows_stand_for_themselves_and_unavailable_ones_warn():
    with pytest.warns(UserWarning, match="No weight stands for the 2 unavailable"):
        design = pool.pivotal(X, Polynomial(1), 4, measured=[9, 2], unavailable=[0, 1], rng=0)
    assert_array_equal(design.indices[:2], [9, 2])
    assert_array_equal(design.inclusion[[9, 2, 0, 1]], [1, 1, 0, 0])
    assert design.inclusion.sum() == pytest.approx(len(set(design.indices))) == 6


def test_a_missed_category_warns():
    with pytest.warns(RankWarning, match="rare category"):
        pool.pivotal(np.arange(1000) == 0, Polynomial(1), 2, lam=0, rng=0)


def test_refusals():
    with pytest.raises(ValueError, match="lam is -1"):
        pool.pivotal(X, Polynomial(1), 4, lam=-1)
    with pytest.raises(ValueError, match="basis is 0 at all but 2"):
        pool.pivotal([0, 0, 1, 2], lambda x: x, 3)
