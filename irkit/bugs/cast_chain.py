"""Two legal casts fold into one that is not: compatibility is not transitive."""

from collections.abc import Iterator
from itertools import product

from irkit.bugs.bug import Bug
from irkit.bugs.writing import casts_through, function, function_of_several
from irkit.dialects.layouts import are_cast_compatible
from irkit.dialects.memref import CastOp
from irkit.ir import (
    BaseMemRefType,
    ModuleOp,
    parse_type,
)
from irkit.judge.exercise import rule_exercise
from irkit.judge.laws import Law
from irkit.passes import Outcome, Rewriter, declined, memref_folds
from irkit.passes.memref_folds import ranked_cast


def fold_cast_of_cast(op: CastOp, rewriter: Rewriter) -> Outcome:
    """cast(cast(x)) becomes cast(x)."""
    first = ranked_cast(op.source)
    if first is None:
        return declined("the source is not a cast of a ranked memref")
    return rewriter.set_operand(op, 0, first.source)


EXAMPLE = """\
func.func @only(%column: memref<?xf32, strided<[3]>>) -> memref<?xf32, strided<[2]>> {
  %one = memref.cast %column : memref<?xf32, strided<[3]>> to memref<1xf32, strided<[3]>>
  %any = memref.cast %one : memref<1xf32, strided<[3]>> to memref<?xf32, strided<[2]>>
  return %any : memref<?xf32, strided<[2]>>
}
"""

# Every chain of two legal casts within a row is a case.
FAMILIES = [
    [f"{size}xf32, strided<[{stride}]>" for size in "1?" for stride in "32?"],
    [f"2xf32, strided<[{stride}]>" for stride in ("0", "-1", "?")],
    [f"2xf32, strided<[1], offset: {offset}>" for offset in "01?"],
    [f"f32, strided<[], offset: {offset}>" for offset in "01?"],
    [f"{shape}xf32" for shape in ("2", "0", "1000", "?")],
    [f"{shape}xf32" for shape in ("2", "?", "2x3", "*")],
    ["2xi32, 1", "?xi32, 1", "1xi32, 1"],
    [f"2x{size}xf32, strided<[8, {stride}]>" for size, stride in ("?3", "13", "?2", "??")],
    [f"2x2x2x{size}xf32" for size in "23?"],
    [f"2x2x2xf32, strided<[20, {stride}, 1]>" for stride in "48?"],
]


def programs() -> Iterator[str]:
    families = [[parse_type(f"memref<{text}>") for text in family] for family in FAMILIES]
    for a, b, c in dict.fromkeys(chain for family in families for chain in product(family, repeat=3)):
        assert isinstance(a, BaseMemRefType) and isinstance(b, BaseMemRefType) and isinstance(c, BaseMemRefType)
        if b not in (a, c) and are_cast_compatible(a, b) and are_cast_compatible(b, c):
            yield function("chain", {"%a": a}, casts_through("memref", [a, b, c]), "%c", c)
    exact, other, rows, any = (f"memref<{shape}xf32>" for shape in ("2x3", "2x4", "2x?", "?x?"))
    for last in (exact, other):
        ops = casts_through("memref", [exact, rows, last])
        yield function_of_several("chain", {"%other": exact, "%a": exact}, ops, [("%b", rows), ("%c", last)])
        yield function("chain", {"%a": exact}, casts_through("memref", [exact, rows, any, last]), "%d", last)
        yield function("chain", {}, [f"%a = memref.alloc() : {exact}", *ops], "%c", last)


def chain_left(before: ModuleOp, after: ModuleOp) -> str | None:
    for op in after.walk():
        first = ranked_cast(op.source) if isinstance(op, CastOp) else None
        if first and first.only_forgets and are_cast_compatible(first.source.type, op.result.type):
            one = f"one from {first.source.type} to {op.result.type} is legal"
            return f"Two casts are left, although the first only forgets, and {one}."
    return None


FLAGS = ["--canonicalize"]

BUG = Bug(
    name="cast-chain",
    seam=memref_folds.fold_cast_of_cast,
    faulty=fold_cast_of_cast,
    flags=FLAGS,
    law=Law.VERIFIES,
    link=None,
    program=lambda: EXAMPLE,
    exercise=rule_exercise(
        "cast-chain",
        seam=memref_folds.fold_cast_of_cast,
        flags=FLAGS,
        programs=programs,
        job=chain_left,
        task="Never make an illegal cast. Still fold two casts into one if that one is legal and the first only "
        "forgets. Where the first asserts, you may fold or not.",
        bounds="chains of two or three legal casts at ranks 0 to 4 that change a size, a stride, the offset or the "
        "rank, with 0, 1, negative and large numbers; a first cast with two users",
        hints=(
            "A is compatible with B, and B with C. What does the rule assume about A and C?",
            "Before the fold, ask whether the one cast that would be left is legal. If it is not, leave both.",
            "Decline unless `are_cast_compatible(first.source.type, op.result.type)`, from `irkit.dialects.layouts`.",
        ),
        explanation="Compatibility is not transitive: the type in the middle may agree with each end while the ends "
        "disagree with each other. So the fold must check the cast that it is about to make.",
    ),
)
