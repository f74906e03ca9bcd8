"""A fold guesses which dimension of size 1 a slice drops, and a second fold hides the mistake."""

from irkit.bugs.bug import Bug
from irkit.dialects.slices import Slice, static
from irkit.dialects.tensor import TensorSliceOp
from irkit.ir import RankedTensorType
from irkit.passes import slice_folds


def part_type_for(op: TensorSliceOp, slice: Slice) -> RankedTensorType:
    """The type of the slice once its sizes are more exact. It has the rank that it had before."""
    shape = list(static(slice.sizes))
    while len(shape) > op.part_type.rank:
        shape.remove(1)
    return op.part_type.with_shape(shape)


EXAMPLE = """\
func.func @reds(%image: tensor<2x4x3xf32>) -> tensor<1x3xf32> {
  %row = arith.constant 1 : index
  %reds = tensor.extract_slice %image[%row, 0, 0] [1, 3, 1] [1, 1, 1] : tensor<2x4x3xf32> to tensor<1x3xf32>
  return %reds : tensor<1x3xf32>
}
"""

BUG = Bug("wrong-unit-dim", slice_folds.part_type_for, part_type_for, ["--canonicalize"], EXAMPLE)
