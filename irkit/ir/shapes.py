"""What two types can say about one value: whether they agree, and which of them says more."""

from collections.abc import Sequence

from irkit.ir.types import DYNAMIC, Dim, RankedType, Shape, Type


def compatible(a: Dim, b: Dim) -> bool:
    """Could both be the same number at run time?"""
    return a == b or a is DYNAMIC or b is DYNAMIC


def shapes_overlap(a: Shape | None, b: Shape | None) -> bool:
    """Is there a run-time shape that both admit? None stands for unranked, and admits them all."""
    return a is None or b is None or (len(a) == len(b) and all(map(compatible, a, b)))


def compatible_shapes(a: Type, b: Type) -> bool:
    return shapes_overlap(shape_of(a), shape_of(b))


def join_shapes(a: Shape | None, b: Shape | None) -> Shape | None:
    """All that two compatible shapes say together. None stands for unranked."""
    if a is None or b is None:
        return b if a is None else a
    return tuple(y if x is DYNAMIC else x for x, y in zip(a, b, strict=True))


def shape_of(type: Type) -> Shape | None:
    return type.shape if isinstance(type, RankedType) else None


def implies(known: Sequence[Dim], claimed: Sequence[Dim]) -> bool:
    """Is every number in `claimed` already in `known`?"""
    return len(known) == len(claimed) and all(c is DYNAMIC or c == k for k, c in zip(known, claimed, strict=True))
