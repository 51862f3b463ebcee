"""The optimal designs of classical statistics, found by Fedorov's exchange."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._checks import Floats, as_count
from .._linalg import best_allowed, squared_row_norms
from ..criteria import eisd_gain
from ..design import Design
from ._batch import Batch

MAX_SWAPS = 20_000_000  # n_train × N: each exchange scores them all
_PRIOR = 1e-6  # keeps the information matrix invertible while rows are still missing
_WORTHWHILE = 1e-7  # a smaller relative gain ends the search


@Batch.method()
def d_optimal(batch: Batch, *, n_starts: int = 5) -> Design:
    """The rows with the largest det(XᵀX) that an exchange can find, with least squares.

    As in Fedorov (1972), *Theory of optimal experiments*, each step makes the best of all swaps of
    a chosen row for another, until none helps. No row is taken twice.

    Parameters
    ----------
    x_pool : array_like, shape (N, d) or (N,)
    basis : callable
    n_train : int
        How many new rows to choose. n_train × N may be at most 20 million.
    n_starts : int
        An exchange can stop short of the optimum, so the best of several is kept. Each starts
        from a few random rows, completed greedily. R's package AlgDesign makes five too.
    measured : array_like of int, optional
        Positions of the rows that are measured already. They count, and are never swapped.
    unavailable : array_like of int, optional
        Positions of rows that cannot be measured.
    rng : seed or numpy.random.Generator, optional

    Examples
    --------
    >>> import numpy as np
    >>> from palice_lab import Polynomial
    >>> from palice_lab.baselines import d_optimal
    >>> d_optimal(np.linspace(-1, 1, 21), Polynomial(2), 3, rng=0).x
    array([-1.,  0.,  1.])
    """
    return _best_exchange(batch, _D, n_starts)


@Batch.method()
def i_optimal(batch: Batch, *, n_starts: int = 5) -> Design:
    """The rows with the least variance of prediction over the pool, by Fedorov's (1972) exchange.

    The criterion is tr(U (XᵀX)⁻¹), which is J_O of KS. `pool.eisd` lowers it greedily.

    Parameters
    ----------
    x_pool, basis, n_train, n_starts, measured, unavailable, rng
        As for `d_optimal`. The variance at unavailable rows still counts.

    Examples
    --------
    >>> from palice_lab import Polynomial
    >>> from palice_lab.baselines import i_optimal
    >>> i_optimal([-1, -1, -0.5, 0, 0, 0.5, 1, 1], Polynomial(2), 3, rng=0).x
    array([-1.,  0.,  1.])
    """
    return _best_exchange(batch, _I, n_starts)


class _Criterion(NamedTuple):
    """Each function takes Σ = (ZᵀZ)⁻¹ of the whitened rows, or the pool's z and zΣ."""

    name: str
    log_loss: Callable[[Floats], float]
    gain_of_adding: Callable[[Floats, Floats], Floats]
    gain_of_swapping: Callable[[Floats, Floats, list[int]], Floats]  # (chosen row, new row)


def _variances(z: Floats, pulled: Floats) -> Floats:
    return np.einsum("ij,ij->i", z, pulled)


def _determinant_ratio(z: Floats, pulled: Floats, out: list[int]) -> Floats:
    """Swapping i for j multiplies det(ZᵀZ) by (1 - vᵢᵢ)(1 + vⱼⱼ) + vᵢⱼ², where vᵢⱼ = zᵢᵀΣzⱼ."""
    v = _variances(z, pulled)
    return np.outer(1 - v[out], 1 + v) + (pulled[out] @ z.T) ** 2


def _fall_in_trace(z: Floats, pulled: Floats, out: list[int]) -> Floats:
    """By Woodbury's identity, with aᵢⱼ = zᵢᵀΣ²zⱼ, swapping i for j lowers tr Σ by

    ((1 - vᵢᵢ) aⱼⱼ + 2 vᵢⱼ aᵢⱼ - (1 + vⱼⱼ) aᵢᵢ) / (the ratio of the determinants).
    """
    v, a = _variances(z, pulled), squared_row_norms(pulled)
    cross = pulled[out] @ z.T
    fall = 2 * pulled[out] @ pulled.T * cross
    fall += np.column_stack([1 - v[out], -a[out]]) @ np.vstack([a, 1 + v])
    ratio = np.square(cross, out=cross)
    ratio += np.outer(1 - v[out], 1 + v)
    return np.divide(fall, np.maximum(ratio, _PRIOR**2, out=ratio), out=fall)


_D = _Criterion("D-optimal", lambda c: np.linalg.slogdet(c)[1], _variances, _determinant_ratio)
_I = _Criterion(
    "I-optimal",
    lambda c: np.log(np.trace(c)),
    lambda z, pulled: eisd_gain(squared_row_norms(pulled), _variances(z, pulled)),
    _fall_in_trace,
)


def _best_exchange(batch: Batch, criterion: _Criterion, n_starts: int) -> Design:
    n_starts, n_pool = as_count(n_starts, "n_starts"), len(batch.pool.x)
    if batch.n_train * n_pool > MAX_SWAPS:
        raise ValueError(
            f"Each exchange would score {batch.n_train:,} × {n_pool:,} swaps, and the limit is "
            f"{MAX_SWAPS:,}. Pass a random part of the pool, or use pool.eisd."
        )
    batch.require_full_rank()
    _, picks = min(_exchange(batch, criterion, _start(batch, criterion)) for _ in range(n_starts))
    batch.take(*picks)
    if not batch.pool.is_determined_by(np.array(batch.rows)):
        raise ValueError(
            f"No {batch.n_train} of the rows that can be chosen determine the model (rank "
            f"{batch.pool.whitened.rank}). Raise n_train, make more rows available, or use a "
            "smaller basis."
        )
    return batch.design(criterion.name)


def _covariance(batch: Batch, picks: list[int]) -> Floats:
    z = batch.pool.z[batch.rows + picks]
    return np.asarray(np.linalg.inv(z.T @ z + _PRIOR * np.eye(z.shape[1])), dtype=float)


def _start(batch: Batch, criterion: _Criterion) -> list[int]:
    z, is_open = batch.pool.z, batch.is_open.copy()
    n_random = min(z.shape[1] // 2 + 1, batch.n_train)
    picks = batch.rng.choice(np.flatnonzero(is_open), n_random, replace=False).tolist()
    while len(picks) < batch.n_train:
        is_open[picks] = False
        gain = criterion.gain_of_adding(z, z @ _covariance(batch, picks))
        picks.append(best_allowed(gain, is_open, batch.rng))
    return picks


def _exchange(batch: Batch, criterion: _Criterion, picks: list[int]) -> tuple[float, list[int]]:
    """The loss where the search ends, rounded so that equal designs tie, and the rows there."""
    z, covariance = batch.pool.z, _covariance(batch, picks)
    loss = criterion.log_loss(covariance)
    while batch.is_open.sum() > len(picks):  # otherwise there is no row to swap in
        is_open = batch.is_open.copy()
        is_open[picks] = False
        gain = criterion.gain_of_swapping(z, z @ covariance, picks)
        row = best_allowed(gain.max(axis=0), is_open, batch.rng)
        swapped = picks.copy()
        swapped[best_allowed(gain[:, row], np.ones(len(picks), dtype=bool), batch.rng)] = row
        covariance = _covariance(batch, swapped)
        if (lower := criterion.log_loss(covariance)) > loss - _WORTHWHILE:
            break
        picks, loss = swapped, lower
    return round(loss, 8), sorted(picks)
