"""The memref dialect: arrays as places. A memref is a view of a buffer, and several views may share one."""

from collections.abc import Mapping, Sequence
from typing import Self, cast

from irkit import ir
from irkit.dialects import common, layouts
from irkit.dialects.reshapes import CollapseLikeOp, ExpandLikeOp
from irkit.dialects.slices import MixedListsOp, Slice, SliceOp, match_dims, static
from irkit.ir.attributes import format_attribute, quote
from irkit.ir.facts import asserted
from irkit.ir.operands import segments, stored_segments


class CastOp(common.CastLikeOp, ir.ViewLikeOp):
    """The same view under another type. If that type is false at run time, the behaviour is undefined."""

    name = "memref.cast"
    result_kinds = (ir.BaseMemRefType,)
    source = ir.Operand(0, ir.BaseMemRefType)

    @property
    def only_forgets(self) -> bool:
        """MLIR's `canFoldIntoConsumerOp`: a user loses nothing by taking the source instead."""
        a, b = self.source.type, self.result.type
        if not (isinstance(a, ir.MemRefType) and isinstance(b, ir.MemRefType) and a.strided and b.strided):
            return False
        return asserted(a, b) <= {"gaps"}  # MLIR overlooks that the identity layout asserts that there are none.

    def verify(self, rules: ir.Rules) -> None:
        if not layouts.are_cast_compatible(self.source.type, self.result.type, rules):
            raise self.incompatible()


class DimOp(common.DimLikeOp):
    name = "memref.dim"
    source = ir.Operand(0, ir.BaseMemRefType)


class RankOp(ir.Operation):
    name = "memref.rank"
    result_kinds = (ir.IndexType,)
    source = ir.Operand(0, ir.BaseMemRefType)
    assembly_format = " $source attr-dict : type($source)"


class SubViewOp(SliceOp, ir.ViewLikeOp):
    """A view of one slice of the source. Nothing is copied."""

    name = "memref.subview"
    result_name = "subview"
    result_kinds = (ir.MemRefType,)
    source = ir.Operand(0, ir.MemRefType)
    offset, size, stride = (ir.Operands(position, ir.IndexType) for position in (1, 2, 3))

    def __init__(self, source: ir.Value[ir.MemRefType], slice: Slice, kept_dims: Sequence[int] | None = None) -> None:
        type = layouts.slice_type(source.type, slice)
        type = type if kept_dims is None else layouts.select_dims(type, kept_dims)
        super().__init__([source, *slice.values], [type], self.static_parts(slice))

    @property
    def kept_dims(self) -> list[int] | None:
        """Sizes alone may not tell which dimension of size 1 was dropped, so the strides must match too."""
        full, reduced = layouts.slice_type(self.source.type, self.slice), self.result.type
        # Match from the right: of two equal candidates, MLIR drops the outer one.
        dims = [list(zip(type.shape, type.strides, strict=True))[::-1] for type in (full, reduced)]
        kept = match_dims(full.shape[::-1], *dims)
        return kept and [full.rank - 1 - dim for dim in reversed(kept)]

    def verify(self, rules: ir.Rules) -> None:
        slice, source, result = self.verify_slice(), self.source.type, self.result.type
        if source.memory_space != result.memory_space:
            raise self.error(
                f"different memory spaces specified for base memref type '{source}' and subview memref type '{result}'"
            )
        if not source.strided:
            raise self.error(f"base type '{source}' is not strided")
        full = layouts.slice_type(source, slice)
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


class TransposeOp(ir.ViewLikeOp):
    """A view with the dimensions reordered: result dimension `i` is source dimension `permutation[i]`."""

    name = "memref.transpose"
    result_name = "transpose"
    inherent = ("permutation",)
    result_kinds = (ir.MemRefType,)
    source = ir.Operand(0, ir.MemRefType)
    assembly_format = " $source map($permutation) attr-dict : type($source) to type($result)"

    def __init__(self, source: ir.Value, permutation: Sequence[int], type: ir.Type | None = None) -> None:
        attributes = {"permutation": ir.AffineMap.projection(len(permutation), permutation)}
        super().__init__([source], [type or layouts.select_dims(source.type, permutation)], attributes)

    @property
    def permutation(self) -> tuple[int, ...]:
        return cast(tuple[int, ...], self.attributes["permutation"].permutation)

    def verify(self, rules: ir.Rules) -> None:
        map = self.required("permutation", ir.AffineMap)
        if not self.source.type.strided:
            raise self.op_error(f"operand #0 must be strided memref of any type values, but got '{self.source.type}'")
        if map.permutation is None:
            raise self.op_error("expected a permutation map")
        if len(self.permutation) != self.source.type.rank:
            raise self.op_error("expected a permutation map of same rank as the input")
        found, expected = self.result.type, layouts.select_dims(self.source.type, self.permutation)
        if layouts.canonicalize_layout(found) != (wanted := layouts.canonicalize_layout(expected)):
            raise self.op_error(
                f"result type '{found}' is not equivalent to the canonical transposed input type '{wanted}'"
            )


class CollapseShapeOp(CollapseLikeOp, ir.ViewLikeOp):
    name = "memref.collapse_shape"
    result_name = "collapse_shape"
    result_kinds = (ir.MemRefType,)
    source = ir.Operand(0, ir.MemRefType)

    def verify(self, rules: ir.Rules) -> None:
        super().verify(rules)
        if not (expected := layouts.collapsed_type(self.source.type, self.reassociation)):
            raise self.op_error(f"cannot merge dimensions of '{self.source.type}' that have gaps between them")
        if self.result.type != expected:
            raise self.op_error(f"expected collapsed type to be '{expected}' but found '{self.result.type}'")


class ExpandShapeOp(ExpandLikeOp, ir.ViewLikeOp):
    name = "memref.expand_shape"
    result_name = "expand_shape"
    result_kinds = (ir.MemRefType,)
    source = ir.Operand(0, ir.MemRefType)
    size = ir.Operands(1, ir.IndexType)

    def verify(self, rules: ir.Rules) -> None:
        super().verify(rules)
        if not self.source.type.strided:
            raise self.op_error(f"needs a strided source, but got '{self.source.type}'")
        expected = layouts.expanded_type(self.source.type, self.reassociation, self.result.type.shape)
        if self.result.type != expected:
            raise self.op_error(f"expected expanded type to be '{expected}' but found '{self.result.type}'")


class ReinterpretCastOp(MixedListsOp, ir.ViewLikeOp):
    """A view with any offset, sizes and strides. They count from the start of the buffer, not from the source."""

    name = "memref.reinterpret_cast"
    result_name = "reinterpret_cast"
    static_lists, inherent = SliceOp.static_lists, SliceOp.inherent
    result_kinds = (ir.MemRefType,)
    source = ir.Operand(0, ir.BaseMemRefType)
    offset, size, stride = (ir.Operands(position, ir.IndexType) for position in (1, 2, 3))
    assembly_format = (
        " $source to offset: [$static_offsets], sizes: [$static_sizes], strides: [$static_strides]"
        " attr-dict : type($source) to type($result)"
    )

    def verify(self, rules: ir.Rules) -> None:
        source, result = self.source.type, self.result.type
        if (source.element_type, source.memory_space) != (result.element_type, result.memory_space):
            raise self.op_error(f"cannot change the element type or the memory space, as from '{source}' to '{result}'")
        claims = (result.offset,), result.shape, result.strides
        for label, numbers, claimed in zip(("offset", "sizes", "strides"), self.lists, claims, strict=True):
            if not result.strided or not ir.implies(static(numbers), claimed):
                raise self.op_error(f"has the {label} {list(static(numbers))}, which does not give '{result}'")


class ExtractStridedMetadataOp(ir.ViewLikeOp):
    """Takes a view apart: its buffer, its offset, then its sizes, then its strides."""

    name = "memref.extract_strided_metadata"
    result_kinds = None
    source = ir.Operand(0, ir.MemRefType)
    assembly_format = " $source : type($source) -> type($result) attr-dict"

    def name_hint(self, value: ir.Value) -> str:
        number, rank = self.results.index(value), (len(self.results) - 2) // 2
        return ("base_buffer", "offset")[number] if number < 2 else "sizes" if number < 2 + rank else "strides"

    def verify(self, rules: ir.Rules) -> None:
        source = self.source.type
        buffer = ir.MemRefType((), source.element_type, None, source.memory_space)
        expected = [buffer, *[ir.index] * (1 + 2 * source.rank)]
        if not source.strided or [result.type for result in self.results] != expected:
            raise self.op_error(f"needs a strided source, and the results ({ir.commas(expected)})")


class AllocOp(ir.Operation):
    """A new buffer with undefined contents. Its operands are the `?` of its shape, then those of its layout."""

    name = "memref.alloc"
    result_name = "alloc"
    inherent = ("alignment", ir.SEGMENTS)
    result_kinds = (ir.MemRefType,)
    effects = ir.Effect.ALLOCATE
    size = ir.Operands(0, ir.IndexType)
    symbols = ir.Operands(1, ir.IndexType)

    def __init__(self, type: ir.MemRefType, dynamic_sizes: Sequence[ir.Value] = (), alignment: int = 0) -> None:
        super().__init__(dynamic_sizes, [type], {"alignment": alignment} if alignment else {})

    @property
    def segment_sizes(self) -> Sequence[int]:
        return stored_segments(self) if ir.SEGMENTS in self.attributes else (len(self.operands), 0)

    @classmethod
    def parse(cls, parser: ir.Parser) -> Self:
        sizes, symbols = parser.names("("), parser.names("[") if parser.at("[") else []
        attributes = parser.attributes(["alignment"]) | segments(sizes, symbols)
        return cls.create(parser.indices(sizes + symbols), [parser.colon_type()], attributes)

    def print(self, printer: ir.Printer) -> str:
        symbols = f"[{printer.list(self.symbols)}]" if self.symbols else ""
        return f"({printer.list(self.size)}){symbols}{printer.attributes(self)} : {self.result.type}"

    def verify(self, rules: ir.Rules) -> None:
        common.verify_dynamic_sizes(self, len(self.size))
        layout = self.result.type.layout
        map = ir.AffineMap.from_strided(layout) if isinstance(layout, ir.StridedLayout) else layout
        needed = map.symbols if map else 0
        if len(self.symbols) != needed:
            raise self.op_error(
                f"symbol operand count does not equal memref symbol count: expected {needed}, got {len(self.symbols)}"
            )


class AllocaOp(AllocOp):
    """A buffer on the stack, which lasts until its function returns."""

    name = "memref.alloca"
    result_name = "alloca"


class DeallocOp(ir.Operation):
    """Frees a buffer. Any later access to it is undefined."""

    name = "memref.dealloc"
    effects = ir.Effect.FREE
    memref = ir.Operand(0, ir.BaseMemRefType)
    assembly_format = " $memref attr-dict : type($memref)"


class LoadOp(common.ReadLikeOp):
    name = "memref.load"
    inherent = ("nontemporal", "alignment")
    effects = ir.Effect.READ
    memref = ir.Operand(0, ir.MemRefType)
    indices = ir.Operands(1, ir.IndexType)
    assembly_format = " $memref[$indices] attr-dict : type($memref)"

    def verify(self, rules: ir.Rules) -> None:
        common.verify_element(self, self.memref.type, self.result)
        if len(self.indices) != (rank := self.memref.type.rank):
            raise self.op_error(f"incorrect number of indices for load, expected {rank} but got {len(self.indices)}")


class StoreOp(ir.Operation):
    """Writes one element. Every view of the same buffer sees it."""

    name = "memref.store"
    inherent = ("nontemporal", "alignment")
    effects = ir.Effect.WRITE
    value = ir.Operand(0, ir.Type)
    memref = ir.Operand(1, ir.MemRefType)
    indices = ir.Operands(2, ir.IndexType)
    assembly_format = " $value, $memref[$indices] attr-dict : type($memref)"

    def verify(self, rules: ir.Rules) -> None:
        common.verify_element(self, self.memref.type, self.value)
        if len(self.indices) != self.memref.type.rank:
            raise self.op_error("store index operand count not equal to memref rank")


class CopyOp(ir.Operation):
    """Copies each element of `source` to the same indices of `target`, whatever the two layouts are."""

    name = "memref.copy"
    effects = ir.Effect.READ | ir.Effect.WRITE
    source = ir.Operand(0, ir.BaseMemRefType)
    target = ir.Operand(1, ir.BaseMemRefType)
    assembly_format = " $source, $target attr-dict : type($source) to type($target)"

    def verify(self, rules: ir.Rules) -> None:
        if self.source.type.element_type != self.target.type.element_type:
            raise self.op_error("requires the same element type for all operands")
        if not ir.compatible_shapes(self.source.type, self.target.type):
            raise self.op_error("requires the same shape for all operands")


class GlobalOp(ir.Operation):
    """A buffer that lasts as long as the program. With no initial value it is defined somewhere else."""

    name = "memref.global"
    inherent = ("sym_name", "sym_visibility", "type", "initial_value", "constant", "alignment")
    has_effects = True
    sym_name, type = ir.Attr("sym_name", str), ir.Attr("type", ir.MemRefType)

    @classmethod
    def parse(cls, parser: ir.Parser) -> Self:
        attributes: dict[str, ir.Attribute] = {"sym_visibility": parser.string()} if parser.at('"') else {}
        attributes |= {"constant": ir.UNIT} if parser.take_keyword("constant") else {}
        attributes |= {"sym_name": parser.symbol(), "type": (type := parser.colon_type())}
        if isinstance(type, ir.MemRefType) and parser.take("="):
            contents = ir.RankedTensorType(type.shape, type.element_type)
            attributes["initial_value"] = ir.UNIT if parser.take_keyword("uninitialized") else parser.elements(contents)
        return cls(attributes=parser.attributes(["alignment"]) | attributes)

    def print(self, printer: ir.Printer) -> str:
        text = f" {quote(self.attributes['sym_visibility'])}" if "sym_visibility" in self.attributes else ""
        text += " constant" if "constant" in self.attributes else ""
        text += f" {ir.SymbolRefAttr(self.sym_name)} : {self.type}"
        if (value := self.attributes.get("initial_value")) is not None:
            text += " = " + ("uninitialized" if value == ir.UNIT else format_attribute(value).rpartition(" : ")[0])
        return text + printer.attributes(self, *set(self.inherent) - {"alignment"})

    def verify(self, rules: ir.Rules) -> None:
        common.verify_symbol(self)
        if not self.type.has_static_shape:
            raise self.op_error(f"needs a static shape, but has '{self.type}'")
        value = self.attributes.get("initial_value", ir.UNIT)
        contents = ir.RankedTensorType(self.type.shape, self.type.element_type)
        if value != ir.UNIT and getattr(value, "type", None) != contents:
            raise self.op_error(f"needs an initial value of the type '{contents}'")


class GetGlobalOp(ir.Operation):
    name = "memref.get_global"
    inherent = ("name",)
    result_kinds = (ir.MemRefType,)
    assembly_format = " $name : type($result) attr-dict"

    @property
    def symbol(self) -> str:
        return self.required("name", ir.SymbolRefAttr).name

    def verify_symbol_uses(self, symbols: Mapping[str, ir.Operation]) -> None:
        if not isinstance(target := symbols.get(self.symbol), GlobalOp):
            raise self.op_error(f"'{self.symbol}' does not reference a valid global memref")
        if target.type != self.result.type:
            raise self.op_error(f"gives '{self.result.type}', but @{self.symbol} is '{target.type}'")
