"""Two legal casts fold into one that is not: compatibility is not transitive."""

from irkit.bugs.bug import Bug
from irkit.dialects.memref import CastOp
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

BUG = Bug("cast-chain", memref_folds.fold_cast_of_cast, fold_cast_of_cast, ["--canonicalize"], EXAMPLE)
