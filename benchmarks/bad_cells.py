"""What a bad cell costs if its warning goes unheeded, for docs/your-own-table.md.

Each trial plans 40 of 400 rows of a real table, once as it is and once with a fault. The figure is
the squared error at sound new rows, over that without the fault: a geometric mean over the tables.
"""

import argparse
import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd
from measure import at_most, finish, report
from real_tables import Trial, geometric_mean, public_tables

from palice_lab import tables
from palice_lab.studies.datasets import HELD_OUT_TABLES, TUNING_TABLES

BUDGET = 40
METHODS = ("kernel_eisd", "robust_eisd", "palice")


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


def error_ratios(names: tuple[str, ...], method: str, n_trials: int) -> pd.DataFrame:
    """A row for each table, and a column for each fault."""
    faults = (clean, feature_codes, feature_slip, label_codes)
    errors = {}
    for name, table in public_tables(names).items():
        trials = [Trial(*table, seed, n_pool=400) for seed in range(n_trials)]
        if trials[0].table.select_dtypes("number").nunique().gt(5).any():
            errors[name] = {
                fault.__name__: np.mean([trial.score(fault(trial, method))[0] for trial in trials])
                for fault in faults
            }
    frame = pd.DataFrame(errors).T
    return frame.drop(columns="clean").div(frame["clean"], axis=0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=4)
    parser.add_argument("--held-out", action="store_true", help="use the eight held-out tables")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    names = HELD_OUT_TABLES if options.held_out else TUNING_TABLES
    for method in METHODS:
        ratios = error_ratios(names, method, options.trials)
        for fault, column in ratios.items():
            worst = f"{column.max():.3g} on {column.idxmax()}"
            report(f"{method}, {fault}", geometric_mean(column), at_most(1.2), detail=worst)
    finish()
