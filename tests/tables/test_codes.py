"""A code such as -9999 that nobody declared is kept as typed, and does not spoil the model."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from palice_lab import tables
from palice_lab.tables._sheets import sure_codes

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame({"heat": RNG.uniform(12, 31, 120), "wet": RNG.uniform(0, 1, 120)}).round(2)
TRUTH = (5 + 2 * TABLE.heat + 10 * TABLE.wet).to_numpy()
CODED = np.arange(0, 120, 15)


def with_code(code):
    table = TABLE.copy()
    table.loc[CODED, "heat"] = code
    return table


def filled(plan, truth=TRUTH):
    return plan.to_label.assign(label=truth[plan.to_label.index])


def only(kind, messages):
    (message,) = (each for each in messages if each.kind == kind)
    return message


@pytest.mark.parametrize("method", ["kernel_eisd", "robust_eisd", "eisd"])
@pytest.mark.parametrize("code", [-9999, 999, 9.96921e36])
def test_a_code_in_a_feature_leaves_the_other_rows_right(method, code):
    plan = tables.plan(with_code(code), 20, method=method, rng=0)
    fit = tables.fit(plan, filled(plan))
    errors = np.delete(fit.predictions.prediction.to_numpy() - TRUTH, CODED)
    assert np.sqrt(np.mean(errors**2)) < 0.15 * TRUTH.std()
    assert fit.coefficients["heat"] == pytest.approx(2, abs=0.2)
    for warnings in plan.warnings, fit.warnings:
        assert only("codes_count_as_gaps", warnings).rows == tuple(str(row + 1) for row in CODED)


def test_the_size_of_a_code_does_not_matter_and_new_rows_may_hold_it():
    found = []
    for code in -9999, 65535:
        plan = tables.plan(with_code(code), 16, rng=0)
        fit = tables.fit(plan, filled(plan))
        again = fit.predict(with_code(code)).prediction
        np.testing.assert_allclose(again, fit.predictions.prediction)
        found.append(again)
    np.testing.assert_array_equal(*found)


def test_the_default_method_learns_a_code_that_was_a_real_value():
    table = with_code(999)
    truth = (5 + 0.1 * table.heat + 10 * table.wet).to_numpy()
    plan = tables.plan(table, 20, rng=0)
    predictions = tables.fit(plan, filled(plan, truth)).predictions.prediction
    np.testing.assert_allclose(predictions, truth, atol=0.5)


def test_a_saved_sheet_shows_the_code_as_typed(tmp_path):
    tables.plan(with_code(-9999), 120, method="passive", rng=0).save(tmp_path)
    sheet = pd.read_csv(tmp_path / "to_label.csv")
    assert (sheet.heat == -9999).sum() == len(CODED)
    sheet.assign(label=TRUTH[sheet.row - 1]).to_csv(tmp_path / "to_label.csv", index=False)
    assert tables.fit(tmp_path).coefficients["heat"] == pytest.approx(2, abs=0.05)


@pytest.mark.parametrize(
    "options", [{}, {"method": "palice"}, {"goal": "mean"}, {"goal": "highest"}], ids=str
)
def test_codes_among_the_labels_count_as_lost(options):
    plan = tables.plan(TABLE, 20, rng=0, **options)
    sheet = filled(plan).astype({"label": object})
    lines = sheet.index[[2, 7, 11]]
    sheet.loc[lines, "label"] = "lost"
    wanted = tables.fit(plan, sheet)
    sheet.loc[lines, "label"] = 9999
    fit = tables.fit(plan, sheet)
    np.testing.assert_allclose(fit.predictions.prediction, wanted.predictions.prediction)
    if wanted.mean:
        assert (fit.mean.lower, fit.mean.upper) == (wanted.mean.lower, wanted.mean.upper)
    assert set(only("codes_are_left_out", fit.warnings).rows) == {str(row + 1) for row in lines}
    assert (fit.labels.label == 9999).sum() == 3  # the account still has them


@pytest.mark.parametrize(
    ("goal", "options"), [("predict", {"trust_labels": True}), ("lowest", {})], ids=str
)
def test_a_trusted_code_and_the_penalty_of_a_search_are_fitted(goal, options):
    plan = tables.plan(TABLE, 12, goal=goal, rng=0)
    sheet = filled(plan)
    sheet.loc[sheet.index[:2], "label"] = 9999
    fit = tables.fit(plan, sheet, **options)
    assert (fit.held_out.label == 9999).sum() == 2
    assert "codes_are_left_out" not in [each.kind for each in fit.warnings]


@pytest.mark.parametrize(
    "values",
    [
        [10, 150, 420, 999],  # a price
        [0, 1, 2, 3, 99],  # a count with a long tail
        [0, 0, 9999],  # two levels
        [-1, 20, 21, 22, 23, 24],
        [3e17, 5e18, 2e19, 1e21],
    ],
)
def test_what_may_well_be_real_is_no_sure_code(values):
    assert sure_codes(np.array(values, float)) == []


@given(st.lists(st.integers(0, 90), min_size=2, unique=True), st.sampled_from([-99, -999, 9999]))
def test_a_far_code_is_sure_whatever_the_other_values(values, code):
    assert sure_codes(np.array([*values, code], float)) == [code]


def test_a_batch_can_be_added_while_codes_leave_the_model_undetermined(tmp_path):
    tables.plan(TABLE, 3, method="eisd", rng=0).save(tmp_path)
    sheet = pd.read_csv(tmp_path / "to_label.csv")
    sheet.assign(label=[40, 55, -9999]).to_csv(tmp_path / "to_label.csv", index=False)
    plan = tables.next_batch(tmp_path, 4)
    assert len(plan.to_label) == 4
    assert only("codes_are_left_out", plan.warnings).facts["codes"] == [-9999]


def test_a_newer_table_may_bring_the_first_code(tmp_path):
    table = TABLE.assign(name=[f"s{row}" for row in TABLE.index])
    plan = tables.plan(table[:100], 12, id="name", target=table[:30], rng=0)
    plan.save(tmp_path)
    filled(plan).to_csv(tmp_path / "to_label.csv", index=False)
    table.loc[[105, 110], "heat"] = -9999
    tables.next_batch(tmp_path, 0, table=table)
    fit = tables.fit(tmp_path)
    assert only("codes_count_as_gaps", fit.warnings).rows == ("s105", "s110")
    np.testing.assert_allclose(fit.predictions.prediction[:100], TRUTH[:100], atol=0.1)
