"""Empty cells that mean something, long category names, and workbooks as their owners see them."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest

from palice_lab import tables


def test_gaps_are_kept_and_learned_from(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"heat": rng.uniform(0, 5, 200), "salt": rng.uniform(1, 2, 200)})
    table["additive"] = rng.choice(["lime", "ash", ""], 200)
    table.loc[rng.random(200) < 0.2, "salt"] = np.nan
    y = 2 * table["heat"] + 3 * (table["additive"] == "") + 4 * table["salt"].fillna(-1)
    with pytest.raises(ValueError, match="`fill_gaps=True`"):
        tables.plan(table, 30)
    tables.plan(table, 30, fill_gaps=True, rng=0).save(tmp_path)
    plan = tables.load(tmp_path)
    assert plan.to_label["salt"].isna().any() and (plan.to_label["additive"] == "").any()
    fit = tables.fit(plan, plan.to_label.assign(label=y))
    np.testing.assert_allclose(fit.predictions["prediction"], y, atol=0.2)
    np.testing.assert_allclose(fit.predict(table)["prediction"], fit.predictions["prediction"])


def test_long_names_and_many_levels_are_categories():
    ligands = [f"{'CC(C)c1cc(C(C)C)cc(C(C)C)c1-c1ccccc1P' * 3}{'C' * n}" for n in (1, 2, 3)]
    levels = {"ligand": ligands, "additive": [f"additive {n}" for n in range(30)], "t": [20, 60]}
    table = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
    plan = tables.plan(table, 45, rng=0)
    y = table["ligand"].str.len() + table["additive"].str[9:].astype(int) % 4
    fit = tables.fit(plan, plan.to_label.assign(label=y))
    np.testing.assert_allclose(fit.predictions["prediction"], y, atol=0.1)
    assert "ccccc" not in str(fit)


@pytest.fixture
def page():
    page = openpyxl.Workbook().active
    page.append(["tray", "bench", "watered", "old mass"])
    for row in range(18):
        page.append([f"t{row}", "ABC"[row // 6], datetime.time(6 + row // 2, 30), row**2 / 7])
    return page


def plan_of(page, tmp_path, budget, **options):
    page.parent.save(tmp_path / "book.xlsx")
    return tables.plan(tmp_path / "book.xlsx", budget, id="tray", rng=0, **options)


def test_hidden_rows_and_columns_are_not_used(page, tmp_path):
    page.row_dimensions[3].hidden = page.row_dimensions[9].hidden = True
    page.column_dimensions["D"].hidden = True
    plan = plan_of(page, tmp_path, 16)
    assert not {"t1", "t7"} & set(plan.to_label["tray"])
    assert "old mass" not in plan.to_label
    assert "not used: rows 3, 9" in str(plan) and "it is hidden" in str(plan)
    assert "old mass" in plan_of(page, tmp_path, 4, features=["old mass"]).to_label


def test_a_merged_cell_stands_in_each_of_its_rows(page, tmp_path):
    for top in (2, 8, 14):
        page.merge_cells(f"B{top}:B{top + 5}")
    assert "".join(plan_of(page, tmp_path, 18).to_label["bench"]) == "AAAAAABBBBBBCCCCCC"


def test_times_of_day_are_hours(page, tmp_path):
    plan_of(page, tmp_path, 18).save(tmp_path)
    assert tables.load(tmp_path).to_label["watered"].tolist() == [6.5 + n // 2 for n in range(18)]
    sheet = pd.read_csv(tmp_path / "to_label.csv").assign(label=np.arange(18) // 2)
    sheet["watered"] = sheet["watered"].str[:5]  # as a spreadsheet saves 06:30:00
    assert tables.fit(tmp_path, sheet).counts["in"] == 18
