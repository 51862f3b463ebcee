"""Sentences about a table as it was read: its cells, rows and columns.

A `file` is a bare name, since reports are shared. `row_numbers` are those that a spreadsheet shows.
"""

import re
from collections.abc import Sequence
from typing import TypeAlias

from ..._sheets._cells import joined, listed, numbered_rows, text
from ..._spelling import option, reading_option
from ._message import Words, sentence

Ids: TypeAlias = Sequence[str]


def _numbers(values: Sequence[float]) -> str:
    return joined([text(value) for value in values], 5)


def _place(file: str, column: str, row_numbers: list[int], rows: Ids) -> str:
    return f"{file}, column {column!r}, {numbered_rows(row_numbers, rows)}"


# How a file was read


@sentence
def rows_above_header(rows: Ids, file: str, header_row: int) -> Words:
    return Words(f"Row {header_row} of {file} is taken as the header, and those above are skipped.")


@sentence
def numbers_in_header(rows: Ids, file: str, header_row: int) -> Words:
    return Words(f"Row {header_row} of {file} is taken as the header, though it holds numbers.")


@sentence
def several_worksheets(rows: Ids, file: str, count: int, sheet: str) -> Words:
    return Words(
        f"{file} has {count} worksheets. We read sheet {sheet!r};",
        f"{reading_option(file, 'sheet')} picks another.",
    )


@sentence
def percentages(rows: Ids, file: str, columns: list[str]) -> Words:
    return Words(
        f"In {file}, the percentages in {listed(columns)} are read as they are shown: 62% is 62, "
        "and not 0.62."
    )


@sentence
def hidden_rows(rows: Ids, file: str, row_numbers: list[int]) -> Words:
    return Words(
        f"Hidden in {file}, and so not used: {numbered_rows(row_numbers)}.",
        "Unhide them if they count.",
    )


@sentence
def incomplete_rows(rows: Ids, row_numbers: list[int]) -> Words:
    return Words(f"Dropped for lack of a feature: {numbered_rows(row_numbers)}.")


# How a folder was written


@sentence
def folder_not_locked(rows: Ids, folder: str) -> Words:
    return Words(
        f"The drive that holds the folder {folder} cannot lock files, so commands will not wait "
        "for each other.",
        "Run one at a time in this folder.",
    )


@sentence
def result_changed(rows: Ids, file: str, new_file: str) -> Words:
    remedy = ""
    if file.startswith("predictions"):
        remedy = "Labels typed there are not read: they belong in a sheet."
    kept = f"{file} is yours, or you changed it, so it is kept as it is."
    return Words(f"{kept} The new one is {new_file}.", remedy)


@sentence
def result_in_use(rows: Ids, file: str, new_file: str) -> Words:
    return Words(
        f"{file} cannot be replaced, and is now out of date. The new one is {new_file}.",
        "If another program has it open, close it there before the next command.",
    )


# What to look at before measuring


@sentence
def labels_in_dropped_rows(rows: Ids, row_numbers: list[int], n_labels: int) -> Words:
    return Words(
        f"The dropped rows held {len(row_numbers):,} of your {n_labels:,} labels, which are not "
        f"used: {numbered_rows(row_numbers, rows)}.",
        "To use them, fill in their features, or leave the incomplete column out with "
        f"{option('exclude')}.",
    )


@sentence
def total_among_rows(rows: Ids, file: str, row_numbers: list[int], first_cells: list[str]) -> Words:
    return Words(
        f"In {numbered_rows(row_numbers)} of {file} ({listed(first_cells, 3)}) there seems to be a "
        "total or a mean of other rows.",
        "If so, delete it and plan again.",
    )


@sentence
def missing_value_code(
    rows: Ids, file: str, column: str, row_numbers: list[int], code: str | float
) -> Words:
    return Words(
        f"{code!r} looks like a code for a missing value: "
        f"{_place(file, column, row_numbers, rows)}.",
        f"If it is a code, pass {reading_option(file, missing=[code])}.",
    )


@sentence
def codes_count_as_gaps(rows: Ids, columns: list[str], codes: list[float]) -> Words:
    return Words(
        f"The model takes {_numbers(codes)} in {listed(columns)} for an empty cell, which stands "
        "at its column's mean.",
        "If it is a real value, change it slightly in the table, so that it looks like no code.",
    )


@sentence
def codes_are_left_out(rows: Ids, outcome: str, codes: list[float]) -> Words:
    return Words(
        f"The model leaves out {_numbers(codes)} in {outcome!r}, as no measurement: "
        f"{listed(rows)}.",
        f"Type 'lost' in its place, or if it is a real label, pass {option(trust_labels=True)}.",
    )


@sentence
def far_numbers(
    rows: Ids,
    file: str,
    column: str,
    row_numbers: list[int],
    cells: list[str],
    low: str,
    high: str,
    is_before_measuring: bool,
) -> Words:
    verb = "are" if len(cells) > 1 else "is"
    # A fit repeats the warnings of its plan, so this must read well after the measuring too.
    check_first = "Check it: a plan seeks out such rows, and they can tilt a fit."
    return Words(
        f"{_place(file, column, row_numbers, rows)}: {joined(cells, 10)} {verb} far from the "
        f"others, {low} to {high}.",
        check_first if is_before_measuring else "Check it.",
    )


@sentence
def more_doubtful_numbers(
    rows: Ids, file: str, columns: list[str], row_numbers: list[int], count: int
) -> Words:
    return Words(f"There are {count:,} more of that kind, in {listed(columns)}.")


@sentence
def guessed_thousands(
    rows: Ids, file: str, columns: list[str], row_numbers: list[int], cell: str, decimal: str
) -> Words:
    return Words(
        f"{file} seems to separate thousands in {listed(columns)}: {cell!r} is read as "
        f"{re.sub('[.,]', '', cell)}, by the decimal mark of the file's other numbers.",
        f"If that is a decimal mark, retype it. If not, {reading_option(file, decimal=decimal)} "
        "says so.",
    )


@sentence
def merged_spellings(
    rows: Ids,
    column: str,
    row_numbers: list[int],
    groups: list[dict[str, int]],
    differ_in_case: bool,
) -> Words:
    """Each group has the count of each of its spellings. The rows are those of the rarer ones."""
    lists = [
        " and ".join(f"{listed([word])} ({count:,})" for word, count in group.items())
        for group in groups
    ]
    remedy = f"pass {option(categorical=[column])}" if differ_in_case else "rename one"
    return Words(
        f"In column {column!r} these spellings are merged into one category: {joined(lists, 5)}.",
        f"To keep them apart, {remedy}.",
    )


@sentence
def misspelled_category(
    rows: Ids, file: str, column: str, row_numbers: list[int], category: str, meant: str
) -> Words:
    return Words(
        f"{_place(file, column, row_numbers, rows)}: {listed([category])} stands only here, as a "
        "category of its own.",
        f"If it is {listed([meant])}, correct it.",
    )


# Why a column is not used. These follow "not used:" in a summary


def _unless_asked(reason: str) -> Words:
    return Words(reason, f"({option('features')} can name it)")


@sentence
def column_left_out(rows: Ids) -> Words:
    return Words("you left it out")


@sentence
def column_marks_target(rows: Ids) -> Words:
    return Words("it marks the target")


@sentence
def column_empty(rows: Ids) -> Words:
    return Words("it is empty")


@sentence
def column_constant(rows: Ids) -> Words:
    return Words("it never varies")


@sentence
def column_hidden(rows: Ids) -> Words:
    return _unless_asked("it is hidden")


@sentence
def column_unnamed(rows: Ids) -> Words:
    return _unless_asked("it has no name")


@sentence
def column_named_like_id(rows: Ids) -> Words:
    return _unless_asked("its name says that it is an ID")


@sentence
def column_of_dates(rows: Ids) -> Words:
    return _unless_asked("dates")


@sentence
def column_of_codes(rows: Ids) -> Words:
    return _unless_asked("codes with leading zeros")


@sentence
def column_counts_rows(rows: Ids) -> Words:
    return _unless_asked("it counts the rows, like an ID")


@sentence
def column_of_free_text(rows: Ids, n_values: int) -> Words:
    return _unless_asked(f"free text or IDs, with {n_values:,} different values")


@sentence
def column_mostly_empty(rows: Ids) -> Words:
    fill = option(fill_gaps=True)
    return _unless_asked(f"it is mostly empty, like remarks. If empty means none, pass {fill}")


# What was guessed about a feature


@sentence
def column_of_times(rows: Ids) -> Words:
    return Words("Times, in hours.")


@sentence
def column_of_ratios(rows: Ids) -> Words:
    return Words("Taken for ratios.", "If they are durations, give them as hours.")


@sentence
def column_like_dates(rows: Ids, column: str) -> Words:
    return Words(
        "If these are a spreadsheet's dates, and no feature,",
        f"leave it out with {option(exclude=[column])}.",
    )


@sentence
def column_like_id(rows: Ids, column: str) -> Words:
    return Words("All differ:", f"if it is an ID, leave it out with {option(exclude=[column])}.")


@sentence
def unusual_categories(rows: Ids, alone: list[str], differ_in_case: bool) -> Words:
    findings = []
    if alone:
        findings.append(f"In one row only, perhaps mistyped: {listed(alone, 5)}.")
    if differ_in_case:
        findings.append("Spellings that differ in letter case are kept apart.")
    return Words(" ".join(findings))
