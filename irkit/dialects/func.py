"""The func dialect: functions, calls and returns."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from irkit import ir
from irkit.dialects.common import VISIBILITIES, verify_symbol
from irkit.dialects.regions import YieldLikeOp
from irkit.ir.attributes import format_dictionary
from irkit.ir.syntax.parser import Name


class FuncOp(ir.Operation):
    """A function. Without a body it is a declaration: the code is somewhere else."""

    name = "func.func"
    inherent = ("sym_name", "function_type", "sym_visibility", "arg_attrs", "res_attrs", "no_inline")
    region_count = 1
    is_isolated = has_effects = True
    sym_name = ir.Attr("sym_name", str)
    type = ir.Attr("function_type", ir.FunctionType)

    def __init__(self, name: str, type: ir.FunctionType, body: ir.Block | None = None) -> None:
        private = {} if body else {"sym_visibility": "private"}
        region = ir.Region([body] if body else [])
        super().__init__([], [], {"sym_name": name, "function_type": type, **private}, [region])

    @property
    def body(self) -> ir.Block | None:
        return next(iter(self.regions[0].blocks), None)

    @property
    def arg_attrs(self) -> tuple[dict[str, Any], ...]:
        return self.attributes.get("arg_attrs") or ({},) * len(self.type.inputs)

    @classmethod
    def parse(cls, parser: ir.Parser) -> Self:
        def argument() -> tuple[ir.Type, dict[str, ir.Attribute]]:
            if is_named := parser.at("%"):
                named.append(parser.argument())
            type, attributes = named[-1][1] if is_named else parser.type(), parser.dictionary()
            parser.skip_location()
            return type, attributes

        named: list[tuple[Name, ir.Type]] = []
        attributes: dict[str, ir.Attribute] = {}
        if visibility := next(filter(parser.take_keyword, VISIBILITIES), None):
            attributes["sym_visibility"] = visibility
        attributes["sym_name"] = parser.symbol()
        start, inputs, results = parser.position, parser.bracketed("(", argument), []
        if parser.take("->"):
            results = parser.bracketed("(", argument) if parser.at("(") else [(parser.type(), {})]
        attributes["function_type"] = ir.FunctionType(tuple(t for t, _ in inputs), tuple(t for t, _ in results))
        for key, items in (("arg_attrs", inputs), ("res_attrs", results)):
            if any(entries for _, entries in items):
                attributes[key] = tuple(entries for _, entries in items)
        if parser.take_keyword("attributes"):
            attributes = parser.dictionary() | attributes
        if not parser.at("{") or parser.at("{-#"):
            return cls.create(attributes=attributes, regions=[ir.Region()])
        if len(named) != len(inputs):
            raise parser.error("each argument of a function with a body needs a name, as in `%x: f32`", start)
        if not (region := parser.region(named, isolated=True)).blocks:
            raise parser.error("custom op 'func.func' expected non-empty function body", start)
        return cls.create(attributes=attributes, regions=[region])

    def print(self, printer: ir.Printer) -> str:
        def annotated(items: Sequence[object], entries: Sequence[dict[str, ir.Attribute]]) -> str:
            return ir.commas(f"{x} {format_dictionary(e)}" if e else x for x, e in zip(items, entries, strict=True))

        inputs = [f"{printer.name(a)}: {a.type}" for a in self.body.arguments] if self.body else self.type.inputs
        text = f" {self.attributes['sym_visibility']}" if "sym_visibility" in self.attributes else ""
        text += f" {ir.SymbolRefAttr(self.sym_name)}({annotated(inputs, self.arg_attrs)})"
        if any(self.attributes.get("res_attrs", ())):
            text += f" -> ({annotated(self.type.results, self.attributes['res_attrs'])})"
        elif self.type.results:
            text += str(ir.FunctionType((), self.type.results)).removeprefix("()")
        shown = ("sym_name", "function_type", "sym_visibility", "arg_attrs", "res_attrs")
        text += printer.attributes(self, *shown, keyword=" attributes")
        return f"{text} {printer.region(self.regions[0])}" if self.body else text

    def verify(self, rules: ir.Rules) -> None:
        for name, types in (("arg_attrs", self.type.inputs), ("res_attrs", self.type.results)):
            entries = self.attributes.get(name, ({},) * len(types))
            if not isinstance(entries, tuple) or [type(entry) for entry in entries] != [dict] * len(types):
                raise self.op_error(f"expects '{name}' to be an array of {len(types)} dictionaries")
        if verify_symbol(self) == "public" and not self.body:
            raise self.op_error("symbol declaration cannot have public visibility")
        if self.body and tuple(argument.type for argument in self.body.arguments) != self.type.inputs:
            raise self.op_error("the arguments of the entry block must match the function signature")


class ReturnOp(YieldLikeOp):
    """Ends a function, and hands its operands to the caller."""

    name = "func.return"

    def verify(self, rules: ir.Rules) -> None:
        if not isinstance(function := self.parent, FuncOp):
            raise self.op_error("expects parent op 'func.func'")
        promised = function.type.results
        if len(self.operands) != len(promised):
            raise self.op_error(
                f"has {len(self.operands)} operands, but enclosing function (@{function.sym_name}) "
                f"returns {len(promised)}"
            )
        for number, (operand, type) in enumerate(zip(self.operands, promised, strict=True)):
            if operand.type != type:
                raise self.error(
                    f"type of return operand {number} ('{operand.type}') doesn't match function result type "
                    f"('{type}') in function @{function.sym_name}"
                )


class CallOp(ir.Operation):
    """Runs a function of the same module."""

    name = "func.call"
    inherent = ("callee", "arg_attrs", "res_attrs", "no_inline")
    result_kinds = None
    effects = ir.Effect.ANY
    argument = ir.Operands(0, ir.Type)
    assembly_format = " $callee($argument) attr-dict : functional-type"

    def __init__(self, callee: FuncOp, arguments: Sequence[ir.Value]) -> None:
        super().__init__(arguments, callee.type.results, {"callee": ir.SymbolRefAttr(callee.sym_name)})

    @property
    def callee(self) -> str:
        return self.required("callee", ir.SymbolRefAttr).name

    def verify_symbol_uses(self, symbols: Mapping[str, ir.Operation]) -> None:
        if not isinstance(callee := symbols.get(self.callee), FuncOp):
            raise self.op_error(f"'{self.callee}' does not reference a valid function")
        if len(self.operands) != len(callee.type.inputs):
            raise self.op_error("incorrect number of operands for callee")
        for number, (operand, type) in enumerate(zip(self.operands, callee.type.inputs, strict=True)):
            if operand.type != type:
                raise self.op_error(
                    f"operand type mismatch: expected operand type '{type}', but provided '{operand.type}' "
                    f"for operand number {number}"
                )
        if len(self.results) != len(callee.type.results):
            raise self.op_error("incorrect number of results for callee")
        for number, (result, type) in enumerate(zip(self.results, callee.type.results, strict=True)):
            if result.type != type:
                raise self.op_error(f"result type mismatch at index {number}")
