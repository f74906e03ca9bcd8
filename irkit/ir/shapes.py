"""What two types can say about one value: whether they agree, and which of them says more."""

from collections.abc import Sequence

from irkit.ir.types import DYNAMIC, Dim, RankedType, Shape, Type


def compatible(a: Dim, b: Dim) -> bool:
    """Could both be the same number at run time?"""
    return a == b or a is DYNAMIC or b is DYNAMIC


def compatible_shapes(a: Type, b: Type) -> bool:
    """Is there a run-time shape that both types admit? An unranked type admits them all."""
    if isinstance(a, RankedType) and isinstance(b, RankedType):
        return len(a.shape) == len(b.shape) and all(map(compatible, a.shape, b.shape))
    return True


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
