"""The page. Whatever comes from the user's table is escaped, so it stays text."""

import datetime
import os
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape
from importlib import resources
from pathlib import Path

import numpy as np

from ..._display import html_table
from .._outcome import Outcome
from .._record import Record
from .._sheets import LABEL, plural
from .._summary import spent, summary_of, warnings_of
from . import _figures

_MOST_LISTED = 8  # features beside each row to measure
Spelling = Callable[[str], str]  # writes the options in a message as the reader would type them


def page(
    plan: Record,
    outcomes: Sequence[Outcome] = (),
    *,
    notes: Sequence[str] = (),
    files: Sequence[Path] = (),
    spell: Spelling = str,
) -> str:
    """The report of a plan and, once there are labels, of its fit. `files` hold the results."""
    title = "Report of a fit" if outcomes else "Measurement plan"
    style = resources.files(__package__).joinpath("_page.css").read_text(encoding="utf-8")
    main = "\n".join(part for outcome in outcomes for part in _results(outcome, spell))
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
{_pairs(_head(plan, bool(outcomes), files))}
{_warnings(plan, outcomes, spell)}
{_items(map(spell, notes))}
{main or _rows_to_measure(plan)}
<h2>Where the rows lie</h2>
{_where(plan, list(outcomes[0].importance.index) if outcomes else [])}
<h2>{"The last batch, as it was planned" if outcomes else "The plan"}</h2>
{_pairs((name, spell(text)) for name, text in summary_of(plan)[1:])}
</main></body>
</html>
"""


def _warnings(plan: Record, outcomes: Sequence[Outcome], spell: Spelling) -> str:
    warnings = list(warnings_of(plan))
    if count := plan.encoding.candidates.n_incomplete:
        dropped = f"{plural(count, 'row')} of the table lacked a feature."
        warnings.insert(0, f"{dropped} They were dropped, and get no prediction.")
    for outcome in outcomes:
        warnings += [f"{outcome.name}: " * (len(outcomes) > 1) + w for w in outcome.warnings]
    items = _items(map(spell, warnings))
    return items and f'<section class="warnings"><h2>Warnings</h2>{items}</section>'


def _where(plan: Record, leading: list[str]) -> str:
    count, most = len(plan.encoding.candidates.features), _figures.MAX_COLUMNS
    which = "that matter most" if leading else "spaced evenly through the table"
    some = f"<p>Of the {count:,} features, these are {most} {which}.</p>" * (count > most)
    return some + _grid(_figures.chosen_rows(plan, leading))


def _head(plan: Record, is_fit: bool, files: Sequence[Path]) -> Iterator[tuple[str, str]]:
    """What a reader of the paper alone must know."""
    candidates, folder = plan.encoding.candidates, shlex.quote(str(plan.folder))
    yield "table", f"{candidates.source}, with {plural(len(candidates.ids), 'candidate')}"
    yield "folder", os.path.abspath(str(plan.folder))
    yield "date", datetime.date.today().isoformat()
    if is_fit:
        read = [name for name, b in zip(plan.names, plan.batches, strict=True) if len(b.rows)]
        yield "labels", f"{plan.tally}, from {', '.join(read)}"
        yield from spent(plan)
        yield "results", ", ".join(path.name for path in files)
        again = f"When more labels are in: palice-lab fit {folder}. "
        further = f"For another batch: palice-lab next {folder} --budget N"
        yield "next", again + further if plan.tally.counts["pending"] else further
    elif sheet := plan.batches[-1].sheet:
        fill = f"Measure the {plural(len(plan.new_rows), 'row')} below, and fill in {sheet.name}."
        yield "next", f"{fill} Then run: palice-lab fit {folder}"
    else:
        yield "next", f"Run: palice-lab fit {folder}"


def _rows_to_measure(plan: Record) -> str:
    """With an empty cell for each outcome, to be filled in by hand."""
    candidates, rows = plan.encoding.candidates, np.sort(plan.new_rows)
    columns = [[candidates.id_name, *(candidates.ids[row] for row in rows)]]
    for column in candidates.features if len(candidates.features) <= _MOST_LISTED else []:
        columns.append([column.name, *column.typed(rows)])
    columns += [[name, *[""] * len(rows)] for name in plan.outcomes]
    table = html_table(list(zip(*columns, strict=True)))
    return f'<h2>The rows to measure</h2><div class="rows">{table}</div>' if len(rows) else ""


def _results(outcome: Outcome, spell: Spelling) -> Iterator[str]:
    yield f"<h2>{'Results' if outcome.name == LABEL else escape(outcome.name)}</h2>"
    first = outcome._answer.lines if outcome._answer.chance else []
    if first:  # the further batch has a paragraph
        yield _pairs(line for line in first if line[0] != "a further batch")
    for heading, words in outcome.in_words().items():
        yield f"<p><strong>{heading}.</strong> {escape(spell(words))}</p>"
    yield _items(map(spell, outcome.notes))
    yield _grid(_figures.of_outcome(outcome))
    yield "<h3>In figures</h3>"
    yield _pairs((name, spell(text)) for name, text in outcome.summary()[len(first) :])
    if outcome._plan.encoding.has_short_formula:
        yield "<h3>Coefficients</h3>"
        if outcome._on_formula:
            yield f"<p>These are {outcome._on_formula}.</p>"
        yield _pairs((str(name), f"{value:.6g}") for name, value in outcome.coefficients.items())


def _grid(figures: Iterable[str]) -> str:
    return f'<div class="figures">{"".join(figures)}</div>'


def _items(texts: Iterable[str]) -> str:
    items = "".join(f"<li>{escape(text)}</li>" for text in texts)
    return items and f"<ul>{items}</ul>"


def _pairs(pairs: Iterable[tuple[str, str]]) -> str:
    rows = (f'<tr><th scope="row">{escape(a)}</th><td>{escape(b)}</td></tr>' for a, b in pairs)
    return f'<table class="pairs">{"".join(rows)}</table>'
