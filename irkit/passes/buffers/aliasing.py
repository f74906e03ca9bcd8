"""What each op does to the buffer of each tensor operand, if it is given that buffer and not a copy.

This is MLIR's `BufferizableOpInterface`.
"""

from collections.abc import Mapping
from typing import NamedTuple

from irkit.dialects import func, linalg, tensor
from irkit.dialects.bufferization import MaterializeInDestinationOp
from irkit.dialects.slices import static
from irkit.ir import DYNAMIC, Operation, TensorType, Use, Value
from irkit.passes.slice_folds import starts_at_zero_with_no_gaps

INSERTIONS = (tensor.InsertSliceOp, linalg.CopyOp, MaterializeInDestinationOp)  # Put operand 0 into operand 1.


class Access(NamedTuple):
    reads: bool = False
    writes: bool = False
    aliases: tuple[int, ...] = ()  # The results that share the buffer.
    equivalent: bool = False  # The one result that does is the whole of it.


class Summary(NamedTuple):
    """What a caller needs to know about a function."""

    arguments: list[Access]
    shared_results: list[tuple[int, int]]  # Pairs of results that share a buffer.


def is_tensor(value: Value) -> bool:
    return isinstance(value.type, TensorType)


def tensor_uses(op: Operation) -> list[Use]:
    return [Use(op, number) for number, operand in enumerate(op.operands) if is_tensor(operand)]


def access(use: Use, summaries: Mapping[str, Summary]) -> Access:
    op, is_dest = use.owner, use == destination(use.owner)
    match op:
        case tensor.CastOp():
            return Access(aliases=(0,), equivalent=True)
        case tensor.ExtractSliceOp():
            return Access(aliases=(0,))
        case tensor.DimOp():
            return Access()
        case tensor.InsertSliceOp() if is_dest:
            sizes = static(op.slice.sizes)
            whole = DYNAMIC not in sizes and sizes == op.dest.type.shape and starts_at_zero_with_no_gaps(op.slice)
            return Access(not whole, True, (0,), True)
        case linalg.LinalgOp() | MaterializeInDestinationOp() if is_dest:
            return Access(isinstance(op, linalg.MatmulOp), True, (0,), True)
        case func.CallOp() if op.callee in summaries:
            return summaries[op.callee].arguments[use.number]
        case func.CallOp():  # Recursive, so not analysed yet: assume the worst.
            return Access(True, True, tuple(n for n, result in enumerate(op.results) if is_tensor(result)))
    return Access(reads=True)


def destination(op: Operation) -> Use | None:
    """The operand that gives an op in destination-passing style its result's buffer."""
    if isinstance(op, linalg.LinalgOp):
        return Use(op, len(op.operands) - 1)
    return Use(op, 1) if isinstance(op, INSERTIONS) else None


def equivalent_operand(value: Value) -> Use | None:
    """The operand whose whole buffer `value` would take over."""
    if isinstance(value.owner, tensor.CastOp):
        return Use(value.owner, 0)
    return destination(value.owner) if isinstance(value.owner, Operation) else None
