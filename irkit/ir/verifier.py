"""The verifier: each op checks itself, and this file checks how ops fit together."""

from collections.abc import Iterator

from irkit.ir.builtin import ModuleOp, UnregisteredOp
from irkit.ir.core import Block, Operation, Region, Value
from irkit.ir.diagnostics import VerificationError
from irkit.ir.operands import verify_signature
from irkit.ir.rules import DEFAULT_RULES, Rules

Visible = dict[Value, None]  # The values that an op may use.


def verify(op: Operation, rules: Rules = DEFAULT_RULES) -> None:
    """Raise `VerificationError` unless `op`, with all that is inside it, is well formed."""
    _verify(op, rules, {use.value: None for use in op.captures})


def verifies(op: Operation, rules: Rules = DEFAULT_RULES) -> bool:
    """Would the verifier accept this op? A rule can ask before it puts the op into the program."""
    try:
        verify(op, rules)
    except VerificationError:
        return False
    return True


def _verify(op: Operation, rules: Rules, visible: Visible) -> None:
    if not isinstance(op, UnregisteredOp):
        verify_signature(op)
        op.verify(rules)
    for region in op.regions:
        _verify_region(region, op.is_ordered, rules, {} if op.is_isolated else visible)
    if isinstance(op, ModuleOp):
        _verify_symbol_uses(op, op.symbols)


def _verify_region(region: Region, ordered: bool, rules: Rules, visible: Visible) -> None:
    if not ordered or len(region.blocks) > 1:  # irkit does not work out which block dominates which.
        visible |= dict.fromkeys(_values(region.blocks))
    errors: list[VerificationError] = []
    for block in region.blocks:
        if ordered and visible:
            _hide([block], visible)
        visible |= dict.fromkeys(block.arguments)
        for op in block:
            try:
                _verify(op, rules, visible)
            except VerificationError as error:
                if not op.is_isolated:
                    raise
                errors.append(error)  # Like MLIR, go on to the next function.
            if op.next and (op.is_terminator or op.successors):
                raise op.op_error("must be the last operation in the parent block")
            if op.successors and region.blocks[0] in op.successors:
                raise op.error("entry block of region may not have predecessors")
            for operand in op.operands:
                if operand not in visible:
                    raise op.error(f"operand #{op.operands.index(operand)} does not dominate this use")
            for result in op.results:
                visible[result] = None
        if ordered and region.owner:
            _verify_terminator(block, region.owner)
    if region.owner and not region.owner.is_isolated:
        _hide(region.blocks, visible)
    if errors:
        errors[0].others += errors[1:]
        raise errors[0]


def _values(blocks: list[Block]) -> Iterator[Value]:
    for block in blocks:
        yield from block.arguments
        for op in block:
            yield from op.results


def _hide(blocks: list[Block], visible: Visible) -> None:
    for value in _values(blocks):
        visible.pop(value, None)


def _verify_terminator(block: Block, owner: Operation) -> None:
    if block.last is None:
        raise owner.error("empty block: expect at least a terminator")
    if not block.last.is_terminator and not isinstance(block.last, UnregisteredOp):
        raise block.last.error(f"block with no terminator, has {block.last.name} last: end it with `return`")


def _verify_symbol_uses(parent: Operation, symbols: dict[str, Operation]) -> None:
    for region in parent.regions:
        for block in region.blocks:
            for op in block:
                op.verify_symbol_uses(symbols)
                # A nested module has symbols of its own, and so may an unknown op with a name.
                if op.regions and not isinstance(op, ModuleOp) and (op.is_ordered or not _is_named(op)):
                    _verify_symbol_uses(op, symbols)


def _is_named(op: Operation) -> bool:
    properties = op.properties if isinstance(op, UnregisteredOp) else None
    return "sym_name" in op.attributes or (isinstance(properties, dict) and "sym_name" in properties)
