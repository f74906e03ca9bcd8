"""Running the ops of `arith` and `math`. Each is a row in a table, and a row computes on whole arrays."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from irkit.dialects.scalar import ScalarOp
from irkit.ir import ShapedType, index
from irkit.judge.conditions import Arithmetic, combine
from irkit.judge.elements import Array, FloatFormat, format_of
from irkit.judge.errors import CannotRun
from irkit.judge.interpreter.access import require_same_sizes
from irkit.judge.interpreter.machine import Machine, runs, undefined
from irkit.judge.memory import ALL, Contents, Datum
from irkit.judge.walk import Program


class Scalar(NamedTuple):
    """What a row may want to know about its op."""

    source: Any  # The `Format` of the first operand.
    target: Any  # And that of the first result.
    declared: tuple[Any, Any]  # The same two as their types have them, even in a run that widens every float.
    flags: frozenset[str]
    predicate: str


class Row(NamedTuple):
    # Takes a `Scalar` and the operands' values. It gives values, `Contents` if some are poison, or a list for several
    # results. The caller rounds or wraps them to the result's type.
    compute: Callable[..., Array | Contents | list[Array]]
    divides: bool = False  # Its second operand must be defined, and not 0.
    selects: bool = False  # It takes `Contents`, as an undefined operand need not spoil its result.
    is_approximate: bool = False  # MLIR does not say how it rounds.


ROWS: dict[str, Row] = {}

# On an index that is a Python int, these give the same as their rows, faster, and keep a `Traced` number's formula.
ON_ANY_INDEX: dict[str, Arithmetic] = {
    "arith.addi": operator.add,
    "arith.subi": operator.sub,
    "arith.muli": operator.mul,
    "arith.minsi": min,
    "arith.maxsi": max,
}
ON_POSITIVE_INDICES: dict[str, Arithmetic] = {
    **dict.fromkeys(("arith.divsi", "arith.divui", "arith.floordivsi"), operator.floordiv),
    **dict.fromkeys(("arith.ceildivsi", "arith.ceildivui"), lambda a, b: -(-a // b)),
    **dict.fromkeys(("arith.remsi", "arith.remui"), operator.mod),
    "arith.minui": min,
    "arith.maxui": max,
}


def _look_up(program: Program, op: ScalarOp) -> tuple[Row, Scalar]:
    if op.name not in ROWS:
        raise CannotRun(f"irkit cannot run '{op.name}'")
    if op.rounding_mode not in (None, "to_nearest_even"):
        raise CannotRun("irkit rounds only to the nearest float")
    source, target = op.operands[0].type, op.result.type
    declared, predicate = (format_of(source), format_of(target)), op.predicate if op.predicates else ""
    return ROWS[op.name], Scalar(program.format_of(source), program.format_of(target), declared, op.flags, predicate)


@runs(ScalarOp, lanewise=True)
def scalar(machine: Machine, op: ScalarOp) -> Datum | list[Datum]:
    if op.result.type is index and (number := _on_ints(machine, op)) is not None:
        return number
    if not isinstance(op.result.type, ShapedType):
        return [*compute(machine, op, [machine.contents(operand) for operand in op.operands])]
    first, *others = (machine.view(operand) for operand in op.operands if isinstance(operand.type, ShapedType))
    for other in others:
        require_same_sizes(machine, first, other, "one operand is {}, but another is {}")
    results = compute(machine, op, [machine.contents(operand) for operand in op.operands])
    return [machine.new_tensor(first.sizes, r.type, contents) for r, contents in zip(op.results, results, strict=True)]


def _on_ints(machine: Machine, op: ScalarOp) -> int | None:
    a, b = machine.values[op.operands[0]], machine.values[op.operands[-1]]
    if not isinstance(a, int) or not isinstance(b, int) or op.flags - {"nsw"}:
        return None
    apply = ON_ANY_INDEX.get(op.name) or (ON_POSITIVE_INDICES.get(op.name) if a >= 0 and b > 0 else None)
    return number if apply and abs(number := combine(apply, a, b)) < 2**63 else None


def compute(machine: Machine, op: ScalarOp, operands: Sequence[Contents]) -> list[Contents]:
    row, about = machine.program.once(_look_up, op)
    defined = ALL
    if row.selects:
        outcome = row.compute(about, *operands)
    else:
        for operand in operands:
            defined = defined & operand.defined if operand.defined is not ALL else defined
        if row.divides and not (operands[1].defined.all() and operands[1].values.all()):
            raise undefined("a division by 0" if operands[1].defined.all() else "a division by an undefined value")
        outcome = row.compute(about, *[operand.values for operand in operands])
    if isinstance(outcome, Contents):
        defined, outcome = defined & outcome.defined, outcome.values
    if isinstance(outcome, list):
        formats = [machine.program.format_of(result.type) for result in op.results]
        results = [Contents(format.fit(values), defined) for format, values in zip(formats, outcome, strict=True)]
    else:
        results = [Contents(about.target.fit(outcome), defined)]
    machine.count_work(results[0].values.size)
    if about.flags:
        results = [_keep_promises(about, operands, result) for result in results]
    if machine.watcher and isinstance(about.target, FloatFormat):
        results = [machine.watcher(machine, op, operands, result) for result in results]
    return results


def _keep_promises(about: Scalar, operands: Sequence[Contents], result: Contents) -> Contents:
    """`nnan` and `ninf` promise that no operand or result is such a float. Where one is, the result is poison."""
    defined = result.defined
    for flag, is_ruled_out in (("nnan", np.isnan), ("ninf", np.isinf)):
        for values, _ in (*operands, result) if flag in about.flags else ():
            defined = defined & ~is_ruled_out(values)
    return Contents(result.values, defined)
