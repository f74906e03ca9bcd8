"""From an arrow key on a slider to the next frame with the new picture, in JupyterLab in Chromium: the median of 31
moves, each to sizes not seen before. The usual way is `interact`, with the same pass, verdict and diff,
the graphs laid out by the `dot` program, and pyplot to set them side by side and to draw the memory. Needs `dot`.
"""

import statistics
from contextlib import ExitStack

import nbformat
from lab_browser import chromium, jupyterlab

from benchmarks import Row, sample

GOAL = 4
# The setting that is dragged, what the others are, and the picture of memory.
EXPLORERS = {
    "transpose-cast": ("source", "memref<{}x{}xf32>", {}, "transposed_views"),
    "unranked-source": ("rhs", "tensor<{}x{}xf32>", {}, None),
    "unit-stride": (
        "a",
        "memref<{}x{}xf32, strided<[8, 1]>>",
        {"b": "memref<?x?xf32, strided<[8, 1]>>"},
        "shared_views",
    ),
    "element-type": ("scratch", "tensor<{}x{}xbf16>", {"output": "tensor<16x16xf32>"}, None),
    "ranked-return": ("result", "tensor<{}x{}xf32>", {}, None),
}
START = """
from irkit import Rules, Trace, parse_type
from irkit.bugs import BUGS
from irkit.draw.memory import shared_views, transposed_views
bug, dragged, template, others, picture, rule = BUGS[{!r}], {!r}, {!r}, {!r}, {}, "faulty"
"""
OURS = """
from irkit.widgets import Explorer
explorer = Explorer(bug, picture=picture)
explorer.rule.value = rule
explorer.load({**others, dragged: template.format(1, 1)})
explorer.editors[dragged].size_row.add_class("dragged")
explorer
"""
USUAL = """
import io, graphviz, numpy as np, matplotlib.pyplot as plt
from ipywidgets import IntSlider, interact
from irkit.draw import diff
from irkit.draw.dot import to_dot
from irkit.draw.verdict import show_verdict

@interact(m=IntSlider(1, 1, 8).add_class("dragged"), n=IntSlider(1, 1, 8).add_class("dragged"))
def draw(m, n):
    types = {name: parse_type(text) for name, text in {**others, dragged: template.format(m, n)}.items()}
    rules = bug.rules if rule == "faulty" else Rules()
    trace = Trace(bug.program(**bug.defaults | types), bug.flags or "canonicalize", rules)
    print(show_verdict(trace), diff(trace.before, trace.after), sep="\\n")
    _, panels = plt.subplots(1, 3 if picture else 2, figsize=(9, 3))
    for axes, module in zip(panels, (trace.before, trace.after)):
        axes.imshow(plt.imread(io.BytesIO(graphviz.Source(to_dot(module)).pipe("png"))))
        axes.axis("off")
    if picture:
        panels[2].imshow(slots := np.arange(m * n).reshape(m, n))
        for (i, j), slot in np.ndenumerate(slots):
            panels[2].text(j, i, slot, ha="center", va="center")
    plt.show()
"""
BARE = """
from ipywidgets import HTML, IntSlider, VBox, dlink
m, n, text = IntSlider(1, 1, 8).add_class("dragged"), IntSlider(1, 1, 8).add_class("dragged"), HTML()
for slider in (m, n):
    dlink((slider, "value"), (text, "value"), lambda _: f"<p class=picture><svg><text y=20>{m.value} {n.value}</svg>")
VBox([m, n, text])
"""
MOVE = """([slider, key, phase]) => new Promise(async resolve => {
    const frame = await new Promise(requestAnimationFrame);
    await new Promise(wake => setTimeout(wake, frame + (6 + phase) * 1000 / 60 - performance.now()));
    const drawn = () => panel.node.querySelector(".jp-OutputArea-output :is(.picture svg, img)");
    const old = drawn(), start = performance.now();
    const watcher = new MutationObserver(() => {
        if (drawn() && drawn() !== old) {
            watcher.disconnect();
            const done = () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
            drawn().decode ? drawn().decode().then(done) : done();  // A PNG is not seen until it is decoded.
        }
    });
    watcher.observe(panel.node, {subtree: true, childList: true});
    panel.node.querySelectorAll(".dragged .noUi-handle")[slider].dispatchEvent(new KeyboardEvent("keydown", {key}));
})"""
RIGHT, LEFT, DOWN = [1, "ArrowRight"], [1, "ArrowLeft"], [0, "ArrowRight"]
PATH = ([*[RIGHT] * 7, DOWN, *[LEFT] * 7, DOWN] * 2)[:-1]  # Through every pair of sizes up to 4 by 8.
PHASES = [n * 0.618 % 1 for n in range(len(PATH))]  # A hand is not in step with the frames: spread evenly over one.


def start(lab, cells):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    nbformat.write(notebook, lab.folder / "timed.ipynb")
    lab.open("timed")
    lab.run_all()
    lab.page.locator(".dragged").first.evaluate("node => node.scrollIntoView()")
    return lab


def medians_ms(browser, *notebooks):
    """Each notebook gets a new JupyterLab, so that no row pays for those before it.

    They take turns at each move, so that a slow spell of the machine falls on all alike.
    """
    with ExitStack() as stack:
        times = {start(stack.enter_context(jupyterlab(browser)), cells): [] for cells in notebooks}
        for move, phase in zip(PATH, PHASES, strict=True):
            for lab in times:
                times[lab].append(lab.page.evaluate(MOVE, [*move, phase]))
                lab.settle()
    return list(map(statistics.median, times.values()))


def rows():
    with chromium() as browser:
        yield Row("A bare slider and one number, for scale", f"{medians_ms(browser, [BARE])[0]:.1f} ms", "", True)
        for name in sample(EXPLORERS, ["transpose-cast", "ranked-return"]):
            first = START.format(name, *EXPLORERS[name])
            ours, usual = medians_ms(browser, [first, OURS], [first, USUAL])
            measured = f"{ours:.1f} ms against {usual:.0f} ms: {usual / ours:.2f}x"
            yield Row(f"`{name}`", measured, f"{GOAL}x", usual >= GOAL * ours)
