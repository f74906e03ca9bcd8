"""The tensor ops that cast, ask about a shape, or deal in single elements."""

from math import prod
from typing import Self

from irkit.dialects.common import (
    BlankTensorOp,
    CastLikeOp,
    DimLikeOp,
    OneOperandOp,
    ReadLikeOp,
    colon_type,
    indices,
    verify_element,
)
from irkit.ir import DestinationStyleOp, Operand, Operands, Operation, Parser, Printer, Rules, compatible_shapes
from irkit.ir.facts import cast_facts
from irkit.ir.types import IndexType, RankedTensorType, TensorType, Type


def are_cast_compatible(a: TensorType, b: TensorType) -> bool:
    """Could one tensor have both types? A cast never converts, so the element types must be equal."""
    return a.element_type == b.element_type and compatible_shapes(a, b)


def preserves_static_information(source: TensorType, target: TensorType) -> bool:
    """Is `target` static wherever `source` is? Like MLIR, it trusts the numbers to agree, and says no to unranked."""
    if not isinstance(source, RankedTensorType) or not isinstance(target, RankedTensorType):
        return False
    return all(
        fact.effect != "forgets" if fact.kind == "size" else fact.effect == "keeps"
        for fact in cast_facts(source, target)
    )


class CastOp(CastLikeOp):
    """The same tensor under another type. If that type is false at run time, the behaviour is undefined."""

    name = "tensor.cast"
    result_kinds = (TensorType,)
    source = Operand(0, TensorType)

    @property
    def only_forgets(self) -> bool:
        """MLIR's `canFoldIntoConsumerOp`: a user loses nothing by taking the source instead."""
        return preserves_static_information(self.result.type, self.source.type)

    @property
    def only_asserts(self) -> bool:
        """MLIR's `canFoldIntoProducerOp`: the producer loses nothing by taking on the result's type."""
        return preserves_static_information(self.source.type, self.result.type)

    def verify(self, rules: Rules) -> None:
        if not are_cast_compatible(self.source.type, self.result.type):
            raise self.incompatible()


class EmptyOp(BlankTensorOp):
    """A shape with undefined contents, for an op's `outs`."""

    name = "tensor.empty"
    result_kinds = (RankedTensorType,)
    size = Operands(0, IndexType)


class DimOp(DimLikeOp):
    name = "tensor.dim"
    source = Operand(0, TensorType)


class ExtractOp(ReadLikeOp):
    name = "tensor.extract"
    result_name = "extracted"
    source = Operand(0, RankedTensorType)
    indices = Operands(1, IndexType)

    def verify(self, rules: Rules) -> None:
        verify_element(self, self.source.type, self.result)
        if len(self.indices) != self.source.type.rank:
            raise self.op_error("incorrect number of indices for extract_element")


class RankOp(OneOperandOp):
    name = "tensor.rank"
    result_name = "rank"
    result_kinds = (IndexType,)
    source = Operand(0, TensorType)


class InsertOp(DestinationStyleOp):
    """A new tensor: `dest`, with one element replaced."""

    name = "tensor.insert"
    result_name = "inserted"
    result_kinds = (RankedTensorType,)
    scalar = Operand(0, Type)
    dest = Operand(1, RankedTensorType)
    indices = Operands(2, IndexType)
    init_numbers = (1,)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        scalar = parser.name()
        parser.keyword("into")
        dest, at, attributes = parser.name(), indices(parser, parser.names("[")), parser.dictionary()
        type = colon_type(parser, RankedTensorType)
        return cls([parser.resolve(scalar, type.element_type), parser.resolve(dest, type), *at], [type], attributes)

    def print(self, printer: Printer) -> str:
        place = f"{printer.name(self.dest)}[{printer.list(self.indices)}]"
        return f" {printer.name(self.scalar)} into {place}{printer.attributes(self)} : {self.dest.type}"

    def verify(self, rules: Rules) -> None:
        verify_element(self, self.dest.type, self.scalar)
        if len(self.indices) != self.dest.type.rank or self.result.type != self.dest.type:
            raise self.op_error(f"needs {self.dest.type.rank} indices, and a result of the type '{self.dest.type}'")


class FromElementsOp(Operation):
    """A tensor of its operands, in row-major order."""

    name = "tensor.from_elements"
    result_name = "from_elements"
    result_kinds = (RankedTensorType,)
    element = Operands(0, Type)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        names, attributes = parser.separated(parser.name) if parser.at("%") else [], parser.dictionary()
        type = colon_type(parser, RankedTensorType)
        return cls([parser.resolve(name, type.element_type) for name in names], [type], attributes)

    def print(self, printer: Printer) -> str:
        return f" {printer.list(self.operands)}{printer.attributes(self)} : {self.result.type}"

    def verify(self, rules: Rules) -> None:
        if not self.result.type.has_static_shape or prod(self.result.type.shape) != len(self.operands):
            raise self.op_error(f"cannot fill '{self.result.type}' with {len(self.operands)} elements")
        for element in self.operands:
            verify_element(self, self.result.type, element)
