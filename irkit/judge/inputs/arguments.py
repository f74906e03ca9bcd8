"""Arguments for a run: made up to fit a geometry, or taken from the user's arrays."""

from collections.abc import Sequence
from copy import deepcopy
from math import prod
from typing import Any

import numpy as np

from irkit.dialects.func import FuncOp
from irkit.ir import BaseMemRefType, Diagnostic, FloatType, ShapedType, Type, i1, index
from irkit.judge.elements import dtype_of
from irkit.judge.geometry import CannotRun, Fact, Geometry, lay_out, shape_fits, spell_sizes
from irkit.judge.memory import MAX_WORK, Buffer, Contents, View


def numbered(sizes: Sequence[int], type: Type, first: int) -> Contents:
    """Elements that count up, so that a reader can tell where each one went."""
    values = np.arange(first, first + prod(sizes)).reshape(sizes)
    return Contents.of(np.asarray(values % 2 if type in (i1, index) else values).astype(dtype_of(type)))


def scrambled(sizes: Sequence[int], type: Type, rng: np.random.Generator) -> Contents:
    """Elements that use all their bits, so that rounding or truncation shows. An index stays small enough to use."""
    if isinstance(type, FloatType):
        return Contents.of(rng.uniform(-9, 9, sizes).astype(dtype_of(type)))
    limits = (0, 2) if type in (i1, index) else (-(2**62), 2**62)
    return Contents.of(rng.integers(*limits, sizes).astype(dtype_of(type)))


def make_arguments(
    types: Sequence[Type], facts: Sequence[Fact], seed: int = 0, aliased: bool = False, first: int = 1
) -> list[Any]:
    """Seed 0 gives numbered elements. If `aliased`, memrefs that could share a buffer do."""
    rng = np.random.default_rng(seed) if seed else None
    groups = [
        (type.element_type, type.memory_space) if aliased and isinstance(type, BaseMemRefType) else number
        for number, type in enumerate(types)
    ]
    members: dict[object, list[Geometry]] = {}
    for group, fact in zip(groups, facts, strict=True):
        members.setdefault(group, []).append(fact)
    buffers: dict[object, Buffer] = {}
    arguments: list[Any] = []
    total = 0
    for type, fact, group in zip(types, facts, groups, strict=True):
        if isinstance(type, ShapedType):
            if group not in buffers:
                buffers[group] = Buffer.holding(members[group], type.element_type)
            view = View(buffers[group], fact)
            total += max(view.buffer.values.size, view.addresses.size)
            if total > MAX_WORK // 2:
                raise CannotRun(f"the arguments are too large: irkit's limit is {MAX_WORK // 2:,} elements in all")
            sizes, element = view.addresses.shape, type.element_type
            arguments.append(view.write(scrambled(sizes, element, rng) if rng else numbered(sizes, element, first)))
            first += prod(sizes)
        elif type == index:
            arguments.append(Contents.of(np.int64(fact)))
        else:
            arguments.append(scrambled((), type, rng) if rng else numbered((), type, first))
            first += 1
    return arguments


def import_arguments(function: FuncOp, given: Sequence[Any]) -> list[Any]:
    """Copies of the user's values. An array is laid out to fit its type, and a `View` keeps its layout."""
    types = function.type.inputs
    if not isinstance(given, list | tuple) or len(given) != len(types):
        message = f"@{function.sym_name} takes a list of {len(types)} arguments: {list(types)}"
        raise Diagnostic(message, function.location, function.id)
    arguments = []
    for number, (value, type) in enumerate(zip(deepcopy(given), types, strict=True)):
        try:
            arguments.append(value if isinstance(value, View) else _import(value, type))
        except (TypeError, ValueError, OverflowError) as error:
            message = f"argument {number} of @{function.sym_name} does not fit {type}: {error}"
            raise Diagnostic(message, function.location, function.id) from None
    return arguments


def _import(value: Any, type: Type) -> View | Contents:
    element = type.element_type if isinstance(type, ShapedType) else type
    given = np.asarray(np.ma.getdata(value))
    if given.dtype.kind in "OSUc":
        raise ValueError("it is not made of real numbers")
    with np.errstate(all="ignore"):
        contents = Contents(given.astype(dtype_of(element)), ~np.ma.getmaskarray(value))
    if not isinstance(element, FloatType) and (contents.values != given).any():
        raise ValueError(f"{element} cannot hold its values")
    if not shape_fits(type, given.shape) or (given.ndim and not isinstance(type, ShapedType)):
        raise ValueError(f"its sizes are {spell_sizes(given.shape)}")
    if not isinstance(type, ShapedType):
        return contents
    view = View.allocate(lay_out(given.shape, type), element).write(contents)
    if view.read().values.tobytes() != contents.values.tobytes():
        raise ValueError("that layout puts different elements at one address")
    return view
