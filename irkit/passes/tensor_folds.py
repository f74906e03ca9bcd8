"""Rules for tensor casts, `tensor.empty`, `tensor.dim` and `tensor.extract`."""

from irkit.dialects.arith import ConstantOp, constant_index
from irkit.dialects.common import CastLikeOp, DimLikeOp
from irkit.dialects.slices import Mixed, dynamic, mixed, static
from irkit.dialects.tensor import CastOp, DimOp, EmptyOp, ExtractOp, ExtractSliceOp
from irkit.ir import DYNAMIC, DestinationStyleOp, RankedTensorType, Value, verifies
from irkit.ir.shapes import compatible_shapes, join_shapes, shape_of
from irkit.passes.rewriter import Outcome, Rewriter, declined


def fold_identity_cast(op: CastLikeOp, rewriter: Rewriter) -> Outcome:
    """A cast from a type to itself is its source."""
    if op.operands[0].type != op.result.type:
        return declined("the two types differ")
    return rewriter.replace(op, op.operands[0])


def chained_tensor_cast(op: CastOp, rewriter: Rewriter) -> Outcome:
    """cast(cast(x)) becomes cast(x), unless the type in the middle asserts something that the ends do not."""
    first = op.source.producer(CastOp)
    if first is None:
        return declined("the source is not a cast")
    if not compatible_shapes(first.source.type, op.result.type):
        return declined("the two ends contradict each other, so one cast would not verify")
    ends = join_shapes(shape_of(first.source.type), shape_of(op.result.type))
    if join_shapes(ends, shape_of(op.source.type)) != ends:
        return declined("the type in the middle asserts a fact that would be lost")
    return rewriter.replace(op, CastOp(first.source, op.result.type))


def fold_empty_tensor_with_cast(op: CastOp, rewriter: Rewriter) -> Outcome:
    """cast(empty) becomes an empty of the more exact type."""
    empty = op.source.producer(EmptyOp)
    if empty is None:
        return declined("the source is not a tensor.empty")
    if not op.only_asserts:
        return declined("the cast forgets a fact")
    sizes = zip(mixed(empty.result.type.shape, empty.operands), op.result.type.shape, strict=True)
    return rewriter.replace(op, EmptyOp(op.result.type, dynamic(size for size, new in sizes if new is DYNAMIC)))


def known_count(number: Mixed) -> Mixed:
    """A constant size or offset as a number. A negative one stays a value: no type could hold it."""
    constant = constant_index(number)
    return constant if constant is not None and constant >= 0 else number


def replace_empty_tensor_static_shape_dims(op: EmptyOp, rewriter: Rewriter) -> Outcome:
    """A constant size moves into the type, and a cast gives the users the type they had."""
    sizes = [known_count(size) for size in mixed(op.result.type.shape, op.operands)]
    if dynamic(sizes) == op.operands:
        return declined("no size is a constant")
    return rewriter.replace_and_cast_back(op, EmptyOp(op.result.type.with_shape(static(sizes)), dynamic(sizes)))


def asked_dim(op: DimLikeOp) -> int | None:
    """Which dimension a `dim` op asks about, if that is known and the source has it."""
    dim, shape = constant_index(op.index), shape_of(op.operands[0].type)
    return dim if dim is not None and shape is not None and 0 <= dim < len(shape) else None


def fold_static_dim(op: DimLikeOp, rewriter: Rewriter) -> Outcome:
    """A size that is in the type is a constant."""
    dim = asked_dim(op)
    if dim is None or (size := op.operands[0].type.shape[dim]) is DYNAMIC:
        return declined("the type does not give that size")
    return rewriter.replace(op, ConstantOp(size))


def fold_dim_of_extract_slice(op: DimOp, rewriter: Rewriter) -> Outcome:
    """The size of a slice is the size that was asked for."""
    extract, dim = op.source.producer(ExtractSliceOp), asked_dim(op)
    if extract is None or dim is None or extract.result.type.rank != extract.source.type.rank:
        return declined("the source is not a slice that keeps its rank")
    return rewriter.replace(op, dynamic([extract.slice.sizes[dim]]))


def dim_of_cast(op: DimOp, rewriter: Rewriter) -> Outcome:
    """dim(cast(x)) becomes dim(x): a cast changes no size."""
    cast = op.source.producer(CastOp)
    if cast is None:
        return declined("the source is not a cast")
    if shape_of(cast.source.type) == ():
        return declined("a tensor of rank 0 has no dimension to ask about")
    return rewriter.replace(op, DimOp(cast.source, op.index))


def extract_from_tensor_cast(op: ExtractOp, rewriter: Rewriter) -> Outcome:
    """extract(cast(x)) becomes extract(x): a cast changes no element."""
    cast = op.source.producer(CastOp)
    if cast is None:
        return declined("the source is not a cast")
    if not isinstance(cast.source.type, RankedTensorType):
        return declined("an unranked tensor cannot be indexed")
    return rewriter.replace(op, op.with_operands([cast.source, *op.indices]))


def before_forgetting(value: Value) -> Value:
    """The source of the cast that defines `value`, if that cast only forgets. Otherwise `value` itself."""
    cast = value.producer(CastOp)
    return cast.source if cast and cast.only_forgets else value


def fold_tensor_cast_producer(op: DestinationStyleOp, rewriter: Rewriter) -> Outcome:
    """op(cast(x)) becomes op(x), when the cast only forgets. If a result gets more exact, it is cast back."""
    operands = [before_forgetting(operand) for operand in op.operands]
    if operands == op.operands:
        return declined("no operand is a cast that only forgets")
    if not verifies(exact := op.rebuild(operands)):
        return declined("the more exact types contradict each other")
    return rewriter.replace_and_cast_back(op, exact)
