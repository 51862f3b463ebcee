import multiprocessing
import sysconfig
import tempfile

import pytest

# What `python -m nbgrader` does in an activated environment.
COMMAND = """
import os, runpy, sys
os.chdir(course)
os.environ["PATH"] = scripts + os.pathsep + os.environ["PATH"]
os.dup2(os.open(log, os.O_WRONLY), 2)
sys.argv[1:] = arguments
runpy.run_module("nbgrader", run_name="__main__", alter_sys=True)
"""


@pytest.fixture(scope="session")
def nbgrader(tmp_path_factory):
    """Run a command of nbgrader in a course folder, and return its log.

    Most of a command's time goes into imports, so each is forked from a process that has made
    them. That one lacks our grading code, which the folder's settings must load.
    """
    can_fork = "forkserver" in multiprocessing.get_all_start_methods()
    context = multiprocessing.get_context("forkserver" if can_fork else "spawn")
    context.set_forkserver_preload(["nbgrader.apps", "palice_lab.teaching"])

    def run(course, *arguments):
        (log := tmp_path_factory.mktemp("nbgrader") / "log.txt").touch()
        if can_fork:  # a kernel's TCP port is now and then taken before the kernel binds it
            arguments += ("--KernelManager.transport=ipc", f"--KernelManager.ip={sockets}/kernel")
        names = {"course": course, "arguments": arguments, "log": log}
        names["scripts"] = sysconfig.get_path("scripts")
        process = context.Process(target=exec, args=(COMMAND, names), daemon=True)
        process.start()
        process.join(900)
        assert process.exitcode == 0, log.read_text("utf-8")
        return log.read_text("utf-8")

    with tempfile.TemporaryDirectory() as sockets:  # their paths must be short
        yield run
