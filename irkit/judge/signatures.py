"""What a function's signature promises, and whether another signature promises as much."""

from irkit.dialects.func import FuncOp
from irkit.ir import (
    BaseMemRefType,
    ShapedType,
    TensorType,
    Type,
)
from irkit.ir.facts import LAYOUT_FACTS, cast_facts
from irkit.judge.laws import Failure, Law

LOSSES = {
    "memory space": "its memory space",
    "encoding": "its encoding",
    "rank": "its rank",
    "size": "a static size",
    **dict.fromkeys(LAYOUT_FACTS, "its layout"),
}


def can_stand_for(old: Type, new: Type) -> bool:
    """Is `new` the same kind of thing? A tensor may become a memref: that is bufferization."""
    if not isinstance(old, ShapedType) or not isinstance(new, ShapedType):
        return old == new
    return old.element_type == new.element_type and (isinstance(old, TensorType) or isinstance(new, BaseMemRefType))


def forgotten(old: Type, new: Type, may_forget_sizes: bool = False) -> str | None:
    """A fact that `old` states and `new` does not."""
    if not isinstance(old, ShapedType) or not isinstance(new, ShapedType):
        return None
    for fact in cast_facts(old, new):
        is_lost = fact.effect in ("forgets", "clash") and not fact.is_moot
        if is_lost and fact.kind in LOSSES and not (may_forget_sizes and fact.kind == "size"):
            return LOSSES[fact.kind]
    return None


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
