"""plan.json, as docs/plan-format.md describes it. Every later release must read all versions."""

import json
import os
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .._checks import as_count, as_numbers, as_positive, as_rows, as_weights
from . import _sheets
from ._batches import Batch
from ._encoding import Encoding
from ._goals import goal_named
from ._migration import migrated
from ._options import with_goal
from ._record import Prices, Record, Target
from ._sheets import Measurements, require, stored_texts, with_nulls

FORMAT, VERSION = "palice-lab plan", 4
_PLAIN = ["method", "goal", "threshold", "about", "outcomes", "label_columns", "error_columns"]
_PLAIN += ["n_pending", "n_sheets"]
_VARIANCES = ("variance", "random_variance")
_READING = {"encoding", "decimal", "sheet", "missing", "header_row", "first_row", "last_row"}


def dumps(plan: Record, folder: Path) -> str:
    encoding, target = plan.encoding, plan.target
    model: dict[str, Any] = {"basis": "polynomial", "degree": encoding.degree}
    if encoding.degree is None:
        model = {"basis": "gaussian", "centers": encoding.centers, "width": encoding.width}
    aim = target and {name: getattr(target, name) for name in ("source", "warnings", "values")}
    fields = {
        "format": FORMAT,
        "version": VERSION,
        **{name: getattr(plan, name) for name in _PLAIN},
        **{name: None if (v := getattr(plan, name)) == np.inf else v for name in _VARIANCES},
        "model": model,
        "log": encoding.logged,
        "batch_notes": plan.notes,
        "batches": [_batch_as_json(b, folder, plan.is_own(b.sheet)) for b in plan.batches],
        "drawn": plan.drawn,
        "weighted": list(plan.weights),
        "weights": list(plan.weights.values()),
        "target": aim,
        "prices": plan.prices and vars(plan.prices),
        **_sheets.candidates_as_json(encoding.candidates),
    }
    # One field a line: the short ones at the top can be read by eye.
    as_json = partial(json.dumps, allow_nan=False, default=with_nulls)
    lines = (f'"{name}": {as_json(value)}' for name, value in fields.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _batch_as_json(batch: Batch, folder: Path, is_own: bool) -> dict[str, Any]:
    copy, sheet = Measurements.none() if is_own else batch.labels, None
    if batch.sheet:  # on Windows, no relative path leads to another drive
        path, home = batch.sheet.parent.resolve() / batch.sheet.name, folder.resolve()
        sheet = Path(os.path.relpath(path, home) if path.drive == home.drive else path).as_posix()
    names = ("rows", "reading", "corrected", "failed", "warnings")
    stored = {"outcomes": copy.outcomes, "rows": copy.rows, "labels": copy.labels}
    return {"sheet": sheet, **{name: getattr(batch, name) for name in names}, "copy": stored}


def read(path: Path) -> Record:
    try:
        data = json.loads(path.read_bytes())
        require(data["format"] == FORMAT, "it is not a plan")
        if (version := as_count(data["version"], "version")) <= VERSION:
            return _record(migrated(data, version), path.parent)
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).split(". ")[0]
        raise ValueError(f"{path} is damaged: {cause}. Restore it as it was written.") from None
    raise ValueError(f"{path} has format version {version}. Upgrade palice-lab to open it.")


def _record(data: dict[str, Any], folder: Path) -> Record:
    encoding = _encoding(data)
    n_rows, goal = len(encoding.candidates.ids), data["goal"]
    outcomes, columns = stored_texts(data["outcomes"], "outcomes"), data["label_columns"]
    require(0 < len(outcomes) == len(set(outcomes)), "the outcomes are not distinct names")
    require(data["batches"], "it has no batch")
    stored_texts(list(columns.values()), "label_columns")
    weighted = as_rows(data["weighted"], "weighted", n_rows).tolist()
    weights = data["weights"] and as_weights(data["weights"], "weights", len(weighted)).tolist()
    variance, random_variance = (
        np.inf if data[name] is None else as_positive(data[name], name) for name in _VARIANCES
    )
    plan = Record(
        method=goal_named(goal).method_for(*stored_texts([data["method"]], "method")),
        about=None if data["about"] is None else stored_texts([data["about"]], "about")[0],
        prices=data["prices"] and _prices(data["prices"], n_rows),
        encoding=encoding,
        target=data["target"] and _target(data["target"], encoding),
        outcomes=outcomes,
        label_columns=columns,
        error_columns=stored_texts(data["error_columns"], "error_columns"),
        batches=tuple(_batch(batch, folder, n_rows) for batch in data["batches"]),
        drawn=as_rows(data["drawn"], "drawn", n_rows),
        weights={row: weight for row, weight in zip(weighted, weights, strict=True) if weight != 1},
        variance=variance,
        random_variance=random_variance,
        n_pending=as_count(data["n_pending"], "n_pending", minimum=0),
        notes=stored_texts(data["batch_notes"], "batch_notes"),
        folder=folder,
        n_sheets=as_count(data["n_sheets"], "n_sheets", minimum=0),
    )
    return with_goal(plan, goal, data["threshold"], None)


def _prices(data: dict[str, Any], n_rows: int) -> Prices:
    limit = data["limit"] and as_positive(data["limit"], "the limit of the prices")
    values = np.array(data["values"], float).reshape(n_rows)
    return Prices(stored_texts([data["column"]], "prices")[0], limit, values)


def _encoding(data: dict[str, Any]) -> Encoding:
    candidates = _sheets.candidates_from_json(data)
    model, logged = data["model"], stored_texts(data["log"], "log")
    if model["basis"] == "gaussian":
        centers = tuple(as_rows(model["centers"], "centers", len(candidates.ids)).tolist())
        return Encoding(candidates, None, centers, as_positive(model["width"], "width"), logged)
    require(model["basis"] == "polynomial", "the basis is unknown")
    return Encoding(candidates, as_count(model["degree"], "degree"), logged=logged)


def _batch(data: dict[str, Any], folder: Path, n_rows: int) -> Batch:
    positions = partial(as_rows, name="a batch", n_pool=n_rows, may_repeat=True)
    outcomes = stored_texts(data["copy"]["outcomes"], "outcomes")
    rows = positions(data["copy"]["rows"])
    labels = np.array(data["copy"]["labels"], float).reshape(len(rows), len(outcomes), 3)
    as_numbers(labels[np.isfinite(labels[..., 0])], "labels")
    require(np.isfinite(labels[..., 0]).any(axis=1).all(), "a measurement has no value")
    require(data["reading"].keys() <= _READING, "an option of reading is unknown")
    return Batch(
        positions(data["rows"]),
        Measurements(outcomes, rows, labels),
        positions(data["failed"]),
        data["sheet"] and folder / data["sheet"],
        data["reading"],
        stored_texts(data["warnings"], "warnings"),
        positions(data["corrected"]),
    )


def _target(stored: dict[str, Any], encoding: Encoding) -> Target:
    values = {}
    for column in encoding.candidates.features:
        found = values[column.name] = np.array(stored["values"][column.name], float)
        is_known = column.kind != "category" or np.isin(found, range(len(column.categories))).all()
        require(is_known, "target has an unknown category")
    (source,), x = stored_texts([stored["source"]], "source"), encoding.inputs(values)
    require(len(x), "target is empty")
    return Target(source, values, x, stored_texts(stored["warnings"], "warnings"))
