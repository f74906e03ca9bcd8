"""Rules for the memref dialect."""

from irkit.dialects.layouts import are_cast_compatible
from irkit.dialects.memref import AllocOp, CastOp, CopyOp, DimOp, SubViewOp, TransposeOp
from irkit.dialects.slices import Slice, dynamic, mixed
from irkit.ir import AffineMap, MemRefType, Operation, Value, verifies
from irkit.passes.rewriter import Outcome, Rewriter, declined
from irkit.passes.slice_folds import CONSTANTS_FIRST, has_constant_operand, with_constants
from irkit.passes.tensor_folds import asked_dim


def ranked_cast(value: Value) -> CastOp | None:
    """The cast that defines `value`, if its source has a rank: only then can a user index the source."""
    cast = value.producer(CastOp)
    return cast if cast and isinstance(cast.source.type, MemRefType) else None


def accepts(op: Operation, number: int, value: Value, rewriter: Rewriter) -> bool:
    """Would `op` still verify with `value` as that operand?"""
    return verifies(op.with_operands([*op.operands[:number], value, *op.operands[number + 1 :]]), rewriter.rules)


def fold_memref_cast(op: Operation, rewriter: Rewriter) -> Outcome:
    """An op that only reads or writes through a view does not care about its type: op(cast(x)) becomes op(x)."""
    for number, operand in enumerate(op.operands):
        if (cast := ranked_cast(operand)) and accepts(op, number, cast.source, rewriter):
            return rewriter.set_operand(op, number, cast.source)
    return declined("no operand is a cast whose source would do")


def fold_cast_of_cast(op: CastOp, rewriter: Rewriter) -> Outcome:
    """cast(cast(x)) becomes cast(x), if that one cast is legal. Two legal casts do not make it so."""
    first = ranked_cast(op.source)
    if first is None:
        return declined("the source is not a cast of a ranked memref")
    if not are_cast_compatible(first.source.type, op.result.type, rewriter.rules):
        return declined("the two ends are not cast compatible")
    return rewriter.set_operand(op, 0, first.source)


def fold_copy_of_cast(op: CopyOp, rewriter: Rewriter) -> Outcome:
    """A copy looks through a cast that only forgets."""
    for number, operand in enumerate(op.operands):
        cast = operand.producer(CastOp)
        if cast and cast.only_forgets and accepts(op, number, cast.source, rewriter):
            return rewriter.set_operand(op, number, cast.source)
    return declined("no operand is a cast whose source would do")


def fold_dim_of_alloc_or_subview(op: DimOp, rewriter: Rewriter) -> Outcome:
    """The size of a new buffer or of a subview is the size that was asked for."""
    if (dim := asked_dim(op)) is None:
        return declined("the dimension is not known")
    if alloc := op.source.producer(AllocOp):
        return rewriter.replace(op, dynamic([mixed(alloc.result.type.shape, alloc.size)[dim]]))
    if (view := op.source.producer(SubViewOp)) and view.kept_dims:
        return rewriter.replace(op, dynamic([view.slice.sizes[view.kept_dims[dim]]]))
    return declined("the source is neither an alloc nor a subview")


def fold_dim_of_memref_cast(op: DimOp, rewriter: Rewriter) -> Outcome:
    """dim(cast(x)) becomes dim(x). As in MLIR, only for a known dimension of a ranked memref."""
    return declined("the dimension is not known") if asked_dim(op) is None else fold_memref_cast(op, rewriter)


def fold_identity_transpose(op: TransposeOp, rewriter: Rewriter) -> Outcome:
    """A transpose that moves nothing is its source."""
    if list(op.permutation) != sorted(op.permutation) or op.source.type != op.result.type:
        return declined("it reorders dimensions or changes the type")
    return rewriter.replace(op, op.source)


def fold_cast_into_transpose(op: TransposeOp, rewriter: Rewriter) -> Outcome:
    """transpose(cast(x)) stays as it is. MLIR once folded it, wrongly, and removed the fold."""
    return declined("the result type follows from the operand type, so the operand cannot change alone")


def fold_transpose_of_transpose(op: TransposeOp, rewriter: Rewriter) -> Outcome:
    """Two transposes are one, with the two permutations composed."""
    first = op.source.producer(TransposeOp)
    if first is None:
        return declined("the source is not a transpose")
    both = [first.permutation[dim] for dim in op.permutation]
    if not verifies(TransposeOp(first.source, both, op.result.type)):
        return declined("the result type is not the one that a single transpose would have")
    rewriter.set_attribute(op, "permutation", AffineMap.projection(len(both), both))
    return rewriter.set_operand(op, 0, first.source)


def fold_whole_subview(op: SubViewOp, rewriter: Rewriter) -> Outcome:
    """A subview of all of its source is its source."""
    type = op.result.type
    if type != op.source.type:
        return declined("it changes the type")
    is_static = all(isinstance(number, int) for number in (*type.shape, *type.strides, type.offset))
    outer = op.source.producer(SubViewOp)
    if is_static or (outer and outer.slice.sizes == op.slice.sizes and op.slice.starts_at_zero_with_no_gaps):
        return rewriter.replace(op, op.source)
    return declined("the types do not prove that it is the whole")


def replace_subview(op: SubViewOp, source: Value, slice: Slice, rewriter: Rewriter) -> Outcome:
    """Take a more exact subview, which drops the same dimensions, and cast it back for the users."""
    exact = SubViewOp(source, slice, op.kept_dims)
    if not verifies(exact) or not are_cast_compatible(exact.result.type, op.result.type, rewriter.rules):
        return declined("the more exact subview would be out of bounds, or could not be cast back")
    return rewriter.replace_and_cast_back(op, exact)


def subview_constant_argument_folder(op: SubViewOp, rewriter: Rewriter) -> Outcome:
    """Constant operands move into the op and its type."""
    if (slice := with_constants(op)) is None:
        return declined("no operand is a constant that keeps the slice in bounds")
    return replace_subview(op, op.source, slice, rewriter)


def subview_memref_cast_folder(op: SubViewOp, rewriter: Rewriter) -> Outcome:
    """subview(cast(x)) becomes cast(subview(x)), when the cast only forgets."""
    cast = op.source.producer(CastOp)
    if cast is None or not cast.only_forgets:
        return declined("the source is not a cast that only forgets")
    if has_constant_operand(op):
        return CONSTANTS_FIRST
    return replace_subview(op, cast.source, op.slice, rewriter)
