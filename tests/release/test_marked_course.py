"""A course folder that was graded and marked keeps its marks. Never write the zip again.

Commit 19a75f0 made course_19a75f0.zip of one small assignment. It lacks the exam bank and the
students' zip. Three students handed in right answers, and then a sentence of the task was reworded.
All were graded, and got 4 marks for `why`, and 6 and a comment for `how`.

ada   handed in task.ipynb.
bo    did so with an editor that drops all metadata.
cy    handed in task_final.ipynb, and later task.ipynb, which was graded.
"""

import os
import shutil
import zipfile
from pathlib import Path

import pytest
from nbgrader.api import Gradebook

MARKS = {"check": 3, "why": 4, "how": 6}


@pytest.fixture(scope="module")
def regraded(nbgrader, tmp_path_factory):
    """The log, the notebooks and the folder, once all are graded again. Ada changed an answer."""
    course = tmp_path_factory.mktemp("marked")
    with zipfile.ZipFile(Path(__file__).with_name("course_19a75f0.zip")) as archive:
        archive.extractall(course)
    # Only the gradebook's table `palice_lab_v1` now tells what was marked, and which file it was.
    shutil.rmtree(course / "autograded")
    for path in course.glob("submitted/*/task/*"):
        os.utime(path, (1e9, 1e9))
    of_ada = course / "submitted/ada/task/task.ipynb"
    of_ada.write_bytes(of_ada.read_bytes().replace(b"Thus.", b"Thus, and so."))

    log = nbgrader(course, "autograde", "task")
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        notebooks = book.notebook_submissions("task", "task")
        yield log, {notebook.student.id: notebook for notebook in notebooks}, course


def scores(notebook):
    return {grade.name: grade.score for grade in notebook.grades}


def comments(notebook):
    return {each.name: each.manual_comment for each in notebook.comments if each.manual_comment}


@pytest.mark.parametrize("student", ["bo", "cy"])
def test_unchanged_work_keeps_its_marks_and_its_comment(regraded, student):
    _, notebooks, _ = regraded
    assert scores(notebooks[student]) == MARKS
    assert comments(notebooks[student]) == {"how": "Nearly."}
    assert not notebooks[student].needs_manual_grade


def test_a_changed_answer_loses_its_own_mark_and_no_other(regraded):
    log, notebooks, _ = regraded
    assert scores(notebooks["ada"]) == MARKS | {"how": 0}
    assert comments(notebooks["ada"]) == {"how": "On the earlier version, how got 6. Nearly."}
    assert "marks withdrawn: how (was 6)" in log


def test_of_two_files_with_one_time_the_one_that_was_graded_stays(regraded):
    log, _, _ = regraded
    assert "`task.ipynb` was taken as the newest" in log


def test_the_earlier_wording_of_the_task_does_not_pass_for_a_students_own(regraded):
    _, notebooks, course = regraded
    assert "say why" in (course / "submitted/bo/task/task.ipynb").read_text("utf-8")
    assert "say why" not in (course / "autograded/bo/task/task.ipynb").read_text("utf-8")
    assert not notebooks["bo"].flagged
