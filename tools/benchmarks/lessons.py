"""Judging each exercise's solution, which meets every case; then Run All in JupyterLab in Chromium on a fresh kernel,
until the last output is drawn, with the peak resident memory of that kernel.
"""

import os
import time

from lab_browser import NOTEBOOKS, chromium, jupyterlab

from benchmarks import Row
from irkit.bugs import EXERCISES
from irkit.judge.exercise import Exercise
from irkit.primers import buffers, casts, fills, folds, strides

PEAK_MB = """async () => {
    const code = "import resource", user_expressions = {kb: "resource.getrusage(resource.RUSAGE_SELF).ru_maxrss"};
    const reply = await panel.sessionContext.session.kernel.requestExecute({code, user_expressions}).done;
    return reply.content.user_expressions.kb.data["text/plain"] / 1024;
}"""


def rows():
    modules = folds, casts, strides, buffers, fills
    primers = [x for module in modules for x in vars(module).values() if isinstance(x, Exercise)]
    for exercise in (*primers, *EXERCISES.values()):
        start = time.perf_counter()
        verdict = exercise.judge(exercise.solution)
        seconds = time.perf_counter() - start
        yield Row(f"Judge `{exercise.name}`", f"{seconds:.2f} s, {verdict.tried} cases", "2 s", seconds < 2)
    os.environ["IRKIT_RECORDED"] = "1"  # With a compiler, lesson 14 hunts for ten seconds on purpose.
    with chromium() as browser, jupyterlab(browser) as lab:
        for path in sorted(NOTEBOOKS.glob("*.ipynb")):
            lab.open(path.name)
            start = time.perf_counter()
            lab.run_all()
            seconds, peak = time.perf_counter() - start, lab.page.evaluate(PEAK_MB)
            holds = seconds < 10 and peak <= 250 and not lab.errors()
            yield Row(f"Run All `{path.stem}`", f"{seconds:.1f} s, {peak:.0f} MB", "10 s, 250 MB", holds)
