"""What a function's signature promises, and whether another signature promises as much."""

from irkit.dialects.func import FuncOp
from irkit.ir import (
    DYNAMIC,
    BaseMemRefType,
    MemRefType,
    RankedTensorType,
    RankedType,
    ShapedType,
    TensorType,
    Type,
    implies,
)
from irkit.judge.laws import Failure, Law


def can_stand_for(old: Type, new: Type) -> bool:
    """Is `new` the same kind of thing? A tensor may become a memref: that is bufferization."""
    if not isinstance(old, ShapedType) or not isinstance(new, ShapedType):
        return old == new
    return old.element_type == new.element_type and (isinstance(old, TensorType) or isinstance(new, BaseMemRefType))


def forgotten(old: Type, new: Type, may_forget_sizes: bool = False) -> str | None:
    """A fact that `old` states and `new` does not."""
    if isinstance(old, BaseMemRefType) and isinstance(new, BaseMemRefType) and old.memory_space != new.memory_space:
        return "its memory space"
    if not isinstance(old, RankedType):
        return None
    if not isinstance(new, RankedType) or new.rank != old.rank:
        return "its rank"
    if (
        isinstance(old, RankedTensorType)
        and isinstance(new, RankedTensorType)
        and old.encoding not in (None, new.encoding)
    ):
        return "its encoding"
    if not may_forget_sizes and not implies(new.shape, old.shape):
        return "a static size"
    if isinstance(old, MemRefType) and isinstance(new, MemRefType) and not _keeps_layout(old, new):
        return "its layout"
    return None


def _keeps_layout(old: MemRefType, new: MemRefType) -> bool:
    if old.layout == new.layout:
        return True
    # The identity layout promises that there are no gaps, even where it cannot give the stride as a number.
    claimed = old.with_shape(new.shape) if old.layout is None else old
    used = [dim for dim in range(old.rank) if 1 not in (old.shape[dim], new.shape[dim])]
    known, claims = ([type.offset, *(type.strides[dim] for dim in used)] for type in (new, claimed))
    return implies(known, claims) and not (old.layout is None and DYNAMIC in claims)


def _pairs(old: FuncOp, new: FuncOp) -> list[tuple[str, Type, Type]]:
    sides = ("argument", old.type.inputs, new.type.inputs), ("result", old.type.results, new.type.results)
    return [(f"{side} {n}", a, b) for side, *types in sides for n, (a, b) in enumerate(zip(*types, strict=False))]


def check_same_kinds(old: FuncOp, new: FuncOp) -> Failure | None:
    counts = [(len(function.type.inputs), len(function.type.results)) for function in (old, new)]
    if counts[0] == counts[1] and all(can_stand_for(a, b) for _, a, b in _pairs(old, new)):
        return None
    return Failure(Law.SAME, f"@{old.sym_name} had the type {old.type}, and now has {new.type}.")


def check_promises(old: FuncOp, new: FuncOp, may_forget_sizes: bool = False) -> Failure | None:
    for place, a, b in _pairs(old, new):
        if fact := forgotten(a, b, may_forget_sizes):
            message = f"In the signature of @{old.sym_name}, {place} forgets {fact}: it was {a}, and is now {b}."
            return Failure(Law.FORGETS_NOTHING, message)
    return None
