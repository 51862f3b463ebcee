"""What repeated labels say about the noise, and which of them are only copies of a line."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy import special

from .._checks import Indices
from ._codes import is_left_out
from ._record import Record
from ._results import LimitedBy
from ._sheets import OutcomeLabels

_SURE = 0.95  # that no verdict names the wrong one, if noise and misfit are in truth nearly equal
_FEWEST_COPIES = 3  # a label or two may well come out the same when it is measured again


class Originals(NamedTuple):
    """The labels of one outcome, without codes, and without lines that were pasted again."""

    labels: OutcomeLabels
    batches: Indices  # of each of these labels
    lines: Indices  # for every line that is no code, copies included, its place among them


def originals(plan: Record, outcome: str) -> Originals:
    """A model would take copies for replicates that agree, and so for labels without noise."""
    typed = plan.account.measurements.of(outcome)
    is_kept = ~is_left_out(plan, outcome, typed)
    typed = typed.where(is_kept)
    batches = plan.account.batches_of(outcome)[is_kept]
    source = np.arange(len(typed.y))  # the line of which each is a copy, or itself
    for place in np.unique(batches):
        lines = np.flatnonzero(batches == place)
        source[lines] = lines[_sources(typed.where(batches == place), plan.batches[place].rows)]
    is_original = source == np.arange(len(source))
    places = np.cumsum(is_original) - 1
    return Originals(typed.where(is_original), batches[is_original], places[source])


def _sources(labels: OutcomeLabels, asked: Indices) -> Indices:
    """For each line of one batch, the line of which it is a copy, or itself."""
    alike: dict[tuple, list[int]] = {}
    for line, entry in enumerate(zip(*labels, strict=True)):
        alike.setdefault(entry, []).append(line)
    groups = list(alike.values())
    n_runs = Counter(asked.tolist())
    n_lines = Counter(labels.rows.tolist())
    repeats = []  # groups of equal lines, in rows that have more lines than were asked for
    for lines in groups:
        row = labels.rows[lines[0]]
        if len(lines) > 1 and n_lines[row] > n_runs[row]:
            repeats.append(lines)

    # Either no replicate differs from its first label, or the whole sheet stands several times.
    never_differ = len(groups) == len(n_lines)
    n_pasted = np.gcd.reduce([len(lines) for lines in groups])
    n_numbers = sum(len(lines) - 1 for lines in repeats if not labels.sides[lines[0]])
    source = np.arange(len(labels.y))
    if n_numbers >= _FEWEST_COPIES:
        for lines in repeats:
            n_kept = 1 if never_differ else len(lines) // n_pasted
            source[lines[n_kept:]] = lines[0]
    return source


def repeated_values(values: Indices) -> Indices:
    """Those that stand more than once."""
    return np.flatnonzero(np.bincount(values) > 1)


def count_repeats(labels: OutcomeLabels) -> int:
    return len(labels.rows) - len(set(labels.rows))


def pooled_noise(labels: OutcomeLabels) -> float | None:
    """The standard deviation between replicates. None if none differ: they may be copies."""
    if len(set(zip(labels.rows, labels.y, strict=True))) == len(set(labels.rows)):
        return None
    deviations = labels.y - labels.by_row(labels.y, n_rows=0)[labels.rows]
    return float(np.sqrt(np.sum(deviations**2) / count_repeats(labels)))


def larger_part(noise: float, n_repeats: int, error: float, n_rows: int) -> LimitedBy:
    """error² = noise² + misfit². An F test says which of the two is larger, if it can.

    The mean of a row's k labels is missed by misfit² + noise²/k. If the two are equal, that is
    (1 + 1/k) noise². The rows estimate that, and the repeats the noise.
    """
    share = n_rows / (n_rows + n_repeats)  # 1/k
    of_means = max(error**2 - noise**2, 0) + share * noise**2
    below = special.fdtr(n_repeats, n_rows, (1 + share) * noise**2 / of_means)
    if below > _SURE:
        return "noise"
    if below < 1 - _SURE:
        return "model"
    return None
