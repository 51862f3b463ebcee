"""What the package's three Gaussian processes share, for labels y with covariance K.

They are those of kernel EISD, of robust EISD, and of the model that helps a mean. The equations
are numbered as in Rasmussen and Williams, *Gaussian Processes for Machine Learning* (2006).
"""

from typing import Any

import numpy as np
from scipy import linalg

from .._checks import Floats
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
    return -(log_determinant + (misfit if freedom is None else freedom * np.log(misfit))) / 2


def log_density(errors: Floats, variances: Floats) -> Floats:
    """The same for single labels, each with a normal error."""
    return log_evidence(errors**2 / variances, np.log(variances))


class LowRank:
    """Nyström features ψ(a) = kernel(a, landmarks) @ transform.

    ψ(a)ᵀψ(b) is the kernel at the landmarks, and close to it elsewhere. The kernel is a `Kernel` of
    `Points`, or an `InverseQuadratic` of arrays.
    """

    def __init__(self, kernel: Any, landmarks: Any) -> None:
        # Cholesky's factorisation with pivots keeps the landmarks that add most.
        factor, order, rank, _ = linalg.lapack.dpstrf(kernel(landmarks, landmarks), tol=_EXPLAINED)
        self.kernel, self.landmarks = kernel, landmarks[order[:rank] - 1]
        self.transform = linalg.solve_triangular(factor[:rank, :rank], np.eye(rank))

    def __call__(self, a: Any) -> tuple[Floats, Floats]:
        """ψ, and the variance of f that it leaves out."""
        psi = self.kernel(a, self.landmarks) @ self.transform
        return psi, np.maximum(self.kernel.diagonal(a) - squared_row_norms(psi), 0)

    def project(self, coefficients: Floats, u: Floats, z: Floats) -> Floats:
        """The functions ψᵀcoefficients, projected on the whitened basis z over the pool u."""
        weights = self.transform @ coefficients
        total = np.zeros((z.shape[1], *weights.shape[1:]))
        for rows in row_blocks(len(u), len(self.landmarks)):
            total += np.linalg.multi_dot([z[rows].T, self.kernel(u[rows], self.landmarks), weights])
        return total / len(u)
