"""The test density, tilted toward points of high leverage."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._checks import Floats, Seed, as_count, as_numbers, as_positive, matching_inputs
from .._linalg import log_power
from ..bases import Basis
from ..densities import Density, Population, basis_rule

_BAND_WIDTH = 0.125
_BANDS = np.arange(-8, 8, _BAND_WIDTH)  # of normal scores; 1e-15 of the test inputs lie outside
_PROBES_PER_BAND = 32
_HEADROOM = 1.25  # of a band's ceiling over the highest point that was found in it
_BATCH = 4_096


class LeverageDensity(Density):
    """The density proportional to p_te(x) h(x)^λ. It can be a candidate of any method.

    At λ = 1/2 it is the closed form of KS Eq. 27, which has the least J_FW of all densities.

    Parameters
    ----------
    p_test : frozen scipy.stats distribution, or a list with one for each independent input
    basis : callable
    lam : float
        λ, from 0 (the test density itself) to 1.

    Examples
    --------
    >>> from scipy import stats
    >>> from palice_lab import Polynomial
    >>> from palice_lab.population import LeverageDensity
    >>> best = LeverageDensity(stats.norm(0, 1), Polynomial(1))  # h = 1 + x²
    >>> best.pdf([0, 1]).round(3), best.rvs(5, random_state=0).shape
    (array([0.295, 0.253]), (5,))
    """

    def __init__(self, p_test: Any, basis: Basis, lam: float = 0.5):
        self.lam = as_positive(lam, "lam", or_zero=True)
        if self.lam > 1:
            raise ValueError(f"lam is {lam!r}, where h^λ may have no mean. Pass 0 to 1.")
        population = Population(p_test, basis)
        self._test = population.test
        self._log_leverage = population.log_leverage
        self.n_inputs = self._test.n_inputs
        self.bounds = self._test.bounds
        nodes, test_mass = basis_rule(self._test, basis)
        mass = test_mass * np.exp(self._log_tilt(nodes))
        self._mean_tilt = mass.sum()
        self.rule = nodes[mass > 0], mass[mass > 0] / self._mean_tilt

    def __repr__(self) -> str:
        return f"p_te·h^{self.lam:.3g}"

    def pdf(self, x: ArrayLike) -> Floats:
        """The density at points of shape (n, d) or (n,)."""
        return np.exp(self.logpdf(x))

    def logpdf(self, x: ArrayLike) -> Floats:
        """The logarithm of `pdf`."""
        points = matching_inputs(np.atleast_1d(as_numbers(x, "x")), self.n_inputs, None)
        return self.log_density(points)

    def rvs(self, size: int = 1, random_state: Seed = None) -> Floats:
        """Independent draws, shape (size, d) or (size,). The arguments are named as in scipy."""
        return self.natural(self.draw(as_count(size, "size"), np.random.default_rng(random_state)))

    def log_density(self, x: Floats) -> Floats:
        """The logarithm of the density at each point."""
        with np.errstate(invalid="ignore"):
            return self._test.log_density(x) + self._log_tilt(x) - np.log(self._mean_tilt)

    def draw(self, n_points: int, rng: np.random.Generator) -> Floats:
        """Rejection sampling, under a ceiling that is flat in each band of normal scores.

        A normal score is a standard normal variable from which the test density places a point.
        """
        ceiling = self._ceiling.copy()
        accepted: list[Floats] = []
        while sum(map(len, accepted)) < n_points:
            band = rng.choice(len(_BANDS), min(_BATCH, 4 * n_points), p=ceiling / ceiling.sum())
            x, height = self._propose(band, rng)
            if (height > ceiling[band]).any():  # the probes missed a peak: raise it, start over
                np.maximum.at(ceiling, band, _HEADROOM * height)
                accepted = []
                continue
            accepted.append(x[rng.random(len(band)) * ceiling[band] < height])
        return np.concatenate(accepted)[:n_points]

    @cached_property
    def _ceiling(self) -> Floats:
        band = np.repeat(np.arange(len(_BANDS)), _PROBES_PER_BAND)
        _, height = self._propose(band, np.random.default_rng(0))
        height = height.reshape(len(_BANDS), -1)
        # No band is left with a ceiling near 0, where a missed peak would never be found.
        floor = self._mean_tilt * np.exp(-(_BANDS**2) / 2)
        return _HEADROOM * np.maximum(height.max(axis=1), floor)

    def _propose(self, band: np.ndarray, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """A random point in each of these bands, and the density of its score, up to a factor."""
        scores = _BANDS[band] + _BAND_WIDTH * rng.random(len(band))
        x = self._test.place(scores, rng)
        height = np.zeros(len(x))
        usable = np.isfinite(x).all(axis=1)
        height[usable] = np.exp(self._log_tilt(x[usable]) - scores[usable] ** 2 / 2)
        return x, height

    def _log_tilt(self, x: Floats) -> Floats:
        return log_power(self._log_leverage(x), self.lam)
