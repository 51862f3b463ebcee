"""The one place that reads input: from a file or a DataFrame to a `Table`."""

import csv
import numbers
import os
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..._checks import as_count
from ._cells import Cell, cell_of, text
from ._rows import FIRST_ROWS, below_header, check_size, named
from ._table import Table
from ._workbook import read_workbook

Source: TypeAlias = Table | pd.DataFrame | str | os.PathLike


def read(
    path: Source,
    *,
    encoding: str = "utf-8",
    decimal: str | None = None,
    sheet: str | None = None,
    missing: Iterable[str | float] | str | float = (),
    header_row: int | None = None,
    first_row: int | None = None,
    last_row: int | None = None,
) -> Table:
    """Open a CSV, TSV or xlsx file. `plan` and `fit` take paths too: call this for its options.

    Parameters
    ----------
    path : path or DataFrame
        What `read` returned earlier is returned as it is.
    encoding : str
        Of a text file. Excel on Windows writes "cp1252" in Western Europe and the Americas.
    decimal : {".", ","}, optional
        The decimal mark. By default the numbers tell, and it is an error if they cannot.
    sheet : str, optional
        The worksheet of an xlsx file. By default the first.
    missing : list of str or float
        Codes that stand for no value, such as -9999 or "n.d.". Among numbers, NA always does.
    header_row, first_row, last_row : int, optional
        The row that names the columns, and the first and last rows of data, numbered as a
        spreadsheet shows them. A DataFrame's rows count from 1.

    Examples
    --------
    >>> read(pd.DataFrame({"depth": [1.5, -9999, 4]}), missing=[-9999]).numbers("depth")
    array([1.5, nan, 4. ])
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"`read(..., decimal={decimal!r})` is no decimal mark. Pass '.' or ','.")
    rows = {"header_row": header_row, "first_row": first_row, "last_row": last_row}
    _check_rows(rows)
    codes = [missing] if isinstance(missing, str | numbers.Real) else missing
    words = tuple(word for code in codes if (word := text(cell_of(code))))  # type: ignore[union-attr]
    blank = Table("table", {}, np.arange(0), decimal, words, first_row, last_row)
    given: dict[str, Any] = {"encoding": encoding, "decimal": decimal, "sheet": sheet, **rows}
    options = {k: v for k, v in (given | {"missing": words}).items() if v and v != "utf-8"}
    if isinstance(path, Table):
        if options:
            raise ValueError(
                f"{path.source} is read already. Give its options to the first `read`."
            )
        return path
    if isinstance(path, pd.DataFrame):
        if header_row is not None:
            raise ValueError("A DataFrame has its header already. Leave out `header_row=`.")
        return _read_frame(path, blank)
    path = Path(path)
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path}. Name a CSV, TSV or xlsx file.")
    check_size(str(path), n_bytes=path.stat().st_size)
    if path.suffix.lower() in (".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".json"):
        raise ValueError(f"{path} is a {path.suffix} file. Save it as CSV or xlsx.")
    blank = replace(blank, source=str(path), path=path, options=options)
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return read_workbook(path, sheet, blank, header_row)
    return _read_text(path, encoding, blank, header_row)


def as_table(source: Source, name: str) -> Table:
    if isinstance(source, Table):
        return source
    if isinstance(source, str | os.PathLike):
        return read(source)
    if not isinstance(source, pd.DataFrame):
        raise ValueError(f"{name} is a {type(source).__name__}. Pass a DataFrame or a file's path.")
    return _read_frame(source, Table(name, {}, np.arange(0)))


def _check_rows(rows: dict[str, int | None]) -> None:
    lowest = 1
    for name, row in rows.items():
        if row is not None:
            lowest = as_count(row, f"`{name}=`", minimum=lowest) + (name == "header_row")


def _read_frame(frame: pd.DataFrame, blank: Table) -> Table:
    check_size(blank.source, *frame.shape)
    if any(level and level not in frame.columns for level in frame.index.names):
        frame = frame.reset_index()  # a named index is a column like any other
    columns = [_frame_cells(column) for _, column in frame.items()]
    rows, keep = np.arange(1, len(frame) + 1), np.zeros(len(frame), dtype=bool)
    for cells in columns:
        if not keep.all():
            keep |= np.array([cell != "" for cell in cells], dtype=bool)
    keep &= (rows >= (blank.first_row or 1)) & (rows <= (blank.last_row or len(frame)))
    if not keep.all():
        positions = np.flatnonzero(keep).tolist()
        columns = [[cells[position] for position in positions] for cells in columns]
    categorical = frozenset(map(str, frame.select_dtypes("category").columns))
    header = list(map(cell_of, frame.columns))
    return named(replace(blank, categorical=categorical), header, columns, rows[keep])


def _frame_cells(column: pd.Series) -> list[Cell]:
    if column.dtype.kind in "iuf" and not column.hasnans:
        return column.tolist()
    return list(map(cell_of, column.tolist()))


def _read_text(path: Path, encoding: str, blank: Table, header_row: int | None) -> Table:
    try:
        content = path.read_text(encoding=encoding).removeprefix("\ufeff")
    except LookupError:
        raise ValueError(f"There is no encoding {encoding!r}. Try cp1252 or utf-16.") from None
    except UnicodeError:
        raise ValueError(
            f"{path} is not {encoding} text. Name its encoding: `read(..., encoding='cp1252')` for "
            "Excel's CSV on Western Windows, `read(..., encoding='utf-16')` for its Unicode Text. "
            "Or save it as CSV UTF-8."
        ) from None
    if "\0" in content:
        raise ValueError(
            f"{path} holds NUL characters. Remove them, or try `read(..., encoding='utf-16-le')`."
        )
    lines = content[:1_000_000].split("\n")[(header_row or 1) - 1 :][:FIRST_ROWS]
    separator = max("\t;|,", key=lambda separator: _regularity(lines, separator))
    every_line = map(re.Match.group, re.finditer(r".*\n|.+", content))
    reader = csv.reader(every_line, delimiter=separator, skipinitialspace=True, strict=True)
    rows = (list(map(str.strip, row)) for row in reader)
    try:
        blank = replace(blank, has_semicolons=separator == ";", is_text=True)
        return below_header(blank, rows, header_row)
    except csv.Error as error:
        raise ValueError(
            f"{path}, line {reader.line_num}: {error}. Look above it for a stray quotation mark."
        ) from None


def _regularity(lines: list[str], separator: str) -> float:
    """How many of these lines this separator splits into the same number of cells."""
    rows = csv.reader((line[:100_000] for line in lines), delimiter=separator)
    try:
        widths = Counter(len(row) for row in rows if len(row) > 1)
    except csv.Error:  # a quotation that never ends, which reading will name
        widths = Counter()
    # A single column has no separator. Take the comma, so that 1.234 is read as usual.
    return max(widths.values(), default=0.5 * (separator == ","))
