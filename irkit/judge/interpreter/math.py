"""The math dialect. A float is computed in 64 bits, and then rounded to its type."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from irkit.judge.elements import Array
from irkit.judge.interpreter.arith import floating
from irkit.judge.interpreter.machine import undefined
from irkit.judge.interpreter.scalars import ROWS, Row, Scalar


def approximate(apply: Callable[..., Any]) -> Row:
    return Row(lambda op, *operands: apply(*(a.astype(np.float64) for a in operands)), is_approximate=True)


def _each(apply: Callable[..., Any], dtype: type) -> Callable[..., Array]:
    """For what NumPy lacks."""
    return lambda *operands: np.asarray(np.frompyfunc(apply, len(operands), 1)(*operands), dtype)


def _round_away(a: Array) -> Array:
    """A tie goes away from 0."""
    whole = np.trunc(a)
    return np.where(abs(a - whole) >= 0.5, whole + np.sign(a), whole)


def _fma_exactly(a: float, b: float, c: float) -> float:
    if not (math.isfinite(a) and math.isfinite(b) and a and b):
        return a * b + c
    if not math.isfinite(c):
        return c
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    try:
        return float(exact)
    except OverflowError:
        return math.inf if exact > 0 else -math.inf


def fma(op: Scalar, a: Array, b: Array, c: Array) -> Array:
    """`a * b + c`, rounded once."""
    _, target = op.declared
    if target.width == 64:
        return _each(_fma_exactly, np.float64)(a, b, c)
    # The product is exact in 64 bits. An inexact sum takes its odd neighbour, which cannot then be taken for a tie.
    product, c = a.astype(np.float64) * b, c.astype(np.float64)
    total = product + c
    lost = (product - (total - (total - product))) + (c - (total - product))
    needs_nudge = (abs(lost) > 0) & (total.view(np.int64) % 2 == 0)
    return np.where(needs_nudge, np.nextafter(total, np.copysign(np.inf, lost)), total)


def isnormal(op: Scalar, a: Array) -> Any:
    source, _ = op.declared
    return np.isfinite(a) & (abs(a) >= np.finfo(source.dtype).smallest_normal)


def _integer_power(base: int, exponent: int) -> int:
    if exponent >= 0:
        return pow(base, exponent, 2**64)
    if base == 0:
        raise undefined("0 to a negative power is a division by 0")
    return pow(base, -exponent, 2**64) if abs(base) == 1 else 0


def ipowi(op: Scalar, a: Array, b: Array) -> Array:
    return _each(_integer_power, np.uint64)(op.source.signed(a), op.source.signed(b))


def fpowi(op: Scalar, a: Array, b: Array) -> Array:
    exponent = -b.astype(np.int8) if b.dtype == np.bool_ else b
    size = abs(a.astype(np.float64)) ** exponent.astype(np.float64)
    return np.where(exponent % 2 == 1, np.copysign(size, a), size)


def ctlz(op: Scalar, a: Array) -> Any:
    return op.source.width - _each(int.bit_length, np.int64)(op.source.unsigned(a))


def cttz(op: Scalar, a: Array) -> Array:
    bits = op.source.unsigned(a)
    return np.where(bits == 0, op.source.width, np.bitwise_count(~bits & (bits - 1)))


SAME_NAME_IN_NUMPY = (
    "acos acosh asin asinh atan atan2 atanh cbrt cos cosh exp exp2 expm1 log log10 log1p log2 sin sinh tan tanh"
)

ROWS |= {
    **{f"math.{name}": approximate(getattr(np, name)) for name in SAME_NAME_IN_NUMPY.split()},
    "math.erf": approximate(_each(math.erf, np.float64)),
    "math.erfc": approximate(_each(math.erfc, np.float64)),
    "math.powf": approximate(np.float_power),
    "math.fpowi": Row(fpowi, is_approximate=True),
    "math.rsqrt": approximate(lambda a: 1 / np.sqrt(a)),
    "math.sincos": approximate(lambda a: [np.sin(a), np.cos(a)]),
    "math.sqrt": floating(np.sqrt),
    "math.fma": Row(fma),
    "math.absf": floating(np.abs),
    "math.copysign": floating(np.copysign),
    "math.ceil": floating(np.ceil),
    "math.floor": floating(np.floor),
    "math.trunc": floating(np.trunc),
    "math.round": floating(_round_away),
    "math.roundeven": floating(np.rint),
    "math.isfinite": floating(np.isfinite),
    "math.isinf": floating(np.isinf),
    "math.isnan": floating(np.isnan),
    "math.isnormal": Row(isnormal),
    "math.absi": Row(lambda op, a: abs(op.source.signed(a))),
    "math.ipowi": Row(ipowi),
    "math.ctlz": Row(ctlz),
    "math.cttz": Row(cttz),
    "math.ctpop": Row(lambda op, a: np.bitwise_count(op.source.unsigned(a))),
}
