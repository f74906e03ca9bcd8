"""The geometry of an op's results, for whoever builds a program and has no elements yet."""

from collections.abc import Sequence

import numpy as np

from irkit.ir import Block, ModuleOp, Operation, Region, Type
from irkit.judge.elements import format_of
from irkit.judge.geometry import Geometry, Known
from irkit.judge.interpreter.machine import Machine
from irkit.judge.memory import Contents, Datum, View
from irkit.judge.walk import Program


def _blank(fact: Known, type: Type) -> Datum:
    if isinstance(fact, Geometry):
        return View.allocate(fact, format_of(type).dtype)
    return fact if isinstance(fact, int) else Contents(np.zeros((), format_of(type).dtype))


def survey(op: Operation, facts: Sequence[Known]) -> list[Known]:
    """A fact about each result, given one about each operand. Raises `UndefinedBehaviour` if the op has no meaning."""
    machine = Machine(Program(ModuleOp(regions=[Region([Block()])])))
    machine.values = {operand: _blank(fact, operand.type) for operand, fact in zip(op.operands, facts, strict=True)}
    with np.errstate(all="ignore"):
        machine.step(op)
    results = [machine.values[result] for result in op.results]
    return [
        datum.geometry if isinstance(datum, View) else datum if isinstance(datum, int) else None for datum in results
    ]
