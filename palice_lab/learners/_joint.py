"""The posterior of the function at many rows together. A goal works out its worth from this."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .._checks import Floats, as_floats
from ._ensemble import Ensemble
from ._kernels import Points

_MOST_ROWS = 5_000  # their covariance takes 200 MB


class JointPosterior:
    """A normal distribution of the function at n rows, from `KernelModel.posterior`.

    All is on the scale that the labels have taught, which may be their root, log or logit. There
    the labels have a variance near 1, and a larger label always has a larger value.

    Attributes
    ----------
    mean, variance : ndarray, shape (n,)
        Of the function.
    noise : ndarray, shape (n,)
        The variance of a label around the function.
    distinct : ndarray of int
        The position of one row for each set of rows with the same inputs.
    is_repeat : ndarray of bool, shape (n,)
        Whether a row with the same inputs has a label, or has been passed to `measure`.
    chance_to_work : ndarray, shape (n,)
        That a run gives a label at all. It is 1 unless `kernel_eisd` is told of failed rows.

    Examples
    --------
    >>> import numpy as np
    >>> from palice_lab import Polynomial, pool
    >>> x = np.linspace(0, 3, 8)
    >>> model = pool.KernelLearner.from_pool(x, Polynomial(1)).fit(x, np.exp(x))
    >>> posterior = model.posterior([1, 2])
    >>> posterior.unscaled(posterior.mean).round(1), posterior.covariance.shape
    (array([2.7, 7.4]), (2, 2))
    """

    def __init__(self, ensemble: Ensemble, points: Points) -> None:
        self._points = points
        # Members on different scales cannot be averaged, so keep the scale with the largest share.
        self._scale = ensemble.scale
        is_kept = [member.scale == self._scale for member in ensemble.members]
        self._members = [ensemble.members[place] for place in np.flatnonzero(is_kept)]
        self._shares = ensemble.shares[is_kept] / ensemble.shares[is_kept].sum()

        # The variance is that within the members, plus that between their means.
        forecasts = np.array([member.forecast(points) for member in self._members])
        self.mean, within, self.noise = np.tensordot(self._shares, forecasts, axes=1)
        member_means = forecasts[:, 0]
        self._root_between = np.sqrt(self._shares)[:, None] * (member_means - self.mean)
        self.variance = within + np.sum(self._root_between**2, axis=0)

        self._keys = points.rounded_keys()
        _, self.distinct = np.unique(self._keys, return_index=True)
        self.is_repeat = np.isin(self._keys, ensemble.labels.points.rounded_keys())
        self.chance_to_work = np.ones(len(points))

    @cached_property
    def covariance(self) -> Floats:
        """Shape (n, n), for at most 5,000 rows: that within the members, plus that between them."""
        points = self._points
        if len(points) > _MOST_ROWS:
            raise ValueError(
                f"The covariance of {len(points):,} rows is above the limit of {_MOST_ROWS:,}. "
                "Ask for the posterior at fewer rows."
            )
        total = self._root_between.T @ self._root_between
        for share, member in zip(self._shares, self._members, strict=True):
            total += share * member.posterior.covariance(points)
        return total

    def measure(self, row: int) -> None:
        """Lower the covariance in place, as any label at this row would. The mean stays."""
        change = self.covariance[row] / np.sqrt(self.variance[row] + self.noise[row])
        self.covariance[...] -= np.outer(change, change)
        self.variance = np.maximum(self.covariance.diagonal(), 0)
        self.is_repeat = self.is_repeat | (self._keys == self._keys[row])

    def scaled(self, labels: ArrayLike) -> Floats:
        """The value of each label. One that the scale cannot reach lies far beyond all others."""
        values = self._scale.forward(as_floats(labels, "labels", may_have_gaps=True))
        return values.clip(-1e3, 1e3)

    def unscaled(self, values: ArrayLike) -> Floats:
        """The label of each value."""
        return self._scale.back(as_floats(values, "values", may_have_gaps=True))
