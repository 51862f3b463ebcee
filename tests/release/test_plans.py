"""Saved plans open for ever. Never write the fixtures again.

Each folder holds a plan and its filled sheet. Those of version 1 are from release 0.1.0, with what
it made of the two in fit.json. Commit e0c27fd wrote `version_2/top_up`.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from palice_lab import tables

SAVED = Path(__file__).parent / "plans" / "version_1"
VERSION_2 = SAVED.with_name("version_2")
each_plan = pytest.mark.parametrize(
    "name", ["palice", "gaussian", "top_up", "eisd", "pivotal", "robust", "passive"]
)


def stored(name):
    return json.loads((SAVED / name / "plan.json").read_text())


def basis_by_the_docs(plan):
    """The model as docs/plan-format.md defines it, with none of the library's code."""
    kinds = [(column["kind"], np.array(column["values"])) for column in plan["columns"]]
    u = np.column_stack(
        [(v - v.mean()) / v.std() for kind, v in kinds if kind in ("number", "date")]
    )
    offsets = [v == k for kind, v in kinds if kind == "category" for k in range(1, v.max() + 1)]
    model = plan["model"]
    if model["basis"] == "gaussian":
        terms = [
            np.exp(-((u - u[c]) ** 2).sum(1) / (2 * model["width"] ** 2)) for c in model["centers"]
        ]
    else:
        assert model["degree"] == 1
        terms = list(u.T)
    return np.column_stack([np.ones(len(u)), *terms, *offsets])


@pytest.mark.parametrize("name", ["palice", "gaussian", "top_up", "eisd", "pivotal", "passive"])
def test_a_saved_plan_predicts_as_it_did(name):
    released = json.loads((SAVED / name / "fit.json").read_text())
    fit = tables.fit(tables.load(SAVED / name), SAVED / name / "to_label.csv")
    np.testing.assert_allclose(fit.predictions["prediction"], released["prediction"], rtol=1e-6)
    assert fit.coefficients.to_dict() == pytest.approx(released["coefficients"], rel=1e-5)
    assert fit.cv_error == pytest.approx(released["cv_error"], rel=1e-6)
    assert list(fit.predictions)[1:] == ["prediction", "lower", "upper", "label"]
    assert list(fit.held_out)[1:] == ["label", "prediction"]


@pytest.mark.parametrize("name", ["palice", "gaussian", "top_up", "pivotal"])
def test_a_saved_plan_fits_as_documented(name):
    plan = stored(name)
    sheet = pd.read_csv(SAVED / name / "to_label.csv", dtype=str)
    labels = dict(zip(sheet.iloc[:, 0].str.lstrip("'"), sheet["label"].astype(float), strict=True))
    y = plan["labels"] + [labels[plan["ids"][row]] for row in plan["rows"][len(plan["labels"]) :]]
    features, root = basis_by_the_docs(plan), np.sqrt(plan["weights"])
    expected = features @ np.linalg.lstsq(features[plan["rows"]] * root[:, None], y * root)[0]

    predictions = tables.fit(tables.load(SAVED / name), SAVED / name / "to_label.csv").predictions
    assert predictions.iloc[:, 0].astype(str).tolist() == plan["ids"]
    assert predictions["label"][plan["rows"]].tolist() == y
    # The labels are nearly linear, so the robust learner is close to least squares.
    tolerance = 0.3 if plan["method"] == "robust_eisd" else 1e-8
    np.testing.assert_allclose(predictions["prediction"], expected, atol=tolerance)


@each_plan
def test_a_saved_plan_opens_whole(tmp_path, name):
    tables.load(SAVED / name).save(tmp_path)
    assert json.loads((tmp_path / "plan.json").read_text()) == stored(name)
    old, new = (
        pd.read_csv(f / "to_label.csv", dtype=str).iloc[:, :-1] for f in (SAVED / name, tmp_path)
    )
    pd.testing.assert_frame_equal(old, new)


def test_a_later_version_asks_for_an_upgrade(tmp_path):
    (tmp_path / "plan.json").write_text(json.dumps(stored("palice") | {"version": 99}))
    with pytest.raises(ValueError, match=r"version 99\. Upgrade"):
        tables.load(tmp_path)


@pytest.mark.parametrize("name", ["aimed", "replicates", "mean", "top_up"])
def test_a_plan_of_version_2_opens_whole(tmp_path, name):
    tables.load(VERSION_2 / name).save(tmp_path)
    assert stored(tmp_path) == stored(VERSION_2 / name)
    assert stored(tmp_path)["version"] == 2


def fit_of(name):
    return tables.fit(tables.load(VERSION_2 / name), VERSION_2 / name / "to_label.csv")


def true_mass():
    """The function that the labels of version 2 were made from, with noise of size 0.1."""
    table = pd.read_csv(VERSION_2 / "table.csv")
    return 5 + np.log10(table["dose"]) + 0.1 * table["heat"] + (table["site"] == "west")


def test_saved_replicates_outcomes_and_logarithms_fit_as_documented():
    plan, table = stored(VERSION_2 / "replicates"), pd.read_csv(VERSION_2 / "table.csv")
    earlier, sheet = plan["measurements"], pd.read_csv(VERSION_2 / "replicates" / "to_label.csv")
    rows = earlier["rows"] + list(map(plan["ids"].index, sheet["pot"]))
    values = np.vstack([np.array(earlier["values"], float), sheet[earlier["outcomes"]]])
    basis = np.c_[np.ones(30), np.log10(table["dose"]), table["heat"], table["site"] == "west"]
    found = fit_of("replicates").coefficients
    for name, y in zip(earlier["outcomes"], values.T, strict=True):
        expected = np.linalg.lstsq(basis[rows][y == y], y[y == y])[0]
        np.testing.assert_allclose(found[name], expected)


def test_a_saved_top_up_fits_the_labels_of_both_batches():
    found = fit_of("top_up")
    assert len(found.held_out) == 12 + 2 + 6  # the first batch had two replicates
    np.testing.assert_allclose(found.predictions["prediction"], true_mass(), atol=0.3)


def test_a_saved_robust_plan_is_as_accurate_as_it_was():
    released = json.loads((SAVED / "robust" / "fit.json").read_text())
    fit = tables.fit(tables.load(SAVED / "robust"), SAVED / "robust" / "to_label.csv")
    assert fit.cv_error < 1.1 * released["cv_error"]


def test_a_saved_target_and_a_saved_mean_still_serve():
    aimed, mean = fit_of("aimed"), fit_of("mean").mean
    np.testing.assert_allclose(aimed.predictions["prediction"], true_mass(), atol=0.6)
    assert "error at the target" in str(aimed)
    assert mean.n_labels == 16
    assert mean.value == pytest.approx(true_mass().mean(), abs=0.15)


@pytest.mark.parametrize("folder", ["top_up", *(VERSION_2 / name for name in ("aimed", "mean"))])
def test_any_damaged_field_is_reported(tmp_path, folder):
    plan = stored(folder)
    optional = {"log", "target", "goal", "notes", "warnings", "batch_notes", "batch_warnings"}
    contents = ["", "[]", json.dumps(plan)[:500], json.dumps(plan | {"columns": []})]
    contents += [json.dumps(plan | {field: [-1, "x"]}) for field in plan]
    for field in plan.keys() - optional:
        contents.append(json.dumps({k: v for k, v in plan.items() if k != field}))
    for content in contents:
        (tmp_path / "plan.json").write_text(content)
        with pytest.raises(ValueError, match="is damaged"):
            tables.load(tmp_path)
