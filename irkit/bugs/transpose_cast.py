"""A fold takes a new operand and leaves a stale result type."""

from irkit.bugs.bug import Bug
from irkit.dialects.memref import CastOp, TransposeOp
from irkit.ir import MemRefType
from irkit.passes import Outcome, Rewriter, declined, memref_folds


def fold_cast_into_transpose(op: TransposeOp, rewriter: Rewriter) -> Outcome:
    """transpose(cast(x)) becomes transpose(x)."""
    cast = op.source.producer(CastOp)
    if cast is None or not isinstance(cast.source.type, MemRefType):
        return declined("the source is not a cast of a ranked memref")
    return rewriter.set_operand(op, 0, cast.source)


EXAMPLE = """\
func.func @flip(%image: memref<2x3xf32>) -> memref<?x?xf32, strided<[1, ?]>> {
  %any = memref.cast %image : memref<2x3xf32> to memref<?x?xf32>
  %flipped = memref.transpose %any (i, j) -> (j, i) : memref<?x?xf32> to memref<?x?xf32, strided<[1, ?]>>
  return %flipped : memref<?x?xf32, strided<[1, ?]>>
}
"""

BUG = Bug(
    "transpose-cast", memref_folds.fold_cast_into_transpose, fold_cast_into_transpose, ["--canonicalize"], EXAMPLE
)
