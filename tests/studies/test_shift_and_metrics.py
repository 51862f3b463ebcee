"""Test sets of their own, further measures, and problems that a user writes."""

from functools import partial
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from palice_lab import Design, Polynomial, goals, pool, studies
from palice_lab.studies import metrics
from palice_lab.teaching import plot_curves

LINE = Polynomial(1)
X = np.linspace(-1, 1, 40)
FAR = np.array([2.0, 3.0])
SHIFTED = studies.TableProblem(X, X, LINE, n_pool=40, x_test=FAR, y_test=FAR + np.array([1, -3]))
MAE = {"mae": lambda true, predicted: np.abs(true - predicted).mean()}
run = partial(studies.run, n_trials=3, progress=False)


def first_rows(x_pool, basis, n_train, *, rng):
    return Design.from_pool(x_pool, basis, np.argsort(x_pool)[:n_train])


def test_every_measure_is_taken_on_the_given_test_rows():
    chosen = MAE | {"side": metrics.wrong_side(1), "coverage": metrics.coverage}
    chosen |= {"high": metrics.best_missed(), "low": metrics.best_missed(lowest=True)}
    chosen |= {"above": metrics.better_rows(), "below": metrics.better_rows(lowest=True)}
    results = run(SHIFTED, {"first": first_rows}, 4, metrics=chosen)
    expected = [5, 2, 0.5, np.nan, 1, 0, 0.9, 0]
    np.testing.assert_allclose(results[["error", *chosen]], [expected] * 3)
    assert studies.compare(results, value="mae").frame["mean"].item() == pytest.approx(2)


def test_a_method_gets_the_test_inputs_only_if_they_are_a_set_of_their_own():
    seen = []

    def aimed(x_pool, basis, n_train, *, target=None, rng):
        seen.append(None if target is None else sorted(target))
        return first_rows(x_pool, basis, n_train, rng=rng)

    run(SHIFTED, {"aimed": aimed, "blind": partial(aimed, target=None)}, 4, n_trials=1)
    run(studies.TableProblem(X, X, LINE, n_pool=30), {"aimed": aimed}, 4, n_trials=1)
    assert seen == [[2, 3], None, None]
    search = studies.Rounds(partial(pool.kernel_eisd, goal=goals.Highest()), first=4, batch=2)
    results = run(SHIFTED, {"search": search}, 6, metrics={"missed": metrics.best_missed()})
    assert list(results["missed"]) == [0, 0, 0]


def test_both_parts_share_their_categories_and_the_pools_units():
    x = pd.DataFrame({"a": X, "kind": ["p", "q", "r", "q"] * 10})
    y = x["a"] + 5 * (x["kind"] == "r")
    x_test = pd.DataFrame({"kind": ["r", "r"], "a": FAR})
    problem = studies.TableProblem(
        x, y, LINE, n_pool=40, x_test=x_test, y_test=FAR + 5, standardize=True
    )
    assert run(problem, {"EISD": pool.eisd}, 8).error.max() < 1e-20
    with pytest.raises(ValueError, match="other columns"):
        studies.TableProblem(x, y, LINE, n_pool=9, x_test=x_test[["a"]], y_test=FAR)


def test_a_split_sends_rows_to_the_test_as_often_as_it_says():
    x = np.arange(20_000.0)
    parts = studies.split_with_shift(x, -x, x, strength=2)
    np.testing.assert_array_equal(np.sort(np.r_[parts["y"], parts["y_test"]]), -x[::-1])
    shares = np.bincount((parts["x_test"] // 2000).astype(int)) / 2000
    np.testing.assert_allclose(shares, 1 / (1 + np.exp(-np.linspace(-1.8, 1.8, 10))), atol=0.03)


def test_coverage_is_that_of_new_noisy_labels():
    problem = studies.FunctionProblem(np.sin, stats.norm(), LINE, noise=0.3, n_pool=200)
    results = run(problem, {"ours": pool.kernel_eisd}, 40, metrics={"inside": metrics.coverage})
    assert 0.8 < results["inside"].mean() < 0.97


def test_the_interval_score_is_least_for_the_true_quantiles():
    labels = stats.norm.ppf((np.arange(20_000) + 0.5) / 20_000)

    def score(half_width):
        model = SimpleNamespace(interval=lambda x: (-half_width, half_width))
        fitted = metrics.Fitted(SimpleNamespace(x_test=None), None, model)
        return metrics.interval_score(labels, None, fitted)

    best = stats.norm.ppf(0.95)
    assert score(best) == pytest.approx(40 * stats.norm.pdf(best), rel=1e-3)  # in closed form
    assert score(best) < min(score(0.95 * best), score(1.05 * best))


def test_a_problem_of_ones_own():
    class Drift:
        n_pool = 20

        def draw(self, rng):
            x = rng.normal(size=20)
            return studies.Trial(x, x, LINE, FAR, FAR + 2)

    np.testing.assert_allclose(run(Drift(), {"EISD": pool.eisd}, 4).error, 4)


def test_a_checkpoint_adds_keeps_and_checks_further_columns(tmp_path):
    study = partial(run, studies.toy(n_pool=50), {"Passive": pool.passive}, 8, n_trials=6)
    expected = study(metrics=MAE, keep_rows=True, n_jobs=2)
    path = tmp_path / "runs"
    assert {len(rows) for rows in expected["rows"]} == {8}
    study(checkpoint=path)
    for _ in range(2):  # run again for the new columns, and then read
        pd.testing.assert_frame_equal(study(metrics=MAE, keep_rows=True, checkpoint=path), expected)
    with pytest.raises(ValueError, match="other values of the metric 'mae'"):
        study(metrics={"mae": lambda true, predicted: 0}, checkpoint=path)
    with pytest.raises(ValueError, match="new column names"):
        study(metrics={"error": MAE["mae"]})


def test_several_tables_get_a_panel_each():
    one = run(SHIFTED, {"first": first_rows}, [4, 6], metrics=MAE)
    tables = [one.assign(problem=name, mae=one["mae"] * k) for k, name in enumerate("abcd", 1)]
    figure = plot_curves(pd.concat(tables), value="mae").figure
    assert [ax.get_title() for ax in figure.axes] == list("abcd")
    np.testing.assert_allclose([ax.lines[0].get_ydata()[0] for ax in figure.axes], [2, 4, 6, 8])
    plt.close(figure)
