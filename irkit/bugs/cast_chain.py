"""Two legal casts fold into one that is not: compatibility is not transitive."""

from collections.abc import Iterator
from itertools import product

from irkit.bugs.bug import Bug
from irkit.bugs.writing import function
from irkit.dialects.layouts import are_cast_compatible
from irkit.dialects.memref import CastOp
from irkit.ir import DYNAMIC, BaseMemRefType, MemRefType, ModuleOp, Shape, StridedLayout, UnrankedMemRefType, f32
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

SIZES: Shape = (1, DYNAMIC)
STRIDES: Shape = (3, 2, DYNAMIC)
FAMILIES: list[list[BaseMemRefType]] = [
    [MemRefType((size,), f32, StridedLayout((s,))) for size, s in product(SIZES, STRIDES)],
    [MemRefType((2,), f32, StridedLayout((1,), offset)) for offset in (0, 1, DYNAMIC)],
    [*(MemRefType(shape, f32) for shape in ((2,), (3,), (DYNAMIC,), (2, 3))), UnrankedMemRefType(f32)],
]


def programs() -> Iterator[str]:
    for a, b, c in (chain for family in FAMILIES for chain in product(family, repeat=3)):
        if a != b != c and are_cast_compatible(a, b) and are_cast_compatible(b, c):
            ops = [f"%b = memref.cast %a : {a} to {b}", f"%c = memref.cast %b : {b} to {c}"]
            yield function("chain", {"%a": a}, ops, "%c", c)


def chain_left(before: ModuleOp, after: ModuleOp) -> str | None:
    for op in after.walk():
        first = ranked_cast(op.source) if isinstance(op, CastOp) else None
        if first and are_cast_compatible(first.source.type, op.result.type):
            return f"Two casts are left, although one from {first.source.type} to {op.result.type} is legal."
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
        bounds="chains of two legal casts that change a size, a stride, the offset or the rank",
        hints=(
            "A is compatible with B, and B with C. What does the rule assume about A and C?",
            "Before the fold, ask whether the one cast that would be left is legal. If it is not, leave both.",
            "Decline unless `are_cast_compatible(first.source.type, op.result.type)`, from `irkit.dialects.layouts`.",
        ),
        explanation="Compatibility is not transitive: the type in the middle may agree with each end while the ends "
        "disagree with each other. So the fold must check the cast that it is about to make.",
    ),
)
