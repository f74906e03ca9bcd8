"""Pictures of memory: the logical grid of a view, linked to the flat buffer that holds its elements."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod

from irkit.draw.markup import Rich, escape, note, svg
from irkit.ir import DYNAMIC, MemRefType, ShapedType, StridedLayout, commas, compatible_shapes, join_shapes, shape_of
from irkit.judge.geometry import Geometry, lay_out

MAX_ELEMENTS, MIN_SLOTS, MAX_SLOTS = 216, 12, 320
WIDTH, CELL, ROW = 840, 26, 20
SAMPLE_SIZE = 2  # What a `?` size is drawn as.


def sample(type: MemRefType) -> Geometry:
    """One view that `type` admits. No `?` stride makes two elements share a slot, and a `?` offset is 0."""
    return lay_out([SAMPLE_SIZE if size is DYNAMIC else size for size in type.shape], type)


def addresses(view: Geometry) -> dict[tuple[int, ...], int]:
    return {at: view.address(at) for at in product(*map(range, view.sizes))}


def obstacle(view: Geometry) -> str | None:
    """Why it cannot be drawn, if it cannot."""
    if len(view.sizes) > 3:
        return "The picture shows ranks 0 to 3."
    if 0 in view.sizes:
        return "A size is 0, so this view has no elements."
    if prod(view.sizes) > MAX_ELEMENTS or max(view.sizes, default=0) > WIDTH // CELL:
        return f"The picture shows up to {MAX_ELEMENTS} elements, and up to {WIDTH // CELL} in a dimension."
    low, high = view.span
    if low < 0 or high >= MAX_SLOTS:
        return f"This view reaches outside slots 0 to {MAX_SLOTS - 1}, which is all that the picture has."
    return None


def formula(view: Geometry, at: Sequence[object]) -> str:
    return " + ".join([str(view.offset), *(f"{i}*{stride}" for i, stride in zip(at, view.strides, strict=True))])


def _cell(x: float, y: float, text: object) -> str:
    return f'<rect x="{x}" y="{y}" width="{CELL}" height="{ROW}"/><text x="{x + CELL / 2}" y="{y + 14}">{text}</text>'


def show_memory(views: Mapping[str, Geometry]) -> Rich:
    """Each view as a grid of addresses, above the buffer that they share. Hovering links a cell to its slot."""
    if reason := next(filter(None, map(obstacle, views.values())), None):
        return Rich(note(reason), reason)
    cells: dict[int, list[str]] = {}
    tips: dict[int, list[str]] = {}
    shared: set[int] = set()
    labels, lines, x, top, bottom = [], [], 1, 0, 0
    for name, view in views.items():
        planes, rows, columns = (1, 1, 1, *view.sizes)[-3:]
        caption = f"{name}: sizes {list(view.sizes)}, strides {list(view.strides)}, offset {view.offset}"
        plane_width, places = columns * CELL + 12, addresses(view)
        lines.append(f"{caption}; slots {list(places.values())}")
        across = min(planes, max(1, WIDTH // plane_width))
        width = max(across * plane_width, 7 * len(caption))
        if x > 1 and x + width > WIDTH:
            x, top = 1, bottom + 6
        labels.append(f'<text class="small start" x="{x}" y="{top + 12}">{escape(caption)}</text>')
        seen: set[int] = set()
        for at, address in places.items():
            plane, i, j = (0, 0, 0, *at)[-3:]
            y = top + 18 + plane // across * (rows * ROW + 8) + i * ROW
            cells.setdefault(address, []).append(_cell(x + plane % across * plane_width + j * CELL, y, address))
            tips.setdefault(address, []).append(f"{name}[{commas(at)}] is at {formula(view, at)} = {address}")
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
    text = "\n".join(lines)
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
    view = sample(type.with_shape(join_shapes(type.shape, shape_of(cast)) or ()))
    return show_memory({"source": view, "transposed": view.select(permutation)}) + guess_note(type)


def shared_views(a: ShapedType, b: ShapedType) -> Rich:
    """Two layouts, at a shape that both types admit. A cast between them is true only if the slots agree."""
    if not isinstance(a, MemRefType) or not isinstance(b, MemRefType) or not compatible_shapes(a, b):
        return Rich()

    sizes = sample(a.with_shape(join_shapes(a.shape, b.shape) or ())).sizes
    views = {}
    for name, type, other in (("a", a, b), ("b", b, a)):
        # Where this type is open, take the other's number.
        facts = ((*t.with_shape(sizes).strides, t.offset) for t in (type, other))
        *strides, offset = join_shapes(*facts) or ()
        views[name] = lay_out(sizes, MemRefType(sizes, type.element_type, StridedLayout(tuple(strides), offset)))
    return show_memory(views) + guess_note(a, b)
