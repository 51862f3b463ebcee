"""What a cell means as a number, a time of day or a date. A cell that is none gives NaN."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import filterfalse

import numpy as np
import pandas as pd

from ..._checks import Floats, Indices
from ._cells import Cell, Row, letters_of, text

LARGEST = 1e100  # its square is still a float
_OTHER_MARK = {".": ",", ",": "."}

_GROUPING = " \xa0\u202f'’"  # between thousands, besides the other mark
_NUMBER = {
    mark: re.compile(
        rf"[-+−]?(?:[1-9]\d?\d?([{other}{_GROUPING}])\d{{3}}(?:\1\d{{3}})*(?:[{mark}]\d*)?"
        rf"|(?:\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?)"
    )
    for mark, other in _OTHER_MARK.items()
}
_PLAIN = {mark: str.maketrans(f"−{mark}", "-.", _OTHER_MARK[mark] + _GROUPING) for mark in ".,"}
_EITHER_WAY = re.compile(r"[-+−]?[1-9]\d?\d?[.,]\d{3}")  # 1,608 may be 1.608 or 1608
_TIME = re.compile(r"(?i)([01]?\d|2[0-4]):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?(?: ?([AP])M)?")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = re.compile(
    rf"(?i)(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d\d(?:\d\d)?"
    rf"|\d\d?[- ]{_MONTH}[- ]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})(?:[ T]\d\d?:.*)?"
)
_MOST_DAYS = 106_650  # from 1970, that every pandas can hold: 1678 to 2261


def number(cell: Cell, decimal: str) -> float:
    if isinstance(cell, str):
        is_valid = _NUMBER[decimal].fullmatch(cell)
        cell = float(cell.translate(_PLAIN[decimal])) if is_valid else math.nan
    return float(cell) if abs(cell) <= LARGEST else math.nan


def numbers(cells: Row, decimal: str) -> Floats:
    """`number` of each cell, by the far quicker `float` where that reads them all alike."""
    letters, plain = letters_of(cells), cells
    if "_" not in letters and _OTHER_MARK[decimal] not in letters:
        if decimal == "," or "" in cells:
            plain = [str(cell).replace(",", ".") or "nan" for cell in cells]
        with suppress(ValueError, OverflowError):
            values = np.fromiter(plain, float, len(plain))
            return np.where(np.abs(values) <= LARGEST, values, np.nan)
    return np.array([number(cell, decimal) for cell in cells])


def any_number(cell: Cell) -> float:
    """The number in a cell under either decimal mark, for checks that need only its size."""
    value = number(cell, ".")
    return number(cell, ",") if math.isnan(value) else value


def is_number(cell: Cell) -> bool:
    return not math.isnan(any_number(cell))


def last_digit(cell: Cell, decimal: str) -> float:
    """The place value of the last digit that a number shows: 0.01 for 2.50."""
    if math.isnan(number(cell, decimal)):
        return math.nan
    digits = cell.translate(_PLAIN[decimal]) if isinstance(cell, str) else text(cell)
    return 10.0 ** min(max(int(Decimal(digits).as_tuple().exponent), -100), 100)


def shown_marks(cells: Iterable[Cell]) -> Iterator[str]:
    """The decimal mark of each cell that is a number under one mark alone, as 1,5 is."""
    words = (cell for cell in cells if isinstance(cell, str) and ("." in cell or "," in cell))
    for word in filterfalse(_EITHER_WAY.fullmatch, words):
        yield from (mark for mark in ".," if _NUMBER[mark].fullmatch(word))


def doubtful_number(cells: Row, lines: Indices) -> str:
    """The first cell like 1,608 in these lines, unless one like 1,200.5 shows what its sign is."""
    words = (cell for line in lines.tolist() if isinstance(cell := cells[line], str))
    first = next(filter(_EITHER_WAY.fullmatch, words), "")
    return "" if first and any(re.search(r"[.,]\d{3}[.,]", text(c)) for c in cells) else first


def hours(cell: Cell) -> float:
    """A time of day, such as 08:30 or 8:30:00 PM, in hours since midnight."""
    if not (match := _TIME.fullmatch(text(cell))):
        return math.nan
    hour = int(match[1]) % 12 + 12 * (match[4] in "Pp") if match[4] else int(match[1])
    return hour + int(match[2]) / 60 + float(match[3] or 0) / 3600


def days(words: list[str], form: str, day_first: bool = False) -> Floats:
    """Dates in this format, in days since 1970-01-01."""
    dates = pd.to_datetime(words, format=form, errors="coerce", utc=True, dayfirst=day_first)
    moments = dates.tz_localize(None).to_numpy("datetime64[us]")
    values = (moments - np.datetime64(0, "us")) / np.timedelta64(1, "D")
    return np.where(np.abs(values) <= _MOST_DAYS, values, np.nan)
