"""What the default method adds to plans: curves, wide tables, targets, and labels that steer."""

import numpy as np
import pandas as pd
import pytest

from palice_lab import pool, tables


@pytest.fixture
def square():
    return pd.DataFrame(np.random.default_rng(0).uniform(-1, 1, (240, 2)), columns=["a", "b"])


def filled(plan, labels):
    return plan.to_label.assign(label=labels)


def error(predictions, labels):
    return np.sqrt(np.mean((predictions["prediction"].to_numpy() - np.asarray(labels)) ** 2))


def spectra(n_rows, n_columns, rng):
    """Mixtures of four peaks. The label is the amount of the smallest."""
    lengths, amounts = np.linspace(0, 1, n_columns), rng.uniform(0, 1, (n_rows, 4))
    peaks = np.exp(-(((lengths - np.c_[[0.2, 0.4, 0.6, 0.7]]) / 0.15) ** 2)) * np.c_[[5, 3, 2, 1]]
    values = amounts @ peaks + rng.normal(0, 0.002, (n_rows, n_columns))
    return pd.DataFrame(values, columns=[f"{900 + i / 2}" for i in range(n_columns)]), amounts[:, 3]


def test_a_category_may_change_a_slope():
    table = pd.DataFrame(
        {"metal": np.repeat(["Cu", "Zn"], 20), "heat": np.tile(range(20), 2) * 4.5}
    )
    y = 7 + np.where(table["metal"] == "Cu", 1, -1) * (table["heat"] - 40)
    plan = tables.plan(table, 12, rng=0)
    assert plan.method == "kernel_eisd"
    assert error(tables.fit(plan, filled(plan, y)).predictions, y) < 0.02 * y.std()


def test_the_coefficients_are_the_best_plane_through_the_predictions(square):
    table = square * [10, 0.1] + [300, 0]
    plan = tables.plan(table, 30, rng=0)
    fit = tables.fit(plan, filled(plan, np.sin(3 * square["a"]) + square["b"]))
    plane = np.linalg.lstsq(np.c_[np.ones(240), table], fit.predictions["prediction"])[0]
    np.testing.assert_allclose(fit.coefficients, plane, rtol=1e-5)
    gap = np.c_[np.ones(240), table] @ plane - fit.predictions["prediction"]
    own_error = np.sqrt(np.mean(gap**2) + fit.table_error**2)
    assert fit.outcomes["label"].formula_error == pytest.approx(own_error)
    assert f"Its own error is about {own_error:.3g}" in str(fit)


def test_the_expected_gain_is_that_of_the_method(square):
    plan = tables.plan(square, 15, rng=0)
    x = ((square - square.mean()) / square.std(ddof=0)).to_numpy()
    learner = pool.KernelLearner.from_pool(x, lambda x: np.c_[np.ones(len(x)), x])
    rng = np.random.default_rng(3)
    random = [learner.expected_error(rng.choice(240, 15, replace=False)) for _ in range(30)]
    assert plan.variance == pytest.approx(learner.expected_error(plan.to_label.index))
    assert plan.random_variance == pytest.approx(np.median(random), rel=0.15)
    curve = tables.gain_curve(plan, rng=0)
    assert curve.index.tolist() == [8, 11, 15, 22, 30]
    assert curve["variance"].is_monotonic_decreasing
    assert (curve["variance"] < curve["random_variance"]).all()
    second = tables.top_up(plan, filled(plan, np.sin(3 * square["a"])), 10, rng=0)
    assert second.variance < second.random_variance < plan.variance


def test_a_wide_table_plans_and_fits(tmp_path):
    table, y = spectra(100, 2_000, np.random.default_rng(0))
    plan = tables.plan(table[:70], 25, rng=0)
    fit = tables.fit(plan, filled(plan, pd.Series(y)))
    assert error(fit.predict(table[70:]), y[70:]) < 0.1 * y.std()
    assert max(len(str(result).splitlines()) for result in (plan, fit)) < 30
    assert fit.importance.index[:20].astype(float).min() > 1_500  # where the last peak stands out
    fit.save(tmp_path)
    terms = pd.read_csv(tmp_path / "coefficients.csv")["coefficient"].to_numpy()
    plane = terms[0] + table[:70].to_numpy() @ terms[1:]
    assert error(fit.predictions, plane) < 0.02 * y.std()


def test_marked_rows_and_a_second_table_aim_alike(square):
    is_wanted = (square["a"] > 0.4) & (square["b"] > 0)
    marked = square.assign(wanted=np.where(is_wanted, "x", ""))
    by_marks = tables.plan(marked, 12, target="wanted", rng=0)
    by_table = tables.plan(square, 12, target=square[is_wanted], rng=0)
    assert by_marks.to_label.index.tolist() == by_table.to_label.index.tolist()
    assert by_table.to_label.eval("a > 0.3 and b > -0.1").all()  # inside, or on the border
    y = np.sin(4 * square["a"]) * np.cos(3 * square["b"])
    aimed, plain = (
        tables.fit(plan, filled(plan, y)) for plan in (by_table, tables.plan(square, 12, rng=0))
    )
    there = [error(fit.predictions[is_wanted], y[is_wanted]) for fit in (aimed, plain)]
    assert there[0] < 0.5 * there[1]
    assert "error at the target" in str(aimed)
    second = tables.top_up(by_table, filled(by_table, y), 6, rng=0)
    assert is_wanted[second.to_label.index].mean() > 0.6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "absent"}, "neither a file nor one of the columns"),
        ({"target": pd.DataFrame({"a": [1.0]})}, "no column 'b'"),
        ({"target": pd.DataFrame({"a": [1], "b": [1]}), "method": "eisd"}, "cannot aim"),
        ({"target": pd.DataFrame({"a": [1], "b": [1]}), "goal": "mean"}, "has no target"),
    ],
)
def test_a_target_is_never_ignored(square, options, message):
    with pytest.raises(ValueError, match=message):
        tables.plan(square, 10, **options)


def test_labels_steer_the_second_batch(square):
    first = tables.plan(square, 24, rng=0)
    for column, other in ("ab", "ba"):
        second = tables.top_up(first, filled(first, np.sin(5 * square[column])), 12, rng=0)
        rows = first.to_label.index.append(second.to_label.index)
        widest_gap = square.loc[rows].apply(lambda values: np.diff(np.sort(values)).max())
        assert widest_gap[column] < widest_gap[other]


def test_a_further_batch_buys_about_what_was_said(square):
    rng, falls = np.random.default_rng(0), []
    truth = np.sin(3 * square["a"]) * square["b"]
    first = tables.plan(square, 30, rng=0)
    for _ in range(3):
        y = truth + rng.normal(0, 0.1, 240)
        before = tables.fit(first, filled(first, y))
        said = before.outcomes["label"].further["error"]
        assert said.index.tolist() == [0, 15, 30]
        assert said.is_monotonic_decreasing
        second = tables.top_up(first, filled(first, y), 30, rng=0)
        after = tables.fit(second, filled(second, y))
        real = [np.hypot(error(fit.predictions, truth), 0.1) for fit in (before, after)]
        falls.append([1 - said[30] / said[0], 1 - real[1] / real[0]])
    forecast, real = np.mean(falls, axis=0)
    assert 0.5 * real < forecast < 2 * real


@pytest.mark.parametrize("method", ["kernel_eisd", "eisd"])
def test_the_columns_that_matter_come_first(square, method):
    table = square.assign(kind=["p", "q", "r"] * 80)
    plan = tables.plan(table, 25, method=method, rng=0)
    shares = tables.fit(plan, filled(plan, 3 * table["b"] + table["a"])).importance
    assert shares.to_dict() == pytest.approx({"b": 0.9, "a": 0.1, "kind": 0}, abs=0.05)
    assert shares.index.tolist() == ["b", "a", "kind"]


@pytest.mark.filterwarnings("ignore:.*far outside")
@pytest.mark.parametrize("method", ["kernel_eisd", "robust_eisd", "eisd"])
def test_the_error_holds_for_new_rows_when_the_plan_took_the_hard_ones(method):
    """A quarter of the rows are far out and noisy, and most of those are measured."""
    rng, found = np.random.default_rng(0), []
    for _ in range(5):
        size = np.where(rng.random(500) < 0.25, 1, 0.15)
        table = pd.DataFrame(rng.normal(size=(500, 3)) * size[:, None], columns=[*"abc"])
        y = table["a"] + np.sin(2 * table["b"]) + 0.5 * size * rng.normal(size=500)
        plan = tables.plan(table[:100], 60, method=method, rng=0)
        fit = tables.fit(plan, filled(plan, y))
        new = fit.predict(table[100:])
        covered = (new["lower"] <= y[100:].to_numpy()) & (y[100:].to_numpy() <= new["upper"])
        found.append([covered.mean(), fit.table_error / error(new, y[100:])])
    coverage, error_ratio = np.mean(found, axis=0)
    assert 0.85 < coverage < 0.96
    assert error_ratio == pytest.approx(1, abs=0.25)


@pytest.mark.filterwarnings("ignore:.*far outside")
def test_a_projection_on_a_small_pool_does_not_flatter_new_rows():
    """With 41 functions on 60 rows, the projection all but interpolates the pool."""
    rng, found = np.random.default_rng(1), []
    for _ in range(3):
        hidden = rng.normal(size=(260, 2))
        table = pd.DataFrame(hidden @ rng.normal(size=(2, 40)) + rng.normal(0, 0.01, (260, 40)))
        table, y = table.add_prefix("band "), pd.Series(hidden[:, 0] ** 2)
        plan = tables.plan(table[:60], 45, method="robust_eisd", rng=0)
        new = tables.fit(plan, filled(plan, y)).predict(table[60:])
        found.append(y[60:].reset_index(drop=True).between(new["lower"], new["upper"]).mean())
    assert np.mean(found) > 0.8
