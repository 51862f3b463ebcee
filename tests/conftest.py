import multiprocessing
import runpy
import tempfile
from pathlib import Path

import pytest
from matplotlib.figure import Figure

SCRIPT = str(Path(__file__).with_name("forked_nbgrader.py"))
PRELOADED = ["nbgrader.apps", "ipykernel.kernelapp", "scipy.stats", "palice_lab.teaching"]


@pytest.fixture(scope="session")
def nbgrader(tmp_path_factory):
    """Run a command of nbgrader in a course folder, and return its log.

    Most of a command's time goes into imports, so each is forked from a process that has made
    them. That one lacks our grading code, which the folder's settings must load.
    """
    can_fork = "forkserver" in multiprocessing.get_all_start_methods()
    context = multiprocessing.get_context("forkserver" if can_fork else "spawn")
    context.set_forkserver_preload(PRELOADED)

    def run(course, *arguments):
        (log := tmp_path_factory.mktemp("nbgrader") / "log.txt").touch()
        if can_fork:  # a kernel's TCP port is now and then taken before the kernel binds it
            arguments += ("--KernelManager.transport=ipc", f"--KernelManager.ip={sockets}/kernel")
        job = SCRIPT, {"job": (course, arguments, log)}, "__main__"
        process = context.Process(target=runpy.run_path, args=job, daemon=True)
        process.start()
        process.join(900)
        assert process.exitcode == 0, log.read_text("utf-8")
        return log.read_text("utf-8")

    with tempfile.TemporaryDirectory() as sockets:  # their paths must be short
        yield run


@pytest.fixture
def blank_pictures(monkeypatch):
    """A report's figures are made but not rendered, which takes most of the time of a `save`."""
    blank = '<svg viewBox="0 0 1 1"></svg>'
    monkeypatch.setattr(Figure, "savefig", lambda figure, file, **options: file.write(blank))
