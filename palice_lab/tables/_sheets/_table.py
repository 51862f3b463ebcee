"""A table's cells as they were typed, and one column of them as numbers, dates or text."""

import math
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from ..._checks import Floats, Indices
from ._cells import (
    Cell,
    any_number,
    has_no_value,
    hours,
    is_date,
    is_number,
    key,
    letters_of,
    listed,
    loose,
    mostly,
    number,
    numbers,
    text,
)

_OTHER_MARK = {".": ",", ",": "."}
_EARLIEST, _LATEST = -106_650, 106_650  # days from 1970 that every pandas can hold: 1678 to 2261


@dataclass(frozen=True, eq=False)
class Reading:
    """A column as numbers, with NaN for every cell that is none."""

    values: Floats
    mark: str
    doubt: int | None = None  # a cell such as 1,608 whose mark no other cell of the column explains


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """A table that `read` has opened. Pass it wherever a DataFrame or a path is taken."""

    source: str  # its name in messages
    cells: dict[str, Sequence[Cell]]
    rows: Indices  # the number of each row as its owner sees it
    decimal: str | None = None
    missing: tuple[str, ...] = ()  # the codes that its owner declared
    first_row: int | None = None  # if declared, and then not doubted
    last_row: int | None = None
    has_semicolons: bool = False
    categorical: frozenset[str] = frozenset()  # the columns whose pandas type says so
    notes: tuple[str, ...] = ()  # what was skipped or guessed in reading it
    is_text: bool = False  # whether no cell is a stored number
    path: Path | None = None  # and the options, so that a plan can read the file again
    options: dict[str, Any] = field(default_factory=dict)
    hidden_rows: frozenset[int] = frozenset()  # of a workbook, as are the next two
    hidden_places: frozenset[int] = frozenset()
    hidden_columns: frozenset[str] = frozenset()
    _readings: dict[str, Reading] = field(default_factory=dict, init=False)
    _samples: dict[str, list[Cell]] = field(default_factory=dict, init=False)

    def __repr__(self) -> str:
        return f"{self.source}: {len(self.rows):,} rows, with the columns {listed(self.cells, 30)}"

    def find(self, name: str, remedy: str = "Name one of these.") -> str:
        """The column with this name, or else with another spelling: Dose for dose, 9.0 for 9."""
        if (found := self.get(name)) is None:
            raise ValueError(
                f"{self.source} has no column {name!r}, only {listed(self.cells, 30)}. {remedy}"
            )
        return found

    def get(self, name: str) -> str | None:
        if name in self.cells:
            return name
        matches = self._by_key.get(loose(text(name)), [])
        return matches[0] if len(matches) == 1 else None

    @cached_property
    def _by_key(self) -> dict[object, list[str]]:
        names: dict[object, list[str]] = {}
        for name in self.cells:
            names.setdefault(loose(name), []).append(name)
        return names

    def where(self, lines: Sequence[int] | Indices) -> "Table":
        cells: dict = {name: [each[line] for line in lines] for name, each in self.cells.items()}
        return replace(self, cells=cells, rows=self.rows[lines])

    def visible(self) -> tuple["Table", Indices]:
        """Without the rows that a filter or the owner hid, and the positions of those that stay."""
        is_shown = ~np.isin(self.rows, list(self.hidden_rows))
        if is_shown.all():
            return self, np.arange(len(self.rows))
        hidden = self.row_numbers(np.flatnonzero(~is_shown))
        if not is_shown.any():
            raise ValueError(f"In {self.source} all rows are hidden. Unhide those to be used.")
        note = f"Hidden in {self.source}, and so not used: {hidden}. Unhide them if they count."
        table = self.where(np.flatnonzero(is_shown))
        return replace(table, notes=(*self.notes, note)), np.flatnonzero(is_shown)

    def error(self, position: int, name: str | None, problem: str) -> ValueError:
        column = f", column {name!r}" if name else ""
        return ValueError(f"{self.source}, row {self.rows[position]}{column}: {problem}")

    def row_numbers(self, positions: Iterable[int]) -> str:
        rows = [int(self.rows[position]) for position in positions]
        return f"row{'s' * (len(rows) > 1)} {listed(rows)}"

    def texts(self, name: str) -> list[str]:
        cells = self.cells[name]
        return list(cells if self.is_text else map(text, cells))  # type: ignore[arg-type]

    def is_declared_missing(self, cell: Cell) -> bool:
        words, values = self._codes
        return bool(words) and (key(text(cell)) in words or any_number(cell) in values)

    def lacks_value(self, cell: Cell) -> bool:
        return has_no_value(cell) or self.is_declared_missing(cell)

    @cached_property
    def _codes(self) -> tuple[set[str], list[float]]:
        values = [number(c, self.decimal) if self.decimal else any_number(c) for c in self.missing]
        return set(map(key, self.missing)), [value for value in values if not math.isnan(value)]

    def sample(self, name: str) -> list[Cell]:
        """Different cells that have a value, so that a word in many rows is still one word."""
        if name not in self._samples:
            cells = self.cells[name]
            for part in (cells[:: 1 + len(cells) // 200], cells):
                some = [cell for cell in dict.fromkeys(part) if not self.lacks_value(cell)]
                if len(some) > 20:  # with fewer kinds or fewer values, look at all
                    break
            self._samples[name] = some[:: 1 + len(some) // 200]
        return self._samples[name]

    def is_numeric(self, name: str) -> bool:
        sample = self.sample(name)
        return mostly(is_number, sample[:: 1 + len(sample) // 40])

    def is_time(self, name: str) -> bool:
        """Whether it holds times of day. A few such as 1:10 and 1:20 are more likely ratios."""
        sample = self.sample(name)
        has_full_hour = any(len(text(cell)) > 4 and text(cell)[:3] != "10:" for cell in sample)
        return has_full_hour and not any(math.isnan(hours(cell)) for cell in sample)

    def ids(self, name: str) -> list[str]:
        """A column in which every row has a text of its own."""
        words = self.texts(name)
        if len(set(words) - {""}) == len(words):
            return words
        first: dict[str, int] = {}
        position = next(i for i, w in enumerate(words) if not w or first.setdefault(w, i) != i)
        if not (word := words[position]):
            raise self.error(position, name, "the ID is empty. Fill it in, or delete the row.")
        problem = f"the ID {word!r} is in row {self.rows[first[word]]} too. Give each row an ID"
        raise self.error(
            position, name, f"{problem} of its own, or leave out `id=` to number them."
        )

    def numbers(
        self, name: str, remedy: str = "Correct it.", *, are_labels: bool = False
    ) -> Floats:
        """A column of numbers, with NaN where a cell has no value."""
        reading = self.reading(name)
        self._check(name, reading.values, f"is not a number. {remedy}")
        if reading.doubt is not None and self._is_ambiguous(name, are_labels):
            cell = self.cells[name][reading.doubt]
            problem = (
                f"{cell!r} could be {text(number(cell, '.'))} or {text(number(cell, ','))}. Pass "
                "`read(..., decimal=',')` or `read(..., decimal='.')` to name the decimal mark."
            )
            raise self.error(reading.doubt, name, problem)
        return reading.values

    def reading(self, name: str) -> Reading:
        """The likeliest numbers of a column, whatever else it holds."""
        if name not in self._readings:
            reading = self._likeliest(self.cells[name])
            reading.values[np.isin(reading.values, self._codes[1])] = np.nan
            self._readings[name] = reading
        return self._readings[name]

    @property
    def needs_decimal(self) -> bool:
        """Whether a column would be ambiguous as labels."""
        return any(self._is_ambiguous(name, True) for name in self.cells if self.is_numeric(name))

    def _likeliest(self, cells: Sequence[Cell]) -> Reading:
        if self.decimal:
            return Reading(numbers(cells, self.decimal), self.decimal)
        letters = letters_of(cells)
        if "." in letters and "," in letters:
            lost = {mark: np.isnan(numbers(cells, mark)).sum() for mark in ".,"}
            mark = "," if lost[","] < lost["."] else "."
            values, other = numbers(cells, mark), numbers(cells, _OTHER_MARK[mark])
            grouped = np.isfinite(values) & [_OTHER_MARK[mark] in str(cell) for cell in cells]
            is_open = grouped.any() and np.isfinite(other[grouped]).all()  # none like 1,200.5
            return Reading(values, mark, int(np.argmax(grouped)) if is_open else None)
        own = "," if "," in letters else "."
        if own not in letters:
            return Reading(numbers(cells, own), own)
        first = None
        for position, cell in enumerate(cells):
            if isinstance(cell, str) and own in cell and not self.lacks_value(cell):
                marks = [mark for mark in ".," if not math.isnan(number(cell, mark))]
                if len(marks) == 1:
                    return Reading(numbers(cells, marks[0]), marks[0])
                if marks and first is None:
                    first = position
        # Both readings work, as for 1.234. The other columns may tell which is meant.
        mark = self.evident_mark or own
        return Reading(numbers(cells, mark), mark, first)

    def _is_ambiguous(self, name: str, are_labels: bool) -> bool:
        reading = self.reading(name)
        if reading.doubt is None:
            return False
        usual = "," if self.has_semicolons else "."
        if self.guesses_thousands(name):
            # Labels are typed later, and maybe by someone else: no other cell speaks for them.
            return are_labels or not self.evident_mark == reading.mark == usual
        return self.evident_mark != reading.mark and not reading.mark == usual == "."

    def guesses_thousands(self, name: str) -> bool:
        reading, cells = self.reading(name), self.cells[name]
        return reading.doubt is not None and reading.mark not in str(cells[reading.doubt])

    def guess(self, name: str) -> str:
        """How a number such as 1,608 was read, if that needs saying."""
        reading = self.reading(name)
        if reading.doubt is None:
            return ""
        cell, value = self.cells[name][reading.doubt], text(reading.values[reading.doubt].item())
        if reading.mark == "." and "." in str(cell):
            return ""
        return f"{cell!r} is read as {value}, by the decimal mark of the file's other numbers."

    @cached_property
    def evident_mark(self) -> str | None:
        """The decimal mark, if the numbers of the first rows speak for one alone."""
        n_rows = max(20, min(1000, 20_000 // len(self.cells)))
        cells = [cell for column in self.cells.values() for cell in column[:n_rows]]
        point, comma = (np.isfinite(numbers(cells, mark)) for mark in ".,")
        if (point > comma).any() == (comma > point).any():
            return None
        return "." if (point > comma).any() else ","

    def times(self, name: str) -> Floats:
        """A column of times of day as hours, with NaN where a cell has no value."""
        values = np.array(list(map(hours, self.cells[name])))
        self._check(name, values, "is not a time of day. Write times as 14:30.")
        return values

    def dates(self, name: str) -> Floats:
        """A column of dates as days since 1970-01-01, with NaN where a cell has no value."""
        cells = self.texts(name)
        words = pd.Series([None if self.lacks_value(w) else w for w in cells], dtype=object)
        first = next(iter(words.dropna()), "")
        with warnings.catch_warnings(action="ignore"):  # that the other order fits better
            guesses = {guess_datetime_format(first, dayfirst=order) for order in (False, True)}
        formats = [form for form in guesses if form and not form.startswith("%Y")] or ["ISO8601"]
        readings = [days(words, form) for form in sorted(formats)]
        readings.sort(key=lambda values: np.isnan(values).sum())
        best, other = readings[0], readings[-1]
        if (np.isnan(best) == np.isnan(other)).all() and (differ := np.abs(best - other) > 0).any():
            problem = "the day and the month could be either way round. Write dates as 2024-01-31."
            raise self.error(int(np.argmax(differ)), name, problem)
        self._check(name, best, "is not a date from 1678 to 2261. Write dates as 2024-01-31.")
        return best

    def _check(self, name: str, values: Floats, problem: str) -> None:
        cells = self.cells[name]
        for position in np.flatnonzero(np.isnan(values)).tolist():
            if not self.lacks_value(cell := cells[position]):
                is_word = len(text(cell)) <= 20 and not text(cell)[0].isdigit()
                if is_word and position == 0 and np.isfinite(values[1:2]).any():
                    problem += f" To skip a row of units: `read(..., first_row={self.rows[1]})`."
                if is_word or is_date(cell):
                    problem += f" If it stands for no value: `read(..., missing=[{text(cell)!r}])`."
                raise self.error(position, name, f"{listed([cell])} {problem}")


def days(words: pd.Series, form: str, *, day_first: bool = False) -> Floats:
    """Days since 1970-01-01, or NaN."""
    dates = pd.to_datetime(words, format=form, errors="coerce", utc=True, dayfirst=day_first)
    moments = dates.dt.tz_localize(None).to_numpy("datetime64[us]")
    values = (moments - np.datetime64(0, "us")) / np.timedelta64(1, "D")
    return np.where((values >= _EARLIEST) & (values <= _LATEST), values, np.nan)
