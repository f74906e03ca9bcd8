"""Near relatives of a user's programs: the same ops, with other sizes, casts, wiring and control flow."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from random import Random

from irkit.dialects import arith, memref, tensor
from irkit.dialects.func import FuncOp
from irkit.ir import (
    DYNAMIC,
    Diagnostic,
    MemRefType,
    ModuleOp,
    Operation,
    RankedTensorType,
    Value,
    parse_unverified,
    verifies,
)
from irkit.real import editing
from irkit.real.editing import DoesNotApply
from irkit.real.shrink import on_op, on_text, removable
from irkit.real.subjects import Specimen

ATTEMPTS = 8
FLOATS, INTEGERS = ("f16", "bf16", "f32", "f64"), ("i8", "i16", "i32", "i64")


def _blurred(op: Operation, number: int, rng: Random) -> Value:
    """Operand `number`, through a cast that forgets some sizes."""
    value = op.operands[number]
    if not isinstance(value.type, RankedTensorType | MemRefType):
        raise DoesNotApply
    type = value.type.with_shape([DYNAMIC if rng.random() < 0.6 else size for size in value.type.shape])
    return _cast(value, type, op)


def _cast(value: Value, type: RankedTensorType | MemRefType, before: Operation) -> Value:
    kind = tensor.CastOp if isinstance(type, RankedTensorType) else memref.CastOp
    return editing.block_of(before).insert(kind(value, type), before).result


def _forget(op: Operation, rng: Random) -> None:
    """The op sees a vaguer operand. A result of that operand's type gets vaguer too, and is cast back."""
    number = rng.randrange(len(op.operands))
    old, new = op.operands[number], _blurred(op, number, rng)
    op.set_operand(number, new)
    for result in op.results if op.next and rng.random() < 0.5 else ():
        if result.type == old.type and op.next:
            result.replace_all_uses_with(exact := _cast(result, old.type, op.next))
            assert isinstance(exact.owner, Operation)
            exact.owner.set_operand(0, result)
            result.type = new.type


def _forget_and_assert(op: Operation, rng: Random) -> None:
    number = rng.randrange(len(op.operands))
    op.set_operand(number, _cast(_blurred(op, number, rng), op.operands[number].type, op))


def _rewire(op: Operation, rng: Random) -> None:
    number, block = rng.randrange(len(op.operands)), editing.block_of(op)
    earlier = [result for other in list(block)[: list(block).index(op)] for result in other.results]
    alike = [value for value in (*block.arguments, *earlier, *op.operands) if value.type == op.operands[number].type]
    op.set_operand(number, rng.choice(alike))


def _constant_operand(op: Operation, rng: Random) -> None:
    number = rng.randrange(len(op.operands))
    if str(type := op.operands[number].type) not in (*INTEGERS, "index"):
        raise DoesNotApply
    op.set_operand(number, editing.block_of(op).insert(arith.ConstantOp(rng.choice((0, 1, 1, 2, 3)), type), op).result)


def _bypass(op: Operation, rng: Random) -> None:
    editing.bypass(op, rng.randrange(len(op.operands)))


def _erase(op: Operation, rng: Random) -> None:
    editing.erase([op])


ON_OPERANDS = [_forget, _forget, _forget_and_assert, _rewire, _rewire, _constant_operand, _bypass]


def _edit_text(program: Specimen, rng: Random) -> ModuleOp:
    """One size, or one element type, changes wherever it stands."""
    words = re.findall(r"(?<=[<x])\d+(?=x)|(?<=x)(?:b?f|i)\d+\b", program.text)
    if not words:
        raise DoesNotApply
    if (word := rng.choice(words)).isdecimal():
        return on_text(rf"(?<=[<x\[ ]){word}(?=[x,\]]| : index)", rng.choice("01123"), program)
    return on_text(rf"(?:\b|(?<=x)){word}\b", rng.choice(INTEGERS if word[0] == "i" else FLOATS), program)


def _edit(program: Specimen, rng: Random) -> ModuleOp:
    ops = removable(program.module)
    if not ops or rng.random() < 0.2:
        return _edit_text(program, rng)
    op = rng.choice(ops)
    edit: Callable[[Operation, Random], None] = rng.choice([_erase, *(ON_OPERANDS if op.operands else ())])
    return on_op(op, edit, rng)(program)


@lru_cache(maxsize=256)
def _read(text: str) -> Specimen:
    return Specimen(parse_unverified(text, allow_unregistered=True), text)


def mutate(text: str, rng: Random) -> Specimen:
    """Up to four edits, each of which keeps the program valid, as far as irkit can tell."""
    program, wanted = _read(text), rng.randint(1, 4)
    for _ in range(ATTEMPTS):
        with suppress(DoesNotApply, Diagnostic):
            if verifies(module := _edit(program, rng)):
                program, wanted = Specimen.of(module), wanted - 1
        if not wanted:
            break
    return program


def has_a_body(module: ModuleOp) -> bool:
    return any(isinstance(op, FuncOp) and op.body for op in module.walk())
