"""From the rows of a file, whatever its format, to named columns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, dropwhile, islice, takewhile

import numpy as np

from ._cells import LABEL, UNNAMED, Cell, is_number, listed, mostly, text
from ._header import Row, header_position
from ._progress import counted
from ._table import Table

MAX_ROWS = 1_000_000
MAX_CELLS = 25_000_000
MAX_BYTES = 500_000_000
FIRST_ROWS = 200  # enough to tell the separator and the header


def below_header(blank: Table, rows: Iterable[Row], header_row: int | None) -> Table:
    source, last_row = blank.source, blank.last_row
    numbered: Iterator[tuple[int, Row]] = (
        (at, row) for at, row in enumerate(rows, start=1) if any(row) or 0 in row
    )
    if header_row:
        numbered = dropwhile(lambda pair: pair[0] < header_row, numbered)
    if last_row:
        numbered = takewhile(lambda pair: pair[0] <= last_row, numbered)
    first = list(islice(numbered, FIRST_ROWS))
    if header_row and (not first or first[0][0] != header_row):
        raise ValueError(f"{source}, row {header_row} is empty. Correct `header_row=`.")
    if not first:
        raise ValueError(f"{source} is empty. It needs a header, and one row for each candidate.")
    start = header_position(source, first, blank.lacks_value, header_row, blank.first_row)
    at, header = first[start]
    notes = list(blank.notes)
    if start:
        notes.append(f"Row {at} of {source} is taken as the header, and those above are skipped.")
    elif not header_row and mostly(is_number, header) and LABEL not in header:
        notes.append(f"The numbers in row {at} of {source} are taken as the names of its columns.")
    body = dropwhile(lambda p: p[0] < (blank.first_row or 0), chain(first[start + 1 :], numbered))
    return named(replace(blank, notes=tuple(notes)), header, *_columns(source, at, header, body))


def _columns(
    source: str, header_row: int, header: Row, rows: Iterator[tuple[int, Row]]
) -> tuple[list[list[Cell]], list[int]]:
    width, row_numbers = len(header), []
    cells: list[Cell] = []  # one list for all: a list for each row would keep the collector busy
    for at, row in counted("reading", islice(rows, min(MAX_ROWS, MAX_CELLS // width) + 1)):
        if len(row) != width:
            if any(cell != "" for cell in row[width:]):
                raise ValueError(
                    f"{source}, row {at}: there are more cells than the {width} of the header, "
                    f"row {header_row}. Name every column, and put a decimal comma or a text with "
                    "commas in quotation marks. For another header: `read(..., header_row=...)`."
                )
            row = [*row[:width], *[""] * (width - len(row))]
        row_numbers.append(at)
        cells += row
    check_size(source, len(row_numbers), width)
    return [cells[place::width] for place in range(width)], row_numbers


def named(
    blank: Table, header: Row, columns: Sequence[Sequence[Cell]], rows: Sequence[int] | np.ndarray
) -> Table:
    """The table of these columns, with the source and the options of `blank`."""
    if not len(rows):
        raise ValueError(f"{blank.source} has no rows below its header {listed(header)}.")
    cells: dict[str, Sequence[Cell]] = {}
    places = {}
    for place, (name, column) in enumerate(zip(header, columns, strict=True)):
        if name == "" and not any(cell != "" for cell in column):
            continue
        name = " ".join(text(name).split()) or f"{UNNAMED}{place}"
        if name in cells:
            raise ValueError(f"{blank.source} has two columns named {name!r}. Rename one.")
        cells[name], places[name] = column, place
    hidden = {name for name, place in places.items() if place in blank.hidden_places}
    return replace(blank, cells=cells, rows=np.array(rows), hidden_columns=frozenset(hidden))


def check_size(source: str, n_rows: int = 0, n_columns: int = 0, *, n_bytes: int = 0) -> None:
    if n_rows > MAX_ROWS or n_rows * n_columns > MAX_CELLS or n_bytes > MAX_BYTES:
        raise ValueError(
            f"{source} is above the limit of {MAX_ROWS:,} rows, {MAX_CELLS:,} cells or "
            f"{MAX_BYTES // 10**6} MB. Keep a random part of the rows, and the columns that you "
            "need."
        )
