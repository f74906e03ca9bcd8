"""Pictures of memory: the logical grid of a view, linked to the flat buffer that holds its elements."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from irkit.draw.markup import Rich, escape, note, svg
from irkit.ir import DYNAMIC, MemRefType, Shape, ShapedType, StridedLayout, commas, compatible_shapes, join_shapes

MAX_ELEMENTS, MIN_SLOTS, MAX_SLOTS = 216, 12, 320
WIDTH, CELL, ROW = 840, 26, 20
SAMPLE_SIZE = 2  # What a `?` size is drawn as.


class View(NamedTuple):
    """A memref at run time, when every number is known."""

    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int

    @staticmethod
    def sample(type: MemRefType, shape: Shape | None = None) -> "View":
        """One view that `type` admits. An open stride is taken to leave no gaps, and an open offset to be 0."""
        sizes = tuple(SAMPLE_SIZE if size is DYNAMIC else size for size in shape or type.shape)
        strides = tuple(prod(sizes[d + 1 :]) if s is DYNAMIC else s for d, s in enumerate(type.strides))
        return View(sizes, strides, 0 if type.offset is DYNAMIC else type.offset)

    @property
    def addresses(self) -> dict[tuple[int, ...], int]:
        return {
            at: self.offset + sum(i * stride for i, stride in zip(at, self.strides, strict=True))
            for at in product(*map(range, self.shape))
        }

    @property
    def obstacle(self) -> str | None:
        """Why it cannot be drawn, if it cannot."""
        if len(self.shape) > 3:
            return "The picture shows ranks 0 to 3."
        if 0 in self.shape:
            return "A size is 0, so this view has no elements."
        if prod(self.shape) > MAX_ELEMENTS or max(self.shape, default=0) > WIDTH // CELL:
            return f"The picture shows up to {MAX_ELEMENTS} elements, and up to {WIDTH // CELL} in a dimension."
        if not all(0 <= address < MAX_SLOTS for address in self.addresses.values()):
            return f"This view reaches outside slots 0 to {MAX_SLOTS - 1}, which is all that the picture has."
        return None

    def formula(self, at: Sequence[object]) -> str:
        return " + ".join([str(self.offset), *(f"{i}*{s}" for i, s in zip(at, self.strides, strict=True))])

    def __str__(self) -> str:
        return f"sizes {list(self.shape)}, strides {list(self.strides)}, offset {self.offset}"


def _cell(x: float, y: float, text: object) -> str:
    return f'<rect x="{x}" y="{y}" width="{CELL}" height="{ROW}"/><text x="{x + CELL / 2}" y="{y + 14}">{text}</text>'


def show_memory(views: Mapping[str, View]) -> Rich:
    """Each view as a grid of addresses, above the buffer that they share. Hovering links a cell to its slot."""
    if obstacle := next((view.obstacle for view in views.values() if view.obstacle), None):
        return Rich(note(obstacle), obstacle)
    cells: dict[int, list[str]] = {}
    tips: dict[int, list[str]] = {}
    shared: set[int] = set()
    labels, x, top, bottom = [], 1, 0, 0
    for name, view in views.items():
        planes, rows, columns = (1, 1, 1, *view.shape)[-3:]
        caption, plane_width, addresses = f"{name}: {view}", columns * CELL + 12, view.addresses
        across = min(planes, max(1, WIDTH // plane_width))
        width = max(across * plane_width, 7 * len(caption))
        if x > 1 and x + width > WIDTH:
            x, top = 1, bottom + 6
        labels.append(f'<text class="small start" x="{x}" y="{top + 12}">{escape(caption)}</text>')
        seen: set[int] = set()
        for at, address in addresses.items():
            plane, i, j = (0, 0, 0, *at)[-3:]
            y = top + 18 + plane // across * (rows * ROW + 8) + i * ROW
            cells.setdefault(address, []).append(_cell(x + plane % across * plane_width + j * CELL, y, address))
            tips.setdefault(address, []).append(f"{name}[{commas(at)}] is at {view.formula(at)} = {address}")
            (shared if address in seen else seen).add(address)
            bottom = max(bottom, y + ROW)
        x += width + 20
    slots, per_row = max(max(cells) + 1, MIN_SLOTS), WIDTH // CELL
    labels.append(f'<text class="small start" x="1" y="{bottom + 18}">the buffer, slot by slot</text>')
    groups = []
    for address in range(slots):
        slot = _cell(1 + address % per_row * CELL, bottom + 24 + address // per_row * (ROW + 4), address)
        if address in cells:
            tip, tone = escape("\n".join(tips[address][:8])), "warn marked" if address in shared else "info"
            groups.append(
                f'<g class="linked {tone}" tabindex="0"><title>{tip}</title>{"".join(cells[address])}{slot}</g>'
            )
        else:
            groups.append(f'<g class="gap">{slot}</g>')
    text = "\n".join(f"{name}: {view}; slots {list(view.addresses.values())}" for name, view in views.items())
    height = bottom + 26 + -(-slots // per_row) * (ROW + 4)
    return Rich(svg(WIDTH + 2, height, "".join(labels + groups), text), text)


def guess_note(*types: MemRefType) -> Rich:
    is_open = any(DYNAMIC in (*type.shape, *type.strides, type.offset) for type in types)
    return Rich(note("Each `?` is drawn with one value that it could have.") if is_open else "")


def transposed_views(source: ShapedType, cast: ShapedType, permutation: Sequence[int]) -> Rich:
    """A view and its transpose: other grids, the same slots."""
    type = source if isinstance(source, MemRefType) else cast
    if not isinstance(type, MemRefType) or sorted(permutation) != list(range(type.rank)):
        return Rich()
    view = View.sample(type, join_shapes(type.shape, cast.shape) if isinstance(cast, MemRefType) else None)
    flipped = View(tuple(view.shape[d] for d in permutation), tuple(view.strides[d] for d in permutation), view.offset)
    return show_memory({"source": view, "transposed": flipped}) + guess_note(type)


def shared_views(a: ShapedType, b: ShapedType) -> Rich:
    """Two layouts, at a shape that both types admit. A cast between them is true only if the slots agree."""
    if not isinstance(a, MemRefType) or not isinstance(b, MemRefType) or not compatible_shapes(a, b):
        return Rich()

    def sample(type: MemRefType, other: MemRefType) -> View:
        """Where this type is open, take the other's number."""
        *strides, offset = join_shapes((*type.strides, type.offset), (*other.strides, other.offset)) or ()
        layout = StridedLayout(tuple(strides), offset) if type.layout else None
        return View.sample(MemRefType(join_shapes(a.shape, b.shape) or (), type.element_type, layout))

    return show_memory({"a": sample(a, b), "b": sample(b, a)}) + guess_note(a, b)
