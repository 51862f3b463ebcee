"""A measurement plan: which candidates to measure, and all that a fit will need later."""

import itertools
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from .._display import Shown
from . import _format
from ._record import Record
from ._report import page
from ._sheets import as_csv, refuse_existing, sheet_csv, sheet_frame, write

PLAN_FILE, SHEET_FILE, WEIGHTS_FILE = "plan.json", "to_label.csv", "weights.csv"
_OUR_PAGE = b'<meta name="generator" content="palice-lab">'


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Plan(Shown):
    """What `plan` returns. It prints as a summary: the columns used, and the expected gain.

    Attributes
    ----------
    method : str
    variance : float
        Of the predictions, on average over the table or the target, and over the noise variance
        σ². For `kernel_eisd` and for a mean, it is the EISD that these rows leave (Sung Eq. 4.8).
        Otherwise it is J = tr(U L Lᵀ) (KS Eq. 22), that of least squares on these rows.
    random_variance : float
        The median of the same for as many random rows.
    """

    method: str
    variance: float
    random_variance: float
    _record: Record

    @property
    def goal(self) -> str:
        """What the labels are for: "predict" or "mean"."""
        return self._record.goal

    @property
    def outcomes(self) -> tuple[str, ...]:
        """The columns of the sheet that are to be filled in."""
        return self._record.earlier.outcomes

    @property
    def warnings(self) -> tuple[str, ...]:
        """What looks wrong in the table. Read these before you measure."""
        return self._record.warnings

    @property
    def to_label(self) -> pd.DataFrame:
        """The rows to measure, in the table's order: the ID, the values, and an empty `label`.

        The index holds each row's position among the candidates, counted from 0.
        """
        record = self._record
        rows = np.sort(record.new_rows)
        return sheet_frame(record.encoding.candidates, rows, self.outcomes)

    @property
    def weights(self) -> pd.Series:
        """The weight of each chosen or earlier row, by ID and in the table's order.

        A least-squares fit of your own needs them where they differ.
        """
        record, order = self._record, np.argsort(self._record.rows)
        candidates = record.encoding.candidates
        ids = pd.Index(candidates.id_values()[record.rows[order]], name=candidates.id_name)
        return pd.Series(record.weights[order], index=ids, name="weight")

    def save(self, folder: str | os.PathLike, *, wording: Callable[[str], str] = str) -> list[Path]:
        """Write `to_label.csv`, `plan.json`, `report.html`, and `weights.csv` for a weighted draw.

        Nothing is overwritten: if the sheet or the plan exists, nothing is written.

        Parameters
        ----------
        folder : path
        wording : callable, optional
            Rewrites each message of the report. The command names its own flags through it.

        Returns
        -------
        list of Path
            The files, the sheet first.
        """
        self.check_folder(folder)
        record, rows = self._record, np.sort(self._record.new_rows)
        files = {
            Path(folder, SHEET_FILE): sheet_csv(record.encoding.candidates, rows, self.outcomes),
            Path(folder, PLAN_FILE): _format.dumps(record),
            report_file(folder, may_replace=False): page(record, spell=wording),
        }
        if record.is_weighted:
            weights = self.weights.reset_index(allow_duplicates=True)
            files[Path(folder, WEIGHTS_FILE)] = as_csv(weights)
        refuse_existing(files)
        write(files, overwrite=False)
        return list(files)

    @staticmethod
    def check_folder(folder: str | os.PathLike) -> None:
        """Raise `FileExistsError` if `save` would refuse this folder, before any slow planning."""
        if Path(folder).is_file():
            raise FileExistsError(f"{folder} is a file. Name a new folder.")
        refuse_existing([Path(folder, PLAN_FILE), Path(folder, SHEET_FILE)])

    def _rows(self) -> list[tuple[str, str]]:
        return self._record.summary() + [("warning", text) for text in self.warnings]


def plan_of(record: Record) -> Plan:
    return Plan(
        method=record.method,
        variance=record.variance,
        random_variance=record.random_variance,
        _record=record,
    )


def report_file(folder: str | os.PathLike, *, may_replace: bool) -> Path:
    """`report.html`, unless that would overwrite a page which is not ours to replace."""
    names = (f"report{f'-{number}' * (number > 1)}.html" for number in itertools.count(1))
    return next(
        path
        for path in (Path(folder, name) for name in names)
        if not os.path.lexists(path) or (may_replace and _OUR_PAGE in path.read_bytes()[:500])
    )


def load(folder: str | os.PathLike) -> Plan:
    """The plan that `Plan.save` or `palice-lab plan` wrote into this folder.

    Parameters
    ----------
    folder : path
    """
    path = Path(folder, PLAN_FILE)
    if not path.is_file():
        raise FileNotFoundError(f"There is no {path}. Name the folder in which the plan was saved.")
    return plan_of(_format.read(path))
