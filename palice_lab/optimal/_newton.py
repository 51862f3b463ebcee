"""The best masses for a few rows, by a primal-dual interior-point method.

It takes Newton steps on log(loss) - μ Σ log(w (1 - w)), while μ falls with the gap. See Boyd and
Vandenberghe (2004), *Convex optimization*, chapter 11.
"""

import numpy as np
from scipy import linalg

from .._checks import Floats
from ._criterion import Criterion, Loss, largest_sum

_CENTERING = 0.1  # each step aims at this share of the present gap
_TO_THE_BOUNDARY = 0.99
_ROUNDING = 1e-12  # of the merit
_PATIENCE = 30  # steps in which neither the merit nor the gap falls: only rounding is left


def best_masses(criterion: Criterion, z: Floats, mass: Floats, fixed: Floats, gap: float) -> Floats:
    """Masses with the same sum, within `gap` of the best on z, or as near as rounding allows.

    They start and stay strictly between 0 and 1. Other rows add fixedᵀ fixed to M.
    """
    budget = mass.sum()

    def loss_at(mass: Floats) -> Loss:
        rows = np.vstack([fixed, z * np.sqrt(mass)[:, None]])
        return criterion.at(np.asarray(np.linalg.qr(rows, mode="r")))

    def sensitivity_and_excess(loss: Loss, mass: Floats) -> tuple[Floats, float]:
        sensitivity = loss.sensitivity(z)
        return sensitivity, largest_sum(sensitivity, budget) - float(mass @ sensitivity)

    loss = loss_at(mass)
    sensitivity, excess = sensitivity_and_excess(loss, mass)
    mu = excess / len(z)
    lower = mu / mass  # the multipliers of w ≥ 0
    upper = mu / (1 - mass)  # and of w ≤ 1
    least_excess = excess
    n_idle = 0

    while excess > gap and n_idle < _PATIENCE:
        mu = min(mu, _CENTERING * excess / len(z))
        room = 1 - mass
        hessian = loss.curvature(z)
        hessian[np.diag_indices(len(z))] += lower / mass + upper / room
        descent = sensitivity + mu / mass - mu / room
        step = _newton_step(hessian, descent - mass @ descent / budget)

        # Step in the masses, and halve the step until the merit does not rise.
        length = min(_reach(mass, step), _reach(room, -step))
        before = _merit(loss, mass, mu)
        while True:
            moved = np.minimum(mass + length * step, np.nextafter(1, 0))
            loss = loss_at(moved)
            fall = before - _merit(loss, moved, mu)
            if fall > -_ROUNDING:
                break
            length /= 2

        # Step in the multipliers.
        lower_step = (mu - lower * step) / mass - lower
        upper_step = (mu + upper * step) / room - upper
        length = min(_reach(lower, lower_step), _reach(upper, upper_step))
        lower += length * lower_step
        upper += length * upper_step
        mass = moved
        sensitivity, excess = sensitivity_and_excess(loss, mass)
        n_idle += 1
        if excess < 0.9 * least_excess or fall > 1000 * _ROUNDING:
            n_idle = 0
        least_excess = min(least_excess, excess)
    return mass


def _newton_step(hessian: Floats, descent: Floats) -> Floats:
    """The step with hessian @ step = descent - ν, for the ν at which it sums to 0."""
    hessian[np.diag_indices(len(descent))] *= 1 + 1e-12  # rows that are alike make it singular
    sides = np.column_stack([descent, np.ones(len(descent))])
    factor = linalg.cho_factor(hessian.T, lower=True, overwrite_a=True)
    free, shift = linalg.cho_solve(factor, sides, check_finite=False).T
    return free - shift * free.sum() / shift.sum()


def _merit(loss: Loss, mass: Floats, mu: float) -> float:
    """What the steps minimise: log(loss), plus a barrier that keeps the masses off 0 and 1."""
    return np.log(loss.value) - mu * np.log(mass * (1 - mass)).sum()


def _reach(values: Floats, step: Floats) -> float:
    """How much of the step can be taken, with the values still well above 0."""
    return _TO_THE_BOUNDARY / max(_TO_THE_BOUNDARY, np.max(-step / values))
