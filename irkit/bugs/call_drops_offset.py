"""A slice is cast to an offset-0 type at a call, where a copy was needed."""

from irkit.bugs.bug import Bug
from irkit.ir import MemRefType, Value
from irkit.passes import Rewriter, bufferize


def pass_as_argument(buffer: Value, parameter: MemRefType, rewriter: Rewriter) -> Value:
    """What to pass for `buffer`, to a callee that expects a `parameter`."""
    return rewriter.cast(buffer, parameter)


EXAMPLE = """\
func.func private @first(%window: tensor<3xf32>) -> f32 {
  %zero = arith.constant 0 : index
  %sample = tensor.extract %window[%zero] : tensor<3xf32>
  return %sample : f32
}
func.func @sample_at(%signal: tensor<8xf32>, %start: index) -> f32 {
  %window = tensor.extract_slice %signal[%start] [3] [1] : tensor<8xf32> to tensor<3xf32>
  %sample = call @first(%window) : (tensor<3xf32>) -> f32
  return %sample : f32
}
"""

BUG = Bug(
    "call-drops-offset",
    bufferize.pass_as_argument,
    pass_as_argument,
    ["--one-shot-bufferize=bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map"],
    EXAMPLE,
)
