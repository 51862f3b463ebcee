"""Nyström's low-rank form of a kernel, and the residual kernel of robust EISD in that form."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from .._checks import Floats, Indices
from .._linalg import row_blocks, squared_row_norms
from ._kernels import Kernel, Points, inverse_quadratic

# A landmark is dropped when the others explain all but this share of its variance.
_EXPLAINED = 1e-7


@dataclass(frozen=True, eq=False)
class LowRank:
    """Nyström features ψ: ψ(a)ᵀψ(b) is the kernel at the landmarks, and close to it elsewhere."""

    kernel: Kernel
    landmarks: Points
    transform: Floats

    @classmethod
    def of(cls, kernel: Kernel, landmarks: Points) -> "LowRank":
        kept, transform = nystrom(kernel(landmarks, landmarks))
        return cls(kernel, landmarks[kept], transform)

    def __call__(self, a: Points) -> tuple[Floats, Floats]:
        """ψ, and the variance of f that it leaves out."""
        psi = self.kernel(a, self.landmarks) @ self.transform
        return psi, np.maximum(self.kernel.diagonal(a) - squared_row_norms(psi), 0)


def nystrom(gram: Floats) -> tuple[Indices, Floats]:
    """Which landmarks to keep, and the matrix that takes kernel values at them to features ψ."""
    factor, order, rank, _ = linalg.lapack.dpstrf(gram, tol=_EXPLAINED)
    return order[:rank] - 1, linalg.solve_triangular(factor[:rank, :rank], np.eye(rank))


@dataclass(frozen=True, eq=False)
class KernelFeatures:
    """Nyström features ψ: ψ(u)ᵀψ(v) is the kernel at the landmarks, and close to it elsewhere."""

    landmarks: Floats
    length: float
    transform: Floats  # ψ(u) = inverse_quadratic(u, landmarks) @ transform

    @classmethod
    def of(cls, landmarks: Floats, length: float) -> "KernelFeatures":
        kept, transform = nystrom(inverse_quadratic(landmarks, landmarks, length))
        return cls(landmarks[kept], length, transform)

    def __call__(self, u: Floats) -> Floats:
        return inverse_quadratic(u, self.landmarks, self.length) @ self.transform

    def project(self, coefficients: Floats, u: Floats, z: Floats) -> Floats:
        """The functions ψᵀcoefficients, projected on the whitened basis z over the pool u."""
        weights = self.transform @ coefficients
        total = np.zeros((z.shape[1], *weights.shape[1:]))
        for rows in row_blocks(len(u), len(self.landmarks)):
            block = inverse_quadratic(u[rows], self.landmarks, self.length)
            total += np.linalg.multi_dot([z[rows].T, block, weights])
        return total / len(u)
