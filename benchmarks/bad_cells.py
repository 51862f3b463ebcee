"""What a bad cell costs if its warning goes unheeded, for docs/intervals.md.

Each trial plans 40 of 400 rows of a real table, once as it is and once with a fault. The figures
are at sound new rows: the squared error over that without the fault, as a geometric mean over the
tables, and the coverage of the 90% intervals.
"""

import argparse
import warnings
from collections.abc import Callable
from itertools import product

import pandas as pd
from measure import at_least, at_most, finish, report
from real_tables import Trial, geometric_mean, public_tables

from palice_lab import tables
from palice_lab.studies.datasets import HELD_OUT_TABLES, TUNING_TABLES

BUDGET = 40
LIMITS = {"kernel_eisd, feature_codes": at_most(1.35)}  # where the goal is missed today


def strongest_number(trial: Trial) -> str:
    numbers = trial.table.select_dtypes("number")
    numbers = numbers.loc[:, numbers.nunique() > 5]
    return numbers.corrwith(trial.label, method="spearman").abs().idxmax()


def with_feature_changed(trial: Trial, method: str, n_cells: int, change: Callable) -> tables.Fit:
    name = strongest_number(trial)
    values = trial.table[name].to_numpy(float, copy=True)
    values[:n_cells] = change(values[:n_cells])  # the pool's rows are in a random order
    table = trial.table.assign(**{name: values})
    plan = tables.plan(table, BUDGET, features=list(table), method=method, rng=trial.seed)
    return trial.fit(plan)


def clean(trial: Trial, method: str) -> tables.Fit:
    return trial.fit(trial.plan(BUDGET, method=method))


def feature_codes(trial: Trial, method: str) -> tables.Fit:
    """A twentieth of the strongest feature is -9999."""
    return with_feature_changed(trial, method, len(trial.table) // 20, lambda values: -9999)


def feature_slip(trial: Trial, method: str) -> tables.Fit:
    """One cell of the strongest feature is 100 times too large."""
    return with_feature_changed(trial, method, 1, lambda values: 100 * values)


def label_codes(trial: Trial, method: str) -> tables.Fit:
    """Four labels are -9999."""
    plan = trial.plan(BUDGET, method=method)
    sheet = trial.measure(plan)
    sheet.loc[sheet.index[:4], "label"] = -9999
    return tables.fit(plan, sheet)


def offset_batch(trial: Trial, method: str) -> tables.Fit:
    """A quarter of the labels are too high by the labels' standard deviation."""
    plan = trial.plan(BUDGET, method=method)
    sheet = trial.measure(plan).astype({"label": float})
    batch = sheet.sample(BUDGET // 4, random_state=trial.seed).index
    sheet.loc[batch, "label"] += trial.y.std()
    return tables.fit(plan, sheet)


FAULTS = (feature_codes, label_codes, feature_slip, offset_batch)
CODES = ("feature_codes", "label_codes")  # the other faults may be real values, so they are fitted


def scores(names: tuple[str, ...], method: str, n_trials: int) -> pd.DataFrame:
    """The mean error and coverage, for each fault and table."""
    records = []
    for name, table in public_tables(names).items():
        trials = [Trial(*table, seed, n_pool=400) for seed in range(n_trials)]
        if trials[0].table.select_dtypes("number").nunique().le(5).all():
            continue
        for trial, fault in product(trials, (clean, *FAULTS)):
            error, is_inside = trial.score(fault(trial, method))
            records.append((fault.__name__, name, error, 100 * is_inside.mean()))
    frame = pd.DataFrame(records, columns=["fault", "table", "error", "coverage"])
    return frame.groupby(["fault", "table"], sort=False).mean()


def report_fault(work: str, found: pd.DataFrame, clean: pd.DataFrame, is_code: bool) -> None:
    ratios = found.error / clean.error
    detail = f"median {ratios.median():.3g}; {ratios.max():.3g} on {ratios.idxmax()}"
    if is_code:
        report(
            f"{work}, error",
            geometric_mean(ratios),
            at_most(1.2),
            limit=LIMITS.get(work),
            detail=detail,
        )
    else:
        print(f"| {work}, error | {geometric_mean(ratios):.4g} ({detail}) |")
    report(f"{work}, coverage", found.coverage.mean(), at_least(87), unit="%")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=3)
    parser.add_argument("--methods", nargs="+", default=["kernel_eisd", "robust_eisd"])
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for method in options.methods:
        found = scores(TUNING_TABLES + HELD_OUT_TABLES, method, options.trials)
        for name in (fault.__name__ for fault in FAULTS):
            report_fault(f"{method}, {name}", found.loc[name], found.loc["clean"], name in CODES)
    finish()
