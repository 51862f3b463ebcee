"""What the experiments share: their settings, and verdicts on a paper's claims."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ._averages import LEVEL, t_test
from ._cells import as_grid
from ._grid import Grid
from ._runner import run
from ._samples import by_trial


@dataclass(frozen=True)
class Settings:
    n_trials: int
    seed: int
    n_jobs: int | None
    checkpoints: Path | None
    delve_folder: Path | None
    progress: bool
    full: bool = True

    def run(self, name: str, *study: Any, **options: Any) -> pd.DataFrame:
        """`studies.run` with these settings. Studies of one name share their finished trials."""
        return run(
            *study,
            n_trials=self.n_trials,
            seed=self.seed,
            n_jobs=self.n_jobs,
            checkpoint=self.checkpoints and self.checkpoints / f"{name}.sqlite",
            progress=self.progress,
            **options,
        )


class Findings(NamedTuple):
    summary: pd.DataFrame
    claims: dict[str, str]  # what the paper says -> what these trials say
    trials: pd.DataFrame  # the numbers of single trials, with a column `trial`


class Experiment(NamedTuple):
    title: str
    n_trials: int  # at full size
    measure: Callable[[Settings], Findings]
    tabulate: Callable[[pd.DataFrame], list[Grid]]
    small_trials: int | None = None  # if it is too long to run at full size by default
    n_kept: int | None = 3  # trials that are stored, for a test to compute again; None for all
    packages: tuple[str, ...] = ()  # further ones whose versions matter
    pack: Callable[[pd.DataFrame], pd.DataFrame] = pd.DataFrame  # the trials, as they are stored
    unpack: Callable[[pd.DataFrame], pd.DataFrame] = pd.DataFrame


def verdicts(
    results: pd.DataFrame,
    lower: str,
    others: Iterable[str],
    *,
    value: str = "error",
    by: str = "n_train",
) -> dict[str, list[Any]]:
    """The values of `by` at which `lower` beats all `others`, loses to one, or neither.

    Each pair is judged by a paired t-test.
    """
    found: dict[str, list[Any]] = {"holds": [], "undecided": [], "reversed": []}
    for key, values, n_failed in by_trial(results, value, by):
        wins = []
        for other in others:
            pair = values[lower], values[other]
            decided = t_test(*pair) < LEVEL and not n_failed[[lower, other]].any()
            wins.append(pair[0].mean() < pair[1].mean() if decided else None)
        verdict = "holds" if all(wins) else "reversed" if False in wins else "undecided"
        found[verdict].append(key[by])
    return {verdict: rows for verdict, rows in found.items() if rows}


def in_words(found: dict[str, list[Any]], symbol: str = "n") -> str:
    return "; ".join(
        f"{verdict} at {symbol} = {', '.join(map(str, rows))}" for verdict, rows in found.items()
    )


def beside_paper(summary: pd.DataFrame, by: str, decimals: int, notes: list[str]) -> Grid:
    """Each row of our comparison, with the paper's row under it."""
    printed = summary.filter(like="paper_").rename(columns=lambda name: name.removeprefix("paper_"))
    printed[[by, "method"]] = summary[[by, "method"]]
    header, *ours = as_grid(summary, by, decimals, []).rows
    rows = [(by, "", *header[1:])]
    for our, their in zip(ours, as_grid(printed, by, decimals, []).rows[1:], strict=True):
        rows += [(our[0], "ours", *our[1:]), ("", "paper", *their[1:])]
    return Grid(rows, notes)
