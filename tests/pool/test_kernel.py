"""Kernel EISD's picks, against conditioning a dense covariance by brute force."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from palice_lab import Polynomial, pool
from palice_lab.pool import KernelLearner, _exchange, _kernel

LINE = Polynomial(1)
X = np.random.default_rng(0).lognormal(sigma=0.5, size=(40, 3))
Y = np.exp(np.sin(2 * X[:, 0]) + X[:, 1] + np.random.default_rng(1).normal(0, 0.1, 40))
KNOWN = list(range(20, 32))


def dense_eisd(x, known=(), labels=None, target=None):
    """A function from further rows to the weighted variance that is left at the target."""
    learner = KernelLearner.from_pool(x, LINE)
    model = learner._steering(np.array(known, dtype=int), labels)
    kernel, at, importance = learner._outlook(model, target)
    points = learner.columns(x) + at
    prior, noises = kernel(points, points), kernel.noise(points)

    def eisd(rows):
        c = prior
        for row in [*known, *rows]:
            c = c - np.outer(c[row], c[row]) / (c[row, row] + noises[row])
        return np.diag(c)[len(x) :] @ importance

    return eisd


@pytest.mark.parametrize("labels", [None, Y[KNOWN]], ids=["blind", "steered"])
@pytest.mark.parametrize("target", [None, X[:5] * 1.1], ids=["pool", "target"])
def test_picks_and_expected_errors_are_those_of_the_dense_model(labels, target):
    eisd, closed = dense_eisd(X, KNOWN, labels, target), [0, 1, 2]

    def best_beside(rows):
        others = sorted(set(range(40)) - {*KNOWN, *closed, *rows})
        return min(others, key=lambda row: eisd([*rows, row]))

    picks = []
    for _ in range(5):
        picks.append(best_beside(picks))
    for place in range(5):
        picks[place] = best_beside(picks[:place] + picks[place + 1 :])
    options = {"measured": KNOWN, "labels": labels, "target": target}
    design = pool.kernel_eisd(X, LINE, 5, unavailable=closed, rng=0, **options)
    assert_array_equal(design.indices, KNOWN + picks)
    designs = [[], picks, KNOWN[:2]]  # the last measures two rows again
    found = design.learner.expected_error(designs, **options)
    assert_allclose(found, [eisd(rows) for rows in designs], rtol=1e-6)
    assert design.learner.expected_error(picks, **options) == found[1]


def test_shortlists_and_a_low_rank_cost_little(monkeypatch):
    x = np.random.default_rng(0).normal(size=(300, 4))
    full = pool.kernel_eisd(x, LINE, 20, rng=0)
    monkeypatch.setattr(_exchange, "_PICKS_PER_SHORTLIST", 8)
    for name, value in {"_FEWEST_LANDMARKS": 1, "_SHORTLIST": 100}.items():
        monkeypatch.setattr(_kernel, name, value)
    steps = []
    rows = pool.kernel_eisd(x, LINE, 20, progress=steps.append, rng=0).indices
    assert steps == [8, 8, 4]
    best, short, drawn = full.learner.expected_error([full.indices, rows, np.arange(20)])
    assert best < short < 1.15 * best < drawn


def test_a_first_batch_in_one_column_leaves_no_gap():
    x = np.sort(pool.kernel_eisd(np.linspace(0, 1, 200), LINE, 20, rng=0).x)
    assert np.diff([0, *x, 1]).max() < 1.5 / 20


def test_labels_that_grow_by_factors_draw_the_picks_to_where_they_are_large():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (200, 2))
    y = np.exp(2 * x[:, 0] + rng.normal(0, 0.1, 200))
    first = pool.kernel_eisd(x, LINE, 20, rng=0).indices
    blind, rising, falling = (
        pool.kernel_eisd(x, LINE, 10, measured=first, labels=labels, rng=0).x[20:, 0].mean()
        for labels in (None, y[first], 1 / y[first])
    )
    assert falling < -0.5 < blind < 0.5 < rising


def test_labels_are_paired_by_their_index_and_may_have_gaps():
    frame = pd.DataFrame(X, index=np.arange(40) + 100)
    labels = pd.Series(Y, index=frame.index).iloc[KNOWN].mask(lambda y: y.index == 125)

    def picks(labels):
        return pool.kernel_eisd(frame, LINE, 6, measured=KNOWN, labels=labels, rng=0).indices

    assert_array_equal(picks(labels[::-1]), picks(labels.tolist()))
    assert_array_equal(picks([np.nan] * 12), picks(None))
    assert_array_equal(picks([3.0] * 12), picks(None))
    assert set(picks(labels)) != set(picks(None))


def with_gap(gap):
    return [gap, *Y[KNOWN[1:]]]


@pytest.mark.parametrize(
    "labels",
    [
        with_gap(None),
        with_gap(pd.NA),
        np.array(with_gap(pd.NA)),
        pd.Series(with_gap(pd.NA), dtype="Float64"),
        pd.Series(with_gap(None), dtype=object),
        pd.DataFrame({"y": with_gap(pd.NA)}),
        pd.array(with_gap(pd.NA)),
        np.ma.masked_equal(with_gap(-999), -999),
    ],
)
def test_any_gap_marks_a_pending_label_as_nan_does(labels):
    def error_left(labels):
        return learner.expected_error([], measured=KNOWN, labels=labels)

    learner = pool.KernelLearner.from_pool(X, LINE)
    before = repr(labels)
    assert error_left(labels) == pytest.approx(error_left(with_gap(np.nan)), rel=1e-9)
    assert repr(labels) == before


def test_labels_whose_index_does_not_match_warn_once():
    labels = pd.Series(Y[:4], index=[30, 31, 32, 33])
    with pytest.warns(UserWarning, match="taken by position") as warned:
        pool.kernel_eisd(pd.DataFrame(X), LINE, 1, measured=[4, 5, 6, 7], labels=labels, rng=0)
    assert len(warned) == 1


def test_rows_may_come_as_objects_and_designs_from_a_generator():
    learner = pool.KernelLearner.from_pool(X, LINE)
    designs = [[0, 1], [2, 3]]
    expected = learner.expected_error(designs)
    assert_array_equal(learner.expected_error(np.array(designs, dtype=object)), expected)
    assert_array_equal(learner.expected_error(iter(designs)), expected)


def test_a_fitted_model_steers_as_its_labels_do():
    model = KernelLearner.from_pool(X, LINE).fit(X[KNOWN], Y[KNOWN])
    designs = [
        pool.kernel_eisd(X, LINE, 6, measured=KNOWN, labels=y, rng=0) for y in (model, Y[KNOWN])
    ]
    assert_array_equal(designs[0].indices, designs[1].indices)


def test_a_rare_category_is_found_in_a_large_pool():
    x = np.random.default_rng(0).normal(size=(10_000, 3))
    x[:, 2] = np.arange(10_000) < 3
    assert pool.kernel_eisd(x, LINE, 4, target=x[:3], rng=0).indices.min() < 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": [1.0]}, "labels has 1 values, but measured has 0 rows"),
        ({"measured": [0, 1], "labels": Y}, "labels has 40 values, but measured has 2 rows"),
        ({"measured": [0, 1], "labels": [1, np.inf]}, "labels holds infinity"),
        ({"measured": [0, 1], "labels": [1, "high"]}, "labels holds 'high' at row 1"),
        ({"target": X[:, :2]}, "target has 2 columns"),
        ({"target": X[:0]}, "target is empty"),
        ({"target": X[:, 0] > 1}, "target has 1 columns"),
        ({"progress": True}, "progress is True"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        pool.kernel_eisd(X, LINE, 5, **options)


def test_the_limit_on_labels():
    x = np.arange(10_001.0)
    with pytest.raises(ValueError, match="10,001 labels are above the limit of 10,000"):
        pool.kernel_eisd(x, LINE, 10_000, measured=[0])
    with pytest.raises(ValueError, match="10,001 labels are above the limit of 10,000"):
        KernelLearner.from_pool(x, LINE).fit(x, x)
