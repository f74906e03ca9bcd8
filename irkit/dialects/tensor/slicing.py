"""The tensor ops that take a slice out, or put one in."""

from typing import ClassVar, Self, cast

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
    Type,
    Value,
)


class TensorSliceOp(SliceOp):
    result_kinds: ClassVar[tuple[type[Type], ...]] = (RankedTensorType,)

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


class InsertLikeOp(TensorSliceOp):
    shaped_operands = 2
    source = Operand(0, RankedTensorType)
    dest = Operand(1, RankedTensorType)
    offset, size, stride = (Operands(position, IndexType) for position in (2, 3, 4))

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
        return cls.create(
            [*parser.resolve_all([source, dest], types), *slice.values],
            types[1:] if cls.result_kinds else [],
            attributes,
        )

    def print(self, printer: Printer) -> str:
        return (
            f" {printer.name(self.source)} into {self.print_slice(printer)} : {self.source.type} into {self.dest.type}"
        )


class InsertSliceOp(InsertLikeOp, DestinationStyleOp):
    """A new tensor: `dest`, with one slice replaced by `source`."""

    name = "tensor.insert_slice"
    result_name = "inserted_slice"
    init_numbers = (1,)

    def __init__(self, source: Value, dest: Value, slice: Slice) -> None:
        super().__init__(*sliced([source, dest], slice, dest.type))

    def verify(self, rules: Rules) -> None:
        if self.result.type != self.dest.type:
            raise self.op_error("failed to verify that expected result type to match dest type")
        super().verify(rules)


class ParallelInsertSliceOp(InsertLikeOp):
    """The slice that one trip of an `scf.forall` fills. The loop gives the result."""

    name = "tensor.parallel_insert_slice"
    result_kinds = ()
    has_effects = True

    def verify(self, rules: Rules) -> None:
        if self.parent and self.parent.name != "scf.forall.in_parallel":
            raise self.op_error("must be inside an 'scf.forall.in_parallel'")
        super().verify(rules)
