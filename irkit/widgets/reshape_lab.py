"""Regroup the dimensions of a memref, and see on its buffer whether a view can do that."""

from dataclasses import replace
from itertools import pairwise

import ipywidgets as w

from irkit.dialects.layouts import collapsed_type, expanded_type
from irkit.dialects.reshapes import Reassociation, collapsed_shape
from irkit.draw.markup import Rich, banner, titled
from irkit.draw.memory import guess_note, obstacle, sample, show_memory
from irkit.draw.reshapes import is_even, show_walk, walk
from irkit.draw.text import show
from irkit.ir import DYNAMIC, MemRefType, Shape, StridedLayout, commas, f32
from irkit.judge.geometry import Geometry
from irkit.widgets.panel import Nonsense, Panel, line_up, show_if
from irkit.widgets.presets import Settings, preset_buttons
from irkit.widgets.type_editor import MAX_SLIDERS, TypeEditor

Split = tuple[int, int]  # A dimension, and the number of pieces to cut it into.

DEFAULTS = {"view": "memref<3x4xf32>", "merge": [0], "split": (0, 2)}
PRESETS: dict[str, Settings] = {
    "gaps": {"view": "memref<3x3xf32, strided<[4, 1]>>", "split": None},
    "every other": {"view": "memref<3x2xf32, strided<[4, 2]>>", "split": None},
    "transposed": {"view": "memref<2x3xf32, strided<[1, 2]>>", "split": None},
    "only split": {"view": "memref<2x4xf32, strided<[9, 2]>>", "merge": [], "split": (1, 2)},
    "rank 3": {"view": "memref<2x2x3xf32, strided<[8, 3, 1]>>", "merge": [0, 1], "split": None},
    "unknown": {"view": "memref<3x?xf32, strided<[4, 1]>>", "split": None},
}


def may_have_gaps(type: MemRefType, group: list[int]) -> bool:
    """Does a `?` keep the type from showing whether these dimensions can be merged?"""
    dims = [dim for dim in group if type.shape[dim] != 1]
    numbers = [*(type.strides[dim] for dim in dims), *(type.shape[dim] for dim in dims[1:])]
    return type.layout is not None and len(dims) > 1 and DYNAMIC in numbers


def split_up(shape: Shape, split: Split) -> tuple[Reassociation, Shape]:
    dim, pieces = split
    size = shape[dim]
    assert size is not DYNAMIC
    groups = [*([d] for d in range(dim)), [dim, dim + 1], *([d + 1] for d in range(dim + 1, len(shape)))]
    return groups, (*shape[:dim], pieces, size // pieces, *shape[dim + 1 :])


def regrouped(view: Geometry, groups: Reassociation, split: Split | None) -> Geometry:
    """The view after the merge and the split. Each group must have an even walk."""
    type = collapsed_type(MemRefType(view.sizes, f32, StridedLayout(view.strides, view.offset)), groups)
    assert type
    return sample(expanded_type(type, *split_up(type.shape, split)) if split else type)


def in_mlir(type: MemRefType, groups: Reassociation, split: Split | None) -> Rich:
    lines, name = [], "%view"
    if collapsed_type(type, groups) is None:
        dense, sizes = replace(type, layout=None), (f"%size{d}" for d, n in enumerate(type.shape) if n is DYNAMIC)
        lines += [f"%copy = memref.alloc({commas(sizes)}) : {dense}", f"memref.copy %view, %copy : {type} to {dense}"]
        name, type = "%copy", dense
    if len(groups) < type.rank and (merged := collapsed_type(type, groups)):
        lines.append(f"%merged = memref.collapse_shape {name} {groups} : {type} into {merged}")
        name, type = "%merged", merged
    if split:
        parts, shape = split_up(type.shape, split)
        sizes = (f"%size{d}" if n is DYNAMIC else str(n) for d, n in enumerate(shape))
        result = expanded_type(type, parts, shape)
        lines.append(
            f"%split = memref.expand_shape {name} {parts} output_shape [{commas(sizes)}] : {type} into {result}"
        )
    code = show("\n".join(lines))
    return Rich(titled("In MLIR", code.html), code.text)


def explain_merge(type: MemRefType, groups: list[list[int]], fits: bool) -> Rich:
    if collapsed_type(type, groups) is None:
        detail = "The hops differ, and a dimension has only one stride. The verifier refuses to merge the view itself, "
        return banner("bad", "This needs a copy.", f"{detail}so the code below copies it first.")
    if any(may_have_gaps(type, group) for group in groups):
        outcome = "it is a view" if fits else "the hops differ, and that is undefined behaviour"
        detail = f"So the verifier takes your word for it. With the numbers drawn here, {outcome}."
        return banner("warn", "The type does not say.", detail)
    if len(groups) < type.rank:
        return banner("good", "A view.", "Every hop is the same, and that is the new stride. Nothing moves.")
    return banner("good", "A view.", "A split always is one: the new dimension takes longer hops over the same slots.")


class ReshapeLab(Panel):
    def __init__(self) -> None:
        self.editor = TypeEditor("view", "memref<3x4xf32>")
        self.merge = [w.Checkbox(description=f"merge {d} and {d + 1}", indent=False) for d in range(MAX_SLIDERS - 1)]
        self.split = w.Dropdown(description="then split")
        self.presets = preset_buttons(self.load, DEFAULTS, PRESETS)
        rows = self.presets, line_up(self.editor, css="irkit-editors"), line_up(*self.merge, self.split)
        super().__init__(*rows, watch=[self.editor.text, *self.merge, self.split])
        self.load(DEFAULTS)

    def load(self, settings: Settings) -> None:
        with self.at_once():
            self.editor.load(settings["view"])
            for dim, box in enumerate(self.merge):
                box.value = dim in settings["merge"]
            self._offer_splits(self.editor.type, settings["split"])

    def groups(self, rank: int) -> list[list[int]]:
        cuts = [dim + 1 for dim in range(rank - 1) if not self.merge[dim].value]
        return [list(range(start, end)) for start, end in pairwise([0, *cuts, rank])]

    def _offer_splits(self, type: MemRefType, wanted: Split | None) -> None:
        splits: dict[str, Split | tuple[()]] = {"nothing": ()}  # A menu whose value is None shows no text.
        for dim, size in enumerate(collapsed_shape(type.shape, self.groups(type.rank))):
            if size is not DYNAMIC:
                factors = (n for n in range(2, size) if size % n == 0)
                splits |= {f"dimension {dim}: {size} into {n}x{size // n}": (dim, n) for n in factors}
        if self.split.options != tuple(splits.items()):
            self.split.options = tuple(splits.items())
        self.split.value = wanted if wanted in splits.values() else ()

    def render(self) -> Rich:
        type = self.editor.type
        if not isinstance(type, MemRefType) or not type.strided or not 0 < type.rank <= MAX_SLIDERS:
            raise Nonsense(f"To regroup a view here, give it strides and a rank from 1 to {MAX_SLIDERS}.")
        view, groups = sample(type), self.groups(type.rank)
        for dim, box in enumerate(self.merge):
            show_if(dim + 1 < type.rank, box)
        if reason := obstacle(view):
            raise Nonsense(reason)
        self._offer_splits(type, self.split.value)
        split, merges = self.split.value or None, [group for group in groups if len(group) > 1]
        if not merges and not split:
            hint = banner("info", "Nothing is regrouped yet.", "Merge two dimensions, or split one.")
            return hint + show_memory({"view": view}) + guess_note(type)
        walks = {f"The walk through dimensions {group} as one": walk(view, group) for group in merges}
        fits, views = all(map(is_even, walks.values())), {"view": view}
        if fits:
            views["reshaped"] = regrouped(view, groups, split)
        shown = explain_merge(type, groups, fits)
        for title, slots in walks.items():
            shown += show_walk(title, slots)
        return shown + show_memory(views) + guess_note(type) + in_mlir(type, groups, split)
