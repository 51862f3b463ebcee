"""Each label has its own noise variance, and the kernel need not know why.

a replicate                 shares its point with others, and they are pooled by precision
a noisy category            has a factor on the noise (`CompositeKernel.noise`)
a standard error            adds its square
a slip                      adds the square of its own error
a label beyond a limit      gets a stand-in value, and adds that value's doubt
one of many labels at 0     is "0 or below", and so a limit too (Tobin, 1958)
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from .._checks import Floats
from ._gaussian import inverse_mills_ratio, log_density
from ._labels import Labels
from ._scales import Scale

_SET_ASIDE = 1e4  # a variance at which a label counts for nothing
_SURELY_BEYOND = 4.0  # standard deviations. A limit further away says nothing more


@dataclass(frozen=True, eq=False)
class StandIns:
    """Labels as the Gaussian process sees them: a value on one scale, and a variance to add.

    `log_corrections` turns the density of each value into the likelihood of its label, so that the
    evidence of different scales can be compared.
    """

    labels: Labels
    scale: Scale
    values: Floats
    error_variances: Floats  # the variance from a standard error
    doubt: Floats  # the variance of a slip, or of a stand-in for a limit
    log_corrections: Floats

    @classmethod
    def of(cls, labels: Labels, scale: Scale, is_aside: np.ndarray) -> "StandIns":
        """The first guess: a limit stands for its label, with as much doubt as all labels have."""
        values = np.where(is_aside, 0, scale.extended(labels.y))
        slopes = scale.nonzero_slope(labels.y)
        error_variances = (labels.standard_errors / slopes) ** 2
        doubt_of_limits = np.where(labels.sides == 0, 0.0, 1.0)
        doubt = np.where(is_aside, _SET_ASIDE, doubt_of_limits)
        log_jacobians = np.where(doubt > 0, 0, -np.log(slopes))
        return cls(labels, scale, values, error_variances, doubt, log_jacobians)

    def where(self, which: np.ndarray) -> "StandIns":
        """Those of these labels only."""
        return StandIns(
            labels=self.labels.where(which),
            scale=self.scale,
            values=self.values[which],
            error_variances=self.error_variances[which],
            doubt=self.doubt[which],
            log_corrections=self.log_corrections[which],
        )

    def with_slips(self, which: np.ndarray, mean: Floats, var: Floats) -> "StandIns":
        """Given what the others predict, widen each slip's noise until its error is a usual one.

        That is the variance at which its evidence is greatest, as in relevance pursuit (Ament and
        others, 2024).
        """
        values = self.scale.extended(self.labels.y)
        errors = values - mean
        doubt = np.maximum(errors**2 - var, var)
        # This cancels the slip's own density in the evidence, so that it favours no scale.
        log_corrections = -log_density(errors, var + doubt)
        return self._replaced(which, values, doubt, log_corrections)

    def with_censored(self, which: np.ndarray, mean: Floats, var: Floats) -> "StandIns":
        """One step of expectation propagation (Rasmussen and Williams, section 3.6).

        The others predict a normal label. Cut at its limit, it has a new mean and variance. The
        stand-in is the Gaussian measurement that would bring about just these.
        """
        sides = self.labels.sides
        limits = self.scale.extended(self.labels.y)
        deviation = np.sqrt(var)
        z = np.clip(sides * (mean - limits) / deviation, -30, _SURELY_BEYOND)
        log_chance = special.log_ndtr(z)  # that the label lies beyond its limit
        hazard = inverse_mills_ratio(z)
        values = mean + sides * deviation / (hazard + z)
        doubt = var * (1 / (hazard * (hazard + z)) - 1)
        log_corrections = log_chance - log_density(values - mean, var + doubt)

        # All are revised at once, so neighbours would overshoot. Go only halfway: average the
        # old and the new precision, and weigh the two values by them.
        share_of_new = self.doubt / (self.doubt + doubt)
        halfway_values = share_of_new * values + (1 - share_of_new) * self.values
        halfway_doubt = 2 * share_of_new * doubt
        return self._replaced(which, halfway_values, halfway_doubt, log_corrections)

    def _replaced(
        self, which: np.ndarray, values: Floats, doubt: Floats, log_corrections: Floats
    ) -> "StandIns":
        return replace(
            self,
            values=np.where(which, values, self.values),
            doubt=np.where(which, doubt, self.doubt),
            log_corrections=np.where(which, log_corrections, self.log_corrections),
        )
