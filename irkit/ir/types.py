"""Types. A type is the set of run-time values that it admits, and each `?` makes that set larger."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from typing import Any, Final, Self, cast


class Dynamic(Enum):
    """The `?` of a type: a number that is known only at run time. Arithmetic on it stays unknown."""

    DYNAMIC = "?"

    def __add__(self, other: Dim) -> Dim:
        return self

    def __mul__(self, other: Dim) -> Dim:
        return 0 if other == 0 else self

    def __repr__(self) -> str:
        return "?"

    __radd__, __rmul__, __str__ = __add__, __mul__, __repr__


DYNAMIC: Final = Dynamic.DYNAMIC
Dim = int | Dynamic
Shape = tuple[Dim, ...]


def commas(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


class Spelled:
    """A frozen value that prints as its MLIR text."""

    def spell(self) -> str:
        raise NotImplementedError

    @cached_property
    def text(self) -> str:
        return self.spell()

    def __repr__(self) -> str:
        return self.text


class Type(Spelled):
    description = "any type"  # How the verifier asks for one.


@dataclass(frozen=True, repr=False)
class IntegerType(Type):
    """Bits with no sign of their own, unless it says otherwise: each op decides how to read them."""

    width: int
    signedness: str = ""  # "s", "u", or "" for signless.

    def spell(self) -> str:
        return f"{self.signedness}i{self.width}"


@dataclass(frozen=True, repr=False)
class FloatType(Type):
    """The name tells apart formats of one width, such as f16 and bf16."""

    name: str
    width: int

    def spell(self) -> str:
        return self.name


@dataclass(frozen=True, repr=False)
class IndexType(Type):
    """The integer type of sizes, offsets and indices."""

    description = "index"

    def spell(self) -> str:
        return "index"


i1, i8, i16, i32, i64 = (IntegerType(width) for width in (1, 8, 16, 32, 64))
f16, bf16, f32, f64 = FloatType("f16", 16), FloatType("bf16", 16), FloatType("f32", 32), FloatType("f64", 64)
index = IndexType()


def bit_width(type: Type) -> int:
    """Of an integer or a float. irkit takes an index to have 64 bits, as on most machines."""
    return type.width if isinstance(type, IntegerType | FloatType) else 64


@dataclass(frozen=True, repr=False)
class FunctionType(Type):
    """What a function takes, and what it returns."""

    inputs: tuple[Type, ...]
    results: tuple[Type, ...]

    def spell(self) -> str:
        bare = len(self.results) == 1 and not isinstance(self.results[0], FunctionType)
        return f"({commas(self.inputs)}) -> " + (commas(self.results) if bare else f"({commas(self.results)})")


@dataclass(frozen=True, repr=False)
class OpaqueType(Type):
    """A type that irkit does not look inside, kept as its text."""

    spelling: str

    def spell(self) -> str:
        return self.spelling


class ShapedType(Type):
    """A tensor or a memref."""

    description = "shaped of any type values"
    element_type: Type

    def with_element_type(self, element_type: Type) -> Self:
        return cast(Self, replace(cast(Any, self), element_type=element_type))


class RankedType(ShapedType):
    """A tensor or a memref whose number of dimensions is known."""

    shape: Shape

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def has_static_shape(self) -> bool:
        return DYNAMIC not in self.shape

    def with_shape(self, shape: Iterable[Dim]) -> Self:
        """The same type with other sizes: its element type, encoding, layout and memory space survive."""
        return cast(Self, replace(cast(Any, self), shape=tuple(shape)))


class TensorType(ShapedType):
    """An array as a value: it has no address and never changes."""

    description = "tensor of any type values"


class BaseMemRefType(ShapedType):
    """An array as a place: a view of a buffer that can be read and written."""

    description = "ranked or unranked memref of any type values"
    memory_space: int | Spelled | None


def _shaped(keyword: str, shape: Iterable[object], element_type: Type, *extras: object) -> str:
    sizes = "".join(f"{size}x" for size in shape)
    return f"{keyword}<{sizes}{commas(part for part in (element_type, *extras) if part is not None)}>"


@dataclass(frozen=True, repr=False)
class RankedTensorType(RankedType, TensorType):
    """`tensor<2x?xf32>`. An encoding is a note on how it is stored, which irkit only carries along."""

    description = "ranked tensor of any type values"
    shape: Shape
    element_type: Type
    encoding: Spelled | None = None

    def spell(self) -> str:
        return _shaped("tensor", self.shape, self.element_type, self.encoding)


@dataclass(frozen=True, repr=False)
class UnrankedTensorType(TensorType):
    """`tensor<*xf32>`: any shape, of any rank."""

    element_type: Type

    def spell(self) -> str:
        return _shaped("tensor", "*", self.element_type)


@dataclass(frozen=True, repr=False)
class StridedLayout(Spelled):
    """Element `[i, j]` lives at `offset + i * strides[0] + j * strides[1]` in the buffer."""

    strides: Shape
    offset: Dim = 0

    def spell(self) -> str:
        return f"strided<[{commas(self.strides)}]" + (f", offset: {self.offset}>" if self.offset != 0 else ">")


def row_major_strides(shape: Shape) -> Shape:
    """The strides of a buffer with no gaps: each is the product of the sizes to its right."""
    strides: list[Dim] = []
    step: Dim = 1
    for size in reversed(shape):
        strides.append(step)
        step = step * size if size != 0 else DYNAMIC  # MLIR claims nothing about an empty buffer.
    return tuple(reversed(strides))


@dataclass(frozen=True, repr=False)
class MemRefType(RankedType, BaseMemRefType):
    """`memref<2x?xf32, strided<[8, 1]>>`: a shape, and where each element is in the buffer."""

    description = "memref of any type values"
    shape: Shape
    element_type: Type
    layout: Spelled | None = None  # None is the identity layout: row-major, at offset 0.
    memory_space: int | Spelled | None = None

    @cached_property
    def strided(self) -> StridedLayout | None:
        """The layout as strides and an offset, or None for an affine map that is not of that form."""
        if self.layout is None:
            return StridedLayout(row_major_strides(self.shape))
        return self.layout if isinstance(self.layout, StridedLayout) else getattr(self.layout, "strided", None)

    @property
    def strides(self) -> Shape:
        return self.strided.strides if self.strided else (DYNAMIC,) * self.rank

    @property
    def offset(self) -> Dim:
        return self.strided.offset if self.strided else DYNAMIC

    def spell(self) -> str:
        return _shaped("memref", self.shape, self.element_type, self.layout, self.memory_space)


@dataclass(frozen=True, repr=False)
class UnrankedMemRefType(BaseMemRefType):
    """`memref<*xf32>`: any shape and any layout."""

    element_type: Type
    memory_space: int | Spelled | None = None

    def spell(self) -> str:
        return _shaped("memref", "*", self.element_type, self.memory_space)
