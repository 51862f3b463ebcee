"""The figures of docs/goals.md: the best rows, failures, a threshold, and prices.

Run: python benchmarks/goals.py [PART ...] [--trials N] [--lab FOLDER] [--lowest NAME ...]

A search takes 10 labels and then six batches of 5, from at most 400 random rows of a table. The
part `best` needs the extra `benchmark`. FOLDER holds further tables from laboratories, as CSV files
whose last column is the outcome. High labels are wanted, but in the tables named by --lowest.
"""

import argparse
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from botorch_search import IMPROVEMENT, RULES, botorch_search
from joblib import Memory, Parallel, delayed
from measure import at_least, at_most, finish, report
from real_tables import geometric_mean, laboratory_tables, public_tables
from threadpoolctl import threadpool_limits

from palice_lab import Polynomial, goals, pool
from palice_lab.studies import datasets

LINE = Polynomial(1)
SIZES = [10, 5, 5, 5, 5, 5, 5]
N_ROWS = 400
OURS = "ours"


def in_trials(work: Callable, options: argparse.Namespace) -> Iterator[tuple[str, pd.DataFrame]]:
    """For each group of tables, what `work(x, y, side, seed)` finds in each trial."""

    def one(name: str, features: pd.DataFrame, label: pd.Series, seed: int) -> dict:
        rows = np.random.default_rng(seed).permutation(len(label))[:N_ROWS]
        x = pd.get_dummies(features.iloc[rows]).astype(float)
        x = x.loc[:, x.nunique() > 1].to_numpy()
        with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
            found = work(x, label.to_numpy()[rows], -1 if name in options.lowest else 1, seed)
        return {"table": name} | found

    groups = {"held-out": public_tables(datasets.HELD_OUT_TABLES)}
    if options.lab:
        groups["laboratory"] = laboratory_tables(options.lab)
    for group, tables in groups.items():
        trials = [(name, *tables[name], seed) for name in tables for seed in range(options.trials)]
        yield group, pd.DataFrame(Parallel(options.jobs)(delayed(one)(*each) for each in trials))


def search(
    x: np.ndarray, y: np.ndarray, goal: object, seed: int, sizes: list[int] = SIZES
) -> np.ndarray:
    rows = np.arange(0)
    rng = np.random.default_rng(seed)
    for size in sizes:
        known = {"measured": rows, "labels": y[rows]}
        rows = pool.kernel_eisd(x, LINE, size, goal=goal, rng=rng, **known).indices
    return rows


def random_rows(y: np.ndarray, seed: int, count: int = sum(SIZES)) -> np.ndarray:
    return np.random.default_rng([seed, 1]).choice(len(y), count, replace=False)


def top_share(y: np.ndarray, rows: np.ndarray) -> float:
    is_top = y >= np.quantile(y, 0.95)
    return is_top[rows].sum() / is_top.sum()


def best_rows(x: np.ndarray, y: np.ndarray, side: int, seed: int, rival: Callable) -> dict:
    start = time.process_time()
    rows = search(x, y, goals.Highest() if side > 0 else goals.Lowest(), seed)
    found = {OURS: (rows, time.process_time() - start), "random": (random_rows(y, seed), 0)}
    for rule in RULES:
        found[rule] = rival(x, side * y, random_rows(y, seed, SIZES[0]), SIZES[1:], rule, seed)
    results = {}
    for name, (rows, seconds) in found.items():
        results["top", name] = top_share(side * y, rows)
        results["better", name] = 100 * np.mean(side * y > np.max(side * y[rows]))
        results["seconds", name] = seconds
    return results


def best(options: argparse.Namespace) -> None:
    rival = Memory(options.cache, verbose=0).cache(botorch_search)
    for group, results in in_trials(partial(best_rows, rival=rival), options):
        each = results.groupby("table").mean()
        each.columns = pd.MultiIndex.from_tuples(each.columns)
        each.loc["mean"] = mean = each.mean()
        print(f"\n{group}: share of the top 5% found; % of rows better than the best found")
        print(each[["top", "better", "seconds"]].to_string(float_format="{:.2f}".format))
        best_rule = mean["top"][list(RULES)].idxmax()
        top = mean["top"]
        limit = at_least(0.97) if group == "laboratory" else None
        ratio = top[OURS] / top[best_rule]
        report(f"{group}: top rows, over {best_rule}", ratio, at_least(1.15), limit=limit)
        report(f"{group}: top rows, over random", top[OURS] / top["random"], at_least(2.5))
        work = f"{group}: rows better than the best found"
        report(work, mean["better", OURS], at_most(1), unit="%")
        time_ratio = mean["seconds", OURS] / mean["seconds", IMPROVEMENT]
        report(f"{group}: time over that of {IMPROVEMENT}", time_ratio, at_most(0.2))


def search_with_failures(
    x: np.ndarray, y: np.ndarray, fails: np.ndarray, told_as: str, goal: object, seed: int
) -> np.ndarray:
    """All the rows that were run. Those that gave no label are passed as `told_as`."""
    runs = np.arange(0)
    rng = np.random.default_rng(seed)
    for size in SIZES:
        worked = runs[~fails[runs]]
        known = {"measured": worked, "labels": y[worked], told_as: runs[fails[runs]]}
        design = pool.kernel_eisd(x, LINE, size, goal=goal, rng=rng, **known)
        runs = np.append(runs, design.indices[len(worked) :])
    return runs


def despite_failures(x: np.ndarray, y: np.ndarray, side: int, seed: int) -> dict:
    """A fifth of the rows, drawn at random, give no label."""
    fails = np.random.default_rng([seed, 3]).random(len(y)) < 0.2
    goal = goals.Highest() if side > 0 else goals.Lowest()
    results = {}
    for name, told_as in {"failed": "failed", "lost": "unavailable"}.items():
        runs = search_with_failures(x, y, fails, told_as, goal, seed)
        results[name] = top_share(side * y, runs[~fails[runs]])
    return results


def failures(options: argparse.Namespace) -> None:
    for group, results in in_trials(despite_failures, options):
        each = results.groupby("table").mean()
        each.loc["mean"] = mean = each.mean()
        print(f"\n{group}: share of the top 5% found, if a fifth of the runs give no label")
        print(each.to_string(float_format="{:.2f}".format))
        ratio = mean["failed"] / mean["lost"]
        limit = at_least(0.85) if group == "laboratory" else None
        report(f"{group}: marked as failed, over lost", ratio, at_least(0.9), limit=limit)


def passing_rows(x: np.ndarray, y: np.ndarray, side: int, seed: int) -> dict:
    """A measured row is judged by its label, and any other by its chance."""
    threshold = np.quantile(y, 0.5 + 0.3 * side)
    results = {}
    designs = {
        "random": random_rows(y, seed),
        "whole function": search(x, y, None, seed),
        OURS: search(x, y, goals.Threshold(threshold), seed),
    }
    for name, rows in designs.items():
        model = pool.KernelLearner.from_pool(x, LINE).fit(x[rows], y[rows])
        others = np.setdiff1d(range(len(y)), rows)
        chances = model.chance_above(x[others], threshold)
        passes = y[others] > threshold
        results[name] = np.sum((chances > 0.5) != passes) / len(y)
    return results | {"chances": pd.DataFrame({"stated": chances, "passed": passes})}


def threshold(options: argparse.Namespace) -> None:
    for group, results in in_trials(passing_rows, options):
        chances = pd.concat(list(results.pop("chances")))
        each = results.groupby("table").mean()
        each.loc["mean"] = mean = each.mean()
        print(f"\n{group}: share of the rows on the wrong side")
        print(each.to_string(float_format="{:.3f}".format))
        ratio = mean[OURS] / mean["random"]
        report(f"{group}: on the wrong side, over random rows'", ratio, at_most(0.8))
        bins = chances.groupby(pd.cut(chances["stated"], np.linspace(-1e-9, 1, 11))).mean()
        print(bins.T.to_string(float_format="{:.2f}".format, header=False))
        gap = (bins["stated"] - bins["passed"]).abs().max()
        report(f"{group}: stated chance against frequency", gap, at_most(0.1), limit=at_most(0.12))


def for_the_money(x: np.ndarray, y: np.ndarray, side: int, seed: int) -> dict:
    """With the money for 25 average rows. Prices run from 1 to 10, by chance or by a feature."""
    rng = np.random.default_rng([seed, 2])
    results = {}
    own, test = np.split(np.arange(len(y)), [7 * len(y) // 10])
    feature = x[own, rng.choice(np.flatnonzero(np.ptp(x[own], axis=0)))]
    ranks = pd.Series(feature).rank(pct=True).to_numpy()
    for kind, prices in {
        "by chance": 10 ** rng.random(len(own)),
        "by a feature": 10**ranks,
    }.items():
        money = 25 * prices.mean()
        plan = partial(pool.kernel_eisd, x[own], LINE, rng=seed)
        blind = (plan(n) for n in range(32, 0, -1))  # the largest plan that the money pays for
        designs = {
            "ignored": next(each for each in blind if prices[each.indices].sum() <= money),
            "heeded": plan(len(own), cost=prices, max_cost=money),
        }
        for name, design in designs.items():
            errors = design.fit(y[design.indices]).predict(x[test]) - y[test]
            results[kind, name] = np.mean(errors**2)
    ideal = pool.KernelLearner.from_pool(x[own], LINE).fit(x[own], y[own])  # what no money can beat
    results["every label"] = np.mean((ideal.predict(x[test]) - y[test]) ** 2)
    return results


def prices(options: argparse.Namespace) -> None:
    for group, results in in_trials(for_the_money, options):
        each = results.groupby("table").mean()
        kinds = ["by chance", "by a feature"]
        ratios = pd.DataFrame(
            {kind: each[kind, "heeded"] / each[kind, "ignored"] for kind in kinds}
        )
        ratios["with every label"] = each["every label"] / each[kinds[0], "ignored"]
        ratios.loc["geometric mean"] = geometric_mean(ratios)
        print(f"\n{group}: squared error for the same money, over that of a plan blind to prices")
        print(ratios.to_string(float_format="{:.2f}".format))
        # Noise that no money removes is much of the error, as the last column shows.
        for kind, limit in {"by chance": 0.85, "by a feature": 0.95}.items():
            ratio = ratios.loc["geometric mean", kind]
            report(f"{group}: prices {kind}", ratio, at_most(0.7), limit=at_most(limit))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (best, failures, threshold, prices)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--trials", type=int, default=8)
    parser.add_argument("--lab", type=Path, metavar="FOLDER")
    parser.add_argument("--lowest", nargs="+", default=["perovskite", "silver"], metavar="NAME")
    parser.add_argument("--cache", metavar="FOLDER", help="keeps BoTorch's searches for a rerun")
    parser.add_argument("--jobs", type=int, default=-1)
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        parts[name](arguments)
    finish()
