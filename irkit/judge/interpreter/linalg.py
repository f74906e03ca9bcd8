"""The linalg dialect. Every op is a nest of loops around a body, and one function runs them all.

The loops that move along every output run at once, as lanes. The others run in order, as compiled code would.
"""

from collections.abc import Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple

from irkit.dialects.linalg import IndexOp, LinalgOp
from irkit.ir import AffineMap, BaseMemRefType, Block, Value, commas
from irkit.judge.conditions import equal
from irkit.judge.geometry import Geometry, spell_sizes
from irkit.judge.interpreter.access import read_while_writing, require_inside, slot_of
from irkit.judge.interpreter.affine import evaluate_map
from irkit.judge.interpreter.lanes import new_lanes, takes_lanes
from irkit.judge.interpreter.machine import Machine, runs, undefined
from irkit.judge.interpreter.reductions import Reduction, find_reduction
from irkit.judge.memory import Contents, Datum, View, contents_of
from irkit.judge.walk import Program
from irkit.support.words import plural

STEPS_TO_START = 8  # Setting up a nest takes about as long as this many scalar ops.


class Plan(NamedTuple):
    maps: Sequence[AffineMap]
    body: Block
    inputs: int  # How many of the operands.
    independent: frozenset[int]  # The loops that may run at once.
    accumulators: frozenset[Value]
    reduction: Reduction | None
    captured_memrefs: list[Value]


def _plan(program: Program, op: LinalgOp) -> Plan:
    maps, body, inputs = op.indexing_maps, op.body, len(op.inputs)
    loops, outputs = frozenset(range(len(op.iterator_types))), maps[inputs:]
    at_once = takes_lanes(body, body.arguments)
    independent = loops.intersection(*(map.result_dims for map in outputs)) if at_once else frozenset()
    accumulators = frozenset(body.arguments[inputs:] if "reduction" in op.iterator_types else ())
    stays_in_place = len(outputs) == 1 and outputs[0].is_projected_permutation
    reduction = find_reduction(body) if at_once and stays_in_place else None
    captured = [use.value for use in op.captures if isinstance(use.value.type, BaseMemRefType)]
    return Plan(maps, body, inputs, independent, accumulators, reduction, captured)


@runs(LinalgOp)
def linalg(machine: Machine, op: LinalgOp) -> list[Datum]:
    plan, operands = machine.program.once(_plan, op), [machine.values[operand] for operand in op.operands]
    lengths = loop_lengths(machine, plan.maps, operands)
    machine.count_steps(STEPS_TO_START)
    machine.foresee(work=prod(lengths))
    outs = [machine.view(init) for init in op.operands[plan.inputs :]]
    if op.results:  # A tensor never changes, so the op writes into a copy.
        copies = zip(outs, op.results, strict=True)
        outs = [machine.new_tensor(out.sizes, result.type, machine.read(out)) for out, result in copies]
    inputs = [_as_it_is_read(machine, op, plan, number, outs) for number in range(plan.inputs)]
    if all(lengths):
        outer = machine.lanes, machine.loop_indices, machine.accumulators
        machine.lanes, machine.accumulators = (), plan.accumulators  # It is the same in each lane of a loop around it.
        Nest(machine, plan, lengths, [*inputs, *outs]).run()
        machine.lanes, machine.loop_indices, machine.accumulators = outer
    return [*outs] if op.results else []


@runs(IndexOp, lanewise=True)
def index(machine: Machine, op: IndexOp) -> Datum:
    at = machine.loop_indices[op.dim]
    return at if isinstance(at, int) else Contents(at)


def loop_lengths(machine: Machine, maps: Sequence[AffineMap], operands: Sequence[Datum]) -> list[int]:
    """The operands must agree on them, and be large enough for any index such as `d0 + d1`."""
    arrays = [(array, map) for array, map in zip(operands, maps, strict=True) if isinstance(array, View)]
    first: dict[int, tuple[View, int]] = {}
    for array, map in arrays:
        for dim, loop in enumerate(map.result_dims):
            other, other_dim = (array, dim) if loop is None else first.setdefault(loop, (array, dim))
            if not machine.holds(equal(other.sizes[other_dim], array.sizes[dim])):
                clash = f"{_spell_size(other, other_dim)} against {_spell_size(array, dim)}"
                sizes = commas(spell_sizes(operand.sizes) for operand, _ in arrays)
                raise undefined(f"{clash}, in operands of sizes {sizes}")
    lengths = [array.sizes[dim] for _, (array, dim) in sorted(first.items())]
    for array, map in arrays if all(lengths) else ():
        if None in map.result_dims:
            for dim, last in enumerate(evaluate_map(machine, map, [length - 1 for length in lengths])):
                require_inside(machine, last, last, dim, array.sizes[dim], unless=[equal(n, 0) for n in lengths])
    return [int(length) for length in lengths]


def _spell_size(array: View, dim: int) -> str:
    size = array.sizes[dim]
    if len(array.sizes) > 2:
        return f"{size} along dimension {dim}"
    return plural(size, ("row", "column")[dim] if len(array.sizes) == 2 else "element")


def _as_it_is_read(machine: Machine, op: LinalgOp, plan: Plan, number: int, outs: Sequence[View]) -> Datum:
    """An input, or if the op also writes to its buffer, a copy in which what may be overwritten is undefined."""
    input = machine.values[op.operands[number]]
    shared = [
        pair for pair in enumerate(outs, plan.inputs) if isinstance(input, View) and pair[1].buffer is input.buffer
    ]
    if not shared or not isinstance(input, View):
        return input
    values, defined = machine.read(input)
    for other, out in shared:
        in_step = plan.maps[number] == plan.maps[other] and not plan.accumulators
        defined = defined & read_while_writing(machine, input, out, in_step=in_step).defined
    copy = machine.allocate(Geometry.dense(input.sizes), op.operands[number].type)
    return copy.write(Contents(values, defined))


class Nest:
    """One run of an op's loops, none of which is empty."""

    def __init__(self, machine: Machine, plan: Plan, lengths: Sequence[int], operands: Sequence[Any]) -> None:
        self.machine, self.plan, self.lengths, self.operands = machine, plan, lengths, operands
        self.outs = range(plan.inputs, len(operands))
        self.point: list[Any] = [0] * len(lengths)  # An int for each loop, or its lanes.
        machine.loop_indices = self.point

    def run(self) -> None:
        is_entangled = self._is_entangled()
        loops = [loop for loop, length in enumerate(self.lengths) if length > 1]
        at_once = [loop for loop in loops if loop in self.plan.independent and not is_entangled]
        in_order = [loop for loop in loops if loop not in at_once]
        with new_lanes(self.machine, [self.lengths[loop] for loop in at_once], self.plan.body) as lanes:
            self._go_to(at_once, lanes)
            if in_order and self.plan.reduction and not is_entangled:
                self._reduce(self.plan.reduction, in_order)
            else:
                self._step_through(in_order)

    def _is_entangled(self) -> bool:
        """Could one point of the loops see what another wrote, other than through the body's arguments?"""
        outs = self.operands[self.plan.inputs :]
        written = {out.buffer for out in outs}
        peeks = any(self.machine.view(memref).buffer in written for memref in self.plan.captured_memrefs)
        return peeks or len(written) < len(outs) or any(out.geometry.may_overlap for out in outs)

    def _go_to(self, loops: Sequence[int], places: Sequence[Any]) -> None:
        for loop, place in zip(loops, places, strict=True):
            self.point[loop] = place

    def _slots(self, number: int) -> Any:
        array, map = self.operands[number], self.plan.maps[number]
        indices, writing = evaluate_map(self.machine, map, self.point), number in self.outs
        return slot_of(self.machine, array, indices, writing=writing, is_inside=None not in map.result_dims)

    def _element(self, number: int) -> Datum:
        operand = self.operands[number]
        if not self.plan.body.arguments[number].uses:
            return 0
        return operand.gather(self._slots(number)) if isinstance(operand, View) else operand

    def _step_through(self, loops: Sequence[int]) -> None:
        self.machine.foresee(steps=prod(self.lengths[loop] for loop in loops))
        for places in product(*(range(self.lengths[loop]) for loop in loops)):
            self._go_to(loops, places)
            self.machine.count_steps(len(self.operands))
            yielded = self.machine.run_block(self.plan.body, [self._element(n) for n in range(len(self.operands))])
            for number, element in zip(self.outs, yielded, strict=True):
                self.operands[number].scatter(self._slots(number), contents_of(element))

    def _reduce(self, reduction: Reduction, loops: Sequence[int]) -> None:
        out, slots = self.operands[-1], self._slots(self.outs[0])
        total = out.gather(slots)
        for count, places in reduction.batches(self.machine, [self.lengths[loop] for loop in loops]):
            self._go_to(loops, places)
            elements = [self._element(number) for number in range(self.plan.inputs)]
            total = reduction.add_batch(self.machine, total, elements, count)
        out.scatter(slots, total)
