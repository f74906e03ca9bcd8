"""MLIR's element types as NumPy's, and the conversions between them."""

from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from irkit.ir import FloatType, IntegerType, Type, bf16, f16, f32, f64, i1, index
from irkit.judge.geometry import CannotRun

Array = NDArray[Any]
DTYPES: dict[Type, Any] = {
    f16: np.float16,
    bf16: ml_dtypes.bfloat16,
    f32: np.float32,
    f64: np.float64,
    index: np.int64,
    i1: np.bool_,
    **{
        IntegerType(width, sign): np.dtype(f"{'u' if sign == 'u' else 'i'}{width // 8}").type
        for width in (8, 16, 32, 64)
        for sign in ("", "s", "u")
    },
}


def dtype_of(type: Type) -> Any:
    if type not in DTYPES:
        raise CannotRun(f"irkit cannot compute with values of type {type}")
    return DTYPES[type]


def convert(values: Array, source: Type, target: Type, unsigned: bool) -> tuple[Array, Array | bool]:
    """The values as `target`, and which of them are defined: a float that an integer cannot hold gives poison."""
    if source == target:
        return values, True
    fits: Array | bool = True
    if source == i1:
        values = values.astype(np.int8) * (1 if unsigned else -1)  # Read as signed, the one bit is the sign.
    elif isinstance(source, IntegerType) and unsigned:
        values = values.view(f"u{values.itemsize}")
    elif isinstance(source, FloatType) and isinstance(target, IntegerType):
        whole, low = np.trunc(values.astype(np.float64)), 0 if unsigned else -(2.0 ** (target.width - 1))
        fits = (low <= whole) & (whole < low + 2.0**target.width)
        values = np.where(fits, whole, 0).astype(np.uint64 if unsigned else np.int64)
    return np.asarray(values & 1 if target == i1 else values).astype(dtype_of(target)), fits


def same_bits(a: Array, b: Array) -> Array:
    """Equality that tells -0.0 from 0.0, and counts any NaN as any other."""
    bits = f"u{a.itemsize}"
    return np.asarray((a.view(bits) == b.view(bits)) | ((a != a) & (b != b)))
