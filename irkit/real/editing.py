"""Edits that take something out of a program, in place. One may leave it invalid: the caller verifies."""

from collections.abc import Iterable, Sequence

from irkit.dialects.func import CallOp, FuncOp, ReturnOp
from irkit.dialects.memref import SubViewOp
from irkit.dialects.slices import SliceOp
from irkit.ir import Block, FunctionType, ModuleOp, Operation, ShapedType, Type, Value


class DoesNotApply(Exception):
    """The edit makes no sense here."""


def block_of(op: Operation) -> Block:
    if not op.block:
        raise DoesNotApply
    return op.block


def function_of(op: Operation) -> FuncOp:
    parent = op.parent
    while parent and not isinstance(parent, FuncOp):
        parent = parent.parent
    if not isinstance(parent, FuncOp):
        raise DoesNotApply
    return parent


def ends_its_block(op: Operation) -> bool:
    """Of an unknown op, irkit cannot tell if it is a terminator, so the last of a block is taken for one."""
    return op.is_terminator or (op.next is None and not op.results and op.name.endswith(("yield", "return", "br")))


def _calls(function: FuncOp) -> list[CallOp]:
    ops = function.parent.walk() if function.parent else ()
    return [op for op in ops if isinstance(op, CallOp) and op.callee == function.sym_name]


def _without(items: Sequence[Value], number: int) -> list[Value]:
    return [*items[:number], *items[number + 1 :]]


def swap(old: Operation, new: Operation, kept: Sequence[Value]) -> None:
    """Put `new` in the place of `old`, and its results in the place of `kept`."""
    block = block_of(old)
    block.insert(new, before=old)
    for value, replacement in zip(kept, new.results, strict=True):
        value.replace_all_uses_with(replacement)
        replacement.name = value.name
    block.remove(old)


def new_argument(function: FuncOp, type: Type, callers: Sequence[FuncOp] = ()) -> Value:
    """Each caller passes it on from a new argument of its own."""
    if not (body := function.body) or function in callers:
        raise DoesNotApply
    body.arguments.append(value := Value(type, body))
    for call in _calls(function):
        passed = new_argument(function_of(call), type, [*callers, function])
        swap(call, call.with_operands([*call.operands, passed]), call.results)
    return value


def erase(ops: Sequence[Operation]) -> None:
    """Whatever still uses their results gets new arguments."""
    doomed = set(ops)
    for op in reversed(ops):
        if op.block and op.parent not in doomed:
            for result in op.results:
                if result.uses:
                    result.replace_all_uses_with(argument := new_argument(function_of(op), result.type))
                    argument.name = result.name if len(op.results) == 1 else None
            if op.block:  # A call may have been replaced, for the sake of the new argument.
                op.block.remove(op)


def isolate(op: Operation) -> None:
    """Keep only this op and what it needs, and return its results. One such edit saves many small ones."""
    function, block = function_of(op), block_of(op)
    if op.parent is not function or not isinstance(block.last, ReturnOp):
        raise DoesNotApply
    swap(block.last, ReturnOp(op.results), [])
    for other in reversed(list(block)[:-1]):
        if other is not op and not any(result.uses for result in other.results):
            block.remove(other)
    for other in reversed(list(block_of(function))):
        if isinstance(other, FuncOp) and other is not function and not _calls(other):
            block_of(other).remove(other)


def bypass(op: Operation, number: int) -> None:
    """Whatever used its result gets one of its operands. If that has another type, a `return` still accepts it."""
    operand = op.operands[number]
    fitting = [result for result in op.results if result.type == operand.type]
    if not fitting and not (op.results and isinstance(operand.type, ShapedType)):
        raise DoesNotApply
    (fitting or op.results)[0].replace_all_uses_with(operand)
    erase([op])


def _same_type(wanted: Value, values: Iterable[Value]) -> Value | None:
    return next((value for value in values if value.type == wanted.type), None)


def unwrap(op: Operation, number: int) -> None:
    """One of its regions takes its place, and runs once. It starts from the op's operands where the types fit."""
    if len(blocks := op.regions[number].blocks) != 1:
        raise DoesNotApply
    inner, outer = blocks[0], block_of(op)
    for distance, argument in enumerate(reversed(inner.arguments), 1):
        start = _same_type(argument, op.operands[-distance:]) or new_argument(function_of(op), argument.type)
        argument.replace_all_uses_with(start)
    for child in list(inner):
        if child is inner.last and ends_its_block(child):
            for result, yielded in zip(reversed(op.results), reversed(child.operands), strict=False):
                if result.type == yielded.type:
                    result.replace_all_uses_with(yielded)
        else:
            inner.remove(child)
            outer.insert(child, before=op)
    erase([op])


def drop_result(op: Operation, number: int) -> None:
    """Of an op whose regions yield its results: `scf.if`, `scf.for`, and unknown ops that are like them."""
    result, distance = op.results[number], len(op.results) - number
    if result.uses:
        raise DoesNotApply
    operands = op.operands
    for block in (block for region in op.regions for block in region.blocks):
        if not block.last or len(block.last.operands) != len(op.results):
            raise DoesNotApply
        _drop_yielded(block, number)
        is_carried = distance <= min(len(block.arguments), len(op.operands))  # From one trip to the next.
        if is_carried:
            block.arguments.pop(-distance).replace_all_uses_with(op.operands[-distance])
            operands = _without(op.operands, len(op.operands) - distance)
    _refit(op, operands, _without(op.results, number))


def drop_while_operand(op: Operation, number: int) -> None:
    """The first region sees the starting value on every trip."""
    before, after = (region.blocks[0] for region in op.regions)
    before.arguments.pop(number).replace_all_uses_with(op.operands[number])
    _drop_yielded(after, number)
    _refit(op, _without(op.operands, number), op.results)


def drop_while_result(op: Operation, number: int) -> None:
    before, after = (region.blocks[0] for region in op.regions)
    if op.results[number].uses or after.arguments.pop(number).uses:
        raise DoesNotApply
    _drop_yielded(before, 1 + number)  # The condition comes first.
    _refit(op, op.operands, _without(op.results, number))


def _drop_yielded(block: Block, number: int) -> None:
    if not block.last:
        raise DoesNotApply
    _refit(block.last, _without(block.last.operands, number), [])


def _refit(op: Operation, operands: list[Value], results: list[Value]) -> None:
    """An op's uses are registered while it is in a block, so it steps out for the change."""
    block, following = block_of(op), op.next
    block.remove(op)
    op.operands, op.results = operands, results
    block.insert(op, before=following)


def drop_returned(op: Operation, number: int) -> None:
    if number >= len(op.operands):
        raise DoesNotApply
    for call in _calls(function_of(op)):
        if number >= len(call.results) or call.results[number].uses:
            raise DoesNotApply
        kept = _without(call.results, number)
        swap(call, call.with_operands(call.operands, [value.type for value in kept]), kept)
    swap(op, ReturnOp(_without(op.operands, number)), [])


def drop_argument(function: Operation, number: int) -> None:
    assert isinstance(function, FuncOp)
    if not function.body or number >= len(function.body.arguments) or function.body.arguments[number].uses:
        raise DoesNotApply
    for call in _calls(function):
        swap(call, call.with_operands(_without(call.operands, number)), call.results)
    function.attributes["arg_attrs"] = function.arg_attrs[:number] + function.arg_attrs[number + 1 :]
    del function.body.arguments[number]


def drop_attribute(op: Operation, name: str) -> None:
    op.attributes.pop(name, None)


def plain_slice(op: Operation, field: str, dim: int) -> None:
    """One offset becomes 0, or one stride 1."""
    assert isinstance(op, SliceOp)
    numbers = list(getattr(op.slice, field))
    numbers[dim] = 1 if field == "strides" else 0
    slice = op.slice._replace(**{field: tuple(numbers)})
    if isinstance(op, SubViewOp):
        swap(op, SubViewOp(op.source, slice, op.kept_dims), op.results)
    elif op.results:
        operands = [*op.operands[: op.shaped_operands], *slice.values]
        swap(op, op.create(operands, [op.result.type], op.static_parts(slice)), op.results)


def mend_signatures(module: ModuleOp) -> None:
    """Make each function's type agree with its body. Passing an argument can be the fault, even if nothing uses it."""
    called = {op.callee for op in module.walk() if isinstance(op, CallOp)}
    for function in module.walk():
        if isinstance(function, FuncOp) and (body := function.body):
            notes = dict(enumerate(function.arg_attrs))
            kept = [n for n, argument in enumerate(body.arguments) if argument.uses or function.sym_name in called]
            body.arguments = [body.arguments[n] for n in kept]
            function.attributes["arg_attrs"] = tuple(notes.get(n, {}) for n in kept)
            if not any(function.arg_attrs):
                del function.attributes["arg_attrs"]
            results = tuple(v.type for v in body.last.operands) if isinstance(body.last, ReturnOp) else None
            if results is not None and results != function.type.results:
                function.attributes.pop("res_attrs", None)
            inputs = tuple(argument.type for argument in body.arguments)
            results = function.type.results if results is None else results
            function.attributes["function_type"] = FunctionType(inputs, results)
