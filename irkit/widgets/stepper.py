"""Stepping through a run of irkit's passes, or of a real compiler's, one rule at a time."""

from __future__ import annotations

from typing import TYPE_CHECKING

from irkit.draw.markup import Rich
from irkit.ir import DEFAULT_RULES, ModuleOp, Rules
from irkit.passes import Pipeline, Trace
from irkit.widgets.panel import Panel, line_up
from irkit.widgets.steps import StepControl

if TYPE_CHECKING:
    from irkit.real.compilers import Compiler
    from irkit.real.trace import RealTrace


class Stepper(Panel):
    """One program through some passes: for each rule that fires, the graph before and after.

    `compiler` is a real one to step, such as "mlir-opt-22". In place of a program it also takes a trace, such as a
    recording.
    """

    def __init__(
        self,
        program: ModuleOp | str | Trace | RealTrace,
        pipeline: Pipeline = (),
        rules: Rules = DEFAULT_RULES,
        *,
        compiler: str | Compiler | None = None,
        start_at_end: bool = False,
    ) -> None:
        self.trace: Trace | RealTrace
        if not isinstance(program, ModuleOp | str):
            self.trace = program
        elif compiler:
            from irkit.real.trace import RealTrace

            self.trace = RealTrace(program, pipeline, compiler)
        else:
            self.trace = Trace(program, pipeline, rules)
        self.steps = StepControl(start_at_end, in_full=not isinstance(self.trace, Trace))
        super().__init__(line_up(self.steps), watch=self.steps.inputs)

    def render(self) -> Rich:
        if not isinstance(self.trace, Trace):
            self.trace.progress = self.show_progress
        return self.steps.draw(self.trace) + Rich(text=repr(self.trace))
