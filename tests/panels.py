"""Every widget, and ways to work its controls from Python."""

from datetime import UTC, datetime

import ipywidgets as w

from irkit.bugs import BUGS
from irkit.draw.memory import shared_views, transposed_views
from irkit.primers import mysteries
from irkit.widgets import (
    CopyLab,
    Explorer,
    FirstBug,
    Hunt,
    LoopExplorer,
    Playground,
    RegroupExplorer,
    ReshapeLab,
    Stepper,
    StrideLab,
    Trips,
    TypeSets,
)

LESSONS = ["transpose-cast", "unranked-source", "unit-stride", "element-type", "ranked-return"]
PICTURES = {"transpose-cast": transposed_views, "unit-stride": shared_views}


def explorer(name):
    return Explorer(BUGS[name], picture=PICTURES.get(name))


PANELS = {
    **{name: lambda name=name: explorer(name) for name in LESSONS},
    "first bug": FirstBug,
    "type sets": TypeSets,
    "strides": StrideLab,
    "copies": CopyLab,
    "reshapes": ReshapeLab,
    "reshape-regroup": lambda: RegroupExplorer(BUGS["reshape-regroup"]),
    "stepper": lambda: Stepper(BUGS["unranked-source"].example, "canonicalize"),
    "loop-cast": lambda: LoopExplorer(BUGS["loop-cast"]),
    "trips": lambda: Trips(BUGS["loop-cast"].example),
    "hunt": lambda: Hunt(mysteries.CASE_C),
    "playground": lambda: Playground(BUGS["wrong-unit-dim"].example),
}


def controls(widget):
    """The controls that a learner can see."""
    if widget.layout.display == "none":
        return []
    if isinstance(widget, w.Box):
        return [control for child in widget.children for control in controls(child)]
    return [] if isinstance(widget, w.HTML | w.Label | w.FileUpload) else [widget]


def positions(control):
    if isinstance(control, w.Checkbox):
        return [("value", not control.value)]
    if isinstance(control, w.IntSlider):
        return [("value", n) for n in range(control.min, control.max + 1)]
    if isinstance(control, w.Text | w.Textarea):
        return [("value", text) for text in ("", "tensor<2x", "memref<0x100000xf32>", "tensor<0x100000xf32>", "f32")]
    return [("index", n) for n in range(len(control.options))]


def press(panel, label):
    next(control for control in controls(panel) if control.description == label).click()


def upload(playground, data):
    file = {"name": "mine.mlir", "type": "", "size": len(data), "last_modified": datetime.now(UTC)}
    playground.upload.set_trait("value", ({**file, "content": memoryview(data)},))
