"""How far the robust learner's coefficients may be from those of the best model.

Under one prior the labels are a linear model in the features 1, z and ψ, and the best model's
whitened coefficients θ are a linear function of that model's. So θ has a normal posterior, and
over the priors a mixture of them.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.special import softmax

from .._checks import Floats
from .._linalg import squared_row_norms
from ._gaussian import LowRank, spread_sample
from ._robust_fit import Labelled, Priors

_PRIORS_KEPT = 25
_POOL_ROWS = 1_000  # about this many stand for the pool, where the work is quadratic
_LEAST_SLACK = 0.05  # a label that the fit follows more closely tells nothing of its own noise


class _KeptPrior(NamedTuple):
    """One pair of variances, and its share among all that are kept."""

    share: float
    a: float
    b: float


class _ThetaPosterior(NamedTuple):
    """Of θ, under one prior."""

    share: float
    mean: Floats
    covariance: Floats
    change: Floats  # of the covariance, if each label has the noise that its own residual shows


def covariance_root(
    labelled: Labelled, kernels: list[LowRank], priors: list[Priors], u: Floats, z: Floats
) -> Floats:
    """R, where R Rᵀ is the covariance of θ = mean(z · f(u)): within the priors and between them."""
    found: list[_ThetaPosterior] = []
    for kernel, kept in zip(kernels, _kept(priors), strict=True):
        if kept:  # each costs a pass over the pool
            found += _posteriors(labelled, kernel, kept, u, z)
    shares = np.array([each.share for each in found])
    means = np.array([each.mean for each in found])
    covariances = np.array([each.covariance for each in found])
    changes = np.array([each.change for each in found])

    within = np.average(covariances, axis=0, weights=shares)
    deviations = means - shares @ means
    between = (deviations.T * shares) @ deviations
    # A few residuals that happen to be small are no reason for less doubt, so only a rise counts.
    rise = _root_of_positive_part(np.average(changes, axis=0, weights=shares))
    return _root_of_positive_part(within + between + rise @ rise.T)


def _root_of_positive_part(symmetric: Floats) -> Floats:
    values, axes = linalg.eigh(symmetric)
    return axes * np.sqrt(np.maximum(values, 0))


def _kept(priors: list[Priors]) -> Iterator[list[_KeptPrior]]:
    """For each length, the few priors that stand for all, as `spread_sample` takes them."""
    shares = softmax(np.array([each.log_posterior for each in priors]))
    places, times_taken = spread_sample(shares, _PRIORS_KEPT)
    kept_shares = np.zeros(shares.shape)  # by length, a and b
    kept_shares.flat[places] = times_taken / _PRIORS_KEPT
    for each, table in zip(priors, kept_shares, strict=True):
        yield [_KeptPrior(table[i, j], each.a[i], each.b[j]) for i, j in np.argwhere(table)]


def _posteriors(
    labelled: Labelled, kernel: LowRank, priors: list[_KeptPrior], u: Floats, z: Floats
) -> Iterator[_ThetaPosterior]:
    """Each prior enters as least squares does with a ridge: a further row for each coefficient."""
    rank = z.shape[1]
    n_landmarks = len(kernel.landmarks)
    root_precision = np.sqrt(labelled.precision)  # times this, every label has the same noise
    y = labelled.y * root_precision
    psi, _ = kernel(labelled.u)
    features = np.column_stack([np.ones(len(y)), labelled.z, psi])
    q, r = np.linalg.qr(features * root_precision[:, None])
    projected_psi = kernel.project(np.eye(n_landmarks), u, z)
    to_theta = np.column_stack([z.mean(axis=0), np.eye(rank), projected_psi])  # from coefficients
    beyond_landmarks = _beyond_landmarks(kernel, u, z)

    for prior in priors:
        # The QR of the labels' rows above the prior's. The offset has a flat prior, so no pull.
        pull = np.repeat([0, prior.b**-0.5, prior.a**-0.5], [1, rank, n_landmarks])
        stacked_q, factor = np.linalg.qr(np.vstack([r, np.diag(pull)]))
        of_labels = q @ stacked_q[: len(r)]
        of_prior = stacked_q[len(r) :]
        solution = y @ of_labels  # the coefficients are factor⁻¹ @ solution
        gain = linalg.solve_triangular(factor, to_theta.T, trans="T").T  # to_theta @ factor⁻¹
        residuals = y - of_labels @ solution
        misfit = residuals @ residuals + np.sum((of_prior @ solution) ** 2)
        noise = misfit / (len(y) - 1)

        covariance = noise * (gain @ gain.T + prior.a * beyond_landmarks)
        matrix = gain @ of_labels.T  # the mean of θ is matrix @ y
        excess = _noise_of_each(residuals, of_labels, noise) - noise
        change = (matrix * excess) @ matrix.T
        yield _ThetaPosterior(prior.share, gain @ solution, covariance, change)


def _noise_of_each(residuals: Floats, root: Floats, common: float) -> Floats:
    """Each label's own σ². With the hat matrix H = root rootᵀ, it is eᵢ² / Σⱼ (I - H)ᵢⱼ²."""
    leverage = squared_row_norms(root)
    of_squared_hat = np.sum(root @ (root.T @ root) * root, axis=1)
    share_left = 1 - 2 * leverage + of_squared_hat
    is_told = 1 - leverage > _LEAST_SLACK
    return np.divide(residuals**2, share_left, out=np.full(len(root), common), where=is_told)


def _beyond_landmarks(kernel: LowRank, u: Floats, z: Floats) -> Floats:
    """The covariance of θ from the part of the kernel that ψ leaves out, which no label sees.

    It is a sum over all pairs of rows, so a large pool is sampled, by Horvitz and Thompson's rule.
    """
    pi = np.ones(len(z))  # each row's chance to be in the sample
    if len(z) > _POOL_ROWS:
        sizes = np.sqrt(squared_row_norms(z))
        pi = np.minimum(_POOL_ROWS * sizes / sizes.sum(), 1)
    rows = np.flatnonzero(np.random.default_rng(0).random(len(z)) < pi)  # the same every time
    psi, _ = kernel(u[rows])
    left_out = kernel.kernel(u[rows], u[rows]) - psi @ psi.T
    left_out[np.diag_indices(len(rows))] *= pi[rows]  # a row with itself has the chance π, not π²
    terms = z[rows] / (len(z) * pi[rows, None])
    return terms.T @ left_out @ terms
