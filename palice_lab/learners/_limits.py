"""How far to trust the model, judged by its held-out labels: bounds, far rows, and its errors."""

from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from scipy import special

from .._checks import Floats
from ._learn import Ensemble
from ._mixture import Mixture

Bounds: TypeAlias = tuple[float, float]


def implied_bounds(ensemble: Ensemble, left_out: Mixture) -> Bounds:
    """0, 1 or 100 is a bound if the model expects some labels to cross it, and none does."""
    labels, counts, settings = ensemble.labels, ~ensemble.is_slip, ensemble.prior.settings
    y = np.select([labels.sides > 0, labels.sides < 0], [np.inf, labels.y - 1e-9], labels.y)[counts]
    predicted, deviations = left_out.mean()[counts], left_out.std(noise=True)[counts]

    def is_crowded(bound: float, side: int) -> bool:
        with np.errstate(divide="ignore", invalid="ignore"):
            chances = np.where(y == bound, 1, special.ndtr(side * (predicted - bound) / deviations))
        return bool(np.all(side * (y - bound) <= 0) and chances.sum() > settings.crowding)

    top, is_logit = 1.0 if y.max() <= 1 else 100.0, ensemble.scale.name == "logit"
    lower = 0.0 if is_logit or is_crowded(0, -1) else -np.inf
    is_share = lower == 0 and settings.near_top * top <= y.max() <= top
    return lower, top if is_share or is_crowded(top, +1) else np.inf


def calibration(ensemble: Ensemble, left_out: Mixture, bounds: Bounds) -> float:
    """The held-out errors over those that the model expects, which a log or a bound can distort."""
    labels = ensemble.labels
    counts = ~ensemble.is_slip & (labels.sides == 0)
    errors = (labels.y - left_out.mean().clip(*bounds))[counts]
    expected = np.hypot(left_out.std(noise=True), labels.standard_errors)[counts]
    is_undistorted = ensemble.scale.name == "plain" and np.isinf(bounds).all()
    if is_undistorted or not (total := np.hypot.reduce(expected, initial=0)):
        return 1.0
    n_telling = 1 / np.sum((expected / total) ** 4)  # a few large errors may make up most of it
    weights = [n_telling, ensemble.prior.settings.calibration]
    return float(np.sqrt(np.average([np.sum((errors / total) ** 2), 1], weights=weights)))


@dataclass(frozen=True, eq=False)
class Limits:
    """How far the model may extrapolate: the better it predicts held-out labels, the further."""

    edges: Floats  # the least and the greatest value of each column
    reach: Floats  # beyond those
    top_label: float  # on a root or log scale
    bounds: Bounds

    @classmethod
    def of(cls, ensemble: Ensemble, left_out: Mixture, x: Floats, bounds: Bounds) -> "Limits":
        """x holds the measured rows, which need not be in the table."""
        columns, settings = ensemble.prior.columns, ensemble.prior.settings
        values = np.array([member.stand_ins.values for member in ensemble.members])
        squares = np.mean((left_out.means - values)[:, ~ensemble.is_slip] ** 2, axis=1)
        miss = max(np.sqrt(ensemble.shares @ squares), 1e-9)  # in the labels' standard deviations
        reach = np.clip(settings.reach / miss, settings.reach, settings.longest_reach)
        growth = 1 + settings.growth / (miss * ensemble.scale.spread or 1)
        top_label = left_out.scales[0].back(values[0, ~ensemble.is_slip].max())
        edges = np.sort([columns.low, columns.high, *x], axis=0)[[0, -1]]
        return cls(edges, reach * columns.standardize.deviations, growth * top_label, bounds)

    def pulled_in(self, x: Floats) -> Floats:
        """x, with each value that is out of reach moved to the table's edge."""
        inside = x.clip(*self.edges)
        return np.where(np.abs(x - inside) > self.reach, inside, x)

    def held_back(self, mixture: Mixture, means: Floats) -> Mixture:
        """The mixture with these means, kept inside the bounds, and below the top label.

        What a mean loses, other than to a bound, is added to its doubt. So the interval still
        holds what the model would have said.
        """
        labels = np.array([[*self.bounds, self.top_label]]).T
        lowest, highest, top = np.stack([each.forward(labels) for each in mixture.scales], axis=1)
        is_plain = [[each.name == "plain"] for each in mixture.scales]
        held = np.where(is_plain, means, np.minimum(means, top)).clip(lowest, highest)
        lost = mixture.means.clip(lowest, highest) - held
        return replace(mixture, means=held, variances=mixture.variances + lost**2)
