"""The memref dialect: making, freeing, writing and viewing buffers."""

from collections.abc import Sequence
from itertools import pairwise

from irkit.dialects import memref
from irkit.dialects.slices import mixed
from irkit.ir import DYNAMIC, UNIT, MemRefType, StridedLayout
from irkit.judge.conditions import at_least, below, equal
from irkit.judge.errors import CannotRun
from irkit.judge.geometry import Geometry, lay_out, static_sizes
from irkit.judge.interpreter.access import (
    collapsed_sizes,
    indices_of,
    read_while_writing,
    require_reshape,
    require_same_sizes,
    require_sizes,
    slice_of,
    slot_of,
)
from irkit.judge.interpreter.constants import elements_of
from irkit.judge.interpreter.machine import Machine, runs, undefined
from irkit.judge.memory import NONE, Contents, Datum, View, contents_of
from irkit.judge.walk import Program, is_public


@runs(memref.AllocOp)
def alloc(machine: Machine, op: memref.AllocOp) -> View:
    type: MemRefType = op.result.type
    operands = iter(op.operands)
    sizes = machine.numbers(mixed(type.shape, operands))
    require_sizes(machine, sizes)
    if type.layout is None or (type.strided and DYNAMIC not in (type.offset, *type.strides)):
        return machine.allocate(lay_out(sizes, type), type)
    if not isinstance(type.layout, StridedLayout):
        raise CannotRun(f"irkit cannot allocate a {type}")
    offset, *strides = machine.numbers(mixed((type.offset, *type.strides), operands))
    return machine.allocate(Geometry(sizes, tuple(strides), offset), type)


@runs(memref.AllocaOp)
def alloca(machine: Machine, op: memref.AllocaOp) -> View:
    view = alloc(machine, op)
    view.buffer.is_on_heap = False
    machine.stack.append(view.buffer)
    return view


@runs(memref.DeallocOp)
def dealloc(machine: Machine, op: memref.DeallocOp) -> None:
    view = machine.view(op.memref)
    machine.touch(view, view.buffer.size)
    if not view.buffer.is_on_heap or op.memref.producer(memref.SubViewOp):
        raise undefined("only a buffer from `memref.alloc` can be freed, and not through a subview")
    view.buffer.free()


@runs(memref.StoreOp, lanewise=True)
def store(machine: Machine, op: memref.StoreOp) -> None:
    view = machine.view(op.memref)
    view.scatter(slot_of(machine, view, indices_of(machine, op.indices), writing=True), machine.contents(op.value))


@runs(memref.CopyOp)
def copy(machine: Machine, op: memref.CopyOp) -> None:
    source, target = machine.view(op.source), machine.view(op.target)
    require_same_sizes(machine, source, target)
    machine.write(target, read_while_writing(machine, source, target, in_step=True))


# Globals.


@runs(memref.GetGlobalOp)
def get_global(machine: Machine, op: memref.GetGlobalOp) -> View:
    return global_view(machine, op.symbol)


def _initial_value(program: Program, op: memref.GlobalOp) -> Contents | None:
    value = op.attributes.get("initial_value", UNIT)
    return None if value == UNIT else Contents(elements_of(value, op.type))


def global_view(machine: Machine, name: str) -> View:
    """It starts from its initial value, unless code outside the module may have set it."""
    if name not in machine.globals:
        op = machine.program.symbols[name]
        if not isinstance(op, memref.GlobalOp):
            raise CannotRun(f"irkit cannot run '{op.name}'", op.location, op.id)
        view = machine.require_type(machine.allocate(lay_out(static_sizes(op.type), op.type), op.type), op.type)
        is_constant, outside = "constant" in op.attributes, machine.outside
        may_have_changed = is_public(op) and not is_constant and outside is not None and not outside.is_plain
        if outside and (may_have_changed or "initial_value" not in op.attributes):
            supplied = outside.supply(("global", name), op.type, machine.program)
            assert isinstance(supplied, View)
            view.write(supplied.read())
        elif contents := machine.program.once(_initial_value, op):
            view.write(contents)
        view.buffer.is_on_heap, view.buffer.is_constant = False, is_constant
        machine.globals[name] = view
    return machine.globals[name]


# Views.


@runs(memref.SubViewOp)
def subview(machine: Machine, op: memref.SubViewOp) -> View:
    source = machine.view(op.view_source)
    return source.seen_as(slice_of(machine, source.geometry, op))


@runs(memref.TransposeOp)
def transpose(machine: Machine, op: memref.TransposeOp) -> View:
    source = machine.view(op.view_source)
    return machine.require_type(source.seen_as(source.geometry.select(op.permutation)), op.result.type)


@runs(memref.CollapseShapeOp)
def collapse_shape(machine: Machine, op: memref.CollapseShapeOp) -> View:
    source = machine.view(op.view_source)
    sizes = collapsed_sizes(source.sizes, op.reassociation)
    require_reshape(machine, source.sizes, sizes, op.reassociation)
    strides = tuple(_merged_stride(machine, source.geometry, group) for group in op.reassociation)
    return machine.require_type(source.seen_as(Geometry(sizes, strides, source.geometry.offset)), op.result.type)


def _merged_stride(machine: Machine, array: Geometry, group: Sequence[int]) -> int:
    """Each dimension of the group must step over exactly what the next one spans. One of size 1 never steps."""
    dims = [dim for dim in group if array.sizes[dim] != 1] or group[-1:]
    empty = [equal(size, 0) for size in array.sizes]
    for outer, inner in pairwise(dims):
        stride, span = array.strides[outer], array.strides[inner] * array.sizes[inner]
        if not machine.holds(equal(stride, span), equal(array.sizes[outer], 1), equal(array.sizes[inner], 1), *empty):
            raise undefined(f"dimensions {outer} and {inner} cannot be merged: stride {outer} is {stride}, not {span}")
    return array.strides[dims[-1]]


@runs(memref.ExpandShapeOp)
def expand_shape(machine: Machine, op: memref.ExpandShapeOp) -> View:
    source, sizes = machine.view(op.view_source), machine.numbers(op.output_shape)
    require_reshape(machine, sizes, source.sizes, op.reassociation)
    strides = [1] * len(sizes)
    for group, stride in zip(op.reassociation, source.geometry.strides, strict=True):
        for dim, step in zip(group, Geometry.dense([sizes[dim] for dim in group]).strides, strict=True):
            strides[dim] = stride * step
    return machine.require_type(source.seen_as(Geometry(sizes, tuple(strides), source.geometry.offset)), op.result.type)


@runs(memref.ReinterpretCastOp)
def reinterpret_cast(machine: Machine, op: memref.ReinterpretCastOp) -> View:
    source, ((offset,), sizes, strides) = machine.view(op.view_source), map(machine.numbers, op.lists)
    require_sizes(machine, sizes)
    view, buffer = source.seen_as(Geometry(sizes, strides, offset)), source.buffer
    low, high = (view.base + end for end in view.geometry.span)
    empty = [equal(size, 0) for size in sizes]
    if not (machine.holds(at_least(low, buffer.start), *empty) and machine.holds(below(high, buffer.end), *empty)):
        raise undefined(f"the view reaches from slot {low} to {high}, but the buffer has {buffer.size} slots")
    return machine.require_type(view, op.result.type)


@runs(memref.ExtractStridedMetadataOp)
def extract_strided_metadata(machine: Machine, op: memref.ExtractStridedMetadataOp) -> list[Datum]:
    """A type may be wrong about a number that never matters, such as the stride of a size 1. That one is undefined."""
    source, type = machine.view(op.view_source), op.view_source.type
    numbers, claims = (source.geometry.offset, *source.geometry.strides), (type.offset, *type.strides)
    offset, *strides = (
        number if claim in (DYNAMIC, number) else contents_of(number)._replace(defined=NONE)
        for number, claim in zip(numbers, claims, strict=True)
    )
    return [source.seen_as(Geometry((), ())), offset, *source.sizes, *strides]
