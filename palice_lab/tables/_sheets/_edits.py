"""Compare the features in a filled sheet with those of its plan."""

import math
import re
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..._checks import Indices
from ._candidates import Candidates
from ._cells import Cell, any_number, hours, is_date, last_digit, listed, number, plural, text
from ._column import Column, matching_categories
from ._table import Table, days

_SERIAL_OF_1970 = 25_569  # a spreadsheet counts its days from the end of 1899
_BECOMES_A_DATE = re.compile(r"\d+[-/:]\d+.*|[A-Za-z]{3,9}[- ]?\d\d?|\d\d?[- ][A-Za-z]{3}")


def checked(
    candidates: Candidates,
    shown: Mapping[str, Column],
    sheet: Table,
    rows: Indices,
    *,
    accept: bool,
) -> tuple[Candidates, list[int], list[str]]:
    """The candidates with the sheet's corrections, if they are accepted; their rows; and notes.

    `shown` holds the columns that the sheet was written with, and `rows` the row of each line,
    or -1 to pass it over.
    """
    features = {sheet.get(name) or "": c for name, c in shown.items() if c.kind != "unused"}
    features.pop("", None)  # those that the user deleted
    if not features and not candidates.id_column:
        note = f"{sheet.source} has no features to show that it is this plan's sheet."
        return candidates, [], [note]
    lines = np.flatnonzero(rows >= 0)
    edited = {n: lines[~_agree(c, sheet, n, lines, rows[lines])] for n, c in features.items()}
    edits = sorted((line, name) for name, each in edited.items() for line in each.tolist())
    if not edits:
        return candidates, [], []
    changes = [
        f"row {sheet.rows[line]} ({candidates.id_name} {candidates.ids[rows[line]]!r}), column "
        f"{name!r} has {listed([text(sheet.cells[name][line])])} for the plan's "
        f"{listed(features[name].typed(rows[[line]]))}"
        for line, name in edits[:5]
    ]
    changed = "; ".join(changes) + f"; and {plural(len(edits) - 5, 'more cell')}" * (len(edits) > 5)
    _refuse_foreign(features, sheet, rows, Counter(line for line, _ in edits), changes[0])
    if not accept:
        raise ValueError(
            f"{sheet.source} differs from its plan: {changed}. If the sheet is right, use its "
            "values with `accept_edits=True`. If not, restore or empty those cells, and check that "
            "this is not another plan's sheet."
        )
    columns = {column.name: column for column in candidates.columns}
    for name in dict.fromkeys(name for _, name in edits):
        columns[features[name].name] = _corrected(features[name], sheet, name, edited[name], rows)
    candidates = replace(candidates, columns=tuple(columns.values()))
    note = f"Corrected from {sheet.source}: {changed}."
    return candidates, [int(rows[line]) for line, _ in edits], [note]


def _refuse_foreign(
    features: Mapping[str, Column], sheet: Table, rows: Indices, n_edits: Counter, example: str
) -> None:
    """No correction changes most of a sheet, or gives rows the features of other rows."""
    lines, n_moved = list(n_edits), 0
    for line in lines[:20]:
        others = np.setdiff1d(rows[lines], rows[line])
        for name, column in list(features.items())[:10]:
            others = others[_agree(column, sheet, name, np.full(len(others), line), others)]
        n_moved += len(others) > 0
    if n_moved >= max(2, 0.75 * len(lines[:20])):
        raise ValueError(
            f"In {sheet.source} the features do not belong to the IDs beside them, but to other "
            f"IDs of the plan, in {sheet.row_numbers(lines)}: {example}. A column may have "
            "been sorted or moved alone. Put each ID back beside its features and its label."
        )
    n_foreign = sum(count > max(1, len(features) / 2) for count in n_edits.values())
    if n_foreign > max(2, len(set(rows[rows >= 0])) / 2):
        raise ValueError(
            f"{sheet.source} seems to be another plan's sheet or table: the features do not belong "
            f"to the IDs in {plural(len(lines), 'row')}. For one, {example}. Use its own "
            "plan. If you did measure at these values, plan again from them with `measured=`."
        )


def _agree(column: Column, sheet: Table, name: str, lines: Indices, rows: Indices) -> np.ndarray:
    """Whether each of these cells is empty, or the plan's as a spreadsheet may have saved it."""
    cells, planned = [sheet.cells[name][line] for line in lines], column.values[rows]
    same = np.array(list(map(text, cells)), object) == np.array(column.typed(rows), object)
    same |= np.array([sheet.lacks_value(c) and c not in column.levels for c in cells], bool)
    if same.all():
        return same
    rest = np.flatnonzero(~same)
    others = [cells[i] for i in rest]
    if column.kind == "number":
        same[rest] = _same_numbers(others, planned[rest], sheet.cells[name])
        same[rest] |= np.abs(np.array(list(map(hours, others))) - planned[rest]) < 1 / 60
    elif column.kind == "date":
        same[rest] = _same_dates(others, planned[rest])
    else:
        same[rest] = _same_categories(list(map(text, others)), planned[rest], column.categories)
    return same


def _same_numbers(cells: list[Cell], planned: np.ndarray, whole: Sequence[Cell]) -> np.ndarray:
    """A spreadsheet rounds a whole column alike: to some decimals, or to some digits."""
    same = np.zeros(len(cells), dtype=bool)
    for mark in ".,":
        shown = [(v, last_digit(c, mark)) for c in whole if not math.isnan(v := number(c, mark))]
        finest = min((step for _, step in shown), default=0)
        most_digits = max((_magnitude(value) / step for value, step in shown), default=1)
        for i, cell in enumerate(cells):
            if not math.isnan(value := number(cell, mark)):
                step = max(finest, _magnitude(value) / max(min(most_digits, 100), 1))
                slack = 0.5001 * min(step, last_digit(cell, mark)) + 1e-7 * abs(value)
                is_shortened = abs(value) > 1e9 and value == float(f"{planned[i]:.5e}")  # by Excel
                same[i] |= abs(value - planned[i]) <= slack or is_shortened
        if same.all():
            break
    return same


def _magnitude(value: float) -> float:
    return 10.0 ** math.floor(math.log10(abs(value))) if value else 0.0


def _same_dates(cells: list[Cell], planned: np.ndarray) -> np.ndarray:
    words = pd.Series([text(cell) for cell in cells], dtype=object)
    with warnings.catch_warnings(action="ignore"):  # that the other order fits better
        readings = [days(words, "mixed", day_first=order) for order in (False, True)]
    readings.append(np.array(list(map(any_number, cells))) - _SERIAL_OF_1970)
    values = np.array(readings)
    return ((np.abs(values - planned) <= 1 / 1440) | (values == np.floor(planned))).any(axis=0)


def _same_categories(words: list[str], planned: np.ndarray, names: tuple[str, ...]) -> list[bool]:
    matches = matching_categories(words, names)

    def is_mangled(word: str, name: str) -> bool:
        """A spreadsheet makes a date of 1-2, and another encoding garbles the ü of Zürich."""
        if _BECOMES_A_DATE.fullmatch(name):
            return is_date(word) or bool(re.fullmatch(r"\d\d?-\w{3}|\w{3}-\d\d|[\d:]+:00", word))
        plain_word, plain_name = (re.sub(r"[^ -~]|\?", "", each) for each in (word, name))
        return not name.isascii() and plain_word == plain_name

    return [
        code in matches[word] if matches[word] else is_mangled(word, names[code])
        for word, code in zip(words, planned.astype(int).tolist(), strict=True)
    ]


def _corrected(column: Column, sheet: Table, name: str, edited: Indices, rows: Indices) -> Column:
    filled = [i for i, cell in enumerate(sheet.cells[name]) if not sheet.lacks_value(cell)]
    lines = edited if column.kind == "category" else filled  # the others show how to read it
    found = replace(column, name=name).read(sheet.where(lines))[np.searchsorted(lines, edited)]
    corrected = column.with_cells(rows[edited], found, sheet.where(edited).texts(name))
    again = np.flatnonzero(np.isin(rows, rows[edited]))
    if len(odd := again[~_agree(corrected, sheet, name, again, rows[again])]):
        problem = "the replicates of this ID differ in it. Give them all the same value."
        raise sheet.error(int(odd[0]), name, problem)
    if np.ptp(corrected.values) == 0:
        raise sheet.error(edited[0], name, "with this correction it never varies. Plan again.")
    return corrected
