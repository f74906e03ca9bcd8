"""For `03_strides`. Answers are judged by the slots that a view's elements are in."""

from collections.abc import Callable, Iterator
from itertools import product
from random import Random
from typing import Any

import numpy as np

from irkit.judge.exercise import Exercise
from irkit.judge.exercise.guard import Returns, is_whole
from irkit.judge.exercise.question import Option, Question
from irkit.judge.laws import Failure

Numbers = tuple[int, ...]

ONE_ROW = Question(
    "Two views of one buffer have the types `memref<1x4xf32, strided<[4, 1]>>` and "
    "`memref<1x4xf32, strided<[100, 1]>>`. Do they see the same elements?",
    (
        Option(
            "No: the second starts 100 slots in",
            "Where a view starts is its offset, and both offsets are 0. A stride is the step to the next index.",
        ),
        Option(
            "Yes",
            "In a dimension of size 1 the stride is only ever multiplied by 0. Remember this for lesson 06.",
            is_right=True,
        ),
        Option(
            "No: the strides differ, so the addresses differ",
            "A stride matters only if there is a next index to step to. The first dimension has the index 0 and "
            "no other.",
        ),
    ),
)


def address(offset: int, strides: Numbers, indices: Numbers) -> int:
    """The slot that holds one element of a view."""
    return offset + sum(index * stride for index, stride in zip(indices, strides, strict=True))


def slice_layout(offset: int, strides: Numbers, starts: Numbers, steps: Numbers) -> tuple[int, Numbers]:
    """The offset and the strides of the slice `view[start::step, ...]`."""
    new_offset = offset + sum(start * stride for start, stride in zip(starts, strides, strict=True))
    return new_offset, tuple(step * stride for step, stride in zip(steps, strides, strict=True))


STRIDES: list[Numbers] = [
    *[(1,), (2,), (0,), (-1,), (-3,), ()],
    *[(4, 1), (1, 3), (0, 2), (2, 2), (-4, 1), (5, -2)],
]
FAR_CASES = 300


def _far(rng: Random, count: int, low: int, high: int) -> Numbers:
    return tuple(rng.randint(low, high) for _ in range(count))


def _far_views() -> Iterator[tuple[int, Numbers, Numbers, Random]]:
    """A layout and an element, in numbers too many to list. Each is the same on every run."""
    for rank, high in product(range(1, 7), (9, 999)):
        rng = Random(rank * high)
        for _ in range(FAR_CASES // 12):
            yield rng.randint(-high, high), _far(rng, rank, -high, high), _far(rng, rank, 0, high), rng
    for huge in (2**32 + 1, 2**55 + 1):  # Past 32 bits, and past what a float holds exactly.
        yield huge, (huge, -huge - 4), (5, 3), Random(0)


def _slots(offset: int, strides: Numbers, size: int) -> str:
    """The slot of each of a view's first elements."""
    slots = [address(offset, strides, at) for at in product(range(size), repeat=len(strides))]
    return str(np.array(slots, dtype=object).reshape([size] * len(strides)))


def _elements() -> Iterator[tuple[int, Numbers, Numbers]]:
    for strides, offset in product(STRIDES, (0, 3, 20)):
        yield from ((offset, strides, at) for at in product(range(4), repeat=len(strides)))
    yield from (view[:3] for view in _far_views())


def _check_address(answer: Callable[..., Any], case: tuple[int, Numbers, Numbers]) -> Failure | None:
    offset, strides, at = case
    if (said := answer(*case)) == (slot := address(*case)):
        return None
    message = f"With offset {offset} and strides `{strides}`, element `{list(at)}` is in slot {slot}, not {said}."
    details = [("The slots of that view's first elements", _slots(offset, strides, 4))] if len(strides) <= 2 else []
    return Failure(None, message, details=details)


def _slices() -> Iterator[tuple[int, Numbers, Numbers, Numbers]]:
    for strides, offset in product(STRIDES, (0, 20)):
        starts, steps = ((0, 1, 2, 3), (1, 2, 3, -1, 0)) if len(strides) < 2 else ((0, 1, 3), (1, 2, -1))
        for start, step in product(product(starts, repeat=len(strides)), product(steps, repeat=len(strides))):
            yield offset, strides, start, step
    for offset, strides, start, rng in _far_views():
        yield offset, strides, start, _far(rng, len(strides), -30, 30)


def _check_slice(answer: Callable[..., Any], case: tuple[int, Numbers, Numbers, Numbers]) -> Failure | None:
    said = answer(*case)
    offset, strides = int(said[0]), tuple(map(int, said[1]))
    if (offset, strides) == (wanted := slice_layout(*case)):
        return None
    message = f"`slice_layout{case}` gave offset {offset} and strides `{strides}`"
    if len(strides) != len(wanted[1]):
        return Failure(None, f"{message}, but a slice has one stride for each dimension.")
    details = [
        ("The slots of the slice's first elements", _slots(*wanted, size=2)),
        ("The slots that yours reads", _slots(offset, strides, size=2)),
    ]
    return Failure(None, f"{message}, which is another view.", details=details)


def _is_slot(number: Any) -> bool:
    """At rank 0, `np.dot` has nothing to multiply, and gives a float."""
    return is_whole(number) or (isinstance(number, np.floating) and bool(number.is_integer()))


def _is_layout(result: Any) -> bool:
    is_pair = isinstance(result, tuple | list) and len(result) == 2
    return is_pair and isinstance(result[1], tuple | list | np.ndarray) and all(map(_is_slot, (result[0], *result[1])))


BOUNDS = "views of rank 0 to 6, with offsets and strides that are 0, 1, negative or as large as 2**55"
ADDRESS = Exercise(
    "address",
    address,
    (
        "Start at the offset. Each step along a dimension moves by that dimension's stride.",
        "Multiply each index by its stride, add them up, and add the offset. `zip(indices, strides)` pairs them.",
    ),
    "This one line is all that a strided layout means. The sizes are not in it: they only limit the indices.",
    f"elements of {BOUNDS}",
    _elements,
    _check_address,
    returns=Returns("a whole number", _is_slot),
    task="Give the slot of the element at `indices`, for any rank. No index is negative, but a stride may be.",
)
SLICE_LAYOUT = Exercise(
    "slice-layout",
    slice_layout,
    (
        "The offset of a view is the slot of its first element. Which element of the old view is that?",
        "The new offset is `address(offset, strides, starts)`. One step in the slice is `step` steps in the old view.",
    ),
    "The starts go into the offset and the steps go into the strides. No element moves, so a slice costs the same "
    "whatever its size. `memref.subview` works out its result type in just this way.",
    f"starts from 0 to 999 and steps from -30 to 30, in {BOUNDS}",
    _slices,
    _check_slice,
    returns=Returns("a pair: the offset, and a tuple of strides, all whole numbers", _is_layout),
    task="Give the offset and the strides of the slice, for any rank. No start is negative, but a step may be.",
)
