"""The memref form of each tensor op that irkit bufferizes."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from irkit.dialects import bufferization, linalg, memref, tensor
from irkit.dialects.slices import match_dims, static
from irkit.ir import MemRefType, Operation, RankedType, Type, Value, shape_of, verifies
from irkit.ir.syntax.type_parser import as_memory_space
from irkit.passes.buffers.allocation import ALIGNMENT, buffer_type
from irkit.passes.rewriter import Rewriter, unsupported


class Lowering(NamedTuple):
    """Each method inserts the memref form of an op whose operands are buffers already, and gives its results."""

    rewriter: Rewriter
    tensor_types: Sequence[Type]  # What the operands were. A buffer from a call may know more than that, or less.

    def emit(self, new: Operation) -> list[Value]:
        if not verifies(new, self.rewriter.rules):
            op = self.rewriter.op
            raise unsupported(op, f"cannot bufferize '{op.name}': its buffers do not fit '{new.name}'")
        return self.rewriter.insert(new).results

    def blank(self, op: Operation) -> list[Value]:
        type, space = op.result.type, as_memory_space(op.attributes.get("memory_space", 0))
        return self.emit(memref.AllocOp(MemRefType(type.shape, type.element_type, None, space), op.operands, ALIGNMENT))

    def cast(self, op: Operation) -> list[Value]:
        """A tensor cast changes the shape and keeps the layout. An unranked source could have any layout."""
        source, result = op.operands[0], op.result.type
        keeps_layout = isinstance(source.type, MemRefType) and isinstance(result, RankedType)
        space = source.type.memory_space
        type = source.type.with_shape(result.shape) if keeps_layout else buffer_type(result, memory_space=space)
        return [source] if type == source.type else self.emit(memref.CastOp(source, type))

    def insert_slice(self, op: Any) -> list[Value]:
        sizes = static(op.slice.sizes)
        kept_dims = match_dims(sizes, sizes, shape_of(self.tensor_types[0]) or ())
        self.emit(memref.CopyOp([op.source, *self.emit(memref.SubViewOp(op.dest, op.slice, kept_dims))]))
        return [op.dest]

    def insert(self, op: tensor.InsertOp) -> list[Value]:
        self.emit(memref.StoreOp(op.operands))
        return [op.dest]

    def materialize(self, op: bufferization.MaterializeInDestinationOp) -> list[Value]:
        self.emit(memref.CopyOp(op.operands))
        return [op.dest] if op.results else []

    def structured(self, op: linalg.LinalgOp) -> list[Value]:
        operands = list(op.operands)
        for number, type in enumerate(self.tensor_types if op.has_exact_shapes else ()):
            operands[number] = self.rewriter.cast(operands[number], operands[number].type.with_shape(shape_of(type)))
        self.emit(op.with_operands(operands, []))
        return op.inits


LOWERINGS: dict[type[Operation], Callable[[Lowering, Any], list[Value]]] = {
    tensor.EmptyOp: Lowering.blank,
    tensor.CastOp: Lowering.cast,
    tensor.DimOp: lambda to, op: to.emit(memref.DimOp(*op.operands)),
    tensor.ExtractOp: lambda to, op: to.emit(memref.LoadOp(op.source, op.indices)),
    tensor.ExtractSliceOp: lambda to, op: to.emit(memref.SubViewOp(op.source, op.slice, op.kept_dims)),
    tensor.InsertOp: Lowering.insert,
    tensor.InsertSliceOp: Lowering.insert_slice,
    bufferization.AllocTensorOp: Lowering.blank,
    bufferization.MaterializeInDestinationOp: Lowering.materialize,
    linalg.LinalgOp: Lowering.structured,
}
