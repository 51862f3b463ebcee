"""Make the exam bank ready to print, with and without its solutions.

A source is Markdown. Each problem starts at a heading `## Problem N. Title`, and all that follows
its first `###` heading is for the instructor alone.
"""

import os
import re
from importlib.resources import files
from pathlib import Path

from ._formulas import mathjax_script
from ._markdown import render

_PAGES = {"problems.html": False, "solutions.html": True}
_PROBLEM = re.compile(r"^(?=## )", flags=re.MULTILINE)
_FOR_THE_INSTRUCTOR = re.compile(r"^###", flags=re.MULTILINE)
_CHOICE = '<label class="choice"><input type="checkbox"> print this problem</label>'


def add_exam(sources: Path, folder: Path) -> dict[Path, bool]:
    """Add the pages that `folder` lacks. Returns each page, and whether it is new."""
    problems = problems_in(sources)
    folder.mkdir(exist_ok=True)
    is_new = {}
    for name, has_solutions in _PAGES.items():
        path = folder / name
        is_new[path] = not os.path.lexists(path)
        if is_new[path]:
            path.write_text(_page(problems, has_solutions), encoding="utf-8")
    return is_new


def problems_in(sources: Path) -> list[str]:
    """The Markdown of each problem, with its solution and its marking scheme."""
    problems = []
    for path in sorted(sources.glob("exam_*.md")):
        _title, *of_file = _PROBLEM.split(path.read_text(encoding="utf-8"))
        problems += of_file
    return problems


def _page(problems: list[str], has_solutions: bool) -> str:
    if not has_solutions:
        problems = [_FOR_THE_INSTRUCTOR.split(problem)[0] for problem in problems]
    sections = [f"<section>{_CHOICE}{render(each, attachments={})}</section>" for each in problems]
    title = "Exam problems, with solutions" if has_solutions else "Exam problems"
    page = files(__package__).joinpath("_exam.html").read_text(encoding="utf-8")
    page = page.replace("TITLE", title).replace("PROBLEMS", "\n".join(sections))
    return page.replace("MATHJAX", mathjax_script())
