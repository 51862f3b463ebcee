"""Rows that are no candidates: totals and other statistics, and second headers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import filterfalse, islice

import numpy as np

from ..._checks import Floats
from ._cells import UNNAMED, is_number, last_digit, listed, text
from ._header import is_axis
from ._table import Table

_TOTAL = r"(?:grand |sub-? ?)?totals?|sum|summe|gesamt|mean|average|avg|mittelwert|moyenne|promedio"
# These may as well be South Dakota, Sweden, nitrogen or Max, so the numbers must agree.
_STATISTIC = (
    r"s\.?d|s\.?e\.?m?|st(?:andard|d)?\.? ?(?:dev\w*|err\w*)|std|var(?:iance)?|median|min(?:imum)?"
    r"|max(?:imum)?|range|count|n|%? ?(?:cv|rsd) ?%?|all|overall"
)
_END = r"[.:]*(?: ?\(.*\))?:?"
_IS_TOTAL = re.compile(rf"(?:{_TOTAL}|.+ total){_END}", re.IGNORECASE)
_IS_STATISTIC = re.compile(rf"(?:{_STATISTIC}){_END}|.*\b(?:{_TOTAL})\b.*", re.IGNORECASE)
_IS_SUBTOTAL = re.compile(r".*\bsub-? ?total\b.*", re.IGNORECASE)
_LAST_ROWS, _ENOUGH = 12, 30  # how far from the end a footer may start, and columns to judge by


def check_rows(table: Table, names: Sequence[str]) -> list[str]:
    """Refuse rows that are surely not data, and return a warning for those that may not be.

    `names` are the columns whose numbers count.
    """
    enough = min(_ENOUGH, max(3, 100_000 // len(table.rows)))  # a long column is strong proof
    numeric = list(islice(filter(table.is_numeric, names), enough))
    values = np.array([table.reading(name).values for name in numeric])
    values = values.reshape(len(numeric), len(table.rows)).T
    _refuse_repeated_header(table)
    if table.first_row is None:
        _refuse_second_axis(table, numeric, values)
    if table.last_row is None:
        _refuse_footer(table, numeric, values)
    return list(_totals_inside(table, values))


def _refuse_repeated_header(table: Table) -> None:
    names = [name for name in islice(table.cells, _ENOUGH) if not name.startswith(UNNAMED)]
    if len(names) > 1 and not is_number(names[0]) and names[0] in table.cells[names[0]]:
        line = table.cells[names[0]].index(names[0])
        if all(text(table.cells[name][line]) == name for name in names):
            raise table.error(line, None, "it repeats the header. Delete the row.")


def _refuse_second_axis(table: Table, numeric: list[str], values: Floats) -> None:
    named = [place for place, name in enumerate(numeric) if is_number(name)]
    if len(values) > 5 and is_axis(values[0, named], values[1:200, named]):
        cells = listed((cells[0] for cells in table.cells.values()), 4)
        keep, skip = (f"`read(..., first_row={row})`" for row in table.rows[:2])
        problem = (
            f"{cells} looks like a second header. Skip it with {skip}, or keep it with {keep}."
        )
        raise table.error(0, None, problem)


def _refuse_footer(table: Table, numeric: list[str], values: Floats) -> None:
    n_rows = len(table.rows)
    last = range(max(2, n_rows - _LAST_ROWS), n_rows)
    titles = [_title(table, position) for position in last]
    for place, (start, title) in enumerate(zip(last, titles, strict=True)):
        if title is None and n_rows > 10_000 and start < n_rows - 2:
            continue  # each try costs a pass over the table
        slack = np.array([_half_digit(table, name, start) for name in numeric])
        is_named = title and _IS_TOTAL.fullmatch(title) and None not in titles[place:]
        if is_named or _summarizes(values[start], values[:start], slack, title):
            words = listed(filter(None, titles[place:]))
            raise ValueError(
                f"{table.source}, {table.row_numbers(last[place:])}: "
                f"{f'{words} in ' if words else ''}the last row{'s' * (start < n_rows - 1)} may be "
                "a total or another summary of the others. Delete it, skip it with "
                f"`read(..., last_row={table.rows[start - 1]})`, or keep it with "
                f"`read(..., last_row={table.rows[-1]})`."
            )


def _title(table: Table, position: int) -> str | None:
    """A word such as Mean that only this row has, "" if it lacks a name or more, and else None."""
    columns = list(islice(table.cells.values(), _ENOUGH))
    for cells in columns:
        cell = cells[position]
        if isinstance(cell, str) and _IS_STATISTIC.fullmatch(cell) and cells.count(cell) == 1:
            return cell
    above = slice(min(max(position - _LAST_ROWS, 5), position, 1000))
    has_new_gap = any(cells[position] == "" and "" not in cells[above] for cells in columns)
    return "" if has_new_gap else None


def _half_digit(table: Table, name: str, position: int) -> float:
    """How far rounding may have moved this cell, which may have lost its last zeros."""
    cells, reading = table.cells[name], table.reading(name)
    if np.isnan(value := reading.values[position]):
        return 0.0
    near = [i for i in range(max(position - 5, 0), position + 1) if np.isfinite(reading.values[i])]
    steps = [last_digit(cells[i], reading.mark) for i in near]
    return 0.51 * min(steps[-1], max(min(steps), 0.01 * abs(value))) + 1e-9 * abs(value)


def _summarizes(row: Floats, above: Floats, slack: Floats, title: str | None) -> bool:
    """Whether one statistic of the rows above gives this row's numbers."""
    count = np.isfinite(above).sum(axis=0)
    filled = np.isfinite(row) & (count >= 4)
    if not filled.any():
        return False
    row, above, slack, count = row[filled], above[:, filled], slack[filled], count[filled]
    total, spread = np.nansum(above, axis=0), np.nanstd(above, axis=0, ddof=1)
    low, high, mean = np.nanmin(above, axis=0), np.nanmax(above, axis=0), total / count

    def matches(statistic: Floats) -> np.ndarray:
        return np.abs(row - statistic) <= slack

    if title:
        others = (count, spread**2, spread / np.sqrt(count), np.nanmedian(above, axis=0), low, high)
        return any(matches(each).mean() > 0.5 for each in (total, mean, spread, *others))
    # Its numbers are then the only proof. But the centre of a design is the mean of its rows, and
    # if it is 0, their sum too.
    stands_out = np.abs(row) > np.maximum(2.1 * np.maximum(-low, high), 20 * slack)
    if (matches(total) & stands_out).mean() > 0.5:
        return True
    is_centre = matches((low + high) / 2).all() or (above == row).all(axis=1).any()
    if is_centre or not (matches(mean).all() or matches(spread).all()):
        return False
    # Could it be chance? Columns that rise and fall together, as a spectrum's do, count as one.
    odds, varies = slack / np.maximum(spread, slack), spread > slack
    sizes = np.linalg.svd(np.nan_to_num(above - mean)[:, varies] / spread[varies], compute_uv=False)
    n_free = np.sum(sizes**2) ** 2 / (np.sum(sizes**4) or 1)
    chance = np.prod(odds ** (n_free / max(varies.sum(), 1)))
    return bool(chance < (1e-4 if title is None else 2e-2))


def _totals_inside(table: Table, values: Floats) -> Iterator[str]:
    """Rows that are named like a total, or that are the sum of all others in most columns."""
    filled = np.nan_to_num(values)
    is_sum = np.isclose(2 * filled, filled.sum(axis=0), 1e-4, 0) & ((filled != 0).sum(axis=0) > 4)
    is_largest = np.abs(filled) == np.abs(filled).max(axis=0)
    is_total = (is_sum & is_largest).sum(axis=1) >= max(2, values.shape[1] / 2)
    for name in filterfalse(table.is_numeric, islice(table.cells, 3)):
        counts = Counter(words := table.texts(name))
        alone = (word for word, count in counts.items() if count == 1)
        totals = {*filter(_IS_TOTAL.fullmatch, alone), *filter(_IS_SUBTOTAL.fullmatch, counts)}
        if 0 < 2 * sum(counts[word] for word in totals) < len(words):
            is_total |= [word in totals for word in words]
    is_total[-1] &= table.last_row is None  # or its owner has said that the last row is data
    if len(lines := np.flatnonzero(is_total).tolist()):
        first = next(iter(table.cells.values()))
        yield (
            f"In {table.row_numbers(lines)} of {table.source} "
            f"({listed((first[line] for line in lines), 3)}) there seems to be a total or a mean "
            "of other rows. If so, delete it and plan again."
        )
