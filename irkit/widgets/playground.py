"""The playground: any program and any passes, in irkit with any of its bugs, or in a real compiler."""

import shlex

import ipywidgets as w

from irkit.bugs import BUGS
from irkit.draw.markup import Rich, banner, copyable
from irkit.draw.verdict import find_failure
from irkit.ir import Rules, Source, parse
from irkit.ir.syntax.decoding import decode
from irkit.judge.exercise import Finding
from irkit.passes import Trace
from irkit.real.compilers import Compiler, choose_compiler, find_compilers
from irkit.real.trace import RealTrace
from irkit.widgets.flags import ALLOW_UNKNOWN_OPS, MENU, Request, add_pass, can_meet, read_request
from irkit.widgets.panel import Nonsense, Panel, line_up, show_if
from irkit.widgets.running import RunControl
from irkit.widgets.steps import StepControl
from irkit.widgets.typed import Typed


class Playground(Panel):
    """`compiler` is a real one to start with, such as "mlir-opt-22". The menu has all that are at hand."""

    def __init__(self, program: str, flags: str = "--canonicalize", *, compiler: str | Compiler | None = None) -> None:
        self.program = w.Textarea(program.strip(), rows=8, tooltip="the program")
        self.typed = Typed(self.program, "playground", is_typed=True)
        self.undo = self.typed.button
        self.upload = w.FileUpload(description="Open a file", tooltip="Open a file", layout={"width": "auto"})
        chosen = choose_compiler(compiler) if compiler else None
        compilers = {each.name: each for each in (*find_compilers(), chosen) if each}
        self.compiler = w.Dropdown(options={"irkit": "", **compilers}, value=chosen or "", description="Compiler")
        show_if(compilers, self.compiler)
        self.flags = w.Text(flags, description="Passes")
        self.add_pass = w.Dropdown(options={"add a pass": "", **MENU}, tooltip="add a pass").add_class("irkit-action")
        self.add_pass.observe(lambda _: self._append_flag(), "value")
        self.bugs = {name: w.Checkbox(description=name, indent=False) for name in BUGS}
        self.bug_row = line_up(w.Label("Bugs"), *self.bugs.values())
        self.running = RunControl()
        self.data, self.run = self.running.data, self.running.run
        self.steps = StepControl(start_at_end=True, in_full=True)
        self._cached: tuple[object, Trace | RealTrace] | None = None
        inputs = [self.program, self.upload, self.compiler, self.flags, *self.bugs.values()]
        super().__init__(
            self.program,
            line_up(self.upload, self.undo, self.compiler),
            line_up(self.flags, Typed(self.flags, "passes", label="Undo").button, self.add_pass),
            self.bug_row,
            self.running,
            line_up(self.steps),
            watch=[*inputs, *self.running.inputs, *self.steps.inputs],
        )

    def _append_flag(self) -> None:
        if flag := self.add_pass.value:
            self.add_pass.value = ""
            self.flags.value = add_pass(self.flags.value, flag)

    def _open_upload(self) -> None:
        for file in self.upload.value:
            self.upload.value = ()
            text = decode(bytes(file["content"]), file["name"]).text
            self.typed.replace(text.encode(errors="replace").decode())

    @property
    def request(self) -> Request:
        flags, named = read_request(self.flags.value)
        if not self.compiler.value:
            return Request(flags, [name for name, box in self.bugs.items() if box.value or name in named])
        if named:
            raise Nonsense("Only irkit has `--bug`. A real compiler brings bugs of its own.")
        return Request([ALLOW_UNKNOWN_OPS, *flags], [])

    @property
    def trace(self) -> Trace | RealTrace:
        """Kept while only the step changes: a large program takes a while."""
        key = self.program.value, self.request, self.compiler.value
        if self._cached is None or self._cached[0] != key:
            self._cached = key, self._run(Source(self.program.value, "input.mlir"), self.request)
        return self._cached[1]

    def _run(self, source: Source, request: Request) -> Trace | RealTrace:
        if compiler := self.compiler.value:
            self.show_progress(0, f"running {compiler.name}")
            trace = RealTrace(source, request.flags, compiler)
            trace.progress = self.show_progress
            return trace
        rules = Rules({BUGS[name].seam: BUGS[name].faulty for name in request.bugs})
        return Trace(parse(source, rules, allow_unregistered=True), request.flags, rules)

    @property
    def command(self) -> str:
        """The same run, on the command line."""
        if isinstance(trace := self.trace, RealTrace):
            return trace.command
        flags, bugs = self.request
        return shlex.join(["irkit-opt", "input.mlir", ALLOW_UNKNOWN_OPS, *flags, *(f"--bug={name}" for name in bugs)])

    def refresh(self) -> None:
        """A large program can take seconds. The old verdict fades meanwhile."""
        self.screen.add_class("irkit-stale")
        try:
            super().refresh()
        finally:
            if not self._paused:
                self.screen.remove_class("irkit-stale")

    def render(self) -> Rich:
        self._open_upload()
        show_if(not self.compiler.value, self.bug_row)
        trace, command = self.trace, self.command
        shown = Rich(copyable(command), command) + self._idle_bugs() + self.running.draw(trace)
        only_on_this_data = self.running.failure and not find_failure(trace)
        return shown + self.steps.draw(trace, finding=Finding(self.running.failure) if only_on_this_data else None)

    def _idle_bugs(self) -> Rich:
        """A bug that the passes never reach would look harmless."""
        flags, names = self.request
        said = Rich()
        for bug in (BUGS[name] for name in names):
            if not can_meet(bug, flags) and not find_failure(self.trace):
                said += banner("warn", f"`{bug.name}` needs other passes.", "It shows with:", shlex.join(bug.flags))
        return said
