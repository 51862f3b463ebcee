"""The posterior of f under one kernel: exact for few points, and of low rank for many.

Equations and algorithms are those of Rasmussen and Williams (2006).
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from .._checks import Floats, Indices
from .._linalg import fixed_sample, squared_row_norms, sums
from ._gaussian import inverse_root, left_out
from ._kernels import Kernel, Points
from ._low_rank import LowRank
from ._noise import Pooled

_MOST_EXACT = 1_500  # points. The cost is cubic up to here, and linear beyond
_LANDMARKS = 1_000
_LEAST_LOW_RANK_NOISE = 1e-7


@dataclass(frozen=True, eq=False)
class Posterior:
    """With k = kernel(x, landmarks), f(x) has mean k·weights, and has lost ‖k·root‖² of variance.

    K is the covariance of the measured means y: the kernel, plus their noise on its diagonal.
    """

    kernel: Kernel
    pooled: Pooled
    landmarks: Points
    weights: Floats
    root: Floats
    alpha: Floats  # K⁻¹y
    precisions: Floats  # the diagonal of K⁻¹

    @classmethod
    def of(cls, kernel: Kernel, points: Points, pooled: Pooled) -> "Posterior":
        y, noise = pooled.means, pooled.mean_variances
        if len(points) <= _MOST_EXACT:
            root = inverse_root(kernel(points, points), noise)  # Algorithm 2.1, line 2
            alpha = root @ (y @ root)  # line 3
            return cls(kernel, pooled, points, alpha, root, alpha, squared_row_norms(root))

        # K = ψψᵀ + a diagonal that holds the noise and what ψ leaves out (Snelson and Ghahramani,
        # 2006). The singular values of the noise-scaled ψ give Woodbury's identity stably.
        low_rank = LowRank.of(kernel, points[fixed_sample(np.arange(len(points)), _LANDMARKS)])
        psi, missed = low_rank(points)
        sd = np.sqrt(np.maximum(noise + missed, _LEAST_LOW_RANK_NOISE))
        left, sizes, right = linalg.svd(psi / sd[:, None], full_matrices=False)
        left *= sizes / np.hypot(1, sizes)
        along, axes = (y / sd) @ left, low_rank.transform @ right.T / np.hypot(1, sizes)
        alpha, precisions = (y / sd - left @ along) / sd, (1 - squared_row_norms(left)) / sd**2
        return cls(
            kernel, pooled, low_rank.landmarks, axes @ along, axes * sizes, alpha, precisions
        )

    def moments(self, points: Points, with_variance: bool = True) -> tuple[Floats, Floats]:
        """The mean of f (Eq. 2.25), and its variance (Eq. 2.26) or else zeros."""
        cross, variance = self.kernel(points, self.landmarks), np.zeros(len(points))
        if with_variance:
            variance = self.kernel.diagonal(points) - squared_row_norms(cross @ self.root)
        return cross @ self.weights, np.maximum(variance, 0)

    def left_out(self, group_of: Indices) -> tuple[Floats, Floats]:
        """The mean and the variance of f at each label, without the labels of its group.

        A group's labels must share a point. Leave out the whole point, and then bring back the
        labels that other groups have there.
        """
        pooled, point_of = self.pooled, self.pooled.point_of
        errors, variances = left_out(self.alpha, self.precisions)
        mean = (pooled.means - errors)[point_of]
        variance = np.maximum(variances - pooled.mean_variances, 0)[point_of]

        def of_other_groups(terms: Floats) -> Floats:
            return sums(point_of, terms)[point_of] - sums(group_of, terms)[group_of]

        gain = variance / (1 + variance * of_other_groups(1 / pooled.variances))
        return mean + gain * of_other_groups((pooled.values - mean) / pooled.variances), gain
