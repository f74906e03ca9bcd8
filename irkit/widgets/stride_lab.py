"""One memref type as a picture of memory, beside the same view in NumPy."""

import numpy as np
from numpy.lib.stride_tricks import as_strided

from irkit.draw.markup import Rich, banner, columns, remark
from irkit.draw.memory import addresses, guess_note, obstacle, sample, show_memory, where
from irkit.ir import MemRefType
from irkit.judge.geometry import Geometry
from irkit.support.words import plural
from irkit.widgets.panel import Nonsense, Panel, line_up
from irkit.widgets.presets import Settings, preset_buttons
from irkit.widgets.type_editor import TypeEditor

DEFAULT = "memref<3x4xf32>"
PRESETS = {
    "transposed": "memref<4x3xf32, strided<[1, 4]>>",
    "gaps": "memref<3x2xf32, strided<[4, 2]>>",
    "offset": "memref<2x2xf32, strided<[4, 1], offset: 5>>",
    "overlap": "memref<4x3xf32, strided<[1, 1]>>",
    "repeat": "memref<3x4xf32, strided<[0, 1]>>",
    "one row": "memref<1x4xf32, strided<[7, 1]>>",
    "rank 1": "memref<5xf32, strided<[3], offset: 1>>",
    "rank 3": "memref<2x3x4xf32>",
}


def describe(view: Geometry) -> Rich:
    slots = list(addresses(view).values())
    shared, skipped = len(slots) - len(set(slots)), max(slots) - min(slots) + 1 - len(set(slots))
    facts = f"{plural(len(slots), 'element')} in {plural(len(set(slots)), 'slot')}."
    if shared:
        facts += " Some overlap: a write to one changes another."
    if skipped:
        facts += f" It steps over {plural(skipped, 'slot')}."
    return banner("warn" if shared else "info", where("view", view), facts)


def in_numpy(view: Geometry) -> Rich:
    buffer = np.arange(view.span[1] + 1, dtype=np.int32)
    strides = [stride * buffer.itemsize for stride in view.strides]
    if any(abs(stride) > np.iinfo(np.intp).max for stride in strides):
        return remark("NumPy counts strides in bytes, and cannot hold one this large.")
    code = f"buffer = np.arange({buffer.size}, dtype=np.int32)\n"
    code += f"as_strided(buffer[{view.offset}:], {list(view.sizes)}, {strides})"
    array = str(as_strided(buffer[view.offset :], view.sizes, strides))
    return Rich(columns({"In NumPy, which counts strides in bytes": code, "gives": array}).html, f"{code}\n{array}")


class StrideLab(Panel):
    def __init__(self) -> None:
        self.editor = TypeEditor("view", DEFAULT)
        self.presets = preset_buttons(self.load, {"view": DEFAULT}, {name: {"view": t} for name, t in PRESETS.items()})
        super().__init__(self.presets, line_up(self.editor, css="irkit-editors"), watch=[self.editor.text])

    def load(self, settings: Settings) -> None:
        self.editor.load(settings["view"])

    def render(self) -> Rich:
        type = self.editor.type
        if not isinstance(type, MemRefType) or not type.strided:
            raise Nonsense("This type does not say how many strides it has, or what they are, so it has no picture.")
        view = sample(type)
        if reason := obstacle(view):
            return banner("info", where("view", view), reason) + guess_note(type)
        return describe(view) + show_memory({"view": view}) + guess_note(type) + in_numpy(view)
