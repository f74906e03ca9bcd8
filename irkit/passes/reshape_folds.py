"""Rules for `collapse_shape` and `expand_shape`, on tensors and on memrefs."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from irkit.dialects.reshapes import CollapseLikeOp, ExpandLikeOp, Reassociation, ReshapeOp, collapsed_shape
from irkit.dialects.tensor import CollapseShapeOp
from irkit.ir import DYNAMIC, MemRefType, Shape, Value
from irkit.passes.rewriter import Outcome, Rewriter, declined
from irkit.passes.tensor_folds import before_forgetting

MAX_RANK = 12  # The ways to group a shape double with each dimension.


def groupings(rank: int, count: int) -> Iterator[list[list[int]]]:
    """Each way to put `rank` dimensions, in order, into `count` groups. Short first groups come first."""
    for cuts in combinations(range(1, rank), count - 1):
        yield [list(range(start, end)) for start, end in pairwise([0, *cuts, rank])]


def find_collapsing_reassociation(fine: Shape, coarse: Shape) -> Reassociation | None:
    """Two shapes hold the same elements. Which dimensions of `fine` make up each of `coarse`? None if unsure."""
    if coarse.count(DYNAMIC) > 1:
        return None  # The number of elements can give one unknown size, but not two.
    if DYNAMIC in coarse and 0 in coarse:
        return None  # Nor one that is multiplied by 0.
    for groups in groupings(len(fine), len(coarse)):
        if collapsed_shape(fine, groups) == coarse:
            return groups
    return None


def _sizes(value: Value, dims: Sequence[int]) -> Shape:
    return tuple(value.type.shape[dim] for dim in dims)


def fold_reshape(op: ReshapeOp, rewriter: Rewriter) -> Outcome:
    """A reshape that changes nothing is its source. So is a way there and back, if it must end at the same sizes."""
    if op.operands[0].type == op.result.type:
        return rewriter.replace(op, op.operands[0])
    there = op.operands[0].producer(ReshapeOp)
    if there is None or there.operands[0].type != op.result.type:
        return declined("the source is not a reshape from this very type")
    if there.reassociation != op.reassociation:
        open_sizes = [op.result.type.shape]
    elif isinstance(op, ExpandLikeOp):
        open_sizes = [_sizes(op.result, group) for group in op.reassociation]
    else:
        open_sizes = []  # To merge just what was split leaves nothing to choose.
    if any(find_collapsing_reassociation(sizes, sizes) is None for sizes in open_sizes):
        return declined("the types are equal, but the sizes behind their `?` may differ")
    return rewriter.replace(op, there.operands[0])


def compose_expand_of_collapse(op: ExpandLikeOp, rewriter: Rewriter) -> Outcome:
    """expand(collapse(x)) becomes one reshape of x, if the types say which dimensions belong together."""
    collapse = op.operands[0].producer(CollapseLikeOp)
    if collapse is None:
        return declined("the source is not a collapse_shape")
    source = collapse.operands[0]
    if isinstance(source.type, MemRefType) and source.type.layout:
        return declined("the memref has a layout")
    ends = [(source, collapse.reassociation), (op.result, op.reassociation)]
    (coarse, coarse_parts), (fine, fine_parts) = sorted(ends, key=lambda end: end[0].type.rank)
    if not fine_parts or not coarse.type.rank < fine.type.rank <= MAX_RANK:
        return declined("one reshape cannot go between these ranks")
    groups: list[list[int]] = []
    for fine_dims, coarse_dims in zip(fine_parts, coarse_parts, strict=True):  # One for each size in the middle.
        fine_sizes, coarse_sizes = _sizes(fine, fine_dims), _sizes(coarse, coarse_dims)
        found = rewriter.rules[find_collapsing_reassociation](fine_sizes, coarse_sizes)
        if found is None:
            return declined(f"the types do not say how {fine_sizes} is grouped into {coarse_sizes}")
        groups += [[fine_dims[0] + dim for dim in group] for group in found]
    if fine is source:
        return rewriter.replace(op, type(collapse)(source, groups, op.result.type))
    return rewriter.replace(op, type(op)(source, groups, op.output_shape, op.result.type))


def fold_collapse_of_cast(op: CollapseShapeOp, rewriter: Rewriter) -> Outcome:
    """collapse(cast(x)) becomes cast(collapse(x)), when the cast only forgets."""
    if (source := before_forgetting(op.source)) is op.source:
        return declined("the source is not a cast that only forgets")
    exact_type = op.result.type.with_shape(collapsed_shape(source.type.shape, op.reassociation))
    return rewriter.replace_and_cast_back(op, CollapseShapeOp(source, op.reassociation, exact_type))
