"""Tensor types as sets: which contains which, and which run-time shapes two of them share."""

from collections.abc import Iterable, Mapping
from itertools import product

from irkit.draw.diagram import Arrow, Box, diagram
from irkit.draw.markup import Rich, svg
from irkit.ir import DYNAMIC, Shape, ShapedType, implies, join_shapes, shape_of, shapes_overlap

MAX_FULL_RANK = 3  # Above it, the types between two landmarks are too many to draw.
SIZES = range(1, 9)
CELL = 27
Parts = tuple[list[Box], list[Arrow]]


def spell(shape: Shape | None) -> str:
    return "*" if shape is None else "x".join(map(str, shape)) or "rank 0"


def contains(outer: Shape | None, inner: Shape | None) -> bool:
    return outer is None or (inner is not None and implies(inner, outer))


def _above(shape: Shape | None) -> list[Shape | None]:
    """The shape, and every shape that forgets something of it."""
    if shape is None:
        return []
    if len(shape) > MAX_FULL_RANK:
        return [(DYNAMIC,) * len(shape), shape]
    return list(product(*((DYNAMIC, size) for size in shape)))


def _lattice(marks: Mapping[Shape | None, tuple[str, str]], ends: Iterable[Shape | None], suffix: str = "") -> Parts:
    """The marked shapes, each with its style and badge, and all that contain one of `ends`."""
    shapes = list(dict.fromkeys([None, *(shape for end in ends for shape in _above(end)), *marks]))
    names = {shape: spell(shape) + suffix for shape in shapes}
    below = [(x, y) for x in shapes for y in shapes if x != y and contains(x, y)]
    direct = [(x, y) for x, y in below if not any((x, z) in below and (z, y) in below for z in shapes)]
    boxes = [Box(name, [[(name[:40].center(5), "")]], *marks.get(shape, ("", ""))) for shape, name in names.items()]
    return boxes, [Arrow(names[x], names[y]) for x, y in direct]


def show_lattice(first: ShapedType, second: ShapedType) -> Rich:
    """The types that contain either, and their join. Each arrow asserts one more fact."""
    a, b = shape_of(first), shape_of(second)
    if first.element_type == second.element_type:
        marks = {join_shapes(a, b): ("both", "join")} if shapes_overlap(a, b) else {}
        marks |= {a: ("both", "a, b")} if a == b else {a: ("first", "a"), b: ("second", "b")}
        boxes, arrows = _lattice(marks, [a, b])
    else:  # Each element type has a lattice of its own.
        boxes, arrows = _lattice({a: ("first", "a")}, [a], f" of {first.element_type}")
        other_boxes, other_arrows = _lattice({b: ("second", "b")}, [b], f" of {second.element_type}")
        boxes, arrows = boxes + other_boxes, arrows + other_arrows
    text = "; ".join(f"{arrow.tail} contains {arrow.head}" for arrow in arrows)
    return Rich(diagram(boxes, arrows, text), text)


def show_shared_shapes(a: Shape | None, b: Shape | None) -> Rich:
    """Every small shape of rank 1 and 2, with the types that admit it."""
    parts, shared = [], []
    for y, start in enumerate([(), *((size,) for size in SIZES)], 1):
        top = y * 21 + (4 if start else -4)
        parts.append(f'<text class="small" x="24" y="{top + 14}">{f"{start[0]}x" if start else "rank 1"}</text>')
        for size in SIZES:
            who = "".join(name for name, shape in (("a", a), ("b", b)) if contains(shape, (*start, size)))
            style = {"a": "marked first", "b": "marked second", "ab": "marked both"}.get(who, "gap")
            left = 24 + size * CELL
            cell = f'<rect x="{left}" y="{top}" width="{CELL - 3}" height="18"/>'
            parts.append(f'<g class="{style}">{cell}<text x="{left + 12}" y="{top + 13}">{who}</text></g>')
            if who == "ab":
                shared.append(spell((*start, size)))
    parts += [f'<text class="small" x="{36 + size * CELL}" y="11">{size}</text>' for size in SIZES]
    text = f"Of the small shapes of rank 1 and 2, both admit: {', '.join(shared) or 'none'}"
    return Rich(svg(52 + len(SIZES) * CELL, 26 + 21 * (len(SIZES) + 1), "".join(parts), text), text)
