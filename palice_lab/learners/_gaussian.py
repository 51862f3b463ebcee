"""What the package's three Gaussian processes share, for labels y with covariance K.

They are those of kernel EISD, of robust EISD, and of the model that helps a mean. The equations
are numbered as in Rasmussen and Williams, *Gaussian Processes for Machine Learning* (2006).
"""

import numpy as np
from scipy.linalg import lapack

from .._checks import Floats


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


def inverse_root(gram: Floats, noise: Floats) -> Floats:
    """The triangular R with RRᵀ = (gram + diag(noise))⁻¹."""
    factor, failed = lapack.dpotrf((gram + np.diag(noise)).T, lower=True, overwrite_a=True)
    if failed:  # by rounding alone, when exact labels lie close together
        return inverse_root(gram, 10 * noise + 1e-12 * gram.diagonal())
    return lapack.dtrtri(factor, lower=True, overwrite_c=True)[0].T
