"""Never write the files in `studies/` again.

Commit 19a75f0 wrote those named `noisy_box`, with `run_noisy_box`.
Commit 802fb19 wrote those named `rounds`, with `run_rounds`.
Commit e0c27fd wrote those named `bayesian` and `tree`, with `run_bayesian` and `run_tree`.
Commit e96d66d wrote the others.
"""

import shutil
from ast import literal_eval
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import Ridge
from sklearn.tree import DecisionTreeRegressor

from palice_lab import Design, GaussianBasis, Polynomial, baselines, pool, studies

FOLDER = Path(__file__).with_name("studies")
BUDGETS, N_TRIALS, SEED = [12, 25], 6, 7
METHODS = {
    "P-ALICE": pool.palice,
    "P-CV_O": pool.cv_o,
    "Passive": pool.passive,
    "Mine": lambda x, basis, n, *, rng: Design.from_pool(x, basis, rng.permutation(len(x))[:n]),
}
EXPORTS = {"txt": str, "md": studies.Comparison.to_markdown, "tex": studies.Comparison.to_latex}


def table_problem():
    x = np.random.default_rng(0).uniform(size=(90, 2))
    gaussians = partial(GaussianBasis.from_pool, n_centers=4)
    return studies.TableProblem(x, np.sin(3 * x).sum(axis=1), n_pool=50, basis_from_pool=gaussians)


PROBLEMS = {"function": lambda: studies.toy(n_pool=50), "table": table_problem}


def run(name, methods=METHODS, n_trials=N_TRIALS, **options):
    return studies.run(
        PROBLEMS[name](), methods, BUDGETS, n_trials=n_trials, seed=SEED, progress=False, **options
    )


def assert_released(results, name):
    """Later columns may follow the released nine."""
    pd.testing.assert_frame_equal(results.iloc[:, :9], released(name), rtol=1e-6)


def released(name):
    return pd.read_csv(FOLDER / f"{name}.csv", dtype={"failure": "string", "warning": "string"})


def comparison(results):
    return studies.compare(results, relative_to="Passive")


def test_two_runs_give_equal_frames():
    assert run("function", n_trials=1).equals(run("function", n_trials=1))


@pytest.mark.parametrize("name", PROBLEMS)
def test_a_released_checkpoint_resumes_whole_and_grows(name, tmp_path):
    def counted(*arguments, rng):
        calls.append(arguments)
        return pool.passive(*arguments, rng=rng)

    calls, methods = [], METHODS | {"Passive": counted}
    path = shutil.copy(FOLDER / f"{name}.sqlite", tmp_path)
    assert_released(run(name, methods, checkpoint=path), name)
    assert len(calls) == 3 * len(BUDGETS)  # only the trials that are repeated as a check

    # So a run without the checkpoint gives the released columns and values too.
    longer = run(name, n_trials=N_TRIALS + 1, checkpoint=path)
    pd.testing.assert_frame_equal(longer, run(name, n_trials=N_TRIALS + 1), rtol=1e-6)


@pytest.mark.parametrize("source", [run, released], ids=["run now", "saved then"])
def test_a_comparison_keeps_its_numbers_and_its_text(source):
    table = comparison(source("function"))
    pd.testing.assert_frame_equal(table.frame, pd.read_csv(FOLDER / "comparison.csv"), rtol=1e-5)
    for suffix, export in EXPORTS.items():
        assert export(table) == (FOLDER / f"comparison.{suffix}").read_text(encoding="utf-8")


def run_bayesian(n_trials=4, **options):
    methods = {"Kernel": pool.kernel_eisd, "Robust": pool.robust_eisd, "Passive": pool.passive}
    learners = {"own": None, "kernel": pool.KernelLearner.from_pool}
    return run("table", options.pop("methods", methods), n_trials, learners=learners, **options)


def run_tree(**options):
    learners = {"tree": DecisionTreeRegressor()}
    return run("function", {"Passive": pool.passive}, 2, learners=learners, **options)


@pytest.mark.filterwarnings("ignore:checkpoint .* an earlier release")
def test_a_checkpoint_of_the_bayesian_methods_opens_whole(tmp_path):
    path = shutil.copy(FOLDER / "bayesian.sqlite", tmp_path)
    pd.testing.assert_frame_equal(run_bayesian(checkpoint=path), released("bayesian"), rtol=1e-9)


def test_it_grows_without_mixing_two_learners_and_loses_nothing(tmp_path):
    path = shutil.copy(FOLDER / "bayesian.sqlite", tmp_path)
    with pytest.warns(UserWarning, match="All are run again"):
        longer = run_bayesian(5, checkpoint=path)
    pd.testing.assert_frame_equal(longer, run_bayesian(5), rtol=1e-6)
    with pytest.warns(UserWarning, match="returned as stored"):
        old = run_bayesian(methods={"Kernel (earlier release)": pool.kernel_eisd}, checkpoint=path)
    assert old.error.tolist() == pytest.approx(
        released("bayesian").query("method == 'Kernel'").error.tolist()
    )


def test_a_tree_whose_error_was_integrated_otherwise_is_returned_as_stored(tmp_path):
    path = shutil.copy(FOLDER / "tree.sqlite", tmp_path)
    with pytest.warns(UserWarning, match="returned as stored"):
        pd.testing.assert_frame_equal(run_tree(checkpoint=path), released("tree"), rtol=1e-9)


def test_it_still_refuses_a_method_that_the_user_changed(tmp_path):
    path = shutil.copy(FOLDER / "bayesian.sqlite", tmp_path)
    with pytest.raises(ValueError, match="from another study"):
        run_bayesian(methods={"Passive": pool.cv_o}, checkpoint=path)


PLAIN_METHODS = {
    "P-ALICE": pool.palice,
    "Pivotal, rounds": studies.Rounds(pool.pivotal, first=8, batch=4),
}
BAYESIAN_METHODS = {
    "Kernel, rounds": studies.Rounds(pool.kernel_eisd, first=8, batch=4),
    "Robust": pool.robust_eisd,
}
PLAIN_LEARNERS = {"own": None, "ridge": Ridge()}
BAYESIAN_LEARNERS = {"kernel": pool.KernelLearner.from_pool}


def run_rounds(
    methods=PLAIN_METHODS | BAYESIAN_METHODS,
    learners=PLAIN_LEARNERS | BAYESIAN_LEARNERS,
    n_trials=4,
    checkpoint=None,
):
    """With `seconds`, which no second run repeats. So equal seconds came from the file."""
    results = studies.run(
        table_problem(),
        methods,
        [8, 11],
        n_trials=n_trials,
        seed=SEED,
        checkpoint=checkpoint,
        progress=False,
        learners=learners,
        metrics={"mae": lambda true, predicted: abs(true - predicted).mean()},
        keep_rows=True,
        details=True,
    )
    return results.drop(columns="versions")


def released_rounds():
    results = released("rounds")
    return results.assign(rows=results["rows"].map(literal_eval))


@pytest.mark.filterwarnings("ignore:checkpoint .* an earlier release")
def test_a_checkpoint_with_rounds_learners_metrics_and_rows_opens_whole(tmp_path):
    path = shutil.copy(FOLDER / "rounds.sqlite", tmp_path)
    then = released_rounds()
    now = run_rounds(checkpoint=path)
    pd.testing.assert_frame_equal(now[then.columns], then, rtol=1e-9)


def test_its_runs_that_are_not_bayesian_stand_when_it_grows(tmp_path):
    path = shutil.copy(FOLDER / "rounds.sqlite", tmp_path)
    then = released_rounds()
    then = then[then["method"].isin(PLAIN_METHODS) & then["learner"].isin(PLAIN_LEARNERS)]
    grown = run_rounds(PLAIN_METHODS, PLAIN_LEARNERS, n_trials=5, checkpoint=path)
    kept = grown.loc[grown["trial"] < 4, then.columns]
    pd.testing.assert_frame_equal(kept, then.reset_index(drop=True), rtol=1e-9)

    fresh = run_rounds(PLAIN_METHODS, PLAIN_LEARNERS, n_trials=5)
    pd.testing.assert_frame_equal(
        grown.drop(columns="seconds"), fresh.drop(columns="seconds"), rtol=1e-6
    )


def noise_in_box(x):
    return 0.1 + x[:, 0] ** 2


def run_noisy_box(n_trials=4, checkpoint=None):
    """Independent inputs and a noise that depends on them, with `seconds` as in `run_rounds`."""
    box = [stats.uniform(-1, 2)] * 2
    problem = studies.FunctionProblem(
        lambda x: np.exp(x[:, 0] * x[:, 1]), box, Polynomial(1), noise=noise_in_box, n_pool=40
    )
    methods = {
        "EISD": partial(pool.eisd, noise=noise_in_box),
        "Pivotal": partial(pool.pivotal, noise=noise_in_box),
        "Volume": baselines.leveraged_volume,
        "Boosted": baselines.boosted,
    }
    results = studies.run(
        problem,
        methods,
        12,
        n_trials=n_trials,
        seed=SEED,
        checkpoint=checkpoint,
        progress=False,
        details=True,
    )
    return results.drop(columns="versions")


def test_a_checkpoint_with_a_box_and_unequal_noise_opens_whole_and_grows(tmp_path):
    path = shutil.copy(FOLDER / "noisy_box.sqlite", tmp_path)
    then = released("noisy_box")
    grown = run_noisy_box(n_trials=5, checkpoint=path)
    kept = grown.loc[grown["trial"] < 4, then.columns].reset_index(drop=True)
    pd.testing.assert_frame_equal(kept, then, rtol=1e-9)
    assert len(grown) == 5 * 4
    assert grown["failure"].isna().all()
