"""Writing IR as text, the way `mlir-opt` does."""

from collections.abc import Iterable

from irkit.ir.attributes import Attribute, format_attribute, format_dictionary, quote
from irkit.ir.builtin import ModuleOp, UnregisteredOp
from irkit.ir.core import Block, Operation, Region, Value
from irkit.ir.names import Names
from irkit.ir.types import FunctionType, commas


class Printer:
    def __init__(self, root: Operation, generic: bool = False, keep_names: bool = False) -> None:
        self.generic = generic
        self.names = Names(root, generic, keep_names)
        self.indent = ""

    def name(self, value: Value) -> str:
        return self.names.values.get(value) or f"%{value.name or '_'}"

    def list(self, values: Iterable[Value]) -> str:
        return ", ".join(map(self.name, values))

    def typed(self, values: Iterable[Value]) -> str:
        return f"{self.list(values)} : {commas(value.type for value in values)}"

    def attributes(self, op: Operation, *shown_elsewhere: str) -> str:
        rest = op.attributes and {name: value for name, value in op.attributes.items() if name not in shown_elsewhere}
        return f" {format_dictionary(rest)}" if rest else ""

    def operation(self, op: Operation) -> str:
        results = ""
        if op.results:
            count = f":{len(op.results)}" if len(op.results) > 1 else ""
            results = f"{self.name(op.results[0]).partition('#')[0]}{count} = "
        if self.generic or isinstance(op, UnregisteredOp):
            return results + self._generic(op)
        return results + self._short_name(op) + op.print(self)

    def _short_name(self, op: Operation) -> str:
        """A module or a function lends its dialect to the ops directly inside it."""
        if not op.name.startswith(("func.", "builtin.")):
            return op.name
        return op.name.removeprefix("func." if op.parent and op.parent.name == "func.func" else "builtin.")

    def _generic(self, op: Operation) -> str:
        attributes = dict(op.generic_attributes())
        inherent = {name: attributes.pop(name) for name in (*op.inherent, "operandSegmentSizes") if name in attributes}
        properties: Attribute | None = inherent or None
        if isinstance(op, UnregisteredOp):
            attributes, properties = op.attributes, op.properties
        text = f"{quote(op.name)}({self.list(op.operands)})"
        if op.successors:
            text += f"[{commas(self.names.blocks.get(block, '^_') for block in op.successors)}]"
        if properties is not None:
            text += f" <{format_attribute(properties)}>"
        if regions := self.names.regions(op):
            text += f" ({commas(map(self.region, regions))})"
        if attributes:
            text += f" {format_dictionary(attributes)}"
        return f"{text} : {signature(op)}"

    def region(self, region: Region, entry_label: bool = True) -> str:
        outer, lines = self.indent, ["{"]
        self.indent += "  "
        for number, block in enumerate(region.blocks):
            if number or (entry_label and (block.arguments or not block.first)):
                lines.append(outer + self._label(block))
            lines += [self.indent + self.operation(op) for op in block]
        self.indent = outer
        return "\n".join([*lines, outer + "}"])

    def _label(self, block: Block) -> str:
        arguments = commas(f"{self.name(argument)}: {argument.type}" for argument in block.arguments)
        return self.names.blocks[block] + (f"({arguments}):" if arguments else ":")


def signature(op: Operation) -> FunctionType:
    return FunctionType(tuple(value.type for value in op.operands), tuple(value.type for value in op.results))


def print_ir(op: Operation, *, generic: bool = False, keep_names: bool = False) -> str:
    """The text of `op`. MLIR renames every value as it prints; `keep_names` keeps the names of the source text."""
    text = Printer(op, generic, keep_names).operation(op) + "\n"
    return f"{text}\n{op.resources}" if isinstance(op, ModuleOp) and op.resources else text
