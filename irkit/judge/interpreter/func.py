"""The func dialect: calls, and a stand-in for the functions that have no body."""

import numpy as np

from irkit.dialects.func import CallOp, FuncOp
from irkit.ir import BaseMemRefType
from irkit.judge.errors import CannotRun
from irkit.judge.interpreter.machine import Machine, OutsideCall, first_from_outside, runs
from irkit.judge.memory import Contents, Datum, View


@runs(CallOp)
def call(machine: Machine, op: CallOp) -> list[Datum]:
    callee = machine.program.symbols[op.callee]
    assert isinstance(callee, FuncOp)
    if callee.body:
        return machine.call(callee, [machine.values[operand] for operand in op.operands])
    return stand_in(machine, op, callee)


def stand_in(machine: Machine, op: CallOp, callee: FuncOp) -> list[Datum]:
    """Play a function that reads its arguments, overwrites each memref that it may, and returns new values."""
    if machine.outside is None:
        raise CannotRun(f"@{op.callee} has no body, so irkit cannot tell what it does")
    accesses = [str(attributes.get("bufferization.access", "read-write")) for attributes in callee.arg_attrs]
    number, seen = len(machine.outside_calls), []
    for operand, access in zip(op.operands, accesses, strict=True):
        values, defined = machine.contents(operand).copy()
        machine.count_memory(values.size)
        seen.append(Contents(values, defined & ("read" in access)))
    machine.outside_calls.append(OutsideCall(op, seen))
    for operand, access in zip(op.operands, accesses, strict=True):
        if (
            isinstance(operand.type, BaseMemRefType)
            and "write" in access
            and not machine.view(operand).buffer.is_constant
        ):
            view, format = machine.view(operand), machine.program.format_of(operand.type)
            numbers = first_from_outside(number) + np.arange(view.count, dtype=np.int64).reshape(view.sizes)
            machine.write(view, Contents(format.fit(numbers)))
    results = [
        machine.outside.supply(("call", number, n), type, machine.program) for n, type in enumerate(callee.type.results)
    ]
    machine.count_memory(sum(result.buffer.size for result in results if isinstance(result, View)))
    return results
