"""What each op does to the buffer of each tensor operand, if it is given that buffer and not a copy.

This is MLIR's `BufferizableOpInterface`.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from irkit.dialects import func, linalg, tensor
from irkit.dialects.bufferization import MaterializeInDestinationOp
from irkit.ir import DestinationStyleOp, Operation, TensorType, Type, Use, Value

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


ACCESSES: dict[type[Operation], Access] = {
    tensor.CastOp: Access(aliases=(0,), equivalent=True),
    tensor.ExtractSliceOp: Access(aliases=(0,)),
    tensor.DimOp: Access(),
    Operation: Access(reads=True),  # Any other operand but a destination is only read.
}


def access(use: Use, summaries: Mapping[str, Summary]) -> Access:
    op, number = use
    if isinstance(op, DestinationStyleOp) and op.results and number in (inits := op.init_numbers):
        return Access(reads=not op.overwrites(number), writes=True, aliases=(inits.index(number),), equivalent=True)
    if not isinstance(op, func.CallOp):
        return op.lookup(ACCESSES)[0]
    if op.callee in summaries:
        return summaries[op.callee].arguments[number]
    return worst_access(result.type for result in op.results)  # Recursive, so not analysed yet.


def worst_access(result_types: Iterable[Type]) -> Access:
    """What an unknown function may do to an argument."""
    tensors = tuple(number for number, type in enumerate(result_types) if isinstance(type, TensorType))
    return Access(reads=True, writes=True, aliases=tensors)


def equivalent_operand(value: Value) -> Use | None:
    """The operand whose whole buffer `value` would take over."""
    if isinstance(value.owner, tensor.CastOp):
        return Use(value.owner, 0)
    return value.owner.tied_init(value) if isinstance(value.owner, DestinationStyleOp) else None
