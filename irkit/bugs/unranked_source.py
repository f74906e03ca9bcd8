"""A pattern looks through a cast, and takes its source to be ranked."""

from irkit.bugs.bug import Bug
from irkit.dialects.linalg import LinalgOp
from irkit.dialects.tensor import CastOp
from irkit.ir import DYNAMIC, RankedTensorType
from irkit.passes import linalg_folds


def static_loop_sizes(op: LinalgOp) -> dict[int, int]:
    """The length of each loop, where some operand gives it."""
    sizes: dict[int, int] = {}
    for operand, loops in zip(op.operands, op.loops, strict=True):
        if not loops:
            continue  # A scalar has no sizes.
        shape = operand.type.shape
        if cast := operand.producer(CastOp):
            source = cast.source.type
            assert isinstance(source, RankedTensorType), "cast<RankedTensorType>() argument of incompatible type!"
            if source.has_static_shape:
                shape = source.shape
        for loop, size in zip(loops, shape, strict=True):
            if size is not DYNAMIC:
                sizes.setdefault(loop, size)
    return sizes


EXAMPLE = """\
func.func @layer(%input: tensor<*xf32>, %weights: tensor<3x4xf32>, %bias: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %batch = tensor.cast %input : tensor<*xf32> to tensor<?x?xf32>
  %out = linalg.matmul ins(%batch, %weights : tensor<?x?xf32>, tensor<3x4xf32>)
                       outs(%bias : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %out : tensor<?x?xf32>
}
"""

BUG = Bug("unranked-source", linalg_folds.static_loop_sizes, static_loop_sizes, ["--canonicalize"], EXAMPLE)
