from operator import mul

import numpy as np

from answers import Answers
from irkit.primers.strides import ADDRESS, SLICE_LAYOUT, address, slice_layout


def address_as_hinted(offset, strides, indices):
    for index, stride in zip(indices, strides):  # noqa: B905
        offset += index * stride
    return offset


def slice_as_hinted(offset, strides, starts, steps):
    return address(offset, strides, starts), [step * stride for step, stride in zip(steps, strides, strict=True)]


def slice_by_walking(offset, strides, starts, steps):
    first = address(offset, strides, starts)
    neighbours = [[at + step * (dim == moved) for dim, at in enumerate(starts)] for moved, step in enumerate(steps)]
    return first, tuple(address(offset, strides, at) - first for at in neighbours)


def slice_with(start=lambda n: n, step=lambda n: n, stride=lambda n: n):
    return lambda offset, strides, starts, steps: slice_layout(
        offset, *(tuple(map(*pair)) for pair in ((stride, strides), (start, starts), (step, steps)))
    )


ANSWERS = [
    Answers(
        exercise=ADDRESS,
        hinted=address_as_hinted,
        right=[
            lambda offset, strides, at: offset + np.dot(strides, at),
            lambda offset, strides, at: sum(map(mul, strides, at), offset),
        ],
        wrong={
            lambda offset, strides, at: offset + sum(at): "is in slot",
            lambda offset, strides, at: address(0, strides, at): "offset 3",
            lambda offset, strides, at: address(offset, [abs(s) for s in strides], at): "(-1,)",
            lambda offset, strides, at: address(offset, [s or 1 for s in strides], at): "(0,)",
            lambda offset, strides, at: address(offset, sorted(strides, reverse=True), at): "(1, 3)",
            lambda offset, strides, at: address(offset, strides, at) if at else 0: "strides `()`",
            lambda offset, strides, at: address(offset, strides[:3], at[:3]): "is in slot",
            lambda offset, strides, at: address(offset, strides, [i % 4 for i in at]): "is in slot",
            lambda offset, strides, at: abs(address(offset, strides, at)): "slot -1",
            lambda offset, strides, at: int(float(address(offset, strides, at))): "is in slot",
            lambda offset, strides, at: address(offset, strides, at) / 1: "a whole number",
        },
    ),
    Answers(
        exercise=SLICE_LAYOUT,
        hinted=slice_as_hinted,
        right=[
            slice_by_walking,
            lambda offset, strides, starts, steps: (offset + np.dot(strides, starts), np.multiply(strides, steps)),
        ],
        wrong={
            lambda offset, strides, starts, steps: (offset + sum(starts), steps): "another view",
            lambda offset, strides, starts, steps: (offset, ()): "one stride for each dimension",
            lambda offset, *rest: slice_layout(0, *rest): "another view",
            lambda offset, *rest: slice_layout(offset, *(numbers[:3] for numbers in rest)): "one stride for each",
            lambda offset, a, b, c: (
                address(offset, slice_layout(0, a, b, c)[1], b),
                slice_layout(0, a, b, c)[1],
            ): "another",
            slice_with(start=lambda n: min(n, 1)): "(2,)",
            slice_with(start=lambda n: min(n, 3)): "another view",
            slice_with(step=lambda n: min(n, 2)): "(3,)",
            slice_with(step=abs): "(-1,)",
            slice_with(stride=abs): "(-1,)",
        },
    ),
]
