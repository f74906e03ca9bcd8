"""Reading types."""

import re
from collections.abc import Callable
from dataclasses import replace

from irkit.ir import types
from irkit.ir.affine import AffineMap
from irkit.ir.attributes import BARE_NAME, Attribute, OpaqueAttr, format_attribute
from irkit.ir.limits import MAX_RANK
from irkit.ir.syntax.scanner import Scanner
from irkit.ir.types import BaseMemRefType, Dim, FunctionType, Shape, ShapedType, Spelled, Type

WHOLE_TYPE = re.compile(r"\w++(?:<[^<>!#]*+(?:<[^<>!#]*+>[^<>!#]*+)*+>|(?![<$.]))")
SCALAR = re.compile(r"([su]?)i([0-9]{1,7})|f(16|32|64|80|128)|bf(16)|tf(32)|f([468])E\dM\d[A-Z0-9]*")
SIZE = re.compile(r"[0-9]+")


class TypeParser(Scanner):
    # Types and attributes contain each other; `AttributeParser` supplies this half.
    attribute: Callable[[], Attribute]
    alias_or_dialect_item: Callable[[], Attribute]
    opaque_body: Callable[[], str]

    def type(self) -> Type:
        return self.remembered(WHOLE_TYPE, self._type)

    def types(self) -> list[Type]:
        return self.separated(self.type)

    def colon_type(self) -> Type:
        self.expect(":")
        return self.type()

    def function_type(self) -> FunctionType:
        inputs = self.bracketed("(", self.type)
        self.expect("->")
        return FunctionType(tuple(inputs), tuple(self.result_types()))

    def result_types(self) -> list[Type]:
        return self.bracketed("(", self.type) if self.at("(") else [self.type()]

    def _type(self) -> Type:
        start = self.position
        if self.at("("):
            return self.function_type()
        if self.at("!"):
            type = self.alias_or_dialect_item()
            assert isinstance(type, Type)
            return type
        word = self.require(BARE_NAME, "a type, such as f32 or tensor<2x?xf32>")
        if word in ("tensor", "memref"):
            self.expect("<")
            shaped = self._tensor() if word == "tensor" else self._memref()
            self.expect(">")
            return shaped
        if word in ("vector", "complex", "tuple") and self.at("<"):
            return types.OpaqueType(word + self.opaque_body())
        if word in ("index", "none"):
            return types.index if word == "index" else types.OpaqueType(word)
        if not (scalar := SCALAR.fullmatch(word)):
            raise self.error(f"expected a type, such as f32 or tensor<2x?xf32>, but found '{word}'", start)
        width = int(scalar[scalar.lastindex or 0])
        return types.IntegerType(width, scalar[1]) if scalar[2] else types.FloatType(word, width)

    def _shape(self) -> Shape | None:
        if self.take("*"):
            self.expect("x")
            return None
        shape: list[Dim] = []
        while self.at(tuple("?0123456789-")):
            if len(shape) == MAX_RANK:
                raise self.error(f"more than {MAX_RANK} dimensions, irkit's limit")
            shape.append(types.DYNAMIC if self.take("?") else self.integer(SIZE, "a size: 0 or more, or '?'"))
            if not self.take("x"):
                raise self.expected("'x' in dimension list")
        return tuple(shape)

    def _tensor(self) -> ShapedType:
        shape, start = self._shape(), self.position
        element_type = self.type()
        if isinstance(element_type, ShapedType | FunctionType):
            raise self.error("invalid tensor element type", start)
        if shape is not None:
            return types.RankedTensorType(shape, element_type, _frozen(self.attribute()) if self.take(",") else None)
        if self.take(","):
            raise self.error("cannot apply encoding to unranked tensor")
        return types.UnrankedTensorType(element_type)

    def _memref(self) -> BaseMemRefType:
        shape, start = self._shape(), self.position
        element_type = self.type()
        if isinstance(element_type, types.TensorType | FunctionType):
            raise self.error("invalid memref element type", start)
        type = types.UnrankedMemRefType(element_type) if shape is None else types.MemRefType(shape, element_type)
        while self.take(","):
            start, attribute = self.position, self.attribute()
            if not isinstance(attribute, types.StridedLayout | AffineMap):
                if type.memory_space is not None:
                    raise self.error("multiple memory spaces specified in memref type", start)
                type = replace(type, memory_space=as_memory_space(attribute))
            elif not isinstance(type, types.MemRefType):
                raise self.error("cannot have affine map for unranked memref type", start)
            elif type.memory_space is not None:
                raise self.error("expected memory space to be last in memref type", start)
            elif isinstance(attribute, types.StridedLayout) and len(attribute.strides) != type.rank:
                raise self.error("expected the number of strides to match the rank", start)
            elif isinstance(attribute, AffineMap) and attribute.dims != type.rank:
                raise self.error(
                    f"memref layout mismatch between rank and affine map: {type.rank} != {attribute.dims}", start
                )
            elif attribute != AffineMap.projection(type.rank, range(type.rank)):
                type = replace(type, layout=attribute)
        return type


def as_memory_space(attribute: Attribute) -> int | Spelled | None:
    """Space 0 is the default, which a type leaves out."""
    return (int(attribute) or None) if isinstance(attribute, int) else _frozen(attribute)


def _frozen(attribute: Attribute) -> Spelled:
    return attribute if isinstance(attribute, Spelled) else OpaqueAttr(format_attribute(attribute))
