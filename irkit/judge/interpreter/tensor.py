"""The tensor dialect. An op that only selects or regroups elements gives a view, since no tensor is ever changed."""

from collections.abc import Sequence

import numpy as np

from irkit.dialects import tensor
from irkit.dialects.common import BlankTensorOp
from irkit.dialects.slices import mixed
from irkit.ir import Block
from irkit.judge.conditions import at_least, equal
from irkit.judge.elements import Array
from irkit.judge.geometry import Geometry, spell_sizes
from irkit.judge.interpreter.access import (
    collapsed_sizes,
    require_inside,
    require_reshape,
    require_same_sizes,
    require_sizes,
    slice_of,
)
from irkit.judge.interpreter.lanes import new_lanes, takes_lanes
from irkit.judge.interpreter.machine import Machine, runs, undefined
from irkit.judge.memory import Contents, View, contents_of


@runs(BlankTensorOp)
def empty(machine: Machine, op: BlankTensorOp) -> View:
    sizes = machine.numbers(mixed(op.result.type.shape, op.operands))
    require_sizes(machine, sizes)
    return machine.allocate(Geometry.dense(sizes), op.result.type)


@runs(tensor.FromElementsOp)
def from_elements(machine: Machine, op: tensor.FromElementsOp) -> View:
    result = machine.allocate(Geometry.dense(op.result.type.shape), op.result.type)
    for slot, element in enumerate(op.operands):
        result.scatter(slot, machine.contents(element))
    return result


@runs(tensor.InsertOp)
def insert(machine: Machine, op: tensor.InsertOp) -> View:
    dest, indices = machine.view(op.dest), machine.numbers(op.indices)
    for dim, (at, size) in enumerate(zip(indices, dest.sizes, strict=True)):
        require_inside(machine, at, at, dim, size)
    place = Geometry((), (), Geometry.dense(dest.sizes).address(indices))
    return machine.changed(dest, op.result.type, place, machine.contents(op.scalar))


@runs(tensor.ExtractSliceOp)
def extract_slice(machine: Machine, op: tensor.ExtractSliceOp) -> View:
    source = machine.view(op.source)
    return source.seen_as(slice_of(machine, source.geometry, op))


@runs(tensor.InsertSliceOp)
def insert_slice(machine: Machine, op: tensor.InsertSliceOp | tensor.ParallelInsertSliceOp) -> View:
    source, dest = machine.view(op.source), machine.view(op.dest)
    place = slice_of(machine, Geometry.dense(dest.sizes), op)
    require_same_sizes(machine, source, dest.seen_as(place))
    return machine.changed(dest, op.dest.type, place, machine.read(source))


@runs(tensor.ParallelInsertSliceOp)
def parallel_insert_slice(machine: Machine, op: tensor.ParallelInsertSliceOp) -> None:
    """It has no result. The loop takes the new tensor from its own argument."""
    machine.values[op.dest] = insert_slice(machine, op)


def _reshaped(machine: Machine, op: tensor.CollapseShapeOp | tensor.ExpandShapeOp, sizes: Sequence[int]) -> View:
    source = machine.view(op.source)
    if source.geometry.strides != Geometry.dense(source.sizes).strides:
        source = machine.new_tensor(source.sizes, op.source.type, machine.read(source))
    result = source.seen_as(Geometry.dense(sizes)._replace(offset=source.geometry.offset))
    return machine.require_type(result, op.result.type)


@runs(tensor.CollapseShapeOp)
def collapse_shape(machine: Machine, op: tensor.CollapseShapeOp) -> View:
    wide = machine.view(op.source).sizes
    narrow = collapsed_sizes(wide, op.reassociation)
    require_reshape(machine, wide, narrow, op.reassociation)
    return _reshaped(machine, op, narrow)


@runs(tensor.ExpandShapeOp)
def expand_shape(machine: Machine, op: tensor.ExpandShapeOp) -> View:
    wide = machine.numbers(op.output_shape)
    require_reshape(machine, wide, machine.view(op.source).sizes, op.reassociation)
    return _reshaped(machine, op, wide)


def _write_at(machine: Machine, whole: View, starts: Sequence[int], part: View) -> View:
    """Copy `part` into `whole`, and give the place that it took."""
    place = Geometry(part.sizes, whole.geometry.strides, whole.geometry.address(starts))
    return machine.write(whole.seen_as(place), machine.read(part))


@runs(tensor.ConcatOp)
def concat(machine: Machine, op: tensor.ConcatOp) -> View:
    parts = [machine.view(value) for value in op.inputs]
    sizes = list(parts[0].sizes)
    for part in parts[1:]:
        if not all(machine.holds(equal(part.sizes[dim], size)) for dim, size in enumerate(sizes) if dim != op.dim):
            pair = f"{spell_sizes(parts[0].sizes)} and {spell_sizes(part.sizes)}"
            raise undefined(f"{pair} cannot be joined along dimension {op.dim}")
    sizes[op.dim] = sum(part.sizes[op.dim] for part in parts)
    result = machine.require_type(machine.allocate(Geometry.dense(sizes), op.result.type), op.result.type)
    starts = [0] * len(sizes)
    for part in parts:
        _write_at(machine, result, starts, part)
        starts[op.dim] += part.sizes[op.dim]
    return result


@runs(tensor.PadOp)
def pad(machine: Machine, op: tensor.PadOp) -> View:
    source, (low, high) = machine.view(op.source), map(machine.numbers, op.lists)
    for width in (*low, *high):
        if not machine.holds(at_least(width, 0)):
            raise undefined(f"the padding {width} is negative")
    sizes = [sum(parts) for parts in zip(low, source.sizes, high, strict=True)]
    result = machine.require_type(machine.allocate(Geometry.dense(sizes), op.result.type), op.result.type)
    inside = _write_at(machine, result, low, source)
    is_border = np.ones(result.count, np.bool_)
    is_border[inside.addresses] = False
    if is_border.any():
        _fill_border(machine, op.regions[0].block, result, np.flatnonzero(is_border))
    return result


def _fill_border(machine: Machine, body: Block, result: View, slots: Array) -> None:
    """Each of these slots gets what the body yields for its indices."""
    machine.has_branched = True
    indices: list[Array] = [at.astype(np.int64) for at in np.unravel_index(slots, result.sizes)]
    if takes_lanes(body, body.arguments):
        with new_lanes(machine, [len(slots)], body):
            result.scatter(slots, contents_of(machine.run_block(body, [Contents(at) for at in indices])[0]))
    else:
        machine.foresee(steps=len(slots))
        for number, slot in enumerate(slots):
            result.scatter(slot, contents_of(machine.run_block(body, [int(at[number]) for at in indices])[0]))
