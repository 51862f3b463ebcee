"""Sung's rule for a whole batch: each row in turn lowers the EISD as much as any row can."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import compress, islice

import numpy as np
from numpy.typing import ArrayLike

from .._checks import Floats, Noise, Seed, UndeterminedError, refuses_goal_and_prices
from .._linalg import best_allowed, rank_cutoff, row_blocks, squared_row_norms
from ..bases import Basis
from ..criteria import eisd_gain
from ..design import Design, design_of
from ..whitening import Pool
from ._request import Request, weighted_by_noise
from ._traits import Traits

_UNSEEN_BELOW = 1e-5  # measured rows that reach no further along a direction leave it unknown
_STEEP_ABOVE = 1e3  # measuring a row with more variance than this costs the updates six digits
_NEEDED_BELOW = 1e-6  # a row whose leverage is this close to 1 alone tells some direction of θ
# Each pick updates every row in several steps. Rows go through all the steps in blocks that stay in
# the processor's cache, or a large pool would be fetched from memory once for each step.
_CACHED_ROWS = 16_384


@Traits.declare(is_aimed_by_studies=False)
@refuses_goal_and_prices
def eisd(
    x_pool: ArrayLike | Pool,
    basis: Basis,
    n_train: int,
    *,
    noise: Noise | None = None,
    target: ArrayLike | None = None,
    measured: ArrayLike = (),
    unavailable: ArrayLike = (),
    rng: Seed = None,
) -> Design:
    """Greedy EISD (Sung Eq. 4.8) over the pool, under a flat prior, with a least-squares fit.

    The EISD is tr(U (Σ φφᵀ/σ²)⁻¹), which is σ²J_O if the noise is equal. It does not depend on the
    labels, so the whole batch is planned at once. Each pick costs O(N·t). Like `cv_o` it trusts
    the model.

    Parameters
    ----------
    x_pool : array_like of shape (N, d) or (N,), or Pool
        The inputs to choose from, one in each row.
    basis : callable
        The functions φ of the model θᵀφ(x), such as `Polynomial(2)`.
    n_train : int
        How many new rows to choose.
    noise : array_like of shape (N,), or callable, optional
        The standard deviation σ of each row's label, or a function that gives it from `x_pool`.
        Only its ratios matter. The weights are then 1/σ², and by default they are equal.
    target : array_like, shape (M, d) or (M,), optional
        The inputs at which predictions matter, in the pool or not. By default, the whole pool.
        The rows still determine the whole model.
    measured : array_like of int, optional
        Positions of the rows that are measured already. They count, and come first in the design.
    unavailable : array_like of int, optional
        Positions of rows that cannot be measured. The error at them still counts.
    rng : seed or numpy.random.Generator, optional
        Only breaks ties.

    Examples
    --------
    >>> from palice_lab import Polynomial
    >>> from palice_lab.pool import eisd
    >>> eisd([0, 1, 2, 3, 5], Polynomial(1), 2).indices
    array([4, 0])
    >>> eisd([0, 1, 2, 3, 5], Polynomial(1), 1, measured=[3], unavailable=[0]).indices
    array([3, 1])
    >>> eisd([0, 1, 2, 3, 5], Polynomial(1), 2, noise=[1, 1, 1, 1, 10]).indices
    array([0, 3])
    >>> eisd([0, 1, 2, 3, 5], Polynomial(1), 1, measured=[0, 4], target=[4.5]).indices
    array([0, 4, 3])
    """
    request = Request(x_pool, basis, n_train, measured, unavailable, rng)
    request.require_full_rank()
    pool = request.pool
    n_train = request.n_train
    std = None if noise is None else pool.noise_of_rows(noise)
    z = pool.z if std is None else pool.z * (std.max() / std)[:, None]  # every σ is now the same
    aim = None if target is None else pool.aimed_at(target).root

    first = list(islice(_spanning_rows(request, z), n_train))
    rows = [*request.measured, *first]
    if not pool.is_determined_by(np.array(rows, dtype=np.intp)):
        raise _undetermined(n_train, len(first), pool.whitened.rank)
    if aim is None:
        rows += islice(_refining_rows(request, z, rows), n_train - len(first))
    else:
        # The first picks knew nothing of the target. So pick as many more, and keep the best.
        n_more = min(n_train, int(request.is_open.sum()))
        rows += islice(_refining_rows(request, z, rows, aim), n_more)
        n_measured = len(request.measured)
        stays = _most_useful(z[rows], aim, n_measured, n_kept=n_measured + n_train)
        rows = list(compress(rows, stays))
    indices = np.array(rows, dtype=np.intp)
    return design_of(pool, "EISD", indices, **weighted_by_noise(std, indices))


def _spanning_rows(request: Request, z: Floats) -> Iterator[int]:
    """The picks while some direction of θ is unknown, and the EISD therefore infinite.

    As the prior flattens, the best row is the one with the largest ‖z⊥‖² / (1 + zᵀΣz), where z⊥ is
    its part in the unknown directions and Σ = root rootᵀ is the covariance in the known ones.
    Each pick is closed in `request.is_open`.
    """
    known = request.measured
    is_open = request.is_open
    _, singular, directions = np.linalg.svd(z[known], full_matrices=len(known) < z.shape[1])
    n_seen = int(np.sum(singular > _UNSEEN_BELOW))
    root = directions[:n_seen].T / singular[:n_seen]
    unknown = directions[n_seen:].T
    variance = _squared_norms(z, root)  # zᵀΣz
    outside = z @ unknown  # z⊥
    reach = squared_row_norms(outside)  # ‖z⊥‖²
    negligible = rank_cutoff(request.pool.whitened.rounding) ** 2 * squared_row_norms(z)

    for _ in range(unknown.shape[1]):
        useful = is_open & (reach > negligible)
        if not useful.any():
            return
        row = best_allowed(eisd_gain(reach, variance), useful, request.rng)
        is_open[row] = False
        yield row

        # The direction of the pick's z⊥ is now known, to within the noise of its label and the
        # doubt about its known part. Each row inherits that variance by its share of the direction.
        picked = outside[row].copy()
        step = picked / reach[row]
        spread = z[row] @ root
        label_variance = 1 + spread @ spread
        with_pick = root @ spread  # Σz of the pick
        for block in _cached_blocks(len(z)):
            share = outside[block] @ step
            variance[block] += share * (share * label_variance - 2 * (z[block] @ with_pick))
            outside[block] -= np.outer(share, picked)
            reach[block] = squared_row_norms(outside[block])
        np.maximum(variance, 0, out=variance)
        new_direction = unknown @ step
        root = np.column_stack([root - np.outer(new_direction, spread), new_direction])


def _refining_rows(
    request: Request, z: Floats, taken: list[int], aim: Floats | None = None
) -> Iterator[int]:
    """The later picks. With U = AᵀA and σ = 1, a row lowers the EISD by ‖AΣz‖² / (1 + zᵀΣz).

    A is `aim`. For the pool itself it is the identity. Each pick is closed in `request.is_open`.
    """

    def aimed(values: Floats) -> Floats:
        return values if aim is None else aim @ values

    is_open = request.is_open
    rows = list(taken)
    while True:
        _, singular, directions = np.linalg.svd(z[rows], full_matrices=False)
        root = directions.T / singular
        covariance = root @ root.T
        variance = _squared_norms(z, root)  # zᵀΣz
        pull = _squared_norms(z, aimed(covariance).T)  # ‖AΣz‖²
        gain = eisd_gain(pull, variance)
        remaining_eisd = float(np.sum(aimed(root) ** 2))
        # The updates subtract, so start afresh before they can lose more than a few digits.
        restart_at = remaining_eisd / 10
        while remaining_eisd > restart_at:
            row = best_allowed(gain, is_open, request.rng)
            is_open[row] = False
            rows.append(row)
            yield row

            if variance[row] > _STEEP_ABOVE:
                break
            change = covariance @ z[row] / np.sqrt(1 + variance[row])  # Σ loses change changeᵀ
            aimed_change = aimed(change)
            fall = aimed_change @ aimed_change  # of the EISD
            pulled_change = aimed(covariance).T @ aimed_change
            for block in _cached_blocks(len(z)):
                along = z[block] @ change
                across = z[block] @ pulled_change
                pull[block] += along * (along * fall - 2 * across)
                variance[block] -= along**2
                gain[block] = eisd_gain(pull[block], variance[block])
            remaining_eisd -= float(fall)
            covariance -= np.outer(change, change)


def _most_useful(z: Floats, aim: Floats, n_measured: int, n_kept: int) -> np.ndarray:
    """Which rows stay, if the new row whose loss raises the EISD least goes, again and again.

    That loss is ‖AΣz‖² / (1 - zᵀΣz). The rows are first made orthonormal, so that Σ starts as I.
    """
    q, singular, directions = np.linalg.svd(z, full_matrices=False)
    cross = q.copy()  # Σz of each row
    pull = q / singular @ directions @ aim.T  # AΣz
    slack = 1 - squared_row_norms(q)  # 1 - zᵀΣz
    stays = np.ones(len(z), dtype=bool)
    for _ in range(len(z) - n_kept):
        new = n_measured + np.flatnonzero(stays[n_measured:])
        is_spare = slack[new] > _NEEDED_BELOW
        loss = np.full(len(new), np.inf)
        np.divide(squared_row_norms(pull[new]), slack[new], out=loss, where=is_spare)
        row = new[np.argmin(loss) if is_spare.any() else np.argmax(slack[new])]
        stays[row] = False

        # Without the row, Σ gains (Σz)(Σz)ᵀ / (1 - zᵀΣz).
        shared = cross @ q[row]
        step = shared / max(slack[row], np.finfo(float).eps)
        cross += np.outer(step, cross[row])
        pull += np.outer(step, pull[row])
        slack -= step * shared
    return stays


def _cached_blocks(n_rows: int) -> list[slice]:
    return [slice(first, first + _CACHED_ROWS) for first in range(0, n_rows, _CACHED_ROWS)]


def _squared_norms(z: Floats, matrix: Floats) -> Floats:
    return np.concatenate([squared_row_norms(z[block] @ matrix) for block in row_blocks(*z.shape)])


def _undetermined(n_train: int, n_useful: int, rank: int) -> ValueError:
    if n_useful == n_train:
        return UndeterminedError(
            f"n_train is {n_train}, but the measured rows are so alike that {n_train} more cannot "
            f"determine the model (rank {rank}). Raise n_train, or use a smaller basis."
        )
    return UndeterminedError(
        f"The rows outside unavailable cannot determine the model (rank {rank}), as happens when "
        "a whole category is unavailable. Make more rows available, take the unavailable ones out "
        "of x_pool, or use a smaller basis."
    )
