"""One pattern adds a cast over an encoding and another removes it, without end."""

from irkit.bugs.bug import Bug
from irkit.dialects.slices import static
from irkit.dialects.tensor import InsertSliceOp
from irkit.ir import RankedTensorType
from irkit.passes import Outcome, Rewriter, declined, slice_folds
from irkit.passes.tensor_folds import known_count


def insert_slice_source_cast_inserter(op: InsertSliceOp, rewriter: Rewriter) -> Outcome:
    """The source is cast to the sizes of the slice, so that its producer can learn them."""
    slice = op.slice._replace(sizes=tuple(map(known_count, op.slice.sizes)))
    if op.source.type.rank != op.dest.type.rank or slice.out_of_bounds(op.dest.type.shape):
        return declined("the slice drops a dimension, or is out of bounds")
    exact = RankedTensorType(static(slice.sizes), op.source.type.element_type)
    if exact == op.source.type:
        return declined("the source already has that type")
    return rewriter.replace(op, InsertSliceOp(rewriter.cast(op.source, exact), op.dest, slice))


EXAMPLE = """\
func.func @stamp(%tile: tensor<2xf32, "packed">, %sheet: tensor<6xf32, "packed">) -> tensor<6xf32, "packed"> {
  %stamped = tensor.insert_slice %tile into %sheet[4] [2] [1] : tensor<2xf32, "packed"> into tensor<6xf32, "packed">
  return %stamped : tensor<6xf32, "packed">
}
"""

BUG = Bug(
    "encoding-loop",
    slice_folds.insert_slice_source_cast_inserter,
    insert_slice_source_cast_inserter,
    ["--canonicalize"],
    EXAMPLE,
)
