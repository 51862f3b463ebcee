"""The best masses on a whole pool: solve on a working set of rows, then check all the others.

A design's *excess* is the gap that it has reached: its loss over the certificate's bound, less 1.
"""

import numpy as np
from scipy import optimize

from .._checks import Floats, Indices
from .._linalg import squared_row_norms, triangular_factor
from ._criterion import Criterion, Loss, largest_sum
from ._newton import best_masses
from ._start import capped, on_few_rows, rough_masses, systematic_sample

MAX_WORKING_ROWS = 6_000  # a Newton step holds a few square matrices of this size
_ROUGH_GAP = 0.03
_MISPLACED_ROWS = 20  # the start may leave this many. With a gap g, it leaves about n √g
_FALL = 30  # a round tries to divide the gap by this
_FINEST = 1e-4  # no round aims below this share of the gap that was asked for
_NEW_ROWS = 2  # for each function, in one round
_MOVED_ROWS = 200  # in one round, if the budget is large


def search(criterion: Criterion, z: Floats, n: int, gap: float) -> Floats:
    """Masses 0 ≤ w ≤ 1 with Σw = n, and an excess of at most `gap`. z must be whitened."""
    rough_gap = min(_ROUGH_GAP, (_MISPLACED_ROWS / n) ** 2)
    mass = rough_masses(criterion, z, n, max(rough_gap, gap / 2))
    if rough_gap < gap and _excess(criterion.of(z, mass), z, n) <= gap:
        return mass

    mass = on_few_rows(z, mass, n)
    share = min(1, _MOVED_ROWS / n)  # of the design that one round can change
    least_loss = np.inf
    least_excess = np.inf
    round_gap = np.inf  # to which this round solves the working set
    while True:
        loss = criterion.of(z, mass)
        sensitivity = loss.sensitivity(z)
        excess = largest_sum(sensitivity, n) - 1
        if excess <= gap:
            return _tidied(criterion, z, mass, n, gap)

        new = _misplaced(sensitivity, mass, n, z.shape[1])
        # Rows leave the set only while the loss falls, so the search cannot go in circles.
        if loss.value < least_loss * (1 - share * gap / 10):
            if least_loss < np.inf:  # not in the first round
                mass = _gathered(loss, z, _settled(loss, z, mass))
            round_gap = share * max(min(excess, 1) / _FALL, gap / 2)
        elif len(new) or round_gap > _FINEST * share * gap:
            # A working row may stand for many like it, which multiply its gap.
            round_gap = max(round_gap / _FALL, _FINEST * share * gap)
        else:
            raise _out_of_reach(gap, least_excess, "rounding errors")
        least_loss = min(least_loss, loss.value)
        least_excess = min(least_excess, excess)

        working = np.concatenate([_fractional(mass), new])
        if len(working) > MAX_WORKING_ROWS:
            raise _out_of_reach(
                gap, least_excess, f"the limit of {MAX_WORKING_ROWS:,} working rows"
            )
        mass = _solved(criterion, z, mass, working, n, round_gap, blend=min(excess, 0.3))


def _excess(loss: Loss, z: Floats, n: int) -> float:
    return largest_sum(loss.sensitivity(z), n) - 1


def _fractional(mass: Floats) -> Indices:
    return np.flatnonzero((mass > 0) & (mass < 1))


def _threshold(sensitivity: Floats, mass: Floats) -> float:
    """At the optimum, rows above this sensitivity have the mass 1, and rows below it 0."""
    rows = _fractional(mass)
    if len(rows):
        return float(np.average(sensitivity[rows], weights=mass[rows] * (1 - mass[rows])))
    return float(sensitivity[mass == 0].max() + sensitivity[mass == 1].min()) / 2


def _misplaced(sensitivity: Floats, mass: Floats, n: int, rank: int) -> Indices:
    """Some rows that deserve more than their 0, and some that deserve less than their 1."""
    size = max(_NEW_ROWS * rank, min(n // 4, _MOVED_ROWS), 30)
    gain = sensitivity - _threshold(sensitivity, mass)
    wanted = np.flatnonzero((mass == 0) & (gain > 0))
    unwanted = np.flatnonzero((mass == 1) & (gain < 0))
    return np.concatenate([_worst(wanted, gain, size), _worst(unwanted, gain, size)])


def _worst(rows: Indices, gain: Floats, size: int) -> Indices:
    """At most `size` of the rows: the worst, and since those may all be alike, a sample too."""
    if len(rows) <= size:
        return rows
    half = size // 2
    misfit = np.abs(gain[rows])
    sample = systematic_sample(capped(np.log(misfit), half))
    return rows[np.union1d(np.argpartition(-misfit, half)[:half], sample)]


def _settled(loss: Loss, z: Floats, mass: Floats) -> Floats:
    """Newton's steps never reach 0 or 1. Put there the masses that are on their way."""
    rows = _fractional(mass)
    if len(rows) == 0:
        return mass
    own = mass[rows]
    sensitivity = loss.sensitivity(z[rows])
    threshold = max(_threshold(sensitivity, own), 1e-100)  # the basis may be 0 at all these rows
    lead = sensitivity / threshold - 1
    # Less than half a label moves, and less than half of M in any direction: it stays invertible.
    slight = 0.5 / len(rows)
    is_dispensable = own * np.maximum(1, squared_row_norms(z[rows] @ loss.root)) < slight
    is_empty = is_dispensable & (own < -lead * own.max())
    is_full = 1 - own < np.minimum(lead, slight)

    mass = mass.copy()
    mass[rows[is_empty]] = 0
    # Filling rows takes mass from the others, so do it only if those can spare it.
    if own[~is_full].sum() > 0.5 or is_dispensable[~is_full].all():
        mass[rows[is_full]] = 1
    return mass


def _gathered(loss: Loss, z: Floats, mass: Floats) -> Floats:
    """The same M from fewer fractional masses, if Newton's steps have spread over many like rows.

    M has t(t + 1)/2 entries, so a vertex of this linear program has about that many fractions.
    """
    rows = _fractional(mass)
    first, second = np.triu_indices(z.shape[1])
    if len(rows) <= max(2 * len(first), _MOVED_ROWS):
        return mass
    scaled = z[rows] @ loss.root
    entries = np.vstack([(scaled[:, first] * scaled[:, second]).T * mass.sum(), np.ones(len(rows))])
    vertex = optimize.linprog(
        np.zeros(len(rows)),
        A_eq=entries,
        b_eq=entries @ mass[rows],
        bounds=(0, 1),
        method="highs-ds",
    )
    if not vertex.success:  # this only saves time
        return mass
    mass = mass.copy()
    mass[rows] = np.clip(vertex.x, 0, 1)
    return mass


def _solved(
    criterion: Criterion,
    z: Floats,
    mass: Floats,
    working: Indices,
    n: int,
    gap: float,
    blend: float,
) -> Floats:
    """The best masses in the working set, from the present ones with a `blend` of even ones."""
    is_full = mass == 1
    is_full[working] = False
    budget = n - int(is_full.sum())
    mass = mass.copy()
    if budget in (0, len(working)):
        mass[working] = 1 if budget else 0
        return mass
    start = capped(np.log(mass[working] + 1e-100), budget)
    start = (1 - blend) * start + blend * budget / len(working)
    fixed = triangular_factor(z[is_full], np.ones(n - budget))
    mass[working] = best_masses(criterion, z[working], start, fixed, gap)
    return mass


def _tidied(criterion: Criterion, z: Floats, mass: Floats, n: int, gap: float) -> Floats:
    """The design with exact zeros and ones, as far as its certificate still holds."""
    finer_gap = max(gap**1.5, 1e-12)  # to tell a row from its near neighbours
    settled = _settled(criterion.of(z, mass), z, mass)
    while True:
        tidy = _solved(criterion, z, settled, _fractional(settled), n, finer_gap, blend=gap)
        loss = criterion.of(z, tidy)
        if _excess(loss, z, n) > gap:
            return mass
        mass = tidy
        settled = _settled(loss, z, mass)
        if np.array_equal(settled, mass):
            return mass


def _out_of_reach(gap: float, reached: float, cause: str) -> ValueError:
    return ValueError(
        f"gap is {gap:g}, but {cause} stopped the search at a gap of {reached:.2g}. Pass a larger "
        "gap, or use a smaller basis."
    )
