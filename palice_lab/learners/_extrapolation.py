"""How far the model is followed beyond the table's columns, and beyond the labels' range.

Here a pair of "ends" is an array of shape (2, members, rows or 1): a lower and an upper value on
each member's scale.
"""

from dataclasses import replace
from typing import TypeAlias

import numpy as np

from .._checks import Floats
from ._ensemble import Ensemble
from ._mixture import Mixture

Bounds: TypeAlias = tuple[float, float]

_SPANNED = 3.0  # standard deviations, which a 90% interval holds with a little to spare


class Extrapolation:
    """The better the model predicts held-out labels, the further it may extrapolate.

    Attributes
    ----------
    edges : ndarray, shape (2, d)
        The least and the greatest value of each column, in the table or in the measured rows x.
    reach : ndarray, shape (d,)
        How far each column is followed beyond its edges.
    extremes : ends
        The values of the least and the greatest label.
    growth, room : float
        On a scale that explodes, predictions may go `growth` times as far as those labels, and
        intervals `room` times as far again.
    """

    def __init__(self, ensemble: Ensemble, left_out: Mixture, x: Floats, bounds: Bounds) -> None:
        columns = ensemble.prior.columns
        settings = ensemble.prior.settings
        error = _held_out_error(ensemble, left_out)
        self.bounds = bounds

        self.edges = np.sort([columns.low, columns.high, *x], axis=0)[[0, -1]]
        n_deviations = np.clip(settings.reach / error, settings.reach, settings.longest_reach)
        self.reach = n_deviations * columns.standardize.deviations

        # On a log scale this is the relative error. It is 0 only if all labels are equal.
        unstandardized_error = error * abs(ensemble.scale.spread)
        self.growth = 1 + settings.growth / (unstandardized_error or 1)
        self.room = settings.room

        # A limit counts as its own value, since no label shows whether growth goes on past it.
        is_sound = ~ensemble.is_slip
        y = ensemble.labels.y[is_sound]
        limits = ensemble.labels.limits[is_sound]
        self.extremes = _as_ends(left_out, np.array([y.min(), y.max()]))
        self.ends_at_limit = np.array([-1 in limits, +1 in limits])[:, None, None]

    def pulled_in(self, x: Floats) -> Floats:
        """x, with each value that is out of reach moved to the table's edge.

        So predictions jump there, on purpose: such a value is more likely a fault than a fact.
        """
        inside = x.clip(*self.edges)
        return np.where(np.abs(x - inside) > self.reach, inside, x)

    def held_back(self, mixture: Mixture, means: Floats) -> Mixture:
        """The mixture with these means, kept inside the bounds, and near the labels' range.

        What a mean loses, other than to a bound, is added to its doubt. So the interval still
        holds what the model would have said.
        """
        lowest, highest = _as_ends(mixture, np.array(self.bounds))
        caps = _stretched(mixture, self.extremes, self.growth)
        bottom, top = caps
        said = mixture.means.clip(lowest, highest)  # what the model would have said
        held = means.clip(bottom, top).clip(lowest, highest)

        # Nothing shows how far the noise carries a label past a limit, so it gets no room there.
        mean_ends = np.where(self.ends_at_limit, caps, _stretched(mixture, caps, self.room))
        farthest = np.array([np.minimum(said, bottom), np.maximum(said, top)])

        # Past a limit the truth lies between the two, so the interval only has to span them.
        # There it is `mean_ends` that holds the prediction back.
        has_lower_limit, has_upper_limit = self.ends_at_limit
        is_past_limit = (has_lower_limit & (means < bottom)) | (has_upper_limit & (means > top))
        lost = said - held
        return replace(
            mixture,
            means=np.where(is_past_limit, held + lost / 2, held),
            variances=mixture.variances + np.where(is_past_limit, lost / _SPANNED, lost) ** 2,
            mean_ends=mean_ends,
            quantile_ends=_stretched(mixture, farthest, self.room),
        )


def _held_out_error(ensemble: Ensemble, left_out: Mixture) -> float:
    """Its root mean square on the members' scales, and so in the labels' standard deviations."""
    values = np.array([member.stand_ins.values for member in ensemble.members])
    # A limit's stand-in comes from the model, and so cannot test it.
    errors = (left_out.means - values)[:, ensemble.is_sound_number]
    mean_squares = np.mean(errors**2, axis=1)
    return max(np.sqrt(ensemble.shares @ mean_squares), 1e-9)


def _as_ends(mixture: Mixture, labels: Floats) -> Floats:
    """The values of a lower and an upper label for each member."""
    return np.stack([scale.forward(labels[:, None]) for scale in mixture.scales], axis=1)


def _stretched(mixture: Mixture, ends: Floats, factor: float) -> Floats:
    """Ends whose labels lie this many times as far out, or infinite ones if nothing explodes."""
    found = np.empty_like(ends)
    for end, side in enumerate((-1, +1)):
        found[end] = side * np.inf
        for member, scale in enumerate(mixture.scales):
            if scale.explodes(side):
                labels = scale.back(ends[end, member])
                found[end, member] = scale.forward(scale.stretched(labels, factor))
    return found
