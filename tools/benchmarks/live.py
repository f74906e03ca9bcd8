"""The site of `irkit export --live`, served on loopback without compression, in Chromium. The start is timed from the
link, with an empty cache, through Run All in lesson 00, to the picture that follows an arrow key. A slider is timed as
in `explorers`, in turn with JupyterLab on the desktop. Needs the `live` extra and npm.
"""

import json
import statistics
import time
from pathlib import Path

import nbformat
from lab_browser import chromium, jupyterlab
from live_browser import LiveLab, export, serve, visitor

from benchmarks import SCRATCH, Row, explorers

FIRST = "00_start_here.ipynb"
JUDGE_ALL = """
import json, time
from irkit.bugs import EXERCISES
from irkit.judge.exercise import Exercise
from irkit.primers import buffers, casts, fills, folds, strides
from irkit.widgets import judge

modules = folds, casts, strides, buffers, fills
primers = [x for module in modules for x in vars(module).values() if isinstance(x, Exercise)]
seconds = {}
for exercise in (*primers, *EXERCISES.values()):
    start = time.perf_counter()
    assert repr(judge(exercise, exercise.solution)).startswith("Passed"), exercise.name
    seconds[exercise.name] = time.perf_counter() - start
print(json.dumps(seconds))
"""


def cold_start(context, server):
    start = time.perf_counter()
    lab = LiveLab.visit(context, server.lesson(FIRST))
    lab.run_all()
    assert lab.move_a_slider()
    seconds, megabytes = time.perf_counter() - start, sum(server.sizes) / 1e6
    measured = f"{seconds:.1f} s, {megabytes:.1f} MB"
    return lab, Row("From the link to a moving slider", measured, "15 s, 40 MB", seconds <= 15 and megabytes <= 40)


def run_notebook(lab, name, cells):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    notebook.metadata.kernelspec = {"name": "python", "display_name": "Python"}
    file = {"type": "notebook", "format": "json", "content": notebook}
    lab.page.evaluate("([name, file]) => jupyterapp.serviceManager.contents.save(name, file)", [name, file])
    lab.open(name)
    lab.run_all()
    assert lab.errors() == [], lab.errors()


def slider(live, desktop, name):
    cells = [explorers.START.format(name, *explorers.EXPLORERS[name]), explorers.OURS]
    run_notebook(live, f"{name}.ipynb", cells)
    live.page.locator(".dragged").first.evaluate("node => node.scrollIntoView()")
    times = {live: [], explorers.start(desktop, cells): []}
    for move, phase in zip(explorers.PATH, explorers.PHASES, strict=True):
        for lab in times:
            times[lab].append(lab.page.evaluate(explorers.MOVE, [*move, phase]))
            lab.settle()
    here, there = map(statistics.median, times.values())
    measured = f"{here:.1f} ms against {there:.1f} ms: {here / there:.2f}x"
    return Row(f"A slider of `{name}`", measured, "At most 3x", here <= 3 * there)


def judging(lab):
    run_notebook(lab, "judging.ipynb", [JUDGE_ALL])
    seconds = json.loads(lab.said(0))
    slowest = max(seconds, key=seconds.get)
    measured = f"{seconds[slowest]:.1f} s for `{slowest}`; median {statistics.median(seconds.values()):.1f} s"
    return Row(f"Judging, the slowest of {len(seconds)} solutions", measured, "5 s", seconds[slowest] <= 5)


def rows():
    site = Path(SCRATCH.name, "site")
    export(site)
    megabytes = sum(path.stat().st_size for path in site.rglob("*") if path.is_file()) / 1e6
    yield Row("The folder", f"{megabytes:.0f} MB", "120 MB", megabytes <= 120)
    with serve(site) as server, chromium() as browser, visitor(browser, server) as context:
        live, row = cold_start(context, server)
        yield row
        yield judging(live)
        with jupyterlab(browser) as desktop:
            # One explorer that folds, and one that bufferizes.
            yield from (slider(live, desktop, name) for name in ("transpose-cast", "element-type"))
