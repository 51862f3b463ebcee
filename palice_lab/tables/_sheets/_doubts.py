"""Warnings about cells, each with its rows and its remedy."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher

import numpy as np

from ..._checks import Floats
from ._cells import joined, key, listed, plural, spelling, text
from ._column import Column
from ._slips import codes, slips
from ._table import Table

_AT_MOST = 6  # warnings of one kind
_NO_CATEGORY = re.compile(r"NA|(?i:#?n/a|nan|null|missing|#\w+[!?/].*)|\?+|-+|\.|-9{2,}")


def doubtful_cells(
    table: Table,
    columns: list[Column],
    kept: Sequence[Column],
    labels: dict[str, Floats],
    keep: np.ndarray,
    ids: Sequence[str] | None,
) -> Iterator[str]:
    numeric = {c.name: c.values for c in columns if c.kind in ("number", "date")} | labels
    numeric = {name: np.where(keep, values, np.nan) for name, values in numeric.items()}
    dates = [column.name for column in columns if column.kind == "date"]
    remedy = "Check it before you measure: a plan seeks out such rows."
    yield from doubtful_numbers(table, numeric, ids, remedy, dates=dates)
    guessed = [c.name for c in kept if c.kind == "number" and table.guesses_thousands(c.name)]
    if guessed:
        reading = table.reading(guessed[0])
        yield (
            f"{table.source} seems to separate thousands in {listed(guessed)}: "
            f"{table.guess(guessed[0])} If that is a decimal mark, retype it. If not, "
            f"`read(..., decimal={reading.mark!r})` says so."
        )
    for column in kept:
        if column.kind == "category":
            yield from _doubtful_categories(table, column, np.flatnonzero(keep))


def lost_labels(
    table: Table, labels: Floats, keep: np.ndarray, ids: Sequence[str] | None
) -> Iterator[str]:
    has_label = np.isfinite(labels).any(axis=1)
    if len(lost := np.flatnonzero(has_label & ~keep)):
        names = f" ({listed(ids[position] for position in lost.tolist())})" if ids else ""
        yield (
            f"The dropped rows held {len(lost):,} of your {has_label.sum():,} labels, which are "
            f"not used: {table.row_numbers(lost)}{names}. To use them, fill in their features, or "
            "leave the incomplete column out with `exclude=`."
        )


def doubtful_numbers(
    table: Table,
    columns: Mapping[str, Floats],
    ids: Sequence[str] | None,
    remedy: str,
    *,
    dates: Sequence[str] = (),
) -> list[str]:
    """Name the codes and the slips in these columns of the table. NaN marks a cell to pass over."""

    def where(positions: Sequence[int]) -> str:
        rows = table.row_numbers(positions)
        return f"{rows} ({listed(ids[i] for i in positions)})" if ids else rows

    coded: dict[float, dict[str, list[int]]] = defaultdict(dict)
    far: dict[tuple[int, ...], list[str]] = defaultdict(list)
    for name, values in columns.items():
        found = [] if name in dates else codes(values)
        for code in found:
            coded[code][name] = np.flatnonzero(values == code).tolist()
        usual = np.where(np.isin(values, found), np.nan, values) if found else values
        if len(positions := slips(usual)):
            far[tuple(positions.tolist())].append(name)
    of_codes, of_slips = [], []
    for code, lines_in in coded.items():
        places = [f"column {name!r}, {where(lines)}" for name, lines in lines_in.items()]
        of_codes.append(_about_code(table, text(code), "number", places))
    for lines, (name, *same) in far.items():
        cells, others = table.cells[name], columns[name].copy()
        others[list(lines)] = np.nan
        low, high = (_short(cells[int(end(others))]) for end in (np.nanargmin, np.nanargmax))
        of_slips.append(
            f"{table.source}, column {name!r}, {where(lines)}: "
            f"{joined([_short(cells[line]) for line in lines], 10)} "
            f"{'are' if lines[1:] else 'is'} far from the others, {low} to {high}."
            f"{f' The same holds in {listed(same, 5)}.' * bool(same)} {remedy}"
        )
    return _first(of_codes) + _first(of_slips)


def _about_code(table: Table, code: str, use: str, places: list[str]) -> str:
    more = f"; and {plural(len(places) - 4, 'more column')}" * (len(places) > 4)
    return (
        f"{code} looks like a code for a missing value, and is used as a {use}: {table.source}, "
        f"{'; '.join(places[:4])}{more}. If it is a code, pass `read(..., missing=[{code}])`."
    )


def _short(cell: object) -> str:
    return f"{cell:.6g}" if isinstance(cell, float) else str(cell)


def _first(warnings: list[str]) -> list[str]:
    if len(warnings) <= _AT_MOST + 1:
        return warnings
    return [*warnings[:_AT_MOST], f"There are {len(warnings) - _AT_MOST:,} more of that kind."]


def _doubtful_categories(table: Table, column: Column, positions: np.ndarray) -> Iterator[str]:
    """Spellings that were merged, slips, and words that may stand for no value."""
    name = column.name
    if column.cells is not None:
        groups = defaultdict(list)
        for word, count in Counter(column.cells).most_common():
            groups[key(word)].append((word, count))
        merged = [
            " and ".join(f"{listed([word])} ({count:,})" for word, count in group)
            for group in groups.values()
            if any(word not in column.categories for word, _ in group)
        ]
        if merged:
            differ_in_case = any(len({spelling(w) for w, _ in g}) > 1 for g in groups.values())
            remedy = f"pass `categorical=[{name!r}]`" if differ_in_case else "rename one"
            more = f"; and {len(merged) - 5} more" if len(merged) > 5 else ""
            yield (
                f"In column {name!r} these spellings are merged into one category: "
                f"{'; '.join(merged[:5])}{more}. To keep them apart, {remedy}."
            )
    counts = np.bincount(column.values, minlength=len(column.categories))
    common = [word for word, count in zip(column.categories, counts, strict=True) if count >= 4]
    for code, word in enumerate(column.categories):
        meant = [other for other in common if counts[code] == 1 and _is_typo(word, other)]
        is_level = word.startswith("-") and word.replace("-", "+") in column.categories
        if meant or (_NO_CATEGORY.fullmatch(word) and not is_level):
            where = f"column {name!r}, {table.row_numbers(positions[column.values == code])}"
            alone = f"{table.source}, {where}: {listed([word])} stands only here, as a category"
            typo = f"{alone} of its own. If it is {listed(meant[:1])}, correct it."
            yield typo if meant else _about_code(table, repr(word), "category", [where])


def _is_typo(word: str, meant: str) -> bool:
    """Whether a letter or two differ. Site 12 is no slip for site 11, nor type B for type A."""
    word, meant = key(word), key(meant)
    marks = [re.findall(r"\d+|\b\w\b", each) for each in (word, meant)]
    return marks[0] == marks[1] and SequenceMatcher(None, word, meant).ratio() >= 0.8
