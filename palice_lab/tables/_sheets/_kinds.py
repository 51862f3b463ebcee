"""What a column is: numbers, dates, categories, or nothing to predict from."""

import re
from collections import Counter

import numpy as np

from ._cells import LABEL, UNNAMED, Cell, is_date, key, mostly, spelling
from ._column import Column, category_codes
from ._table import Table

MAX_CATEGORIES = 200
_FEW_CATEGORIES = 20  # so few need two rows each on average to be categories, and more need four
_ID_NAME = re.compile(r"(?:^|[\W_])(?:id|ID|Id)(?:$|[\W_])|[a-z](?:ID|Id)$")
# A name made of these alone counts things. "sample mass" and "Reynolds number" measure them.
_COUNTER_WORD = re.compile(
    "#|n|no|nr|num|number|index|idx|ix|i|rows?|rownames?|line|code|key|serial|counter|seq|sequence"
    "|order|std|sample|specimen|run|trial|test|exp|experiment|obs|observation|record|case|entry"
    "|item|unit|subject|patient|participant|animal|plant|plot|site|station|well|tube|vial|batch"
    "|lot|rep|repeat|replicate|accession|barcode|lfd|nummer|probe|numero"
)
# Under such a name even 1, 2, 3 is a sweep: a symbol, a unit, or a common quantity.
_QUANTITY = re.compile(
    r"^\w\w?$|[(\[/%°]|_(?:[numck]?[gmlskcv]|h|min|pp[mb]|pct|deg)$|\b(?:age|rate|size)|_(?:age|rate)"
    "|temp|time|hour|minute|second|day|week|month|year|duration|dos[ea]|conc|depth|height|length"
    "|width|thick|diam|radius|dist|angle|mass|weight|volume|press|speed|veloc|rpm|flow|volt|current"
    "|power|freq|load|force|strain|stress|level|percent|ratio|humid|salin|cycle|passage|atomic|carbon"
)
_WITH_SUFFIX = re.compile(r"([^\w\s]{0,3} ?)\d[\d.,]*( ?[^\d]{0,6})")
_UNIT = re.compile(
    r"[%°'\"€$£].*|[pnuµμmcdkMG]?(?:[gmlLMs]|mol|Pa|Hz)(?:/.*)?|[mk][VAWJN]|h|hrs?|min|sec|pp[mbt]"
    r"|rpm|bar|psi|ft|lbs?|oz|days?|wks?|yrs?"
)


def column_of(table: Table, name: str, *, is_asked: bool, fill_gaps: bool) -> Column:
    """Read a column as what most of its cells are. Unless asked for, a doubtful one is unused."""
    if not (sample := table.sample(name)):
        return unused(table, name, "it is empty")
    is_declared = name in table.categorical and (is_asked or len(sample) <= _FEW_CATEGORIES)
    is_numeric = table.is_numeric(name) or _are_quantities(sample, len(table.rows))
    if not is_asked and (doubt := _doubt(table, name, is_declared, is_numeric, fill_gaps)):
        return unused(table, name, f"{doubt} (`features=` can name it)")
    if not is_asked and is_numeric and not is_declared and key(name) == LABEL:
        raise ValueError(
            f"{table.source} has a column {name!r} already. Count its labels with "
            f"`measured={name!r}`, or leave it out with `exclude=[{name!r}]`."
        )
    if is_declared or (fill_gaps and len(sample) == 1):  # it varies only by being empty
        return category(table, name, keep_case=True, fill_gaps=fill_gaps)
    if mostly(is_date, sample):
        return Column(name, "date", table.dates(name), cells=table.texts(name))
    if table.is_time(name):
        return Column(name, "number", table.times(name), (), "Times, in hours.", table.texts(name))
    if is_numeric:
        return _numbers(table, name)
    keep_case = len({key(str(cell)) for cell in sample}) == 1
    return category(table, name, keep_case=keep_case, fill_gaps=fill_gaps)


def _doubt(table: Table, name: str, is_declared: bool, is_numeric: bool, fill_gaps: bool) -> str:
    """Why this column is probably no feature, or nothing."""
    sample = table.sample(name)
    if name.startswith(UNNAMED):
        return "it has no name"
    if _ID_NAME.search(name):
        return "its name says that it is an ID"
    if is_declared or table.is_time(name):
        return ""
    if mostly(is_date, sample):
        return "dates"
    if any(re.fullmatch(r"0\d+", str(cell)) for cell in sample):
        return "codes with leading zeros"
    if is_numeric:
        return "it counts the rows, like an ID" * _counts_rows(name, table.reading(name).values)
    words = table.texts(name)
    n_filled, kinds = len(words) - words.count(""), set(words) - {""}
    n_kinds = len(set(map(key, kinds)) if len(kinds) <= 10 * MAX_CATEGORIES else kinds)
    if n_kinds > MAX_CATEGORIES or n_filled < n_kinds * (2 if n_kinds <= _FEW_CATEGORIES else 4):
        return f"free text or IDs, with {n_kinds:,} different values"
    if 2 * n_filled < len(words) and not fill_gaps:
        return "it is mostly empty, like remarks. If empty means none, pass `fill_gaps=True`"
    return ""


def _all_differ(values: np.ndarray) -> bool:
    """Whether these are whole numbers, and each row has its own."""
    is_whole = len(values) >= 10 and (values == values.round()).all()
    return is_whole and len(np.unique(values)) == len(values)


def _counts_rows(name: str, values: np.ndarray) -> bool:
    if not _all_differ(values):
        return False
    is_dense = np.ptp(values) < 1.2 * len(values)
    if is_counter_name(name):  # a short name may as well be a symbol
        return bool(is_dense or len(name) > 2)
    return bool(is_dense and values.min() == 1 and not _QUANTITY.search(name.lower()))


def is_counter_name(name: str) -> bool:
    words = re.findall(r"[^\W\d_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    if not words or name == "N":
        return False
    return all(map(_COUNTER_WORD.fullmatch, words)) or words[-1] in ("no", "nr", "#")


def _are_quantities(sample: list[Cell], n_rows: int) -> bool:
    """Whether they are like 5 mg, <5 or $5, and not a few names like 2WD, 3rd or 4 door."""
    matches = [_WITH_SUFFIX.fullmatch(str(cell)) for cell in sample]
    parts = [(match[1].strip(), match[2].strip()) for match in matches if match and match[1] != "#"]
    have_unit = sum(bool(_UNIT.fullmatch(a) or _UNIT.fullmatch(b) or not a + b) for a, b in parts)
    if len(sample) <= min(_FEW_CATEGORIES, n_rows / 2):
        return have_unit == len(sample)
    commonest = max(Counter(parts).values(), default=0)  # perhaps a unit that we do not know
    return 2 * max(have_unit, commonest) > len(sample)


def _numbers(table: Table, name: str) -> Column:
    remedy = (
        f"Correct it, take the column as categories with `categorical=[{name!r}]`, or leave it "
        f"out with `exclude=[{name!r}]`."
    )
    values, cells = table.numbers(name, remedy), table.cells[name]
    note, exclude = table.guess(name), f"pass `exclude=[{name!r}]`."
    if re.search("(?i)date|day|datum", name) and not ((values < 25_000) | (values > 60_000)).any():
        note = f"If these are a spreadsheet's dates, and no feature, {exclude}"
    elif _all_differ(values):
        note = f"All differ: if it is an ID, {exclude}"
    types = {str} if table.is_text else {type(cell) for cell in cells if cell != ""}
    if types <= {int, float} and np.nanmax(np.abs(values)) < 2**53:
        return Column(name, "number", values, (), note)
    mark = table.reading(name).mark if types == {str} else None
    return Column(name, "number", values, (), note, table.texts(name), mark)


def unused(table: Table, name: str, reason: str) -> Column:
    return Column(name, "unused", np.array(table.texts(name), dtype=object), note=reason)


def category(table: Table, name: str, *, keep_case: bool, fill_gaps: bool) -> Column:
    """Each category goes by its commonest spelling. With `fill_gaps`, empty cells are one too."""
    words, form = table.texts(name), spelling if keep_case else key
    counts = Counter(words)
    spellings: dict[str, str] = {}
    for word, _ in counts.most_common():
        if word and not table.is_declared_missing(word):
            spellings.setdefault(form(word), word)
        elif fill_gaps:
            spellings[""] = ""
    if len(spellings) > MAX_CATEGORIES:
        raise ValueError(
            f"{table.source}: column {name!r} has {len(spellings):,} categories, above the limit "
            f"of {MAX_CATEGORIES}. Merge the rare ones, or do not make it a feature."
        )
    categories = tuple(sorted(spellings.values(), key=lambda word: (key(word), word)))
    cells = None if set(counts) <= {"", *categories} else words
    return Column(name, "category", category_codes(table, name, categories), categories, "", cells)
