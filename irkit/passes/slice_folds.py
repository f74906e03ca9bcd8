"""Rules for `tensor.extract_slice` and `tensor.insert_slice`.

A cast can hide that a slice is out of bounds. Such a program verifies, and is fine while nobody runs it, so every
rule that makes a slice more static checks the bounds first.
"""

from collections.abc import Sequence
from itertools import takewhile

from irkit.dialects.arith import constant_index
from irkit.dialects.slices import Slice, SliceOp, static
from irkit.dialects.tensor import CastOp, ExtractSliceOp, InsertLikeOp, InsertSliceOp, TensorSliceOp
from irkit.ir import DYNAMIC, Dim, RankedTensorType, Value, verifies
from irkit.ir.facts import asserted
from irkit.passes.rewriter import Outcome, Rewriter, declined
from irkit.passes.tensor_folds import before_forgetting, known_count

OUT_OF_BOUNDS = declined("the slice would be out of bounds in its type, and would not verify")
CONSTANTS_FIRST = declined("an operand is a constant, which must be folded in first")


def has_constant_operand(op: SliceOp) -> bool:
    return any(constant_index(value) is not None for value in op.operands[op.shaped_operands :])


def with_constants(op: SliceOp) -> Slice | None:
    """The slice with the constants of one list folded in: offsets, else sizes, else strides. None if it cannot be."""
    offsets, sizes, strides = old = op.slice
    for new in (
        old._replace(offsets=tuple(map(known_count, offsets))),
        old._replace(sizes=tuple(map(known_count, sizes))),
        old._replace(strides=tuple(s if (n := constant_index(s)) is None else n for s in strides)),
    ):
        if new != old:
            return None if new.out_of_bounds(op.whole_type.shape) else new
    return None


def with_sizes(op: TensorSliceOp, shape: Sequence[Dim]) -> Slice:
    """The slice with the static sizes of `shape`, which lacks the dimensions that the op drops."""
    known = {dim: size for dim, size in zip(op.kept_dims, shape, strict=False) if size is not DYNAMIC}
    return op.slice._replace(sizes=tuple(known.get(dim, size) for dim, size in enumerate(op.slice.sizes)))


def part_type_for(op: TensorSliceOp, slice: Slice) -> RankedTensorType:
    """The type of the slice once its sizes are more exact. It drops the dimensions that it dropped before."""
    sizes = static(slice.sizes)
    return op.part_type.with_shape(sizes[dim] for dim in op.kept_dims)


def fold_whole_slice(op: ExtractSliceOp | InsertSliceOp, rewriter: Rewriter) -> Outcome:
    """To extract all of a tensor, or to overwrite all of one, gives the source."""
    if op.source.type != op.result.type or not op.source.type.has_static_shape:
        return declined("the source and the result do not have one static type")
    if not op.slice.starts_at_zero_with_no_gaps:
        return declined("the slice has an offset or a step")
    return rewriter.replace(op, op.source)


def fold_extract_after_insert(op: ExtractSliceOp, rewriter: Rewriter) -> Outcome:
    """To extract the slice that was just inserted gives what was inserted."""
    insert = op.source.producer(InsertSliceOp)
    if insert is None or (insert.slice, insert.source.type) != (op.slice, op.result.type):
        return declined("the source is not an insertion into the same slice")
    return rewriter.replace(op, insert.source)


def fold_insert_after_insert(op: InsertSliceOp, rewriter: Rewriter) -> Outcome:
    """Of two insertions into one slice, only the second shows."""
    first = op.dest.producer(InsertSliceOp)
    if first is None or (first.slice, first.source.type) != (op.slice, op.source.type):
        return declined("the destination is not an insertion into the same slice")
    return rewriter.set_operand(op, 1, first.dest)


def fold_insert_of_nothing_new(op: InsertSliceOp, rewriter: Rewriter) -> Outcome:
    """To put a slice back where it came from, or to insert no elements, gives the destination."""
    extract = op.source.producer(ExtractSliceOp)
    put_back = extract and (extract.source, extract.slice) == (op.dest, op.slice)
    if not put_back and 0 not in map(constant_index, op.slice.sizes):
        return declined("it inserts something new")
    return rewriter.replace(op, op.dest)


def extract_slice_constant_argument_folder(op: ExtractSliceOp, rewriter: Rewriter) -> Outcome:
    """Constant operands move into the op and its type, and a cast gives the users the type they had."""
    if (slice := with_constants(op)) is None:
        return declined("no operand is a constant that keeps the slice in bounds")
    exact = ExtractSliceOp(op.source, slice, rewriter.rules[part_type_for](op, slice))
    return rewriter.replace_and_cast_back(op, exact)


def insert_slice_constant_argument_folder(op: InsertLikeOp, rewriter: Rewriter) -> Outcome:
    """Constant operands move into the op, and the source is cast to the sizes that are now known."""
    if (slice := with_constants(op)) is None:
        return declined("no operand is a constant that keeps the slice in bounds")
    return rewriter.replace(op, type(op)(rewriter.cast(op.source, part_type_for(op, slice)), op.dest, slice))


def insert_slice_source_cast_inserter(op: InsertLikeOp, rewriter: Rewriter) -> Outcome:
    """The source is cast to the sizes of the slice, so that its producer can learn them."""
    slice = op.slice._replace(sizes=tuple(map(known_count, op.slice.sizes)))
    if op.source.type.rank != op.dest.type.rank or slice.out_of_bounds(op.dest.type.shape):
        return declined("the slice drops a dimension, or is out of bounds")
    exact = RankedTensorType(static(slice.sizes), op.source.type.element_type, op.source.type.encoding)
    if exact == op.source.type:
        return declined("the source already has that type")
    return rewriter.replace(op, type(op)(rewriter.cast(op.source, exact), op.dest, slice))


def tensor_cast_extract_slice(op: CastOp, rewriter: Rewriter) -> Outcome:
    """cast(extract_slice(x)) becomes a slice with the sizes that the cast asserts."""
    extract = op.source.producer(ExtractSliceOp)
    if extract is None:
        return declined("the source is not a slice")
    if not op.only_asserts:
        return declined("the cast forgets a fact")
    slice = with_sizes(extract, op.result.type.shape)
    if slice.out_of_bounds(extract.source.type.shape):
        return OUT_OF_BOUNDS
    return rewriter.replace(op, ExtractSliceOp(extract.source, slice, op.result.type))


def extract_slice_cast_folder(op: ExtractSliceOp, rewriter: Rewriter) -> Outcome:
    """extract_slice(cast(x)) becomes extract_slice(x), when the cast only forgets."""
    if (source := before_forgetting(op.source)) is op.source:
        return declined("the source is not a cast that only forgets")
    if has_constant_operand(op):
        return CONSTANTS_FIRST
    if op.slice.out_of_bounds(source.type.shape):
        return OUT_OF_BOUNDS
    return rewriter.replace(op, ExtractSliceOp(source, op.slice, op.result.type))


def before_forgetting_sizes(value: Value) -> Value:
    """Like `before_forgetting`, where only the elements are used, so that the cast may change the encoding."""
    cast = value.producer(CastOp)
    return cast.source if cast and asserted(cast.source.type, value.type) <= {"encoding"} else value


def insert_slice_cast_folder(op: InsertLikeOp, rewriter: Rewriter) -> Outcome:
    """insert_slice(cast(x), cast(y)) becomes cast(insert_slice(x, y)), for casts that only forget."""
    source, dest = before_forgetting_sizes(op.source), before_forgetting(op.dest)
    if source is op.source and dest is op.dest:
        return declined("neither operand is a cast that only forgets")
    if has_constant_operand(op):
        return CONSTANTS_FIRST
    # MLIR learns sizes from the source only up to its first `?`.
    slice = with_sizes(op, list(takewhile(lambda size: size is not DYNAMIC, source.type.shape)))
    became_one = (dim for dim in op.kept_dims if slice.sizes[dim] == 1 and op.slice.sizes[dim] != 1)
    if any(dim > 0 and dim - 1 not in op.kept_dims for dim in became_one):
        return declined("a new size 1 next to a dropped dimension would make it unclear which one is dropped")
    if not verifies(exact := type(op)(source, dest, slice)):
        return declined("the slice would not match the more exact types")
    return rewriter.replace_and_cast_back(op, exact)
