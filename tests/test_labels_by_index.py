"""A Series of labels is paired with its rows by its index, wherever labels meet rows."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.linear_model import LinearRegression

from palice_lab import Design, Polynomial, criteria, least_squares, pool, population

X = np.random.default_rng(0).normal(size=20)
INDEXES = [pd.RangeIndex(20), pd.Index(range(540, 500, -2)), pd.Index([f"s{i}" for i in range(20)])]
ROWS = [17, 3, 11, 8, 5]
LINE = Polynomial(1)


def table(index):
    frame = pd.DataFrame({"x": X}, index=index)
    return frame, 1 + 2 * frame["x"]


@given(st.sampled_from(INDEXES), st.permutations(ROWS))
def test_the_order_of_a_series_does_not_matter(index, order):
    x, y = table(index)
    design, shuffled = Design.from_pool(x, LINE, ROWS), y.iloc[order]
    for model in [
        design.fit(shuffled),
        design.fit(shuffled.to_frame()),
        design.learner.fit(x.iloc[ROWS], shuffled),
        least_squares.fit(x.iloc[ROWS], shuffled, LINE),
        least_squares.fit(x.iloc[ROWS], shuffled, LINE, ridge=1e-12),
        pool.RobustLearner.from_pool(x, LINE).fit(x.iloc[ROWS], shuffled),
    ]:
        assert_allclose(model.coefficients, [1, 2], atol=0.02)


def test_weights_are_paired_by_index_too():
    x, y = table(INDEXES[2])
    weights = y.abs().iloc[sorted(ROWS)]
    assert_allclose(Design.from_pool(x, LINE, ROWS, weights=weights).weights, y.abs().iloc[ROWS])
    models = [
        least_squares.fit(x.iloc[ROWS], y.iloc[ROWS] ** 2, LINE, weights=each)
        for each in (weights, y.abs().to_numpy()[ROWS])
    ]
    assert_allclose(models[0].coefficients, models[1].coefficients)
    learner = Design.from_pool(x, LINE, ROWS).with_learner(LinearRegression()).learner
    model = learner.fit(x.iloc[ROWS], y.iloc[ROWS] ** 2, weights)
    assert_allclose(model.predict(x), models[1].predict(x))
    variance = criteria.j_w(x, LINE, x.iloc[ROWS], weights)
    assert variance == criteria.j_w(x, LINE, x.iloc[ROWS], y.abs().to_numpy()[ROWS])


def test_the_labels_of_a_first_stage_are_paired_by_index_too():
    x, y = table(INDEXES[2])
    y = y**2

    def scores(y_first):
        options = {"candidates": [stats.norm(0, 2)], "x_first": x, "y_first": y_first}
        return population.two_stage(stats.norm(), LINE, 5, **options).search.scores

    assert_allclose(scores(y.iloc[::-1]), scores(y.to_numpy()))


def test_positions_name_the_rows_of_an_array():
    y = table(INDEXES[0])[1]
    assert_allclose(Design.from_pool(X, LINE, ROWS).fit(y[sorted(ROWS)]).coefficients, [1, 2])


@pytest.mark.parametrize("pool_index", INDEXES)
@pytest.mark.parametrize("index", [None, list("abcde")])
def test_an_index_that_says_nothing_of_the_pool_leaves_the_order(pool_index, index):
    design = Design.from_pool(table(pool_index)[0], LINE, ROWS)
    with warnings.catch_warnings(action="error"):
        assert_allclose(design.fit(pd.Series(1 + 2 * X[ROWS], index=index)).coefficients, [1, 2])


def test_a_label_of_another_row_is_named():
    x, y = table(INDEXES[2])
    with pytest.raises(ValueError, match=r"does not match the rows.*'s6'"):
        Design.from_pool(x, LINE, ROWS).fit(y.iloc[[17, 3, 11, 8, 6]])


def test_labels_that_kept_an_older_numbering_go_by_position_with_a_warning():
    x, y = table(INDEXES[0])
    y.index = y.index[::-1]
    with pytest.warns(UserWarning, match="taken by position"):
        assert_allclose(Design.from_pool(x, LINE, ROWS).fit(y.iloc[ROWS]).coefficients, [1, 2])


@pytest.mark.parametrize(
    ("index", "rows"), [(INDEXES[0], [2, 0, 1]), (pd.Index([7, 7, 8, 9] * 5), [2, 1, 0])]
)
def test_an_index_that_can_be_read_in_two_ways_is_refused(index, rows):
    x, y = table(index)
    with pytest.raises(ValueError, match="more than one way"):
        Design.from_pool(x, LINE, rows).fit(y.iloc[:3])
