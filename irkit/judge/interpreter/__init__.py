"""Running programs on NumPy. Each dialect has a file here, with a function or a row for each of its ops."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from irkit.ir import ModuleOp, Type, parse
from irkit.judge.errors import CannotRun, NoMeaning, UndefinedBehaviour
from irkit.judge.geometry import lay_out
from irkit.judge.inputs.arguments import import_arguments
from irkit.judge.interpreter import affine, arith, bufferization, constants, func, linalg, math, memref, scf, tensor
from irkit.judge.interpreter.machine import Machine
from irkit.judge.memory import Datum, View, contents_of
from irkit.judge.walk import Program, entry_point

__all__ = ["CannotRun", "Execution", "NoMeaning", "UndefinedBehaviour", "View", "example_inputs", "execute", "run"]


class Execution(NamedTuple):
    results: list[Any]
    arguments: list[Any]  # As the run left them: a memref may have been written.


def _export(datum: Datum) -> Any:
    contents = contents_of(datum)
    if isinstance(datum, View):
        return contents.export()
    return contents.values.item() if contents.defined else np.ma.masked


def execute(module: ModuleOp | str, arguments: Sequence[Any], function: str | None = None) -> Execution:
    """Run a function on NumPy arrays and numbers, which are left alone. Undefined elements come back masked."""
    module = parse(module) if isinstance(module, str) else module
    entry = entry_point(module, function)
    data = import_arguments(entry, arguments)
    results = Machine(Program(module)).execute(entry, data)
    return Execution([_export(result) for result in results], [_export(datum) for datum in data])


def run(module: ModuleOp | str, arguments: Sequence[Any], function: str | None = None) -> list[Any]:
    """The results of a function; by default the last. Raises `UndefinedBehaviour` at the op that has no meaning."""
    return execute(module, arguments, function).results


def example_inputs(module: ModuleOp | str, function: str | None = None) -> list[Any]:
    """Small arguments on which the function is defined. A memref that needs a particular layout comes as a `View`.

    If there are none, `NoMeaning` says why.
    """
    # The search runs programs, and so imports this package.
    from irkit.judge.inputs.input import pass_as
    from irkit.judge.inputs.landmarks import find_landmarks
    from irkit.judge.inputs.search import Search

    module = parse(module) if isinstance(module, str) else module
    program, entry = Program(module), entry_point(module, function)
    trial = next(Search(program, entry, find_landmarks(module, module)).trials(attempts=40))
    types = entry.type.inputs
    data = zip(pass_as(trial.arguments, types, types, program), types, strict=True)
    return [datum if _needs_its_layout(datum, type) else _export(datum) for datum, type in data]


def _needs_its_layout(datum: Datum, type: Type) -> bool:
    return isinstance(datum, View) and datum.geometry != lay_out(datum.sizes, type)
