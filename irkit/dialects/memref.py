"""The memref dialect: arrays as places. A memref is a view of a buffer, and several views may share one."""

from collections.abc import Sequence
from typing import Self, cast

from irkit.dialects.common import (
    CastLikeOp,
    DimLikeOp,
    ReadLikeOp,
    colon_type,
    indices,
    required,
    verify_dynamic_sizes,
    verify_element,
)
from irkit.dialects.layouts import are_cast_compatible, canonicalize_layout, select_dims, slice_type
from irkit.dialects.slices import Slice, SliceOp, match_dims, sliced
from irkit.ir import (
    DYNAMIC,
    AffineMap,
    BaseMemRefType,
    Effect,
    IndexType,
    MemRefType,
    Operand,
    Operands,
    Operation,
    Parser,
    Printer,
    Rules,
    StridedLayout,
    Type,
    Value,
    ViewLikeOp,
    compatible_shapes,
)
from irkit.ir.core import SEGMENTS
from irkit.ir.facts import asserted
from irkit.ir.operands import segments, stored_segments
from irkit.ir.syntax.affine_parser import parse_affine_map


class CastOp(CastLikeOp, ViewLikeOp):
    """The same view under another type. If that type is false at run time, the behaviour is undefined."""

    name = "memref.cast"
    result_kinds = (BaseMemRefType,)
    source = Operand(0, BaseMemRefType)

    @property
    def only_forgets(self) -> bool:
        """MLIR's `canFoldIntoConsumerOp`: a user loses nothing by taking the source instead."""
        a, b = self.source.type, self.result.type
        if not (isinstance(a, MemRefType) and isinstance(b, MemRefType) and a.strided and b.strided):
            return False
        return asserted(a, b) <= {"gaps"}  # MLIR overlooks that the identity layout asserts that there are none.

    def verify(self, rules: Rules) -> None:
        if not are_cast_compatible(self.source.type, self.result.type, rules):
            raise self.incompatible()


class AllocOp(Operation):
    """A new buffer with undefined contents. Its operands are the `?` of its shape, then those of its layout."""

    name = "memref.alloc"
    result_name = "alloc"
    inherent = ("alignment", SEGMENTS)
    result_kinds = (MemRefType,)
    effects = Effect.ALLOCATE
    size = Operands(0, IndexType)
    symbols = Operands(1, IndexType)

    def __init__(self, type: MemRefType, dynamic_sizes: Sequence[Value] = (), alignment: int | None = None) -> None:
        super().__init__(dynamic_sizes, [type], {"alignment": alignment} if alignment else {})

    @property
    def dynamic_sizes(self) -> list[Value]:
        return self.size

    @property
    def segment_sizes(self) -> Sequence[int]:
        return stored_segments(self) if SEGMENTS in self.attributes else (len(self.operands), 0)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        sizes, symbols = parser.names("("), parser.names("[") if parser.at("[") else []
        attributes = parser.dictionary() | segments(sizes, symbols)
        return cls.create(indices(parser, sizes + symbols), [parser.colon_type()], attributes)

    def print(self, printer: Printer) -> str:
        symbols = f"[{printer.list(self.symbols)}]" if self.symbols else ""
        return f"({printer.list(self.size)}){symbols}{printer.attributes(self)} : {self.result.type}"

    def adopt_generic(self) -> bool:
        return True

    def verify(self, rules: Rules) -> None:
        verify_dynamic_sizes(self, len(self.dynamic_sizes))
        layout = self.result.type.layout
        needed = (layout.offset, *layout.strides).count(DYNAMIC) if isinstance(layout, StridedLayout) else 0
        if len(self.symbols) != (needed := layout.symbols if isinstance(layout, AffineMap) else needed):
            raise self.op_error(
                f"symbol operand count does not equal memref symbol count: expected {needed}, got {len(self.symbols)}"
            )


class DeallocOp(Operation):
    """Frees a buffer. Any later access to it is undefined."""

    name = "memref.dealloc"
    effects = Effect.FREE
    memref = Operand(0, BaseMemRefType)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        memref, attributes = parser.name(), parser.dictionary()
        return cls([parser.resolve(memref, parser.colon_type())], [], attributes)

    def print(self, printer: Printer) -> str:
        return f" {printer.name(self.memref)}{printer.attributes(self)} : {self.memref.type}"


class DimOp(DimLikeOp):
    name = "memref.dim"
    source = Operand(0, BaseMemRefType)


class LoadOp(ReadLikeOp):
    name = "memref.load"
    inherent = ("nontemporal", "alignment")
    effects = Effect.READ
    memref = Operand(0, MemRefType)
    indices = Operands(1, IndexType)

    def verify(self, rules: Rules) -> None:
        verify_element(self, self.memref.type, self.result)
        if len(self.indices) != (rank := self.memref.type.rank):
            raise self.op_error(f"incorrect number of indices for load, expected {rank} but got {len(self.indices)}")


class StoreOp(Operation):
    """Writes one element. Every view of the same buffer sees it."""

    name = "memref.store"
    inherent = ("nontemporal", "alignment")
    effects = Effect.WRITE
    value = Operand(0, Type)
    memref = Operand(1, MemRefType)
    indices = Operands(2, IndexType)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        value = parser.name()
        parser.expect(",")
        memref, at, attributes = parser.name(), indices(parser, parser.names("[")), parser.dictionary()
        type = colon_type(parser, MemRefType)
        return cls([parser.resolve(value, type.element_type), parser.resolve(memref, type), *at], [], attributes)

    def print(self, printer: Printer) -> str:
        place = f"{printer.name(self.memref)}[{printer.list(self.indices)}]"
        return f" {printer.name(self.value)}, {place}{printer.attributes(self)} : {self.memref.type}"

    def verify(self, rules: Rules) -> None:
        verify_element(self, self.memref.type, self.value)
        if len(self.indices) != self.memref.type.rank:
            raise self.op_error("store index operand count not equal to memref rank")


class CopyOp(Operation):
    """Copies each element of `source` to the same indices of `target`, whatever the two layouts are."""

    name = "memref.copy"
    effects = Effect.READ | Effect.WRITE
    source = Operand(0, BaseMemRefType)
    target = Operand(1, BaseMemRefType)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        names, attributes = parser.separated(parser.name), parser.dictionary()
        return cls(parser.resolve_all(names, parser.conversion()), [], attributes)

    def print(self, printer: Printer) -> str:
        return f" {printer.list(self.operands)}{printer.attributes(self)} : {self.source.type} to {self.target.type}"

    def verify(self, rules: Rules) -> None:
        if self.source.type.element_type != self.target.type.element_type:
            raise self.op_error("requires the same element type for all operands")
        if not compatible_shapes(self.source.type, self.target.type):
            raise self.op_error("requires the same shape for all operands")


class SubViewOp(SliceOp, ViewLikeOp):
    """A view of one slice of the source. Nothing is copied."""

    name = "memref.subview"
    result_name = "subview"
    result_kinds = (MemRefType,)
    source = Operand(0, MemRefType)
    offset, size, stride = (Operands(position, IndexType) for position in (1, 2, 3))

    def __init__(self, source: Value[MemRefType], slice: Slice, kept_dims: Sequence[int] | None = None) -> None:
        type = slice_type(source.type, slice)
        super().__init__(*sliced([source], slice, type if kept_dims is None else select_dims(type, kept_dims)))

    @property
    def kept_dims(self) -> list[int] | None:
        """Sizes alone may not tell which dimension of size 1 was dropped, so the strides must match too."""
        full, reduced = slice_type(self.source.type, self.slice), self.result.type
        # Match from the right: of two equal candidates, MLIR drops the outer one.
        dims = [list(zip(type.shape, type.strides, strict=True))[::-1] for type in (full, reduced)]
        kept = match_dims(full.shape[::-1], *dims)
        return kept and [full.rank - 1 - dim for dim in reversed(kept)]

    def verify(self, rules: Rules) -> None:
        slice, source, result = self.verify_slice(), self.source.type, self.result.type
        if source.memory_space != result.memory_space:
            raise self.error(
                f"different memory spaces specified for base memref type '{source}' and subview memref type '{result}'"
            )
        if not source.strided:
            raise self.error(f"base type '{source}' is not strided")
        full = slice_type(source, slice)
        if result.rank > full.rank:
            raise self.error(f"expected result rank to be smaller or equal to the source rank, but got '{result}'")
        mismatch = "expected result type to be '{}' or a rank-reduced version. (mismatch of result {}), but got '{}'"
        if match_dims(full.shape, full.shape, result.shape) is None:
            raise self.error(mismatch.format(full, "sizes", result))
        if result.element_type != source.element_type:
            raise self.error(f"expected result element type to be '{source.element_type}', but got '{result}'")
        if not result.strided or result.offset != full.offset or self.kept_dims is None:
            raise self.error(mismatch.format(full, "layout", result))
        self.verify_bounds(slice)


class TransposeOp(ViewLikeOp):
    """A view with the dimensions reordered: result dimension `i` is source dimension `permutation[i]`."""

    name = "memref.transpose"
    result_name = "transpose"
    inherent = ("permutation",)
    result_kinds = (MemRefType,)
    source = Operand(0, MemRefType)

    def __init__(self, source: Value[MemRefType], permutation: Sequence[int], type: Type | None = None) -> None:
        attributes = {"permutation": AffineMap.projection(len(permutation), permutation)}
        super().__init__([source], [type or select_dims(source.type, permutation)], attributes)

    @property
    def permutation(self) -> tuple[int, ...]:
        return cast(tuple[int, ...], self.attributes["permutation"].permutation)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        source, permutation, attributes = parser.name(), parse_affine_map(parser), parser.dictionary()
        source_type, type = parser.conversion()
        return cls.create([parser.resolve(source, source_type)], [type], attributes | {"permutation": permutation})

    def print(self, printer: Printer) -> str:
        operands = f"{printer.name(self.source)} {self.attributes['permutation'].body}"
        return f" {operands}{printer.attributes(self, 'permutation')} : {self.source.type} to {self.result.type}"

    def verify(self, rules: Rules) -> None:
        required(self, "permutation", AffineMap)
        if not self.source.type.strided:
            raise self.op_error(f"operand #0 must be strided memref of any type values, but got '{self.source.type}'")
        if self.attributes["permutation"].permutation is None:
            raise self.op_error("expected a permutation map")
        if len(self.permutation) != self.source.type.rank:
            raise self.op_error("expected a permutation map of same rank as the input")
        expected = select_dims(self.source.type, self.permutation)
        if self.result.type != expected and canonicalize_layout(self.result.type) != canonicalize_layout(expected):
            raise self.op_error(
                f"result type '{self.result.type}' is not equivalent to the canonical transposed input type "
                f"'{canonicalize_layout(expected)}'"
            )
