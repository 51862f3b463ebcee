"""`palice-lab plan` and `palice-lab fit`."""

import argparse
import warnings
from pathlib import Path
from typing import Any

from .._checks import as_count
from .._display import print_safely
from ..pool import METHODS
from ._reading import Files, add_file_options

# The options of `plan` that describe the table and the model, which a top-up inherits.
_INHERITED = (
    "id",
    "features",
    "exclude",
    "categorical",
    "log",
    "measured",
    "drop_incomplete",
    "degree",
    "gaussians",
)
_OF_THE_SHEET = ("allow_missing", "accept_edits", "standard_errors")
_SHEET = "to_label.csv"
_COLUMNS: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "COL"}


def register(commands: argparse._SubParsersAction) -> None:
    plan = commands.add_parser(
        "plan",
        help="choose which rows of your table to measure",
        description="Choose N rows of TABLE. Write them to DIR/to_label.csv, the plan to "
        "DIR/plan.json, and a report to DIR/report.html. No file is ever overwritten.",
    )
    add = plan.add_argument
    add(
        "table",
        type=Path,
        metavar="TABLE",
        help="a CSV, TSV or xlsx file; or the folder of an earlier plan, to top it up",
    )
    add("--budget", type=int, required=True, metavar="N", help="how many rows to choose")
    add("--out", type=Path, required=True, metavar="DIR", help="the folder to write")
    add(
        "--goal",
        choices=["predict", "mean"],
        help="a prediction for each row (default), or also the mean of all rows with an interval",
    )
    add(
        "--target",
        metavar="TABLE|COL",
        help="where predictions matter: a second table, or a column that marks rows with 1 or x",
    )
    add("--method", metavar="NAME", help=f"{', '.join(METHODS)} (default: kernel_eisd)")
    add("--seed", type=int, default=0, metavar="S", help="default: 0")

    add = plan.add_argument_group("columns").add_argument
    add("--id", metavar="COL", help="the column of IDs (default: row numbers, from 1)")
    add("--features", **_COLUMNS, help="predict from these (default: all numbers and categories)")
    add("--exclude", **_COLUMNS, help="never predict from these, such as the outcome")
    add("--categorical", **_COLUMNS, help="features that are categories, whatever they look like")
    add("--log", **_COLUMNS, help="features to take in logarithms, such as doses")
    add(
        "--measured",
        action="append",
        metavar="COL",
        help="the labels that you have so far, empty elsewhere; repeat it for several outcomes",
    )
    add("--outcomes", **_COLUMNS, help="what you will measure, if not just one 'label'")
    add(
        "--drop-incomplete", action="store_true", default=None, help="drop rows that lack a feature"
    )

    add = plan.add_argument_group("model; for kernel_eisd, its trend").add_argument
    add("--degree", type=int, metavar="D", help="of a polynomial in the numbers (default: 1)")
    add("--gaussians", type=int, metavar="T", help="use T Gaussians in place of a polynomial")
    _add_sheet_options(plan.add_argument_group("top-up"))
    add_file_options(plan, "labels", "target")
    plan.set_defaults(run=_plan)

    fit = commands.add_parser(
        "fit",
        help="fit the labels that you measured, and predict every row",
        description="Read the labels in DIR/to_label.csv, and write DIR/predictions.csv and "
        "DIR/report.html. For a replicate, repeat its row.",
    )
    add = fit.add_argument
    add("folder", type=Path, metavar="DIR", help="the folder that `plan` wrote")
    _add_sheet_options(fit)
    add("--outcomes", **_COLUMNS, help="the columns to fit (default: those that the plan names)")
    add(
        "--predict",
        type=Path,
        metavar="TABLE",
        help="also predict this table, into DIR/predictions_NAME.csv",
    )
    add(
        "--bounds",
        nargs=2,
        type=_bound,
        metavar=("LOW", "HIGH"),
        help="what a label can be, such as 0 100; none lifts a bound (default: as labels imply)",
    )
    add("--trust-labels", action="store_true", help="count in full the labels that look like slips")
    add(
        "--width",
        type=float,
        metavar="W",
        help="for a mean: say how many labels would give an interval W wide, from end to end",
    )
    add_file_options(fit, "labels", "predict")
    fit.set_defaults(run=_fit)


def _add_sheet_options(group: argparse._ActionsContainer) -> None:
    add = group.add_argument
    add(
        "--labels",
        type=Path,
        metavar="FILE",
        help="the filled sheet (default: the plan's to_label.csv)",
    )
    add("--allow-missing", action="store_true", help="go on although some labels are missing")
    add("--accept-edits", action="store_true", help="use features that the sheet corrects")
    add(
        "--standard-errors",
        **_COLUMNS,
        help="the labels' standard errors: a column for each outcome",
    )


def _bound(text: str) -> float | None:
    return None if text.lower() == "none" else float(text)


def _given(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def _plan(arguments: argparse.Namespace) -> None:
    from .. import tables

    tables.Plan.check_folder(arguments.out)
    inherited = _given(arguments, *_INHERITED)
    options = _given(arguments, "budget", "goal", "target", "method", "outcomes")
    options["rng"] = as_count(arguments.seed, "--seed", minimum=0)
    with Files(arguments) as files:
        if arguments.target and Path(arguments.target).is_file():
            options["target"] = files.read(Path(arguments.target), "target")
        if arguments.table.is_dir():
            earlier = tables.load(arguments.table)
            if inherited:
                option = next(iter(inherited)).replace("_", "-")
                raise ValueError(
                    f"A top-up keeps its plan's columns and model. Leave out --{option}."
                )
            options |= _given(arguments, *_OF_THE_SHEET)
            plan = tables.top_up(earlier, files.sheet(arguments.table / _SHEET), **options)
        elif any(_given(arguments, "labels", *_OF_THE_SHEET).values()):
            raise ValueError(
                "--labels, --standard-errors, --allow-missing and --accept-edits are for a top-up: "
                "pass the earlier plan's folder as TABLE. For labels in a column of the table, use "
                "--measured."
            )
        else:
            plan = tables.plan(files.read(arguments.table), **inherited, **options)
        written = plan.save(arguments.out, wording=files.as_flags)
        outcomes = plan.outcomes
        print_safely(
            f"{files.as_flags(str(plan))}\n\nWrote {_and(written)}.\n"
            f"Fill in the column{'s' * (len(outcomes) > 1)} {_and(list(map(repr, outcomes)))}, "
            f"then run: palice-lab fit {arguments.out}"
        )


def _fit(arguments: argparse.Namespace) -> None:
    from .. import tables

    folder, new = arguments.folder, arguments.predict
    options = _given(arguments, "outcomes", "bounds", "trust_labels", "width", *_OF_THE_SHEET)
    with Files(arguments) as files:
        fit = tables.fit(tables.load(folder), files.sheet(folder / _SHEET), **options)
        with warnings.catch_warnings(record=True, action="always", category=UserWarning) as doubts:
            also = {}
            if new:
                also[f"predictions_{new.stem}.csv"] = fit.predict(files.read(new, "predict"))
        for path in (folder / name for name in ("predictions.csv", "coefficients.csv", *also)):
            if path.exists() and any(map(path.samefile, filter(None, (arguments.labels, new)))):
                raise ValueError(f"{path} is an input, and would be overwritten. Rename it.")
        summary = "\n".join([str(fit), *(f"warning on {new}: {one.message}" for one in doubts)])
        written = fit.save(folder, also=also, wording=files.as_flags)
        print_safely(f"{files.as_flags(summary)}\n\nWrote {_and(written)}.")


def _and(items: list[Any]) -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last
