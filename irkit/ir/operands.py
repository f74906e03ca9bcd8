"""Names for an op's parts: `source = Operand(0, TensorType)` makes `op.source` its first operand, a tensor."""

from collections.abc import Sized
from typing import Generic, TypeVar

from irkit.ir.attributes import DenseArrayAttr
from irkit.ir.core import SEGMENTS, Operation, Value
from irkit.ir.types import DYNAMIC, Type, i32

T = TypeVar("T", bound=Type)
A = TypeVar("A")


class Field(Generic[T]):
    """Which of the op's groups of operands this is, and what kind of type it must have."""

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
    """A group of any number of operands. Fields of one operand come before it."""

    variadic = True

    def __get__(self, op: Operation, owner: object) -> list[Value[T]]:
        sizes = op.segment_sizes
        start = sum(sizes[: self.position])
        return op.operands[start : start + sizes[self.position]]


class Attr(Generic[A]):
    """An attribute that the op cannot do without."""

    def __init__(self, name: str, kind: type[A]) -> None:
        self.name, self.kind = name, kind

    def __get__(self, op: Operation, owner: object) -> A:
        return op.required(self.name, self.kind)


def segments(*groups: Sized) -> dict[str, DenseArrayAttr]:
    """The attribute with the size of each group, for an op whose other attributes do not tell."""
    return {SEGMENTS: DenseArrayAttr(i32, tuple(map(len, groups)))}


def stored_segments(op: Operation) -> tuple[int, ...]:
    sizes = getattr(op.attributes.get(SEGMENTS), "values", None)
    if not isinstance(sizes, tuple) or len(sizes) != len(op.operand_fields) or DYNAMIC in sizes:
        raise op.op_error(f"requires attribute '{SEGMENTS}', with {len(op.operand_fields)} sizes")
    return sizes


def verify_signature(op: Operation) -> None:
    """Check the number and the kinds of the op's regions, results and operands."""
    if len(op.regions) != op.region_count:
        raise op.op_error(f"requires {_count(op.region_count, 'region')}")
    if op.successors:
        raise op.op_error(f"requires 0 successors but found {len(op.successors)}")
    if op.result_kinds is not None and len(op.results) != len(op.result_kinds):
        raise op.op_error(f"requires {_count(len(op.result_kinds), 'result')}")
    _verify_operands(op)
    for number, kind in enumerate(op.result_kinds or ()):
        if not isinstance(type := op.results[number].type, kind):
            raise op.op_error(f"result #{number} must be {kind.description}, but got '{type}'")


def _verify_operands(op: Operation) -> None:
    fields, found = op.operand_fields, len(op.operands)
    if fields and fields[-1].variadic:
        sizes = op.segment_sizes
        if found < (needed := sum(not field.variadic for field in fields)):
            raise op.op_error(f"expected {needed} or more operands, but found {found}")
        if sum(sizes) != found or min(sizes) < 0:
            raise op.op_error(f"has {found} operands, but its attributes call for groups of {list(sizes)}")
        fields = tuple(field for field, size in zip(fields, sizes, strict=True) for _ in range(size))
    elif found != len(fields):
        raise op.op_error(f"expected {len(fields)} operands, but found {found}")
    for number, operand in enumerate(op.operands):
        if not isinstance(operand.type, (field := fields[number]).kind):
            wanted = f"variadic of {field.kind.description}" if field.variadic else field.kind.description
            raise op.op_error(f"operand #{number} must be {wanted}, but got '{operand.type}'")


def _count(number: int, noun: str) -> str:
    return {0: f"zero {noun}s", 1: f"one {noun}"}.get(number, f"{number} {noun}s")
