"""A step in the playground on 300 ops against a move in lesson 04's explorer, from an arrow key to the next frame, in
JupyterLab in Chromium: the median of 31 moves. Then the CPU time and memory of drawing a whole run, at 3,000 ops
against 300.
"""

from collections.abc import Iterator
from functools import partial

from lab_browser import chromium

from benchmarks import Row
from benchmarks.explorers import EXPLORERS, OURS, START, medians_ms
from benchmarks.programs import linalg_chain, many_functions, views
from benchmarks.scaling import costs, growth
from irkit import Trace
from irkit.draw.change import show_change, whole_run

GOAL = 4
# The path moves two sliders, so the slider of steps is shown twice.
PLAYGROUND = """
from ipywidgets import VBox
from irkit.widgets import Playground
playground = Playground({!r})
playground.steps.slider.value = len(playground.trace) // 2
playground.steps.slider.add_class("dragged")
VBox([playground.steps.slider, playground])
"""


def draw(trace: Trace) -> None:
    show_change(whole_run(trace), in_full=True)


def rows() -> Iterator[Row]:
    explorer = [START.format("transpose-cast", *EXPLORERS["transpose-cast"]), OURS]
    with chromium() as browser:
        step, move = medians_ms(browser, [PLAYGROUND.format(linalg_chain(300))], explorer)
    measured = f"{step:.1f} ms against {move:.1f} ms: {step / move:.1f}x"
    yield Row("A step on 300 ops", measured, f"at most {GOAL}x", step <= GOAL * move)
    for program in (linalg_chain, many_functions, views):
        small, large = (Trace(program(ops), "canonicalize") for ops in (300, 3_000))
        yield growth(f"Drawing {program.__name__}", *costs(partial(draw, small), partial(draw, large)))
