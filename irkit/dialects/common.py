"""What several dialects share: casts, `dim`, indexing and dynamic sizes."""

from collections.abc import Sequence

from irkit import ir

VISIBILITIES = ("public", "private", "nested")


def element_type(value: ir.Value) -> ir.Type:
    return value.type.element_type if isinstance(value.type, ir.ShapedType) else value.type


def verify_symbol(op: ir.Operation) -> str:
    """Check the name of a function or a global, and give its visibility."""
    op.required("sym_name", str)
    if (visibility := op.attributes.get("sym_visibility", "public")) not in VISIBILITIES:
        raise op.op_error('visibility expected to be one of ["public", "private", "nested"]')
    return str(visibility)


def verify_dynamic_sizes(op: ir.Operation, given: int) -> None:
    if given != (needed := op.result.type.shape.count(ir.DYNAMIC)):
        raise op.op_error(f"incorrect number of dynamic sizes, has {given}, expected {needed}")


def verify_element(op: ir.Operation, container: ir.RankedType, element: ir.Value) -> None:
    if element.type != container.element_type:
        raise op.op_error(f"failed to verify that '{element.type}' is the element type of '{container}'")


class CastLikeOp(ir.Operation):
    """The same value under another type. A cast moves no data: it forgets a fact, or asserts one."""

    result_name = "cast"
    assembly_format = " $source attr-dict : type($source) to type($result)"

    def __init__(self, source: ir.Value, type: ir.Type) -> None:
        super().__init__([source], [type])

    def incompatible(self) -> Exception:
        types = f"operand type '{self.operands[0].type}' and result type '{self.result.type}'"
        return self.op_error(f"{types} are cast incompatible")


class DimLikeOp(ir.Operation):
    """The run-time size of one dimension."""

    result_name = "dim"
    result_kinds = (ir.IndexType,)
    index = ir.Operand(1, ir.IndexType)
    assembly_format = " attr-dict $source, $index : type($source)"

    def __init__(self, source: ir.Value[ir.ShapedType], dimension: ir.Value) -> None:
        super().__init__([source, dimension], [ir.index])

    def verify(self, rules: ir.Rules) -> None:
        type, kind = self.operands[0].type, self.dialect
        if isinstance(type, ir.RankedType) and type.rank == 0:
            wanted = {
                "tensor": "non-0-ranked or unranked tensor",
                "memref": "unranked.memref of any type values or non-0-ranked.memref of any type values",
            }
            raise self.op_error(f"operand #0 must be {wanted[kind]}, but got '{type}'")


class ReadLikeOp(ir.Operation):
    """One element of a tensor or memref."""

    result_kinds = (ir.Type,)

    def __init__(self, source: ir.Value[ir.RankedType], indices: Sequence[ir.Value]) -> None:
        super().__init__([source, *indices], [source.type.element_type])


class BlankTensorOp(ir.Operation):
    """A tensor of which only the shape is defined. It takes one operand for each `?`."""

    result_kinds = (ir.RankedTensorType,)
    size = ir.Operands(0, ir.IndexType)
    assembly_format = "($size) attr-dict : type($result)"

    def __init__(self, type: ir.Type, dynamic_sizes: Sequence[ir.Value] = ()) -> None:
        super().__init__(dynamic_sizes, [type])

    def verify(self, rules: ir.Rules) -> None:
        verify_dynamic_sizes(self, len(self.operands))
