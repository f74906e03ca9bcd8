"""The scf dialect: loops and branches."""

from collections.abc import Sequence
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from irkit.dialects.common import ReadLikeOp
from irkit.dialects.memref import StoreOp
from irkit.dialects.scf import ForallOp, ForOp, IfOp, WhileOp
from irkit.ir import Value, index
from irkit.judge.conditions import Traced, at_least, formula_of
from irkit.judge.interpreter.lanes import new_lanes, takes_lanes
from irkit.judge.interpreter.machine import Machine, runs, undefined
from irkit.judge.memory import MAX_ELEMENTS, Contents, Datum, View
from irkit.judge.walk import Program

FEW_TRIPS = 2  # Lanes are not worth their cost.


@runs(IfOp)
def if_(machine: Machine, op: IfOp) -> list[Datum]:
    machine.has_branched = True
    region = op.regions[0 if machine.number(op.condition) else 1]
    return machine.run_block(region.block, []) if region.blocks else []


@runs(WhileOp)
def while_(machine: Machine, op: WhileOp) -> list[Datum]:
    machine.has_branched = True
    carried = [machine.values[init] for init in op.inits]
    while True:
        goes_on, *forwarded = machine.run_block(op.regions[0].block, carried)
        if not machine.defined_values(goes_on):
            return forwarded
        carried = machine.run_block(op.regions[1].block, forwarded)


class Bounds(NamedTuple):
    lower: int
    upper: int
    step: int

    @classmethod
    def checked(cls, machine: Machine, lower: int, upper: int, step: int) -> "Bounds":
        if not machine.holds(at_least(step, 1)):
            raise undefined(f"the loop has the step {step}, which is not positive")
        return cls(lower, upper, step)

    @property
    def number(self) -> int:
        return max(0, -((int(self.lower) - int(self.upper)) // int(self.step)))

    def places(self, machine: Machine) -> Sequence[int]:
        """The values of the loop's variable."""
        places = range(*self)
        if not machine.is_tracing or len(places) < 2:
            return [self.lower] if len(places) == 1 else places
        # If a later trip goes out of bounds, so does the last. With its formula, one repair makes room for them all.
        last = formula_of(self.lower + (self.upper - self.lower - 1) // self.step * self.step)
        return [self.lower, *(Traced(place, last, length=10) for place in places[1:])]


@runs(ForOp)
def for_(machine: Machine, op: ForOp) -> list[Datum]:
    format, bounds = machine.program.format_of(op.induction_var.type), machine.numbers(op.operands[:3])
    if "unsignedCmp" in op.attributes:
        bounds = tuple(bound % 2**format.width for bound in bounds)
    trips, carried = Bounds.checked(machine, *bounds), [machine.values[init] for init in op.init_args]
    machine.has_branched = True
    if FEW_TRIPS < trips.number <= MAX_ELEMENTS // prod(machine.lanes) and _trips_are_independent(machine, op):
        with new_lanes(machine, [trips.number], op.body) as (lanes,):
            return machine.run_block(op.body, [Contents(lanes * int(trips.step) + int(trips.lower))])
    machine.foresee(steps=trips.number)
    for place in trips.places(machine):
        is_index = op.induction_var.type == index and place < 2**63
        at = place if is_index else Contents(format.fit(np.array(place % 2**64, np.uint64)))
        carried = machine.run_block(op.body, [at, *carried])
    return carried


class Accesses(NamedTuple):
    """The arrays whose elements a loop writes, and those that it only reads."""

    written: list[Value]
    read: list[Value]


def _separate_accesses(program: Program, op: ForOp) -> Accesses | None:
    """None, unless each trip keeps to its own slice of every memref that the loop writes."""
    variable = op.induction_var
    if op.results or variable.type != index or "unsignedCmp" in op.attributes:
        return None
    if not takes_lanes(op.body, [variable], may_store=True):
        return None
    own_dims: dict[Value, set[int]] = {}  # Along which every access has the loop's variable as its index.
    inside = list(op.walk())
    for access in inside:
        if isinstance(access, StoreOp | ReadLikeOp):
            array, *indices = access.operands[1:] if isinstance(access, StoreOp) else access.operands
            dims = {dim for dim, at in enumerate(indices) if at is variable}
            own_dims[array] = own_dims.get(array, dims) & dims
    written = list({store.memref: None for store in inside if isinstance(store, StoreOp)})
    is_made_inside = any(result in own_dims for inner in inside for result in inner.results)
    if is_made_inside or not all(own_dims[memref] for memref in written):
        return None
    return Accesses(written, [array for array in own_dims if array not in written])


def _trips_are_independent(machine: Machine, op: ForOp) -> bool:
    if (accesses := machine.program.once(_separate_accesses, op)) is None:
        return False
    written, read = ([machine.view(array) for array in arrays] for arrays in accesses)
    return not any(
        view.geometry.may_overlap or any(_may_meet(view, other) for other in (*written[:number], *read))
        for number, view in enumerate(written)
    )


def _may_meet(one: View, other: View) -> bool:
    if one.buffer is not other.buffer:
        return False
    (low, high), (other_low, other_high) = ([view.base + end for end in view.geometry.span] for view in (one, other))
    return low <= other_high and other_low <= high


@runs(ForallOp)
def forall(machine: Machine, op: ForallOp) -> list[Datum]:
    """The trips may run in any order, so irkit runs them in the plain one."""
    loops = [Bounds.checked(machine, *bounds) for bounds in zip(*map(machine.numbers, op.lists), strict=True)]
    shared = [machine.values[init] for init in op.inits]
    machine.has_branched = True
    if not all(loop.number for loop in loops):
        return shared
    machine.foresee(steps=prod(loop.number for loop in loops))
    assert op.body.last
    for places in product(*(loop.places(machine) for loop in loops)):
        machine.run_block(op.body, [*places, *shared])
        for insertion in op.body.last.regions[0].block:
            machine.step(insertion)
        shared = [machine.values[argument] for argument in op.shared_outs]
    return shared
