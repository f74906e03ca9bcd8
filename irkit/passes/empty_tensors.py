"""Two passes that get rid of `tensor.empty`, which would otherwise become an allocation."""

from irkit.dialects import tensor
from irkit.dialects.bufferization import AllocTensorOp
from irkit.ir import Block, ModuleOp, Operation, Use, Value, compatible_shapes
from irkit.passes.buffers.aliasing import INSERTIONS, equivalent_operand
from irkit.passes.canonicalize import FOLDS
from irkit.passes.greedy import apply_greedily
from irkit.passes.order import Order
from irkit.passes.rewriter import APPLIED, Outcome, Rewriter, declined


def replacement_for_empty(empty: Value, destination: Value, rewriter: Rewriter) -> Value | None:
    """What to use in place of `empty`, whose contents end up in `destination`. None leaves the empty alone."""
    if destination.type.element_type != empty.type.element_type:
        return None  # A linalg.copy may convert its elements. A cast cannot.
    return rewriter.cast(destination, empty.type)


class Elimination:
    """The state of `eliminate-empty-tensors` in one block."""

    def __init__(self, block: Block) -> None:
        self.block = block
        self.order = Order(block)
        self.shortcut: dict[Use, Use] = {}  # Where an earlier search ended, so that no chain is walked twice.

    def find_empty(self, use: Use) -> Use | None:
        """Follow a tensor back through the ops that reuse its buffer, to the use of a `tensor.empty`."""
        path = []
        while further := self.shortcut.get(use) or equivalent_operand(use.value):
            if further.owner.block is not self.block or not self.order.is_before(further.owner, use.owner):
                break  # Outside a function, values may depend on one another in a circle.
            path.append(use)
            use = further
        self.shortcut.update(dict.fromkeys(path, use))
        return use if use.value.producer(tensor.EmptyOp) else None

    def make_available(self, needed: list[Value], use: Use, rewriter: Rewriter) -> Operation | None:
        """A place before `use` where all the `needed` values exist. Their definitions move up if they must."""
        if (late := self.order.late_definitions(needed, use.owner)) is None:
            return None
        for op in late:
            rewriter.move(op, before=use.owner)
            del self.order.positions[op]
        self.order.note_arrivals(use.owner)
        last = max(*needed, use.value, key=self.order.defined_at).producer(Operation)
        if last is None or last.block is not self.block:
            return self.block.first
        return last if last is use.value.owner and use.value not in needed else last.next

    def eliminate_empty_tensor(self, op: Operation, rewriter: Rewriter) -> Outcome:
        """If what `op` inserts was computed in an empty tensor, compute it in the destination instead."""
        source, dest = op.operands[:2]
        if not op.results or not (use := self.find_empty(Use(op, 0))):
            return declined("the source was not computed in a tensor.empty")
        empty, is_slice = use.value, isinstance(op, tensor.InsertSliceOp)
        if dest is empty and not is_slice:
            return declined("it is already computed in the destination")
        if not compatible_shapes(empty.type, source.type if is_slice else dest.type):
            return declined("the shapes contradict each other")
        edits = rewriter.edits
        if not (place := self.make_available(op.operands[1:], use, rewriter)):
            return declined("the destination cannot exist yet where the empty tensor is used")
        # The new ops stand in for the empty tensor, so an error in one of them points at its line.
        rewriter.op, rewriter.insertion_point = empty.producer(Operation) or op, place
        if isinstance(op, tensor.InsertSliceOp):
            dest = rewriter.insert(tensor.ExtractSliceOp(op.dest, op.slice, source.type)).result
        if replacement := rewriter.rules[replacement_for_empty](empty, dest, rewriter):
            rewriter.set_operand(*use, replacement)
        self.order.note_arrivals(place)
        return APPLIED if rewriter.edits > edits else declined("the destination cannot stand in for the empty tensor")


def eliminate_empty_tensors(module: ModuleOp, rewriter: Rewriter) -> None:
    """Compute a tensor straight in the destination that it is later copied to."""
    blocks: dict[Block, Elimination] = {}
    for op in list(module.walk()):
        if isinstance(op, INSERTIONS) and op.block:
            if op.block not in blocks:
                blocks[op.block] = Elimination(op.block)
            rewriter.apply(blocks[op.block].eliminate_empty_tensor, op, "pattern")


def empty_tensor_lowering(op: tensor.EmptyOp, rewriter: Rewriter) -> Outcome:
    """An empty tensor that is still there needs a buffer of its own."""
    return rewriter.replace(op, AllocTensorOp(op.result.type, op.operands))


def empty_tensor_to_alloc_tensor(module: ModuleOp, rewriter: Rewriter) -> None:
    """Turn each `tensor.empty` into `bufferization.alloc_tensor`. The driver folds on the way, as in MLIR."""
    apply_greedily(module, rewriter, FOLDS, {tensor.EmptyOp: [empty_tensor_lowering]})
