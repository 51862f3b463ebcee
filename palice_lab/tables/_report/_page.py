"""The page: how good the fit is, which rows are still to measure, and how they were chosen."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from html import escape
from importlib import resources
from pathlib import Path
from typing import TypeAlias

from .._notice import Notice
from .._outcome import Outcome
from .._record import Record
from .._sheets import LABEL, plural
from . import _figures, _on_outcomes
from ._flags import quoted
from ._html import escaped, grid, items, pairs
from ._on_goals import Line, search_lines
from ._paths import absolute_folders, without_folders
from ._sentences import Message, say
from ._summary import on_labels, spent, summary_of, warnings_of
from ._to_measure import rows_to_measure, sheet_name

_MOST_PASSING = 200  # rows that are listed
Wording: TypeAlias = Callable[[str], str]


def page(
    plan: Record,
    outcomes: Sequence[Outcome] = (),
    *,
    notes: Sequence[Notice] = (),
    files: Sequence[Path] = (),
    spell: Wording = str,
) -> str:
    """The report of a plan and, once there are labels, of its fit.

    `files` hold the results, and `spell` may rewrite each message.
    """
    said = [say(each) for each in notes]
    warnings = _warnings(plan, outcomes)
    folders = _folders(plan, [*said, *warnings])

    def worded(text: str) -> str:
        return without_folders(spell(text), folders)

    title = "Report of a fit" if outcomes else "Measurement plan"
    style = resources.files(__package__).joinpath("_page.css").read_text(encoding="utf-8")
    head = _head(plan, bool(outcomes), files)
    parts = [
        pairs((name, without_folders(text, folders)) for name, text in head),
        _box([*_dropped(plan), *map(worded, warnings)]),
        items(map(worded, said)),
        *(part for outcome in outcomes for part in _results(outcome, worded)),
        *rows_to_measure(plan),
        "<h2>Where the rows lie</h2>",
        _where(plan, outcomes),
        f"<h2>{'The last batch, as it was planned' if outcomes else 'The plan'}</h2>",
        pairs((name, worded(text)) for name, text in summary_of(plan)[1:]),
    ]
    main = "\n".join(filter(None, parts))
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="generator" content="palice-lab">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}</style>
</head>
<body><main>
<h1>{title}</h1>
{main}
</main></body>
</html>
"""


def _folders(plan: Record, messages: Sequence[Message]) -> list[str]:
    """Those that a text on the page may name by an absolute path."""
    candidates = plan.encoding.candidates
    of_columns = [column.note for column in candidates.columns if column.note]
    stored = [say(each) for each in (*plan.notes, *candidates.notes, *of_columns)]
    facts = [message.facts for message in (*messages, *stored)]
    target = plan.target.source if plan.target else ""
    return absolute_folders([facts, target])


def _warnings(plan: Record, outcomes: Sequence[Outcome]) -> list[Message]:
    warnings = list(warnings_of(plan))
    for outcome in outcomes:
        prefix = f"{outcome.name}: " if len(outcomes) > 1 else ""
        warnings += [say(each, prefix) for each in outcome._warnings]
    return warnings


def _dropped(plan: Record) -> Iterator[str]:
    count = plan.encoding.candidates.n_incomplete
    if count:
        yield (
            f"{plural(count, 'row')} of the table lacked a feature. They were dropped, and get no "
            "prediction."
        )


def _box(warnings: Sequence[str]) -> str:
    if not warnings:
        return ""
    return f'<section class="warnings"><h2>Warnings</h2>{items(warnings)}</section>'


def _where(plan: Record, outcomes: Sequence[Outcome]) -> str:
    """The rows of a batch that nobody has begun. Otherwise the measured ones, by what matters."""
    is_unbegun = 0 < len(plan.new_rows) == len(plan.account.pending[-1])
    leading = [] if is_unbegun or not outcomes else list(outcomes[0].importance.index)
    figures = grid(_figures.chosen_rows(plan, leading))
    count = len(plan.encoding.candidates.features)
    if count <= _figures.MAX_COLUMNS:
        return figures
    which = "that matter most" if leading else "spaced evenly through the table"
    return f"<p>Of the {count:,} features, these are {_figures.MAX_COLUMNS} {which}.</p>{figures}"


def _head(plan: Record, is_fit: bool, files: Sequence[Path]) -> Iterator[Line]:
    """What a reader of the paper alone must know."""
    candidates = plan.encoding.candidates
    folder = Path(plan.folder or ".")
    yield "table", f"{candidates.source}, with {plural(len(candidates.ids), 'candidate')}"
    yield "folder", folder.resolve().name
    yield "date", datetime.date.today().isoformat()
    if plan.account.counts["in"]:
        yield "labels", on_labels(plan)
        yield from spent(plan)
    if files:
        yield "results", ", ".join(path.name for path in files)
    yield from _what_next(plan, folder, is_fit)


def _what_next(plan: Record, folder: Path, is_fit: bool) -> Iterator[Line]:
    """Each command ends its line, so that it can be copied."""
    is_relative = not folder.anchor and ".." not in folder.parts
    name = quoted(folder if is_relative else folder.resolve().name)
    run = "run" if is_relative else "run, from the folder above this one"
    n_pending = plan.account.counts["pending"]
    if n_pending:
        places = [place for place, rows in enumerate(plan.account.pending) if len(rows)]
        sheets = " and ".join(sheet_name(plan, place) for place in places)
        fill = f"Measure the {plural(n_pending, 'row')} below, and fill in {sheets}."
        yield "next", f"{fill} Then {run}: palice-lab fit {name}"
    elif not is_fit:
        yield "next", f"Now {run}: palice-lab fit {name}"
    if is_fit:
        further = f"For another batch, {run}: palice-lab next {name} --budget N"
        yield "or" if n_pending else "next", further


def _results(outcome: Outcome, worded: Wording) -> Iterator[str]:
    figures = outcome._figures
    yield f"<h2>{'Results' if outcome.name == LABEL else escape(outcome.name)}</h2>"
    yield pairs(search_lines(figures, _MOST_PASSING))
    for heading, words in outcome.in_words().items():
        yield f"<p><strong>{heading}.</strong> {escaped(worded(words))}</p>"
    yield items(map(worded, outcome.notes))
    yield grid(_figures.of_outcome(outcome))
    yield "<h3>In figures</h3>"
    yield pairs((name, worded(text)) for name, text in _on_outcomes.figure_lines(figures))
    if outcome._plan.encoding.has_short_formula:
        yield "<h3>Coefficients</h3>"
        meaning = _on_outcomes.on_formula(figures, outcome.formula_error)
        if meaning:
            yield f"<p>These are {escaped(meaning)}.</p>"
        encoding = outcome._plan.encoding
        yield pairs(_on_outcomes.coefficient_texts(figures, outcome.coefficients, encoding))
