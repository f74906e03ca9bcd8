"""Smaller variants of a program, each one edit away. A hunt keeps any variant that still fails."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from irkit.dialects.func import CallOp, FuncOp, ReturnOp
from irkit.dialects.memref import SubViewOp
from irkit.dialects.slices import SliceOp, sliced
from irkit.ir import Block, Diagnostic, FunctionType, ModuleOp, Operation, ShapedType, Type, Value, parse, print_ir

# Each takes one feature out of the whole text.
PLAINER = [
    (r', "\w+">', ">"),
    (r", \d+>", ">"),
    (r" \{bufferization\.writable = false\}", ""),
    (r", strided<[^>]*>", ""),
    *((rf"(?<![\w]){name}\b|(?<=x){name}\b", "f32") for name in ("f16", "bf16", "f64", "i32")),
]
Edit = Callable[[ModuleOp, Operation], None]


def _calls(module: ModuleOp, function: Operation | None) -> list[CallOp]:
    assert isinstance(function, FuncOp)
    return [op for op in module.walk() if isinstance(op, CallOp) and op.callee == function.sym_name]


def _block(op: Operation) -> Block:
    assert op.block
    return op.block


def _swap(old: Operation, new: Operation, kept: list[Value]) -> None:
    """Put `new` in the place of `old`, and its results in the place of `kept`."""
    block = _block(old)
    block.insert(new, before=old)
    for value, replacement in zip(kept, new.results, strict=True):
        value.replace_all_uses_with(replacement)
    block.remove(old)


def _new_argument(module: ModuleOp, block: Block, type: Type) -> Value:
    """Each caller passes it on from a new argument of its own."""
    block.arguments.append(Value(type, block))
    for call in _calls(module, block.region.owner if block.region else None):
        _swap(call, call.with_operands([*call.operands, _new_argument(module, _block(call), type)]), call.results)
    return block.arguments[-1]


def _erase(module: ModuleOp, op: Operation) -> None:
    """Whatever used its results gets new arguments."""
    for result in op.results:
        result.replace_all_uses_with(_new_argument(module, _block(op), result.type))
    _block(op).remove(op)


def _isolate(module: ModuleOp, op: Operation) -> None:
    """Keep only this op and what it needs, and return its results. One such step saves many small ones."""
    block = _block(op)
    assert block.last
    _swap(block.last, ReturnOp(op.results), [])
    for other in reversed(list(block)[:-1]):
        if other is not op and not any(result.uses for result in other.results):
            block.remove(other)
    for function in reversed(list(module.body)):
        if function is not op.parent and not _calls(module, function):
            module.body.remove(function)


def _bypass(module: ModuleOp, op: Operation) -> None:
    """Whatever used its result gets the last array that it took. That has another type, which a `return` accepts."""
    arrays = [operand for operand in op.operands if isinstance(operand.type, ShapedType)]
    if arrays and op.results:
        op.result.replace_all_uses_with(arrays[-1])
    _erase(module, op)


def _plain_slice(field: str, dim: int, module: ModuleOp, op: Operation) -> None:
    """One offset becomes 0, or one stride 1."""
    assert isinstance(op, SliceOp)
    numbers = list(getattr(op.slice, field))
    numbers[dim] = int(field == "strides")
    slice = op.slice._replace(**{field: tuple(numbers)})
    same_type = op.create(*sliced(op.operands[: op.shaped_operands], slice, op.result.type))
    _swap(op, SubViewOp(op.source, slice, op.kept_dims) if isinstance(op, SubViewOp) else same_type, op.results)


def _drop_result(number: int, module: ModuleOp, op: Operation) -> None:
    for call in _calls(module, op.parent):
        kept = call.results[:number] + call.results[number + 1 :]
        _swap(call, call.with_operands(call.operands, [value.type for value in kept]), kept)
    _swap(op, ReturnOp(op.operands[:number] + op.operands[number + 1 :]), [])


def _drop_argument(number: int, module: ModuleOp, op: Operation) -> None:
    assert isinstance(op, FuncOp) and op.body
    for call in _calls(module, op):
        _swap(call, call.with_operands(call.operands[:number] + call.operands[number + 1 :]), call.results)
    op.attributes["arg_attrs"] = op.arg_attrs[:number] + op.arg_attrs[number + 1 :]
    del op.body.arguments[number]


def _unused_arguments(function: FuncOp) -> list[int]:
    return [n for n, argument in enumerate(function.body.arguments if function.body else ()) if not argument.uses]


def _mend_signatures(module: ModuleOp) -> None:
    """Make each function's type agree with its body."""
    for function in module.body:
        if isinstance(function, FuncOp) and (body := function.body) and body.last:
            entries = dict(enumerate(function.arg_attrs))
            function.attributes["arg_attrs"] = tuple(entries.get(number, {}) for number in range(len(body.arguments)))
            if not _calls(module, function):  # Passing an argument can be the bug, even if nothing uses it.
                for number in reversed(_unused_arguments(function)):
                    _drop_argument(number, module, function)
            sides = body.arguments, body.last.operands
            function.attributes["function_type"] = FunctionType(*(tuple(v.type for v in side) for side in sides))


def _edits(op: Operation) -> list[Edit]:
    if isinstance(op, FuncOp):
        return [_erase, *(partial(_drop_argument, number) for number in _unused_arguments(op))]
    if isinstance(op, ReturnOp):
        return [partial(_drop_result, number) for number in range(len(op.operands))]
    dims = range(op.whole_type.rank if isinstance(op, SliceOp) else 0)
    plainer = [partial(_plain_slice, field, dim) for field in ("offsets", "strides") for dim in dims]
    return [_isolate, _erase, _bypass, *plainer]


def _variants(module: ModuleOp, text: str) -> Iterator[str]:
    for position, op in list(enumerate(module.walk()))[1:]:
        for edit in _edits(op):
            copy = module.clone()
            edit(copy, list(copy.walk())[position])
            _mend_signatures(copy)
            yield print_ir(copy)
    yield from (re.sub(pattern, plain, text) for pattern, plain in PLAINER)


def _size(text: str) -> tuple[int, int]:
    return text.count("\n"), len(text)


def smaller(text: str) -> list[str]:
    """The variants that verify and are no larger, smallest first."""
    valid = []
    for variant in dict.fromkeys(_variants(parse(text), text)):
        with suppress(Diagnostic):
            valid.append(print_ir(parse(variant)))
    return sorted((variant for variant in valid if variant != text and _size(variant) <= _size(text)), key=_size)
