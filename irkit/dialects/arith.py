"""The arith dialect, of which irkit needs only constants."""

from typing import Self

from irkit.ir import (
    FloatAttr,
    IntegerAttr,
    IntegerType,
    OpaqueAttr,
    Operation,
    Parser,
    Printer,
    Rules,
    Type,
    Value,
    i1,
    i64,
    index,
)
from irkit.ir.attributes import Attribute, format_attribute


def _type_of(attribute: Attribute | None) -> Type | None:
    if isinstance(attribute, int):
        return i1 if isinstance(attribute, bool) else i64
    return attribute.type if isinstance(attribute, IntegerAttr | FloatAttr | OpaqueAttr) else None


class ConstantOp(Operation):
    """A value that is known at compile time."""

    name = "arith.constant"
    inherent = ("value",)
    result_kinds = (Type,)

    def __init__(self, value: int, type: Type = index) -> None:
        super().__init__([], [type], {"value": IntegerAttr(value, type)})

    @property
    def value(self) -> int | float | None:
        """The number, or None for a constant that irkit keeps only as text, such as a whole tensor."""
        attribute = self.attributes["value"]
        return int(attribute) if isinstance(attribute, int) else getattr(attribute, "value", None)

    @property
    def result_name(self) -> str:
        type = self.result.type
        if not isinstance(self.value, int):
            return "cst"
        if type == i1:
            return format_attribute(bool(self.value))
        return f"c{self.value}" if type == index else f"c{self.value}_{type}"

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        attributes, start, value = parser.dictionary(), parser.position, parser.attribute()
        if (type := _type_of(value)) is None:
            raise parser.error("expected a constant with a type, such as `1 : index`", start)
        return cls.create([], [type], attributes | {"value": value})

    def print(self, printer: Printer) -> str:
        return f"{printer.attributes(self, 'value')} {format_attribute(self.attributes['value'])}"

    def verify(self, rules: Rules) -> None:
        if _type_of(self.attributes.get("value")) != self.result.type:
            raise self.op_error("failed to verify that all of {value, result} have same type")
        if isinstance(self.result.type, IntegerType) and self.result.type.signedness:
            raise self.op_error("integer return type must be signless")


def constant_index(number: int | Value) -> int | None:
    """The number, if it is known at compile time."""
    if isinstance(number, int):
        return number
    constant = number.producer(ConstantOp)
    return constant.value if constant and number.type == index and isinstance(constant.value, int) else None
