"""What one cell means: a number, a date or a word, and how to write it so that it stays text."""

import datetime
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..._checks import Floats

# Text without the spaces around it ("" if empty), or a number that the source stored as one.
Cell: TypeAlias = str | int | float

LABEL = "label"  # the column of a sheet that the user fills in
UNNAMED = "Unnamed: "  # as pandas names a column that has no header
LARGEST = 1e100  # its square is still a float
NUMERIC_ID = re.compile(r"[-+]?\d+(?:[.,]\d+)?(?:[eE][-+]?\d{1,4})?")

_NO_VALUE = {"", "na", "n/a", "#n/a", "nan", "null"}
_AS_NAN = dict.fromkeys([*_NO_VALUE, *map(str.upper, _NO_VALUE), "NaN"], "nan")
_FORMULA = re.compile(r"'*[=+\-@]")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d\d(?:\d\d)?"
    rf"|\d\d?[- ]{_MONTH}[- ]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})(?:[ T]\d\d?:.*)?",
    re.IGNORECASE,
)
_TIME = re.compile(
    r"([01]?\d|2[0-4]):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?(?: ?([AP])M)?", re.IGNORECASE
)
_NUMBER = {
    mark: re.compile(
        rf"[-+−]?(?:(?:\d+|[1-9]\d?\d?(?:[{other} \xa0\u202f'’]\d{{3}})+)(?:[{mark}]\d*)?"
        rf"|[{mark}]\d+)(?:[eE][-+]?\d+)?"
    )
    for mark, other in (".,", ",.")
}
_PLAIN = {
    mark: str.maketrans(f"−{mark}", "-.", f"{other} \xa0\u202f'’") for mark, other in (".,", ",.")
}


def cell_of(value: Any) -> Cell:
    """From what a DataFrame or a workbook stores."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float | np.floating):
        return float(value) if value == value else ""
    if isinstance(value, Integral) and not isinstance(value, bool):
        return int(value)
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    return str(value).removesuffix(" 00:00:00" if isinstance(value, datetime.date) else "")


def number(cell: Cell, decimal: str) -> float:
    """The number in a cell, read with this decimal mark, or else NaN."""
    if isinstance(cell, str):
        if not _NUMBER[decimal].fullmatch(cell):
            return math.nan
        cell = float(cell.translate(_PLAIN[decimal]))
    return float(cell) if abs(cell) <= LARGEST else math.nan


def numbers(cells: Sequence[Cell], decimal: str) -> Floats:
    """`number` of each cell. A column of plain numbers skips the slow pattern."""
    values = _plain_numbers(cells, decimal)
    if values is None:
        values = _plain_numbers([_AS_NAN.get(cell, cell) for cell in cells], decimal)  # type: ignore[arg-type]
    if values is None:
        return np.array([number(cell, decimal) for cell in cells])
    return np.where(np.abs(values) <= LARGEST, values, np.nan)


def _plain_numbers(cells: Sequence, decimal: str) -> Floats | None:
    """Python's own reading, if the cells hold no character on which it differs from ours."""
    letters = letters_of(cells)
    if letters.encode("ascii", "replace").translate(None, f"0123456789+-eEna\n{decimal}".encode()):
        return None
    if "," in letters:
        cells = [cell.replace(",", ".") if isinstance(cell, str) else cell for cell in cells]
    with suppress(ValueError, OverflowError):
        return np.fromiter(map(float, cells), float, len(cells))
    return None


def letters_of(cells: Sequence) -> str:
    """All the text of these cells, to search at once."""
    try:
        return "".join(cells)
    except TypeError:  # the source stored numbers
        return "".join(cell for cell in cells if isinstance(cell, str))


def any_number(cell: Cell) -> float:
    """The number in a cell under either decimal mark, for checks that need only its size."""
    value = number(cell, ".")
    return number(cell, ",") if math.isnan(value) else value


def hours(cell: Cell) -> float:
    """A time of day, such as 08:30 or 8:30:00 PM, in hours since midnight. Or else NaN."""
    if not (match := _TIME.fullmatch(text(cell))):
        return math.nan
    hour = int(match[1]) % 12 + 12 * (match[4] in "Pp") if match[4] else int(match[1])
    return hour + int(match[2]) / 60 + float(match[3] or 0) / 3600


def last_digit(cell: Cell, decimal: str) -> float:
    """The place value of the last digit that a number shows: 0.01 for 2.50."""
    digits = cell.translate(_PLAIN[decimal]) if isinstance(cell, str) else text(cell)
    return 10.0 ** min(max(int(Decimal(digits).as_tuple().exponent), -100), 100)


def is_number(cell: Cell) -> bool:
    return not math.isnan(any_number(cell))


def is_date(cell: Cell) -> bool:
    return isinstance(cell, str) and bool(_DATE.fullmatch(cell))


def has_no_value(cell: Cell) -> bool:
    """For columns of numbers and dates only: among categories, NA may well be North America."""
    return isinstance(cell, str) and cell.lower() in _NO_VALUE


def mostly(test: Callable[[Cell], object], cells: Sequence[Cell]) -> bool:
    return 2 * sum(bool(test(cell)) for cell in cells) > len(cells)


def text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else str(cell).removesuffix(".0")


def spelling(word: str) -> str:
    """What is left of a name or a category when its spacing and last period are ignored."""
    word = word.lstrip("'") if _FORMULA.match(word) else word
    return " ".join(unicodedata.normalize("NFKC", word).split()).rstrip(".") or word


def key(word: str) -> str:
    """The same, with letter case ignored too."""
    return spelling(word).casefold()


def loose(word: str) -> Decimal | str:
    """What a spreadsheet keeps of a text: the value if it is a number, else the letters."""
    return Decimal(word.replace(",", ".")) if NUMERIC_ID.fullmatch(word) else key(word)


def escape(word: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{word}" if _FORMULA.match(word) and not is_number(word) else word


def listed(items: Iterable[object], at_most: int = 10) -> str:
    """Items for a one-line message."""
    words = [repr(shortened(item)) if isinstance(item, str) else str(item) for item in items]
    return joined(words, at_most)


def shortened(name: str, length: int = 40) -> str:
    """Without its middle, since long names such as SMILES often differ at one end alone."""
    return name if len(name) <= length else f"{name[: length // 2]}...{name[3 - length // 2 :]}"


def joined(words: Sequence[str], at_most: int) -> str:
    more = f" and {len(words) - at_most:,} more" if len(words) > at_most else ""
    return ", ".join(words[:at_most]) + more


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
