"""Pictures of reshapes: the walk along a merged dimension, and two results element by element."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from irkit.draw.markup import Rich, escape, note, prose, row, svg, titled
from irkit.draw.memory import CELL, ROW, WIDTH, Grid, cell
from irkit.ir import commas
from irkit.judge.geometry import Geometry, spell_sizes
from irkit.support.words import plural

ARC = 40  # The room above the buffer.
MAX_SLOTS, MAX_ELEMENTS = 48, 240


def _cell(x: float, y: float, width: int, text: object, css: str = "", tip: str = "") -> str:
    title = f"<title>{escape(tip)}</title>" if tip else ""
    return f'<g class="{css}">{title}{cell(x, y, text, width)}</g>'


def walk(view: Geometry, group: Sequence[int]) -> list[int]:
    """The slots that one index visits, in order, when it runs through the dimensions of `group` as if they were one."""
    part = view.select(group)
    return [part.address(at) for at in np.ndindex(*part.sizes)]


def hops(slots: Sequence[int]) -> list[int]:
    return [after - before for before, after in pairwise(slots)]


def is_even(slots: Sequence[int]) -> bool:
    """Could one stride make this walk?"""
    return len(set(hops(slots))) <= 1


def show_walk(title: str, slots: Sequence[int]) -> Rich:
    """The buffer, with an arc for each hop: forwards above it, and backwards below. A hop unlike the first is red."""
    steps = hops(slots)
    text = f"{title}: slots {commas(slots)}; hops {commas(f'{hop:+}' for hop in steps) or 'none'}"
    count = max(max(slots) + 1, 12)
    if count > MAX_SLOTS or min(slots) < 0:
        return Rich(note(text), text)
    width, top = min(2 * CELL, WIDTH // count), ARC + 4
    parts = [
        _cell(1 + slot * width, top, width, slot, "marked info" if slot in slots else "gap") for slot in range(count)
    ]
    for start, hop in zip(slots, steps, strict=False):
        y, up = (top, -1) if hop >= 0 else (top + ROW, 1)
        x, end = 1 + (start + 0.5) * width + 3, 1 + (start + hop + 0.5) * width - 3
        height = min(ARC - 14, 6 + 4 * abs(hop))
        peak = y + up * height * 4 / 3  # A cubic curve reaches three quarters of the way to its handles.
        arc = f'<path d="M{x:.0f} {y} C{x:.0f} {peak:.0f} {end:.0f} {peak:.0f} {end:.0f} {y}"/>'
        head = f'<polygon points="{end:.0f},{y} {end - 3:.0f},{y + up * 6} {end + 3:.0f},{y + up * 6}"/>'
        label = f'<text class="small" x="{(x + end) / 2:.0f}" y="{y + up * (height + 7) + 4}">{hop:+}</text>'
        parts.append(f'<g class="{"info" if hop == steps[0] else "bad marked"}">{arc}{head}{label}</g>')
    below = ARC if min(steps, default=0) < 0 else 0
    return Rich(titled(title, svg(count * width + 2, top + ROW + below + 4, "".join(parts), text)), text)


def _holds(array: Any, at: tuple[int, ...]) -> bool:
    return len(at) == array.ndim and all(index < size for index, size in zip(at, array.shape, strict=True))


def _grid(array: Any, other: Any, differing: str) -> str:
    """A matrix, or a row of matrices. Each element is marked by how it compares with `other` at the same index."""
    if not 0 < array.size <= MAX_ELEMENTS or max(array.shape[-1:], default=1) * CELL > WIDTH:
        return note(f"{plural(array.size, 'element')}.")
    grid, cells = Grid(array.shape), []
    cells += [
        f'<text class="small start" x="{x}" y="{y - 3}">[{commas(at)}]</text>'
        for at, (x, y) in grid.corners.items()
        if at
    ]
    for at in np.ndindex(*array.shape):
        if not _holds(other, at):
            css, remark = "gap", "the other result has no such index"
        elif other[at] != array[at]:
            css, remark = f"marked {differing}", f"the other result has {other[at]:g}"
        else:
            css, remark = "", "the same in both"
        x, y = grid.place(at)
        tip = "" if other is array else f"[{commas(at)}]: {remark}"
        cells.append(_cell(x + 1, y + 1, CELL, f"{array[at]:g}", css, tip))
    return svg(grid.width, y + ROW + 4, "".join(cells), str(array))


def _compare(wanted: Any, got: Any) -> str:
    if np.array_equal(wanted, got):
        return "The two results are the same, element by element."
    shared = [at for at in np.ndindex(*wanted.shape) if _holds(got, at)]
    wrong = [at for at in shared if wanted[at] != got[at]]
    said = f"The result is {spell_sizes(got.shape)}, and should be {spell_sizes(wanted.shape)}."
    if wrong:
        said += f" `result[{commas(wrong[0])}]` is {got[wrong[0]]:g}, and should be {wanted[wrong[0]]:g}."
    if wanted.size:
        said += f" Of the {wanted.size} indices, {len(wrong)} now find another number (in colour),"
        said += f" and {wanted.size - len(shared)} are out of bounds. Dashes mark an index that only one result has."
    return said


def show_results(data: Any, wanted: Any, got: Any) -> Rich:
    """An input, and what a program makes of it before and after a pass. A text for `got` says why there is nothing."""
    failed = isinstance(got, str)
    arrays = {
        f"The input: {spell_sizes(data.shape)}": (data, data, ""),
        f"As written: {spell_sizes(wanted.shape)}": (wanted, wanted if failed else got, "good"),
    }
    if not failed:
        arrays[f"After the pass: {spell_sizes(got.shape)}"] = (got, wanted, "bad")
    said = f"After the pass there is no result: {got}" if failed else _compare(wanted, got)
    html = row(*(titled(title, _grid(*parts)) for title, parts in arrays.items()))
    return Rich(
        f"{html}<p>{prose(said)}</p>", "\n".join([*(f"{title}\n{parts[0]}" for title, parts in arrays.items()), said])
    )
