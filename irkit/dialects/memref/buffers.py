"""The memref ops that make, free, read and write buffers."""

from collections.abc import Mapping, Sequence
from typing import Self

from irkit.dialects.common import (
    OneOperandOp,
    ReadLikeOp,
    colon_type,
    indices,
    parse_attributes,
    required,
    verify_dynamic_sizes,
    verify_element,
)
from irkit.dialects.func import VISIBILITIES
from irkit.ir.affine import AffineMap
from irkit.ir.attributes import UNIT, Attribute, SymbolRefAttr, format_attribute, quote
from irkit.ir.core import SEGMENTS, Effect, Operation, Value
from irkit.ir.operands import Operand, Operands, segments, stored_segments
from irkit.ir.rules import Rules
from irkit.ir.shapes import compatible_shapes
from irkit.ir.syntax.parser import Parser
from irkit.ir.syntax.printer import Printer
from irkit.ir.types import DYNAMIC, BaseMemRefType, IndexType, MemRefType, RankedTensorType, StridedLayout, Type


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
        attributes = parse_attributes(parser, ["alignment"]) | segments(sizes, symbols)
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


class AllocaOp(AllocOp):
    """A buffer on the stack, which lasts until its function returns."""

    name = "memref.alloca"
    result_name = "alloca"


class DeallocOp(OneOperandOp):
    """Frees a buffer. Any later access to it is undefined."""

    name = "memref.dealloc"
    effects = Effect.FREE
    memref = Operand(0, BaseMemRefType)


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
        memref, at = parser.name(), indices(parser, parser.names("["))
        attributes = parse_attributes(parser, cls.inherent)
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


class GlobalOp(Operation):
    """A buffer that lasts as long as the program. With no initial value it is defined somewhere else."""

    name = "memref.global"
    inherent = ("sym_name", "sym_visibility", "type", "initial_value", "constant", "alignment")
    has_effects = True

    @property
    def type(self) -> MemRefType:
        return required(self, "type", MemRefType)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        attributes: dict[str, Attribute] = {"sym_visibility": parser.string()} if parser.at('"') else {}
        attributes |= {"constant": UNIT} if parser.take_keyword("constant") else {}
        attributes |= {"sym_name": parser.symbol(), "type": (type := colon_type(parser, MemRefType))}
        if parser.take("="):
            contents = RankedTensorType(type.shape, type.element_type)
            attributes["initial_value"] = UNIT if parser.take_keyword("uninitialized") else parser.elements(contents)
        return cls(attributes=parse_attributes(parser, ["alignment"]) | attributes)

    def print(self, printer: Printer) -> str:
        text = f" {quote(self.attributes['sym_visibility'])}" if "sym_visibility" in self.attributes else ""
        text += " constant" if "constant" in self.attributes else ""
        text += f" {SymbolRefAttr(self.attributes['sym_name'])} : {self.type}"
        if (value := self.attributes.get("initial_value")) is not None:
            text += " = " + ("uninitialized" if value == UNIT else format_attribute(value).rpartition(" : ")[0])
        return text + printer.attributes(self, *self.inherent[:-1])

    def verify(self, rules: Rules) -> None:
        required(self, "sym_name", str)
        if self.attributes.get("sym_visibility", "public") not in VISIBILITIES:
            raise self.op_error('visibility expected to be one of ["public", "private", "nested"]')
        if not self.type.has_static_shape:
            raise self.op_error(f"needs a static shape, but has '{self.type}'")
        value, contents = (
            self.attributes.get("initial_value", UNIT),
            RankedTensorType(self.type.shape, self.type.element_type),
        )
        if value != UNIT and getattr(value, "type", None) != contents:
            raise self.op_error(f"needs an initial value of the type '{contents}'")


class GetGlobalOp(Operation):
    name = "memref.get_global"
    inherent = ("name",)
    result_kinds = (MemRefType,)

    @property
    def symbol(self) -> str:
        return required(self, "name", SymbolRefAttr).name

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        name, type = SymbolRefAttr(parser.symbol()), parser.colon_type()
        return cls([], [type], parser.dictionary() | {"name": name})

    def print(self, printer: Printer) -> str:
        return f" {self.attributes['name']} : {self.result.type}{printer.attributes(self, 'name')}"

    def verify_symbol_uses(self, symbols: Mapping[str, Operation]) -> None:
        if not isinstance(target := symbols.get(self.symbol), GlobalOp):
            raise self.op_error(f"'{self.symbol}' does not reference a valid global memref")
        if target.type != self.result.type:
            raise self.op_error(f"gives '{self.result.type}', but @{self.symbol} is '{target.type}'")
