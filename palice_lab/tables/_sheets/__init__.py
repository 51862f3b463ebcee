"""Between the user's files and the model: reading, checking, and writing sheets."""

from ._candidates import RESULTS, Candidates, candidates_of
from ._cells import LABEL, as_names, joined, key, listed, plural, shortened
from ._column import Column, may_be_fractions
from ._edits import described, with_edits
from ._ids import rows_listed_in
from ._labels import Filled, is_listed, numbers_in, read_sheet, with_entries
from ._measurements import Measurements, OutcomeLabels, empty_labels, outcomes_in_percent
from ._memory import within_memory
from ._outcomes import find_columns, on_columns, outcomes_in_their_place, outcomes_named
from ._progress import progress_bar
from ._read import Sheets, Source, as_table, read
from ._sheet import sheet_csv, sheet_frame
from ._slips import sure_codes
from ._stored import candidates_as_json, candidates_from_json, require, stored_texts, with_nulls
from ._table import Table
from ._update import Typed, updated
from ._write import Obstacle, as_csv, free_path, is_free, write
