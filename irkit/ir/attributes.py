"""Attributes: the constants attached to ops. Where Python has the right kind of value, irkit uses it.

`bool` is a boolean, `int` an i64, `str` a string, `tuple` an array and `dict` a dictionary. A type is an attribute too.
"""

import re
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from math import copysign, frexp, inf, isfinite, ldexp
from typing import Any, Self

from irkit.ir.types import DYNAMIC, FloatType, Shape, Spelled, Type, bf16, bit_width, commas, f16, f32, f64, i1

Attribute = bool | int | str | tuple[Any, ...] | dict[str, Any] | Spelled
BARE_NAME = re.compile(r"[A-Za-z_][\w$.]*", re.ASCII)
FLOAT_FORMATS = {f16: ">e", bf16: ">f", f32: ">f", f64: ">d"}  # A bf16 is the top half of an f32.
INTEGER_CODES = {8: "B", 16: "H", 32: "I", 64: "Q"}
MAX_LISTED = 100  # Like MLIR, irkit prints a longer constant in hex.
DYNAMIC_AS_INT = -(2**63)  # How `?` is written inside an `array<i64: ...>`.


@dataclass(frozen=True, repr=False)
class IntegerAttr(Spelled):
    """An integer of any type but i64."""

    value: int
    type: Type

    def spell(self) -> str:
        return format_attribute(bool(self.value)) if self.type == i1 else f"{self.value} : {self.type}"


@dataclass(frozen=True, repr=False)
class FloatAttr(Spelled):
    """Kept as bits, so that `0.0` and `-0.0` differ and a NaN equals itself."""

    bits: int
    type: FloatType

    @classmethod
    def nearest(cls, value: float, type: FloatType) -> Self:
        try:
            if type == bf16 and isfinite(value):  # To 8 bits at once: by way of an f32 it would be rounded twice.
                gap = ldexp(1, max(frexp(value)[1] - 8, -133))
                value = copysign(round(value / gap) * gap, value)
            bits = int.from_bytes(struct.pack(FLOAT_FORMATS[type], value))
        except OverflowError:
            return cls.nearest(copysign(inf, value), type)
        return cls(bits >> 16 if type == bf16 else bits, type)

    @property
    def value(self) -> float:
        data = (self.bits << 16).to_bytes(4) if self.type == bf16 else self.bits.to_bytes(self.type.width // 8)
        return float(*struct.unpack(FLOAT_FORMATS[self.type], data))

    def spell(self) -> str:
        from irkit.ir.syntax.floats import decimal_digits  # Few programs need it, and it is slow to import.

        def reads_back(number: float) -> bool:
            return FloatAttr.nearest(number, self.type) == self

        digits = isfinite(self.value) and decimal_digits(self.value, 17 if self.type == f64 else 9, reads_back)
        return f"{digits or f'0x{self.bits:0{self.type.width // 4}X}'} : {self.type}"


@dataclass(frozen=True, repr=False)
class DenseArrayAttr(Spelled):
    """A list of integers, such as the static sizes of a slice."""

    type: Type
    values: Shape

    def spell(self) -> str:
        values = commas(DYNAMIC_AS_INT if value is DYNAMIC else value for value in self.values)
        return f"array<{self.type}: {values}>" if values else f"array<{self.type}>"


@dataclass(frozen=True, repr=False)
class ElementsAttr(Spelled):
    """`dense<[1, 2]> : tensor<2xi8>`. The elements are in row-major order. If all are equal, one stands for all."""

    type: Type
    shape: tuple[int, ...]
    element_type: Type
    bits: tuple[int, ...] = ()

    @property
    def literal(self) -> str:
        element, width = self.element_type, bit_width(self.element_type)
        if len(self.bits) > MAX_LISTED and width in INTEGER_CODES:
            return quote("0x" + struct.pack(f"<{len(self.bits)}{INTEGER_CODES[width]}", *self.bits).hex().upper())
        items = [from_bits(bits, element).text.partition(" : ")[0] for bits in self.bits]
        for size in reversed(self.shape) if len(items) > 1 else ():
            items = [f"[{commas(items[start : start + size])}]" for start in range(0, len(items), size)]
        return "".join(items)

    def spell(self) -> str:
        return f"dense<{self.literal}> : {self.type}"


@dataclass(frozen=True, repr=False)
class SparseElementsAttr(Spelled):
    """A tensor that has `values` at `indices`, and 0 everywhere else."""

    type: Type
    indices: tuple[tuple[int, ...], ...]
    values: ElementsAttr

    def spell(self) -> str:
        literal = f"{[list(at) for at in self.indices]}, {self.values.literal}" if self.indices else ""
        return f"sparse<{literal}> : {self.type}"


def from_bits(bits: int, type: Type) -> FloatAttr | IntegerAttr:
    if isinstance(type, FloatType):
        return FloatAttr(bits, type)
    width = bit_width(type)
    is_negative = width > 1 and bits >> (width - 1) and not type.text.startswith("u")  # The top bit is the sign.
    return IntegerAttr(bits - (1 << width) if is_negative else bits, type)


@dataclass(frozen=True, repr=False)
class SymbolRefAttr(Spelled):
    """The name of a function, as a call gives it."""

    name: str

    def spell(self) -> str:
        return f"@{name_or_string(self.name)}"


@dataclass(frozen=True, repr=False)
class OpaqueAttr(Spelled):
    """An attribute that irkit does not look inside, kept as its text."""

    spelling: str
    type: Type | None = None

    def spell(self) -> str:
        return self.spelling if self.type is None else f"{self.spelling} : {self.type}"


UNIT = OpaqueAttr("unit")  # An attribute whose presence is all that it says.


def quote(text: str) -> str:
    data = text.encode(errors="surrogateescape").replace(b"\\", b"\\\\")
    return '"' + re.sub(rb"[^ !#-~]", lambda byte: b"\\%02X" % byte[0][0], data).decode() + '"'


def name_or_string(name: str) -> str:
    return name if BARE_NAME.fullmatch(name) else quote(name)


def format_attribute(attribute: Attribute) -> str:
    match attribute:
        case bool():
            return "true" if attribute else "false"
        case int():
            return f"{attribute} : i64"
        case str():
            return quote(attribute)
        case tuple():  # Inside an array, MLIR leaves out the default type of an integer.
            return f"[{commas(item if type(item) is int else format_attribute(item) for item in attribute)}]"
        case dict():
            return format_dictionary(attribute)
    return attribute.text


def format_dictionary(entries: Mapping[str, Attribute]) -> str:
    spelled = (
        name_or_string(key) + ("" if entries[key] is UNIT else f" = {format_attribute(entries[key])}")
        for key in sorted(entries)
    )
    return f"{{{commas(spelled)}}}"
