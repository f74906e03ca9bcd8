"""Running all the trips of a loop at once.

The loop's variable becomes an array with a lane for each trip, and so does each scalar that depends on it. NumPy then
runs the body once. That is right if every op in it takes arrays, and no trip sees what another wrote.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import prod

import numpy as np

from irkit.dialects.memref import StoreOp
from irkit.dialects.scf import ForOp
from irkit.ir import Block, Effect, Operation, ShapedType, Value
from irkit.judge.elements import Array
from irkit.judge.interpreter.machine import LANEWISE, Machine, find_meaning


def takes_lanes(body: Block, varying: Sequence[Value], *, may_store: bool = False) -> bool:
    """Can the body run with an array for each of the `varying` scalars?"""
    return _takes_lanes(body, set(varying), may_store)


def _takes_lanes(body: Block, varying: set[Value], may_store: bool) -> bool:
    for op in body:
        if op.is_terminator or _is_the_same_in_each_lane(op, varying):
            continue
        if any(isinstance(result.type, ShapedType) for result in op.results):
            return False
        if isinstance(op, ForOp):
            varying.update(op.body.arguments)
            if not varying.isdisjoint(op.operands[:3]) or not _takes_lanes(op.body, varying, may_store):
                return False
        elif find_meaning(op) not in LANEWISE or (isinstance(op, StoreOp) and not may_store):
            return False
        varying.update(op.results)
    return True


def _is_the_same_in_each_lane(op: Operation, varying: set[Value]) -> bool:
    depends_on_its_place = not op.operands and find_meaning(op) in LANEWISE  # As `linalg.index` does.
    return op.effects == Effect.NONE and not op.regions and not depends_on_its_place and varying.isdisjoint(op.operands)


@contextmanager
def new_lanes(machine: Machine, lengths: Sequence[int], body: Block) -> Iterator[list[Array]]:
    """For each length, the numbers below it, along an axis that no other lane uses."""
    outer = machine.lanes
    machine.lanes = (*lengths, *outer)
    # Each op keeps its array, but few of those are as wide as all the lanes.
    machine.foresee(memory=prod(machine.lanes) * max(1, sum(1 for _ in body) // 4))
    trailing = range(len(machine.lanes) - 1, -1, -1)
    yield [np.arange(n, dtype=np.int64).reshape(n, *[1] * axes) for n, axes in zip(lengths, trailing, strict=False)]
    machine.lanes = outer
