"""The mean of all rows, from the labels of a plan whose goal it is."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from .. import Design, Polynomial, estimate
from .._checks import Floats
from ._record import Record
from ._sheets import Labels
from ._words import rounded, to_width

MIN_DRAWN = 5
_POSSIBLE = 0.99


def mean_of(plan: Record, labels: Labels, model: Any) -> estimate.Mean:
    """Every label counts in full. For a limit, the interval allows for both ends of what it may be.

    The far end is the label's bound, or 0 below labels that are all positive. If there is neither,
    it is as far as the kernel model thinks possible.
    """
    y, sides, x = labels.y, labels.sides, plan.encoding.x[labels.rows]
    if not sides.any():
        return _mean_of(plan, labels, y)
    guess, lowest, highest, _ = model.forecast(x, _POSSIBLE)
    floor, ceiling = model.bounds
    floor = 0 if floor == -np.inf and y.min() > 0 else floor
    low = np.where(sides < 0, np.minimum(y, floor if floor > -np.inf else lowest), y)
    high = np.where(sides > 0, np.maximum(y, ceiling if ceiling < np.inf else highest), y)
    found, *ends = (_mean_of(plan, labels, each) for each in (guess.clip(low, high), low, high))
    least, most = rounded(low[sides != 0].min()), rounded(high[sides != 0].max())
    note = (
        f"The mean's interval allows for all that the limits may stand for, from {least} to "
        f"{most}. More labels will not remove that part of its width."
    )
    return replace(
        found,
        lower=min(each.lower for each in [found, *ends]),
        upper=max(each.upper for each in [found, *ends]),
        notes=(*found.notes, note),
    )


def _mean_of(plan: Record, labels: Labels, values: Floats) -> estimate.Mean:
    """From these values of the labels, averaged over each row's replicates.

    Each batch was drawn with equal probabilities from the rows left by those before it, so the
    batches together are such a draw too. Rows that were not drawn stand for themselves alone.
    """
    x, rows = plan.encoding.x, np.unique(labels.rows)
    y, is_known = labels.by_row(values, len(x))[rows], ~np.isin(rows, plan.drawn)
    n_drawn, n_others = (~is_known).sum(), len(x) - is_known.sum()
    if n_drawn < min(MIN_DRAWN, n_others):
        raise ValueError(
            f"Only {n_drawn} of the drawn rows have a label, and an interval for the mean needs "
            f"{MIN_DRAWN}. Measure the rest of the sheet, or top the plan up."
        )
    inclusion = np.full(len(x), n_drawn / max(n_others, 1))
    inclusion[rows[is_known]] = 1
    design = Design.from_pool(x, Polynomial(0), rows, weights=1 / inclusion[rows])
    design = replace(design, inclusion=inclusion, inclusion_is_exact=True, is_spread=True)
    return estimate.mean(design, y, x)


def lines(found: estimate.Mean, width: float | None) -> Iterator[tuple[str, str]]:
    for name, *figures in (
        ("share" if found.is_share else "mean", found.value, found.lower, found.upper),
        ("total", found.total, found.total_lower, found.total_upper),
    ):
        value, lower, upper = to_width(figures, figures[2] - figures[1])
        yield f"{name} of all rows", f"{value}, with a 90% interval from {lower} to {upper}"
    if found.upper > found.lower:
        yield (
            "worth",
            f"the plain mean of random rows needs about {found.random_labels:,} labels for an "
            "interval this narrow",
        )
        wanted = width or (found.upper - found.lower) / 2
        yield (
            f"for a width of {rounded(wanted)}",
            f"about {found.labels_for(wanted):,} labels in all"
            + ("" if width else " (half this interval; name another with `width=`)"),
        )
    if found.blind_spot:
        yield "rare rows", found.blind_spot


def in_words(found: estimate.Mean, width: float | None) -> str:
    mean, total, *rest = lines(found, width)
    sentences = [f"The {name} is {text}." for name, text in (mean, total)]
    for name, text in rest:
        sentence = f"{name}, you need {text}" if name.startswith("for a width") else text
        sentences.append(f"{sentence[0].upper()}{sentence[1:]}.")
    return " ".join(sentences)
