"""Buffers for tensors: their types, new ones, and getting one into the type that a function wants."""

from irkit.dialects import memref
from irkit.dialects.arith import ConstantOp
from irkit.dialects.layouts import are_cast_compatible
from irkit.dialects.slices import dynamic
from irkit.ir import DYNAMIC, UnrankedMemRefType, Value, compatible_shapes
from irkit.ir.facts import LAYOUT_FACTS, asserted
from irkit.ir.types import BaseMemRefType, MemRefType, RankedTensorType, Spelled, StridedLayout, TensorType, Type
from irkit.passes.rewriter import Rewriter, unsupported

ALIGNMENT = 64


def buffer_type(
    type: TensorType, identity_layout: bool = False, memory_space: int | Spelled | None = None
) -> BaseMemRefType:
    """The memref for a tensor of which nothing else is known. By default it admits every layout."""
    if not isinstance(type, RankedTensorType):
        return UnrankedMemRefType(type.element_type, memory_space)
    layout = None if identity_layout else StridedLayout((DYNAMIC,) * type.rank, DYNAMIC)
    return MemRefType(type.shape, type.element_type, layout, memory_space)


def dynamic_sizes(buffer: Value, rewriter: Rewriter) -> list[Value]:
    """Ask `buffer` for each size that its type leaves open."""
    dims = (rewriter.insert(ConstantOp(dim)).result for dim, size in enumerate(buffer.type.shape) if size is DYNAMIC)
    return [rewriter.insert(memref.DimOp(buffer, dim)).result for dim in dims]


def allocate_like(
    buffer: Value, rewriter: Rewriter, keep_contents: bool = True, beside: BaseMemRefType | None = None
) -> Value:
    """A new buffer of the same shape, with no gaps, in the same memory space as `buffer`, or as `beside`."""
    if not isinstance(buffer.type, MemRefType):
        raise unsupported(rewriter.op, "copying of unranked tensors is not implemented")
    type = MemRefType(buffer.type.shape, buffer.type.element_type, None, (beside or buffer.type).memory_space)
    view = None if keep_contents else buffer.producer(memref.SubViewOp)
    sizes = dynamic(view.slice.sizes) if view else dynamic_sizes(buffer, rewriter)
    new = rewriter.insert(memref.AllocOp(type, sizes, ALIGNMENT)).result
    if keep_contents:
        rewriter.insert(memref.CopyOp([buffer, new]))
    return new


def cast_or_realloc(buffer: Value, type: Type, rewriter: Rewriter) -> Value:
    """`buffer` as a `type`: a cast if that is certain to be true, and otherwise a copy."""
    if isinstance(type, BaseMemRefType) and buffer.type != type:
        asserts_layout = not asserted(buffer.type, type).isdisjoint(LAYOUT_FACTS)
        if asserts_layout or not are_cast_compatible(buffer.type, type):
            buffer = allocate_like(buffer, rewriter, beside=type)
        if not compatible_shapes(buffer.type, type):
            raise unsupported(rewriter.op, f"cannot bufferize this: a '{buffer.type}' can never be a '{type}'")
    return rewriter.cast(buffer, type)
