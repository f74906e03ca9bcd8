"""Assembly formats: as in MLIR's TableGen, one template gives an op both its parser and its printer.

    $source[$indices] attr-dict : type($source)

`$name` is a field of operands, an attribute, or `$region`, and `[$static_name]` is a list such as `[4, %n]`. The rest
is written as it stands, but for `attr-dict`, `functional-type`, `type(...)`, and three kinds of attribute: `int(...)`,
a bare `map(...)`, and a `flag(...)` that is a keyword or nothing. Operands are written in their order.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any, NamedTuple

from irkit.ir.attributes import UNIT, format_attribute
from irkit.ir.syntax.affine_parser import parse_affine_map
from irkit.ir.types import IndexType, ShapedType, Type, commas, index

if TYPE_CHECKING:
    from irkit.ir import Operation, Parser, Printer, Value
    from irkit.ir.core import Op
    from irkit.ir.syntax.parser import Name


TOKEN = r"( ?)(?:(type|int|map|flag)\(\$(\w+)\)|\[\$(static_\w+)\]|\$(\w+)|(attr-dict|functional-type)|(\w+|->|\S))"
FORMATS: dict[type[Operation], list[Piece]] = {}  # Each is compiled when it is first needed.


class Piece(NamedTuple):
    kind: str
    name: str
    space: str  # What stands before it, unless it prints as nothing.


def compile_format(op: type[Operation]) -> list[Piece]:
    kinds = dict.fromkeys(op.inherent, "attribute") | {"region": "region"}
    kinds |= {field.name: "operands" if field.variadic else "operand" for field in op.operand_fields}
    pieces = FORMATS[op] = []
    for space, directive, argument, listed, variable, whole, literal in re.findall(TOKEN, op.assembly_format):
        kind = directive or whole or ("list" if listed else kinds[variable] if variable else "literal")
        pieces.append(Piece(kind, argument or listed or variable or literal, space))
    return pieces


def parse_by_format(op: type[Op], parser: Parser) -> Op:
    names: dict[str, list[Name]] = {}
    types: dict[str, list[Type]] = {}
    attributes: dict[str, Any] = {}
    listed: list[Value] = []
    regions, signature = [], None
    for kind, name, _ in FORMATS.get(op) or compile_format(op):
        match kind:
            case "literal":
                parser.expect(name)
            case "operand":
                names[name] = [parser.name()]
            case "type":
                types[name] = [parser.type()] if op.result_kinds is not None or name != "result" else parser.types()
            case "attr-dict":
                attributes = parser.attributes(op.inherent) | attributes
            case "list":
                attributes[name], values = parser.mixed_list("[")
                listed += values
            case "operands":
                names[name] = parser.separated(parser.name) if parser.at("%") else []
            case "functional-type":
                signature = parser.function_type()
            case "region":
                regions.append(parser.region())
            case "flag":
                attributes |= {name: UNIT} if parser.take_keyword(name) else {}
            case "map":
                attributes[name] = parse_affine_map(parser)
            case _:
                attributes[name] = parser.integer() if kind == "int" else parser.attribute()
    if signature:
        operands = parser.resolve_all([name for group in names.values() for name in group], signature.inputs)
        return op.create(operands, signature.results, attributes, regions)
    operands = [
        parser.resolve(name, types[field.name][0] if field.name in types else _implied(field.kind, types, parser))
        for field in op.operand_fields
        for name in names.get(field.name, ())
    ]
    results = types.get("result") or [_implied(kind, types, parser) for kind in op.result_kinds or ()]
    return op.create(operands + listed, results, attributes, regions)


def _implied(kind: type[Type], written: dict[str, list[Type]], parser: Parser) -> Type:
    """A type that is not written is an index, or else the last that is written, or that one's element type."""
    if kind is IndexType:
        return index
    *_, (last,) = written.values()
    if not isinstance(last, ShapedType):
        raise parser.expected(f"a tensor or memref type, but found '{last}'")
    return last.element_type if kind is Type else last


def print_by_format(op: Operation, printer: Printer) -> str:
    text, operands, pieces = [], iter(op.operands), FORMATS.get(type(op)) or compile_format(type(op))
    for kind, name, space in pieces:
        match kind:
            case "literal":
                piece = name
            case "operand":
                piece = printer.name(next(operands))
            case "type":
                piece = commas(r.type for r in op.results) if name == "result" else getattr(op, name).type.text
            case "attr-dict":
                shown = (name for kind, name, _ in pieces if kind not in ("literal", "operand", "operands", "type"))
                piece = printer.attributes(op, *shown).lstrip() if op.attributes else ""
            case "list":
                piece = f"[{printer.mixed_list(op.attributes[name], operands)}]"
            case "operands":
                piece = printer.list(operands)
            case "functional-type":
                piece = op.signature.text
            case "region":
                piece = printer.region(op.regions[0], entry_label=True)
            case "flag":
                piece = name if name in op.attributes else ""
            case "map":
                piece = op.attributes[name].body
            case _:
                piece = str(op.attributes[name]) if kind == "int" else format_attribute(op.attributes[name])
        text.append(space + piece if piece else "")
    return "".join(text)
