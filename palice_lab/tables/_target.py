"""The inputs at which predictions matter: marked rows of the table, or a second table."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from .._checks import Floats, Indices
from ._encoding import Encoding
from ._sheets import Source, as_table, key, listed


@dataclass(frozen=True, eq=False)
class Target:
    source: str  # its name in the summary
    values: dict[str, Floats]  # of each feature, as in a `Column`
    x: Floats
    warnings: tuple[str, ...] = ()

    @classmethod
    def of_rows(cls, encoding: Encoding, rows: Indices, source: str) -> "Target":
        if not len(rows):
            raise ValueError(f"The target is empty: no row is {source}. Mark at least one.")
        values = {column.name: column.values[rows] for column in encoding.candidates.features}
        return cls(source, values, encoding.x[rows])

    @classmethod
    def of_table(cls, encoding: Encoding, table: Source) -> "Target":
        whole = as_table(table, "target")
        table = whole.visible()[0]
        values, warnings = encoding.candidates.read(table)
        warnings += table.notes[len(whole.notes) :]  # the note on hidden rows, if there are any
        return cls(f"from {table.source}", values, encoding.inputs(values, table), tuple(warnings))


def marks_column(target: object, columns: Sequence[str]) -> str | None:
    """The column that `target` names, or None if it is a table."""
    if not isinstance(target, str):
        return None
    is_column, is_file = key(target) in map(key, columns), os.path.isfile(target)
    if is_column and is_file:
        raise ValueError(
            f"The target {target!r} is both a column and a file. Write ./{target} for the file, "
            "or rename it."
        )
    if not (is_column or is_file):
        raise ValueError(
            f"The target {target!r} is neither a file nor one of the columns {listed(columns, 30)}."
            " Name a second table, or a column that marks the rows where predictions matter."
        )
    return target if is_column else None
