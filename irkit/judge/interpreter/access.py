"""What the tensor and memref dialects share: casts, sizes, single elements, slices and reshapes."""

from collections.abc import Sequence
from math import prod
from operator import mul
from typing import Any

import numpy as np

from irkit.dialects import memref, tensor
from irkit.dialects.common import CastLikeOp, DimLikeOp, ReadLikeOp
from irkit.dialects.slices import Slice
from irkit.ir import Value
from irkit.judge.conditions import Answer, Traced, at_least, below, combine, equal
from irkit.judge.errors import PastLimit
from irkit.judge.geometry import Geometry, spell_sizes
from irkit.judge.interpreter.machine import Machine, runs, undefined
from irkit.judge.memory import Contents, View
from irkit.judge.walk import Program

# A slice that is empty or has size 1 could take any offset or step, but the compiled address would then overflow.
MAX_JUMP = 2**40
STEPS_TO_SLICE = 2  # It takes about as long as this many more scalar ops.


@runs(CastLikeOp)
def cast(machine: Machine, op: CastLikeOp) -> View:
    return machine.require_type(machine.view(op.operands[0]), op.result.type)


@runs(DimLikeOp)
def dim(machine: Machine, op: DimLikeOp) -> int:
    array, dimension = machine.view(op.operands[0]), machine.number(op.index)
    if not (machine.holds(at_least(dimension, 0)) and machine.holds(below(dimension, array.rank))):
        raise undefined(f"there is no dimension {dimension} at rank {array.rank}")
    if not isinstance(dimension, Traced):
        return array.sizes[dimension]
    # The same number, as a formula that the search for inputs can solve for the dimension too.
    machine.has_branched |= isinstance(array.rank, Traced)
    return sum(size * combine(_one_if_equal, dimension, dim) for dim, size in enumerate(array.sizes))


def _one_if_equal(a: int, b: int) -> int:
    return 1 if a == b else 0


@runs(tensor.RankOp, memref.RankOp)
def rank(machine: Machine, op: tensor.RankOp | memref.RankOp) -> int:
    return machine.view(op.source).rank


@runs(ReadLikeOp, lanewise=True)
def read_element(machine: Machine, op: ReadLikeOp) -> Contents:
    array = machine.view(op.operands[0])
    return array.gather(slot_of(machine, array, indices_of(machine, op.operands[1:])))


def indices_of(machine: Machine, values: Sequence[Value]) -> list[Any]:
    """An int for each, or an array of them where loops run at once."""
    data = [machine.values[value] for value in values]
    return [datum if isinstance(datum, int) else machine.defined_values(datum) for datum in data]


def slot_of(
    machine: Machine, array: View, indices: Sequence[Any], *, writing: bool = False, is_inside: bool = False
) -> Any:
    """Where the element is in its buffer. Unless it is known to be inside the array, that is checked."""
    for dim, (at, size) in enumerate(() if is_inside else zip(indices, array.sizes, strict=True)):
        first, last = (at, at) if isinstance(at, int) else (int(at.min()), int(at.max()))
        require_inside(machine, first, last, dim, size)
    slot = array.slot([int(at) if isinstance(at, int) else at for at in indices])
    machine.touch(array, 1 if isinstance(slot, int) else slot.size, writing=writing)
    return slot


def require_inside(machine: Machine, first: int, last: int, dim: int, size: int, unless: Sequence[Answer] = ()) -> None:
    if not machine.holds(at_least(first, 0), *unless):
        raise undefined(f"index {first} is out of bounds along dimension {dim}, whose size is {size}")
    if not machine.holds(below(last, size), *unless):
        raise undefined(f"index {last} is out of bounds along dimension {dim}, whose size is {size}")


def require_sizes(machine: Machine, sizes: Sequence[int]) -> None:
    for size in sizes:
        if not machine.holds(at_least(size, 0)):
            raise undefined(f"an array cannot have size {size}")


def require_same_sizes(
    machine: Machine, one: View, other: View, complaint: str = "the source is {}, but its place is {}"
) -> None:
    machine.require_rank(one, other.rank)
    if not all(machine.holds(equal(a, b)) for a, b in zip(one.sizes, other.sizes, strict=True)):
        raise undefined(complaint.format(spell_sizes(one.sizes), spell_sizes(other.sizes)))


def _read_slice(program: Program, op: tensor.TensorSliceOp | memref.SubViewOp) -> tuple[Slice, Sequence[int]]:
    return op.slice, op.kept_dims or ()


def slice_of(machine: Machine, whole: Geometry, op: tensor.TensorSliceOp | memref.SubViewOp) -> Geometry:
    """The part of the whole that a slice op reads or writes."""
    slice, kept_dims = machine.program.once(_read_slice, op)
    machine.count_steps(STEPS_TO_SLICE)
    is_of_tensor = isinstance(op, tensor.TensorSliceOp)
    starts, sizes, steps = map(machine.numbers, slice)
    for dim, (extent, start, size, step) in enumerate(zip(whole.sizes, starts, sizes, steps, strict=True)):
        if not machine.holds(at_least(size, 0)):
            raise undefined(f"the slice has size {size}")
        last, is_empty = start + (size - 1) * step, equal(size, 0)
        low, high = (start, last) if step >= 0 else (last, start)
        if not (machine.holds(at_least(low, 0), is_empty) and machine.holds(below(high, extent), is_empty)):
            raise undefined(f"the slice runs from {start} to {last} along dimension {dim}, whose size is {extent}")
        if is_of_tensor and not machine.holds(at_least(-step if step < 0 else step, 1), below(size, 2)):
            raise undefined("irkit gives no meaning to a step of 0")
    if max(map(abs, (0, *starts, *steps))) > MAX_JUMP:
        raise PastLimit("an offset or a step of this slice is past irkit's limit of 2**40")
    strides = tuple(map(mul, steps, whole.strides))
    return Geometry(sizes, strides, whole.address(starts)).select(kept_dims)


def collapsed_sizes(sizes: Sequence[int], groups: Sequence[Sequence[int]]) -> tuple[int, ...]:
    return tuple(prod(sizes[dim] for dim in group) for group in groups)


def require_reshape(
    machine: Machine, wide: Sequence[int], narrow: Sequence[int], groups: Sequence[Sequence[int]]
) -> None:
    """Each group of the `wide` sizes multiplies to one of the `narrow` ones."""
    require_sizes(machine, wide)
    for group, product, size in zip(groups, collapsed_sizes(wide, groups), narrow, strict=True):
        if not machine.holds(equal(product, size)):
            raise undefined(f"{size} elements cannot be arranged as {spell_sizes([wide[dim] for dim in group])}")
    if not groups and not machine.holds(equal(prod(wide), 1)):
        raise undefined(f"1 element cannot be arranged as {spell_sizes(wide)}")


def read_while_writing(machine: Machine, source: View, target: View, *, in_step: bool) -> Contents:
    """No order is promised, so an element that the same op overwrites is undefined, unless it goes onto itself."""
    if source.buffer is not target.buffer:
        return machine.read(source)
    (values, defined), read, written = machine.read(source), source.addresses, target.addresses
    is_safe = ~np.isin(read, written)
    if in_step and read.shape == written.shape:
        is_safe |= read == written
    return Contents(values.copy(), defined & is_safe)
