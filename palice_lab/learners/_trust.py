"""How far to trust the model, judged by its held-out labels: its bounds, errors and reach."""

from dataclasses import replace
from typing import TypeAlias

import numpy as np
from scipy import optimize, special

from .._checks import Floats
from ._learn import Ensemble
from ._mixture import Mixture

Bounds: TypeAlias = tuple[float, float]


def implied_bounds(ensemble: Ensemble, left_out: Mixture) -> Bounds:
    """0, 1 or 100 is a bound if the model expects some labels to cross it, and none does."""
    labels, is_sound, settings = ensemble.labels, ~ensemble.is_slip, ensemble.prior.settings
    sides = labels.limits
    y = np.select([sides > 0, sides < 0], [np.inf, labels.y - 1e-9], labels.y)[is_sound]
    predicted, deviations = left_out.mean()[is_sound], left_out.std(noise=True)[is_sound]

    def is_crowded(bound: float, side: int) -> bool:
        with np.errstate(divide="ignore", invalid="ignore"):
            chances = np.where(y == bound, 1, special.ndtr(side * (predicted - bound) / deviations))
        return bool(np.all(side * (y - bound) <= 0) and chances.sum() > settings.crowding)

    top = 1.0 if y.max() <= 1 else 100.0
    has_floor, has_top = ensemble.scale.name == "logit" or is_crowded(0, -1), is_crowded(top, +1)
    # Labels that stop at one end, and come near the other, are shares or percentages.
    is_near_floor = 0 <= y.min() <= settings.near_floor * top
    is_near_top = settings.near_top * top <= y.max() <= top
    return (
        0.0 if has_floor or (has_top and is_near_floor) else -np.inf,
        top if has_top or (has_floor and is_near_top) else np.inf,
    )


def calibration(ensemble: Ensemble, left_out: Mixture, bounds: Bounds) -> float:
    """The held-out errors over those that the model expects, as a factor on its `std`.

    A standard deviation is taken to the label's units by a slope, and a log or a bound distorts
    that. Quantiles pass through both unharmed, so intervals need no such factor.
    """
    labels = ensemble.labels
    is_number = ~ensemble.is_slip & (labels.limits == 0)
    errors = (labels.y - left_out.mean().clip(*bounds))[is_number]
    expected = left_out.std(noise=True)[is_number]
    is_undistorted = ensemble.scale.name == "plain" and np.isinf(bounds).all()
    if is_undistorted or not (total := np.hypot.reduce(expected, initial=0)):
        return 1.0
    n_telling = 1 / np.sum((expected / total) ** 4)  # a few large errors may make up most of it
    weights = [n_telling, ensemble.prior.settings.calibration]
    return float(np.sqrt(np.average([np.sum((errors / total) ** 2), 1], weights=weights)))


def recalibrated(chances: Floats, ensemble: Ensemble, left_out: Mixture, value: float) -> Floats:
    """Chances to be above a value, for labels of which many are equal, such as yes or no.

    No normal describes those. So the chances' probits are shifted and stretched, to fit best
    whether the held-out labels were above the value (Platt, 1999).
    """
    labels, settings = ensemble.labels, ensemble.prior.settings
    sides = labels.limits
    n_tied = np.unique_counts(labels.y[sides == 0]).counts.max(initial=0)
    is_open = sides * (labels.y - value) < 0  # "<20" does not tell whether it is above 10
    if n_tied <= max(settings.most_tied * len(sides), 2) or is_open.any():
        return chances
    held_out, probits = (
        special.ndtri(each.clip(1e-6, 1 - 1e-6))
        for each in (1 - left_out.chance_below(np.array([value])), chances)
    )
    passed = (labels.y > value) | (sides > 0)
    # Not quite 1 and 0, or labels that happen to be all predicted rightly would allow no doubt.
    targets = np.where(passed, 1 - 1 / (passed.sum() + 2), 1 / ((~passed).sum() + 2))

    def energy(line: Floats) -> float:  # the shift, and the log of the stretch. Each is N(0, 1)
        z = line[0] + np.exp(line[1]) * held_out
        return (
            line @ line / 2 - targets @ special.log_ndtr(z) - (1 - targets) @ special.log_ndtr(-z)
        )

    shift, log_stretch = optimize.minimize(energy, np.zeros(2)).x
    return special.ndtr(shift + np.exp(log_stretch) * probits)


def rate_factor(ensemble: Ensemble, fitted: Floats) -> float:
    """For labels of which many are 0: the factor that gives the predictions the labels' mean.

    Counts and rainfall are Gaussian on no scale, and undoing the best one falls short of the mean.
    """
    labels, is_sound = ensemble.labels, ~ensemble.is_slip
    y, is_limit = labels.y[is_sound], labels.limits != 0
    has_zeros = y.min() == 0 and np.mean(y == 0) > ensemble.prior.settings.many_zeros
    total = fitted[is_sound].sum()
    return y.sum() / total if has_zeros and total > 0 and not is_limit.any() else 1.0


class Extrapolation:
    """How far the model may extrapolate: the better it predicts held-out labels, the further.

    `edges` are the least and the greatest value of each column, in the table or in the measured
    rows x, and `reach` is how far it is followed beyond them. `top_label` caps a root or a log.
    """

    def __init__(self, ensemble: Ensemble, left_out: Mixture, x: Floats, bounds: Bounds) -> None:
        columns, settings = ensemble.prior.columns, ensemble.prior.settings
        values = np.array([member.stand_ins.values for member in ensemble.members])
        squares = np.mean((left_out.means - values)[:, ~ensemble.is_slip] ** 2, axis=1)
        miss = max(np.sqrt(ensemble.shares @ squares), 1e-9)  # in the labels' standard deviations
        reach = np.clip(settings.reach / miss, settings.reach, settings.longest_reach)
        growth = 1 + settings.growth / (miss * ensemble.scale.spread or 1)
        top_label = left_out.scales[0].back(values[0, ~ensemble.is_slip]).max()
        self.edges = np.sort([columns.low, columns.high, *x], axis=0)[[0, -1]]
        self.reach = reach * columns.standardize.deviations
        self.top_label, self.bounds = growth * top_label, bounds

    def pulled_in(self, x: Floats) -> Floats:
        """x, with each value that is out of reach moved to the table's edge.

        So predictions jump there, on purpose: such a value is more likely a fault than a fact.
        """
        inside = x.clip(*self.edges)
        return np.where(np.abs(x - inside) > self.reach, inside, x)

    def held_back(self, mixture: Mixture, means: Floats) -> Mixture:
        """The mixture with these means, kept inside the bounds, and below the top label.

        What a mean loses, other than to a bound, is added to its doubt. So the interval still
        holds what the model would have said.
        """
        labels = np.array([[*self.bounds, self.top_label]]).T
        lowest, highest, top = np.stack([each.forward(labels) for each in mixture.scales], axis=1)
        explodes = [[each.name in ("root", "log")] for each in mixture.scales]
        held = np.where(explodes, np.minimum(means, top), means).clip(lowest, highest)
        lost = mixture.means.clip(lowest, highest) - held
        return replace(mixture, means=held, variances=mixture.variances + lost**2)
