"""`palice-lab plan` and `palice-lab fit`, from a table to predictions."""

import shutil
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from palice_lab.cli import main
from palice_lab.tables._sheets import _progress

X = np.random.default_rng(0).normal(size=(60, 2))
TABLE = pd.DataFrame({"name": [f"{i:03}" for i in range(60)], "a": X[:, 0], "b": X[:, 1]})


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("table.csv", index=False)
    return TABLE


@pytest.fixture(scope="module")
def saved_plan(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("saved")):
        TABLE.to_csv("table.csv", index=False)
        assert run("plan table.csv --budget 10 --out one --method eisd") == 0
    return folder / "one"


def run(command):
    return main(command.split())


def fill(folder):
    sheet = pd.read_csv(f"{folder}/to_label.csv")  # strips the zeros, as a spreadsheet would
    sheet.assign(label=1 + 2 * sheet["a"]).to_csv(f"{folder}/to_label.csv", index=False)


def test_two_batches_without_the_table(table, capsys):
    assert run("plan table.csv --budget 10 --out one --id name --features a b --seed 4") == 0
    assert "less variance" in capsys.readouterr().out
    Path("table.csv").unlink()
    fill("one")
    assert run("plan one --budget 5 --out two") == 0
    fill("two")
    pd.DataFrame({"a": [1.5], "b": [0]}).to_excel("new.xlsx", index=False)
    assert run("fit two --predict new.xlsx") == 0
    assert "15 labels" in capsys.readouterr().out
    predictions = pd.read_csv("two/predictions.csv", dtype={"name": str})
    assert predictions["name"].tolist() == table["name"].tolist()
    np.testing.assert_allclose(predictions["prediction"], 1 + 2 * table["a"], atol=0.01)
    assert pd.read_csv("two/predictions_new.csv")["prediction"][0] == pytest.approx(4, abs=0.01)


def test_a_target_logarithms_and_outcomes(table, capsys):
    table.assign(b=10 ** table["b"]).to_csv("doses.csv", index=False)
    wanted = pd.DataFrame({"a": [1.5, 1.25], "b": [2.5, 0.5]})
    wanted.to_csv("wanted.csv", index=False, sep=";", decimal=",", encoding="utf-16")
    plan = "plan doses.csv --budget 10 --out one --id name --log b --outcomes u v"
    assert run(f"{plan} --target wanted.csv --target-encoding utf-16") == 0
    assert "2 rows from wanted.csv" in capsys.readouterr().out
    sheet = pd.read_csv("one/to_label.csv")
    sheet.assign(u=2 * sheet["a"], v=np.log10(sheet["b"])).to_csv("one/to_label.csv", index=False)
    assert run("fit one --predict wanted.csv --encoding utf-16") == 0
    found = pd.read_csv("one/predictions_wanted.csv")
    np.testing.assert_allclose(found["u_prediction"], [3, 2.5], atol=0.01)
    np.testing.assert_allclose(found["v_prediction"], np.log10([2.5, 0.5]), atol=0.01)


def test_a_mean_after_a_plan_for_predictions(capsys):
    run("plan table.csv --budget 8 --out one --id name")
    fill("one")
    run("fit one")
    assert "top up with --goal mean" in capsys.readouterr().out
    run("plan one --budget 8 --out two --goal mean")
    fill("two")
    assert run("fit two --width 0.5") == 0
    for text in (capsys.readouterr().out, Path("two/report.html").read_text(encoding="utf-8")):
        assert "with a 90% interval from" in text
        assert "for a width of 0.5" in text


def test_the_seed_decides_the_rows():
    for out, seed in ("a1", "b1", "c2"):
        run(f"plan table.csv --budget 10 --method palice --out {out} --seed {seed}")
    a, b, c = (Path(out, "plan.json").read_text() for out in "abc")
    assert a == b != c


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("plan absent.csv --budget 9 --out new", "no file absent.csv"),
        ("plan table.csv --budget 9 --out one", "never overwritten"),
        ("plan table.csv --budget 9 --out table.csv", "is a file"),
        ("plan table.csv --budget 0 --out new", "budget is 0"),
        ("plan table.csv --budget 9 --out new --seed -1", "--seed is -1"),
        ("plan table.csv --budget 9 --out new --encoding morse", "no encoding 'morse'"),
        ("plan table.csv --budget 9 --out new --labels table.csv", "for a top-up"),
        ("plan one --budget 9 --out new --degree 2", "Leave out --degree"),
        ("fit one", "no labels yet"),
        ("fit one --labels table.csv", "no column 'row'"),
        ("fit new", "no new/plan.json"),
    ],
)
def test_bad_input_is_one_line_and_writes_nothing(saved_plan, capsys, command, cause):
    shutil.copytree(saved_plan, "one")
    before = sorted(Path().rglob("*"))
    assert run(command) == 1
    (line,) = capsys.readouterr().err.replace("\\", "/").splitlines()
    assert cause in line
    assert sorted(Path().rglob("*")) == before


def test_labels_typed_into_the_predictions_are_kept(saved_plan):
    shutil.copytree(saved_plan, "one")
    fill("one")
    content = Path("one/to_label.csv").rename("one/predictions.csv").read_text()
    assert run("fit one --labels one/predictions.csv") == 0
    assert Path("one/predictions.csv").read_text() == content
    assert len(pd.read_csv("one/predictions-2.csv")) == 60


def test_a_large_table_shows_progress(monkeypatch, capsys):
    monkeypatch.setattr(_progress, "MANY_ROWS", 10)
    run("plan table.csv --budget 10 --out one")
    shown = capsys.readouterr().err
    assert all(step in shown for step in ("reading", "checking", "choosing"))
