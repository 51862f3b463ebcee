"""plan.json, as docs/plan-format.md describes it. Every later release must read all versions."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from .. import pool
from .._checks import as_count, as_numbers, as_positive, as_rows, as_weights
from ._encoding import Encoding
from ._record import KERNEL, MEAN, PREDICT, SPREAD, Record
from ._sheets import (
    LABEL,
    Candidates,
    Measurements,
    as_labels,
    candidates_as_json,
    candidates_from_json,
    require,
    stored_texts,
)
from ._target import Target

FORMAT, VERSION = "palice-lab plan", 3


def dumps(plan: Record) -> str:
    """In the first version that can say it all, so an earlier release opens what it can fit."""
    encoding, added = plan.encoding, _added_since_version_1(plan)
    model: dict[str, Any] = {"basis": "polynomial", "degree": encoding.degree}
    if encoding.degree is None:
        model = {"basis": "gaussian", "centers": encoding.centers, "width": encoding.width}
    remarks = {"batch_notes": plan.notes, "batch_warnings": plan.sheet_warnings}
    table = candidates_as_json(encoding.candidates)
    is_old = plan.method != KERNEL and all("values" in column for column in table["columns"])
    fields = {
        "format": FORMAT,
        "version": 3 if _has_doubts(plan.earlier) else 1 if is_old and not added else 2,
        "method": plan.method,
        "model": model,
        "variance": _finite_or_none(plan.variance),
        "random_variance": _finite_or_none(plan.random_variance),
        "rows": plan.rows,
        "weights": plan.weights,
        "labels": [] if "measurements" in added else plan.earlier.values[:, 0],
        "unavailable": plan.unavailable,
        **added,
        **{name: texts for name, texts in remarks.items() if texts},
        **table,
    }
    # One field a line: the short ones at the top can be read by eye.
    lines = (
        f'"{name}": {json.dumps(value, allow_nan=False, default=np.ndarray.tolist)}'
        for name, value in fields.items()
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _added_since_version_1(plan: Record) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    earlier, target = plan.earlier, plan.target
    if plan.goal == MEAN:
        fields |= {"goal": MEAN, "n_known": plan.n_known}
    if plan.encoding.logged:
        fields["log"] = plan.encoding.logged
    if (
        earlier.outcomes != (LABEL,)
        or len(earlier.rows) > len(plan.earlier_rows)
        or _has_doubts(earlier)
    ):
        fields["measurements"] = {
            "outcomes": earlier.outcomes,
            "rows": earlier.rows,
            "values": [list(map(_finite_or_none, line)) for line in earlier.values.tolist()],
        }
    if _has_doubts(earlier):
        fields["measurements"]["errors_and_sides"] = earlier.labels[..., 1:]
    if target:
        fields["target"] = {
            "source": target.source,
            "warnings": target.warnings,
            "values": target.values,
        }
    return fields


def _has_doubts(measurements: Measurements) -> bool:
    """Whether a label has a standard error, or is only a limit."""
    return bool(measurements.labels[..., 1:].any())


def _finite_or_none(value: float) -> float | None:
    return value if np.isfinite(value) else None


def read(path: Path) -> Record:
    try:
        data = json.loads(path.read_bytes())
        require(data["format"] == FORMAT, "it is not a plan")
        if (version := as_count(data["version"], "version")) <= VERSION:
            return _record(data)
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).split(". ")[0]
        raise ValueError(f"{path} is damaged: {cause}. Restore it as it was written.") from None
    raise ValueError(f"{path} has format version {version}. Upgrade palice-lab to open it.")


def _record(data: dict[str, Any]) -> Record:
    """Each version is the next one without the fields that it added."""
    encoding = _encoding(data, candidates_from_json(data))
    n_rows, goal = len(encoding.candidates.ids), data.get("goal", PREDICT)
    require(data["method"] in pool.METHODS, "the method is unknown")
    require(goal == PREDICT or (goal, data["method"]) == (MEAN, SPREAD), "the goal is unknown")
    rows = as_rows(data["rows"], "rows", n_rows)
    earlier = _earlier(data, rows)
    n_earlier = len(earlier.distinct_rows)
    require(
        n_earlier < len(rows) and (earlier.distinct_rows == rows[:n_earlier]).all(),
        "the earlier labels do not fit rows",
    )
    n_known = as_count(data["n_known"], "n_known", minimum=0) if goal == MEAN else 0
    require(n_known <= n_earlier, "n_known does not fit rows")
    variance, random_variance = (
        np.inf if data[name] is None else as_positive(data[name], name)
        for name in ("variance", "random_variance")
    )
    return Record(
        method=data["method"],
        goal=goal,
        encoding=encoding,
        earlier=earlier,
        unavailable=as_rows(data["unavailable"], "unavailable", n_rows),
        target=_target(data["target"], encoding) if "target" in data else None,
        n_known=n_known,
        notes=stored_texts(data.get("batch_notes", []), "batch_notes"),
        sheet_warnings=stored_texts(data.get("batch_warnings", []), "batch_warnings"),
        new_rows=rows[n_earlier:],
        weights=as_weights(data["weights"], "weights", len(rows)),
        variance=variance,
        random_variance=random_variance,
    )


def _encoding(data: dict[str, Any], candidates: Candidates) -> Encoding:
    model, logged = data["model"], stored_texts(data.get("log", []), "log")
    if model["basis"] == "gaussian":
        centers = tuple(as_rows(model["centers"], "centers", len(candidates.ids)).tolist())
        return Encoding(candidates, None, centers, as_positive(model["width"], "width"), logged)
    require(model["basis"] == "polynomial", "the basis is unknown")
    return Encoding(candidates, as_count(model["degree"], "degree"), logged=logged)


def _earlier(data: dict[str, Any], rows: np.ndarray) -> Measurements:
    labels = as_numbers(data["labels"], "labels")
    require(labels.ndim == 1 and len(labels) < len(rows), "labels does not fit rows")
    if "measurements" not in data:
        return Measurements((LABEL,), rows[: len(labels)], as_labels(labels[:, None]))
    stored = data["measurements"]
    outcomes = stored_texts(stored["outcomes"], "outcomes")
    require(0 < len(outcomes) == len(set(outcomes)), "the outcomes are not distinct names")
    require(set(stored["rows"]) <= set(rows.tolist()), "measurements does not fit rows")
    values = np.array(stored["values"], dtype=float).reshape(len(stored["rows"]), len(outcomes))
    require(np.isfinite(values).any(axis=1).all(), "a measurement has no value")
    labels = as_labels(values)
    labels[..., 1:] = as_numbers(stored.get("errors_and_sides", 0), "errors_and_sides")
    return Measurements(outcomes, np.array(stored["rows"], dtype=np.intp), labels)


def _target(stored: dict[str, Any], encoding: Encoding) -> Target:
    values = {
        c.name: as_numbers(stored["values"][c.name], "target") for c in encoding.candidates.features
    }
    for column in encoding.categorical:
        known = np.isin(values[column.name], range(len(column.categories)))
        require(known.all(), "target has an unknown category")
    (source,), x = stored_texts([stored["source"]], "source"), encoding.inputs(values)
    require(len(x), "target is empty")
    return Target(source, values, x, stored_texts(stored["warnings"], "warnings"))
