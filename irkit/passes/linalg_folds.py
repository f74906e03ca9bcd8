"""Rules that carry static sizes through linalg ops: in from the operands, and back from the result."""

from irkit.dialects.linalg import LinalgOp
from irkit.dialects.tensor import CastOp
from irkit.ir import DYNAMIC, RankedTensorType, Type, Value, verifies
from irkit.passes.rewriter import APPLIED, Outcome, Rewriter, declined


def static_loop_sizes(op: LinalgOp) -> dict[int, int]:
    """The length of each loop, where some operand gives it. MLIR calls this `populateMap`."""
    sizes: dict[int, int] = {}
    for operand, loops in zip(op.operands, op.loops, strict=True):
        if not loops:
            continue  # A scalar has no sizes.
        shape = operand.type.shape
        if cast := operand.producer(CastOp):
            source = cast.source.type
            if isinstance(source, RankedTensorType) and source.has_static_shape:
                shape = source.shape
        for loop, size in zip(loops, shape, strict=True):
            if size is not DYNAMIC:
                sizes.setdefault(loop, size)
    return sizes


def retype(op: LinalgOp, types: list[Type], rewriter: Rewriter) -> list[Value] | None:
    """Redo `op` on operands cast to `types`, and cast its results back. Gives the exact results, if that verifies."""
    if not verifies(op.rebuild([Value(type, op) for type in types])):
        return None
    exact = op.rebuild([rewriter.cast(value, type, before=op) for value, type in zip(op.operands, types, strict=True)])
    rewriter.replace_and_cast_back(op, exact)
    return exact.results


def infer_static_shape_of_operands(op: LinalgOp, rewriter: Rewriter) -> Outcome:
    """Operands that share a loop share a size, so a size that one of them knows is asserted on the others."""
    if not op.results:
        return declined("it works on memrefs")
    if not all(map.is_projected_permutation for map in op.indexing_maps):
        return declined("an index is more than one loop's counter")
    sizes = rewriter.rules[static_loop_sizes](op)
    types = [operand.type for operand in op.operands]
    for number, loops in enumerate(op.loops):
        if loops:
            known = zip(loops, types[number].shape, strict=True)
            types[number] = types[number].with_shape(sizes.get(loop, n) if n is DYNAMIC else n for loop, n in known)
    if types == [operand.type for operand in op.operands]:
        return declined("no operand can learn a size from another")
    return APPLIED if retype(op, types, rewriter) else declined("the sizes contradict each other")


def fold_tensor_cast_consumer(op: CastOp, rewriter: Rewriter) -> Outcome:
    """cast(linalg(outs)) becomes linalg(cast(outs)), when the cast only asserts."""
    producer = op.source.producer(LinalgOp)
    if producer is None or producer.block is not op.block:
        return declined("the source is not a linalg op in the same block")
    if not op.only_asserts:
        return declined("the cast forgets a fact")
    number, types = producer.results.index(op.source), [value.type for value in producer.operands]
    types[producer.init_numbers[number]] = op.result.type
    if not (exact := retype(producer, types, rewriter)):
        return declined("the sizes contradict each other")
    return rewriter.replace(op, exact[number])


def fold_fill_with_copy(op: LinalgOp, rewriter: Rewriter) -> Outcome:
    """MLIR turns a copy of a fill into a fill. That moves no cast, so irkit leaves it to lesson 14's exercise."""
    return declined("irkit keeps a copy, even of a fill")
