"""The rewriter. Every change to the IR goes through it, so the driver knows what to look at again."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from irkit.dialects import memref, tensor
from irkit.ir import Attribute, Block, Diagnostic, Operation, Rules, TensorType, Type, Value

if TYPE_CHECKING:
    from irkit.passes.trace import Recorder

Op = TypeVar("Op", bound=Operation)


class Outcome(NamedTuple):
    """What a rule answers: that it changed the IR, or why it did not."""

    applied: bool
    reason: str = ""


APPLIED = Outcome(True)
Rule = Callable[[Any, "Rewriter"], Outcome]


def declined(reason: str) -> Outcome:
    return Outcome(False, reason)


class PassError(Diagnostic):
    """A pass cannot handle this program. It says what and where, and changes nothing."""


def unsupported(op: Operation, message: str) -> PassError:
    return PassError(message, op.location, op.id)


class Rewriter:
    def __init__(self, rules: Rules, recorder: "Recorder | None" = None) -> None:
        self.rules = rules
        self.recorder = recorder
        self.worklist: dict[Operation, None] = {}  # Ops that a change may have made foldable, or dead.
        self.constants: dict[tuple[Block, Attribute, Type], Operation] = {}
        self.hoisted: set[Operation] = set()  # The same constants.
        self.edits = 0
        self.rule: Rule | None = None  # The rule that is running, and the op that it was given.
        self.op: Operation  # New ops take its location.
        self.insertion_point: Operation | None = None  # New ops go before it, or else before `op`.

    def apply(self, rule: Rule, op: Operation, kind: str) -> bool:
        """Try one rule on one op, or whatever stands in for that rule at its seam."""
        self.rule, self.op, self.insertion_point, edits = rule, op, None, self.edits
        outcome = self.rules[rule](op, self)
        if not isinstance(outcome, Outcome):
            raise TypeError(f"a rule returns the rewriter's answer or declined(...), but this one returned {outcome!r}")
        if not outcome.applied and self.edits != edits:
            raise RuntimeError("the rule changed the IR and then declined; is a `return` missing?")
        if self.recorder:
            self.recorder.record(rule.__name__, kind, op, outcome)
        return outcome.applied

    def insert(self, op: Op, before: Operation | None = None) -> Op:
        """Add a new op. By default it goes just before the op that the rule was given."""
        before = before or self.insertion_point or self.op
        if before.parent and before.parent.is_terminator and op.results:
            before = before.parent  # An `in_parallel` holds nothing but insertions.
        if op.block or not before.block:
            raise ValueError("this op is already in the program" if op.block else "cannot insert before an erased op")
        op.location = op.location or self.op.location
        before.block.insert(op, before)
        if self.recorder:
            self.recorder.names.name_results(op)
        self._touch(*op.walk())
        return op

    def replace(self, op: Operation, new: Operation | Value | Sequence[Value]) -> Outcome:
        """Give the users of `op` other values, and erase it. A new op is inserted first."""
        if isinstance(new, Operation):
            new = (new if new.block else self.insert(new, before=op)).results
        for result, value in zip(op.results, [new] if isinstance(new, Value) else new, strict=True):
            self._touch(*result.users)
            result.replace_all_uses_with(value)
        return self.erase(op)

    def replace_and_cast_back(self, op: Operation, exact: Operation) -> Outcome:
        """Replace `op` by a new op with more exact results. Casts give the users the types that they had."""
        pairs = zip(self.insert(exact, before=op).results, op.results, strict=True)
        return self.replace(op, [self.cast(new, old.type, before=op) for new, old in pairs])

    def erase(self, op: Operation) -> Outcome:
        if not op.block or any(result.uses for result in op.results):
            raise ValueError(f"cannot erase {op.name}: " + ("its result is used" if op.block else "it is already gone"))
        self._touch(*(operand.owner for operand in op.operands), *(use.value.owner for use in op.captures))
        op.block.remove(op)
        for inner in op.walk():
            self.worklist.pop(inner, None)
        return APPLIED

    def move(self, op: Operation, before: Operation) -> Outcome:
        assert op.block and before.block
        op.block.remove(op)
        before.block.insert(op, before)
        self._touch()
        return APPLIED

    def set_operand(self, op: Operation, number: int, value: Value) -> Outcome:
        """Change one operand in place. The result keeps its type."""
        if not isinstance(value, Value):
            raise TypeError(f"an operand must be a value, not {type(value).__name__}")
        self._touch(op.operands[number].owner, op)
        op.set_operand(number, value)
        return APPLIED

    def set_type(self, value: Value, type: Type) -> Outcome:
        """Change a type in place. Every user sees the new one, whether or not it accepts it."""
        value.type = type
        self._touch(value.owner, *value.users)
        return APPLIED

    def set_attribute(self, op: Operation, name: str, value: Attribute) -> Outcome:
        op.attributes[name] = value
        self._touch(op)
        return APPLIED

    def cast(self, value: Value, type: Type, before: Operation | None = None) -> Value:
        """`value` under another type: a new cast, unless it has that type already."""
        if value.type == type:
            return value
        kind = tensor.CastOp if isinstance(type, TensorType) else memref.CastOp
        return self.insert(kind(value, type), before).result

    def _touch(self, *owners: Operation | Block) -> None:
        self.edits += 1
        for owner in owners:
            if isinstance(owner, Operation):
                self.worklist.pop(owner, None)  # To the top: what a change left dead goes at once.
                self.worklist[owner] = None
