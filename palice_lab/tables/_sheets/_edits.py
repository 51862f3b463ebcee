"""Compare the features in a filled sheet with those of its plan."""

import re
import warnings
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..._checks import Floats, Indices
from ._candidates import Candidates
from ._cells import Row, joined, listed, matcher, text
from ._column import Column
from ._table import Table
from ._values import DATE, any_number, days, hours, last_digit, numbers

_SERIAL_OF_1970 = 25_569  # a spreadsheet counts its days from the end of 1899
_DATE_LIKE = re.compile(r"\d+[-/:]\d+.*|[A-Za-z]{3,9}[- ]?\d\d?|\d\d?[- ][A-Za-z]{3}")


def checked(
    candidates: Candidates, shown: Mapping[str, Column], sheet: Table, rows: Indices, accept: bool
) -> tuple[Candidates, list[int], list[str]]:
    """The candidates with the sheet's corrections, if they are accepted; their rows; and notes.

    `shown` holds the columns that the sheet was written with, and `rows` the row of each line,
    or -1 to pass it over.
    """
    features = {n: c for name, c in shown.items() if c.kind != "unused" and (n := sheet.get(name))}
    if not features and not candidates.id_column:
        return candidates, [], [f"{sheet.source} has no features to show that it is this plan's."]
    lines = np.flatnonzero(rows >= 0)
    edited = {n: lines[~_agree(c, sheet, n, lines, rows[lines])] for n, c in features.items()}
    if not (edits := sorted((line, n) for n, each in edited.items() for line in each.tolist())):
        return candidates, [], []
    changes = [
        f"row {sheet.rows[line]} ({candidates.id_name} {candidates.ids[rows[line]]!r}), column "
        f"{name!r} has {listed([text(sheet.cells[name][line])])} for the plan's "
        f"{listed(features[name].typed(rows[[line]]))}"
        for line, name in edits
    ]
    if _are_foreign(features, sheet, rows, n_edits := Counter(line for line, _ in edits)):
        raise ValueError(
            f"In {sheet.source} the features do not belong to the IDs in "
            f"{sheet.row_numbers(n_edits)}: {changes[0]}. If a column was sorted or moved alone, "
            "put each ID back beside its features and its label. If this is another plan's sheet "
            "or table, use that plan, or plan again from these values with `measured=`."
        )
    if not accept:
        raise ValueError(
            f"{sheet.source} differs from its plan: {joined(changes, 5, '; ')}. If the sheet is "
            "right, use its values with `accept_edits=True`. If not, restore or empty those cells, "
            "and check that this is not another plan's sheet."
        )
    columns = {column.name: column for column in candidates.columns}
    for name in dict.fromkeys(name for _, name in edits):
        columns[features[name].name] = _corrected(features[name], sheet, name, edited[name], rows)
    note = f"Corrected from {sheet.source}: {joined(changes, 5, '; ')}."
    return replace(candidates, columns=(*columns.values(),)), rows[list(n_edits)].tolist(), [note]


def _are_foreign(features: dict[str, Column], sheet: Table, rows: Indices, edits: Counter) -> bool:
    """No correction changes most of a sheet, or gives rows the features of other rows."""
    lines, n_moved = list(edits), 0
    for line in lines[:20]:
        others = np.setdiff1d(rows[lines], rows[line])
        for name, column in list(features.items())[:10]:
            others = others[_agree(column, sheet, name, np.full(len(others), line), others)]
        n_moved += len(others) > 0
    n_changed = sum(count > max(1, len(features) / 2) for count in edits.values())
    n_rows = len(set(rows[rows >= 0]))
    return n_moved >= max(2, 0.75 * len(lines[:20])) or n_changed > max(2, n_rows / 2)


def _agree(column: Column, sheet: Table, name: str, lines: Indices, rows: Indices) -> np.ndarray:
    """Whether each of these cells is empty, or the plan's as a spreadsheet may have saved it."""
    words, planned = [text(sheet.cells[name][line]) for line in lines], column.values[rows]
    same = np.array(words, object) == np.array(column.typed(rows), object)
    same |= np.array([sheet.lacks_value(w) and w not in column.levels for w in words], bool)
    if same.all():
        return same
    if column.kind == "category":
        match = matcher(column.categories)
        return same | [
            code in match(word) if match(word) else _is_mangled(word, column.categories[code])
            for word, code in zip(words, planned.astype(int).tolist(), strict=True)
        ]
    if column.kind == "date":
        return same | _same_dates(words, planned)
    for mark in ".,":
        values, slack = _rounded(sheet.cells[name], mark)
        same |= np.abs(values[lines] - planned) <= slack[lines]
    return same | (np.abs(np.array(list(map(hours, words))) - planned) < 1 / 60)


def _rounded(cells: Row, mark: str) -> tuple[Floats, Floats]:
    """A column's numbers, and how far rounding may have moved each: by half its last digit.

    But a spreadsheet rounds a whole column alike, to some decimals or some digits. So a cell with
    one or two digits is held to the precision that the other cells show.
    """
    values, steps = numbers(cells, mark), np.array([last_digit(cell, mark) for cell in cells])
    with np.errstate(divide="ignore"):
        sizes = 10.0 ** np.floor(np.log10(np.abs(values)))
    by_digits = sizes / np.clip(np.fmax.reduce(sizes / steps), 1, 100)
    steps = np.minimum(steps, np.maximum(np.fmin.reduce(steps), by_digits))
    is_shortened = (sizes >= 1e9) & (values % np.maximum(sizes / 1e5, 1) == 0)  # as 1.23457E+11
    steps = np.where(is_shortened, np.maximum(steps, sizes / 1e5), steps)
    return values, 0.5001 * steps + 1e-7 * np.abs(values)


def _same_dates(words: list[str], planned: Floats) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):  # that the other order fits better
        readings = [days(words, "mixed", day_first) for day_first in (False, True)]
    values = np.array([*readings, np.array(list(map(any_number, words))) - _SERIAL_OF_1970])
    return ((np.abs(values - planned) <= 1 / 1440) | (values == np.floor(planned))).any(axis=0)


def _is_mangled(word: str, name: str) -> bool:
    """A spreadsheet makes a date of 1-2, and another encoding garbles the ü of Zürich."""
    if _DATE_LIKE.fullmatch(name):
        return bool(DATE.fullmatch(word) or re.fullmatch(r"\d\d?-\w{3}|\w{3}-\d\d|[\d:]+:00", word))
    plain_word, plain_name = (re.sub(r"[^ -~]|\?", "", each) for each in (word, name))
    return not name.isascii() and plain_word == plain_name


def _corrected(column: Column, sheet: Table, name: str, edited: Indices, rows: Indices) -> Column:
    filled = [i for i, cell in enumerate(sheet.cells[name]) if not sheet.lacks_value(cell)]
    lines = edited if column.kind == "category" else filled  # the others show how to read it
    found = replace(column, name=name).read(sheet.where(lines))[np.searchsorted(lines, edited)]
    corrected = column.with_cells(rows[edited], found, sheet.where(edited).texts(name))
    again = np.flatnonzero(np.isin(rows, rows[edited]))
    if len(odd := again[~_agree(corrected, sheet, name, again, rows[again])]):
        problem = "the replicates of this ID differ in it. Give them all the same value."
        raise sheet.error(int(odd[0]), name, problem)
    if np.nanmin(corrected.values) == np.nanmax(corrected.values):
        raise sheet.error(edited[0], name, "with this correction it never varies. Plan again.")
    return corrected
