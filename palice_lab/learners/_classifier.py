"""A Gaussian process for yes or no: the answer is yes if g(x) + a standard normal is above 0.

Sections and equations are those of Rasmussen and Williams (2006).
"""

from dataclasses import dataclass

import numpy as np
from scipy import special
from scipy.spatial.distance import cdist

from .._checks import Floats
from ._gaussian import inverse_mills_ratio
from ._kernels import matern

_LENGTH = 2.0  # in standard deviations: about one edge across the table
_OWN_VARIANCE = 1.0  # rows with equal inputs share their fate more than neighbours do
_SWEEPS = 12


@dataclass(frozen=True, eq=False)
class Shape:
    """The kernel of g: a constant, a smooth part, and an offset for each distinct row."""

    variance: float  # of the smooth part
    weights: Floats  # of each coordinate

    def __call__(self, a: Floats, b: Floats) -> Floats:
        distances = cdist(a * np.sqrt(self.weights), b * np.sqrt(self.weights))
        smooth = self.variance * matern(np.sqrt(5) * distances / _LENGTH)
        own = np.where(cdist(a, b) < 1e-9, _OWN_VARIANCE, 0)
        return 1 + smooth + own

    @property
    def diagonal(self) -> float:
        return 1 + self.variance + _OWN_VARIANCE


class Classifier:
    """The posterior of g by expectation propagation (section 3.6), with all runs revised at once.

    A run's side is +1 for yes and -1 for no. Each run has a normal stand-in, with the precision
    `tau` and the mean `nu / tau`.
    """

    def __init__(self, shape: Shape, runs: Floats, sides: Floats) -> None:
        self.shape = shape
        self.runs = runs
        gram = shape(runs, runs)
        tau = np.full(len(runs), 1 / shape.diagonal)
        nu = sides * np.sqrt(tau)
        for _ in range(_SWEEPS):
            # What the other runs say of g at each (Eq. 5.12).
            values = nu / tau
            noise = 1 / tau
            self.inverse = np.linalg.inv(gram + np.diag(noise))
            self.alpha = self.inverse @ values
            total = 1 / self.inverse.diagonal()  # the variance of g, plus the stand-in's noise
            mean = values - self.alpha * total
            variance = np.maximum(total - noise, 0)

            # The stand-in that moves this as the run's outcome does (Eqs. 3.58 and 3.59).
            deviation = np.sqrt(1 + variance)
            z = np.clip(sides * mean / deviation, -30, 4)
            hazard = inverse_mills_ratio(z)
            shrink = hazard * (hazard + z)
            new_tau = shrink / (deviation**2 - variance * shrink)
            new_nu = new_tau * (mean + sides * deviation / (hazard + z))
            tau = (tau + new_tau) / 2  # only halfway, or neighbours overshoot
            nu = (nu + new_nu) / 2

        # Eq. 3.65: the stand-ins' evidence, with each one's density replaced by its run's chance.
        of_stand_ins = np.linalg.slogdet(self.inverse)[1] - values @ self.alpha
        of_each = -np.log(total) - (values - mean) ** 2 / total
        self.log_evidence = (of_stand_ins - of_each.sum()) / 2 + special.log_ndtr(z).sum()

    def chance(self, at: Floats) -> Floats:
        """The chance of a yes at each of these coordinates (Eq. 3.63)."""
        cross = self.shape(at, self.runs)
        variance = self.shape.diagonal - np.sum(cross @ self.inverse * cross, axis=1)
        return special.ndtr(cross @ self.alpha / np.sqrt(1 + np.maximum(variance, 0)))
