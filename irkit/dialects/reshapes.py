"""Reshapes: the same elements in the same order, with neighbouring dimensions merged or split."""

from collections.abc import Sequence
from math import prod
from typing import Self, cast

from irkit.dialects.common import required
from irkit.dialects.slices import Mixed, MixedListsOp, dynamic, parse_mixed, print_mixed, static
from irkit.ir import DYNAMIC, Operation, Parser, Printer, RankedType, Rules, Shape, Type, Value, shapes_overlap
from irkit.ir.attributes import format_attribute

Reassociation = Sequence[Sequence[int]]  # For each dimension of the collapsed shape, those of the expanded one.


def collapsed_shape(shape: Shape, reassociation: Reassociation) -> Shape:
    """Each group becomes the product of its sizes, or `?` if any of them is."""
    groups = ([shape[dim] for dim in group] for group in reassociation)
    return tuple(DYNAMIC if DYNAMIC in sizes else prod(cast(list[int], sizes)) for sizes in groups)


class ReshapeOp(Operation):
    @property
    def reassociation(self) -> Reassociation:
        return required(self, "reassociation", tuple)

    def print_types(self, printer: Printer) -> str:
        return f"{printer.attributes(self, *self.inherent)} : {self.operands[0].type} into {self.result.type}"

    def verify_groups(self, expanded: RankedType, collapsed: RankedType) -> None:
        groups = self.reassociation
        in_order = all(isinstance(group, tuple) and group for group in groups) and [d for g in groups for d in g]
        if len(groups) != collapsed.rank or (groups and in_order != list(range(expanded.rank))):
            raise self.op_error(f"needs {collapsed.rank} groups that list the dimensions of '{expanded}' in order")
        if not groups and set(expanded.shape) - {1}:
            raise self.op_error(f"can match rank 0 only with sizes that are all 1, but got '{expanded}'")
        if (expected := collapsed.with_shape(collapsed_shape(expanded.shape, groups))) != collapsed:
            raise self.op_error(f"groups the sizes of '{expanded}' into '{expected}', but says '{collapsed}'")
        if expanded.element_type != collapsed.element_type:
            raise self.op_error(f"cannot change the element type, as between '{expanded}' and '{collapsed}'")


class CollapseLikeOp(ReshapeOp):
    """Each group of the source's dimensions becomes one."""

    inherent = ("reassociation",)

    def __init__(self, source: Value, reassociation: Reassociation, type: Type | None = None) -> None:
        """A memref with a layout needs its `type`, which `layouts.collapsed_type` gives."""
        type = type or source.type.with_shape(collapsed_shape(source.type.shape, reassociation))
        super().__init__([source], [type], {"reassociation": tuple(map(tuple, reassociation))})

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        source, attributes = parser.name(), {"reassociation": parser.attribute()} | parser.dictionary()
        source_type, type = parser.conversion("into")
        return cls.create([parser.resolve(source, source_type)], [type], attributes)

    def print(self, printer: Printer) -> str:
        return (
            f" {printer.list(self.operands)} {format_attribute(tuple(self.reassociation))}{self.print_types(printer)}"
        )

    def verify(self, rules: Rules) -> None:
        self.verify_groups(self.operands[0].type, self.result.type)


class ExpandLikeOp(ReshapeOp, MixedListsOp):
    """Each dimension of the source becomes a group. `output_shape` says how it is cut, which a `?` cannot."""

    static_lists = ("static_output_shape",)
    inherent = ("reassociation", *static_lists)

    def __init__(self, source: Value, reassociation: Reassociation, output_shape: Sequence[Mixed], type: Type) -> None:
        attributes = {"reassociation": tuple(map(tuple, reassociation))} | self.static_parts([output_shape])
        super().__init__([source, *dynamic(output_shape)], [type], attributes)

    @property
    def output_shape(self) -> tuple[Mixed, ...]:
        return self.lists[0]

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        source, groups = parser.name(), parser.attribute()
        parser.keyword("output_shape")
        shape, attributes = parse_mixed(parser), parser.dictionary() | {"reassociation": groups}
        source_type, type = parser.conversion("into")
        operands = [parser.resolve(source, source_type), *dynamic(shape)]
        return cls.create(operands, [type], attributes | cls.static_parts([shape]))

    def print(self, printer: Printer) -> str:
        groups, shape = format_attribute(tuple(self.reassociation)), print_mixed(printer, self.output_shape)
        return f" {printer.name(self.operands[0])} {groups} output_shape [{shape}]{self.print_types(printer)}"

    def verify(self, rules: Rules) -> None:
        if not shapes_overlap(shape := static(self.output_shape), self.result.type.shape):
            raise self.op_error(f"has the output_shape {list(shape)}, which does not give '{self.result.type}'")
        self.verify_groups(self.result.type, self.operands[0].type)
