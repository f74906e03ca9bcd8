"""How NumPy holds the elements of each type, and how a number is made to fit one."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from irkit.ir import IntegerType, ShapedType, Type, bf16, f16, f32, f64, index
from irkit.judge.errors import CannotRun

Array = Any  # One of NumPy's arrays, or one of its scalars.


@dataclass(frozen=True, eq=False)
class IntegerFormat:
    """Integers of `width` bits, in the smallest NumPy type that holds them. Those of one bit are booleans."""

    width: int
    dtype: np.dtype[Any]

    @property
    def lowest(self) -> int:
        return -(1 << self.width - 1)

    def signed(self, values: Array) -> Array:
        if self.width == 1:
            return -values.astype(np.int8)  # The one bit is the sign.
        return values if self.dtype.kind == "i" else self._extend(values.view(f"i{self.dtype.itemsize}"))

    def unsigned(self, values: Array) -> Array:
        return self._extend(values.view(f"u{self.dtype.itemsize}"))

    def fit(self, values: Array) -> Array:
        """Keep the low bits."""
        if self.width == 1:
            return values if values.dtype == self.dtype else (values & 1).astype(self.dtype)
        return self._extend(values.astype(self.dtype, copy=False))

    def _extend(self, values: Array) -> Array:
        """Fill the spare bits of NumPy's type: with the sign if that type has one, or else with zeros."""
        spare = 8 * self.dtype.itemsize - self.width
        return values << spare >> spare if spare else values

    to_bits, from_bits = unsigned, fit


@dataclass(frozen=True, eq=False)
class FloatFormat:
    """Floats with `precision` significant bits. NumPy has no bf16, so it is an f32 whose low half is zero."""

    width: int
    dtype: np.dtype[Any]
    precision: int

    @property
    def spare_bits(self) -> int:
        return 8 * self.dtype.itemsize - self.width

    @property
    def epsilon(self) -> float:
        """The gap between 1 and the next float."""
        return 2.0 ** (1 - self.precision)

    def fit(self, values: Array) -> Array:
        """Round to the nearest float, and a tie to the even one."""
        if self.spare_bits:
            values = values if values.dtype == self.dtype else values.astype(np.float64)
            exponent = np.maximum(np.frexp(values)[1], np.finfo(self.dtype).minexp + 1) - self.precision
            values = np.ldexp(np.rint(np.ldexp(values, -exponent)), exponent)
        return values.astype(self.dtype, copy=False)

    def to_bits(self, values: Array) -> Array:
        return values.astype(self.dtype, copy=False).view(f"u{self.dtype.itemsize}") >> self.spare_bits

    def from_bits(self, bits: Array) -> Array:
        return (bits.astype(f"u{self.dtype.itemsize}") << self.spare_bits).view(self.dtype)


Format = IntegerFormat | FloatFormat
INDEX = IntegerFormat(64, np.dtype(np.int64))
DOUBLE = FloatFormat(64, np.dtype(np.float64), precision=53)
_FORMATS: dict[Type, Format] = {
    index: INDEX,
    f16: FloatFormat(16, np.dtype(np.float16), precision=11),
    bf16: FloatFormat(16, np.dtype(np.float32), precision=8),
    f32: FloatFormat(32, np.dtype(np.float32), precision=24),
    f64: DOUBLE,
}


@cache
def format_of(type: Type) -> Format:
    """The format of a scalar type, or of the elements of a tensor or memref."""
    if isinstance(type, ShapedType) and not isinstance(type.element_type, ShapedType):
        return format_of(type.element_type)
    if isinstance(type, IntegerType) and 1 <= type.width <= 64:
        size = next(size for size in (1, 2, 4, 8) if type.width <= 8 * size)
        kind = "b" if type.width == 1 else "u" if type.signedness == "u" else "i"
        return IntegerFormat(type.width, np.dtype(f"{kind}{size}"))
    if type not in _FORMATS:
        raise CannotRun(f"irkit cannot compute with values of type {type}")
    return _FORMATS[type]


def same_bits(a: Array, b: Array) -> Array:
    """Equality that tells -0.0 from 0.0, and counts any NaN as any other."""
    bits = f"u{a.itemsize}"
    return np.asarray((a.view(bits) == b.view(bits)) | ((a != a) & (b != b)))
