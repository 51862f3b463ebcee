"""The figures of docs/mean.md: the error and the coverage of `estimate.mean` on real tables.

Each table is cut to at most 1,000 rows, whose mean is the truth. Errors are squared errors over
the exact variance of a simple random sample's mean. Name parts to run only those, and pass
`--trials 20` for a first look, which is too few to judge coverage.
"""

import argparse
import warnings
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
from doubt import GROUPS
from measure import at_least, at_most, between, finish, report
from scipy import stats
from sklearn.base import clone
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold
from sklearn.preprocessing import scale

from palice_lab import Polynomial, estimate, pool
from palice_lab.studies.datasets import HELD_OUT_TABLES, TUNING_TABLES, real_table

OURS = "spread, model"
LONG_TAILS = GROUPS["real long tails"]
Found = dict[str, tuple[float, float, float]]  # method -> value, lower, upper
Trial = Callable[[np.ndarray, np.ndarray, int, int], Found]


def cut(name: str) -> tuple[np.ndarray, np.ndarray]:
    if name in LONG_TAILS:
        x, y = LONG_TAILS[name](np.random.default_rng(0))
        return x[:1000], y[:1000]
    features, label = real_table(name)
    rows = np.random.default_rng(0).permutation(len(label))[:1000]
    return pd.get_dummies(features, drop_first=True).to_numpy(float)[rows], label.to_numpy()[rows]


def ours(x: np.ndarray, y: np.ndarray, n: int, seed: int, *, is_spread: bool = True) -> Found:
    design = (pool.pivotal if is_spread else pool.passive)(x, Polynomial(0), n, rng=seed)
    found = {}
    for name, assisted in ("plain", False), ("model", True):
        mean = estimate.mean(design, y[design.indices], x, assisted=assisted)
        found[f"{'spread' if is_spread else 'random'}, {name}"] = mean.value, mean.lower, mean.upper
    return found


def rivals(x: np.ndarray, y: np.ndarray, n: int, seed: int) -> Found:
    """ppi-python on our draw. With no other labels to train on, its models are cross-fitted."""
    from ppi_py import crossppi_mean_ci, ppi_mean_ci

    rows = np.asarray(pool.pivotal(x, Polynomial(0), n, rng=seed).indices)
    x = scale(x)
    process = ConstantKernel() * Matern(2 * np.sqrt(x.shape[1]), nu=2.5) + WhiteKernel(0.1)
    models = {
        "ridge": (RidgeCV(np.geomspace(1e-3, 1e3, 13)), 10),
        "Gaussian process": (GaussianProcessRegressor(process, normalize_y=True), 5),
    }
    found = {}
    for name, (model, n_folds) in models.items():
        left_out = np.empty(n)
        everywhere = np.empty((len(x), n_folds))
        for k, (train, test) in enumerate(KFold(n_folds, shuffle=True, random_state=0).split(rows)):
            everywhere[:, k] = clone(model).fit(x[rows[train]], y[rows[train]]).predict(x)
            left_out[test] = everywhere[rows[test], k]
        # It takes the unlabelled rows for a sample, and adds their error. Our pool is the whole
        # population, so in fairness it gets the pool a hundred times, and that term vanishes.
        unlabelled = np.tile(everywhere.mean(axis=1), 100)[:, None]
        for method, interval in ("cross-PPI", crossppi_mean_ci), ("PPI++", ppi_mean_ci):
            lower, upper = np.ravel(interval(y[rows], left_out, unlabelled, alpha=0.1))
            found[f"{method}, {name}"] = (lower + upper) / 2, lower, upper
    return found


def run(
    names: Iterable[str],
    trials: int,
    trial: Trial = ours,
    n: int = 60,
    relabel: Callable[[np.ndarray], np.ndarray] = np.asarray,
) -> pd.DataFrame:
    """One row for each table, seed and method, in units of a random sample's standard error."""
    records = []
    for name in names:
        x, y = cut(name)
        y = relabel(y).astype(float)
        unit = y.std(ddof=1) * np.sqrt(1 / n - 1 / len(y))
        skewness = stats.skew(y)
        for seed in range(trials):
            for method, found in trial(x, y, n, seed).items():
                records.append((name, skewness, seed, method, *(found - y.mean()) / unit))
    columns = ["table", "skewness", "seed", "method", "value", "lower", "upper"]
    return pd.DataFrame(records, columns=columns)


def scores(results: pd.DataFrame) -> pd.DataFrame:
    """For each method and table. `fair_width` is the width once stretched to cover just 90%."""
    value, lower, upper = results.value, results.lower, results.upper
    each = results.assign(
        error=value**2,
        coverage=100 * ((lower <= 0) & (upper >= 0)),
        width=upper - lower,
        stretch=np.maximum(value / (value - lower), -value / (upper - value)),
    ).groupby(["method", "table"], sort=False)
    table = each[["skewness", "error", "coverage", "width"]].mean()
    return table.assign(fair_width=table.width * each.stretch.quantile(0.9))


def summary(title: str, results: pd.DataFrame, *, by_table: bool = False) -> pd.DataFrame:
    table = scores(results)
    overall = table.groupby("method", sort=False).agg(
        error=("error", stats.gmean),
        arithmetic=("error", "mean"),
        worst_error=("error", "max"),
        coverage=("coverage", "mean"),
        worst_coverage=("coverage", "min"),
        width=("width", stats.gmean),
        fair_width=("fair_width", stats.gmean),
    )
    print(f"\n{title}\n{overall.round(3).to_string()}", flush=True)
    if by_table:
        beside = table.loc[OURS].assign(plain_error=table.error["spread, plain"])
        print(beside.round(3).to_string(), flush=True)
    return overall


def tuning(trials: int) -> None:
    results = run(TUNING_TABLES, trials)
    found = summary("The twelve tables, 60 labels", results, by_table=True).loc[OURS]
    report("squared error", found.error, at_most(0.23))
    report("coverage", found.coverage, between(88, 94), unit="%")
    report("worst table's coverage", found.worst_coverage, at_least(83), unit="%")
    summary("Without Credit, which is simulated", results[results.table != "Credit"])

    with warnings.catch_warnings(action="ignore"):  # scikit-learn's, on parameters at their bounds
        theirs = run(TUNING_TABLES, trials // 2, rivals)
    same = results[(results.method == OURS) & (results.seed < trials // 2)]
    widths = summary("The same draws, with ppi-python", pd.concat([same, theirs])).fair_width
    ratio = widths[OURS] / widths.drop(OURS).min()
    report("width at equal coverage, over ppi-python's best", ratio, at_most(1))


def unspread(trials: int) -> None:
    results = run(TUNING_TABLES, trials // 2, lambda *case: ours(*case, is_spread=False))
    summary("The twelve tables, a simple random sample", results)


def held_out(trials: int) -> None:
    summary("The held-out tables", run(HELD_OUT_TABLES, trials), by_table=True)


def few(trials: int) -> None:
    summary("The twelve tables, 20 labels", run(TUNING_TABLES, trials // 2, n=20))


def shares(trials: int) -> None:
    results = run(TUNING_TABLES, trials // 2, relabel=lambda y: y > np.quantile(y, 0.8))
    summary("The share of labels in the top fifth", results)


def skewed(trials: int) -> None:
    """The rule for a long tail was tuned on the first group, with other seeds."""
    for group, names, limit in ("twelve", TUNING_TABLES, 78), ("held-out", HELD_OUT_TABLES, 70):
        results = run(names, trials // 2, relabel=lambda y: np.exp(1.5 * scale(y)))
        title = f"The {group} tables with labels exp(1.5 z), for z the standardised label"
        found = summary(title, results, by_table=True).loc[OURS]
        work = f"coverage, the {group} tables made very skewed"
        report(work, found.coverage, at_least(88), limit=at_least(limit), unit="%")


def long_tails(trials: int) -> None:
    results = run(LONG_TAILS, trials)
    found = summary("Real long tails", results, by_table=True).loc[OURS]
    report("coverage, real long tails", found.coverage, at_least(88), unit="%")


if __name__ == "__main__":
    every = (tuning, unspread, held_out, few, shares, skewed, long_tails)
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    parser.add_argument("--trials", type=int, default=200, help="the slower parts take half")
    options = parser.parse_args()
    unknown = set(options.parts) - set(parts)
    if unknown:
        parser.error(f"there is no part {unknown.pop()}")
    for name in options.parts or parts:
        parts[name](options.trials)
    finish()
