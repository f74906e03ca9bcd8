"""The tensor dialect: arrays as values. No op here changes a tensor; each makes a new one."""

from math import prod
from typing import ClassVar, cast

from irkit import ir
from irkit.dialects.common import BlankTensorOp, CastLikeOp, DimLikeOp, ReadLikeOp, verify_element
from irkit.dialects.regions import YieldLikeOp, verify_body
from irkit.dialects.reshapes import CollapseLikeOp, ExpandLikeOp
from irkit.dialects.slices import MixedListsOp, Slice, SliceOp, match_dims, static
from irkit.ir.facts import cast_facts


def are_cast_compatible(a: ir.TensorType, b: ir.TensorType) -> bool:
    """Could one tensor have both types? A cast never converts, so the element types must be equal."""
    return a.element_type == b.element_type and ir.compatible_shapes(a, b)


def preserves_static_information(source: ir.TensorType, target: ir.TensorType) -> bool:
    """Is `target` static wherever `source` is? Like MLIR, it trusts the numbers to agree, and says no to unranked."""
    if not isinstance(source, ir.RankedTensorType) or not isinstance(target, ir.RankedTensorType):
        return False
    facts = cast_facts(source, target)
    return all(fact.effect != "forgets" if fact.kind == "size" else fact.effect == "keeps" for fact in facts)


class CastOp(CastLikeOp):
    """The same tensor under another type. If that type is false at run time, the behaviour is undefined."""

    name = "tensor.cast"
    result_kinds = (ir.TensorType,)
    source = ir.Operand(0, ir.TensorType)

    @property
    def only_forgets(self) -> bool:
        """MLIR's `canFoldIntoConsumerOp`: a user loses nothing by taking the source instead."""
        return preserves_static_information(self.result.type, self.source.type)

    @property
    def only_asserts(self) -> bool:
        """MLIR's `canFoldIntoProducerOp`: the producer loses nothing by taking on the result's type."""
        return preserves_static_information(self.source.type, self.result.type)

    def verify(self, rules: ir.Rules) -> None:
        if not are_cast_compatible(self.source.type, self.result.type):
            raise self.incompatible()


class EmptyOp(BlankTensorOp):
    """A shape with undefined contents, for an op's `outs`."""

    name = "tensor.empty"


class DimOp(DimLikeOp):
    name = "tensor.dim"
    source = ir.Operand(0, ir.TensorType)


class ExtractOp(ReadLikeOp):
    name = "tensor.extract"
    result_name = "extracted"
    source = ir.Operand(0, ir.RankedTensorType)
    indices = ir.Operands(1, ir.IndexType)
    assembly_format = " $source[$indices] attr-dict : type($source)"

    def verify(self, rules: ir.Rules) -> None:
        verify_element(self, self.source.type, self.result)
        if len(self.indices) != self.source.type.rank:
            raise self.op_error("incorrect number of indices for extract_element")


class RankOp(ir.Operation):
    name = "tensor.rank"
    result_name = "rank"
    result_kinds = (ir.IndexType,)
    source = ir.Operand(0, ir.TensorType)
    assembly_format = " $source attr-dict : type($source)"


class InsertOp(ir.DestinationStyleOp):
    """A new tensor: `dest`, with one element replaced."""

    name = "tensor.insert"
    result_name = "inserted"
    result_kinds = (ir.RankedTensorType,)
    scalar = ir.Operand(0, ir.Type)
    dest = ir.Operand(1, ir.RankedTensorType)
    indices = ir.Operands(2, ir.IndexType)
    init_numbers = (1,)
    assembly_format = " $scalar into $dest[$indices] attr-dict : type($dest)"

    def verify(self, rules: ir.Rules) -> None:
        verify_element(self, self.dest.type, self.scalar)
        if len(self.indices) != self.dest.type.rank or self.result.type != self.dest.type:
            raise self.op_error(f"needs {self.dest.type.rank} indices, and a result of the type '{self.dest.type}'")


class FromElementsOp(ir.Operation):
    """A tensor of its operands, in row-major order."""

    name = "tensor.from_elements"
    result_name = "from_elements"
    result_kinds = (ir.RankedTensorType,)
    element = ir.Operands(0, ir.Type)
    assembly_format = " $element attr-dict : type($result)"

    def verify(self, rules: ir.Rules) -> None:
        if not self.result.type.has_static_shape or prod(self.result.type.shape) != len(self.operands):
            raise self.op_error(f"cannot fill '{self.result.type}' with {len(self.operands)} elements")
        for element in self.operands:
            verify_element(self, self.result.type, element)


class TensorSliceOp(SliceOp):
    result_kinds: ClassVar[tuple[type[ir.Type], ...]] = (ir.RankedTensorType,)

    @property
    def part_type(self) -> ir.RankedTensorType:
        """The type of the slice: its sizes, less any dimensions of size 1 that it drops."""
        return cast(ir.RankedTensorType, (self.operands[0] if self.shaped_operands > 1 else self.result).type)

    @property
    def kept_dims(self) -> list[int]:
        sizes = static(self.slice.sizes)
        return match_dims(sizes, sizes, self.part_type.shape) or []

    def verify(self, rules: ir.Rules) -> None:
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
    source = ir.Operand(0, ir.RankedTensorType)
    offset, size, stride = (ir.Operands(position, ir.IndexType) for position in (1, 2, 3))

    def __init__(self, source: ir.Value[ir.RankedTensorType], slice: Slice, type: ir.Type | None = None) -> None:
        type = type or source.type.with_shape(static(slice.sizes))
        super().__init__([source, *slice.values], [type], self.static_parts(slice))


class InsertLikeOp(TensorSliceOp):
    shaped_operands = 2
    source = ir.Operand(0, ir.RankedTensorType)
    dest = ir.Operand(1, ir.RankedTensorType)
    offset, size, stride = (ir.Operands(position, ir.IndexType) for position in (2, 3, 4))
    assembly_format = (
        " $source into $dest[$static_offsets] [$static_sizes] [$static_strides]"
        " attr-dict : type($source) into type($dest)"
    )

    def __init__(self, source: ir.Value, dest: ir.Value, slice: Slice) -> None:
        types = [dest.type] if self.result_kinds else []
        super().__init__([source, dest, *slice.values], types, self.static_parts(slice))


class InsertSliceOp(InsertLikeOp, ir.DestinationStyleOp):
    """A new tensor: `dest`, with one slice replaced by `source`."""

    name = "tensor.insert_slice"
    result_name = "inserted_slice"
    init_numbers = (1,)

    def overwrites(self, number: int) -> bool:
        return self.slice.sizes == self.dest.type.shape and self.slice.starts_at_zero_with_no_gaps

    def verify(self, rules: ir.Rules) -> None:
        if self.result.type != self.dest.type:
            raise self.op_error("failed to verify that expected result type to match dest type")
        super().verify(rules)


class ParallelInsertSliceOp(InsertLikeOp):
    """The slice that one trip of an `scf.forall` fills. The loop gives the result."""

    name = "tensor.parallel_insert_slice"
    result_kinds = ()
    has_effects = True

    def verify(self, rules: ir.Rules) -> None:
        if self.parent and self.parent.name != "scf.forall.in_parallel":
            raise self.op_error("must be inside an 'scf.forall.in_parallel'")
        super().verify(rules)


class CollapseShapeOp(CollapseLikeOp):
    name = "tensor.collapse_shape"
    result_name = "collapsed"
    result_kinds = (ir.RankedTensorType,)
    source = ir.Operand(0, ir.RankedTensorType)


class ExpandShapeOp(ExpandLikeOp):
    name = "tensor.expand_shape"
    result_name = "expanded"
    result_kinds = (ir.RankedTensorType,)
    source = ir.Operand(0, ir.RankedTensorType)
    size = ir.Operands(1, ir.IndexType)


class YieldOp(YieldLikeOp):
    name = "tensor.yield"


class PadOp(MixedListsOp, ir.SingleBlockOp):
    """The source with a border around it. The body gives the border's element at each index."""

    name = "tensor.pad"
    result_name = "padded"
    static_lists = ("static_low", "static_high")
    inherent = (*static_lists, "nofold", ir.SEGMENTS)
    result_kinds = (ir.RankedTensorType,)
    source = ir.Operand(0, ir.RankedTensorType)
    low, high = ir.Operands(1, ir.IndexType), ir.Operands(2, ir.IndexType)
    assembly_format = (
        " $source flag($nofold) low[$static_low] high[$static_high] $region attr-dict : type($source) to type($result)"
    )

    def verify(self, rules: ir.Rules) -> None:
        source, (low, high) = self.source.type, map(static, self.lists)
        if not len(low) == len(high) == source.rank:
            raise self.op_error(f"needs {source.rank} numbers in each of low and high")
        padded = source.with_shape(a + size + b for a, size, b in zip(low, source.shape, high, strict=True))
        if not ir.implies(self.result.type.shape, padded.shape) or self.result.type.element_type != source.element_type:
            raise self.op_error(f"gives '{padded}', but says '{self.result.type}'")
        verify_body(self.regions[0], [ir.index] * source.rank, YieldOp, [source.element_type])


class ConcatOp(ir.Operation):
    """Its operands, one after another along one dimension."""

    name = "tensor.concat"
    result_name = "concat"
    inherent = ("dim",)
    result_kinds = (ir.RankedTensorType,)
    inputs = ir.Operands(0, ir.RankedTensorType)
    assembly_format = " dim(int($dim)) $inputs attr-dict : functional-type"
    dim = ir.Attr("dim", int)

    def verify(self, rules: ir.Rules) -> None:
        result, types = self.result.type, [value.type for value in self.inputs]
        kinds = {(type.rank, type.element_type) for type in (*types, result)}
        if not types or len(kinds) > 1 or not 0 <= self.dim < result.rank:
            raise self.op_error(f"needs tensors of one rank and element type, which have a dimension {self.dim}")
        for dim, size in enumerate(result.shape):
            sizes = [type.shape[dim] for type in types]
            if len({size, *([sum(sizes)] if dim == self.dim else sizes)} - {ir.DYNAMIC}) > 1:
                raise self.op_error(f"cannot make the size {size} of dimension {dim} from the sizes {sizes}")
