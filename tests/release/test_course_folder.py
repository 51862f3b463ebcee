"""The course folders that releases wrote still generate, grade and give feedback.

course_e96d66d.zip is what that commit's `palice-lab course` made of its four assignments, less
their prose and experiments, and with only the first one released. course_e0c27fd.zip is that
commit's whole folder. course_802fb19.zip lacks the students' zip, and has only the first
assignment in `release`. test_marked_course.py has a folder that was graded. Never write them again.
"""

import csv
import json
import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbgrader.api import Gradebook

from palice_lab.cli import main

NAMES = ["a1_eisd", "a2_alice", "a3_p_alice", "a4_project"]


# Right, but the released hidden test failed it on half of its runs, where 1 - p1 is not quite 0.
WITH_COMPLEMENT = """
def output_uncertainty(belief, values, mass, chances):
    def after(j, y):
        return expected_isd(posterior(belief, chances[:, [j]], np.array([y])), values, mass)

    return [
        sum(p * after(j, y) for y, p in [(1, p1), (0, 1 - p1)] if p > 0)
        for j, p1 in enumerate(belief @ chances)
    ]
"""


def unpack(folder, commit="e96d66d"):
    with zipfile.ZipFile(Path(__file__).with_name(f"course_{commit}.zip")) as archive:
        archive.extractall(folder)
    return folder


def solved(course):
    """The released notebook of the first assignment with the model answers, and its named cells."""
    master, notebook = (
        nbformat.read(course / step / "a1_eisd/a1_eisd.ipynb", 4) for step in ("source", "release")
    )
    for model, cell in zip(master.cells, notebook.cells, strict=True):
        if cell.metadata.get("nbgrader", {}).get("solution"):
            cell.source = model.source
    named = [cell for cell in notebook.cells if "nbgrader" in cell.metadata]
    return notebook, {cell.metadata.nbgrader.grade_id: cell for cell in named}


def hand_in(course, student, notebook, name="a1_eisd/a1_eisd.ipynb"):
    path = course / "submitted" / student / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook))


def scores(course):
    with (course / "grades.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["assignment"] == "a1_eisd"]
    return {row["student_id"]: float(row["score"]) for row in rows}


@pytest.mark.parametrize(
    ("commit", "total"), [("e96d66d", 30.0), ("e0c27fd", 40.0), ("802fb19", 40.0)]
)
def test_an_untouched_folder_generates_grades_and_gives_feedback(nbgrader, tmp_path, commit, total):
    course = unpack(tmp_path, commit)
    hand_in(course, "ada", solved(course)[0])
    shutil.rmtree(course / "release")
    nbgrader(course, "generate_assignment", "a1_eisd")
    assert "YOUR CODE HERE" in (course / "release/a1_eisd/a1_eisd.ipynb").read_text("utf-8")
    nbgrader(course, "autograde", "a1_eisd")
    nbgrader(course, "export")
    assert scores(course) == {"ada": 26}
    nbgrader(course, "generate_feedback", "a1_eisd")
    assert f"26.0 / {total}" in (course / "feedback/ada/a1_eisd/a1_eisd.html").read_text("utf-8")


@pytest.fixture(scope="module")
def repaired(nbgrader, tmp_path_factory):
    """The folder after today's `palice-lab course`, with a class that has had every mishap."""
    course = unpack(tmp_path_factory.mktemp("repaired"))
    kept = {path: path.read_bytes() for path in course.rglob("*.*") if path.suffix != ".db"}
    assert main(["course", str(course)]) == 0
    assert {path: path.read_bytes() for path in kept} == kept
    # The step that CHANGELOG.md gives for a folder of this age.
    source = course / "source/a1_eisd/a1_eisd.ipynb"
    rounded, exact = "rng.dirichlet(np.full(6, 2))", "rng.permutation([3, 5, 8, 12, 16, 20]) / 64"
    source.write_text(source.read_text("utf-8").replace(rounded, exact), "utf-8")
    nbgrader(course, "generate_assignment", "a1_eisd", "--force")

    hand_in(course, "broken", "not a notebook")
    notebook, cells = solved(course)
    cells["uncertainty"].source = WITH_COMPLEMENT
    notebook.cells.insert(notebook.cells.index(cells["eisd"]), cells["eisd"] | {"id": "pasted"})
    below = notebook.cells.index(cells["question-1"]) + 1
    notebook.cells.insert(below, nbformat.v4.new_markdown_cell("My answer."))
    cells["question-1"].source = "YOUR ANSWER HERE"
    hand_in(course, "clumsy", notebook, "a1_eisd/a1_eisd (1).ipynb")
    notebook, cells = solved(course)
    cells["eisd-visible"].source = "# a deleted test"
    cells["batch"].source = (
        "import os\ndef eisd_after(features, *rest):\n"
        "    return os._exit(1) if len(features) > 2 else 0"
    )
    notebook.cells.insert(1, nbformat.v4.new_code_cell("print('x' * 3_000_000); exit()"))
    hand_in(course, "crashing", notebook)
    notebook, cells = solved(course)
    cells["uncertainty"].source = WITH_COMPLEMENT
    for cell in notebook.cells:
        cell.metadata = {}
    hand_in(course, "editor", notebook)
    hand_in(course, "lost", notebook, "a1_eisd.ipynb")
    summary = nbgrader(course, "autograde", "a1_eisd").partition("Look at these")[2]
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        graded = book.notebook_submissions("a1_eisd", "a1_eisd")
        yield course, summary, {notebook.student.id: notebook for notebook in graded}


def test_after_the_repair_a_mishap_costs_only_its_own_points(repaired):
    scores = {student: notebook.score for student, notebook in repaired[2].items()}
    assert scores == {"broken": 0, "clumsy": 26, "crashing": 26 - 5, "editor": 26}
    assert repaired[2]["clumsy"].needs_manual_grade


def test_after_the_repair_the_instructor_is_told_whose_mishap_it_was(repaired):
    _, summary, graded = repaired
    assert {s for s, notebook in graded.items() if notebook.flagged} == graded.keys() - {"editor"}
    for student, words in [
        ("broken", "not a readable notebook"),
        ("clumsy", "a1_eisd (1).ipynb"),
        ("clumsy", "ordinary cells): eisd."),
        ("clumsy", "beside it: question-1."),
        ("crashing", "left out: an added cell, batch-hidden."),
        ("lost", "NOT GRADED"),
    ]:
        lines = [line for line in summary.splitlines() if f" {student}, a1_eisd." in line]
        assert any(words in line for line in lines), summary


def test_after_the_repair_everyone_gets_the_same_fair_tests(repaired):
    def tests(student):
        cells = nbformat.read(repaired[0] / f"autograded/{student}/a1_eisd/a1_eisd.ipynb", 4).cells
        return [cell.source for cell in cells if "own_work(" in cell.source]

    assert tests("clumsy") == tests("editor") == tests("crashing")
    text = "".join(tests("editor"))
    assert text.count("default_rng(") == 10
    assert "default_rng()" not in text
    assert "rng.permutation([3, 5, 8, 12, 16, 20]) / 64" in text


def is_experiment(cell):
    """An experiment is slow, and so is left out with the cell that prints its numbers."""
    name = cell.metadata.get("nbgrader", {}).get("grade_id", "")
    return "student_seed(STUDENT_ID)" in cell.source or name.endswith("-numbers")


@pytest.mark.parametrize("commit", ["e96d66d", "802fb19"])
@pytest.mark.parametrize("name", NAMES)
def test_its_notebooks_pass_their_own_tests(tmp_path, name, commit):
    """This also pins the modules that `may_use` names, and what lives in each."""
    cells = nbformat.read(unpack(tmp_path, commit) / "source" / name / f"{name}.ipynb", 4).cells
    cells = [cell for cell in cells if cell.cell_type == "code" and not is_experiment(cell)]
    code = "\n".join(cell.source for cell in cells)
    namespace = {}
    exec(code.replace("default_rng()", "default_rng(0)").replace(", 240,", ", 6,"), namespace)
    assert "hidden_tests" in namespace


def test_what_its_experiments_call():
    from palice_lab import Polynomial, pool

    x = [0, 1, 2, 3, 4, 5]
    design = pool.palice(x, Polynomial(1), 3, lambdas=[0.5] * 2, inclusion="approximate", rng=0)
    assert design.search.scores.shape == (2,)
    assert design.fit(design.indices).predict(x) == pytest.approx(x)
    assert sorted(pool.eisd(x, Polynomial(1), 6, rng=0).indices) == x
