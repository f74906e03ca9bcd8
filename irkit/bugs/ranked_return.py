"""Stripping the casts before `return` makes a signature forget its rank."""

from irkit.bugs.bug import Bug
from irkit.dialects.memref import CastOp
from irkit.ir import Value
from irkit.passes import bufferize


def unpack_cast(value: Value) -> Value:
    """What to return in place of `value`: the source of its cast, which knows the layout better."""
    cast = value.producer(CastOp)
    if cast is None:
        return value
    return cast.source


EXAMPLE = """\
func.func @checked(%data: tensor<*xf32>) -> tensor<2x3xf32> {
  %matrix = tensor.cast %data : tensor<*xf32> to tensor<2x3xf32>
  return %matrix : tensor<2x3xf32>
}
"""

BUG = Bug(
    "ranked-return", bufferize.unpack_cast, unpack_cast, ["--one-shot-bufferize=bufferize-function-boundaries"], EXAMPLE
)
