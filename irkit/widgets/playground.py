"""The playground: any program, any passes, any bugs."""

import ast
import shlex

import ipywidgets as w

from irkit.bugs import BUGS
from irkit.draw.markup import Rich, banner, escape, row, titled
from irkit.ir import Diagnostic, ModuleOp, Rules, Source, parse
from irkit.ir.syntax.decoding import decode
from irkit.judge.interpreter import example_inputs, execute
from irkit.judge.memory import show
from irkit.passes import PASSES, Trace
from irkit.widgets.panel import Nonsense, Panel, button, line_up
from irkit.widgets.stepper import StepControl

USUAL_FLAGS = {name: f"--{name}" for name in PASSES} | {
    "one-shot-bufferize": "--one-shot-bufferize=bufferize-function-boundaries"
}


class Playground(Panel):
    def __init__(self, program: str, flags: str = "--canonicalize") -> None:
        self.program = w.Textarea(program.strip(), rows=8, tooltip="the program")
        self.upload = w.FileUpload(description="Open a file", layout={"width": "auto"})
        self.upload.observe(lambda _: self.refresh(), "value")
        self.flags = w.Text(flags, description="Passes", layout={"flex": "1"})
        self.add_pass = w.Dropdown(options=[("add a pass", ""), *USUAL_FLAGS.items()])
        self.add_pass.observe(lambda _: self._append_flag(), "value")
        self.bugs = {name: w.Checkbox(description=name, indent=False) for name in BUGS}
        self.steps = StepControl(start_at_end=True)
        self.data = w.Text(
            placeholder="arguments, such as [[1, 2], [3, 4]], 0.5",
            description="Data",
            continuous_update=False,
            layout={"flex": "1"},
        )
        self.run = w.Checkbox(description="run it", indent=False, tooltip="Runs the last function")
        self.undo = button("Bring back my text", self._bring_back)
        self.undo.disabled, self._replaced = True, ""
        self._cached: tuple[object, Trace] | None = None
        super().__init__(
            self.program,
            line_up(self.upload, self.undo),
            line_up(self.flags, self.add_pass),
            line_up(w.Label("Bugs"), *self.bugs.values()),
            line_up(self.data, self.run),
            line_up(self.steps),
            watch=[self.program, self.flags, *self.bugs.values(), *self.steps.inputs, self.data, self.run],
        )

    def _append_flag(self) -> None:
        if flag := self.add_pass.value:
            self.add_pass.value = ""
            self.flags.value = f"{self.flags.value} {flag}".strip()

    def _open_upload(self) -> None:
        for file in self.upload.value:
            self.upload.value = ()
            text = decode(bytes(file["content"]), file["name"]).text.encode(errors="replace").decode()
            self._replaced, self.program.value, self.undo.disabled = self.program.value, text, False

    def _bring_back(self) -> None:
        self._replaced, self.program.value = self.program.value, self._replaced

    @property
    def chosen_bugs(self) -> list[str]:
        return [name for name, box in self.bugs.items() if box.value]

    @property
    def trace(self) -> Trace:
        """Kept while only the step changes: a large program takes a while."""
        key = self.program.value, self.flags.value, self.chosen_bugs
        if self._cached is None or self._cached[0] != key:
            rules = Rules({BUGS[name].seam: BUGS[name].faulty for name in self.chosen_bugs})
            module = parse(Source(self.program.value, "input.mlir"), rules, allow_unregistered=True)
            self._cached = key, Trace(module, self.flags.value, rules)
        return self._cached[1]

    @property
    def command(self) -> str:
        """The same run, on the command line."""
        text = self.flags.value.strip()
        passes = shlex.split(text) if text.startswith("-") else [f"--pass-pipeline={text}"] * bool(text)
        bugs = [f"--bug={name}" for name in self.chosen_bugs]
        return shlex.join(["irkit-opt", "input.mlir", "--allow-unregistered-dialect", *passes, *bugs])

    def render(self) -> Rich:
        self._open_upload()
        trace = self.trace
        command = Rich(f'<pre class="copyable">{escape(self.command)}</pre>', self.command)
        return command + (self._run_on_data(trace) if self.run.value else Rich()) + self.steps.draw(trace)

    def _run_on_data(self, trace: Trace) -> Rich:
        try:
            arguments = self._arguments(trace.before)
        except Diagnostic as error:
            return banner(
                "warn", "irkit could not make up any data.", "Type some, to see where it fails.", error.message
            )
        columns = {"Arguments": _spell(arguments), "Before the passes": _outcome(trace.before, arguments)}
        columns["After the passes"] = "The passes failed." if trace.error else _outcome(trace.after, arguments)
        html = row(*(titled(title, f"<pre>{escape(text)}</pre>") for title, text in columns.items()))
        text = "\n".join(f"{title}:\n{text}" for title, text in columns.items())
        return Rich(html, text)

    def _arguments(self, module: ModuleOp) -> list[object]:
        if not self.data.value.strip():
            return example_inputs(module)
        try:
            return list(ast.literal_eval(f"[{self.data.value}]"))
        except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            raise Nonsense(
                "The data must be numbers and nested lists, with commas between. Empty makes some up."
            ) from None


def _spell(values: list[object]) -> str:
    text = "\n".join(map(show, values))
    return text + "\n(? is an undefined element)" * ("?" in text)


def _outcome(module: ModuleOp, arguments: list[object]) -> str:
    try:
        return _spell(execute(module, arguments).results) or "It returns nothing."
    except Diagnostic as error:
        return f"Line {error.location.line}: {error.message}" if error.location else error.message
