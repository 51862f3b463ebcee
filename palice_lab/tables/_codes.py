"""Codes for a missing value, such as -9999, which the user did not declare.

The plan keeps every cell as it was typed. Only the model passes over a code, and a warning says so.
"""

from collections.abc import Iterator

import numpy as np

from ._notice import Notice, notice
from ._record import Record
from ._sheets import OutcomeLabels, sure_codes


def is_left_out(plan: Record, outcome: str, labels: OutcomeLabels) -> np.ndarray:
    """Which of this outcome's labels are codes that the model must not see.

    A search keeps a code on its bad side, since that may be the penalty for a run that failed.
    """
    is_plain = labels.sides == 0
    if plan.trust_labels or not is_plain.any():
        return np.zeros(len(labels.y), bool)
    plain = labels.y[is_plain]
    codes = sure_codes(plain)
    if codes and plan.about in (None, outcome):
        usual = np.setdiff1d(plain, codes)[0]
        if plan.goal == "highest":
            codes = [code for code in codes if code > usual]
        elif plan.goal == "lowest":
            codes = [code for code in codes if code < usual]
    return is_plain & np.isin(labels.y, codes)


def on_codes(plan: Record) -> Iterator[Notice]:
    """What the model does with the codes among the features, and among the labels."""
    encoding = plan.encoding
    ids = encoding.candidates.ids
    if encoding.codes:
        has_code = np.zeros(len(ids), bool)
        for column in encoding.numeric:
            has_code |= np.isin(column.values, encoding.codes.get(column.name, []))
        yield notice(
            "codes_count_as_gaps",
            [ids[row] for row in np.flatnonzero(has_code)],
            columns=list(encoding.codes),
            codes=sorted({code for codes in encoding.codes.values() for code in codes}),
        )
    for outcome in plan.outcomes:
        labels = plan.account.measurements.of(outcome)
        left_out = labels.where(is_left_out(plan, outcome, labels))
        if len(left_out.y):
            yield notice(
                "codes_are_left_out",
                [ids[row] for row in np.unique(left_out.rows)],
                outcome=outcome,
                codes=np.unique(left_out.y).tolist(),
            )
