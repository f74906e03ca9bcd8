"""What a caller could tell apart, once two versions of a function have run on one input."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from irkit.dialects.func import FuncOp
from irkit.ir import BaseMemRefType
from irkit.judge.elements import Array, same_bits
from irkit.judge.geometry import spell_sizes
from irkit.judge.inputs.search import Run
from irkit.judge.interpreter.memref import global_view
from irkit.judge.memory import Buffer, Contents, Datum, View, contents_of, show
from irkit.judge.walk import is_public
from irkit.passes.buffers.module_analysis import WRITABLE


class Observation(NamedTuple):
    what: str
    before: Contents
    after: Contents

    @property
    def has_same_sizes(self) -> bool:
        return np.shape(self.before.values) == np.shape(self.after.values)

    @property
    def changed(self) -> Array:
        """An undefined element may become anything. A defined one must stay as it is."""
        return self.before.defined & ~(self.after.defined & same_bits(self.before.values, self.after.values))

    @property
    def differs(self) -> bool:
        return not self.has_same_sizes or bool(self.changed.any())

    def describe(self, changed: Array | None = None) -> str:
        """The first of the elements that have changed."""
        before, after = self.before.values, self.after.values
        if not self.has_same_sizes:
            return f"had sizes {spell_sizes(before.shape)}, and now has {spell_sizes(after.shape)}"
        at = tuple(map(int, np.argwhere(self.changed if changed is None else changed)[0]))
        place = f" at {list(at)}" if at else ""
        now = show(after[at]) if np.broadcast_to(self.after.defined, after.shape)[at] else "undefined"
        return f"was {show(before[at])}{place}, and is now {now}"


def observe(old: FuncOp, arguments: Sequence[Datum], before: Run, after: Run) -> Iterator[Observation]:
    """The two runs must have made the same calls."""
    for number, results in enumerate(zip(before.results, after.results, strict=True)):
        yield Observation(f"Result {number}", *map(contents_of, results))
    for number, (type, attributes) in enumerate(zip(old.type.inputs, old.arg_attrs, strict=True)):
        if isinstance(type, BaseMemRefType):
            what, expected = f"What is left in argument {number}", before.arguments[number]
        elif attributes.get(WRITABLE) is False:
            what, expected = f"What is left in read-only argument {number}", arguments[number]
        else:
            continue
        yield Observation(what, contents_of(expected), contents_of(after.arguments[number]))
    for name in {**before.machine.globals, **after.machine.globals}:
        symbols = [run.machine.program.symbols.get(name) for run in (before, after)]
        if all(symbol and is_public(symbol) for symbol in symbols):
            views = (global_view(run.machine, name) for run in (before, after))
            yield Observation(f"What is left in the global @{name}", *map(contents_of, views))
    for one, other in zip(before.machine.outside_calls, after.machine.outside_calls, strict=True):
        for number, pair in enumerate(zip(one.arguments, other.arguments, strict=True)):
            yield Observation(f"Argument {number} of the call to @{one.op.callee}", *pair)


def make_same_calls(before: Run, after: Run) -> bool:
    one, other = (
        [(call.op.callee, [seen.values.dtype for seen in call.arguments]) for call in run.machine.outside_calls]
        for run in (before, after)
    )
    return one == other


def _home(run: Run, view: View) -> str:
    """Whose buffer this is. A caller can tell, by writing through one view and reading through another."""
    owners = [
        *((f"argument {number}", datum) for number, datum in enumerate(run.arguments)),
        *(
            (f"the global @{name}", datum)
            for name, datum in run.machine.globals.items()
            if not datum.buffer.is_constant
        ),
        *((f"result {number}", datum) for number, datum in enumerate(run.results)),
    ]
    return next(name for name, datum in owners if isinstance(datum, View) and datum.buffer is view.buffer)


def aliasing_difference(old: FuncOp, before: Run, after: Run) -> str | None:
    for number, (type, a, b) in enumerate(zip(old.type.results, before.results, after.results, strict=True)):
        if not isinstance(a, View) or not isinstance(b, View) or not a.count:
            continue
        if b.buffer.is_freed and not a.buffer.is_freed:
            return f"Result {number} is now in a buffer that has been freed."
        if isinstance(type, BaseMemRefType) and not (a.buffer.is_any_buffer or b.buffer.is_any_buffer):
            was, now = _home(before, a), _home(after, b)
            if was != now:
                return f"Result {number} was in the buffer of {was}, and is now in that of {now}."
            if not was.startswith("result") and not np.array_equal(a.addresses, b.addresses):
                return f"Result {number} now views other elements of {was}."
    return None


def describe_input(function: FuncOp, arguments: Sequence[Datum]) -> str:
    assert function.body
    lines: list[str] = []
    owners: dict[Buffer, tuple[str, View]] = {}
    for number, (value, datum) in enumerate(zip(function.body.arguments, arguments, strict=True)):
        name, is_memref = f"%{value.name or f'arg{number}'}", isinstance(value.type, BaseMemRefType)
        text = show(datum if is_memref else contents_of(datum).export())
        if isinstance(datum, View):
            owner, first = owners.setdefault(datum.buffer, (name, datum))
            if owner != name:
                text += f", in the buffer of {owner}"
            if shift := datum.base - first.base:
                text += f", shifted by {shift}"
        lines.append(f"{name} = " + text.replace("\n", "\n" + " " * (len(name) + 3)))
    return "\n".join(lines) or "(no arguments)"
