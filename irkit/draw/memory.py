"""Pictures of memory: the logical grid of a view, linked to the flat buffer that holds its elements."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product
from math import prod

from irkit.dialects.layouts import are_cast_compatible
from irkit.draw.markup import Rich, escape, remark, svg
from irkit.ir import (
    DYNAMIC,
    BaseMemRefType,
    MemRefType,
    ShapedType,
    StridedLayout,
    commas,
    compatible_shapes,
    join_shapes,
)
from irkit.judge.geometry import Geometry, admits, lay_out

MAX_RANK, MAX_ELEMENTS, MIN_SLOTS, MAX_SLOTS = 4, 512, 12, 640
WIDTH, CELL, ROW = 840, 26, 20
SAMPLE_SIZE = 2  # What a `?` size is drawn as.
MAX_GUESSES = 100  # At sizes that suit two layouts.


def sample(type: MemRefType) -> Geometry:
    """One view that `type` admits. No `?` stride makes two elements share a slot, and a `?` offset is the least."""
    view = lay_out([SAMPLE_SIZE if size is DYNAMIC else size for size in type.shape], type)
    return view._replace(offset=view.offset - view.span[0]) if type.offset is DYNAMIC else view


def addresses(view: Geometry) -> dict[tuple[int, ...], int]:
    return {at: view.address(at) for at in product(*map(range, view.sizes))}


def obstacle(view: Geometry) -> str | None:
    """Why it cannot be drawn, if it cannot."""
    low, high = view.span
    if 0 in view.sizes:
        return "A size is 0, so this view has no elements."
    if len(view.sizes) > MAX_RANK:
        return f"The picture shows ranks 0 to {MAX_RANK}."
    if prod(view.sizes) > MAX_ELEMENTS or max(view.sizes[-1:], default=0) > WIDTH // CELL:
        return f"The picture shows up to {MAX_ELEMENTS} elements, and up to {WIDTH // CELL} in a row."
    if low < 0 or high >= MAX_SLOTS:
        return f"This view reaches from slot {low} to slot {high}, and the picture has only 0 to {MAX_SLOTS - 1}."
    return None


def formula(view: Geometry, at: Sequence[object]) -> str:
    return " + ".join([str(view.offset), *(f"{i}*{stride}" for i, stride in zip(at, view.strides, strict=True))])


def where(name: str, view: Geometry) -> str:
    """The sentence that gives the slot of any element."""
    rank = len(view.sizes)
    at = "ijkl"[:rank] if rank <= MAX_RANK else [f"i{dim}" for dim in range(rank)]
    return f"`{name}[{commas(at)}]` is in slot `{formula(view, at)}`."


def cell(x: float, y: float, text: object, width: int = CELL) -> str:
    """One element or slot: a box with a number in it."""
    box = f'<rect x="{x:g}" y="{y:g}" width="{width}" height="{ROW}"/>'
    return f'{box}<text x="{x + width / 2:g}" y="{y + 14:g}">{escape(str(text))}</text>'


def _label(x: float, y: float, text: str) -> str:
    return f'<text class="small start" x="{x}" y="{y}">{escape(text)}</text>'


class Grid:
    """Where the elements of a view go. The last two dimensions make a plane, and the others number the planes."""

    def __init__(self, sizes: Sequence[int]) -> None:
        rows, columns = (1, 1, *sizes)[-2:]
        planes = list(product(*map(range, sizes[:-2])))
        self.heading = 14 if len(sizes) > 2 else 0
        width, height = max(columns, len(sizes) - 2) * CELL + 12, rows * ROW + 8 + self.heading
        across = min(sizes[-3] if len(sizes) > 2 else 1, max(1, WIDTH // width))
        self.corners = {at: (n % across * width, n // across * height + self.heading) for n, at in enumerate(planes)}
        self.width = across * width

    def place(self, at: tuple[int, ...]) -> tuple[int, int]:
        (x, y), (i, j) = self.corners[at[:-2]], (0, 0, *at)[-2:]
        return x + j * CELL, y + i * ROW


def show_memory(views: Mapping[str, Geometry]) -> Rich:
    """Each view as a grid of addresses, above the buffer that they share. Hovering links a cell to its slot."""
    if reason := next(filter(None, map(obstacle, views.values())), None):
        return remark(" ".join([*(where(name, view) for name, view in views.items()), reason]))
    cells: dict[int, list[str]] = {}
    tips: dict[int, list[str]] = {}
    shared: set[int] = set()
    labels, lines, left, top, bottom = [], [], 1, 0, 0
    for name, view in views.items():
        caption = f"{name}: sizes {list(view.sizes)}, strides {list(view.strides)}, offset {view.offset}"
        grid, places = Grid(view.sizes), addresses(view)
        lines.append(f"{caption}; slots {list(places.values())}")
        width = max(grid.width, 7 * len(caption))
        if left > 1 and left + width > WIDTH:
            left, top = 1, bottom + 6
        labels.append(_label(left, top + 12, caption))
        labels += [_label(left + x, top + 15 + y, f"[{commas(at)}]") for at, (x, y) in grid.corners.items() if at]
        seen: set[int] = set()
        for at, address in places.items():
            x, y = grid.place(at)
            cells.setdefault(address, []).append(cell(left + x, top + 18 + y, address))
            tips.setdefault(address, []).append(f"{name}[{commas(at)}] is at {formula(view, at)} = {address}")
            (shared if address in seen else seen).add(address)
            bottom = max(bottom, top + 18 + y + ROW)
        left += width + 20
    slots, per_row = max(max(cells) + 1, MIN_SLOTS), WIDTH // CELL
    labels.append(_label(1, bottom + 18, "the buffer, slot by slot"))
    groups = []
    for address in range(slots):
        slot = cell(1 + address % per_row * CELL, bottom + 24 + address // per_row * (ROW + 4), address)
        if address in cells:
            tip, tone = escape("\n".join(tips[address][:8])), "warn marked" if address in shared else "info"
            groups.append(f'<g class="linked {tone}"><title>{tip}</title>{"".join(cells[address])}{slot}</g>')
        else:
            groups.append(f'<g class="gap">{slot}</g>')
    text = "\n".join(lines)
    height = bottom + 26 + -(-slots // per_row) * (ROW + 4)
    return Rich(svg(WIDTH + 2, height, "".join(labels + groups), text), text)


def guess_note(*types: MemRefType) -> Rich:
    is_open = any(DYNAMIC in (*type.shape, *type.strides, type.offset) for type in types)
    return Rich(remark("Each `?` is given one value that it could have.").html if is_open else "")


def _filled_from(type: MemRefType, other: MemRefType, sizes: tuple[int, ...]) -> Geometry:
    """A view of `type`. Where that type is open, it has the other's numbers."""
    facts = ((*each.with_shape(sizes).strides, each.offset) for each in (type, other))
    *strides, offset = join_shapes(*facts) or ()
    return sample(MemRefType(sizes, type.element_type, StridedLayout(tuple(strides), offset)))


def _guess_sizes(a: MemRefType, b: MemRefType) -> Iterator[tuple[int, ...]]:
    """Sizes that both admit. With no gaps, a stride is a product of sizes, so a stride can dictate a size."""
    shape = join_shapes(a.shape, b.shape) or ()
    numbers = sorted({n for n in (*a.strides, *b.strides, *shape) if n is not DYNAMIC and n > 0})
    quotients = sorted({big // small for big in numbers for small in numbers if big > small and big % small == 0})
    choices = ([SAMPLE_SIZE, *quotients] if size is DYNAMIC else [size] for size in shape)
    return islice(product(*choices), MAX_GUESSES)


def _common_view(a: MemRefType, b: MemRefType) -> Geometry | None:
    views = (_filled_from(a, b, sizes) for sizes in _guess_sizes(a, b))
    return next((view for view in views if admits(a, view) and admits(b, view)), None)


def transposed_views(source: ShapedType, cast: ShapedType, permutation: Sequence[int]) -> Rich:
    """A view that has both types, and its transpose: other grids, the same slots."""
    if not isinstance(cast, MemRefType) or sorted(permutation) != list(range(cast.rank)):
        return Rich()
    if not isinstance(source, BaseMemRefType) or not are_cast_compatible(source, cast):
        return Rich()
    ranked = source if isinstance(source, MemRefType) else cast
    if not (ranked.strided and cast.strided) or (view := _common_view(ranked, cast)) is None:
        return Rich()
    return show_memory({"source": view, "transposed": view.select(permutation)}) + guess_note(ranked)


def shared_views(a: ShapedType, b: ShapedType) -> Rich:
    """Two layouts, at a shape that both types admit. A cast between them is true only if the slots agree."""
    if not isinstance(a, MemRefType) or not isinstance(b, MemRefType) or not (a.strided and b.strided):
        return Rich()
    if not compatible_shapes(a, b) or (a.element_type, a.memory_space) != (b.element_type, b.memory_space):
        return Rich()  # Slots that agree would say that all is well.
    common = _common_view(a, b)
    sizes = common.sizes if common else next(_guess_sizes(a, b))
    return show_memory({"a": _filled_from(a, b, sizes), "b": _filled_from(b, a, sizes)}) + guess_note(a, b)
