"""Make a plan from a table, or from an earlier plan and its labels."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from .._checks import Seed, as_count
from . import _gain, _limits, _methods
from ._encoding import Encoding
from ._plan import Plan, plan_of
from ._record import MEAN, PREDICT, Record
from ._sheets import Source, as_table, candidates_of
from ._target import Target, marks_column

_CURVE = (0.5, 0.75, 1, 1.5, 2)  # the default budgets of a gain curve, over the plan's


def plan(
    table: Source,
    budget: int,
    *,
    id: str | None = None,
    features: Sequence[str] | None = None,
    exclude: Sequence[str] = (),
    categorical: Sequence[str] = (),
    log: Sequence[str] | None = None,
    measured: str | Sequence[str] | None = None,
    outcomes: Sequence[str] = (),
    drop_incomplete: bool = False,
    degree: int | None = None,
    gaussians: int | None = None,
    goal: str = PREDICT,
    target: Source | None = None,
    method: str | None = None,
    rng: Seed = None,
) -> Plan:
    """Choose which rows of a table to measure.

    Parameters
    ----------
    table : DataFrame, path of a CSV, TSV or xlsx file, or the result of `read`
    budget : int
        How many new rows to choose.
    id : str, optional
        The column that identifies a row. By default, rows are numbered from 1.
    features : list of str, optional
        The columns to predict from. By default all numbers and categories, but no dates, IDs or
        free text. The plan's summary says what became of each column.
    exclude : list of str
        Columns that are not features, such as one that holds the outcome.
    categorical : list of str
        Features to take as categories, even if they look like numbers.
    log : list of str, optional
        Features to take in logarithms, such as doses that span decades.
    measured : str or list of str, optional
        A column with the labels that you have already, and empty cells elsewhere; or one for
        each outcome.
    outcomes : list of str
        What you will measure in each row. The sheet gets a column for each, in place of `label`.
    drop_incomplete : bool
        Drop the rows that lack a feature, which are otherwise an error.
    degree : int, optional
        Of the polynomial in the numeric features; 1 by default. Each category adds an offset.
        For `kernel_eisd` this is only the trend.
    gaussians : int, optional
        Use this many Gaussian basis functions in place of a polynomial.
    goal : {"predict", "mean"}
        A prediction for every row; or also their mean and total, with a valid interval.
    target : a table, or the name of a column, optional
        Where predictions matter: the rows of a second table with the same features, or those
        marked in this column with 1, x, yes or True. By default, the whole table.
    method : str, optional
        A key of `pool.METHODS`. The default is "kernel_eisd", and a mean has its own draw.
    rng : seed or numpy.random.Generator, optional

    Examples
    --------
    >>> table = pd.DataFrame({"name": ["007", "008", "009", "010"], "dose": [1.0, 2.0, 2.5, 4.0]})
    >>> plan(table, 2, id="name", method="eisd").to_label
      name  dose  label
    0  007   1.0    NaN
    3  010   4.0    NaN
    """
    method, rng = _methods.method_for(goal, method), np.random.default_rng(rng)
    if degree is not None and gaussians is not None:
        raise ValueError("Both `degree=` and `gaussians=` are given. Pass one: each is a model.")
    table = as_table(table, "table")
    marks = marks_column(target, list(table.cells))
    found = candidates_of(
        table,
        id=id,
        features=features,
        exclude=exclude,
        categorical=categorical,
        measured=measured,
        outcomes=outcomes,
        marked=marks,
        drop_incomplete=drop_incomplete,
    )
    del table  # its cells take more memory than all that follows
    log = [log] if isinstance(log, str) else [] if log is None else log
    encoding = Encoding.polynomial(found.candidates, degree, log)
    n_known = len(found.measurements.distinct_rows) if goal == MEAN else 0
    setting = Record(
        method=method, goal=goal, encoding=encoding, earlier=found.measurements, n_known=n_known
    )
    n_functions = None
    if gaussians is not None:
        n_functions = (
            as_count(gaussians, "gaussians") + encoding.n_functions - len(encoding.numeric)
        )
    with _limits.within_limits(setting, n_functions):
        if gaussians is not None:
            encoding = encoding.with_gaussians(gaussians, rng)
        aim = None
        if found.marked is not None:
            aim = Target.of_rows(encoding, found.marked, f"marked in {marks!r}")
        elif target is not None:
            aim = Target.of_table(encoding, target)
        return plan_of(_with_batch(replace(setting, encoding=encoding, target=aim), budget, rng))


def top_up(
    earlier: Plan,
    labels: Source,
    budget: int,
    *,
    goal: str | None = None,
    target: Source | None = None,
    method: str | None = None,
    outcomes: Sequence[str] | None = None,
    allow_missing: bool = False,
    accept_edits: bool = False,
    standard_errors: str | Sequence[str] | None = None,
    rng: Seed = None,
) -> Plan:
    """Plan more rows after those of an earlier plan. By default, its labels steer the choice.

    The new plan holds the earlier labels, so its fit uses both batches.

    Parameters
    ----------
    earlier : Plan
    labels : DataFrame, path of a CSV, TSV or xlsx file, or the result of `read`
        Its filled sheet.
    budget : int
        If fewer rows are left, the plan takes them all, and says so.
    goal, target : optional
        As for `plan`, but a target must be a table. By default those of the earlier plan.
    method : str, optional
        As for `plan`. It must be one that can add to measured rows.
    outcomes, accept_edits, standard_errors : optional
        As for `fit`.
    allow_missing : bool
        Go on without some labels. Their rows count as impossible to measure.
    rng : seed or numpy.random.Generator, optional

    Examples
    --------
    >>> first = plan(pd.DataFrame({"dose": [1.0, 2.0, 2.5, 4.0]}), 2, method="eisd")
    >>> top_up(first, first.to_label.assign(label=[3, 9]), 2).to_label["dose"].tolist()
    [2.0, 2.5]
    """
    first, goal = earlier._record, earlier.goal if goal is None else goal
    method = _methods.method_for(goal, method)
    with _limits.within_limits(replace(first, method=method, goal=goal)):
        first, filled = first.joined(
            labels,
            outcomes=outcomes,
            allow_missing=allow_missing,
            accept_edits=accept_edits,
            standard_errors=standard_errors,
        )
        aim = first.target if goal == PREDICT else None
        if marks_column(target, [column.name for column in first.encoding.candidates.columns]):
            raise ValueError(f"A top-up aims at a table, not at the column {target!r}. Pass one.")
        drawn = first.rows[first.n_known if first.goal == MEAN else len(first.rows) :]
        n_known = len(np.setdiff1d(filled.measurements.rows, drawn))
        setting = Record(
            method=method,
            goal=goal,
            encoding=first.encoding,
            earlier=filled.measurements,
            unavailable=np.concatenate([first.unavailable, filled.missing]).astype(np.intp),
            target=aim if target is None else Target.of_table(first.encoding, target),
            n_known=n_known if goal == MEAN else 0,
            notes=tuple(filled.notes),
            sheet_warnings=tuple(dict.fromkeys([*first.sheet_warnings, *filled.warnings])),
        )
        if as_count(budget, "budget") > (n_open := len(setting.open_rows)) > 0:
            note = f"The budget is {budget:,}, but only {n_open:,} rows were left: these are all."
            setting, budget = replace(setting, notes=(*setting.notes, note)), n_open
        return plan_of(_with_batch(setting, budget, np.random.default_rng(rng)))


def gain_curve(
    plan: Plan, budgets: Iterable[int] | None = None, *, rng: Seed = None
) -> pd.DataFrame:
    """`variance` and `random_variance` of the same plan made again at each budget.

    Parameters
    ----------
    plan : Plan
    budgets : iterable of int, optional
        By default, from half to twice the plan's. One that is too small for the method or too
        large for the table gives way to the nearest that is possible, as the index shows.
    rng : seed or numpy.random.Generator, optional

    Examples
    --------
    >>> line = plan(pd.DataFrame({"x": np.linspace(-1, 1, 101)}), 10, method="eisd")
    >>> gain_curve(line, [10, 20, 500])["variance"].round(2).to_dict()
    {10: 0.14, 20: 0.07, 101: 0.02}
    """
    record, rng = plan._record, np.random.default_rng(rng)
    if budgets is None:
        budgets = [round(factor * len(record.new_rows)) for factor in _CURVE]
    least, greatest = _limits.possible_budgets(record)
    asked = [as_count(budget, "budget", minimum=0) for budget in budgets]
    possible = [min(max(budget, least), greatest) for budget in asked]
    plans = {n: _with_batch(record, n, rng) for n in dict.fromkeys(possible)}
    return pd.DataFrame(
        [(again.variance, again.random_variance) for again in plans.values()],
        index=pd.Index(list(plans), name="budget"),
        columns=["variance", "random_variance"],
    )


def _with_batch(setting: Record, budget: int, rng: np.random.Generator) -> Record:
    _methods.check(setting)
    _limits.check_budget(setting, budget)
    models = _methods.steering(setting)
    new_rows, weights = _methods.choose(setting, budget, models, rng)
    record = replace(setting, new_rows=new_rows, weights=weights)
    variance, random_variance = _gain.variances(record, models)
    return replace(record, variance=variance, random_variance=random_variance)
