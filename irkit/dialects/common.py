"""What several dialects share: casts, `dim`, `rank`, indexing and dynamic sizes."""

from collections.abc import Sequence
from typing import Self, TypeVar

from irkit.ir import (
    DYNAMIC,
    Attribute,
    IndexType,
    Operand,
    Operation,
    Parser,
    Printer,
    RankedType,
    Rules,
    ShapedType,
    Type,
    Value,
    index,
)
from irkit.ir.syntax.parser import Name

T = TypeVar("T", bound=Type)
A = TypeVar("A")


def define(base: type[Operation], name: str, **traits: object) -> None:
    """Make the class of an op that is a row in a table."""
    type(name, (base,), {"name": name, **traits})


def element_type(value: Value) -> Type:
    return value.type.element_type if isinstance(value.type, ShapedType) else value.type


def indices(parser: Parser, names: Sequence[Name]) -> list[Value]:
    return [parser.resolve(name, index) for name in names]


def colon_type(parser: Parser, kind: type[T]) -> T:
    parser.expect(":")
    start, type = parser.position, parser.type()
    if not isinstance(type, kind):
        raise parser.error(f"invalid kind of type specified: expected {kind.description}, but found '{type}'", start)
    return type


def required(op: Operation, name: str, kind: type[A]) -> A:
    """An attribute that the op cannot do without."""
    if not isinstance(attribute := op.attributes.get(name), kind):
        raise op.op_error(f"requires attribute '{name}'")
    return attribute


def verify_dynamic_sizes(op: Operation, given: int) -> None:
    if given != (needed := op.result.type.shape.count(DYNAMIC)):
        raise op.op_error(f"incorrect number of dynamic sizes, has {given}, expected {needed}")


def verify_element(op: Operation, container: RankedType, element: Value) -> None:
    if element.type != container.element_type:
        raise op.op_error(f"failed to verify that '{element.type}' is the element type of '{container}'")


class CastLikeOp(Operation):
    """The same value under another type. A cast moves no data: it forgets a fact, or asserts one."""

    result_name = "cast"

    def __init__(self, source: Value, type: Type) -> None:
        super().__init__([source], [type])

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        source, attributes = parser.name(), parser.dictionary()
        source_type, type = parser.conversion()
        return cls.create([parser.resolve(source, source_type)], [type], attributes)

    def print(self, printer: Printer) -> str:
        source = self.operands[0]
        return f" {printer.name(source)}{printer.attributes(self)} : {source.type} to {self.result.type}"

    def incompatible(self) -> Exception:
        types = f"operand type '{self.operands[0].type}' and result type '{self.result.type}'"
        return self.op_error(f"{types} are cast incompatible")


class DimLikeOp(Operation):
    """The run-time size of one dimension."""

    result_name = "dim"
    result_kinds = (IndexType,)
    index = Operand(1, IndexType)

    def __init__(self, source: Value[ShapedType], dimension: Value) -> None:
        super().__init__([source, dimension], [index])

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        attributes, source = parser.dictionary(), parser.name()
        parser.expect(",")
        dimension = parser.resolve(parser.name(), index)
        return cls.create([parser.resolve(source, parser.colon_type()), dimension], [index], attributes)

    def print(self, printer: Printer) -> str:
        return f"{printer.attributes(self)} {printer.list(self.operands)} : {self.operands[0].type}"

    def verify(self, rules: Rules) -> None:
        type, kind = self.operands[0].type, self.dialect
        if isinstance(type, RankedType) and type.rank == 0:
            wanted = {
                "tensor": "non-0-ranked or unranked tensor",
                "memref": "unranked.memref of any type values or non-0-ranked.memref of any type values",
            }
            raise self.op_error(f"operand #0 must be {wanted[kind]}, but got '{type}'")


class OneOperandOp(Operation):
    """An op that is written `name %x : type`, and gives an index or nothing."""

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        name, attributes = parser.name(), parser.dictionary()
        return cls([parser.resolve(name, parser.colon_type())], [index] if cls.result_kinds else [], attributes)

    def print(self, printer: Printer) -> str:
        return f" {printer.list(self.operands)}{printer.attributes(self)} : {self.operands[0].type}"


def parse_attributes(parser: Parser, names: Sequence[str]) -> dict[str, Attribute]:
    """The attributes of an op. LLVM main writes some before the braces, as `alignment = 64` or `alignment(64)`."""
    attributes = {}
    while name := next(filter(parser.take_keyword, names), None):
        if parser.take("("):
            attributes[name] = parser.attribute()
            parser.expect(")")
        else:
            parser.expect("=")
            attributes[name] = parser.integer()
    return attributes | parser.dictionary()


class ReadLikeOp(Operation):
    """One element of a tensor or memref."""

    result_kinds = (Type,)

    def __init__(self, source: Value[RankedType], indices: Sequence[Value]) -> None:
        super().__init__([source, *indices], [source.type.element_type])

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        source, at = parser.name(), indices(parser, parser.names("["))
        attributes = parse_attributes(parser, cls.inherent)
        type = colon_type(parser, ShapedType)
        return cls.create([parser.resolve(source, type), *at], [type.element_type], attributes)

    def print(self, printer: Printer) -> str:
        source, *at = self.operands
        return f" {printer.name(source)}[{printer.list(at)}]{printer.attributes(self)} : {source.type}"


class BlankTensorOp(Operation):
    """A tensor of which only the shape is defined. It takes one operand for each `?`."""

    def __init__(self, type: Type, dynamic_sizes: Sequence[Value] = ()) -> None:
        super().__init__(dynamic_sizes, [type])

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        sizes, attributes = indices(parser, parser.names("(")), parser.dictionary()
        return cls.create(sizes, [parser.colon_type()], attributes)

    def print(self, printer: Printer) -> str:
        return f"({printer.list(self.operands)}){printer.attributes(self)} : {self.result.type}"

    def verify(self, rules: Rules) -> None:
        verify_dynamic_sizes(self, len(self.operands))
