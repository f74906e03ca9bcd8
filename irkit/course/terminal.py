"""Lesson 14's commands: run on a real compiler if one is at hand, and otherwise replayed from a recording."""

import json
import os
import shlex
import sys
from pathlib import Path

from irkit.draw.markup import Rich, banner, escape, remark
from irkit.draw.text import show
from irkit.ir import Diagnostic
from irkit.primers import fills
from irkit.real import processes
from irkit.real.compilers import HOW_TO_GET_ONE, LOG, Compiler, choose_compiler, find_compilers, split_command
from irkit.real.log import read_log
from irkit.real.trace import RealTrace
from irkit.widgets.halving import Halving
from irkit.widgets.stepper import Stepper

RECORDED_ONLY = "IRKIT_RECORDED"  # With this in the environment, no compiler is looked for.
COMPILER = "mlir-opt"  # In a command, this word stands for the compiler in use.
FLAGS = ["--canonicalize"]
COMMANDS = "commands.json"
IRKIT = [sys.executable, "-c", "import sys; from irkit.cli.main import main; sys.exit(main())"]
TIMEOUT_S = 600
GO_LIVE = f"To go live, open this lesson with `irkit lab` on a computer that has one. {HOW_TO_GET_ONE}"


def _has_the_fault(compiler: Compiler) -> bool:
    return "expected fill value type" in compiler.compile_once(fills.BUG.example, FLAGS).said


def _read(file: str | Path) -> str:
    try:
        return Path(file).read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise Diagnostic(f"Cannot read {file}: {error.strerror}. `irkit reset 14` brings the lesson's files.") from None


def _cannot(error: Diagnostic) -> Rich:
    return banner("warn", "That cannot be run.", error.message)


class Terminal:
    """`folder` holds the recordings. `compiler` names one to use, in place of the first that has the lesson's fault."""

    def __init__(self, folder: str, compiler: str | None = None) -> None:
        self.folder, self.compiler, self.why_not = Path(folder), None, "No real compiler is at hand."
        if compiler:
            self.compiler = choose_compiler(compiler)
        elif not os.environ.get(RECORDED_ONLY) and (found := find_compilers()):
            self.compiler = next(filter(_has_the_fault, found), None)
            self.why_not = f"Your {found[0].label} does not give this lesson's error."

    def status(self) -> Rich:
        if self.compiler:
            return banner("good", "Live.", f"Each command below runs now, and `{COMPILER}` is {self.compiler.label}.")
        return banner("info", "Recorded.", f"{self.why_not} Each command shows what a real one printed. {GO_LIVE}")

    def run(self, command: str) -> Rich:
        """One command of `mlir-opt` or `irkit`. No shell reads it."""
        try:
            # `irkit blame` prints a command with the compiler's own name, and that can be pasted here.
            name = self.compiler.name if self.compiler else self._recorded("by")["name"]
            words = [COMPILER if word == name else word for word in split_command(command)]
            status, output = self.output(words)
            source = self._source()
        except Diagnostic as error:
            return _cannot(error)
        line = f"$ {shlex.join(words)}"
        prompt = Rich(f"<pre><b>{escape(line)}</b></pre>", line)
        return prompt + show(output) + remark(f"Exit status {status}. {source}")

    def step(self, file: str) -> Stepper | Rich:
        """The canonicalizer on this file, one change at a time."""
        try:
            return Stepper(self.trace(file))
        except Diagnostic as error:
            return _cannot(error)

    def halve(self, file: str, guesses: tuple[int, ...] = ()) -> Halving | Rich:
        """The search for the try after which the canonicalizer gives an error, by hand."""
        words = [COMPILER, file, *FLAGS, "--mlir-disable-threading"]

        def fails(tries: int) -> bool:
            return self.output([*words, f"--mlir-debug-counter=apply-pattern-count={tries}"])[0] != 0

        try:
            if self.output([COMPILER, file, *FLAGS])[0] == 0:
                raise Diagnostic("The compiler gives no error here, so its exit status cannot tell good from bad.")
            tries = [stop for stop in read_log(self.output([*words, LOG])[1]) if stop.pattern]
            if fails(0):
                raise Diagnostic("The error comes before any pattern is tried.")
            return Halving(tries, fails, self._source(), guesses)
        except Diagnostic as error:
            return _cannot(error)

    def trace(self, file: str) -> RealTrace:
        if self.compiler:
            return RealTrace(_read(file), FLAGS, self.compiler)
        self._check_unchanged(file)
        return RealTrace.loads(_read(self.trace_path(file)))

    def trace_path(self, file: str) -> Path:
        return self.folder / f"{Path(file).stem}.trace.json"

    def output(self, words: list[str]) -> tuple[int, str]:
        """The exit status, and all that was printed."""
        if not words or words[0] not in (COMPILER, "irkit"):
            raise Diagnostic(f"A command here starts with `{COMPILER}` or `irkit`. For others, open a terminal.")
        if not self.compiler:
            return self._replay(words)
        start = IRKIT if words[0] == "irkit" else self.compiler.words
        rest = [self.compiler.name if word == COMPILER else word for word in words[1:]]
        done = processes.run([*start, *rest], "", TIMEOUT_S)
        if done.timed_out:
            raise Diagnostic(f"It was stopped after {TIMEOUT_S} s. For a longer run, open a terminal.")
        return done.status, done.stderr + done.stdout

    def _recorded(self, part: str) -> dict[str, str]:
        try:
            return dict(json.loads(_read(self.folder / COMMANDS))[part])
        except (ValueError, LookupError, TypeError):
            raise Diagnostic(f"{self.folder / COMMANDS} is damaged. `irkit reset 14` brings a new one.") from None

    def _source(self) -> str:
        return f"Live, on {self.compiler.label}." if self.compiler else f"Recorded on {self._recorded('by')['label']}."

    def _check_unchanged(self, file: str) -> None:
        if self._recorded("programs").get(file) != _read(file):
            raise Diagnostic(f"{file} is not a program that was recorded, so it needs a compiler. {GO_LIVE}")

    def _replay(self, words: list[str]) -> tuple[int, str]:
        files, outputs = [word for word in words if word.endswith(".mlir")], self._recorded("outputs")
        for file in files:
            self._check_unchanged(file)
        if (command := shlex.join(words)) not in outputs:
            near = [known for known in outputs if all(file in known for file in files) and "-threading" not in known]
            listed = ", ".join(f"`{known}`" for known in near)
            raise Diagnostic(f"That command was not recorded, so it needs a compiler. These were: {listed}.")
        return int(self._recorded("statuses")[command]), outputs[command]
