"""What a learner's function did to the IR behind the rewriter's back."""

from collections.abc import Iterator
from itertools import islice

from irkit.ir import Block, Operation, Use, Value


class DamageError(Exception):
    """The links between the ops, on which every pass and the verifier rely, no longer add up."""


class Scene:
    """The function around an op or a value, as it was before an answer ran."""

    def __init__(self, subject: Operation | Value) -> None:
        owner = subject.owner if isinstance(subject, Value) else subject
        root = owner if isinstance(owner, Operation) else owner.region and owner.region.owner
        while root and root.parent and not root.is_isolated:
            root = root.parent
        assert root
        self.root: Operation = root
        self.before = list(_states(root))

    def has_changed(self) -> bool:
        try:
            return list(islice(_states(self.root), len(self.before) + 1)) != self.before  # The ops may form a circle.
        except Exception:
            return True

    def damage(self) -> str | None:
        if not self.has_changed():
            return None
        try:
            _check_regions(self.root, visible=set(self.root.operands), seen=set())
            repr(self.root)  # Every verdict and picture starts by printing the program.
        except DamageError as error:
            return str(error)
        except Exception:
            return "an op has a part of the wrong kind, so that the program can no longer be printed"
        return None


def _states(root: Operation) -> Iterator[object]:
    for op in root.walk():
        arguments = [argument for region in op.regions for block in region.blocks for argument in block.arguments]
        values = [(value, value.type, tuple(value.uses)) for value in (*op.results, *arguments)]
        yield op, op.name, op.block, op.previous, tuple(op.operands), dict(op.attributes), values


def _check_regions(parent: Operation, visible: set[Value], seen: set[Operation]) -> None:
    """An op in a region sees the values above it in its own block, and those that the region's owner sees."""
    for region in parent.regions:
        ops = {block: _sequence(block, seen) for block in region.blocks}
        local = {block: [*block.arguments, *(r for op in ops[block] for r in op.results)] for block in ops}
        every = {value for values in local.values() for value in values}
        visible |= every  # Which block may see which is the verifier's business.
        for block in ops:
            if parent.is_ordered:
                visible.difference_update(result for op in ops[block] for result in op.results)
            for op in ops[block]:
                _check_operands(op, visible)
                _check_regions(op, visible, seen)
                visible.update(op.results)
        visible -= every
        for value in every:
            for user, number in value.uses:
                if user.operands[number : number + 1] != [value]:
                    raise DamageError(f"operand {number} of {user.name} was taken away, and its value does not know")


def _sequence(block: Block, seen: set[Operation]) -> list[Operation]:
    ops: list[Operation] = []
    for op in block:
        if op in seen or op.block is not block or op.previous is not (ops[-1] if ops else None):
            raise DamageError("the ops of the function no longer form one sequence")
        seen.add(op)
        ops.append(op)
    return ops


def _check_operands(op: Operation, visible: set[Value]) -> None:
    for number, operand in enumerate(op.operands):
        if not isinstance(operand, Value) or Use(op, number) not in operand.uses:
            raise DamageError(f"operand {number} of {op.name} was changed, and its value does not know of that use")
        if operand not in visible:
            raise DamageError(f"operand {number} of {op.name} is not defined by any op above it")
