"""Join a filled sheet to its plan: replicates, several outcomes, and what is doubtful in them."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..._checks import Floats, Indices
from ._candidates import RESULTS, Candidates, as_names
from ._cells import UNNAMED, is_number, key, listed, plural, text
from ._doubts import doubtful_numbers
from ._edits import checked
from ._ids import rows_of
from ._kinds import is_counter_name
from ._measurements import ERROR, VALUE, Measurements, as_labels, read_labels
from ._sheet import sheet_columns
from ._table import Table


@dataclass(frozen=True, eq=False)
class Filled:
    """What a filled sheet adds to its plan."""

    candidates: Candidates  # the plan's own, unless the sheet corrected them
    measurements: Measurements  # the earlier ones, then the new in the plan's order
    missing: Indices  # the wanted rows that have no label at all
    notes: tuple[str, ...]
    warnings: tuple[str, ...]


def join(
    candidates: Candidates,
    wanted: Sequence[int] | Indices,
    earlier: Measurements,
    sheet: Table,
    *,
    outcomes: Sequence[str] | str | None = None,
    allow_missing: bool = False,
    accept_edits: bool = False,
    standard_errors: Sequence[str] | str | None = None,
) -> Filled:
    """Read the labels of the `wanted` rows. The sheet may repeat the `earlier` measurements."""
    wanted, ids = np.asarray(wanted, dtype=np.intp), candidates.ids
    needs = f"A sheet needs the columns {listed([candidates.id_name, *earlier.outcomes])}."
    id_name, shown = (
        sheet.find(candidates.id_name, needs),
        sheet_columns(candidates, earlier.outcomes),
    )
    features = {sheet.get(name) for name, column in shown.items() if column.kind != "unused"}
    error_names = list(map(sheet.find, as_names(standard_errors)))
    written = {id_name, *map(sheet.get, shown), *error_names}
    columns, notes = _outcome_columns(
        sheet, as_names(outcomes), earlier, written, {id_name, *features}
    )
    if not any(columns.values()):
        sheet.find(earlier.outcomes[0], f"{needs} `outcomes=` can name others.")
    labels = read_labels(sheet, list(columns.values()))
    values: Floats = labels[..., VALUE]
    notes += filter(None, map(sheet.guess, filter(None, columns.values())))
    if error_names:
        labels[..., ERROR] = _standard_errors(sheet, error_names, labels[..., ERROR])
    planned = [*wanted.tolist(), *earlier.distinct_rows.tolist()]
    rows = rows_of(ids, planned, sheet, id_name, np.isfinite(values).sum(axis=1) > 0)
    candidates, corrections = checked(candidates, shown, sheet, rows, accept=accept_edits)

    known, warnings = _earlier_values(earlier, list(columns))
    _pass_over_known(
        sheet, ids, list(columns.values()), rows, values, earlier.rows, known[..., VALUE]
    )
    warnings += _doubtful_labels(sheet, id_name, list(columns.values()), rows, values)
    rank = {row: place for place, row in reversed(list(enumerate(planned)))}
    order = np.argsort([rank.get(row, -1) for row in rows.tolist()], kind="stable")
    new = Measurements.of_lines(list(columns), rows[order], labels[order])
    missing = wanted[~np.isin(wanted, new.rows)]
    if not len(new.rows) and not (allow_missing and np.isfinite(known[..., VALUE]).any()):
        raise _no_labels(sheet, list(filter(None, columns.values())), notes)
    if len(missing) and not allow_missing:
        raise ValueError(
            f"{sheet.source} lacks {len(missing)} of {len(wanted)} labels, for {id_name} "
            f"{listed((ids[row] for row in missing), 50)}. Fill them in, or go on with "
            "`allow_missing=True`: the fit is then less precise, and biased if they are missing "
            "because of their values."
        )

    labels = np.concatenate([known, new.labels])
    used = np.isfinite(labels).all(axis=2).sum(axis=0) > 0
    names = [name for name, is_used in zip(columns, used, strict=True) if is_used]
    every = Measurements.of_lines(names, np.concatenate([earlier.rows, new.rows]), labels[:, used])
    notes += _gaps(ids, new, names)
    warnings += _equal_labels(every)
    notes = [*sheet.notes, *notes, *corrections]
    return Filled(candidates, every, missing, tuple(notes), tuple(warnings))


def _outcome_columns(
    sheet: Table,
    asked: list[str],
    earlier: Measurements,
    written: Collection[str | None],
    inputs: Collection[str | None],
) -> tuple[dict[str, str | None], list[str]]:
    """For each outcome its column in the sheet, and notes on that choice."""
    planned = {name: sheet.get(name) for name in earlier.outcomes}
    if asked:
        names = {column: name for name, column in planned.items()}
        found = [sheet.find(name) for name in asked]
        if wrong := [name for name in found if name in inputs]:
            raise ValueError(f"{wrong[0]!r} is the ID or a feature. Leave it out of `outcomes=`.")
        return {names.get(column, column): column for column in found}, []
    added = [
        name
        for name in sheet.cells
        if name not in written
        and name not in planned.values()
        and key(name) not in RESULTS
        and any(map(is_number, sheet.sample(name)))
    ]
    chosen, notes = planned, []
    likely = [name for name in added if sheet.is_numeric(name) and not _is_bookkeeping(name)]
    has_labels = len(earlier.rows) or any(sheet.sample(name) for name in planned.values() if name)
    if likely and not has_labels:
        chosen = dict(zip(likely, likely, strict=True))
        notes.append(
            f"There are no labels in {listed(planned)}, so {listed(likely)} "
            f"{'are' if likely[1:] else 'is'} fitted. `outcomes=` can name others."
        )
    if others := [name for name in added if name not in chosen]:
        every = [*filter(None, chosen.values()), *others[:10]]
        notes.append(
            f"The numbers in {listed(others)} are not fitted. If they are outcomes too, pass "
            f"`outcomes={every!r}`. If they are replicates, give each a line with the same ID."
        )
    return chosen, notes


def _standard_errors(sheet: Table, names: list[str], typed: Floats) -> Floats:
    """Those in these columns, or else those that were typed beside the labels."""
    if len(names) != typed.shape[1]:
        raise ValueError(
            f"`standard_errors=` names {plural(len(names), 'column')}, but the sheet has "
            f"{plural(typed.shape[1], 'outcome')}. Name one for each, in their order."
        )
    errors = np.column_stack([sheet.numbers(name, are_labels=True) for name in names])
    for line, place in np.argwhere(errors < 0)[:1]:
        raise sheet.error(line, names[place], "a standard error cannot be negative. Correct it.")
    return np.where(np.isnan(errors), typed, errors)


def _is_bookkeeping(name: str) -> bool:
    return name.startswith(UNNAMED) or is_counter_name(name) or key(name) in ("date", "id")


def _earlier_values(earlier: Measurements, outcomes: list[str]) -> tuple[Floats, list[str]]:
    values, warnings = as_labels(np.full((len(earlier.rows), len(outcomes)), np.nan)), []
    for place, name in enumerate(earlier.outcomes):
        if name in outcomes:
            values[:, outcomes.index(name)] = earlier.labels[:, place]
        elif count := len(earlier.of(name).y):
            warnings.append(
                f"The plan holds {plural(count, 'earlier label')} of {name!r}, which `outcomes=` "
                "leaves out."
            )
    return values, warnings


def _pass_over_known(
    sheet: Table,
    ids: Sequence[str],
    names: list[str | None],
    rows: Indices,
    values: Floats,
    known_rows: Indices,
    known: Floats,
) -> None:
    """Blank the cells of `values` that only repeat an earlier label."""
    for row in np.intersect1d(rows, known_rows).tolist():
        for place, name in enumerate(names):
            lines = np.flatnonzero((rows == row) & np.isfinite(values[:, place])).tolist()
            before = known[(known_rows == row) & np.isfinite(known[:, place]), place]
            n_lines = len(lines)
            for label in before:
                same = [i for i in lines if np.isclose(values[i, place], label, 1e-9, 0)]
                if same:
                    values[same[0], place] = np.nan
                    lines.remove(same[0])
            if name and len(before) and 0 < len(lines) == n_lines:  # a repeat, or a correction?
                raise sheet.error(
                    lines[0],
                    name,
                    f"{ids[row]!r} was measured earlier as {text(before[0].item())}, not "
                    f"{values[lines[0], place]:g}. If it is a replicate, add a line with the "
                    "earlier label too. To change an earlier label, plan again with `measured=`.",
                )


def _doubtful_labels(
    sheet: Table, id_name: str, names: list[str | None], rows: Indices, values: Floats
) -> Iterator[str]:
    columns = {name: labels for name, labels in zip(names, values.T, strict=True) if name}
    words = sheet.texts(id_name)
    yield from doubtful_numbers(sheet, columns, words, "Check it.")
    lines = np.flatnonzero(np.isfinite(values).any(axis=1))
    counts = Counter((rows[line], values[line].tobytes()) for line in lines)
    twice = [line for line in lines if counts[rows[line], values[line].tobytes()] > 1]
    n_repeats = len(lines) - len(set(rows[lines]))
    if twice and len(lines) - len(counts) == n_repeats:  # no replicate differs from its first
        yield (
            f"The lines of {listed(dict.fromkeys(words[line] for line in twice))} stand more than "
            "once with the same labels, and count as replicates. If they are copies, delete them."
        )


def _no_labels(sheet: Table, names: list[str], notes: list[str]) -> ValueError:
    formulas = " If it holds formulas, open it in a spreadsheet and save it."
    return ValueError(
        f"{sheet.source} has no labels yet. Fill in its column {listed(names)}. If you saved it "
        f"under another name, pass that file as `labels=`.{formulas * ('.xls' in sheet.source)}"
        + "".join(f" {note}" for note in notes)
    )


def _gaps(ids: Sequence[str], new: Measurements, used: list[str]) -> Iterator[str]:
    for name in new.outcomes:
        if name not in used:
            yield f"There is no label of {name!r} yet, so it is not fitted."
        elif len(lacking := np.setdiff1d(new.rows, new.of(name).rows)):
            yield (
                f"There is no label of {name!r} for {listed(ids[row] for row in lacking)}. If they "
                "are missing because of their values, its fit is biased."
            )


def _equal_labels(measurements: Measurements) -> Iterator[str]:
    for name in measurements.outcomes:
        labels = measurements.of(name).y
        if len(labels) > 1 and np.ptp(labels) == 0:
            yield (
                f"In {name!r} all labels are equal, {text(labels[0].item())}, so the fit is flat "
                "and its intervals mean nothing. If they are formulas, open the file in a "
                "spreadsheet, let it calculate, and save it."
            )
