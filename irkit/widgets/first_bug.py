"""The first minute of the course: one shape, and a compiler that breaks a correct program."""

import ipywidgets as w

from irkit.bugs import BUGS
from irkit.draw.change import show_change, whole_run
from irkit.draw.markup import Rich, banner
from irkit.ir import MemRefType, f32
from irkit.passes import Trace
from irkit.widgets.panel import Panel, line_up
from irkit.widgets.type_editor import NumberSlider


class FirstBug(Panel):
    def __init__(self) -> None:
        self.rows = NumberSlider(range(1, 9), 2, description="rows")
        self.columns = NumberSlider(range(1, 9), 3, description="columns")
        self.compiler = w.ToggleButtons(options=["with the bug", "fixed"], description="Compiler")
        controls = [self.rows, self.columns, self.compiler]
        super().__init__(line_up(*controls), watch=controls)

    def render(self) -> Rich:
        bug = BUGS["transpose-cast"]
        program = bug.program(**{**bug.defaults, "source": MemRefType((self.rows.value, self.columns.value), f32)})
        trace = Trace(program, bug.flags) if self.compiler.value == "fixed" else Trace(program, bug.flags, bug.rules)
        if trace.error:
            verdict = banner(
                "bad", "The compiler rejects its own work.", "The program was correct until it was tidied."
            )
        else:
            verdict = banner("good", "It compiles.")
        return verdict + show_change(whole_run(trace), trace.error)
