"""The least and the greatest that a label can be, as far as the labels themselves show it."""

from typing import TypeAlias

import numpy as np
from scipy import special

from .._checks import Floats
from ._learn import Ensemble
from ._mixture import Mixture
from ._settings import Settings

Bounds: TypeAlias = tuple[float, float]


def piled_sides(y: Floats, bounds: Bounds | None, settings: Settings) -> Floats:
    """-1 or +1 for labels that pile up exactly at a bound which the others run up to, else 0.

    They were cut off there. Taken as numbers, they would seem to show that there is little noise.
    """
    sides, (values, counts) = np.zeros(len(y)), np.unique(y, return_counts=True)
    is_pile = counts > max(settings.pile * len(y), 2)
    if len(values) <= 3 or is_pile[1:-1].any():  # the labels are counts, and pile up everywhere
        return sides
    lower, upper = bounds or (0, 1 if y.max() <= 1 else 100)
    for bound, side, end, next_to_it in [(lower, -1, 0, 1), (upper, +1, -1, -2)]:
        is_near = abs(values[next_to_it] - bound) < settings.pile_gap * np.ptp(y)
        if values[end] == bound and is_pile[end] and is_near:
            sides[y == bound] = side
    return sides


def implied_bounds(ensemble: Ensemble, left_out: Mixture) -> Bounds:
    """0, 1 or 100 is a bound if the model expects some labels to cross it, and none does."""
    labels, is_sound, settings = ensemble.labels, ~ensemble.is_slip, ensemble.prior.settings
    sides = labels.sides * ~labels.is_piled
    y = np.select([sides > 0, sides < 0], [np.inf, labels.y - 1e-9], labels.y)[is_sound]
    predicted, deviations = left_out.mean()[is_sound], left_out.std(noise=True)[is_sound]

    def is_crowded(bound: float, side: int) -> bool:
        with np.errstate(divide="ignore", invalid="ignore"):
            chances = np.where(y == bound, 1, special.ndtr(side * (predicted - bound) / deviations))
        return bool(np.all(side * (y - bound) <= 0) and chances.sum() > settings.crowding)

    top, is_logit = 1.0 if y.max() <= 1 else 100.0, ensemble.scale.name == "logit"
    lower = 0.0 if is_logit or is_crowded(0, -1) else -np.inf
    is_share = lower == 0 and settings.near_top * top <= y.max() <= top
    return lower, top if is_share or is_crowded(top, +1) else np.inf
