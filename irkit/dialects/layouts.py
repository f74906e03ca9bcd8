"""The arithmetic of strided layouts: which casts are legal, and what a slice, transpose or reshape does to a type."""

from collections.abc import Sequence
from dataclasses import replace

from irkit import ir
from irkit.dialects.reshapes import Reassociation, collapsed_shape
from irkit.dialects.slices import Slice, static
from irkit.ir.limits import MAX_INT64

IDENTITIES = (None, ir.StridedLayout((1,)))  # As a map, the second is `(d0) -> (d0)`.


def strides_compatible(a: ir.MemRefType, b: ir.MemRefType) -> bool:
    """Could one view have the strides of both types?"""
    for dim in range(a.rank):
        if a.shape[dim] == 1 or b.shape[dim] == 1:
            continue  # The only index is 0, so the stride is never used.
        if not ir.compatible(a.strides[dim], b.strides[dim]):
            return False
    return True


def are_cast_compatible(a: ir.BaseMemRefType, b: ir.BaseMemRefType, rules: ir.Rules = ir.DEFAULT_RULES) -> bool:
    """Could one view have both types? This is symmetric, but not transitive."""
    if (a.element_type, a.memory_space) != (b.element_type, b.memory_space) or not ir.compatible_shapes(a, b):
        return False
    if not isinstance(a, ir.MemRefType) or not isinstance(b, ir.MemRefType):
        return isinstance(a, ir.MemRefType) or isinstance(b, ir.MemRefType)  # Unranked to unranked is not allowed.
    if a.layout == b.layout:
        return True
    return bool(a.strided and b.strided) and ir.compatible(a.offset, b.offset) and rules[strides_compatible](a, b)


def select_dims(type: ir.MemRefType, dims: Sequence[int]) -> ir.MemRefType:
    """The view with only these dimensions, in this order. Each size takes its stride along."""
    layout = ir.StridedLayout(tuple(type.strides[dim] for dim in dims), type.offset)
    return replace(type, shape=tuple(type.shape[dim] for dim in dims), layout=layout)


def slice_type(source: ir.MemRefType, slice: Slice) -> ir.MemRefType:
    """The view of a slice: its first element sets the offset, and its steps multiply the strides."""
    offset = source.offset
    for start, stride in zip(static(slice.offsets), source.strides, strict=True):
        offset += start * stride
    strides = tuple(step * stride for step, stride in zip(static(slice.strides), source.strides, strict=True))
    layout = ir.StridedLayout(tuple(map(_in_64_bits, strides)), _in_64_bits(offset))
    return ir.MemRefType(static(slice.sizes), source.element_type, layout, source.memory_space)


def collapsed_type(source: ir.MemRefType, reassociation: Reassociation) -> ir.MemRefType | None:
    """A merged dimension steps as its innermost one did. None if the type shows that a group has gaps in it."""
    shape, strides = collapsed_shape(source.shape, reassociation), []
    if source.layout in IDENTITIES or not source.strided:
        return replace(source, shape=shape, layout=None) if source.strided else None
    for group in reassociation:
        inner = next((dim for dim in reversed(group) if source.shape[dim] != 1), group[0])
        # A `?` may turn out to be 1, and then the next dimension out gives the stride.
        step = ir.DYNAMIC if source.shape[inner] is ir.DYNAMIC and inner != group[0] else source.strides[inner]
        strides.append(step)
        for dim in reversed(group[1:]):
            step *= source.shape[dim]
            if source.shape[dim - 1] != 1 and not ir.compatible(step, source.strides[dim - 1]):
                return None
    return replace(source, shape=shape, layout=ir.StridedLayout(tuple(strides), source.offset))


def expanded_type(source: ir.MemRefType, reassociation: Reassociation, shape: ir.Shape) -> ir.MemRefType:
    """The innermost dimension of a group steps as the source's did, and each other one steps over those inside it."""
    if source.layout in IDENTITIES:
        return replace(source, shape=shape, layout=None)
    strides: list[ir.Dim] = [1] * len(shape)
    for group, step in zip(reassociation, source.strides, strict=True):
        for dim in reversed(group):
            strides[dim], step = step, _in_64_bits(step * shape[dim])
    return replace(source, shape=shape, layout=ir.StridedLayout(tuple(strides), source.offset))


def _in_64_bits(number: ir.Dim) -> ir.Dim:
    return number if number is ir.DYNAMIC or abs(number) <= MAX_INT64 else ir.DYNAMIC


def canonicalize_layout(type: ir.MemRefType) -> ir.MemRefType:
    """The form in which MLIR compares two layouts. It spots a row-major layout only in the cases below."""
    if type.layout is None or type.strided in IDENTITIES:
        return type
    if type.strided == ir.StridedLayout(ir.row_major_strides(type.shape)):
        unknown = type.strides.count(ir.DYNAMIC)
        if unknown == 0 or (unknown == 1 and type.rank > 2):
            return replace(type, layout=None)
    return replace(type, layout=ir.AffineMap.from_strided(type.strided)) if type.rank else type
