"""Reshapes: the same elements in the same order, with neighbouring dimensions merged or split."""

from collections.abc import Sequence
from math import prod
from typing import cast

from irkit import ir
from irkit.dialects.slices import Mixed, MixedListsOp, dynamic, static

Reassociation = Sequence[Sequence[int]]  # For each dimension of the collapsed shape, those of the expanded one.


def collapsed_shape(shape: ir.Shape, reassociation: Reassociation) -> ir.Shape:
    """Each group becomes the product of its sizes, or `?` if any of them is."""
    groups = ([shape[dim] for dim in group] for group in reassociation)
    return tuple(ir.DYNAMIC if ir.DYNAMIC in sizes else prod(cast(list[int], sizes)) for sizes in groups)


class ReshapeOp(ir.Operation):
    reassociation = ir.Attr("reassociation", tuple)

    def verify_groups(self, expanded: ir.RankedType, collapsed: ir.RankedType) -> None:
        groups = self.reassociation
        are_lists = len(groups) == collapsed.rank and all(isinstance(group, tuple) and group for group in groups)
        if not are_lists or (groups and [dim for group in groups for dim in group] != list(range(expanded.rank))):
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
    assembly_format = " $source $reassociation attr-dict : type($source) into type($result)"

    def __init__(self, source: ir.Value, reassociation: Reassociation, type: ir.Type | None = None) -> None:
        """A memref with a layout needs its `type`, which `layouts.collapsed_type` gives."""
        type = type or source.type.with_shape(collapsed_shape(source.type.shape, reassociation))
        super().__init__([source], [type], {"reassociation": tuple(map(tuple, reassociation))})

    def verify(self, rules: ir.Rules) -> None:
        self.verify_groups(self.operands[0].type, self.result.type)


class ExpandLikeOp(ReshapeOp, MixedListsOp):
    """Each dimension of the source becomes a group. `output_shape` says how it is cut, which a `?` cannot."""

    static_lists = ("static_output_shape",)
    inherent = ("reassociation", *static_lists)
    assembly_format = (
        " $source $reassociation output_shape [$static_output_shape] attr-dict : type($source) into type($result)"
    )

    def __init__(
        self, source: ir.Value, reassociation: Reassociation, output_shape: Sequence[Mixed], type: ir.Type
    ) -> None:
        attributes = {"reassociation": tuple(map(tuple, reassociation))} | self.static_parts([output_shape])
        super().__init__([source, *dynamic(output_shape)], [type], attributes)

    @property
    def output_shape(self) -> tuple[Mixed, ...]:
        return self.lists[0]

    def verify(self, rules: ir.Rules) -> None:
        if not ir.shapes_overlap(shape := static(self.output_shape), self.result.type.shape):
            raise self.op_error(f"has the output_shape {list(shape)}, which does not give '{self.result.type}'")
        self.verify_groups(self.result.type, self.operands[0].type)
