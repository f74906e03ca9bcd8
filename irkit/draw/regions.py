"""What a picture needs to know about ops with regions: what to call each, and how values get into it."""

from typing import NamedTuple

from irkit.dialects.scf import ConditionOp, ForallOp, ForOp, WhileOp, YieldOp
from irkit.ir import Operation, Value

CAPTIONS = {"scf.if": ("then", "else"), "scf.while": ("before", "do")}


class Handover(NamedTuple):
    """An operand becomes an argument of a block."""

    argument: Value
    when: str
    goes_back: bool = False


def carried(op: Operation) -> dict[int, Handover]:
    """By number, the operands of a loop, or of its terminator, that a block gets as arguments."""
    match op:
        case ForOp():
            return _last_operands(op, len(op.results), _arguments(op, 0), "first trip")
        case ForallOp():
            return _last_operands(op, len(op.results), _arguments(op, 0), "shared")
        case WhileOp():
            return _last_operands(op, len(op.operands), _arguments(op, 0), "first trip")
        case YieldOp(parent=ForOp() | WhileOp() as loop):
            return _last_operands(op, len(op.operands), _arguments(loop, 0), "next trip", goes_back=True)
        case ConditionOp(parent=WhileOp() as loop):
            return _last_operands(op, len(op.operands) - 1, _arguments(loop, 1), "if true")
    return {}


def _arguments(op: Operation, region: int) -> list[Value]:
    """A broken program is drawn too, so the block may be missing."""
    return [argument for each in op.regions[region : region + 1] for b in each.blocks[:1] for argument in b.arguments]


def _last_operands(
    op: Operation, count: int, arguments: list[Value], when: str, goes_back: bool = False
) -> dict[int, Handover]:
    numbers = list(reversed(range(len(op.operands))))[:count]
    return {n: Handover(argument, when, goes_back) for n, argument in zip(numbers, reversed(arguments), strict=False)}
