"""Buffers for tensors: their types, new ones, and getting one into the type that a function wants."""

from irkit.dialects import memref
from irkit.dialects.arith import ConstantOp
from irkit.dialects.layouts import are_cast_compatible
from irkit.dialects.slices import dynamic
from irkit.ir import (
    DYNAMIC,
    BaseMemRefType,
    MemRefType,
    RankedTensorType,
    StridedLayout,
    TensorType,
    Type,
    UnrankedMemRefType,
    Value,
)
from irkit.ir.facts import LAYOUT_FACTS, asserted
from irkit.ir.types import Spelled
from irkit.passes.rewriter import Rewriter

ALIGNMENT = 64


def buffer_type(
    type: TensorType, identity_layout: bool = False, memory_space: int | Spelled | None = None
) -> BaseMemRefType:
    """The memref for a tensor of which nothing else is known. By default it admits every layout."""
    if not isinstance(type, RankedTensorType):
        return UnrankedMemRefType(type.element_type, memory_space)
    layout = None if identity_layout else StridedLayout((DYNAMIC,) * type.rank, DYNAMIC)
    return MemRefType(type.shape, type.element_type, layout, memory_space)


def dynamic_sizes(buffer: Value, type: MemRefType, rewriter: Rewriter) -> list[Value]:
    """Ask `buffer` for each size that `type` leaves open."""
    dims = (rewriter.insert(ConstantOp(dim)).result for dim, size in enumerate(type.shape) if size is DYNAMIC)
    return [rewriter.insert(memref.DimOp(buffer, dim)).result for dim in dims]


def allocate_like(buffer: Value, rewriter: Rewriter, keep_contents: bool = True) -> Value:
    """A new buffer of the same shape, with no gaps."""
    type = MemRefType(buffer.type.shape, buffer.type.element_type, None, buffer.type.memory_space)
    view = None if keep_contents else buffer.producer(memref.SubViewOp)
    sizes = dynamic(view.slice.sizes) if view else dynamic_sizes(buffer, type, rewriter)
    new = rewriter.insert(memref.AllocOp(type, sizes, ALIGNMENT)).result
    if keep_contents:
        rewriter.insert(memref.CopyOp([buffer, new]))
    return new


def cast_or_realloc(buffer: Value, type: Type, rewriter: Rewriter) -> Value:
    """`buffer` as a `type`: a cast if that is certain to be true, and otherwise a copy."""
    have = buffer.type
    if isinstance(have, MemRefType) and isinstance(type, MemRefType) and not _is_safe_cast(have, type):
        buffer = allocate_like(buffer, rewriter)
    return rewriter.cast(buffer, type)


def _is_safe_cast(a: MemRefType, b: MemRefType) -> bool:
    return are_cast_compatible(a, b) and asserted(a, b).isdisjoint(LAYOUT_FACTS)
