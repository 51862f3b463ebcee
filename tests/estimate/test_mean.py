import dataclasses
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from palice_lab import Design, Polynomial, estimate, pool, population

RNG = np.random.default_rng(0)
X = RNG.normal(size=(300, 2))
Y = 10 + 3 * X[:, 0] + np.sin(3 * X[:, 1]) + RNG.normal(size=300)
SPREAD = pool.pivotal(X, Polynomial(0), 40, rng=0)
WAYS = [{}, {"assisted": False}, {"predictions": 3 * X[:, 0]}]


def drawn(x, rows, pi=None):
    design = Design.from_pool(x, Polynomial(0), list(rows))
    return dataclasses.replace(design, inclusion=pi, inclusion_is_exact=True)


def mean_of(design, y=Y, x=X, **options):
    return estimate.mean(design, y[design.indices], x, **options)


def test_any_fixed_predictions_give_an_unbiased_mean_over_all_draws_of_an_unequal_design():
    x, y, wrong = X[:7], Y[:7], 50 * X[7:14, 0]
    draws = [(0, *rows) for rows in combinations(range(1, 7), 3)]  # row 0 is certain
    chances = np.random.default_rng(0).dirichlet(np.full(len(draws), 0.5))
    pi = np.append(1, [chances @ [row in rows for rows in draws] for row in range(1, 7)])
    values = [mean_of(drawn(x, rows, pi), y, x, predictions=wrong).value for rows in draws]
    assert np.std(values) > 5
    assert chances @ values == pytest.approx(y.mean(), abs=1e-10)


@pytest.mark.parametrize("n", [2, 3, 4])
def test_the_learned_model_is_unbiased_too_over_all_random_samples_with_a_fold_for_each_label(n):
    x, y = X[:8], np.exp(Y[:8] / 3)
    values = [mean_of(drawn(x, rows), y, x).value for rows in combinations(range(8), n)]
    assert np.mean(values) == pytest.approx(y.mean(), rel=1e-6)


def test_the_squared_error_of_a_random_sample_is_unbiased_for_its_variance():
    x, y = X[:7], Y[:7]
    found = [mean_of(drawn(x, rows), y, x, assisted=False) for rows in combinations(range(7), 3)]
    variance = np.var([each.value for each in found])
    assert np.mean([each.standard_error**2 for each in found]) == pytest.approx(variance)


def test_symmetric_labels_of_a_random_sample_get_the_textbook_interval():
    y = np.array([1.0, 2, 4, 6, 7])
    found = estimate.mean(drawn(X[:20], range(5)), y, X[:20], 0.8, assisted=False)
    expected = stats.t.interval(0.8, 4, y.mean(), stats.sem(y) * np.sqrt(1 - 5 / 20))
    assert_allclose([found.lower, found.upper], expected)
    assert_allclose(
        [found.total_lower, found.total, found.total_upper], 20 * np.insert(expected, 1, 4)
    )


@pytest.mark.parametrize(
    "method",
    [pool.passive, pool.pivotal, partial(pool.pivotal, lam=0, measured=np.argsort(Y)[-10:])],
    ids=["random", "unequal", "after the largest labels"],
)
def test_intervals_cover_as_often_as_they_say_and_the_model_helps(method):
    designs = [method(X, Polynomial(1), 30, rng=seed) for seed in range(100)]
    errors = []
    for options in WAYS:
        found = [mean_of(design, level=0.8, **options) for design in designs]
        assert 0.7 < np.mean([each.lower <= Y.mean() <= each.upper for each in found]) < 0.93
        errors.append(np.mean([(each.value - Y.mean()) ** 2 for each in found]))
    assert errors[0] < 0.8 * errors[1]


def test_the_error_of_a_spread_draw_is_far_below_the_usual_formula_and_near_the_truth():
    designs = [pool.pivotal(X, Polynomial(0), 40, rng=seed) for seed in range(150)]
    found = [mean_of(design, assisted=False) for design in designs]
    truth, stated = np.std([f.value for f in found]), np.mean([f.standard_error for f in found])
    assert Y.std() * np.sqrt(1 / 40 - 1 / 300) > 1.7 * truth
    assert stated == pytest.approx(truth, rel=0.2)


@pytest.mark.parametrize("options", WAYS)
@pytest.mark.parametrize("y", [Y, 1.0 * (Y > 12)])
def test_with_every_row_measured_it_is_the_true_mean_with_no_width(y, options):
    for method in pool.passive, pool.pivotal:
        found = mean_of(method(X, Polynomial(1), 300, rng=0), y, **options)
        assert found.lower == found.value == found.upper == pytest.approx(y.mean())
        assert (found.standard_error, found.notes, found.labels_for(1)) == (0, (), 300)
        assert found.random_labels == 300


def test_a_plane_without_noise_is_found_exactly():
    assert mean_of(SPREAD, X @ [1, 2]).value == pytest.approx(X.mean(axis=0) @ [1, 2], abs=1e-6)


@pytest.mark.parametrize("sign", [1, -1])
def test_intervals_cover_a_long_tail_whose_giants_most_draws_miss(sign):
    y = sign * np.exp(2 * stats.norm.ppf((np.arange(1000) + 0.5) / 1000))
    x = np.zeros(1000)
    rng = np.random.default_rng(0)
    draws = (drawn(x, rng.choice(1000, 60, replace=False)) for _ in range(400))
    found = [mean_of(design, y, x, assisted=False) for design in draws]
    # Johnson's correction alone covers 78% here.
    assert np.mean([each.lower <= y.mean() <= each.upper for each in found]) > 0.86


def test_giants_that_no_input_explains_leave_the_model_no_worse_than_none():
    rng = np.random.default_rng(1)
    x = rng.lognormal(size=(500, 3))
    y = rng.lognormal(0, 2, 500)
    designs = [pool.passive(x, Polynomial(0), 30, rng=seed) for seed in range(60)]
    gaps = np.array([mean_of(each, y, x).value - y[each.indices].mean() for each in designs])
    standard_error = y.std() / np.sqrt(30)
    assert np.sqrt(np.mean(gaps**2)) < 0.1 * standard_error


def test_a_long_tail_that_the_predictions_explain_does_not_lengthen_the_interval():
    size = np.exp(2 * X[:, 0])
    noise = X[:, 1]
    design = pool.passive(X, Polynomial(0), 60, rng=0)
    explained = mean_of(design, 100 * size + noise, predictions=100 * size)
    alone = mean_of(design, noise, predictions=np.zeros(300))
    assert explained.upper - explained.lower == pytest.approx(alone.upper - alone.lower, rel=0.02)


def test_a_long_tailed_input_does_not_throw_the_model():
    x = np.exp(1.2 * X[:, 0])
    y = np.log(x) + 0.2 * X[:, 1]
    values = [mean_of(pool.pivotal(x, Polynomial(0), 30, rng=s), y, x).value for s in range(20)]
    assert np.mean((values - y.mean()) ** 2) < 0.15 * y.var() / 30


@settings(max_examples=15)
@given(st.sampled_from([-1e150, -1, 1e-150, 7]), st.floats(-1e4, 1e4), st.booleans())
def test_units_and_the_order_of_the_rows_change_nothing(scale, shift, assisted):
    x, rows = X * [1e6, 1e-6] + [5, 0], SPREAD.indices[::-1]
    design = dataclasses.replace(drawn(x, rows), is_spread=True)
    found = mean_of(design, scale * (Y + shift), x, assisted=assisted)
    plain = mean_of(SPREAD, assisted=assisted)
    ends = np.sort(np.array([found.lower, found.value, found.upper]) / scale - shift)
    assert_allclose(ends, [plain.lower, plain.value, plain.upper], rtol=1e-7)


def test_a_share_of_a_random_sample_has_wilsons_interval():
    x, y = np.arange(10.0**5), np.arange(400) < 60
    found = estimate.mean(drawn(x, range(400)), y, x, assisted=False)
    wilson = stats.binomtest(60, 400).proportion_ci(0.9, "wilson")
    assert found.is_share
    assert_allclose([found.lower, found.upper], wilson, atol=1e-4)


@settings(max_examples=30)
@given(st.lists(st.booleans(), min_size=2, max_size=12), st.sampled_from(WAYS))
def test_a_share_stays_inside_the_unit_interval_and_is_never_certain(y, options):
    found = estimate.mean(drawn(X, range(len(y))), y, X, **options)
    assert 0 <= found.lower <= found.value <= found.upper <= 1
    assert found.upper - found.lower > 0.1


def test_a_share_allows_for_exceptions_that_the_draw_missed():
    x = np.arange(1000) % 2
    y = np.where(np.arange(1000) < 60, 0, x)  # a perfect rule, but for 3% of the rows
    found = mean_of(drawn(x, range(100, 160)), y, x)
    assert found.standard_error < 1e-4
    assert found.lower < y.mean() == 0.47


def test_labels_for_a_width_and_random_labels_follow_the_textbook():
    y = np.tile([-1.0, 1.0], 20)
    found = estimate.mean(drawn(X, range(40)), y, X, assisted=False)

    def width(n):
        return 2 * stats.t.ppf(0.95, n - 1) * y.std(ddof=1) * np.sqrt(1 / n - 1 / 300)

    assert found.random_labels == 40
    for wanted in 0.2, 0.9:
        assert width(n := found.labels_for(wanted)) <= wanted < width(n - 1)
    assert found.labels_for(1e-9) == 300
    with pytest.raises(ValueError, match="width is 0"):
        found.labels_for(0)


def test_rows_that_cannot_be_drawn_are_named_and_not_spoken_for():
    x = pd.DataFrame({"size": [1.0, 2, 3, 4]}, index=list("abcd"))
    with pytest.warns(UserWarning, match="π is 0 for rows 'a', 'c'"):
        design = estimate.draw(x, [0, 1, 0, 1])
    with pytest.warns(UserWarning, match="2 of the 4 rows.*rows 'a', 'c'"):
        found = estimate.mean(design, [5, 7], x)
    assert (found.value, found.total, len(found.notes)) == (6, 12, 1)


def test_series_are_paired_by_their_index():
    x = pd.DataFrame(X, index=[f"plot {i}" for i in range(300)])
    design, y = pool.passive(x, Polynomial(1), 20, rng=0), pd.Series(Y, x.index)
    f = pd.Series(3 * X[:, 0], x.index)
    found = estimate.mean(design, y.iloc[design.indices].sort_values(), x, predictions=f[::-1])
    assert found.value == mean_of(design, predictions=f.to_numpy()).value


@pytest.mark.parametrize(
    ("design", "y", "words"),
    [
        (SPREAD, Y, None),
        (SPREAD, np.where(np.arange(300) == SPREAD.indices[3], 500, Y), "extreme rows"),
        (SPREAD, np.full(300, 2.5), "labels are equal"),
        (pool.pivotal(X, Polynomial(0), 6, rng=0), Y, "Only 6 rows"),
        (estimate.draw(X, np.repeat([0.299, 0.001], 150), rng=0), Y, "33% of the rows"),
    ],
)
def test_notes_name_the_reasons_for_doubt(design, y, words):
    found = mean_of(design, y)
    assert words in repr(found) if words else not found.notes


def test_predictions_that_repeat_the_labels_get_a_note():
    assert "If they saw them" in mean_of(SPREAD, predictions=Y).notes[0]
    assert not mean_of(SPREAD, predictions=3 * X[:, 0]).notes


def test_it_prints_the_digits_that_count():
    found = estimate.mean(drawn(X, range(40)), np.tile([900.0, 1500], 20), X, assisted=False)
    assert repr(found).splitlines()[:2] == [
        "Mean            1,200",
        "90% interval    1,125 to 1,275",
    ]
    assert "<td>360,000 (337,000 to 383,000)</td>" in found._repr_html_()


@pytest.mark.parametrize(
    ("method", "why"),
    [
        (pool.eisd, "not drawn with known"),
        (pool.robust_eisd, "not drawn with known"),
        (pool.cv_o, "not drawn with known"),
        (pool.palice, "best of 21"),
        (pool.fv_w, "draws again"),
        (lambda x, basis, n, rng: Design.from_pool(x, basis, range(n)), "not drawn with known"),
        (lambda x, basis, n, rng: population.passive(stats.norm(), basis, n, rng=rng), "no pool"),
    ],
)
def test_a_design_without_a_true_pi_is_refused(method, why):
    with pytest.raises(ValueError, match=f"{why}.*pool.pivotal"):
        estimate.mean(method(X, Polynomial(1), 10, rng=0), Y[:10], X)


@pytest.mark.parametrize("method", [pool.passive, pool.pivotal])
def test_another_pool_is_refused(method):
    design = method(X, Polynomial(1), 10, rng=0)
    edited = X.copy()
    edited[np.setdiff1d(range(300), design.indices)[0]] += 1
    for other in X[:-1], X[:5], X[::-1], X[:, :1], X[:, ::-1], 2 * X, edited, np.vstack([X, X]):
        with pytest.raises(ValueError, match="not the pool"):
            mean_of(design, x=other)
    assert mean_of(design, x=pool.Pool(X, Polynomial(2))).value == mean_of(design).value


def test_other_refusals():
    y = Y[SPREAD.indices]
    fewer = dataclasses.replace(SPREAD, x=SPREAD.x[1:], indices=SPREAD.indices[1:])
    for arguments, options, words in [
        ((SPREAD, y, X, 90), {}, "level is 90"),
        ((SPREAD, Y, X), {}, "300 labels"),
        ((SPREAD, np.append(y[1:], np.nan), X), {}, "NaN"),
        ((SPREAD, y, X), {"predictions": y}, "predictions has 40 values"),
        ((SPREAD, y, X), {"predictions": Y, "assisted": False}, "unused"),
        ((fewer, y[1:], X), {}, "as it was drawn"),
        ((drawn(X, [0]), [1], X), {}, "at least two"),
    ]:
        with pytest.raises(ValueError, match=words):
            estimate.mean(*arguments, **options)
