"""The candidates: the rows of a table, and which of its columns are features."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, groupby, product
from typing import NamedTuple

import numpy as np

from ..._checks import Floats, Indices
from ._cells import LABEL, as_names, key, listed, plural
from ._column import Column
from ._doubts import doubtful_categories, doubtful_numbers, guessed_thousands
from ._kinds import category, column_of, unused
from ._measurements import VALUE, Measurements, read_labels
from ._progress import progress_bar
from ._stray_rows import check_rows
from ._table import Table
from ._values import LARGEST

RESULTS = ("prediction", "lower", "upper")  # columns that we write: the first parts of a `Forecast`
CHECK_FIRST = "Check it before you measure: a plan seeks out such rows."
_MANY_COLUMNS = 30  # a summary folds its runs of like columns from here on
_YES, _NO = ["1", "x", "yes", "y", "true"], ["", "0", "no", "n", "false"]


@dataclass(frozen=True, eq=False)
class Candidates:
    id_column: str | None  # None if the IDs are row numbers
    ids: tuple[str, ...]
    columns: tuple[Column, ...]
    n_incomplete: int = 0
    notes: tuple[str, ...] = ()  # what was skipped, dropped or guessed
    warnings: tuple[str, ...] = ()  # what to look at before measuring
    source: str = "the table"  # its name, without the folder

    @property
    def id_name(self) -> str:
        return self.id_column or "row"

    def id_values(self) -> np.ndarray:
        """The IDs for a DataFrame: text, or whole numbers if they are row numbers."""
        return np.array(self.ids, dtype=object).astype(object if self.id_column else int)

    @property
    def features(self) -> list[Column]:
        return [column for column in self.columns if column.kind != "unused"]

    def summary(self) -> list[tuple[str, str]]:
        """What became of the rows and of each column. The warnings are not among these lines."""
        ids = f"column {self.id_column}" if self.id_column else "row numbers, from 1"
        dropped = [("dropped as incomplete", plural(self.n_incomplete, "row"))]
        notes = [("note", note) for note in self.notes]
        return [*dropped[: self.n_incomplete], ("IDs", ids), *self._column_lines(), *notes]

    def _column_lines(self) -> Iterator[tuple[str, str]]:
        for (kind, note), group in groupby(self.columns, lambda column: (column.kind, column.note)):
            run = list(group)
            if len(self.columns) <= _MANY_COLUMNS or len(run) < 4 or kind in ("category", "date"):
                yield from ((f"column {column.name}", str(column)) for column in run)
                continue
            what = f"not used: {note}"
            if kind == "number":
                low, high = np.nanmin(values := [c.values for c in run]), np.nanmax(values)
                what = f"numbers, {low:.6g} to {high:.6g}{'. ' * bool(note)}{note}"
            yield f"columns {run[0].name} to {run[-1].name}", f"{len(run):,} columns, {what}"

    def read(self, table: Table) -> tuple[dict[str, Floats], list[str]]:
        """The features' values in another table, and what is doubtful about them."""
        names = {c.name: table.find(c.name, "The model needs it.") for c in self.features}
        warnings = check_rows(table, names.values())
        values = {column.name: column.read(table) for column in self.features}
        for column in self.features:
            if not column.has_gaps and len(lines := np.flatnonzero(np.isnan(values[column.name]))):
                problem = "it has no value, and the plan's table had one in every row."
                problem += " Fill it in, or delete the row."
                raise table.error(lines[0], names[column.name], problem)
        numeric = {names[c.name]: values[c.name] for c in self.features if c.kind == "number"}
        return values, warnings + doubtful_numbers(table, numeric, None, "Check it.")


class Found(NamedTuple):
    candidates: Candidates
    measurements: Measurements  # the labels that the table holds
    failed: Indices
    label_columns: dict[str, str | None]  # the table's column for each outcome
    marked: Indices | None


def candidates_of(
    table: Table,
    *,
    id: str | None = None,
    features: Sequence[str] | None = None,
    exclude: Sequence[str] = (),
    categorical: Sequence[str] = (),
    measured: Sequence[str] | str | None = None,
    outcomes: Sequence[str] | str | None = (),
    marked: str | None = None,
    drop_incomplete: bool = False,
    fill_gaps: bool = False,
) -> Found:
    """Give each column its role, and check the cells. The options are those of `plan`."""
    id, marked = (None if name is None else table.find(name) for name in (id, marked))
    asked, excluded, forced = (
        set(map(table.find, as_names(names))) for names in (features, exclude, categorical)
    )
    sources = _label_columns(table, as_names(measured), as_names(outcomes), excluded)
    _check_roles(id, [*sources.values(), *excluded, *(asked | forced)], list(sources))
    others = [name for name in table.cells if name != id and name not in sources.values()]
    hidden = table.hidden_columns - asked - forced
    chosen = asked | forced if features is not None else set(others) - excluded - hidden - {marked}
    in_order = [name for name in others if name in chosen]
    table, ids, warnings = candidate_rows(table, id, in_order, sources.values())
    labels, failed = read_labels(table, sources.values())

    columns = []
    for name in progress_bar("checking columns", len(ids), others):
        if name in forced:
            columns.append(category(table, name, keep_case=True, fill_gaps=fill_gaps))
        elif name in chosen:
            columns.append(column_of(table, name, is_asked=name in asked, fill_gaps=fill_gaps))
        elif name in hidden:  # nor does the sheet show it
            note = "it is hidden (`features=` can name it)"
            columns.append(Column(name, "unused", np.full(len(ids), "", object), note=note))
        else:
            reason = "it marks the target" if name == marked else "you left it out"
            columns.append(unused(table, name, reason))
    warnings += guessed_thousands(table, columns)

    keep, notes = complete_rows(table, columns, drop_incomplete, fill_gaps), table.notes
    if not keep.any():
        raise ValueError(f"Every row of {table.source} lacks a feature. Use fewer features.")
    if not keep.all():
        notes += (f"Dropped for lack of a feature: {table.row_numbers(np.flatnonzero(~keep))}.",)
        warnings += _lost_labels(table, labels, keep, ids if id else None)
        table, ids, labels = table.where(np.flatnonzero(keep)), [*compress(ids, keep)], labels[keep]
        columns = [column.where(keep) for column in columns]
    kept = tuple(map(_as_it_varies, columns))
    if all(column.kind == "unused" for column in kept):
        reasons = "; ".join(f"{column.name!r}: {column.note}" for column in kept[:8])
        raise ValueError(f"{table.source} has no column to use as a feature. {reasons}")

    numeric = {column.name: column.values for column in kept if column.kind in ("number", "date")}
    numeric |= {name: labels[:, i, VALUE] for i, name in enumerate(sources.values()) if name}
    warnings += doubtful_numbers(table, numeric, ids if id else None, CHECK_FIRST)
    warnings += (w for c in kept if c.kind == "category" for w in doubtful_categories(table, c))
    source = table.path.name if table.path else "a DataFrame"
    return Found(
        Candidates(id, tuple(ids), kept, int((~keep).sum()), notes, tuple(warnings), source),
        Measurements.of_lines(list(sources), np.arange(len(ids)), labels),
        np.flatnonzero(failed[keep]),
        sources,
        None if marked is None else _marked_rows(table, marked),
    )


def _lost_labels(table: Table, labels: Floats, keep: np.ndarray, ids: list | None) -> Iterator[str]:
    has_label = np.isfinite(labels[..., VALUE]).any(axis=1)
    if len(lost := np.flatnonzero(has_label & ~keep)):
        yield (
            f"The dropped rows held {len(lost):,} of your {has_label.sum():,} labels, which are "
            f"not used: {table.row_numbers(lost, ids)}. To use them, fill in their features, or "
            "leave the incomplete column out with `exclude=`."
        )


def candidate_rows(
    table: Table, id: str | None, features: Iterable[str], label_columns: Iterable[str | None]
) -> tuple[Table, list[str], list[str]]:
    """The rows that are not hidden, their IDs or else their numbers, and warnings of stray rows."""
    shown, positions = table.visible()
    hidden = np.delete(np.arange(len(table.rows)), positions)
    for name, line in product(filter(None, label_columns), hidden.tolist()):
        if table.cells[name][line] != "":
            problem = "the row is hidden, and holds a label. Unhide it to use it, or delete it."
            raise table.error(line, name, problem)
    warnings = check_rows(shown, features)
    return shown, shown.ids(id) if id else list(map(str, (positions + 1).tolist())), warnings


def _label_columns(
    table: Table, measured: list[str], outcomes: list[str], excluded: set[str]
) -> dict[str, str | None]:
    """For each outcome, the table's column that holds its labels so far."""
    measured = list(map(table.find, measured))
    outcomes = [" ".join(name.split()) for name in outcomes]
    if not all(outcomes) or len(set(map(key, outcomes))) < len(outcomes):
        raise ValueError(f"`outcomes=` is {listed(outcomes)}. Give each a name of its own.")
    if len(measured) <= 1 and len(outcomes) <= 1 and not (outcomes and table.get(outcomes[0])):
        return {outcomes[0] if outcomes else LABEL: measured[0] if measured else None}
    sources = {name: table.get(name) for name in outcomes or measured}
    if strays := [name for name in measured if name not in sources.values()]:
        raise ValueError(
            f"`measured=` names {listed(strays)}, and `outcomes=` does not. Give an outcome the "
            "name of the column that holds its labels."
        )
    hidden = excluded.difference(measured)
    return {name: None if column in hidden else column for name, column in sources.items()}


def _check_roles(id: str | None, others: list[str | None], outcomes: list[str]) -> None:
    if twice := [name for name, count in Counter([id, *others]).items() if name and count > 1]:
        raise ValueError(
            f"{twice[0]!r} is named twice among `id=`, `measured=`, `outcomes=`, `exclude=` and "
            "the features. Give it one role."
        )
    taken = [id] if id and key(id) in (LABEL, *RESULTS) else []
    if taken := taken + [name for name in outcomes if key(name) in (key(id or "row"), *RESULTS)]:
        raise ValueError(f"The files that we write have their own column {taken[0]!r}. Rename it.")


def complete_rows(table: Table, columns: Sequence[Column], drop: bool, fill: bool) -> np.ndarray:
    """Which rows are kept. A gap in a feature is an error, unless it is to be dropped or filled."""
    if drop and fill:
        raise ValueError("Both `drop_incomplete=True` and `fill_gaps=True` are given. Pass one.")
    keep = np.ones(len(table.rows), dtype=bool)
    for column in (column for column in columns if column.kind != "unused" and not fill):
        empty, name = np.isnan(column.values), column.name
        keep &= ~empty
        if empty.any() and not drop:
            hint = f" If it holds labels, pass `measured={name!r}`." * (column.kind == "number")
            first = int(np.argmax(empty))
            if first > len(empty) / 2 and empty[first:].all() and empty.sum() < 5:
                hint = f" If the data end above it: `read(..., last_row={table.rows[first - 1]})`."
            problem = (
                f"it has no value ({empty.sum():,} of {len(empty):,} rows have none). Fill it in, "
                "keep such rows with `fill_gaps=True`, skip them with `drop_incomplete=True`, or "
                f"leave the column out with `exclude=[{name!r}]`.{hint}"
            )
            raise table.error(first, name, problem)
    return keep


def _as_it_varies(column: Column) -> Column:
    """Unused if it is constant, and without the categories whose rows were all dropped."""
    if column.kind == "unused":
        return column
    if not np.fmax.reduce(column.values) - np.fmin.reduce(column.values) >= 1 / LARGEST:
        words = np.array(column.typed(np.arange(len(column.values))), dtype=object)
        return Column(column.name, "unused", words, note="it never varies")
    if column.kind != "category":
        return column
    present, codes, counts = np.unique(column.values, return_inverse=True, return_counts=True)
    names = tuple(column.categories[int(code)] for code in present)
    alone = list(filter(None, compress(names, counts == 1)))
    note = f"In one row only, perhaps mistyped: {listed(alone, 5)}." if alone else ""
    if len(set(map(key, names))) < len(names):
        note += " Spellings that differ in letter case are kept apart."
    return replace(column, values=codes, categories=names, note=note.strip())


def _marked_rows(table: Table, name: str) -> Indices:
    words = table.texts(name)
    marks = np.array([key(word.removesuffix(".0")) for word in words])
    remedy = "Mark the target rows with 1, x or yes, and leave the others empty."
    for line in np.flatnonzero(~np.isin(marks, _YES + _NO))[:1]:
        raise table.error(line, name, f"{listed([words[line]])} is no mark. {remedy}")
    if not len(rows := np.flatnonzero(np.isin(marks, _YES))):
        raise ValueError(f"{table.source}: column {name!r} marks no candidate. {remedy}")
    return rows
