"""The learner of robust EISD: the posterior mean of the best model in the user's basis."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg
from scipy.special import softmax

from .._checks import Floats, Noise, as_weights, check_noise_ratio, matching_inputs, noise_at
from .._linalg import Standardizer
from ..bases import Basis
from ..model import LinearModel
from ..whitening import Pool, Target, WhitenedBasis
from ._arguments import unweighted_labels
from ._gaussian import LowRank
from ._kernels import InverseQuadratic
from ._robust_doubt import covariance_root
from ._robust_fit import Labelled, fit_at_one_length

_LENGTHS = (0.15, 0.5, 1.5, 5.0)  # of the residual. The fit is averaged over them
MAX_LABELS = 100_000
_MAX_LANDMARKS = 600
_NEGLIGIBLE = 1e-9  # a length's share of the evidence
_LEAST_NOISE = 1e-3  # of the geometric mean σ. Below it, rounding would hide the other labels


@dataclass(frozen=True, eq=False, repr=False)
class RobustLearner:
    """The learner of `robust_eisd`, for any labelled rows, however they were chosen.

    The labels are taken to be an offset + θᵀφ + a smooth residual + noise, all Gaussian. The fit
    is the posterior mean of that function, projected on the basis over the pool: an estimate of g
    in KS Eq. 17. The sizes of the parts and the length scale of the residual are averaged over,
    each by how well it explains the labels.

    So the fit is not linear in the labels. It shrinks the model when they are few or noisy, and
    exists even when they are fewer than the basis functions. Up to 600 distinct points it uses
    the whole kernel, and beyond that a low-rank one, at a cost linear in their number.

    Examples
    --------
    >>> import numpy as np
    >>> from palice_lab import Polynomial
    >>> from palice_lab.pool import RobustLearner
    >>> x_pool = np.linspace(-1, 1, 101)
    >>> learner = RobustLearner.from_pool(x_pool, Polynomial(0))
    >>> x = np.array([-1, -0.9, -0.8, -0.4, 0, 0.4, 0.8, 0.9, 1])  # x² averages 0.58 here
    >>> learner.fit(x, x**2).coefficients.round(2)  # and 0.34 over the pool
    array([0.34])
    """

    whitened: WhitenedBasis
    _standardize: Standardizer
    _u: Floats  # the pool's rows, and then the target's
    _z: Floats  # the best model for a function f has the whitened coefficients mean(_z · f(_u))
    _target: Target | None = None
    uses_weights: ClassVar[bool] = False
    uses_noise: ClassVar[bool] = True

    @classmethod
    def from_pool(
        cls, x_pool: ArrayLike | Pool, basis: Basis, *, target: ArrayLike | None = None
    ) -> "RobustLearner":
        """The learner of `robust_eisd(x_pool, basis, ...)`, whatever the budget and the seed.

        With a `target`, it projects on the basis over those inputs, in place of the pool.
        """
        pool = Pool.of(x_pool, basis)
        standardize = Standardizer.of(pool.x)
        if target is None:
            return cls(pool.whitened, standardize, standardize(pool.x), pool.z)
        aim = pool.aimed_at(target)
        # Weighted least squares over both sets of rows. The pool has only a tiny mass.
        weighted = np.vstack([pool.z * (aim.pool_mass / len(pool.z)), aim.z / len(aim.z)])
        projector = len(weighted) * linalg.cho_solve((aim.root, False), weighted.T).T
        u = standardize(np.vstack([pool.x, aim.x]))
        return cls(pool.whitened, standardize, u, projector, aim)

    def __str__(self) -> str:
        return "Bayesian, with a residual prior"

    def fit(
        self,
        x: ArrayLike,
        y: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        noise: Noise | None = None,
    ) -> LinearModel:
        """Fit the labels y, measured at x.

        Parameters
        ----------
        x : array_like, shape (n, d) or (n,)
        y : array_like, shape (n,)
        weights : array_like, shape (n,), optional
            The points need none, so these must be equal, or in proportion to 1/σ² of `noise`.
        noise : array_like of shape (n,), or callable, optional
            The standard deviation σ of each label. Only its ratios matter.
        """
        x, y, precision = self._labels(x, y, weights, noise)
        labelled, scale = self._standardized(x, y, precision)
        kernels = _kernels(labelled.u)
        fits = [fit_at_one_length(kernel, labelled) for kernel in kernels]
        shares = softmax([fit.log_evidence for fit in fits])

        # Project each length's posterior mean on the basis, and average.
        constant = self._z.mean(axis=0)  # the function 1, projected on the basis
        theta = np.zeros(self.whitened.rank)
        for kernel, share, fit in zip(kernels, shares, fits, strict=True):
            if share > _NEGLIGIBLE:  # each costs a pass over the pool
                projected = kernel.project(fit.residual, self._u, self._z)
                theta += share * (fit.offset * constant + fit.model + projected)
        in_label_units = scale * theta + y.mean() * constant
        return self.whitened.model(self.whitened.transform @ in_label_units)

    def covariance_root(
        self,
        x: ArrayLike,
        y: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        noise: Noise | None = None,
    ) -> Floats:
        """R, where R Rᵀ is the covariance of the coefficients that `fit` gives for these arguments.

        It is that of the posterior, raised where the residuals show more noise than that assumes.
        `estimate.coefficients` makes intervals of it.
        """
        x, y, precision = self._labels(x, y, weights, noise)
        labelled, scale = self._standardized(x, y, precision)
        if not labelled.y.any():  # all labels are equal
            return np.zeros_like(self.whitened.transform)
        kernels = _kernels(labelled.u)
        priors = [fit_at_one_length(kernel, labelled).priors for kernel in kernels]
        root = covariance_root(labelled, kernels, priors, self._u, self._z)
        return self.whitened.transform @ (scale * root)

    def _standardized(self, x: Floats, y: Floats, precision: Floats) -> tuple[Labelled, float]:
        """The labelled rows without units, and the unit of the labels."""
        check_label_count(len(y))
        scale = np.ptp(y) or 1.0
        standard = (y - y.mean()) / scale
        return Labelled(standard, self.whitened(x), self._standardize(x), precision), scale

    def _labels(
        self, x: ArrayLike, y: ArrayLike, weights: ArrayLike | None, noise: Noise | None
    ) -> tuple[Floats, Floats, Floats]:
        """The checked inputs and labels, and each label's 1/σ² with a geometric mean of 1."""
        n_inputs = self.whitened.n_inputs
        names = self.whitened.input_names
        if noise is None:
            inputs, labels = unweighted_labels(x, y, weights, n_inputs, names)
            return inputs, labels, np.ones(len(labels))
        matching_inputs(x, n_inputs, names)  # check x before it is handed to a function `noise`
        std = noise_at(noise, x if hasattr(x, "iloc") else np.asarray(x))
        check_noise_ratio(std)
        if weights is not None:
            # Weights in proportion to 1/σ² only repeat the noise. Any others are refused below.
            beyond_noise = as_weights(weights, "weights", len(std)) * std**2
            if np.allclose(beyond_noise, beyond_noise[0], atol=0):
                weights = None
        inputs, labels = unweighted_labels(x, y, weights, n_inputs, names)
        geometric_mean = np.exp(np.log(std).mean())
        relative = std / geometric_mean
        return inputs, labels, np.maximum(relative, _LEAST_NOISE) ** -2.0


def check_label_count(n_labels: int) -> None:
    if n_labels > MAX_LABELS:
        raise ValueError(
            f"{n_labels:,} labels are above the limit of {MAX_LABELS:,} for robust EISD. "
            "Use fewer, or pool.pivotal, which has no such limit."
        )


def _kernels(u: Floats) -> list[LowRank]:
    """The residual's kernel at each length, with the labelled rows as its landmarks."""
    # Sorted and then shuffled in a fixed way, so that the same labels give the same model.
    landmarks = np.random.default_rng(0).permutation(np.unique(u, axis=0))[:_MAX_LANDMARKS]
    return [LowRank(InverseQuadratic(length), landmarks) for length in _LENGTHS]
