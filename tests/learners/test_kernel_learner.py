"""The kernel learner as a whole, on functions that we know."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose

from palice_lab import Polynomial, least_squares, pool
from palice_lab.pool import KernelLearner

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::palice_lab.RankWarning")

LINE, RNG = Polynomial(1), np.random.default_rng(0)
X = np.column_stack([RNG.normal(size=(400, 3)), np.eye(3)[RNG.integers(3, size=400)]])
F = np.sin(2 * X[:, 0]) + X[:, 3]
Y = F + RNG.normal(0, 0.1, 400)
WAVELENGTHS = np.linspace(0, 1, 2_100)
AMOUNTS = RNG.uniform(size=(120, 4))
PEAKS = np.exp(-(((WAVELENGTHS - [[0.2], [0.4], [0.6], [0.65]]) / 0.1) ** 2))
SPECTRA = (AMOUNTS * [1, 1, 1, 0.02]) @ PEAKS + RNG.normal(0, 1e-5, (120, 2_100))


def fit(x, y, x_pool=X, basis=LINE):
    return KernelLearner.from_pool(x_pool, basis).fit(x, y)


def rmse(a, b):
    return np.sqrt(np.mean((a - b) ** 2))


@pytest.mark.parametrize("n", [60, 300])  # averaged, and the mode alone
def test_it_finds_the_columns_the_noise_and_its_own_error(n):
    model, new = fit(X[:n], Y[:n]), slice(300, None)
    assert model.relevances.sum() == pytest.approx(1)
    assert model.relevances[1:3].sum() < 0.05
    assert model.noise == pytest.approx(0.1, rel=0.25)
    assert rmse(model.predict(X[new]), F[new]) < 1.2 / np.sqrt(n)
    assert np.std((model.held_out - Y[:n]) / model.held_out_std) == pytest.approx(1, abs=0.2)
    noises = model.std(X[:n], noise=True) ** 2 - model.std(X[:n]) ** 2  # each category has its own
    assert_allclose(noises.mean(), model.noise**2)
    best = least_squares.fit(X, model.predict(X), LINE)
    assert_allclose(LINE(X) @ model.coefficients, best.predict(X), atol=1e-9)


@pytest.mark.parametrize("noise", [0, 0.05])
def test_relevances_are_shares_of_the_variance_for_a_line_beside_a_curve(noise):
    x = np.random.default_rng(0).uniform(-1, 1, (400, 3))
    y = x[:, 0] + np.sin(np.pi * x[:, 1]) + noise * X[:, 0]  # the variances are 1/3 and 1/2
    assert_allclose(fit(x[:40], y[:40], x).relevances, [0.4, 0.6, 0], atol=0.06)


def test_intervals_cover_new_labels_at_their_level():
    inside, rng = {0.5: [], 0.9: []}, np.random.default_rng(0)
    design = pool.kernel_eisd(X[:200], LINE, 30, rng=0)
    for _ in range(20):
        y = np.exp(X @ rng.normal(0, 0.3, 6) + rng.normal(0, 0.2, 400))
        model = design.fit(y[design.indices])
        for level, shares in inside.items():
            lower, upper = model.interval(X[200:], level)
            shares.append(np.mean((lower < y[200:]) & (y[200:] < upper)))
    assert_allclose([np.mean(shares) for shares in inside.values()], [0.5, 0.9], atol=0.05)


@pytest.mark.parametrize(
    ("scale", "undo"), [("plain", lambda z: z), ("root", np.square), ("log", np.exp)]
)
def test_exact_labels_reveal_their_scale_and_are_fitted_exactly(scale, undo):
    y = undo(5 + X[:, 0] - X[:, 1] / 2)
    model = fit(X[:20], y[:20])
    assert model.scale == scale
    assert_allclose(model.predict(X), y, rtol=1e-4)


def test_a_log_scale_predicts_the_mean_and_does_not_explode():
    y = np.exp(X[:, 0] + np.random.default_rng(0).normal(0, 0.7, 400))
    model = fit(X, y)
    assert model.predict(np.eye(6)[[3]])[0] == pytest.approx(np.exp(0.7**2 / 2), rel=0.1)
    beyond, far = (X[:, 0].max() + 1.5) * np.eye(6)[[0]], 1_000 * np.eye(6)[[0]]
    assert y.max() < model.predict(beyond)[0] < 20 * y.max()
    assert y.max() / 2 < model.predict(far)[0] < 2 * y.max()  # as at the table's edge
    assert model.interval(far)[1][0] > 2 * model.predict(far)[0]


def test_a_category_may_change_a_slope():
    x = np.column_stack([np.tile(np.arange(20, 101, 5), 2), np.repeat(np.eye(2), 17, axis=0)])
    y = 50 + 0.5 * (x[:, 0] - 60) * (x[:, 1] - x[:, 2])
    design = pool.kernel_eisd(x, LINE, 12, rng=0)
    assert_allclose(design.fit(y[design.indices]).predict(x), y, atol=1e-4)


def test_a_small_peak_is_found_in_spectra_with_more_columns_than_rows():
    design = pool.kernel_eisd(SPECTRA[:80], LINE, 20, rng=0)
    model = design.fit(AMOUNTS[design.indices, 3])
    assert "principal components" in str(design.learner)
    assert rmse(model.predict(SPECTRA[80:]), AMOUNTS[80:, 3]) < 0.02
    assert model.relevances.shape == (2_100,)
    assert_allclose(LINE(SPECTRA[:80]) @ model.coefficients, model.predict(SPECTRA[:80]), atol=1e-6)


def test_narrow_peaks_are_not_drowned_by_a_noisy_baseline():
    peaks = np.exp(-(((WAVELENGTHS[::4] - [[0.2], [0.4], [0.6], [0.61]]) / 0.02) ** 2))
    noise = np.random.default_rng(0).normal(0, 0.003, (120, 525))
    x = (AMOUNTS * [1, 1, 1, 0.1]) @ peaks + noise
    assert rmse(fit(x[:30], AMOUNTS[:30, 3], x[:80]).predict(x[80:]), AMOUNTS[80:, 3]) < 0.05


def test_a_few_relevant_columns_are_found_among_many():
    x = np.random.default_rng(0).normal(size=(150, 100))
    model = fit(x[:40], 2 * x[:40, 3] - x[:40, 50] + Y[:40] - F[:40], x)
    assert set(np.argsort(model.relevances)[-2:]) == {3, 50}


def test_replicates_tell_the_noise_and_are_held_out_together():
    rows, rng = np.repeat(np.arange(8), 10), np.random.default_rng(0)
    y = 3 * X[rows, 0] + rng.normal(0, 0.5, 80)
    model = fit(X[rows], y)
    assert model.noise == pytest.approx(0.5, rel=0.25)
    assert not np.ptp(model.held_out.reshape(8, 10), axis=1).any()
    y[:10] += 20
    assert fit(X[rows], y).held_out[0] < y[:10].mean() - 10


def test_copies_of_a_label_are_no_proof_that_there_is_no_noise():
    once, twice = fit(X[:30], Y[:30]), fit(np.tile(X[:30], (2, 1)), np.tile(Y[:30], 2))
    assert_allclose(twice.interval(X), once.interval(X))


@pytest.mark.parametrize("y", [Y, np.exp(Y), np.maximum(Y, 0)], ids=["any", "positive", "zeros"])
def test_units_and_the_order_of_the_labels_change_nothing(y):
    expected = fit(X[:30], y[:30])
    x = X * [1e-6, 1e6, 1, 2, 3, 4] + [0, 3e6, 0, 0, -1, 5]
    model = pickle.loads(pickle.dumps(fit(x[29::-1], 1e100 * y[29::-1], x)))
    assert_allclose(model.predict(x) / 1e100, expected.predict(X), atol=1e-6)
    assert_allclose(model.std(x) / 1e100, expected.std(X), atol=1e-6)
    assert_allclose(model.held_out[::-1] / 1e100, expected.held_out, atol=1e-6)


@pytest.mark.parametrize("value", [0, -2.5, 0.1])
def test_constant_labels_are_predicted_and_one_label_claims_nothing(value):
    assert_allclose(fit(X[:7], np.full(7, value)).interval(X), value)
    single = fit(X[:1], [value])
    assert_allclose(single.predict(X), value)
    assert_allclose(single.interval(X[:1]), [[-np.inf], [np.inf]])


@settings(max_examples=20)
@given(
    arrays(float, st.tuples(st.integers(2, 12), st.just(3)), elements=st.sampled_from([0, 1, 1e4])),
    st.data(),
)
def test_repeated_rows_and_constant_columns_give_a_sane_fit(x, data):
    design = pool.kernel_eisd(x, LINE, data.draw(st.integers(2, len(x))), rng=0)
    y = data.draw(arrays(float, len(design.x), elements=st.sampled_from([-1, 0, 1, 3])))
    model = design.fit(y)
    assert np.abs(model.predict(x)).max() < 20
    assert np.all(np.diff(model.interval(x), axis=0) >= 0)
    is_one_label = not (np.ptp(y) or np.ptp(design.x, axis=0).any())
    spreads = [*model.std(x), *model.held_out_std, model.noise]
    assert np.all(np.isinf(spreads) if is_one_label else np.isfinite(spreads))


def test_a_frame_names_its_columns_and_refusals_name_the_cause():
    frame = pd.DataFrame(X[:, :2], columns=["<b>dose", "pH"])
    model = fit(frame[:30], pd.Series(F[:30] - X[:30, 3])[::-1], frame)
    assert "most relevant  <b>dose" in repr(model)
    assert "&lt;b&gt;dose" in model._repr_html_()
    with pytest.raises(ValueError, match="same columns in the same order"):
        model.predict(frame[["pH", "<b>dose"]])
    with pytest.raises(ValueError, match="level is 90"):
        model.interval(frame, 90)
    with pytest.raises(ValueError, match="weights are unequal"):
        KernelLearner.from_pool(X, LINE).fit(X, Y, weights=np.abs(Y))
    with pytest.raises(ValueError, match="seek is 'highest'"):
        KernelLearner.from_pool(X, LINE).fit(X, Y, seek="highest")
    with pytest.raises(ValueError, match="labels holds 'high'"):
        model.posterior(frame[:1]).scaled([pd.NA, "high"])


def test_standard_errors_weigh_the_labels():
    rng = np.random.default_rng(0)
    errors = np.where(np.arange(60) % 2, 2.0, 0.02)
    y = F[:60] + errors * rng.normal(size=60)
    learner = KernelLearner.from_pool(X, LINE)
    told, untold = learner.fit(X[:60], y, standard_errors=errors), learner.fit(X[:60], y)
    assert rmse(told.predict(X[:60:2]), F[:60:2]) < 0.03
    precise = rmse(fit(X[:60:2], y[::2]).predict(X), F)
    assert rmse(told.predict(X), F) < min(1.2 * precise, rmse(untold.predict(X), F) / 2)


def test_a_named_category_has_one_relevance_wherever_its_columns_stand():
    x = X[:, [3, 0, 4, 1, 5]]
    prepared = pool.Pool(x, LINE, categories=[[0, 2, 4]])
    shares = fit(x[:60], Y[:60], prepared).relevances
    assert shares[0] == shares[2] == shares[4] > 0.05
    with pytest.raises(ValueError, match=r"categories holds \[0, 1\]"):
        pool.Pool(x, LINE, categories=[[0, 1]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"standard_errors": -np.ones(9)}, "negative"),
        ({"standard_errors": np.ones(8)}, "standard_errors has 8 values for 9"),
        ({"censored": np.full(9, 2)}, "censored may hold only"),
        ({"censored": np.ones(9)}, "Every label is only a limit"),
        ({"bounds": (3, 1)}, r"bounds is \(3, 1\)"),
        ({"bounds": 5}, "bounds is 5"),
        ({"bounds": (50, 100)}, "Give the bounds in the labels' units"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        KernelLearner.from_pool(X, LINE).fit(X[:9], Y[:9], **options)


def test_standard_errors_count_once_in_the_stated_error():
    y = 20 + 3 * X[:, 0] + np.random.default_rng(0).normal(size=400)
    learner = KernelLearner.from_pool(X, LINE)
    model = learner.fit(X[:80], y[:80], standard_errors=np.ones(80), bounds=(0, None))
    assert np.mean(model.std(X, noise=True)) == pytest.approx(1, abs=0.12)


def test_equal_values_with_different_standard_errors_are_no_copies():
    rows, learner = np.r_[np.arange(20), 0], KernelLearner.from_pool(X, LINE)
    errors = np.r_[5, np.full(19, 0.1), 0.01]
    one, other = (learner.fit(X[rows], Y[rows], standard_errors=e) for e in (errors, errors[::-1]))
    assert_allclose(one.predict(X), other.predict(X), atol=1e-6)
