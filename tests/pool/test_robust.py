"""Robust EISD, against the same Bayesian model written with dense N × N matrices."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

from palice_lab import RankWarning, pool
from palice_lab.pool import _exchange, _robust

from ..learners.dense_robust import LINE, X, dense_kernel, projector


def dense_eisd(x, rows):
    """The posterior variance of the best line, averaged over the pool."""
    best = len(x) * _robust._MODEL_VARIANCE * projector(x)
    rest = np.eye(len(x)) - projector(x)
    labels = best + rest @ dense_kernel(x, _robust._LENGTH) @ rest + np.eye(len(x))
    explained = best[:, rows] @ np.linalg.solve(labels[np.ix_(rows, rows)], best[rows])
    return np.trace(best - explained) / len(x)


def test_picks_are_those_of_the_dense_model():
    known, closed = [7, 3], [0, 1, 2]

    def best_beside(rows):
        others = sorted(set(range(40)) - {*known, *closed, *rows})
        return min(others, key=lambda row: dense_eisd(X, [*known, *rows, row]))

    picks = []
    for _ in range(8):
        picks.append(best_beside(picks))
    greedy = list(picks)
    for place in range(8):
        picks[place] = best_beside(picks[:place] + picks[place + 1 :])
    design = pool.robust_eisd(X, LINE, 8, measured=known, unavailable=closed, rng=0)
    assert_array_equal(design.indices, known + picks)
    assert dense_eisd(X, known + picks) < dense_eisd(X, known + greedy)


def test_shortlists_and_a_low_rank_cost_little(monkeypatch):
    x = np.random.default_rng(0).normal(size=(300, 2))
    full = dense_eisd(x, pool.robust_eisd(x, LINE, 20, rng=0).indices)
    monkeypatch.setattr(_exchange, "_PICKS_PER_SHORTLIST", 8)
    for name, value in {"_LANDMARKS": 40, "_SHORTLIST": 100}.items():
        monkeypatch.setattr(_robust, name, value)
    steps = []
    rows = pool.robust_eisd(x, LINE, 20, progress=steps.append, rng=0).indices
    assert steps == [8, 8, 4]
    assert len(set(rows)) == 20
    assert full < dense_eisd(x, rows) < 1.15 * full


def test_the_smallest_budget_finds_every_rare_category_in_a_large_pool():
    x = np.zeros((30_000, 6))
    x[:, 0] = np.random.default_rng(0).normal(size=len(x))
    x[np.arange(5), np.arange(1, 6)] = 1
    assert set(pool.robust_eisd(x, LINE, 7, rng=0).indices) >= set(range(5))


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::palice_lab.RankWarning")
@settings(max_examples=25)
@given(
    arrays(float, st.tuples(st.integers(4, 12), st.just(3)), elements=st.sampled_from([0, 1, 1e4])),
    st.data(),
)
def test_repeated_rows_and_constant_columns_give_a_sane_fit(x, data):
    n_train = data.draw(st.integers(4, len(x)))
    design = pool.robust_eisd(x, LINE, n_train, rng=0)
    assert len(set(design.indices)) == n_train
    assert np.linalg.matrix_rank(LINE(design.x)) == np.linalg.matrix_rank(LINE(x))
    y = data.draw(arrays(float, n_train, elements=st.sampled_from([-1, 0, 1])))
    assert np.abs(design.fit(y).predict(x)).max() < 10
    assert_allclose(design.learner.fit(x[:1], [5]).predict(x), 5)


def test_an_unavailable_category_warns():
    x = np.column_stack([X, np.arange(40) < 2])
    with pytest.warns(RankWarning, match="rest on the prior"):
        design = pool.robust_eisd(x, LINE, 10, unavailable=[0, 1], rng=0)
    assert min(design.indices) >= 2


def test_refusals():
    with pytest.raises(ValueError, match="100,001 labels are above the limit"):
        pool.robust_eisd(np.arange(100_001), LINE, 100_001)
    with pytest.raises(ValueError, match="only 38 of the 40 rows"):
        pool.robust_eisd(X, LINE, 39, measured=[0], unavailable=[0, 1])
    with pytest.raises(ValueError, match="progress is True"):
        pool.robust_eisd(X, LINE, 5, progress=True)
