"""Pictures of a loop at work: what it really carries on each trip, beside the type that it says it carries."""

from collections.abc import Mapping, Sequence
from math import prod
from textwrap import shorten
from typing import Any, NamedTuple

import numpy as np

from irkit.dialects.func import FuncOp
from irkit.dialects.scf import ForOp
from irkit.draw.markup import Rich, escape, remark, svg, titled
from irkit.draw.memory import cell
from irkit.ir import (
    DYNAMIC,
    Block,
    Diagnostic,
    ModuleOp,
    Operation,
    TensorType,
    Type,
    Value,
    commas,
    implies,
    shape_of,
)
from irkit.judge.errors import UndefinedBehaviour
from irkit.judge.geometry import spell_sizes
from irkit.judge.inputs.arguments import import_arguments
from irkit.judge.interpreter.machine import Machine
from irkit.judge.memory import Datum, contents_of, show
from irkit.judge.walk import Limits, Program, entry_point
from irkit.passes.tensor_folds import before_forgetting

SAMPLE_SIZE = 4  # What a `?` size of an argument is run with.
LIMITS = Limits(steps=2_000, memory=100_000)
CELL, PITCH, LABEL, MAX_CELLS, MAX_ROWS = 24, 28, 130, 16, 12
Values = dict[Value, Any]  # As NumPy arrays.


class LoopRun(NamedTuple):
    """What one loop did."""

    loop: ForOp
    trips: list[Values]  # The block arguments and the results of the ops of its body, as far as the trip got.
    results: Values  # Empty if it did not finish.
    error: UndefinedBehaviour | None
    stopped_at: Operation | None  # The op of the body in which the error came, if it did.

    @property
    def last_row(self) -> int:
        """The picture has a row for each trip, and then one for the result, if there is one."""
        return len(self.trips) if self.results else len(self.trips) - 1


class TripRecorder(Machine):
    def __init__(self, module: ModuleOp, loop: ForOp) -> None:
        super().__init__(Program(module), limits=LIMITS)
        self.loop = loop
        self.trips: list[Values] = []
        self.results: Values = {}
        self.running: Operation | None = None

    def run_block(self, block: Block, arguments: Sequence[Datum]) -> list[Datum]:
        if block is self.loop.body:
            self.trips.append({v: contents_of(a).export() for v, a in zip(block.arguments, arguments, strict=True)})
        return super().run_block(block, arguments)

    def step(self, op: Operation) -> None:
        if op is not self.loop and op.parent is not self.loop:
            super().step(op)
            return
        self.running = None if op is self.loop else op
        super().step(op)
        self.running = None
        seen = self.results if op is self.loop else self.trips[-1]
        seen.update({result: self.contents(result).export() for result in op.results})


def parameters(function: FuncOp) -> list[Value]:
    assert function.body
    return function.body.arguments


def _sample(parameter: Value, numbers: Mapping[str, int]) -> Any:
    if not isinstance(parameter.type, TensorType):
        return numbers.get(parameter.name or "", 0)
    shape = shape_of(parameter.type)
    sizes = [SAMPLE_SIZE if size is DYNAMIC else size for size in ([DYNAMIC] if shape is None else shape)]
    if prod(sizes) > LIMITS.memory:
        raise Diagnostic(f"the picture runs tensors of up to {LIMITS.memory:,} elements")
    return np.arange(1, prod(sizes) + 1).reshape(sizes)


def watch(module: ModuleOp, numbers: Mapping[str, int]) -> LoopRun:
    """Run the last function. Its tensors hold 1, 2, 3 and so on, and its other arguments are `numbers`, or else 0."""
    function = entry_point(module, None)
    loop = next((op for op in function.body or () if isinstance(op, ForOp) and op.results), None)
    if loop is None:
        raise Diagnostic(f"@{function.sym_name} has no scf.for that carries a value")
    watcher, error = TripRecorder(module, loop), None
    try:
        watcher.execute(function, import_arguments(function, [_sample(p, numbers) for p in parameters(function)]))
    except UndefinedBehaviour as undefined:
        error = undefined
    return LoopRun(loop, watcher.trips, watcher.results, error, watcher.running)


def _shape(array: Any) -> str:
    return spell_sizes(array.shape) if array.ndim else "a scalar"


def _cells(array: Any, earlier: Any, y: int) -> str:
    """The elements in a row. One that this trip did not get from the one before stands out."""
    cells, elements, old = [], array.reshape(-1), earlier.reshape(-1)
    for n in range(min(array.size, MAX_CELLS)):
        is_cut_short = n == MAX_CELLS - 1 and array.size > MAX_CELLS
        text = "..." if is_cut_short else show(elements[n : n + 1])[1:-1]
        is_new = not is_cut_short and (n >= old.size or text != show(old[n : n + 1])[1:-1])
        box = cell(LABEL + n * CELL, y, text[:3], CELL)
        cells.append(f'<g class="{"marked changed" if is_new else ""}">{box}</g>')
    return "".join(cells)


def show_trips(run: LoopRun, current: int | None = None, claim: Type | None = None) -> Rich:
    """The first carried value, a row for each trip that gets it. `claim` is a type to try in place of its own."""
    argument, result = run.loop.iter_args[0], run.loop.results[0]
    arrays = {f"trip {number} gets": trip[argument] for number, trip in enumerate(run.trips, 1)}
    arrays |= {"the result is": run.results[result]} if run.results else {}
    first = max(0, (current or 0) + 1 - MAX_ROWS)
    rows = list(enumerate(arrays.items()))[first : first + MAX_ROWS]
    if not rows:
        return Rich()
    type, earlier = claim or argument.type, rows[0][1][1]
    right = LABEL + CELL * min(MAX_CELLS, max(4, *(array.size for array in arrays.values()))) + 20
    heads = {LABEL: f"%{argument.name}", right: "real shape", right + 100: "claimed type" if claim else "type"}
    parts = [f'<text class="small start" x="{x}" y="12">{escape(head)}</text>' for x, head in heads.items()]
    width, lines = right + 100 + 7.3 * len(f"{type}  false") + 10, []
    for place, (number, (label, array)) in enumerate(rows):
        y, shape = 22 + place * PITCH, shape_of(type)
        verdict = "true" if shape is None or implies(array.shape, shape) else "false"
        if number == current:
            frame = f'<rect class="frame" x="1" y="{y - 4}" width="{width - 2:.0f}" height="{PITCH}" rx="4"/>'
            parts.append(f'<g class="info">{frame}</g>')
        texts = {8: label, right: _shape(array), right + 100: str(type)}
        parts += [f'<text class="start" x="{x}" y="{y + 14}">{escape(text)}</text>' for x, text in texts.items()]
        tone = "good" if verdict == "true" else "bad"
        parts += [f'<text class="small start {tone}" x="{width - 46:.0f}" y="{y + 14}">{verdict}</text>']
        parts.append(_cells(array, earlier, y))
        lines.append(f"{label} {' '.join(show(array).split())}: shape {_shape(array)}; {type} is {verdict}")
        earlier = array
    text = "\n".join(lines)
    return Rich(svg(width, 22 + len(rows) * PITCH, "".join(parts), text), text)


def show_trip(run: LoopRun, number: int) -> Rich:
    """Each value of the body on one trip: where it comes from, its type, and what it really is."""
    rows = []
    for value, array in run.trips[number].items():
        source = value.owner.name if isinstance(value.owner, Operation) else "block argument"
        source += ", yielded" if value in run.loop.yielded_values else ""
        elements = shorten(show(array), width=60, placeholder=" ...")
        rows.append(
            ("", f"%{value.name}", source, str(value.type), spell_sizes(array.shape) if array.ndim else "", elements)
        )
    if (op := run.stopped_at) and number == len(run.trips) - 1:
        names, types = commas(f"%{value.name}" for value in op.results), commas(value.type for value in op.results)
        rows.append(("bad", names, op.name, types, "", "undefined behaviour"))
    head = "".join(f"<th>{title}</th>" for title in ("value", "comes from", "type", "real shape", "holds"))
    html = "".join(
        f'<tr class="{tone}">{"".join(f"<td><code>{escape(text)}</code></td>" for text in cells)}</tr>'
        for tone, *cells in rows
    )
    table = f'<div class="picture"><table><thead><tr>{head}</tr></thead><tbody>{html}</tbody></table></div>'
    return Rich(
        titled(f"Inside trip {number + 1}", table), "\n".join(" | ".join(filter(None, cells)) for _, *cells in rows)
    )


def show_claim(module: ModuleOp, numbers: Mapping[str, int]) -> Rich:
    """A run of the loop as written, against the type that its first value had before a cast forgot it."""
    try:
        run = watch(module, numbers)
    except Diagnostic:
        return Rich()  # Too large to draw.
    exact = before_forgetting(run.loop.init_args[0])
    picture = show_trips(run, claim=exact.type)
    names = {parameter.name for parameter in parameters(entry_point(module, None))}
    given = [f"`%{name}` = {number}" for name, number in numbers.items() if name in names]
    title = f"{commas(['As written', *given])}: is the type of `%{exact.name}` true on every trip?"
    stopped = remark(f"This run stops: {run.error.message}") if run.error else Rich()
    return Rich(titled(title, picture.html), picture.text) + stopped


def carried_after(module: ModuleOp) -> str:
    """For the map of `loop-cast`: the sizes that the loop carries, if it is still there."""
    loop = next((op for op in module.walk() if isinstance(op, ForOp)), None)
    return spell_sizes(loop.result.type.shape) if loop else "gone"
