"""The site builder, on lessons of a few cells. tests/browser opens the real book in Chromium."""

import base64
import io
import json
import math
import os
import re
import shutil
from importlib.util import find_spec
from pathlib import Path
from zipfile import ZipFile

import jupytext
import nbformat
import numpy as np
import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image

from palice_lab._course import _lessons
from palice_lab._course._book import _fetching, _lesson_sources, _reference, _running, export
from palice_lab._course._book._exercises import exercise_html
from palice_lab._course._book._pages import doc_page, lesson_page
from palice_lab._course._book._publishing import publish
from palice_lab._course._book._running import run_lesson
from palice_lab._course._book._site import Site
from palice_lab._course._recording import coarse_grid
from palice_lab.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")  # in Sphinx plugins
EXERCISE = 'def mine(a, b, c): ...\n\ncheck("gap_closed", mine)'
LESSON = """
# %% [markdown]
# # 42. A late lesson
#
# **Does it join?** Call `pool.palice`, then `design.fit`, but not `nothing`.

# %%
from pathlib import Path

from matplotlib.figure import Figure

from palice_lab import pool
from palice_lab.teaching import Slider, check, explore

blue = int(Path("../blue.txt").read_text())
method = pool.passive


# %%
def paint(red, green):
    figure = Figure(figsize=(0.4, 0.2))
    figure.add_axes((-1, -1, 3, 3), facecolor=(red / 255, green / 255, blue / 255))
    return figure


# %%
explore(paint, "A colour.", red=Slider([10, 20, 30], start=20), green=Slider([1, 2], start=2))

# %%
check("gap_closed", lambda *arguments: ...)
"""


def read(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A project with one lesson that was never rebuilt, and its book in site/."""
    root = tmp_path_factory.mktemp("project")
    for name, text in {
        "notebooks/42_late.py": LESSON,
        "docs/late.md": "# A late page\n\nSee [the lesson](../notebooks/42_late.ipynb).",
        "blue.txt": "7",
    }.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        # Only the reference pages that the lesson links to. The real book has them all.
        others = r"\n +palice_lab\.(?!pool$|teaching$).*"
        patch.setattr(_reference, "CONTENTS", re.sub(others, "", _reference.CONTENTS, flags=re.M))
        assert main(["book", "site", "--repository", "https://example.org/a/b"]) == 0
    return root


def test_a_new_lesson_and_a_new_page_join_by_themselves(project):
    index = read(project / "site/index.html")
    assert [index.article.dt.a["href"], index.article.dd.text.strip()] == [
        "42_late.html",
        "Does it join?",
    ]
    assert index.find("a", href="docs/late.html")
    assert read(project / "site/docs/late.html").article.find("a", href="../42_late.html")


def test_the_front_page_has_a_live_figure_and_the_readmes_command(project):
    page = read(project / "site/index.html").article
    assert page.figure["data-frames"] == read(project / "site/42_late.html").figure["data-frames"]
    readme = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
    clone, install = page.pre.text.strip().split("\n")
    assert clone.startswith("git clone https://example.org/a/b ")
    assert f"\n{install}\n" in readme


def test_a_lesson_leads_to_its_notebook_and_to_binder(project):
    download, binder = read(project / "site/42_late.html").select(".notebook-links a")
    cells = nbformat.read(project / "site" / download["href"], 4).cells
    assert [c.source for c in cells] == [c.source for c in jupytext.reads(LESSON, "py").cells]
    assert binder["href"] == (
        "https://mybinder.org/v2/git/https%3A%2F%2Fexample.org%2Fa%2Fb/HEAD"
        "?urlpath=lab/tree/notebooks/42_late.ipynb"
    )


def test_without_npm_the_build_says_why_and_a_strict_one_fails(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", "")
    monkeypatch.chdir(tmp_path)
    site = Site(tmp_path)
    there_before = set(tmp_path.rglob("*"))
    site.add_runtime(tmp_path / "cache", strict=False)
    assert "The cause: npm is not installed" in capsys.readouterr().err
    assert set(tmp_path.rglob("*")) == there_before | {tmp_path / "cache"}

    (tmp_path / "notebooks").mkdir()
    (tmp_path / "notebooks/01_a.py").write_text(f"# %%\n{EXERCISE}")
    assert main(["book", "site", "--strict"]) == 1
    said = capsys.readouterr()
    assert "npm is not installed" in said.err
    assert said.out == ""  # no lesson was run first
    assert not (tmp_path / "site").exists()


def test_the_pages_workflow_is_strict_and_names_its_repository():
    workflow = (Path(__file__).parents[2] / ".github/workflows/pages.yml").read_text("utf-8")
    command = re.search(r"run: palice-lab book (.*)", workflow)[1]
    assert command == 'site --strict --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"'


@pytest.fixture
def wheels(tmp_path, monkeypatch):
    """The options with which pip sees one tiny wheel, in an environment that has no pip."""
    with ZipFile(tmp_path / "tiny-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1")
        wheel.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0")
    monkeypatch.setattr(_fetching, "find_spec", lambda name: None)
    monkeypatch.delenv("UV", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    return ["--no-index", f"--find-links={tmp_path}"]


@pytest.mark.skipif(not find_spec("ensurepip"), reason="this Python cannot make a pip of its own")
def test_a_wheel_is_fetched_with_neither_pip_nor_uv(wheels, tmp_path):
    _fetching.download_wheel("tiny==1", wheels, tmp_path / "got.zip")
    assert "tiny-1.dist-info/WHEEL" in ZipFile(tmp_path / "got.zip").namelist()


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for uv is a shell script")
def test_without_pip_uv_is_asked_and_its_complaint_is_passed_on(wheels, tmp_path):
    (tmp_path / "uv").write_text('#!/bin/sh\necho "no network for $1 $2" >&2\nexit 1\n')
    (tmp_path / "uv").chmod(0o755)
    with pytest.raises(OSError, match=r"pip download .* failed:\nno network for tool run"):
        _fetching.download_wheel("tiny==1", wheels, tmp_path / "got.zip")


def test_an_exercise_that_needs_the_library_offers_the_notebook():
    cell = new_code_cell('def mine(x, y, design): ...\n\ncheck("workflow", mine)')
    html = exercise_html([cell], 0, "<a>it</a>", has_python=True)
    assert "needs the library" in html and "<a>it</a>" in html and "textarea" not in html


def page_of(*cells, has_python=True):
    notebook = new_notebook(cells=list(cells))
    page = lesson_page(notebook, Path(), None, "<a>it</a>", "", "", has_python)
    return "\n".join(cell.source for cell in page.cells)


@pytest.mark.parametrize("has_python", [True, False])
def test_an_exercise_and_its_prose_promise_only_what_the_page_can_do(has_python):
    prose = new_markdown_cell("### Exercise 3: gaps\n\nReplace the `...` and run the\ncell.")
    text = page_of(new_code_cell("grid = 1"), prose, new_code_cell(EXERCISE), has_python=has_python)
    of_an_editor = ["press **Check**.", "right here", '"Exercise 3"', 'data-of-lesson="grid"']
    of_a_notebook = ["run the\ncell", "need the notebook", "Do this exercise in the notebook"]
    shown = [words for words in of_an_editor + of_a_notebook if words in text]
    assert shown == (of_an_editor if has_python else of_a_notebook)


@pytest.mark.parametrize(
    ("prose", "needs_the_notebook"),
    [
        ("Put your own points in the cell below.", True),
        ("Change the 0.9, and run the last\nthree cells again.", True),
        ("Fill in the column, then run the notebook again.", True),
        ("This cell runs 100 trials.", False),
        ("We run 100 trials. The cell prints their mean.", False),
        ("Put a share of the budget into each cell.", False),
        ("On the website it works at once. In JupyterLab, run the notebook.", False),
        ("```python\nx = 1\n\n# run the cell\n```", False),
    ],
)
def test_prose_that_asks_for_a_kernel_is_led_by_a_link_to_the_notebook(prose, needs_the_notebook):
    before, after = page_of(new_markdown_cell(f"First.\n\n{prose}")).split(prose)
    assert ("<a>it</a>" in before) == needs_the_notebook
    assert before.startswith("First.") and after == ""


def test_each_position_has_the_picture_that_the_lesson_draws_there(project):
    figure = read(project / "site/42_late.html").figure
    pictures = project / "site/_pictures"
    frames = json.loads(figure["data-frames"])
    colours = [Image.open(pictures / name).getpixel((5, 5)) for name, _ in frames]
    assert colours == [(red, green, 7) for red in (10, 20, 30) for green in (1, 2)]
    assert Image.open(project / "site" / figure.img["src"]).getpixel((5, 5)) == (20, 2, 7)
    assert [slider["value"] for slider in figure("input", type="range")] == ["1", "1"]
    assert not figure.figcaption  # nothing was left out


def test_drawing_code_is_folded_and_a_blank_exercise_gets_no_verdict(project):
    page = read(project / "site/42_late.html").article
    assert [bool(code.find_parent("details")) for code in page("pre")] == [False, True, True, False]
    assert "Not answered" not in page.text


def test_names_lead_to_their_docstrings(project):
    page = read(project / "site/42_late.html").article
    links = {a.text: a["href"] for a in page.select("a[href*='html#palice_lab.']")}
    assert links.pop("method") == links["pool.passive"]  # a variable leads to what it holds
    assert set(links) == {"pool.palice", "design.fit", "pool.passive", "Slider", "check", "explore"}
    assert links["pool.passive"] == "reference/pool.html#palice_lab.pool.passive"
    for page, _, anchor in (link.partition("#") for link in links.values()):
        assert read(project / "site" / page).find(id=anchor).find_next_sibling("dd").text


def test_the_cache_outlives_prose_and_a_move_but_no_change_to_a_picture(project, tmp_path, capsys):
    root = shutil.copytree(project, tmp_path / "moved", ignore=shutil.ignore_patterns("site"))
    source = root / "notebooks/42_late.py"

    def colours(text):
        folder = run_lesson(
            jupytext.reads(text, "py:percent"), source, root / ".book-cache/42_late"
        )
        found = {Image.open(path).getpixel((5, 5)) for path in folder.glob("*.webp")}
        return max(found), "from the cache" in capsys.readouterr().out

    assert colours(LESSON.replace("Does it join?", "Other words.")) == ((30, 2, 7), True)
    (root / "blue.txt").write_text("8")
    assert colours(LESSON) == ((30, 2, 8), False)
    assert colours(LESSON.replace("20, 30]", "20, 40]")) == ((40, 2, 8), False)


def test_the_cache_watches_the_package_the_libraries_and_the_data(tmp_path, monkeypatch):
    def changes(name):
        before = _running._key([], tmp_path / "notebooks")
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("Name: new\nVersion: 1\n")
        return _running._key([], tmp_path / "notebooks") != before

    assert (_running._PACKAGE / "pool/_greedy.py").is_file()
    monkeypatch.setattr(_running, "_PACKAGE", tmp_path / ".venv/palice_lab")
    monkeypatch.setattr("sys.path", [str(tmp_path / ".venv/new")])
    assert changes(".venv/new/new-1.dist-info/METADATA")
    assert changes(".venv/palice_lab/pool/_greedy.py")
    assert changes("notebooks/data/table.csv")
    assert changes("notebooks/01_table.csv")
    assert not changes(".venv/palice_lab/pool/__pycache__/_greedy.pyc")
    assert not changes("notebooks/.ipynb_checkpoints/01_other-checkpoint.py")
    assert not changes("notebooks/01_other.py")
    assert not changes("notebooks/theory/1_other.py")
    assert not changes("README.md")


@given(st.lists(st.integers(2, 300), min_size=1, max_size=5), st.randoms())
def test_a_coarse_grid_is_small_and_keeps_each_start_and_end(lengths, random):
    starts = [random.randrange(length) for length in lengths]
    grid = coarse_grid(lengths, starts)
    assert math.prod(map(len, grid)) <= 625
    for kept, length, start in zip(grid, lengths, starts, strict=True):
        assert kept == sorted({0, start, length - 1, *kept})
        assert len(kept) == length or math.prod(lengths) > 160


def test_book_says_what_is_wrong_before_it_runs_anything(project, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["book", "site"]) == 1
    assert "project's root" in capsys.readouterr().err
    monkeypatch.chdir(project)
    assert main(["book", str(tmp_path), "--only", "43"]) == 1
    assert "There are: 42_late" in capsys.readouterr().err
    (tmp_path / "index.html").write_text("my own page")
    assert main(["book", str(tmp_path)]) == 1
    assert capsys.readouterr().out == ""


def test_a_link_from_the_docs_to_a_source_file_becomes_text():
    text = "[old plans](../tests/old), [`a/b.py`](../a/b.py), [api](api.md)"
    assert doc_page(text) == "old plans (`tests/old` in the project), `a/b.py`, [api](api.md)"


def test_a_link_to_a_result_gets_the_anchor_that_the_site_has():
    text = "[it](../notebooks/theory/2_bias.ipynb#Theorem-2.1)"
    assert doc_page(text) == "[it](../theory/2_bias.ipynb#theorem-21)"


def test_a_page_of_the_docs_can_link_to_the_tour():
    assert doc_page("[it](../notebooks/tour.ipynb)") == "[it](../tour.ipynb)"


def test_the_book_has_the_tour_first_and_prefers_a_source_to_its_notebook(tmp_path):
    (tmp_path / "theory").mkdir()
    for name in ["theory/1_a.py", "01_b.py", "00_a.ipynb", "tour.py", "tour.ipynb", "tourist.py"]:
        (tmp_path / name).touch()
    found = [path.name for path in _lesson_sources(tmp_path).values()]
    assert found == ["tour.py", "00_a.ipynb", "01_b.py", "1_a.py"]


def test_export_shows_the_stored_figures_with_their_alt_text(tmp_path, monkeypatch):
    names = ["tour", "00_start_here", "01_measuring_misfit", "theory/1_bayesian_design"]
    lessons = [_lessons.notebooks_folder() / f"{name}.ipynb" for name in names]
    monkeypatch.setattr(_lessons, "course_notebooks", lambda: lessons)
    monkeypatch.chdir(tmp_path)  # it needs no checkout
    assert main(["export", "new/site"]) == 0
    front = read(tmp_path / "new/site/index.html")
    assert front.find("a", string="Take the tour")["href"] == "tour.html"
    links = front.select("dt a")
    assert [a["href"] for a in links] == [f"{name}.html" for name in names]
    for name, lesson in zip(names, lessons, strict=True):
        cells = nbformat.read(lesson, 4).cells
        outputs = [o for cell in cells for o in cell.get("outputs", [])]
        figures = [o for o in outputs if "image/png" in o.get("data", {})]
        path = tmp_path / f"new/site/{name}.html"
        page = read(path).article
        assert "Not answered" not in page.text
        assert not page("textarea")  # it has no Python to check an answer with
        assert page.find("a", href="../" * name.count("/") + "docs/glossary.html")
        assert (path.parent / page.find("a", download=True)["href"]).is_file()
        for image, figure in zip(page("img"), figures, strict=True):
            assert image["alt"] == figure.metadata["image/png"]["alt"]
            stored = Image.open(io.BytesIO(base64.b64decode(figure.data["image/png"])))
            shown = Image.open(path.parent / image["src"])
            assert np.array_equal(shown.convert("RGB"), stored.convert("RGB"))


def test_text_stays_text_and_a_released_export_is_replaced(tmp_path):
    markup = '"><script>alert(1)</script>'
    png = io.BytesIO()
    Image.new("RGB", (1, 1)).save(png, "png")
    picture = {"image/png": base64.b64encode(png.getvalue()).decode()}
    outputs = [
        new_output("stream", text=markup),
        new_output("execute_result", {"text/plain": markup}),
        new_output("display_data", picture, metadata={"image/png": {"alt": markup}}),
    ]
    cells = [new_markdown_cell("# A < B & C"), new_code_cell(f"'{markup}'", outputs=outputs)]
    nbformat.write(new_notebook(cells=cells), tmp_path / "01_a.ipynb")
    (tmp_path / "01_a.html").write_text('<meta name="generator" content="palice-lab">')
    index = export([tmp_path / "01_a.ipynb"], tmp_path)
    assert read(index).dt.text == "A < B & C"
    page = read(tmp_path / "01_a.html").article
    assert not page("script")
    printed = [pre.text.strip() for pre in page.select(".cell_output pre")]
    assert [page.img["alt"], *printed] == [markup] * 3


def test_only_what_an_earlier_build_wrote_is_replaced_or_removed(tmp_path):
    site = tmp_path / "site"

    def build(**files):
        built = tmp_path / "built"
        shutil.rmtree(built, ignore_errors=True)
        built.mkdir()
        for name, text in files.items():
            (built / name).write_text(text)
        publish(built, site)

    def contents():
        return {path.name: path.read_text() for path in site.glob("[!.]*")}

    build(a="1", b="1", c="1")
    (site / "c").write_text("edited")
    (site / "mine").write_text("mine")
    build(a="2")
    assert contents() == {"a": "2", "c": "edited", "mine": "mine"}
    with pytest.raises(ValueError, match="mine exists"):
        build(a="3", mine="theirs")
    assert contents() == {"a": "2", "c": "edited", "mine": "mine"}
