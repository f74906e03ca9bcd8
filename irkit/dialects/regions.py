"""What the ops with regions share: a body of one block, and the op that ends it."""

from collections.abc import Iterable, Sequence
from typing import Self

from irkit.ir.builtin import UnregisteredOp
from irkit.ir.core import Block, Operation, Region, Value
from irkit.ir.diagnostics import Location
from irkit.ir.operands import Operands
from irkit.ir.rules import Rules
from irkit.ir.syntax.parser import Name, Parser
from irkit.ir.syntax.printer import Printer
from irkit.ir.types import Type, commas


class YieldLikeOp(Operation):
    """Ends a block, and hands its operands to the op that holds the block."""

    is_terminator = True
    value = Operands(0, Type)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        return cls(attributes=parser.dictionary(), operands=parser.typed_operands())

    def print(self, printer: Printer) -> str:
        return printer.attributes(self) + (f" {printer.typed(self.operands)}" if self.operands else "")

    def verify(self, rules: Rules) -> None:
        parent = self.parent
        if parent and not isinstance(parent, UnregisteredOp) and parent.dialect != self.dialect:
            raise self.op_error(f"cannot end a block of '{parent.name}'")


def arrow(values: Sequence[Value]) -> str:
    """` -> (a, b)` for the types of an op's results, or nothing."""
    return f" -> ({commas(value.type for value in values)})" if values else ""


def parse_body(parser: Parser, arguments: Iterable[tuple[Name, Type]], implied: Operation) -> Region:
    """A region of one block, whose terminator may be left out."""
    location, region = Location(parser.source, parser.position), parser.region(arguments)
    region = region if region.blocks else Region([Block()])
    if not (region.block.last and region.block.last.is_terminator):
        region.block.insert(implied).location = location
    return region


def verify_body(region: Region, takes: Sequence[Type], terminator: type[Operation], yields: Sequence[Type]) -> None:
    """The region is one block, with arguments of the types `takes`, that yields values of the types `yields`."""
    assert region.owner
    if len(region.blocks) != 1:
        raise region.owner.op_error(f"needs a body of one block, but has {len(region.blocks)}")
    if (found := [argument.type for argument in region.block.arguments]) != list(takes):
        raise region.owner.op_error(f"passes ({commas(takes)}) to its body, which takes ({commas(found)})")
    if not isinstance(last := region.block.last, terminator):
        raise region.owner.op_error(f"needs a body that ends in '{terminator.name}'")
    if (found := [operand.type for operand in last.operands]) != list(yields):
        raise last.op_error(f"hands over ({commas(found)}), but '{region.owner.name}' needs ({commas(yields)})")
