"""How far to trust the model, judged by its held-out labels: bounds, far rows, and its errors."""

from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from scipy import special

from .._checks import Floats
from ._columns import Columns
from ._learn import Ensemble
from ._mixture import Mixture
from ._settings import Settings

Bounds: TypeAlias = tuple[float, float]


def implied_bounds(y: Floats, predicted: Floats, deviations: Floats, settings: Settings) -> Bounds:
    """0, 1 or 100 is a bound if the model expects some labels to cross it, and none does."""

    def is_crowded(bound: float, side: int) -> bool:
        with np.errstate(divide="ignore", invalid="ignore"):
            chances = np.where(y == bound, 1, special.ndtr(side * (predicted - bound) / deviations))
        return bool(np.all(side * (y - bound) <= 0) and chances.sum() > settings.crowding)

    lower, top = 0.0 if is_crowded(0, -1) else -np.inf, 1.0 if y.max() <= 1 else 100.0
    is_share = lower == 0 and settings.near_top * top <= y.max() <= top
    return lower, top if is_share or is_crowded(top, +1) else np.inf


def calibration(ensemble: Ensemble, left_out: Mixture, bounds: Bounds, settings: Settings) -> float:
    """The held-out errors over those that the model expects, which a log or a bound can distort."""
    labels = ensemble.labels
    counts = ~ensemble.is_slip & (labels.sides == 0)
    errors = (labels.y - left_out.mean().clip(*bounds))[counts]
    expected = np.hypot(left_out.std(noise=True), labels.standard_errors)[counts]
    if not (total := np.hypot.reduce(expected, initial=0)):
        return 1.0
    n_telling = 1 / np.sum((expected / total) ** 4)  # a few large errors may make up most of it
    ratios = [np.sum((errors / total) ** 2), 1]
    return float(np.sqrt(np.average(ratios, weights=[n_telling, settings.calibration])))


@dataclass(frozen=True, eq=False)
class Limits:
    """How far the model may extrapolate: the better it predicts held-out labels, the further."""

    edges: Floats  # the least and the greatest value of each column
    reach: Floats  # beyond those
    top_label: float  # on a root or log scale
    bounds: Bounds

    @classmethod
    def of(
        cls,
        ensemble: Ensemble,
        left_out: Mixture,
        columns: Columns,
        x: Floats,
        settings: Settings,
        bounds: Bounds | None,
    ) -> "Limits":
        """x holds the measured rows, which need not be in the table."""
        counts, y = ~ensemble.is_slip, ensemble.labels.y[~ensemble.is_slip]
        errors = left_out.means - [member.stand_ins.values for member in ensemble.members]
        miss = max(np.sqrt(ensemble.shares @ np.mean(errors[:, counts] ** 2, axis=1)), 1e-9)
        reach = np.clip(settings.reach / miss, settings.reach, settings.longest_reach)
        growth = 1 + settings.growth / (miss * ensemble.scale.spread or 1)
        if bounds is None and ensemble.scale.name == "logit":
            bounds = 0.0, min(top for top in settings.tops if top >= y.max())
        elif bounds is None:
            predicted, deviations = left_out.mean()[counts], left_out.std(noise=True)[counts]
            bounds = implied_bounds(y, predicted, deviations, settings)
        edges = np.sort([columns.low, columns.high, *x], axis=0)[[0, -1]]
        return cls(edges, reach * columns.standardize.deviations, growth * y.max(), bounds)

    def pulled_in(self, x: Floats) -> Floats:
        """x, with each value that is out of reach moved to the table's edge."""
        inside = x.clip(*self.edges)
        return np.where(np.abs(x - inside) > self.reach, inside, x)

    def held_back(self, mixture: Mixture, means: Floats) -> Mixture:
        """The mixture with these means, kept inside the bounds, and below the top label.

        What a mean loses, other than to a bound, is added to its doubt. So the interval still
        holds what the model would have said.
        """
        lowest, highest, top = np.transpose(
            [each.forward(np.array([*self.bounds, self.top_label])) for each in mixture.scales]
        )[..., None]
        is_plain = [[each.name == "plain"] for each in mixture.scales]
        held = np.where(is_plain, means, np.minimum(means, top)).clip(lowest, highest)
        lost = mixture.means.clip(lowest, highest) - held
        return replace(mixture, means=held, variances=mixture.variances + lost**2)
