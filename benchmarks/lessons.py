"""Run time, peak memory and slider redraws of each lesson, in a real kernel on one core.

Run: python benchmarks/lessons.py [NN ...]
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import nbformat
from measure import at_most, finish, report, under
from nbclient import NotebookClient

from palice_lab._course._lessons import course_notebooks

# The lessons that miss the goal for a redraw today.
REDRAW_LIMITS = {"00_start_here": at_most(0.4), "18_leverage_sampling": at_most(0.4)}

# These two cells run in the lesson's kernel, before it and after it.
BEFORE = """
import time as _time
_start, _widgets = _time.perf_counter(), []
import ipywidgets as _ipywidgets
_ipywidgets.Widget.on_widget_constructed(_widgets.append)
"""
AFTER = """
import json, resource, sys
seconds, redraws = _time.perf_counter() - _start, []
for slider in [w for w in _widgets if isinstance(w, _ipywidgets.SelectionSlider)]:
    start, last, times = slider.index, len(slider.options) - 1, []
    for index in sorted({0, last // 2, last} - {start}):  # once each, so that no cache helps
        before = _time.perf_counter()
        slider.index = index
        times.append(_time.perf_counter() - before)
    slider.index = start
    redraws.append((slider.description, max(times)))
unit = 1 if sys.platform == "darwin" else 1024
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
print(json.dumps([seconds, peak / 1e6, redraws]))
"""
# It runs in a copy of the namespace, so that it changes no name that the lesson's drawings use.
ISOLATED = f"exec({AFTER!r}, dict(globals()))"


def measure_lesson(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    first, last = map(nbformat.v4.new_code_cell, (BEFORE, ISOLATED))
    notebook.cells = [first, *notebook.cells, last]
    with tempfile.TemporaryDirectory() as folder:
        NotebookClient(notebook, timeout=600, store_widget_state=False).execute(cwd=folder)
    seconds, megabytes, redraws = json.loads(last.outputs[-1].text.splitlines()[-1])

    report(f"`{path.stem}`, Run All", seconds, under(60), unit=" s")
    report(f"`{path.stem}`, memory", megabytes, under(450), unit=" MB")
    if redraws:
        slowest = max(time for _, time in redraws)
        detail = "; ".join(f"{label}: {time:.2f} s" for label, time in redraws)
        work = f"`{path.stem}`, slowest redraw"
        limit = REDRAW_LIMITS.get(path.stem)
        report(work, slowest, at_most(0.3), limit=limit, unit=" s", detail=detail)


def main() -> None:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    if hasattr(os, "sched_setaffinity"):  # the kernel inherits it
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    for path in course_notebooks():
        if path.name.startswith(tuple(sys.argv[1:]) or ""):
            measure_lesson(path)


if __name__ == "__main__":
    main()
    finish()
