"""Read a plan's labels as they are now, and fit them."""

import os
from collections.abc import Iterator, Mapping, Sequence

from .._checks import as_positive
from ._collect import collect, no_labels
from ._fit import Fit, fit_of
from ._limits import within_limits
from ._notice import Notice, notice
from ._options import with_fit_options
from ._plan import Plan, load
from ._record import Bounds, Record
from ._sheets import Sheets
from ._spelling import option
from ._training import labelled_outcomes


def fit(
    plan: Plan | str | os.PathLike,
    labels: Sheets | None = None,
    *,
    outcomes: Sequence[str] | None = None,
    allow_missing: bool = False,
    accept_edits: bool = False,
    standard_errors: str | Sequence[str] | None = None,
    bounds: Bounds | Mapping[str, Bounds] | None = None,
    trust_labels: bool | None = None,
    width: float | None = None,
) -> Fit:
    """Fit the plan's model to its filled sheets, with the learner and weights of its method.

    A saved plan's sheets are all read afresh. A label is a number, a limit such as "<5" or ">200",
    or a number with its standard error, as in "15.6 ± 0.5". A row that was measured several times
    has a line for each. A row without a label is pending, and one labelled "failed" is given up.

    A fit that is saved in its plan's folder leaves `labels`, `bounds` and `trust_labels` there,
    for every later fit and batch.

    Parameters
    ----------
    plan : Plan, or the folder in which it was saved
    labels : DataFrame, path of a CSV, TSV or xlsx file, or the result of `read`, optional
        One more sheet, or a list of them, whose labels add to the others. It needs the plan's ID
        column and `label`, or a column for each outcome, in any order.
    outcomes : list of str, optional
        The columns of the sheet to fit. By default the plan's, or those that took their place.
    allow_missing : bool
        Go on although `labels` lacks some. The notes of the fit then say what that costs.
    accept_edits : bool
        Take the sheet's value of a feature where it differs from the plan's.
    standard_errors : str or list of str, optional
        The column of the sheet that holds each label's standard error; or one for each outcome.
    bounds : pair of float or None, optional
        The least and the greatest that a label can be; or a dict of such pairs, by outcome. By
        default the labels may imply 0, 1 or 100, and the summary says so. None lifts a bound, and
        an empty dict takes back the bounds that the plan holds.
    trust_labels : bool, optional
        Count every label in full. By default, one that the others contradict grossly gets a small
        weight, a code such as -9999 is left out, and a warning names each. A mean counts all but
        the codes in full.
    width : float, optional
        For a mean: the summary says how many labels would narrow its interval to this width.

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> from palice_lab import tables
    >>> plan = tables.plan(pd.DataFrame({"dose": np.arange(40) / 2}), 12, method="palice", rng=0)
    >>> sheet = plan.to_label
    >>> sheet["label"] = 3 + 2 * sheet["dose"]
    >>> tables.fit(plan, sheet).coefficients.round(6).to_dict()
    {'constant': 3.0, 'dose': 2.0}
    """
    plan = plan if isinstance(plan, Plan) else load(plan)
    width = None if width is None else as_positive(width, "width")
    if width and plan.goal != "mean":
        raise ValueError(
            f"{option('width')} is for the mean, and this plan gives no interval, since the rows "
            "were not drawn for one, and their plain average is biased. To get one, plan or top up "
            f"with {option(goal='mean')}."
        )
    with within_limits(plan._record):
        record, notes = collect(
            plan._record, labels, outcomes, allow_missing, accept_edits, standard_errors
        )
        fitted = labelled_outcomes(record)
        if not fitted:
            raise no_labels(record.names[-1], record.outcomes, [*notes, *record.label_warnings])
        waiting = [name for name in record.outcomes if name not in fitted]
        if waiting:
            notes.append(notice("outcomes_without_labels", outcomes=waiting))
        notes += _on_kept_options(record, bounds is None, trust_labels is None)
        return fit_of(with_fit_options(record, bounds, trust_labels), notes, width)


def _on_kept_options(record: Record, keeps_bounds: bool, keeps_trust: bool) -> Iterator[Notice]:
    if keeps_bounds and record.bounds:
        yield notice("bounds_are_kept", outcomes=list(record.bounds))
    if keeps_trust and record.trust_labels:
        yield notice("labels_are_trusted")
