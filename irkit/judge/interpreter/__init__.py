"""Running tensor and memref programs on NumPy."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from irkit.dialects import arith, bufferization, common, func, linalg, memref, tensor
from irkit.ir import BaseMemRefType, Diagnostic, ModuleOp, Operation, ShapedType, Type, index, parse
from irkit.judge.elements import convert, dtype_of
from irkit.judge.geometry import CannotRun, Fact, Geometry, Surveyor, UndefinedBehaviour, admits, lay_out, shape_fits
from irkit.judge.inputs.arguments import import_arguments, make_arguments, numbered
from irkit.judge.inputs.conditions import candidates
from irkit.judge.memory import MAX_WORK, Contents, View
from irkit.judge.walk import Walker, entry_point

Datum = View | Contents  # An array or a scalar.


class OutsideCall(NamedTuple):
    """A call to a function with no body, and what that function saw."""

    op: func.CallOp
    arguments: list[Contents]


class Machine(Surveyor, Walker):
    def __init__(self, module: ModuleOp, replies: Sequence[Fact] | None = None) -> None:
        Walker.__init__(self, module)
        self.replies = (
            None if replies is None else iter(replies)
        )  # For a stand-in to return. None: there is no stand-in.
        self.outside_calls: list[OutsideCall] = []
        self.work = 0

    def execute(self, function: func.FuncOp, arguments: Sequence[Datum]) -> list[Datum]:
        self.op = function
        try:
            for argument, type in zip(arguments, function.type.inputs, strict=True):
                if isinstance(argument, View):
                    self.require_type(argument.geometry, type)
                    self._spend(argument.buffer.values.size)
            with np.errstate(all="ignore"):  # Integers wrap and floats overflow, as in compiled code.
                results = self.call(function, arguments)
            self._spend(sum(result.addresses.size for result in results if isinstance(result, View)))
            return results
        except CannotRun as error:
            raise error if error.location else CannotRun(error.message, self.op.location, self.op.id) from None

    def step(self, op: Operation, operands: list[Any]) -> Datum | None:
        self.op = op
        facts = [self._fact(n, datum) for n, datum in enumerate(operands)]
        fact = self.survey(op, facts)
        match op:
            case arith.ConstantOp():
                if op.value is None:
                    raise CannotRun("irkit runs only constants that are one number")
                return Contents.of(np.array(op.value).astype(dtype_of(op.result.type)))
            case common.DimLikeOp():
                return Contents.of(np.int64(fact))
            case common.CastLikeOp() | memref.TransposeOp() | memref.SubViewOp() | tensor.ExtractSliceOp():
                return View(operands[0].buffer, fact)
            case common.BlankTensorOp() | memref.AllocOp():
                return self._allocate_view(fact, op.result.type)
            case common.ReadLikeOp():
                return self._read(operands[0].element(facts[1:]))
            case memref.StoreOp():
                self._write(operands[1].element(facts[2:]), operands[0])
            case memref.DeallocOp():
                self._require_alive(operands[0])
                operands[0].buffer.freed, operands[0].buffer.defined[:] = True, False
            case tensor.InsertSliceOp():
                whole = self._destination(op, operands[1])
                part = self.slice(op, [facts[0], whole.geometry, *facts[2:]])
                self._write(View(whole.buffer, part), self._read(operands[0]))
                return whole
            case memref.CopyOp() | bufferization.MaterializeInDestinationOp():
                target = self._destination(op, operands[1])
                return self._write(target, self._read_while_writing(operands[0], target, in_step=True))
            case linalg.LinalgOp():
                return self._linalg(op, operands[:-1], self._destination(op, operands[-1]))
        return None

    def _fact(self, number: int, datum: Datum) -> Any:
        if isinstance(datum, View):
            return datum.geometry
        is_element = number == 0 and isinstance(self.op, memref.StoreOp | linalg.LinalgOp)
        if is_element or self.op.operands[number].type != index:
            return None
        self.require(datum.defined, otherwise=f"operand {number} is an index whose value is undefined")
        return int(datum.values)

    def _spend(self, elements: int) -> None:
        self.work += elements
        if self.work > MAX_WORK:
            raise CannotRun(f"the run is too large: irkit's limit is {MAX_WORK:,} elements handled")

    def _allocate_view(self, geometry: Geometry, type: ShapedType) -> View:
        view = View.allocate(geometry, type.element_type)
        self._spend(view.buffer.values.size)
        return view

    def _require_alive(self, view: View) -> None:
        self.require(not view.buffer.freed, otherwise="the buffer has been freed")
        self._spend(view.addresses.size)

    def _read(self, view: View) -> Contents:
        self._require_alive(view)
        return view.read()

    def _write(self, view: View, contents: Contents) -> View:
        self._require_alive(view)
        return view.write(contents)

    def _destination(self, op: Operation, outs: View) -> View:
        """Where the op writes: into a memref itself, but into a copy of a tensor."""
        if not op.results:
            return outs
        return self._allocate_view(Geometry.dense(outs.geometry.sizes), op.result.type).write(self._read(outs))

    def _read_while_writing(self, source: Datum, target: View, in_step: bool) -> Contents:
        """An element that the same op overwrites is undefined, as no order is promised; unless it goes onto itself."""
        if not isinstance(source, View):
            return source
        values, defined = self._read(source)
        if source.buffer is target.buffer:
            safe = ~np.isin(source.addresses, target.addresses)
            defined = defined & (safe | (source.addresses == target.addresses) if in_step else safe)
        return Contents(values, defined)

    def _linalg(self, op: linalg.LinalgOp, inputs: list[Datum], outs: View) -> View:
        converted, element_type = [], linalg.element_type(op.operands[-1])
        for operand, datum, loops in zip(op.inputs, inputs, op.loops, strict=False):
            values, defined = self._read_while_writing(datum, outs, in_step=loops == op.loops[-1])
            values, fits = convert(values, linalg.element_type(operand), element_type, op.is_unsigned)
            converted.append(Contents(values, defined & fits))
        if not isinstance(op, linalg.MatmulOp):
            return self._write(outs, converted[0])
        (lhs, rhs), (total, defined) = converted, self._read(outs)
        self._spend(max(total.size // 8, 64) * len(rhs.values))  # Eight products cost about as much as one read.
        for k in range(len(rhs.values)):  # Not `@`: each product and each sum is rounded to the element type.
            total = total + lhs.values[:, k, None] * rhs.values[None, k, :]
        return self._write(outs, Contents(total, defined & lhs.defined.all(1, keepdims=True) & rhs.defined.all(0)))

    def call_outside(self, op: func.CallOp, callee: func.FuncOp, operands: list[Any]) -> list[Any]:
        """Play a function that reads its arguments, overwrites each memref that it may, and returns new values."""
        self.op = op
        if self.replies is None:
            raise CannotRun(f"@{op.callee} has no body, so irkit cannot tell what it does")
        accesses = [str(entries.get("bufferization.access", "read-write")) for entries in callee.arg_attrs]
        seen = [self._read(datum) if isinstance(datum, View) else datum for datum in operands]
        seen = [Contents(c.values, c.defined & ("read" in access)) for c, access in zip(seen, accesses, strict=True)]
        self.outside_calls.append(OutsideCall(op, seen))
        first = 50 + 7 * len(self.outside_calls)
        for datum, type, access in zip(operands, callee.type.inputs, accesses, strict=True):
            if isinstance(type, BaseMemRefType) and "write" in access:
                datum.write(numbered(datum.geometry.sizes, type.element_type, first))
        results = make_arguments(callee.type.results, list(map(self._reply, callee.type.results)), first=first + 3)
        self._spend(sum(result.buffer.values.size for result in results if isinstance(result, View)))
        return results

    def _reply(self, type: Type) -> Fact:
        """The next reply. It was chosen for the program before a rewrite, where this memref may have been a tensor."""
        fact = next(self.replies or iter(()), None)
        if isinstance(fact, Geometry) and isinstance(type, ShapedType) and shape_fits(type, fact.sizes):
            return fact if admits(type, fact) else lay_out(fact.sizes, type)
        if isinstance(type, ShapedType) or isinstance(fact, int) != (type == index):
            raise CannotRun("the two programs expect different results from a function with no body")
        return fact


class Execution(NamedTuple):
    results: list[Any]
    arguments: list[Any]  # As the run left them: a memref may have been written.


def _export(datum: Datum) -> Any:
    if isinstance(datum, View):
        return datum.read().export()
    return datum.values.item() if datum.defined else np.ma.masked


def execute(module: ModuleOp | str, arguments: Sequence[Any], function: str | None = None) -> Execution:
    """Run a function on NumPy arrays and numbers, which are left alone. Undefined elements come back masked."""
    module = parse(module) if isinstance(module, str) else module
    machine, entry = Machine(module), entry_point(module, function)
    data = import_arguments(entry, arguments)
    results = machine.execute(entry, data)
    return Execution([_export(result) for result in results], [_export(datum) for datum in data])


def run(module: ModuleOp | str, arguments: Sequence[Any], function: str | None = None) -> list[Any]:
    """The results of a function; by default the last. Raises `UndefinedBehaviour` at the op that has no meaning."""
    return execute(module, arguments, function).results


def example_inputs(module: ModuleOp | str, function: str | None = None) -> list[Any]:
    """Small arguments on which the function is defined. A memref that needs a particular layout comes as a `View`."""
    module = parse(module) if isinstance(module, str) else module
    entry = entry_point(module, function)
    for facts, replies in candidates(module, entry, attempts=40):
        try:
            Machine(module, replies).execute(entry, make_arguments(entry.type.inputs, facts))
        except UndefinedBehaviour:
            continue
        data = zip(make_arguments(entry.type.inputs, facts), entry.type.inputs, strict=True)
        return [datum if _needs_its_layout(datum, type) else _export(datum) for datum, type in data]
    raise Diagnostic(f"found no input on which @{entry.sym_name} is defined", entry.location, entry.id)


def _needs_its_layout(datum: Datum, type: Type) -> bool:
    return isinstance(datum, View) and datum.geometry != lay_out(datum.geometry.sizes, type)
