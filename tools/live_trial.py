"""Build the live site and use it as a learner would, in Chromium with every other host blocked.

python tools/live_trial.py [--site DIR] [--only TRIAL ...]
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import nbformat
from benchmarks import script
from lab_browser import PATIENCE_S, chromium
from live_browser import ROOM, LiveLab, export, plain_text, serve, visitor
from nbclient import NotebookClient
from playwright.sync_api import expect

from irkit.bugs import BUGS
from irkit.course import lessons
from irkit.course.terminal import RECORDED_ONLY
from irkit.widgets.source import pasteable

FIRST, LESSON, BUG = "00_start_here.ipynb", "04_bug_transpose_cast.ipynb", BUGS["transpose-cast"]
ANSWER = f"def {BUG.faulty.__name__}("
JUDGE = f"\n\njudge(bug.exercise, {BUG.faulty.__name__}, explorer)"
SOLUTION = pasteable(BUG.exercise.solution) + f"\n\njudge(bug.exercise, {BUG.exercise.solution.__name__}, explorer)"
# Sums, products and narrowings that land on ties, subnormals and the largest values.
BF16 = '''
import hashlib
import numpy as np
from irkit.judge.interpreter import run

program = """
func.func @f(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %a = arith.truncf %x : tensor<?xf32> to tensor<?xbf16>
  %b = arith.truncf %y : tensor<?xf32> to tensor<?xbf16>
  %sum = arith.addf %a, %b : tensor<?xbf16>
  %product = arith.mulf %sum, %b : tensor<?xbf16>
  %wide = arith.extf %product : tensor<?xbf16> to tensor<?xf32>
  return %wide : tensor<?xf32>
}"""
x = np.arange(0, 0x7F800000, 0x4000, dtype=np.uint32).view(np.float32)
for y in (np.roll(x, 301), -np.roll(x, 7), np.ones_like(x)):
    print(hashlib.sha256(np.asarray(run(program, [x, y])[0], np.float32).tobytes()).hexdigest())
'''


def on_desktop(name):
    """A lesson's cells after Run All in an ordinary kernel, with the recordings in place of a real compiler."""
    with tempfile.TemporaryDirectory() as folder:
        lessons.copy_missing(Path(folder))
        notebook = nbformat.read(Path(folder, name), as_version=4)
        client = NotebookClient(notebook, extra_arguments=["--IPKernelApp.log_level=ERROR"])
        return client.execute(cwd=folder, env=os.environ | {RECORDED_ONLY: "1"}).cells


def comparable(cells):
    """The text of each output that does not depend on the machine. NumPy names a dtype unless it is its default."""
    kept = [cell for cell in cells if cell["cell_type"] == "code" and "irkit.course import" not in cell["source"]]
    return [" ".join(re.sub(r",\s+dtype=int(32|64)", "", plain_text(cell)).split()) for cell in kept]


def every_lesson(context, server, site):
    """From the first page's link, Run All in each notebook gives no error, and the text of the desktop."""
    page = context.new_page()
    page.goto(server.url)
    page.locator("a[href^='live/']").first.click()
    lab = LiveLab(page, folder=None)
    lab.wait_for_lesson()
    expect(page.locator("#irkit-kept")).to_contain_text("in this browser only")
    moved = []
    for path in lessons.originals():
        if path.name != FIRST:
            lab.open(path.name)
        lab.run_all()
        assert lab.errors() == [], (path.name, lab.errors())
        outputs = [output for cell in lab.cells() for output in cell.get("outputs", [])]
        assert not (warnings := [output for output in outputs if output.get("name") == "stderr"]), warnings
        assert "FAILED  " not in "".join(map(plain_text, lab.cells())), "the set-up check failed"
        expect(page.locator(".jp-OutputArea-output", has_text="Error displaying widget")).to_have_count(0)
        for here, there in zip(comparable(lab.cells()), comparable(on_desktop(path.name)), strict=True):
            assert here == there, f"{path.name} says:\n{here}\nOn the desktop it says:\n{there}"
        if lab.move_a_slider():
            moved.append(path.name)
        print(f"  {path.name}: {len(outputs)} outputs", flush=True)
    assert {FIRST, LESSON} <= set(moved), moved


def exercises(context, server, site):
    """A runaway is stopped, the solution and its test pass, and bf16 has the desktop's bits."""
    lab = LiveLab.visit(context, server.lesson(LESSON))
    lab.run_all()
    cell = lab.find_cell(ANSWER)
    for runaway in ("while True: pass", "while True: op.source.type", "return sum(1 for _ in iter(int, 1))"):
        lab.run_cell(cell, f"{ANSWER}op, rewriter):\n    {runaway}{JUDGE}")
        assert "still running" in lab.said(cell), lab.said(cell)
    lab.run_cell(cell, f"{ANSWER}op, rewriter):\n    return {BUG.faulty.__name__}(op, rewriter){JUDGE}")
    assert lab.said(cell).startswith("Not yet."), lab.said(cell)
    for right in (SOLUTION, f"pin(bug, {BUG.test_solution!r})"):
        lab.run_cell(cell, right)
        assert lab.said(cell).startswith("Passed."), lab.said(cell)
    # What never comes back from C is beyond the judge, and the stop button ends it.
    lab.start_cell(cell, "import itertools\nprint('off', 'it goes')\nsum(itertools.count())")
    expect(lab.page.get_by_text("off it goes")).to_be_attached()
    lab.page.locator("[data-command='notebook:interrupt-kernel']").click()
    expect(lab.page.get_by_text("Python has started afresh")).to_be_visible()
    lab.wait_for_lesson()
    lab.run_cell(cell, BF16)
    assert lab.said(cell) == subprocess.check_output([sys.executable, "-c", BF16], text=True), lab.said(cell)
    # A request from the kernel is seen and refused, or the trials would prove nothing about other hosts.
    lab.run_cell(cell, "import js\nawait js.fetch('http://elsewhere.test/')")
    assert lab.errors() and set(server.other_hosts) == {"http://elsewhere.test/"}, server.other_hosts
    server.other_hosts.clear()


@contextmanager
def newer_lesson(site, words):
    path = site / "live/files" / LESSON
    old = path.read_bytes()
    notebook = json.loads(old)
    notebook["cells"][0]["source"], notebook["metadata"]["irkit_version"] = words, "newer"
    path.write_text(json.dumps(notebook), encoding="utf-8")
    try:
        yield
    finally:
        path.write_bytes(old)


def type_into(lab, cell, text):
    lab.page.evaluate("cell => { panel.content.activeCellIndex = cell; panel.content.mode = 'edit'; }", cell)
    lab.page.locator(".jp-Cell.jp-mod-active .cm-content").click()
    lab.page.keyboard.press("Control+End")
    lab.page.keyboard.type(text)


def kept_work(context, server, site):
    """With nobody pressing Save, work outlives a reload, a second tab, a closed tab, a newer site and a fresh copy."""
    lab = LiveLab.visit(context, server.lesson(LESSON))
    cell = lab.find_cell(ANSWER)
    lab.run_all()
    lab.run_cell(cell, SOLUTION)
    type_into(lab, cell, "  # déjà")
    lab.page.on("dialog", lambda leave: leave.accept())
    lab.page.reload()  # At once, before the last keys are saved.
    lab.wait_for_lesson()
    assert lab.cells()[cell]["source"].endswith("# déjà")
    expect(lab.page.get_by_text("Run this cell again to bring back its widget.").first).to_be_attached()

    second = LiveLab.visit(context, server.lesson(LESSON))
    type_into(second, cell, " vu")
    second.page.wait_for_function("!panel.model.dirty")
    second.page.close()
    lab.page.evaluate("dispatchEvent(new Event('focus'))")  # Every tab of a headless browser has the focus.
    lab.page.wait_for_function("cell => panel.model.cells.get(cell).sharedModel.source.endsWith(' vu')", arg=cell)
    lab.page.close()

    with newer_lesson(site, "# A newer text"):
        lab = LiveLab.visit(context, server.lesson(LESSON))
        assert lab.cells()[cell]["source"].endswith("# déjà vu")
        lab.page.get_by_role("button", name="Get it, and keep mine").click()
        expect(lab.page.get_by_text("This lesson is fresh.")).to_be_visible()
        assert lab.cells()[0]["source"] == "# A newer text" and "déjà" not in lab.cells()[cell]["source"]
    with lab.page.expect_download() as download:
        lab.page.get_by_role("button", name="Download all of it").click()
    with tempfile.TemporaryDirectory() as home:
        shutil.unpack_archive(download.value.path(), home, "zip")
        folder = Path(home, lessons.FOLDER_NAME)
        said = subprocess.check_output([script("irkit"), "lab", folder, "--copy-only"], text=True)
        assert "(0 added)" in said, said
        old = nbformat.read(folder / LESSON.replace(".ipynb", ".old-1.ipynb"), as_version=4)
        assert old.cells[cell].source.endswith("# déjà vu") and plain_text(old.cells[cell]).startswith("Passed.")
        assert old.metadata.kernelspec.name == "python3"


def progress_on_plain_http(context, server, site):
    """Served from a laptop in the room, the page has no service worker, and Python still sees the saved work."""
    lab = LiveLab.visit(context, server.lesson(LESSON).replace(server.origin, ROOM))
    assert not lab.page.evaluate("isSecureContext")
    lab.run_all()
    progress = "from irkit.course import progress\nprogress()"
    cell = lab.find_cell("predict(bug")
    lab.run_cell(cell, progress)
    before = lab.said(cell)
    lab.run_cell(lab.find_cell(ANSWER), SOLUTION)
    lab.page.wait_for_function("!panel.model.dirty")
    lab.settle()
    lab.run_cell(cell, progress)
    assert lab.errors() == [] and lab.said(cell) != before, before


TRIALS = {trial.__name__: trial for trial in (every_lesson, exercises, kept_work, progress_on_plain_http)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--site", type=Path, help="try this export, and build none")
    parser.add_argument("--only", nargs="+", choices=TRIALS, default=list(TRIALS))
    args = parser.parse_args()
    expect.set_options(timeout=PATIENCE_S * 1000)
    with tempfile.TemporaryDirectory(prefix="irkit-live-trial-") as scratch:
        site = args.site or Path(scratch)
        if not args.site:
            export(site)
        with serve(site) as server, chromium() as browser:
            for name in args.only:
                print(f"{name}: {TRIALS[name].__doc__}", flush=True)
                start = time.monotonic()
                with visitor(browser, server) as context:
                    TRIALS[name](context, server, site)
                assert server.other_hosts == [], server.other_hosts
                print(f"  passed in {time.monotonic() - start:.0f} s", flush=True)


if __name__ == "__main__":
    main()
