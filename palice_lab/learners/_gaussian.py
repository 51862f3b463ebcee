"""What the package's three Gaussian processes share, for labels y with covariance K.

They are those of kernel EISD, of robust EISD, and of the model that helps a mean. The equations
are numbered as in Rasmussen and Williams, *Gaussian Processes for Machine Learning* (2006).
"""

from typing import Any

import numpy as np
from scipy import linalg, special

from .._checks import Floats, Indices
from .._linalg import row_blocks, squared_row_norms

# A landmark is dropped when the others explain all but this share of its variance.
_EXPLAINED = 1e-7


def left_out(alpha: Floats, precisions: Floats) -> tuple[Floats, Floats]:
    """By how much the others miss each label, and that error's variance (Eq. 5.12).

    The arguments are K⁻¹y and the diagonal of K⁻¹.
    """
    return alpha / precisions, 1 / precisions


def log_evidence(misfit: Floats, log_determinant: Floats, freedom: int | None = None) -> Floats:
    """Eq. 5.8 up to a constant, from the misfit yᵀK⁻¹y and log |K|.

    Given the degrees of freedom, the covariance is σ²K, and σ is integrated out under a prior 1/σ.
    """
    if freedom is None:
        return -(log_determinant + misfit) / 2
    return -(log_determinant + freedom * np.log(misfit)) / 2


def log_density(errors: Floats, variances: Floats) -> Floats:
    """The same for single labels, each with a normal error."""
    return log_evidence(errors**2 / variances, np.log(variances))


def inverse_mills_ratio(z: Floats) -> Floats:
    """φ(z) / Φ(z): the mean of a standard normal, given that it is above -z."""
    return np.exp(-(z**2) / 2 - special.log_ndtr(z)) / np.sqrt(2 * np.pi)


def spread_sample(chances: Floats, size: int, total: float = 1.0) -> tuple[Indices, Indices]:
    """A few hypotheses that stand for all: their flat places, and how often each was taken.

    The chances, whose sum is `total`, are laid end to end, and sampled at `size` equal steps.
    """
    steps = (np.arange(size) + 0.5) / size * total
    taken = np.searchsorted(np.cumsum(chances), steps)
    return np.unique(taken, return_counts=True)


class LowRank:
    """Nyström features ψ(a) = kernel(a, landmarks) @ transform.

    ψ(a)ᵀψ(b) is the kernel at the landmarks, and close to it elsewhere. The kernel is a
    `CompositeKernel` of `Points`, or an `InverseQuadratic` of arrays.
    """

    def __init__(self, kernel: Any, landmarks: Any) -> None:
        # Cholesky's factorisation with pivots keeps the landmarks that add most.
        factor, order, rank, _ = linalg.lapack.dpstrf(kernel(landmarks, landmarks), tol=_EXPLAINED)
        self.kernel = kernel
        self.landmarks = landmarks[order[:rank] - 1]  # LAPACK counts from 1
        self.transform = linalg.solve_triangular(factor[:rank, :rank], np.eye(rank))

    def __call__(self, a: Any) -> tuple[Floats, Floats]:
        """ψ, and the variance of f that it leaves out."""
        psi = self.kernel(a, self.landmarks) @ self.transform
        missed = self.kernel.diagonal(a) - squared_row_norms(psi)
        return psi, np.maximum(missed, 0)

    def project(self, coefficients: Floats, u: Floats, z: Floats) -> Floats:
        """The functions ψᵀcoefficients, projected on the whitened basis z over the pool u."""
        weights = self.transform @ coefficients
        total = np.zeros((z.shape[1], *weights.shape[1:]))
        for rows in row_blocks(len(u), len(self.landmarks)):
            cross = self.kernel(u[rows], self.landmarks)
            total += np.linalg.multi_dot([z[rows].T, cross, weights])
        return total / len(u)
