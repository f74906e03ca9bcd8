"""The affine dialect: arithmetic on indices."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from irkit.dialects.affine import ApplyOp, MapOp, MaxOp, MinOp
from irkit.ir.affine import OPERATORS, AffineExpr, AffineMap, Binary, evaluate
from irkit.judge.conditions import Arithmetic, at_least, combine
from irkit.judge.errors import PastLimit
from irkit.judge.interpreter.machine import Machine, runs, undefined
from irkit.judge.memory import ALL, Contents, Datum

# MLIR regroups the terms of an expression freely, so one that comes near to overflowing has no one meaning.
MAX_MAGNITUDE = 2**62


def _evaluate(machine: Machine, expression: AffineExpr, dims: Sequence[Any], symbols: Sequence[Any]) -> Any:
    if not isinstance(expression, Binary):
        return evaluate(expression, dims, symbols)
    lhs, rhs = (_evaluate(machine, side, dims, symbols) for side in (expression.lhs, expression.rhs))
    if expression.operator not in ("+", "*"):
        divisor = rhs if isinstance(rhs, int) else int(rhs.min())
        if not machine.holds(at_least(divisor, 1)):
            raise undefined(f"`{expression.operator}` needs a positive divisor, but has {divisor}")
    a, b = (abs(int(side)) if isinstance(side, int) else max(int(side.max()), -int(side.min())) for side in (lhs, rhs))
    if (a * b if expression.operator == "*" else a + b) > MAX_MAGNITUDE:
        raise PastLimit("a number in this affine expression is past irkit's limit of 2**62")
    return OPERATORS[expression.operator](lhs, rhs)


def evaluate_map(machine: Machine, map: AffineMap, dims: Sequence[Any], symbols: Sequence[Any] = ()) -> list[Any]:
    """As `map.evaluate`, but it refuses a bad divisor and an overflow."""
    return [_evaluate(machine, result, dims, symbols) for result in map.results]


def _best_result(machine: Machine, op: MapOp, on_ints: Arithmetic, on_lanes: Callable[..., Any]) -> Datum:
    data, defined = [machine.values[operand] for operand in op.operands], ALL
    for datum in data:
        defined = defined & datum.defined if isinstance(datum, Contents) else defined
    numbers = [datum.values if isinstance(datum, Contents) else datum for datum in data]
    results = evaluate_map(machine, op.map, numbers[: op.map.dims], numbers[op.map.dims :])
    if all(isinstance(datum, int) for datum in data):
        least_or_greatest: int = reduce(partial(combine, on_ints), results)
        return least_or_greatest
    values = np.asarray(reduce(on_lanes, [np.asarray(result, np.int64) for result in results]))
    machine.count_work(values.size)
    return Contents(values, defined)


@runs(ApplyOp, MinOp, lanewise=True)
def least(machine: Machine, op: MapOp) -> Datum:
    """`affine.apply` has only one result to choose from."""
    return _best_result(machine, op, min, np.minimum)


@runs(MaxOp, lanewise=True)
def greatest(machine: Machine, op: MaxOp) -> Datum:
    return _best_result(machine, op, max, np.maximum)
