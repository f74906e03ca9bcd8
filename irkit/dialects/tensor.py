"""The tensor dialect: arrays as values. No op here changes a tensor; each makes a new one."""

from typing import Self, cast

from irkit.dialects.common import BlankTensorOp, CastLikeOp, DimLikeOp, ReadLikeOp, verify_element
from irkit.dialects.slices import Slice, SliceOp, match_dims, sliced, static
from irkit.ir import (
    DestinationStyleOp,
    IndexType,
    Operand,
    Operands,
    Parser,
    Printer,
    RankedTensorType,
    Rules,
    TensorType,
    Type,
    Value,
    compatible_shapes,
)
from irkit.ir.facts import cast_facts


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


class TensorSliceOp(SliceOp):
    result_kinds = (RankedTensorType,)

    @property
    def part_type(self) -> RankedTensorType:
        """The type of the slice: its sizes, less any dimensions of size 1 that it drops."""
        raise NotImplementedError

    @property
    def kept_dims(self) -> list[int]:
        sizes = static(self.slice.sizes)
        return match_dims(sizes, sizes, self.part_type.shape) or []

    def verify(self, rules: Rules) -> None:
        slice, part = self.verify_slice(), self.part_type
        sizes = static(slice.sizes)
        if part.rank > len(sizes):
            raise self.error("expected rank to be smaller or equal to the other rank. ")
        if match_dims(sizes, sizes, part.shape) is None:
            expected = self.whole_type.with_shape(sizes)
            raise self.error(f"expected type to be '{expected}' or a rank-reduced version. (size mismatch) ")
        if part.element_type != self.whole_type.element_type:
            raise self.error(f"expected element type to be '{self.whole_type.element_type}'")
        self.verify_bounds(slice)


class ExtractSliceOp(TensorSliceOp):
    """A new tensor with the elements of one slice of the source."""

    name = "tensor.extract_slice"
    result_name = "extracted_slice"
    source = Operand(0, RankedTensorType)
    offset, size, stride = (Operands(position, IndexType) for position in (1, 2, 3))

    def __init__(self, source: Value[RankedTensorType], slice: Slice, type: Type | None = None) -> None:
        super().__init__(*sliced([source], slice, type or source.type.with_shape(static(slice.sizes))))

    @property
    def part_type(self) -> RankedTensorType:
        return cast(RankedTensorType, self.result.type)


class InsertSliceOp(TensorSliceOp, DestinationStyleOp):
    """A new tensor: `dest`, with one slice replaced by `source`."""

    name = "tensor.insert_slice"
    result_name = "inserted_slice"
    shaped_operands = 2
    source = Operand(0, RankedTensorType)
    dest = Operand(1, RankedTensorType)
    offset, size, stride = (Operands(position, IndexType) for position in (2, 3, 4))
    init_numbers = (1,)

    def __init__(self, source: Value, dest: Value, slice: Slice) -> None:
        super().__init__(*sliced([source, dest], slice, dest.type))

    @property
    def part_type(self) -> RankedTensorType:
        return self.source.type

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        source = parser.name()
        parser.keyword("into")
        dest = parser.name()
        slice, attributes = cls.parse_slice(parser)
        types = parser.conversion("into")
        return cls.create([*parser.resolve_all([source, dest], types), *slice.values], types[1:], attributes)

    def print(self, printer: Printer) -> str:
        return (
            f" {printer.name(self.source)} into {self.print_slice(printer)} : {self.source.type} into {self.dest.type}"
        )

    def verify(self, rules: Rules) -> None:
        if self.result.type != self.dest.type:
            raise self.op_error("failed to verify that expected result type to match dest type")
        super().verify(rules)
