"""The bufferization dialect: where a tensor's buffer is to come from, and the bridge between the two."""

from typing import Self

from irkit.dialects.common import BlankTensorOp
from irkit.ir.attributes import UNIT, Attribute, DenseArrayAttr
from irkit.ir.core import SEGMENTS, Effect, Operation, Value
from irkit.ir.interfaces import DestinationStyleOp
from irkit.ir.operands import Operand, Operands
from irkit.ir.rules import Rules
from irkit.ir.shapes import compatible_shapes
from irkit.ir.syntax.parser import Parser
from irkit.ir.syntax.printer import Printer, signature
from irkit.ir.types import BaseMemRefType, IndexType, RankedTensorType, RankedType, ShapedType, TensorType, i32

FLAGS = ("restrict", "writable")


class AllocTensorOp(BlankTensorOp):
    """A tensor with undefined contents that will get a buffer of its own."""

    name = "bufferization.alloc_tensor"
    inherent = ("memory_space", SEGMENTS)
    result_kinds = (RankedTensorType,)
    effects = Effect.ALLOCATE
    has_effects = True
    size = Operands(0, IndexType)

    def generic_attributes(self) -> dict[str, Attribute]:
        return self.attributes | {SEGMENTS: DenseArrayAttr(i32, (len(self.operands), 0, 0))}

    def adopt_generic(self) -> bool:
        """irkit does not model the `copy` and `size_hint` operands."""
        return self.generic_attributes() == self.generic_attributes() | self.attributes and super().adopt_generic()


class MaterializeInDestinationOp(DestinationStyleOp):
    """The value of `source`, with the promise that it will live in the buffer of `dest`."""

    name = "bufferization.materialize_in_destination"
    inherent = FLAGS
    result_kinds = None
    source = Operand(0, TensorType)
    dest = Operand(1, ShapedType)
    init_numbers = (1,)

    def __init__(self, source: Value, dest: Value) -> None:
        super().__init__([source, dest], [dest.type])

    @property
    def effects(self) -> Effect:
        return Effect.NONE if self.results else Effect.WRITE

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        source = parser.name()
        parser.keyword("in")
        flags = {flag: UNIT for flag in FLAGS if parser.take_keyword(flag)}
        dest, attributes = parser.name(), parser.dictionary()
        parser.expect(":")
        type = parser.function_type()
        return cls.create(parser.resolve_all([source, dest], type.inputs), type.results, attributes | flags)

    def print(self, printer: Printer) -> str:
        dest = " ".join([*(flag for flag in FLAGS if flag in self.attributes), printer.name(self.dest)])
        return f" {printer.name(self.source)} in {dest}{printer.attributes(self, *FLAGS)} : {signature(self)}"

    def verify(self, rules: Rules) -> None:
        source, dest = self.source.type, self.dest.type
        if source.element_type != dest.element_type:
            raise self.op_error("failed to verify that all of {source, dest} have same element type")
        if isinstance(dest, TensorType):
            if len(self.results) != 1:
                raise self.op_error("tensor 'dest' implies exactly one tensor result")
            if self.result.type != dest:
                raise self.op_error("result and 'dest' types must match")
            if "restrict" in self.attributes:
                raise self.op_error("'restrict' is valid only for memref destinations")
        elif self.results:
            raise self.op_error("memref 'dest' implies zero results")
        if ("writable" in self.attributes) == isinstance(dest, TensorType):
            raise self.op_error("'writable' must be specified if and only if the destination is of memref type")
        if isinstance(source, RankedType) != isinstance(dest, RankedType):
            raise self.op_error("source/destination shapes are incompatible")
        if isinstance(source, RankedType) and isinstance(dest, RankedType) and source.rank != dest.rank:
            raise self.op_error("rank mismatch between source and destination shape")
        if not compatible_shapes(source, dest):
            raise self.op_error("source/destination shapes are incompatible")


class BridgeOp(Operation):
    """Between a tensor and a buffer with the same elements. Its attributes are keywords."""

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        source, flags = parser.name(), {flag: UNIT for flag in cls.inherent if parser.take_keyword(flag)}
        attributes, (source_type, type) = parser.dictionary() | flags, parser.conversion()
        return cls([parser.resolve(source, source_type)], [type], attributes)

    def print(self, printer: Printer) -> str:
        words = " ".join([printer.list(self.operands), *(flag for flag in self.inherent if flag in self.attributes)])
        return f" {words}{printer.attributes(self, *self.inherent)} : {self.operands[0].type} to {self.result.type}"

    def verify(self, rules: Rules) -> None:
        a, b = self.operands[0].type, self.result.type
        if a.element_type != b.element_type or not compatible_shapes(a, b):
            raise self.op_error(f"needs one shape and element type on both sides, but has '{a}' and '{b}'")


class ToTensorOp(BridgeOp):
    """What a buffer holds now, as a tensor."""

    name = "bufferization.to_tensor"
    inherent = FLAGS
    result_kinds = (TensorType,)
    effects = Effect.READ
    buffer = Operand(0, BaseMemRefType)


class ToBufferOp(BridgeOp):
    """A buffer that holds a tensor's elements."""

    name = "bufferization.to_buffer"
    inherent = ("read_only",)
    result_kinds = (BaseMemRefType,)
    tensor = Operand(0, TensorType)
