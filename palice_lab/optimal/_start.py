"""A rough design from the whole pool, and from it a start on few rows."""

import numpy as np

from .._checks import Floats, Indices
from .._linalg import row_blocks
from ..inclusion import capped_by_log_bias
from ._criterion import Criterion, Loss, largest_sum

_NEGLIGIBLE = 0.05  # of an even share of the mass
_RIDGE = 1e-10  # so that leaving rows out cannot make M singular
_GROWTH = 1.1  # of the power, after each step that lowers the loss
_SLOW = 1e-4  # a step must lower the loss by this share of the gap, or it is taken back
_SPARE_ROWS = 6  # for each function
_OPEN_LABELS = 200  # at most so many are split into fractions. The heaviest rows get the rest whole


def rough_masses(criterion: Criterion, z: Floats, n: int, gap: float) -> Floats:
    """Multiply each mass by a power of its sensitivity, for as long as that is quick.

    This is the algorithm of Silvey, Titterington and Torsney (1978), with a cap and with momentum.
    Rows leave as their mass fades, so `gap` holds only among those that stay.
    """
    n_pool = len(z)
    rows = np.arange(n_pool)
    mass = np.full(n_pool, n / n_pool)
    loss = _quick_loss(criterion, z, mass)
    safe_power = 0.5 if loss.is_trace else 1.0
    power = safe_power
    velocity = np.zeros(n_pool)
    streak = 0  # of steps that lowered the loss

    while True:
        sensitivity = loss.sensitivity(z)
        excess = largest_sum(sensitivity, n) - 1
        if excess <= gap:
            break
        push = power * np.log(sensitivity + np.finfo(float).tiny)
        momentum = streak / (streak + 3)
        push += momentum * velocity
        moved = capped(np.log(mass) + push, n)
        after = _quick_loss(criterion, z, moved)
        if after.value > loss.value * (1 - _SLOW * min(excess, 1)):
            if streak == 0 and power <= safe_power:
                break
            streak = 0
            power /= 2
            continue
        velocity = np.log(moved / mass)
        mass = moved
        loss = after
        streak += 1
        power *= _GROWTH

        stays = mass > _NEGLIGIBLE * n / n_pool
        if stays.mean() < 0.8 and stays.sum() > n:
            rows = rows[stays]
            z = z[stays]
            velocity = velocity[stays]
            mass = capped(np.log(mass[stays]), n)
            loss = _quick_loss(criterion, z, mass)

    whole = np.zeros(n_pool)
    whole[rows] = mass
    return whole


def on_few_rows(z: Floats, mass: Floats, n: int) -> Floats:
    """Much the same design, with few masses that are neither 0 nor 1. It spans the model."""
    rank = z.shape[1]
    support = np.flatnonzero(mass)
    pi = capped(np.log(mass[support]), min(len(support), n + _SPARE_ROWS * rank))
    sample = systematic_sample(pi)
    few = np.zeros(len(z))
    few[support[sample]] = mass[support[sample]] / pi[sample]

    # A rare kind of row may be missing. z is whitened, so some row reaches 1 in every direction.
    gram = _gram(z[few > 0], np.ones(len(sample)))
    while True:
        sizes, directions = np.linalg.eigh(gram)
        if sizes[0] > 0.01:
            break
        row = np.argmax(np.abs(z @ directions[:, 0]))
        few[row] = max(few[row], min(1, n / rank))
        gram += np.outer(z[row], z[row])

    support = np.flatnonzero(few)
    n_full = max(0, n - _OPEN_LABELS)
    full, others = np.split(support[np.argsort(-mass[support], kind="stable")], [n_full])
    few[full] = 1
    few[others] = capped(np.log(few[others]), n - n_full)
    return few


def systematic_sample(pi: Floats) -> Indices:
    """The positions at which the running sum of π passes 1/2, 3/2, and so on."""
    return np.flatnonzero(np.diff(np.floor(np.cumsum(pi) + 0.5), prepend=0))


def capped(log_mass: Floats, n: int) -> Floats:
    """min(1, c × mass), with the sum n. None underflows, so each has a logarithm."""
    return np.maximum(capped_by_log_bias(log_mass, n), 1e-100)


def _gram(z: Floats, mass: Floats) -> Floats:
    gram = np.zeros((z.shape[1], z.shape[1]))
    for rows in row_blocks(*z.shape):
        scaled = z[rows] * np.sqrt(mass[rows, None])
        gram += scaled.T @ scaled
    return gram


def _quick_loss(criterion: Criterion, z: Floats, mass: Floats) -> Loss:
    """By Cholesky, which is quicker than QR, and precise enough for a start."""
    gram = _gram(z, mass)
    gram += _RIDGE * np.trace(gram) / len(gram) * np.eye(len(gram))
    return criterion.at(np.asarray(np.linalg.cholesky(gram).T, dtype=float))
