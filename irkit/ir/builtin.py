"""The two ops that belong to no dialect: the module, and the op that irkit does not know."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from irkit.ir.attributes import Attribute, SymbolRefAttr
from irkit.ir.core import Block, Effect, Operation, Region
from irkit.ir.interfaces import SingleBlockOp
from irkit.ir.rules import Rules

if TYPE_CHECKING:
    from irkit.ir.syntax.parser import Parser
    from irkit.ir.syntax.printer import Printer


class ModuleOp(SingleBlockOp):
    """A container of functions, which call one another by name."""

    name = "builtin.module"
    inherent = ("sym_name", "sym_visibility")
    is_isolated = has_effects = True
    is_ordered = False
    extra_fields = ("resources",)
    resources = ""  # The file's `{-# ... #-}` section, which holds large constants.

    @property
    def symbols(self) -> dict[str, Operation]:
        return {name: op for op in self.body if isinstance(name := op.attributes.get("sym_name"), str)}

    def find(self, op_id: int | None) -> Operation | None:
        return next((op for op in self.walk() if op.id == op_id), None)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        attributes: dict[str, Attribute] = {"sym_name": parser.symbol()} if parser.at("@") else {}
        if parser.take_keyword("attributes"):
            attributes |= parser.dictionary()
        region = parser.region(isolated=True)
        return cls(attributes=attributes, regions=[region if region.blocks else Region([Block()])])

    def print(self, printer: Printer) -> str:
        name = f" {SymbolRefAttr(self.attributes['sym_name'])}" if "sym_name" in self.attributes else ""
        attributes = printer.attributes(self, "sym_name", keyword=" attributes")
        return f"{name}{attributes} {printer.region(self.regions[0])}"

    def verify(self, rules: Rules) -> None:
        if len(self.regions[0].blocks) != 1:
            raise self.op_error("region #0 ('bodyRegion') failed to verify constraint: region with 1 blocks")
        if self.body.arguments:
            raise self.op_error("region should have no arguments")
        if not isinstance(self.attributes.get("sym_name", ""), str):
            raise self.op_error("attribute 'sym_name' failed to satisfy constraint: string attribute")
        seen = set()
        for op in self.body:
            if isinstance(name := op.attributes.get("sym_name"), str):
                if name in seen:
                    raise op.error(f"redefinition of symbol named '{name}'")
                seen.add(name)


class UnregisteredOp(Operation):
    """Any other op. It is kept as it was written, and passes assume that it can do anything."""

    effects = Effect.ANY
    is_ordered = False
    extra_fields = ("name", "properties")
    properties: Attribute | None = None  # What stood in `<...>`.
