"""One worksheet of an xlsx file, as its owner sees it."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import iterparse

from ._cells import Cell, cell_of, listed
from ._rows import below_header
from ._table import Table


def read_workbook(path: Path, sheet: str | None, blank: Table, header_row: int | None) -> Table:
    import openpyxl  # slow to import, and most files are text

    with warnings.catch_warnings(action="ignore"):  # about styles and extensions that it skips
        try:
            with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
                names = [page.title for page in book.worksheets if page.sheet_state == "visible"]
                if sheet is not None and sheet not in book.sheetnames:
                    raise ValueError(f"{path} has no sheet {sheet!r}, only {listed(names)}.")
                page = book[sheet or names[0]]
                page.reset_dimensions()  # some programs store wrong ones
                if len(names) > 1 and sheet is None:
                    which = f"sheet {page.title!r}; `read(..., sheet=...)` picks another"
                    note = f"{path} has {len(names)} worksheets. We read {which}."
                    blank = replace(blank, source=f"{path} ({which})", notes=(note,))
                blank, merged = _layout(page, blank)
                return below_header(blank, _rows(page, merged), header_row)
        except (ValueError, PermissionError):
            raise
        except Exception as error:  # zipfile, zlib and each XML parser have their own kinds
            raise ValueError(
                f"{path} cannot be read as an xlsx file ({error}). Open it in a spreadsheet, and "
                "save it again without a password."
            ) from None


def _layout(page: Any, blank: Table) -> tuple[Table, dict[int, list[tuple[int, int]]]]:
    """What is hidden, and by first row the place and the last row of each block of merged cells.

    openpyxl tells these only of a workbook that it holds in memory, at 500 bytes a cell.
    """
    from openpyxl.utils import range_boundaries

    rows, places, merged, row = set(), set[int](), defaultdict(list), 0
    with page._get_source() as source:
        for _, element in iterparse(source):
            tag, is_hidden = element.tag.rpartition("}")[2], element.get("hidden") in ("1", "true")
            row = int(element.get("r", row + 1)) if tag == "row" else row
            if tag == "row" and is_hidden:
                rows.add(row)
            elif tag == "col" and is_hidden:
                places.update(range(int(element.attrib["min"]) - 1, int(element.attrib["max"])))
            elif tag == "mergeCell":
                left, top, _, bottom = range_boundaries(element.attrib["ref"])
                merged[top].append((left - 1, bottom))
            element.clear()
    return replace(blank, hidden_rows=frozenset(rows), hidden_places=frozenset(places)), merged


def _rows(page: Any, merged: dict[int, list[tuple[int, int]]]) -> Iterator[list[Cell]]:
    """A merged cell stands in each of its rows, though the file holds it only in the first."""
    blocks: dict[int, tuple[Cell, int]] = {}
    for at, cells in enumerate(page.iter_rows(), start=1):
        row = list(map(_shown, cells))
        blocks = {place: block for place, block in blocks.items() if at <= block[1]}
        row += [""] * (max(blocks, default=-1) + 1 - len(row))
        for place, (cell, _) in blocks.items():
            row[place] = cell
        blocks |= {place: (row[place], last) for place, last in merged[at] if place < len(row)}
        yield row


def _shown(cell: Any) -> Cell:
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
        return f"{cell.value:0{len(cell.number_format)}}"  # it shows as 007
    return cell_of(cell.value)
