"""Running two versions of a function on one input, and finding what a caller could tell apart."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from irkit.dialects.func import FuncOp
from irkit.ir import BaseMemRefType, ModuleOp, TensorType, Type
from irkit.judge.elements import same_bits
from irkit.judge.geometry import CannotRun, Fact, UndefinedBehaviour, lay_out, shape_fits, spell_sizes
from irkit.judge.interpreter import Datum, Machine
from irkit.judge.laws import Failure, Law
from irkit.judge.memory import Buffer, Contents, View, show
from irkit.passes.buffers.module_analysis import WRITABLE


class Run:
    """One function, run on a copy of the arguments."""

    def __init__(self, module: ModuleOp, function: FuncOp, arguments: Sequence[Datum], replies: Sequence[Fact]) -> None:
        self.replies = replies
        copies: dict[Buffer, Buffer] = {a.buffer: a.buffer.copy() for a in arguments if isinstance(a, View)}
        self.arguments = [View(copies[a.buffer], a.geometry) if isinstance(a, View) else a for a in arguments]
        self.machine = Machine(module, replies)
        self.results = self.machine.execute(function, self.arguments)

    def home(self, view: View) -> str:
        """Whose buffer this is. A caller can tell, by writing through one view and reading through another."""
        for kind, data in (("argument", self.arguments), ("result", self.results)):
            for number, datum in enumerate(data):
                if isinstance(datum, View) and datum.buffer is view.buffer:
                    return f"{kind} {number}"
        raise LookupError(view)


class Observation(NamedTuple):
    what: str
    before: Contents
    after: Contents


def _contents(datum: Datum) -> Contents:
    return datum.read() if isinstance(datum, View) else datum


def _as_buffer(datum: Any, old: Type, new: Type, gap: int) -> Any:
    """A tensor argument that has become a memref gets a buffer of its own, with gaps if its type allows them."""
    if not isinstance(old, TensorType) or not isinstance(new, BaseMemRefType):
        return datum
    sizes = datum.geometry.sizes
    view = View.allocate(lay_out(sizes, new if shape_fits(new, sizes) else old, gap), new.element_type).write(
        datum.read()
    )
    if view.buffer.defined.sum() < view.addresses.size:
        raise CannotRun(f"the elements of {new} overlap, so it cannot hold a tensor")
    return view


def _observations(old: FuncOp, arguments: Sequence[Datum], before: Run, after: Run) -> Iterator[Observation]:
    for number, (a, b) in enumerate(zip(before.results, after.results, strict=True)):
        yield Observation(f"Result {number}", _contents(a), _contents(b))
    for number, (type, entries) in enumerate(zip(old.type.inputs, old.arg_attrs, strict=True)):
        left = _contents(after.arguments[number])
        if isinstance(type, BaseMemRefType):
            yield Observation(f"What is left in argument {number}", _contents(before.arguments[number]), left)
        elif entries.get(WRITABLE) is False:
            yield Observation(f"What is left in read-only argument {number}", _contents(arguments[number]), left)
    for one, other in zip(before.machine.outside_calls, after.machine.outside_calls, strict=True):
        for number, pair in enumerate(zip(one.arguments, other.arguments, strict=True)):
            yield Observation(f"Argument {number} of the call to @{one.op.callee}", *pair)


def _difference(before: Contents, after: Contents) -> str | None:
    """An undefined element may become anything. A defined one must stay as it is."""
    if before.values.shape != after.values.shape:
        return f"had sizes {spell_sizes(before.values.shape)}, and now has {spell_sizes(after.values.shape)}"
    wrong = before.defined & ~(after.defined & same_bits(before.values, after.values))
    if not wrong.any():
        return None
    at = tuple(map(int, np.argwhere(wrong)[0]))
    was, now = show(before.values[at]), show(after.values[at]) if after.defined[at] else "undefined"
    return f"was {was}{f' at {list(at)}' * bool(at)}, and is now {now}"


def _aliasing_difference(old: FuncOp, before: Run, after: Run) -> str | None:
    for number, (type, a, b) in enumerate(zip(old.type.results, before.results, after.results, strict=True)):
        if isinstance(type, BaseMemRefType) and isinstance(a, View) and isinstance(b, View) and a.addresses.size:
            homes = [run.home(view) for run, view in ((before, a), (after, b))]
            if homes[0] != homes[1]:
                return f"Result {number} was in the buffer of {homes[0]}, and is now in that of {homes[1]}."
            if homes[0].startswith("argument") and not np.array_equal(a.addresses, b.addresses):
                return f"Result {number} now views other elements of {homes[0]}."
    return None


def describe_input(function: FuncOp, arguments: Sequence[Datum]) -> str:
    assert function.body
    lines: list[str] = []
    owners: dict[Buffer, str] = {}
    for number, (value, datum) in enumerate(zip(function.body.arguments, arguments, strict=True)):
        name, is_memref = f"%{value.name or f'arg{number}'}", isinstance(value.type, BaseMemRefType)
        text = show(datum if is_memref else _contents(datum).export())
        if isinstance(datum, View) and owners.setdefault(datum.buffer, name) != name:
            text += f", in the buffer of {owners[datum.buffer]}"
        lines.append(f"{name} = " + text.replace("\n", "\n" + " " * (len(name) + 3)))
    return "\n".join(lines) or "(no arguments)"


def find_difference(
    old: FuncOp, arguments: Sequence[Datum], before: Run, module: ModuleOp, new: FuncOp, gap: int
) -> Failure | None:
    """Run `new` on the arguments that gave `before`."""

    def failure(message: str, *details: tuple[str, str]) -> Failure:
        return Failure(Law.SAME, message, details=[("The input", describe_input(new, passed)), *details])

    passed = [_as_buffer(*triple, gap) for triple in zip(arguments, old.type.inputs, new.type.inputs, strict=True)]
    try:
        after = Run(module, new, passed, before.replies)
    except UndefinedBehaviour as error:
        op = next(op for op in module.walk() if op.id == error.op_id)
        message = f"@{old.sym_name} was defined on this input, but now its {op.name} has {error.message}."
        results = "\n".join(show(_contents(result).export()) for result in before.results) or "(no results)"
        return failure(message, ("The result before", results), ("The result after", "undefined behaviour"))
    calls = [
        [(c.op.callee, [a.values.dtype for a in c.arguments]) for c in r.machine.outside_calls] for r in (before, after)
    ]
    if calls[0] != calls[1]:
        return failure(f"@{old.sym_name} no longer makes the same calls to functions that have no body.")
    for what, a, b in _observations(old, arguments, before, after):
        if difference := _difference(a, b):
            sides = ("The result before", show(a.export())), ("The result after", show(b.export()))
            return failure(f"{what} of @{old.sym_name} {difference}.", *sides)
    return failure(moved) if (moved := _aliasing_difference(old, before, after)) else None
