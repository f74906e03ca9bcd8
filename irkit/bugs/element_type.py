"""Empty-tensor elimination inserts a cast that would have to convert."""

from irkit.bugs.bug import Bug
from irkit.ir import Value
from irkit.passes import Rewriter, empty_tensors


def replacement_for_empty(empty: Value, destination: Value, rewriter: Rewriter) -> Value | None:
    """What to use in place of `empty`, whose contents end up in `destination`. None leaves the empty alone."""
    return rewriter.cast(destination, empty.type)


EXAMPLE = """\
func.func @widen(%x: bf16, %out: tensor<4xf32>) -> tensor<4xf32> {
  %scratch = tensor.empty() : tensor<4xbf16>
  %narrow = linalg.fill ins(%x : bf16) outs(%scratch : tensor<4xbf16>) -> tensor<4xbf16>
  %wide = linalg.copy ins(%narrow : tensor<4xbf16>) outs(%out : tensor<4xf32>) -> tensor<4xf32>
  return %wide : tensor<4xf32>
}
"""

BUG = Bug(
    "element-type", empty_tensors.replacement_for_empty, replacement_for_empty, ["--eliminate-empty-tensors"], EXAMPLE
)
