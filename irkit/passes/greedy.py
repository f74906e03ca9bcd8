"""The greedy driver: apply any rule that fits any op, until none does."""

from collections import deque
from collections.abc import Mapping, Sequence

from irkit.dialects.arith import ConstantOp
from irkit.ir import Block, Diagnostic, ModuleOp, Operation, UnregisteredOp
from irkit.passes.rewriter import Outcome, Rewriter, Rule, declined, unsupported

RuleTable = Mapping[type[Operation], Sequence[Rule]]
REWRITES_PER_OP = 40  # Far more than any program needs when its rules make progress.


class RewriteLoop(Diagnostic):
    """The rules undo one another's work, so the driver would never finish."""


def apply_greedily(module: ModuleOp, rewriter: Rewriter, folds: RuleTable, patterns: RuleTable) -> None:
    """On each op: erase it if it is dead, else try its folds, else its patterns."""
    budget = REWRITES_PER_OP * _count_ops_in_order(module)
    candidates: dict[type[Operation], list[tuple[Rule, str]]] = {}
    recent: deque[str] = deque(maxlen=12)
    while True:
        budget_before = budget
        rewriter.worklist = dict.fromkeys(reversed(list(module.walk())))  # Last in, first out: top-down.
        while rewriter.worklist:
            op, _ = rewriter.worklist.popitem()
            if not op.block:
                continue
            if type(op) not in candidates:
                candidates[type(op)] = [(rule, "fold") for rules in op.lookup(folds) for rule in rules]
                candidates[type(op)] += [(rule, "pattern") for rules in op.lookup(patterns) for rule in rules]
            for rule, kind in [(erase_dead_op, "dead code")] if is_dead(op) else candidates[type(op)]:
                if rewriter.apply(rule, op, kind):
                    recent.append(rule.__name__)
                    budget -= 1
                    break
            if budget < 0:
                rules = ", ".join(sorted(set(recent)))
                raise RewriteLoop(f"the rewrite never ends: these rules keep firing: {rules}", op.location, op.id)
        if budget == budget_before:
            return


def _count_ops_in_order(module: ModuleOp) -> int:
    """Rules follow operands back to their producers, which ends only if no value depends on itself."""
    seen: set[object] = set()
    for op in module.walk():
        for operand in () if isinstance(op, UnregisteredOp) else op.operands:
            if operand.owner not in seen and not isinstance(operand.owner, Block | UnregisteredOp):
                raise unsupported(op, f"irkit cannot rewrite here: '{op.name}' uses a value defined further down")
        seen.add(op)
    return len(seen)


def is_dead(op: Operation) -> bool:
    return not op.has_effects and not any(result.uses for result in op.results)


def erase_dead_op(op: Operation, rewriter: Rewriter) -> Outcome:
    """An op with no users and no effects can go."""
    return rewriter.erase(op)


def hoist_constant(op: ConstantOp, rewriter: Rewriter) -> Outcome:
    """Each constant appears once, at the top of its function."""
    outermost: Operation = op
    while outermost.parent and outermost.parent.is_ordered and not outermost.parent.is_isolated:
        outermost = outermost.parent
    block = outermost.block
    assert block and block.first
    known = rewriter.constants.get(key := (block, op.attributes["value"], op.result.type))
    if known and known.block and known is not op:
        return rewriter.replace(op, known)
    rewriter.constants[key] = op
    rewriter.hoisted.add(op)
    if op.block is block and (op.previous is None or op.previous in rewriter.hoisted):
        return declined("it is already at the top")
    return rewriter.move(op, before=block.first)
