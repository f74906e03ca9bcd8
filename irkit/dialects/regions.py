"""What the ops with regions share: a body of one block, and the op that ends it."""

from collections.abc import Iterable, Sequence
from typing import Self

from irkit import ir
from irkit.ir.syntax.parser import Name


class YieldLikeOp(ir.Operation):
    """Ends a block, and hands its operands to the op that holds the block."""

    is_terminator = True
    value = ir.Operands(0, ir.Type)

    @classmethod
    def parse(cls, parser: ir.Parser) -> Self:
        return cls(attributes=parser.dictionary(), operands=parser.typed_operands())

    def print(self, printer: ir.Printer) -> str:
        return printer.attributes(self) + (f" {printer.typed(self.operands)}" if self.operands else "")

    def verify(self, rules: ir.Rules) -> None:
        parent = self.parent
        if parent and not isinstance(parent, ir.UnregisteredOp) and parent.dialect != self.dialect:
            raise self.op_error(f"cannot end a block of '{parent.name}'")


def arrow(values: Sequence[ir.Value]) -> str:
    """` -> (a, b)` for the types of an op's results, or nothing."""
    return f" -> ({ir.commas(value.type for value in values)})" if values else ""


def parse_body(parser: ir.Parser, arguments: Iterable[tuple[Name, ir.Type]], implied: ir.Operation) -> ir.Region:
    """A region of one block, whose terminator may be left out."""
    location, region = ir.Location(parser.source, parser.position), parser.region(arguments)
    region = region if region.blocks else ir.Region([ir.Block()])
    if not (region.block.last and region.block.last.is_terminator):
        region.block.insert(implied).location = location
    return region


def verify_body(
    region: ir.Region, takes: Sequence[ir.Type], terminator: type[ir.Operation], yields: Sequence[ir.Type]
) -> None:
    """The region is one block, with arguments of the types `takes`, that yields values of the types `yields`."""
    assert region.owner
    if len(region.blocks) != 1:
        raise region.owner.op_error(f"needs a body of one block, but has {len(region.blocks)}")
    if (found := [argument.type for argument in region.block.arguments]) != list(takes):
        raise region.owner.op_error(f"passes ({ir.commas(takes)}) to its body, which takes ({ir.commas(found)})")
    if not isinstance(last := region.block.last, terminator):
        raise region.owner.op_error(f"needs a body that ends in '{terminator.name}'")
    if (found := [operand.type for operand in last.operands]) != list(yields):
        raise last.op_error(f"hands over ({ir.commas(found)}), but '{region.owner.name}' needs ({ir.commas(yields)})")
