"""What further rows would teach: the kernel to plan with, and the EISD that rows would leave."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from .._checks import Floats
from .._linalg import fixed_sample
from ._columns import Columns
from ._kernel_model import KernelModel
from ._posterior import Posterior
from ._prior import Prior
from ._settings import Settings

_SMALL = 1e-6  # a variance on the scales, which their slopes take to the label's units


class Outlook:
    """The expected error is the sum over `target` of `importance` times the variance of f.

    That is under the model of the labels so far, or else under the prior, in noise variances.
    """

    def __init__(
        self,
        columns: Columns,
        settings: Settings,
        model: KernelModel | None,
        target: ArrayLike | None,
    ) -> None:
        x = columns.pool.x if target is None else columns.pool.matching(target, "target")
        rows = fixed_sample(np.arange(len(x)), settings.target_rows)
        self.columns = columns
        self.target = columns.of_rows(rows) if target is None else columns(x[rows])
        if model is None:
            prior = Prior(columns, replace(settings, own=0))
            self.kernel = prior.kernel(prior.mode)
            importance = np.full(len(rows), 1 / self.kernel.noise_variance)
        else:  # on a log scale, the same doubt costs more where the labels are large
            self.kernel = model._ensemble.typical
            mixture = model._mixture(x[rows], with_variance=False)
            importance = mixture.within(np.full_like(mixture.means, _SMALL)) ** 2 / _SMALL
        self.importance = importance / len(rows)

    def expected_error(self, x: Floats) -> float:
        """Once the inputs x are measured (Sung Eq. 4.8). It does not depend on their labels."""
        if not len(x):
            return float(self.importance @ self.kernel.diagonal(self.target))
        distinct, counts = np.unique(x, axis=0, return_counts=True)
        points = self.columns(distinct)
        noise = self.kernel.noise(points) / counts
        posterior = Posterior(self.kernel, points, np.zeros(len(points)), noise)
        return float(self.importance @ posterior.moments(self.target)[1])
