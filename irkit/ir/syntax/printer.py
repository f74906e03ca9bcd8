"""Writing IR as text, the way `mlir-opt` does."""

from collections import Counter
from collections.abc import Iterable, Iterator

from irkit.ir.attributes import DenseArrayAttr, format_attribute, format_dictionary, quote
from irkit.ir.builtin import ModuleOp, UnregisteredOp
from irkit.ir.core import SEGMENTS, Block, Operation, Region, Value
from irkit.ir.syntax.names import Names
from irkit.ir.types import DYNAMIC, commas
from irkit.support.collector import no_full_collections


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

    def mixed_list(self, array: DenseArrayAttr, values: Iterator[Value]) -> str:
        """`4, %n`: the array, with the next value for each `?`."""
        return commas(self.name(next(values)) if number is DYNAMIC else number for number in array.values)

    def attributes(self, op: Operation, *shown_elsewhere: str, keyword: str = "") -> str:
        rest = op.attributes and {
            name: value for name, value in op.attributes.items() if name not in shown_elsewhere and name != SEGMENTS
        }
        return f"{keyword} {format_dictionary(rest)}" if rest else ""

    def operation(self, op: Operation) -> str:
        start = f"{self.indent}{self.results(op)} = " if op.results else self.indent
        if self.generic or isinstance(op, UnregisteredOp):
            return f"{start}{self._generic(op)}\n"
        return f"{start}{self._short_name(op)}{op.print(self)}\n"

    def results(self, op: Operation) -> str:
        """`%a, %b:2`, for results that are used as `%a`, `%b#0` and `%b#1`."""
        if len(op.results) == 1:
            return self.name(op.results[0])
        counts = Counter(self.name(result).partition("#")[0] for result in op.results)
        return commas(f"{name}:{count}" if count > 1 else name for name, count in counts.items())

    def region(self, region: Region, entry_label: bool = False, terminator: bool = True) -> str:
        """An op's own syntax may already show the first block's arguments, and may imply its last op."""
        outer, self.indent = self.indent, self.indent + "  "
        lines = ["{\n"]
        for number, block in enumerate(region.blocks):
            if number or (entry_label and (block.arguments or not block.first)):
                lines.append(f"{outer}{self._label(block)}\n")
            lines += [self.operation(op) for op in block if terminator or op.next]
        self.indent = outer
        return "".join([*lines, outer, "}"])

    def arguments(self, block: Block) -> str:
        return commas(f"{self.name(argument)}: {argument.type}" for argument in block.arguments)

    def _short_name(self, op: Operation) -> str:
        """A module or a function lends its dialect to the ops directly inside it."""
        if not op.name.startswith(("func.", "builtin.")):
            return op.name
        return op.name.removeprefix("func." if op.parent and op.parent.name == "func.func" else "builtin.")

    def _generic(self, op: Operation) -> str:
        if isinstance(op, UnregisteredOp):
            attributes, properties = op.attributes, op.properties
        else:
            attributes = dict(op.generic_attributes())
            properties = {name: attributes.pop(name) for name in op.inherent if name in attributes} or None
        text = f"{quote(op.name)}({self.list(op.operands)})"
        if op.successors:
            text += f"[{commas(self.names.blocks.get(block, '^_') for block in op.successors)}]"
        if properties is not None:
            text += f" <{format_attribute(properties)}>"
        if regions := self.names.regions.get(op):
            text += f" ({commas(self.region(region, entry_label=True) for region in regions)})"
        if attributes:
            text += f" {format_dictionary(attributes)}"
        return f"{text} : {op.signature}"

    def _label(self, block: Block) -> str:
        return self.names.blocks[block] + (f"({self.arguments(block)}):" if block.arguments else ":")


@no_full_collections()
def print_ir(op: Operation, *, generic: bool = False, keep_names: bool = False) -> str:
    """The text of `op`. MLIR renames every value as it prints; `keep_names` keeps the names of the source text."""
    text = Printer(op, generic, keep_names).operation(op)
    return f"{text}\n{op.resources}" if isinstance(op, ModuleOp) and op.resources else text
