"""What `python -m nbgrader` does in an activated environment, with kernels that start at once.

Most of a kernel's time goes into imports, so each is forked from a process that has made them.
The kernels of test_hidden_tests.py and test_execute.py start afresh, as an instructor's do.
"""

import multiprocessing
import os
import runpy
import signal
import sys
import sysconfig
from contextlib import suppress

import psutil
from jupyter_client.provisioning import local_provisioner


class Kernel(psutil.Process):
    """It is no child of ours, yet answers as the `Popen` of one would."""

    stdin = stdout = stderr = None

    def poll(self):
        return None if self.is_running() else 0


def serve_kernels(requests):
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that one that has ended is gone
    with suppress(EOFError):
        while True:
            command, environment, folder = requests.recv()
            if not os.fork():
                run_kernel(requests, command, environment, folder)


def run_kernel(requests, command, environment, folder):
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.setsid()  # before its number is known, since Jupyter signals its whole group
        requests.send(os.getpid())
        os.chdir(folder)
        os.environ.update(environment, JPY_PARENT_PID=str(os.getppid()))
        _, _, module, *sys.argv[1:] = command  # python -m ipykernel_launcher ...
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    finally:
        os._exit(0)


def fork_kernels():
    """Now, while this process has no settings, sockets or threads for a kernel to inherit."""
    ours, theirs = multiprocessing.Pipe()
    if not os.fork():
        try:
            ours.close()
            serve_kernels(theirs)
        finally:
            os._exit(0)

    def launch(command, env, cwd, **_):
        ours.send((command, env, cwd))
        return Kernel(ours.recv())

    local_provisioner.launch_kernel = launch


if __name__ == "__main__":
    course, arguments, log = globals()["job"]
    os.chdir(course)
    os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    os.dup2(os.open(log, os.O_WRONLY), 2)
    if sys.platform == "linux" and arguments[0] == "autograde":
        fork_kernels()
    sys.argv[1:] = arguments
    runpy.run_module("nbgrader", run_name="__main__", alter_sys=True)
