"""Writing IR as text, the way `mlir-opt` does."""

from collections.abc import Iterable

from irkit.ir.attributes import format_attribute, format_dictionary, quote
from irkit.ir.builtin import ModuleOp, UnregisteredOp
from irkit.ir.core import Block, Operation, Region, Value
from irkit.ir.syntax.names import Names
from irkit.ir.types import FunctionType, commas
from irkit.support.collector import no_full_collections


class Printer:
    def __init__(self, root: Operation, generic: bool = False, keep_names: bool = False) -> None:
        self.generic = generic
        self.names = Names(root, generic, keep_names)
        self.parts: list[str] = []

    def name(self, value: Value) -> str:
        return self.names.values.get(value) or f"%{value.name or '_'}"

    def list(self, values: Iterable[Value]) -> str:
        return ", ".join(map(self.name, values))

    def typed(self, values: Iterable[Value]) -> str:
        return f"{self.list(values)} : {commas(value.type for value in values)}"

    def attributes(self, op: Operation, *shown_elsewhere: str) -> str:
        rest = op.attributes and {name: value for name, value in op.attributes.items() if name not in shown_elsewhere}
        return f" {format_dictionary(rest)}" if rest else ""

    def write(self, op: Operation, indent: str = "") -> None:
        """Add the text of `op` to `parts`."""
        start = indent
        if op.results:
            count = f":{len(op.results)}" if len(op.results) > 1 else ""
            start += f"{self.name(op.results[0]).partition('#')[0]}{count} = "
        if self.generic or isinstance(op, UnregisteredOp):
            self._write_generic(op, start, indent)
        elif op.regions and op.regions[0].blocks:
            self.parts.append(f"{start}{self._short_name(op)}{op.print(self)} ")
            self._write_region(op.regions[0], indent, entry_label=False)
            self.parts.append("\n")
        else:
            self.parts.append(f"{start}{self._short_name(op)}{op.print(self)}\n")

    def _short_name(self, op: Operation) -> str:
        """A module or a function lends its dialect to the ops directly inside it."""
        if not op.name.startswith(("func.", "builtin.")):
            return op.name
        return op.name.removeprefix("func." if op.parent and op.parent.name == "func.func" else "builtin.")

    def _write_generic(self, op: Operation, start: str, indent: str) -> None:
        if isinstance(op, UnregisteredOp):
            attributes, properties = op.attributes, op.properties
        else:
            attributes = dict(op.generic_attributes())
            inherent = (name for name in (*op.inherent, "operandSegmentSizes") if name in attributes)
            properties = {name: attributes.pop(name) for name in inherent} or None
        self.parts.append(f"{start}{quote(op.name)}({self.list(op.operands)})")
        if op.successors:
            self.parts.append(f"[{commas(self.names.blocks.get(block, '^_') for block in op.successors)}]")
        if properties is not None:
            self.parts.append(f" <{format_attribute(properties)}>")
        if regions := self.names.regions.get(op):
            for number, region in enumerate(regions):
                self.parts.append(", " if number else " (")
                self._write_region(region, indent)
            self.parts.append(")")
        if attributes:
            self.parts.append(f" {format_dictionary(attributes)}")
        self.parts.append(f" : {signature(op)}\n")

    def _write_region(self, region: Region, indent: str, entry_label: bool = True) -> None:
        self.parts.append("{\n")
        for number, block in enumerate(region.blocks):
            if number or (entry_label and (block.arguments or not block.first)):
                self.parts.append(f"{indent}{self._label(block)}\n")
            for op in block:
                self.write(op, indent + "  ")
        self.parts.append(indent + "}")

    def _label(self, block: Block) -> str:
        arguments = commas(f"{self.name(argument)}: {argument.type}" for argument in block.arguments)
        return self.names.blocks[block] + (f"({arguments}):" if arguments else ":")


def signature(op: Operation) -> FunctionType:
    return FunctionType(tuple(value.type for value in op.operands), tuple(value.type for value in op.results))


@no_full_collections()
def print_ir(op: Operation, *, generic: bool = False, keep_names: bool = False) -> str:
    """The text of `op`. MLIR renames every value as it prints; `keep_names` keeps the names of the source text."""
    printer = Printer(op, generic, keep_names)
    printer.write(op)
    if isinstance(op, ModuleOp) and op.resources:
        printer.parts.append(f"\n{op.resources}")
    return "".join(printer.parts)
