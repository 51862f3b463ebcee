"""Each file has its own reading flags, and messages name flags."""

import re
import shlex
import shutil
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest

from palice_lab.cli import main

TABLE = pd.DataFrame({"x": [0.5 + i for i in range(12)], "site": ["Köln", "Ulm"] * 6})


@pytest.fixture(scope="module")
def planned(tmp_path_factory):
    """A folder with the table, and its plan in p."""
    with chdir(folder := tmp_path_factory.mktemp("planned")):
        TABLE.to_csv("table.csv", index=False)
        assert main(shlex.split("plan table.csv --budget 6 --method eisd --out p")) == 0
    return folder


@pytest.fixture
def run(planned, tmp_path, monkeypatch, capsys):
    def run(command, status=0):
        assert main(shlex.split(command)) == status
        return "".join(capsys.readouterr())

    monkeypatch.chdir(tmp_path)
    shutil.copytree(planned, tmp_path, dirs_exist_ok=True)
    return run


def fill(path="p/to_label.csv", **options):
    sheet = pd.read_csv("p/to_label.csv")
    sheet.assign(label=1.001 + sheet["x"] / 10).to_csv(path, index=False, **options)


def is_right(path="p/predictions.csv"):
    return pd.read_csv(path)["prediction"].tolist() == pytest.approx(1.001 + TABLE["x"] / 10)


@pytest.mark.parametrize(
    ("sheet", "new", "flags"),
    [
        ({}, {"encoding": "utf-16"}, "--encoding utf-16"),
        ({}, {"sep": ";", "decimal": ","}, "--decimal ,"),
        ({"encoding": "cp1252"}, {"encoding": "cp1252"}, "--encoding cp1252"),
        ({"encoding": "cp1252"}, {}, "--labels-encoding cp1252"),
        (
            {"encoding": "cp1252"},
            {"encoding": "utf-16"},
            "--encoding cp1252 --predict-encoding utf-16",
        ),
    ],
)
def test_the_sheet_and_another_table_are_each_read_their_own_way(run, sheet, new, flags):
    fill(**sheet)
    TABLE.to_csv("new.csv", index=False, **new)
    run(f"fit p --predict new.csv {flags}")
    assert is_right()
    assert is_right("p/predictions_new.csv")


def test_our_sheet_takes_a_shared_decimal_mark_that_it_needs(run):
    sheet = pd.read_csv("p/to_label.csv")
    labels = [f"{1.001 + x / 10:.3f}".replace(".", ",") for x in sheet["x"]]
    sheet.assign(label=labels).to_csv("p/to_label.csv", index=False)
    TABLE.to_csv("new.csv", index=False, sep=";", decimal=",")
    assert "--decimal , or --decimal ." in run("fit p", 1)
    assert "--labels-decimal ," in run("fit p --predict new.csv", 1)
    run("fit p --predict new.csv --decimal ,")
    assert is_right()


def test_a_shared_flag_spares_the_file_that_it_does_not_suit(run):
    fill("mine.csv", sep=";", decimal=",", encoding="utf-16")
    run("fit p --labels mine.csv --predict table.csv --encoding utf-16 --decimal ,")
    assert is_right("p/predictions_table.csv")


def test_an_error_names_the_flag_of_its_own_file(run):
    fill("mine.csv")
    TABLE.to_csv("new.csv", index=False, encoding="cp1252")
    assert "--predict-encoding cp1252" in run("fit p --labels mine.csv --predict new.csv", 1)


@pytest.mark.parametrize("code", ["-9999", "-1e+30", "--", "n. d.", "it's"])
def test_the_flag_that_a_message_proposes_can_be_pasted(run, code):
    TABLE.assign(x=[*TABLE["x"][:5], code, *TABLE["x"][6:]]).to_csv("coded.csv", index=False)
    said = run("plan coded.csv --budget 6 --method eisd --out q", int(not code[-1].isdigit()))
    assert "`" not in said
    flag = re.search(r"--missing.*(?=\.$)", said, re.MULTILINE)[0]
    said = run(f"plan coded.csv --budget 6 --method eisd --out r --drop-incomplete {flag}")
    assert "of 11 rows" in said


def test_the_rows_of_the_table_do_not_apply_to_its_target(run):
    Path("logged.csv").write_text(f"made,today\n{TABLE.to_csv(index=False)}", encoding="utf-8")
    said = run("plan logged.csv --header-row 2 --target table.csv --budget 6 --out q")
    assert "12 rows" in next(line for line in said.splitlines() if line.startswith("target"))
