"""The arith dialect. An integer has no sign of its own: each op says whether it reads its operands as signed."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from irkit.dialects.arith import SelectOp
from irkit.ir import ShapedType
from irkit.judge.elements import Array
from irkit.judge.interpreter.machine import Machine, runs, undefined
from irkit.judge.interpreter.scalars import ROWS, Row, Scalar, scalar
from irkit.judge.memory import ALL, Contents, Datum

OnArrays = Callable[[Any, Any], Any]


# Integers.


def signed(apply: OnArrays) -> Row:
    return Row(lambda op, a, b: apply(op.source.signed(a), op.source.signed(b)))


def unsigned(apply: OnArrays) -> Row:
    return Row(lambda op, a, b: apply(op.source.unsigned(a), op.source.unsigned(b)))


def _exactly(values: Array) -> Array:
    """As integers that hold any sum or product of two."""
    return np.atleast_1d(values).astype(np.int64 if values.itemsize < 4 else object)


def _unless_wrapped(op: Scalar, result: Array, exact: Callable[[Callable[[Array], Array]], Array]) -> Contents:
    """With `nsw` or `nuw`, a result that is not the `exact` one, read as signed or as unsigned, is poison."""
    result, defined = op.target.fit(result), ALL
    for flag, reading in (("nsw", "signed"), ("nuw", "unsigned")):
        if flag in op.flags:
            same = exact(getattr(op.source, reading)) == _exactly(getattr(op.target, reading)(result))
            defined = defined & same.reshape(np.shape(result))
    return Contents(result, defined)


def wrapping(apply: OnArrays) -> Row:
    def compute(op: Scalar, a: Array, b: Array) -> Array | Contents:
        result: Array = apply(op.source.signed(a), op.source.signed(b))
        if not op.flags:
            return result
        return _unless_wrapped(op, result, lambda read: apply(_exactly(read(a)), _exactly(read(b))))

    return Row(compute)


def _shift_amount(op: Scalar, amount: Array) -> Contents:
    """A shift by the width or more is poison."""
    amount = op.source.unsigned(amount)
    fits = amount < op.source.width
    return Contents(np.where(fits, amount, 0).astype(np.int8), fits)


def shli(op: Scalar, a: Array, b: Array) -> Contents:
    amount, fits = _shift_amount(op, b)
    shifted = op.source.signed(a) << amount
    result, exact = _unless_wrapped(op, shifted, lambda read: _exactly(read(a)) << _exactly(amount))
    return Contents(result, exact & fits)


def shift_right(*, is_signed: bool) -> Row:
    def compute(op: Scalar, a: Array, b: Array) -> Contents:
        a = op.source.signed(a) if is_signed else op.source.unsigned(a)
        amount, fits = _shift_amount(op, b)
        amount = amount.astype(a.dtype)
        return Contents(a >> amount, fits & (a >> amount << amount == a) if "exact" in op.flags else fits)

    return Row(compute)


def division(apply: OnArrays, *, is_signed: bool) -> Row:
    def compute(op: Scalar, a: Array, b: Array) -> Contents:
        a, b = map(op.source.signed if is_signed else op.source.unsigned, (a, b))
        if is_signed and ((a == op.source.lowest) & (b == -1)).any():
            raise undefined(f"{op.source.lowest} divided by -1 does not fit in {op.source.width} bits")
        return Contents(apply(a, b), a % b == 0 if "exact" in op.flags else ALL)

    return Row(compute, divides=True)


def _toward_zero(a: Array, b: Array) -> Array:
    return (a - np.fmod(a, b)) // b


def _upward(a: Array, b: Array) -> Array:
    return a // b + (a % b != 0)


def addui_extended(op: Scalar, a: Array, b: Array) -> list[Array]:
    total = op.source.fit(op.source.unsigned(a) + op.source.unsigned(b))
    return [total, op.source.unsigned(total) < op.source.unsigned(a)]


def extended_product(*, is_signed: bool) -> Row:
    def compute(op: Scalar, a: Array, b: Array) -> list[Array]:
        a, b = np.broadcast_arrays(*map(op.source.signed if is_signed else op.source.unsigned, (a, b)))
        product = _exactly(a).astype(object) * _exactly(b).astype(object)
        return [(half % 2**64).astype(np.uint64).reshape(a.shape) for half in (product, product >> op.source.width)]

    return Row(compute)


# Floats.


def floating(apply: Callable[..., Array]) -> Row:
    return Row(lambda op, *operands: apply(*operands))


def maximum(a: Array, b: Array) -> Array:
    """NaN if either is. Unlike NumPy's, it counts -0 as less than 0."""
    return np.where(a == b, np.where(np.signbit(a), b, a), np.maximum(a, b))


def minimum(a: Array, b: Array) -> Array:
    return -maximum(-a, -b)


def ignoring_nan(apply: OnArrays) -> Row:
    return floating(lambda a, b: np.where(np.isnan(a), b, np.where(np.isnan(b), a, apply(a, b))))


# Comparing and choosing.

ORDERS: dict[str, OnArrays] = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}


def cmpi(op: Scalar, a: Array, b: Array) -> Any:
    read = op.source.unsigned if op.predicate.startswith("u") else op.source.signed
    return ORDERS[op.predicate[-2:]](read(a), read(b))


def cmpf(op: Scalar, a: Array, b: Array) -> Any:
    """Two floats are unordered if either is NaN. A predicate with `u` is then true, and one with `o` false."""
    predicate, unordered = op.predicate, np.isnan(a) | np.isnan(b)
    if predicate in ("false", "true"):
        return np.full(unordered.shape, predicate == "true")
    if predicate in ("ord", "uno"):
        return unordered if predicate == "uno" else ~unordered
    in_order = ORDERS[predicate[1:]](a, b)
    return in_order | unordered if predicate.startswith("u") else in_order & ~unordered


def select(op: Scalar, condition: Contents, a: Contents, b: Contents) -> Contents:
    chosen_is_defined = np.where(condition.values, a.defined, b.defined)
    return Contents(np.where(condition.values, a.values, b.values), condition.defined & chosen_is_defined)


@runs(SelectOp, lanewise=True)
def select_any(machine: Machine, op: SelectOp) -> Datum | list[Datum]:
    """One condition chooses between whole arrays, which may differ in size, or be memrefs."""
    condition, *choices = op.operands
    if isinstance(op.result.type, ShapedType) and not isinstance(condition.type, ShapedType):
        machine.has_branched = True
        return machine.values[choices[0 if machine.number(condition) else 1]]
    return scalar(machine, op)


# Conversions.


def from_signed(op: Scalar, a: Array) -> Any:
    return op.source.signed(a)


def from_unsigned(op: Scalar, a: Array) -> Contents:
    return Contents(op.source.unsigned(a), op.source.signed(a) >= 0 if "nneg" in op.flags else ALL)


def trunci(op: Scalar, a: Array) -> Contents:
    return _unless_wrapped(op, a, lambda read: _exactly(read(a)))


def to_integer(*, is_signed: bool) -> Row:
    """A float that the integer cannot hold gives poison."""

    def compute(op: Scalar, a: Array) -> Contents:
        whole, low = np.trunc(a.astype(np.float64)), float(op.target.lowest if is_signed else 0)
        fits = (low <= whole) & (whole < low + 2.0**op.target.width)
        return Contents(np.where(fits, whole, 0).astype(np.int64 if is_signed else np.uint64), fits)

    return Row(compute)


def bitcast(op: Scalar, a: Array) -> Array:
    source, target = op.declared
    return target.from_bits(source.to_bits(a))


ROWS |= {
    "arith.addi": wrapping(operator.add),
    "arith.subi": wrapping(operator.sub),
    "arith.muli": wrapping(operator.mul),
    "arith.addui_extended": Row(addui_extended),
    "arith.mulsi_extended": extended_product(is_signed=True),
    "arith.mului_extended": extended_product(is_signed=False),
    "arith.divsi": division(_toward_zero, is_signed=True),
    "arith.divui": division(operator.floordiv, is_signed=False),
    "arith.floordivsi": division(operator.floordiv, is_signed=True),
    "arith.ceildivsi": division(_upward, is_signed=True),
    "arith.ceildivui": division(_upward, is_signed=False),
    "arith.remsi": signed(np.fmod)._replace(divides=True),
    "arith.remui": division(operator.mod, is_signed=False),
    "arith.andi": signed(operator.and_),
    "arith.ori": signed(operator.or_),
    "arith.xori": signed(operator.xor),
    "arith.shli": Row(shli),
    "arith.shrsi": shift_right(is_signed=True),
    "arith.shrui": shift_right(is_signed=False),
    "arith.maxsi": signed(np.maximum),
    "arith.minsi": signed(np.minimum),
    "arith.maxui": unsigned(np.maximum),
    "arith.minui": unsigned(np.minimum),
    "arith.negf": floating(operator.neg),
    "arith.addf": floating(operator.add),
    "arith.subf": floating(operator.sub),
    "arith.mulf": floating(operator.mul),
    "arith.divf": floating(operator.truediv),
    "arith.remf": floating(np.fmod),
    "arith.maximumf": floating(maximum),
    "arith.minimumf": floating(minimum),
    "arith.maxnumf": ignoring_nan(maximum),
    "arith.minnumf": ignoring_nan(minimum),
    "arith.cmpi": Row(cmpi),
    "arith.cmpf": Row(cmpf),
    "arith.select": Row(select, selects=True),
    **dict.fromkeys(("arith.extsi", "arith.index_cast", "arith.sitofp"), Row(from_signed)),
    **dict.fromkeys(("arith.extui", "arith.index_castui", "arith.uitofp"), Row(from_unsigned)),
    "arith.trunci": Row(trunci),
    **dict.fromkeys(("arith.extf", "arith.truncf", "arith.convertf"), floating(lambda a: a)),
    "arith.fptosi": to_integer(is_signed=True),
    "arith.fptoui": to_integer(is_signed=False),
    "arith.bitcast": Row(bitcast),
}
