"""The linalg dialect: nests of loops over whole arrays.

On memrefs an op writes into its `outs`. On tensors it cannot: `outs` gives the shape and the starting values, and
the answer is a new tensor.
"""

from irkit.dialects.linalg.bodies import can_convert
from irkit.dialects.linalg.generic import GenericOp, IndexOp, MapOp, ReduceOp
from irkit.dialects.linalg.named import BroadcastOp, CopyOp, FillOp, MatmulOp, NamedOp, TransposeOp
from irkit.dialects.linalg.structured import LinalgOp, YieldOp
