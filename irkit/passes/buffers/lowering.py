"""The memref form of each tensor op, for an op whose operands are buffers already."""

from irkit.dialects import linalg, memref, tensor
from irkit.dialects.bufferization import AllocTensorOp, MaterializeInDestinationOp
from irkit.ir import BaseMemRefType, MemRefType, Operation, RankedType, Value, verifies
from irkit.ir.syntax.type_parser import as_memory_space
from irkit.passes.buffers.allocation import ALIGNMENT, buffer_type
from irkit.passes.rewriter import Rewriter, unsupported


def lower(op: Operation, rewriter: Rewriter) -> list[Value]:
    """Insert the memref form of `op`, and give the values that stand for its results."""

    def emit(new: Operation) -> list[Value]:
        # A buffer can know more than its tensor did, and so expose a cast or a slice that was never true.
        if not verifies(new, rewriter.rules):
            raise unsupported(op, f"cannot bufferize '{op.name}': its buffers do not fit '{new.name}'")
        return rewriter.insert(new).results

    operands = op.operands
    match op:
        case tensor.EmptyOp() | AllocTensorOp():
            type, space = op.result.type, as_memory_space(op.attributes.get("memory_space", 0))
            return emit(memref.AllocOp(MemRefType(type.shape, type.element_type, None, space), operands, ALIGNMENT))
        case tensor.CastOp():
            type = cast_buffer_type(operands[0].type, op)
            return operands[:1] if type == operands[0].type else emit(memref.CastOp(operands[0], type))
        case tensor.DimOp():
            return emit(memref.DimOp(*operands))
        case tensor.ExtractOp():
            return emit(memref.LoadOp(operands[0], op.indices))
        case tensor.ExtractSliceOp():
            return emit(memref.SubViewOp(operands[0], op.slice, op.kept_dims))
        case tensor.InsertSliceOp():
            (slot,) = emit(memref.SubViewOp(operands[1], op.slice, op.kept_dims))
            emit(memref.CopyOp([op.source, slot]))
            return [op.dest]
        case MaterializeInDestinationOp():
            emit(memref.CopyOp(operands))
            return [op.dest] if op.results else []
        case linalg.LinalgOp():
            emit(op.with_operands(operands, []))
            return operands[-1:]
    raise unsupported(op, f"irkit does not know how to bufferize '{op.name}'")


def cast_buffer_type(source: BaseMemRefType, cast: tensor.CastOp) -> BaseMemRefType:
    """A tensor cast changes the shape and keeps the layout. An unranked source could have any layout."""
    result = cast.result.type
    if isinstance(source, MemRefType) and isinstance(result, RankedType):
        return source.with_shape(result.shape)
    return buffer_type(result, memory_space=source.memory_space)
