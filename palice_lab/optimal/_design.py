"""The best design on a pool, and how near given rows come to it."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from .._checks import Floats, Indices, Noise, as_count, as_number, as_rows, check_budget, check_rank
from .._display import Shown
from ..bases import Basis
from ..whitening import Pool
from ._criterion import largest_sum
from ._problem import Problem
from ._search import search

SMALLEST_GAP = 1e-9
_ROWS_SHOWN = 10
_INPUTS_SHOWN = 3


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class OptimalDesign(Shown):
    """A mass on each row of a pool, with the proof that no design is much better.

    Masses may be fractions, so this is a yardstick and not a list of rows to measure. For rows, use
    `baselines.i_optimal`, `baselines.d_optimal` or `pool.eisd`.

    Attributes
    ----------
    criterion : str
    n_train : int
    repeats : bool
    mass : ndarray, shape (N,)
        The labels that each row gets. They sum to `n_train`. Equal rows share theirs in any way.
    value : float
        The loss of `mass`.
    bound : float
        No design of `n_train` labels has a smaller loss, whether its masses are whole or not.
    sensitivity : ndarray, shape (N,)
        How fast mass on each row would lower the loss, in units of the design's own mean. At the
        optimum with repeats it is at most 1 everywhere, and 1 wherever there is mass.
    """

    criterion: str
    n_train: int
    repeats: bool
    mass: Floats
    value: float
    bound: float
    sensitivity: Floats
    _problem: Problem = field(repr=False)

    @property
    def gap(self) -> float:
        """value / bound - 1: the most by which the design can be worse than the best."""
        return self.value / self.bound - 1

    @property
    def support(self) -> Indices:
        """The positions of the rows that have mass."""
        return np.flatnonzero(self.mass)

    def efficiency(self, rows: ArrayLike) -> float:
        """`optimal.efficiency` of `n_train` rows, with no new search.

        Parameters
        ----------
        rows : array_like of int, shape (n_train,)
        """
        rows = _as_design_rows(rows, len(self.mass), self.repeats)
        if len(rows) != self.n_train:
            raise ValueError(
                f"rows holds {len(rows)} positions, but this bound is for {self.n_train} labels. "
                "Call optimal.efficiency, which finds the bound for any number."
            )
        return min(1.0, self.bound / self._problem.loss(rows))

    def _rows(self) -> list[tuple[str, ...]]:
        support = self.support
        x = self._problem.pool.x
        rule = "rows may repeat" if self.repeats else "at most one a row"
        rows: list[tuple[str, ...]] = [
            ("Optimal design", f"{self.criterion}-criterion"),
            ("labels", f"{self.n_train:,}, {rule}"),
            ("rows with mass", f"{len(support):,} of {len(x):,}"),
            ("loss", f"{self.value:.5g}"),
            ("none is below", f"{self.bound:.5g}"),
        ]
        if len(support) <= _ROWS_SHOWN:
            for row in support:
                inputs = [f"{value:.4g}" for value in x[row, :_INPUTS_SHOWN]]
                if x.shape[1] > _INPUTS_SHOWN:
                    inputs.append("...")
                rows.append((f"row {row}", f"mass {self.mass[row]:.4g} at x = {', '.join(inputs)}"))
        return rows


def design(
    x_pool: ArrayLike | Pool,
    basis: Basis,
    n_train: int,
    criterion: str = "I",
    *,
    repeats: bool = False,
    noise: Noise | None = None,
    target: ArrayLike | None = None,
    gap: float = 1e-6,
) -> OptimalDesign:
    """The best way to spread `n_train` labels over a pool, if a row may get a part of a label.

    Masses 0 ≤ w ≤ 1 with Σw = n give the information matrix M = Σ w φφᵀ / σ². The loss of M is
    convex in w. With dⱼ = -∂ log(loss) / ∂wⱼ, no design has a loss below

        bound = loss / (the sum of the n largest dⱼ),

    and at the optimum the two are equal: the equivalence theorem of Kiefer and Wolfowitz (1960).
    The search ends when loss ≤ (1 + gap) × bound. All three criteria trust the model.

    Parameters
    ----------
    x_pool : array_like, shape (N, d) or (N,), or pool.Pool
    basis : callable
        Of rank t ≤ 200 on the pool. Redundant functions are dropped, with a `RankWarning`.
    n_train : int
        From t to N. With `repeats` it only scales the masses, and 1 gives them as shares.
    criterion : {"I", "D", "A"}
        I is tr(U M⁻¹), the mean variance of prediction, which is J_O of KS. D is det(U M⁻¹)^(1/t),
        where U only removes the units. A is tr(M⁻¹), the summed variance of the coefficients,
        and depends on their units.
    repeats : bool
        Lift the cap of one label a row, which gives the classical approximate design. The bound
        then divides by n times the largest dⱼ.
    noise : float, array_like of shape (N,), or a function of x, optional
        The standard deviation σ of each row's label, for a fit with the weights 1/σ². By default 1.
    target : array_like, shape (m, d) or (m,), optional
        For I, the inputs over which U is the mean of φφᵀ. By default the pool.
    gap : float
        At least 1e-9.

    Examples
    --------
    >>> import numpy as np
    >>> from palice_lab import Polynomial, optimal
    >>> optimal.design(np.linspace(-1, 1, 21), Polynomial(2), 12, "D", repeats=True)
    Optimal design  D-criterion
    labels          12, rows may repeat
    rows with mass  3 of 21
    loss            0.053485
    none is below   0.053485
    row 0           mass 4 at x = -1
    row 10          mass 4 at x = 0
    row 20          mass 4 at x = 1
    """
    pool = Pool.of(x_pool, basis)
    n_train = as_count(n_train, "n_train")
    gap = _as_gap(gap)
    if repeats not in (True, False):
        raise ValueError(f"repeats is {repeats!r}. Pass True or False.")
    problem = Problem.of(pool, criterion, noise, target)
    if not repeats:
        check_budget(n_train, len(pool.x))
        check_rank(n_train, 0, pool.whitened.rank)

    # With repeats, spread a single label, which the cap of one a row cannot hinder, and scale up.
    budget = 1 if repeats else n_train
    scale = n_train / budget
    mass = search(problem.criterion, problem.z, budget, gap)
    loss = problem.criterion.of(problem.z, mass)
    sensitivity = loss.sensitivity(problem.z)
    value = loss.value / scale
    return OptimalDesign(
        criterion=criterion,
        n_train=n_train,
        repeats=bool(repeats),
        mass=_read_only(scale * mass),
        value=value,
        bound=value / max(1.0, largest_sum(sensitivity, budget)),
        sensitivity=_read_only(budget * sensitivity),
        _problem=problem,
    )


def efficiency(
    x_pool: ArrayLike | Pool,
    basis: Basis,
    rows: ArrayLike,
    criterion: str = "I",
    *,
    repeats: bool = False,
    noise: Noise | None = None,
    target: ArrayLike | None = None,
    gap: float = 1e-6,
) -> float:
    """How near these rows come to the best: the bound of `design`, over their own loss.

    It is at most 1, and 0 if the rows cannot determine the model. No other rows of that number
    can bring the loss below this share of theirs. The rows are judged by least squares with no
    importance weights, as if the model were right.

    Parameters
    ----------
    x_pool, basis, criterion, noise, target, gap
        As for `design`.
    rows : array_like of int
        Positions in the pool, such as `design.indices`.
    repeats : bool
        Compare with designs that may measure a row many times. `rows` may then repeat too.

    Examples
    --------
    >>> from palice_lab import Polynomial, optimal
    >>> x_pool = [-2, -1, 0, 1, 2]
    >>> round(optimal.efficiency(x_pool, Polynomial(1), [0, 4]), 3)
    1.0
    >>> round(optimal.efficiency(x_pool, Polynomial(1), [1, 3]), 3)
    0.5
    """
    pool = Pool.of(x_pool, basis)
    rows = _as_design_rows(rows, len(pool.x), repeats)
    n_train = max(len(rows), pool.whitened.rank)  # fewer rows get 0, once the arguments are checked
    best = design(
        pool, basis, n_train, criterion, repeats=repeats, noise=noise, target=target, gap=gap
    )
    return best.efficiency(rows) if len(rows) == n_train else 0.0


def _as_design_rows(rows: ArrayLike, n_pool: int, repeats: bool) -> Indices:
    rows = as_rows(rows, "rows", n_pool, may_repeat=True)
    if not repeats and len(np.unique(rows)) < len(rows):
        raise ValueError(
            f"rows holds row {np.bincount(rows).argmax()} more than once. List it once, or pass "
            "repeats=True if a row may be measured many times."
        )
    return rows


def _as_gap(gap: float) -> float:
    if not SMALLEST_GAP <= as_number(gap, "gap") < 1:
        raise ValueError(
            f"gap is {gap!r}. Pass a share from {SMALLEST_GAP:g} to below 1: 0.001 is 0.1%."
        )
    return float(gap)


def _read_only(values: Floats) -> Floats:
    values.flags.writeable = False
    return values
