"""The arith dialect: constants, and arithmetic on numbers."""

from collections.abc import Callable
from functools import partial
from operator import eq, gt, lt
from typing import Self

from irkit import ir
from irkit.dialects.common import element_type
from irkit.dialects.scalar import ANY, BOOL, FLOAT, INTEGER, INTEGER_OR_INDEX, NUMBER, ScalarOp, define_ops
from irkit.ir.attributes import format_attribute


def _type_of(attribute: ir.Attribute | None) -> ir.Type | None:
    if isinstance(attribute, int):
        return ir.i1 if isinstance(attribute, bool) else ir.i64
    return None if isinstance(attribute, ir.DenseArrayAttr) else getattr(attribute, "type", None)


class ConstantOp(ir.Operation):
    """A value that is known at compile time."""

    name = "arith.constant"
    inherent = ("value",)
    result_kinds = (ir.Type,)

    def __init__(self, value: int, type: ir.Type = ir.index) -> None:
        super().__init__([], [type], {"value": ir.IntegerAttr(value, type)})

    @property
    def value(self) -> int | float | None:
        """The number, or None for any other constant, such as a whole tensor."""
        attribute = self.attributes["value"]
        return int(attribute) if isinstance(attribute, int) else getattr(attribute, "value", None)

    @property
    def result_name(self) -> str:
        type = self.result.type
        if not isinstance(self.value, int):
            return "cst"
        if type == ir.i1:
            return format_attribute(bool(self.value))
        return f"c{self.value}" if type == ir.index else f"c{self.value}_{type}"

    @classmethod
    def parse(cls, parser: ir.Parser) -> Self:
        attributes, start, value = parser.dictionary(), parser.position, parser.attribute()
        if (type := _type_of(value)) is None:
            raise parser.error("expected a constant with a type, such as `1 : index`", start)
        return cls.create([], [type], attributes | {"value": value})

    def print(self, printer: ir.Printer) -> str:
        return f"{printer.attributes(self, 'value')} {format_attribute(self.attributes['value'])}"

    def verify(self, rules: ir.Rules) -> None:
        if _type_of(self.attributes.get("value")) != self.result.type:
            raise self.op_error("failed to verify that all of {value, result} have same type")
        if isinstance(self.result.type, ir.IntegerType) and self.result.type.signedness:
            raise self.op_error("integer return type must be signless")


def constant_index(number: int | ir.Value) -> int | None:
    """The number, if it is known at compile time."""
    if isinstance(number, int):
        return number
    constant = number.producer(ConstantOp)
    return constant.value if constant and number.type == ir.index and isinstance(constant.value, int) else None


class SelectOp(ScalarOp):
    """One of two values. A tensor of conditions chooses element by element."""

    name = "arith.select"
    takes, gives = (BOOL, ANY, ANY), (ANY,)
    second = (1, 2, 3)

    @classmethod
    def signature_for(cls, written: list[ir.Type]) -> tuple[list[ir.Type], list[ir.Type]]:
        return super().signature_for([ir.i1, *written][-2:])  # A condition of type i1 is not written.

    @property
    def written_types(self) -> list[ir.Type]:
        return [self.result.type] if self.operands[0].type == ir.i1 else super().written_types


class ConversionOp(ScalarOp):
    """Unlike a cast of a tensor or a memref, it makes a new number."""

    widths: Callable[[int, int], bool] | None = None  # How the two must compare.
    second, separator = (1,), " to "

    def verify(self, rules: ir.Rules) -> None:
        super().verify(rules)
        source, result = element_type(self.operands[0]), element_type(self.result)
        is_index_cast = [source, result].count(ir.index) == 1
        widths_fit = not self.widths or self.widths(ir.bit_width(source), ir.bit_width(result))
        if not widths_fit or is_index_cast != self.name.startswith("arith.index_cast"):
            raise self.op_error(f"cannot convert '{source}' to '{result}'")


on_integers = partial(define_ops, "arith", takes=[INTEGER_OR_INDEX] * 2, gives=[INTEGER_OR_INDEX])
on_integers("addi subi muli shli", inherent=("overflowFlags",))
on_integers("divsi divui shrsi shrui", inherent=("isExact",))
on_integers("ceildivsi ceildivui floordivsi remsi remui andi ori xori maxsi maxui minsi minui")
on_integers("mulsi_extended mului_extended", gives=[INTEGER_OR_INDEX] * 2)
on_integers("addui_extended", gives=[INTEGER_OR_INDEX, BOOL], second=[3])
INTEGER_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
on_integers("cmpi", gives=[BOOL], inherent=("predicate",), predicates=INTEGER_PREDICATES)

on_floats = partial(define_ops, "arith", takes=[FLOAT, FLOAT], gives=[FLOAT], inherent=("fastmath",))
on_floats("addf subf mulf divf", inherent=("fastmath", "roundingmode"))
on_floats("remf maximumf minimumf maxnumf minnumf")
on_floats("negf", takes=[FLOAT])
ORDERS = ("eq", "gt", "ge", "lt", "le", "ne")  # With a NaN, an ordered test is false and an unordered one is true.
FLOAT_PREDICATES = ("false", *(f"o{o}" for o in ORDERS), "ord", *(f"u{o}" for o in ORDERS), "uno", "true")
on_floats("cmpf", gives=[BOOL], inherent=("predicate", "fastmath"), predicates=FLOAT_PREDICATES)

converting = partial(define_ops, "arith", base=ConversionOp)
converting("extsi extui", takes=[INTEGER], gives=[INTEGER], widths=lt, inherent=("nonNeg",))
converting("trunci", takes=[INTEGER], gives=[INTEGER], widths=gt, inherent=("overflowFlags",))
converting("extf", takes=[FLOAT], gives=[FLOAT], widths=lt, inherent=("fastmath",))
converting("truncf", takes=[FLOAT], gives=[FLOAT], widths=gt, inherent=("fastmath", "roundingmode"))
converting("convertf", takes=[FLOAT], gives=[FLOAT], widths=eq, inherent=("fastmath", "roundingmode"))
converting("sitofp uitofp", takes=[INTEGER], gives=[FLOAT], inherent=("nonNeg",))
converting("fptosi fptoui", takes=[FLOAT], gives=[INTEGER])
converting("index_cast index_castui", takes=[INTEGER_OR_INDEX], gives=[INTEGER_OR_INDEX], inherent=("nonNeg",))
converting("bitcast", takes=[NUMBER], gives=[NUMBER], widths=eq)
