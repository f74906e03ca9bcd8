"""What the ops with regions share: a body of one block, and the op that ends it."""

from typing import Self

from irkit.ir import Operands, Operation, Parser, Printer, Type


class YieldLikeOp(Operation):
    """Ends a block, and hands its operands to the op that holds the block."""

    is_terminator = True
    value = Operands(0, Type)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        return cls(attributes=parser.dictionary(), operands=parser.typed_operands())

    def print(self, printer: Printer) -> str:
        return printer.attributes(self) + (f" {printer.typed(self.operands)}" if self.operands else "")
