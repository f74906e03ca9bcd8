"""The numbers that two programs mention. A wrong rewrite is most often wrong at one of them, or right beside it."""

from collections.abc import Iterator
from itertools import islice
from math import isfinite
from typing import NamedTuple

import numpy as np

from irkit.ir import (
    AffineMap,
    DenseArrayAttr,
    ElementsAttr,
    FloatAttr,
    FunctionType,
    IntegerAttr,
    MemRefType,
    ModuleOp,
    RankedType,
)
from irkit.ir.affine import Binary
from irkit.judge.elements import format_of
from irkit.judge.errors import CannotRun

MAX_LANDMARKS = 64  # Of each kind.
FIRST_ELEMENTS = 8  # Of a constant that is an array.
NOT_NUMBERS = ("alignment", "predicate", "operandSegmentSizes")


class Landmarks(NamedTuple):
    """Those that only one of the programs mentions come first, and then the smallest."""

    integers: tuple[int, ...]
    floats: tuple[float, ...]

    @property
    def beside_integers(self) -> list[int]:
        return list(dict.fromkeys(number + step for number in self.integers for step in (0, -1, 1)))


def find_landmarks(before: ModuleOp, after: ModuleOp) -> Landmarks:
    one, other = (set(_mentions(module)) for module in (before, after))
    both = sorted(one | other, key=lambda mention: (mention in one and mention in other, abs(mention[1]), mention))
    integers = (int(number) for is_float, number in both if not is_float)
    floats = (number for is_float, number in both if is_float)
    return Landmarks(tuple(islice(integers, MAX_LANDMARKS)), tuple(islice(floats, MAX_LANDMARKS)))


def _mentions(module: ModuleOp) -> Iterator[tuple[bool, float]]:
    """Each finite number, and whether it is a float: a set takes 2.0 for 2."""
    for op in module.walk():
        attributes = [value for name, value in op.attributes.items() if name not in NOT_NUMBERS]
        for number in _numbers_in((*attributes, *(result.type for result in op.results))):
            if isfinite(number):
                yield isinstance(number, float), number


def _numbers_in(thing: object) -> Iterator[float]:
    match thing:
        case bool():
            pass
        case int(number) | IntegerAttr(value=number):
            yield number
        case FloatAttr():
            yield thing.value
        case ElementsAttr():
            yield from _first_elements(thing)
        case Binary(_, lhs, rhs):
            yield from _numbers_in((lhs, rhs))
        case MemRefType():
            yield from _numbers_in((*thing.shape, *(thing.strides if thing.layout else ())))
        case FunctionType():
            yield from _numbers_in(thing.inputs + thing.results)
        case RankedType(shape=parts) | DenseArrayAttr(values=parts) | AffineMap(results=parts):
            yield from _numbers_in(parts)
        case tuple() if type(thing) is tuple:
            for part in thing:
                yield from _numbers_in(part)


def _first_elements(constant: ElementsAttr) -> list[float]:
    try:
        values = format_of(constant.type).from_bits(np.array(constant.bits[:FIRST_ELEMENTS], np.uint64))
    except CannotRun:
        return []
    return [number for number in values.tolist() if not isinstance(number, bool)]
