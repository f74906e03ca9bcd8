"""Running one function on a learner's data, before the passes and after them."""

from __future__ import annotations

import ast
from contextlib import suppress
from typing import TYPE_CHECKING

import ipywidgets as w

from irkit.dialects.func import FuncOp
from irkit.draw.markup import Rich, banner, columns
from irkit.ir import BaseMemRefType, Diagnostic, ModuleOp
from irkit.judge.compare import check_on
from irkit.judge.interpreter import example_inputs, execute
from irkit.judge.laws import Failure
from irkit.judge.memory import show
from irkit.judge.walk import defined_functions
from irkit.widgets.panel import show_if, with_line
from irkit.widgets.typed import Typed

if TYPE_CHECKING:
    from irkit.passes import Trace
    from irkit.real.trace import RealTrace


class RunControl(w.HBox):  # type: ignore[misc]
    def __init__(self) -> None:
        self.data = w.Text(placeholder="arguments, such as [[1, 2], [3, 4]], 0.5", description="Data")
        self.typed = Typed(self.data, "data", label="Undo")
        self.function = w.Dropdown(tooltip="the function to run")
        self.run = w.Checkbox(description="run it", indent=False)
        self.failure: Failure | None = None  # How the two programs differ on the data that was last drawn.
        self._key: object = None
        self._shown = Rich()
        self.inputs = [self.data, self.function, self.run]
        super().__init__([self.data, self.typed.button, self.function, self.run])
        self.add_class("irkit-row")

    def _choose(self, module: ModuleOp) -> FuncOp | None:
        """The menu lists the functions that have a body. It starts at the last, and then keeps its choice."""
        functions = {f"@{function.sym_name}": function for function in defined_functions(module)}
        if self.function.options != tuple(functions):
            chosen, self.function.options = self.function.value, tuple(functions)
            self.function.value = chosen if chosen in functions else next(reversed(functions), None)
        show_if(len(functions) > 1, self.function)
        return functions.get(self.function.value)

    def draw(self, trace: Trace | RealTrace) -> Rich:
        """Kept while only the step changes."""
        function = self._choose(trace.before)
        if (key := (trace, function, self.data.value, self.run.value)) != self._key:
            self.failure, self._key = None, None
            self._shown, self._key = self._run(trace, function), key
        return self._shown

    def _run(self, trace: Trace | RealTrace, function: FuncOp | None) -> Rich:
        if not self.run.value:
            return Rich()
        if function is None:
            return banner("warn", "There is nothing to run.", "No function has a body.")
        try:
            is_typed = bool(self.data.value.strip())
            arguments = self._typed_arguments() if is_typed else example_inputs(trace.before, function.sym_name)
        except ValueError as error:
            return banner("warn", "irkit cannot read the data.", str(error))
        except Diagnostic as error:
            advice = "Type some, to see where it fails."
            return banner("warn", "irkit could not make up any data.", advice, with_line(error))
        before = _outcome(trace.before, function, arguments)
        after = "The passes failed." if trace.error else _outcome(trace.after, function, arguments)
        with suppress(Diagnostic):  # Data that does not fit, which `before` says.
            self.failure = None if trace.error else check_on(trace.before, trace.after, arguments, function.sym_name)
        given = self.data.value if is_typed else _spell(_named(function, arguments)) or "It takes none."
        return columns(
            {f"Arguments of @{function.sym_name}": given, "Before the passes": before, "After the passes": after}
        )

    def _typed_arguments(self) -> list[object]:
        try:
            return list(ast.literal_eval(f"[{self.data.value}]"))
        except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            raise ValueError("It must be numbers and nested lists, with commas between. Empty makes some up.") from None


def _named(function: FuncOp, arguments: list[object]) -> list[str]:
    parameters = function.body.arguments if function.body else []
    return [f"%{parameter.name} is\n{show(value)}" for parameter, value in zip(parameters, arguments, strict=True)]


def _spell(lines: list[str]) -> str:
    text = "\n".join(lines)
    return f"{text}\n(? is an undefined element)" if "?" in text else text


def _outcome(module: ModuleOp, function: FuncOp, arguments: list[object]) -> str:
    """What it returns, and what it leaves in each argument that `function` takes as a memref."""
    assert function.body
    try:
        execution = execute(module, arguments, function.sym_name)
    except Diagnostic as error:
        return with_line(error)
    lines = list(map(show, execution.results)) or ["It returns nothing."]
    for parameter, left in zip(function.body.arguments, execution.arguments, strict=True):
        if isinstance(parameter.type, BaseMemRefType):
            lines.append(f"%{parameter.name} then holds\n{show(left)}")
    return _spell(lines)
