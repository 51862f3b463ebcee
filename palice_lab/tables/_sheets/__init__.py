"""Between the user's files and the model: reading, checking, and writing sheets.

A message spells an option as Python does, between backticks: `exclude=['x']`, or
`read(..., decimal=',')`. The command turns these into its flags.
"""

from ._candidates import Candidates, candidates_of
from ._cells import LABEL, key, listed
from ._column import Column
from ._labels import Filled, join
from ._measurements import Labels, Measurements, as_labels
from ._progress import progress_bar
from ._read import Source, as_table, read
from ._sheet import sheet_csv, sheet_frame
from ._stored import candidates_as_json, candidates_from_json, require, stored_texts
from ._table import Table
from ._write import as_csv, refuse_existing, write

__all__ = [
    "LABEL",
    "Candidates",
    "Column",
    "Filled",
    "Labels",
    "Measurements",
    "Source",
    "Table",
    "as_csv",
    "as_labels",
    "as_table",
    "candidates_as_json",
    "candidates_from_json",
    "candidates_of",
    "join",
    "key",
    "listed",
    "progress_bar",
    "read",
    "refuse_existing",
    "require",
    "sheet_csv",
    "sheet_frame",
    "stored_texts",
    "write",
]
