"""For `03_strides`. Answers are judged against NumPy's own views of a buffer in which each slot holds its number."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from irkit.judge.exercise import Exercise
from irkit.judge.exercise.guard import INTEGER, Returns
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


LAYOUTS = [(offset, strides) for strides in [(1,), (2,), (4, 1), (1, 3), (0, 2), (20, 5, 1)] for offset in (0, 3)]


def _view(offset: int, strides: Numbers, size: int) -> Any:
    buffer = np.arange(400)
    return as_strided(buffer[offset:], [size] * len(strides), [stride * buffer.itemsize for stride in strides])


def _elements() -> Iterator[tuple[int, Numbers, Numbers]]:
    return ((offset, strides, at) for offset, strides in LAYOUTS for at in product(range(3), repeat=len(strides)))


def _check_address(answer: Callable[..., Any], case: tuple[int, Numbers, Numbers]) -> Failure | None:
    offset, strides, at = case
    view = _view(offset, strides, 3)
    if (said := answer(*case)) == view[at]:
        return None
    message = f"With offset {offset} and strides `{strides}`, element `{list(at)}` is in slot {view[at]}, not {said}."
    return Failure(None, message, details=[("The slot of each element of that view", str(view))])


def _slices() -> Iterator[tuple[int, Numbers, Numbers, Numbers]]:
    for offset, strides in LAYOUTS:
        for starts, steps in product(product((0, 1), repeat=len(strides)), product((1, 2), repeat=len(strides))):
            yield offset, strides, starts, steps


def _check_slice(answer: Callable[..., Any], case: tuple[int, Numbers, Numbers, Numbers]) -> Failure | None:
    offset, strides, starts, steps = case
    wanted = _view(offset, strides, 4)[tuple(slice(a, a + 2 * s, s) for a, s in zip(starts, steps, strict=True))]
    new_offset, new_strides = answer(*case)
    message = f"`slice_layout{case}` gave offset {new_offset} and strides `{tuple(np.asarray(new_strides).tolist())}`"
    if len(new_strides) != len(strides):
        return Failure(None, f"{message}, but a slice has one stride for each dimension.")
    got = np.fromfunction(lambda *at: address(new_offset, new_strides, at), wanted.shape, dtype=int)
    details = [("The slots of the slice's first elements", str(wanted)), ("The slots that yours reads", str(got))]
    return None if (got == wanted).all() else Failure(None, f"{message}, which is another view.", details=details)


ADDRESS = Exercise(
    "address",
    address,
    (
        "Start at the offset. Each step along a dimension moves by that dimension's stride.",
        "Multiply each index by its stride, add them up, and add the offset. `zip(indices, strides)` pairs them.",
    ),
    "This one line is all that a strided layout means. The sizes are not in it: they only limit the indices.",
    "three elements a dimension, in twelve layouts of rank 1 to 3",
    _elements,
    _check_address,
    returns=INTEGER,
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
    "starts of 0 and 1 and steps of 1 and 2, in twelve layouts of rank 1 to 3",
    _slices,
    _check_slice,
    returns=Returns(
        "a pair: the offset, and a tuple of strides",
        lambda result: isinstance(result, tuple | list) and len(result) == 2 and np.ndim(result[1]) == 1,
    ),
)
