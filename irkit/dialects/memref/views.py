"""The memref ops that make another view of a buffer, or ask about a view. None of them touches an element."""

from collections.abc import Sequence
from typing import Self, cast

from irkit.dialects.common import CastLikeOp, DimLikeOp, OneOperandOp, required
from irkit.dialects.layouts import (
    are_cast_compatible,
    canonicalize_layout,
    collapsed_type,
    expanded_type,
    select_dims,
    slice_type,
)
from irkit.dialects.reshapes import CollapseLikeOp, ExpandLikeOp
from irkit.dialects.slices import MixedListsOp, Slice, SliceOp, match_dims, parse_mixed, print_mixed, sliced, static
from irkit.ir.affine import AffineMap
from irkit.ir.core import Value
from irkit.ir.facts import asserted
from irkit.ir.interfaces import ViewLikeOp
from irkit.ir.operands import Operand, Operands
from irkit.ir.rules import Rules
from irkit.ir.shapes import implies
from irkit.ir.syntax.affine_parser import parse_affine_map
from irkit.ir.syntax.parser import Parser
from irkit.ir.syntax.printer import Printer
from irkit.ir.types import BaseMemRefType, IndexType, MemRefType, Type, commas, index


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


class DimOp(DimLikeOp):
    name = "memref.dim"
    source = Operand(0, BaseMemRefType)


class RankOp(OneOperandOp):
    name = "memref.rank"
    result_kinds = (IndexType,)
    source = Operand(0, BaseMemRefType)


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


class CollapseShapeOp(CollapseLikeOp, ViewLikeOp):
    name = "memref.collapse_shape"
    result_name = "collapse_shape"
    result_kinds = (MemRefType,)
    source = Operand(0, MemRefType)

    def verify(self, rules: Rules) -> None:
        super().verify(rules)
        if not (expected := collapsed_type(self.source.type, self.reassociation)):
            raise self.op_error(f"cannot merge dimensions of '{self.source.type}' that have gaps between them")
        if self.result.type != expected:
            raise self.op_error(f"expected collapsed type to be '{expected}' but found '{self.result.type}'")


class ExpandShapeOp(ExpandLikeOp, ViewLikeOp):
    name = "memref.expand_shape"
    result_name = "expand_shape"
    result_kinds = (MemRefType,)
    source = Operand(0, MemRefType)
    size = Operands(1, IndexType)

    def verify(self, rules: Rules) -> None:
        super().verify(rules)
        if not self.source.type.strided:
            raise self.op_error(f"needs a strided source, but got '{self.source.type}'")
        if self.result.type != (
            expected := expanded_type(self.source.type, self.reassociation, self.result.type.shape)
        ):
            raise self.op_error(f"expected expanded type to be '{expected}' but found '{self.result.type}'")


class ReinterpretCastOp(MixedListsOp, ViewLikeOp):
    """A view with any offset, sizes and strides. They count from the start of the buffer, not from the source."""

    name = "memref.reinterpret_cast"
    result_name = "reinterpret_cast"
    static_lists, inherent = SliceOp.static_lists, SliceOp.inherent
    labels = ("offset", "sizes", "strides")
    result_kinds = (MemRefType,)
    source = Operand(0, BaseMemRefType)
    offset, size, stride = (Operands(position, IndexType) for position in (1, 2, 3))

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        source, lists = parser.name(), []
        for separator, label in zip(("to", ",", ","), cls.labels, strict=True):
            for token in (separator, label, ":"):
                parser.expect(token)
            lists.append(parse_mixed(parser))
        attributes, (source_type, type) = parser.dictionary() | cls.static_parts(lists), parser.conversion()
        return cls([parser.resolve(source, source_type), *Slice(*lists).values], [type], attributes)

    def print(self, printer: Printer) -> str:
        lists = commas(
            f"{label}: [{print_mixed(printer, n)}]" for label, n in zip(self.labels, self.lists, strict=True)
        )
        rest = f"{printer.attributes(self, *self.static_lists)} : {self.source.type} to {self.result.type}"
        return f" {printer.name(self.source)} to {lists}{rest}"

    def verify(self, rules: Rules) -> None:
        source, result = self.source.type, self.result.type
        if (source.element_type, source.memory_space) != (result.element_type, result.memory_space):
            raise self.op_error(f"cannot change the element type or the memory space, as from '{source}' to '{result}'")
        claims = (result.offset,), result.shape, result.strides
        for label, numbers, claimed in zip(self.labels, self.lists, claims, strict=True):
            if not result.strided or not implies(static(numbers), claimed):
                raise self.op_error(f"has the {label} {list(static(numbers))}, which does not give '{result}'")


class ExtractStridedMetadataOp(ViewLikeOp):
    """Takes a view apart: its buffer, its offset, then its sizes, then its strides."""

    name = "memref.extract_strided_metadata"
    result_kinds = None
    source = Operand(0, MemRefType)

    def name_hint(self, value: Value) -> str:
        number, rank = self.results.index(value), (len(self.results) - 2) // 2
        return ("base_buffer", "offset")[number] if number < 2 else "sizes" if number < 2 + rank else "strides"

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        source = parser.resolve(parser.name(), parser.colon_type())
        parser.expect("->")
        return cls([source], parser.types(), parser.dictionary())

    def print(self, printer: Printer) -> str:
        return f" {printer.typed(self.operands)} -> {commas(r.type for r in self.results)}{printer.attributes(self)}"

    def verify(self, rules: Rules) -> None:
        source = self.source.type
        expected = [MemRefType((), source.element_type, None, source.memory_space), *[index] * (1 + 2 * source.rank)]
        if not source.strided or [result.type for result in self.results] != expected:
            raise self.op_error(f"needs a strided source, and the results ({commas(expected)})")
