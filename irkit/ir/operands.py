"""Names for an op's operands: `source = Operand(0, TensorType)` makes `op.source` its first, a tensor."""

from typing import Generic, TypeVar

from irkit.ir.core import Operation, Value
from irkit.ir.types import Type

T = TypeVar("T", bound=Type)


class Field(Generic[T]):
    """Where an operand is, and what kind of type it must have."""

    variadic = False

    def __init__(self, position: int, kind: type[T]) -> None:
        self.position, self.kind = position, kind

    def __set_name__(self, owner: type[Operation], name: str) -> None:
        self.name = name
        owner.operand_fields = tuple(sorted((*owner.operand_fields, self), key=lambda field: field.position))

    def __set__(self, op: Operation, value: object) -> None:
        raise AttributeError(f"to change `{self.name}`, call rewriter.set_operand(op, {self.position}, value)")


class Operand(Field[T]):
    def __get__(self, op: Operation, owner: object) -> Value[T]:
        return op.operands[self.position]


class Operands(Field[T]):
    """All the operands from a position on."""

    variadic = True

    def __get__(self, op: Operation, owner: object) -> list[Value[T]]:
        return op.operands[self.position :]


def verify_signature(op: Operation) -> None:
    """Check the number and the kinds of the op's regions, results and operands."""
    if len(op.regions) != op.region_count:
        raise op.op_error("requires one region" if op.region_count else "requires zero regions")
    if op.successors:
        raise op.op_error(f"requires 0 successors but found {len(op.successors)}")
    if op.result_kinds is not None and len(op.results) != len(op.result_kinds):
        raise op.op_error("requires one result" if op.result_kinds else "requires zero results")
    fields = op.operand_fields
    variadic = bool(fields) and fields[-1].variadic
    needed, found = len(fields) - variadic, len(op.operands)
    if found < needed or (found > needed and not variadic):
        raise op.op_error(f"expected {needed}{' or more' * variadic} operands, but found {found}")
    for number, operand in enumerate(op.operands):
        field = fields[number if number < needed else -1]
        if not isinstance(operand.type, field.kind):
            wanted = "variadic of " * field.variadic + field.kind.description
            raise op.op_error(f"operand #{number} must be {wanted}, but got '{operand.type}'")
    if op.result_kinds and not isinstance(op.result.type, op.result_kinds[0]):
        raise op.op_error(f"result #0 must be {op.result_kinds[0].description}, but got '{op.result.type}'")
