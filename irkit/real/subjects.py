"""The compilers that a hunt can test: irkit itself, in this process, or any command that behaves like `mlir-opt`."""

import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from irkit.ir import Diagnostic, Rules, parse
from irkit.judge.compare import Report, check_pair, check_passes
from irkit.judge.laws import Failure, Law

INPUTS_PER_PROGRAM = 4


class Compiler(Protocol):
    def accepts(self, programs: Sequence[str]) -> list[bool]:
        """Does each program verify, before any pass has run?"""

    def check(self, programs: Sequence[str]) -> Iterator[Report]:
        """A report on each program, which the compiler accepts."""


@dataclass
class Irkit:
    flags: Sequence[str]
    rules: Rules

    def accepts(self, programs: Sequence[str]) -> list[bool]:
        def verifies(program: str) -> bool:
            try:
                parse(program, self.rules)
            except Diagnostic:
                return False
            return True

        return list(map(verifies, programs))

    def check(self, programs: Sequence[str]) -> Iterator[Report]:
        return (check_passes(program, self.flags, self.rules, INPUTS_PER_PROGRAM) for program in programs)


@dataclass
class Command:
    words: Sequence[str]
    flags: Sequence[str]
    timeout: float  # In seconds, for one run. A pass that takes longer on a few lines is taken never to end.
    refusals: dict[str, bool] = field(default_factory=dict)

    def run(self, text: str, *flags: str) -> subprocess.CompletedProcess[str] | None:
        """None if it did not end. Generic form is the one syntax that all versions share, unknown ops included."""
        command = [*self.words, *flags, "--mlir-print-op-generic"]
        try:
            return subprocess.run(
                command, input=text, capture_output=True, encoding="utf-8", errors="replace", timeout=self.timeout
            )
        except subprocess.TimeoutExpired:
            return None

    def _outputs(self, programs: Sequence[str], *flags: str) -> dict[int, str]:
        """One run for many programs. Each module is named, since one that fails prints nothing."""
        named = (program.replace("module", f"module @piece{n}", 1) for n, program in enumerate(programs))
        done = self.run("// -----\n".join(named), *flags, "--split-input-file")
        pieces = re.findall(r".*?^\}\)[^\n]*\n", done.stdout if done else "", re.DOTALL | re.MULTILINE)
        return {int(name[1]): piece for piece in pieces if (name := re.search(r'"piece(\d+)"', piece))}

    def accepts(self, programs: Sequence[str]) -> list[bool]:
        outputs = self._outputs(programs)
        return [number in outputs for number in range(len(programs))]

    def check(self, programs: Sequence[str]) -> Iterator[Report]:
        outputs = self._outputs(programs, *self.flags)
        for number, program in enumerate(programs):
            yield _compare(program, outputs[number]) if number in outputs else self._check_alone(program)

    def _check_alone(self, program: str) -> Report:
        if (done := self.run(program, *self.flags)) is None:
            return Report(failure=Failure(Law.FINISHES, f"The compiler was still running after {self.timeout:g} s."))
        if done.returncode == 0:
            return _compare(program, done.stdout)
        if done.returncode != 1 or not (error := _first_error(done.stderr)):
            said = "".join(re.findall(r"(?:Assertion|LLVM ERROR|UNREACHABLE).*", done.stderr)[:1])
            return Report(failure=Failure(Law.FINISHES, f"The compiler crashed, with status {done.returncode}. {said}"))
        # An error that remains with the verifier off is the pass's own refusal, which breaks no law.
        if error not in self.refusals:
            unverified = self.run(program, *self.flags, "--verify-each=false")
            self.refusals[error] = bool(unverified and _first_error(unverified.stderr) == error)
        if self.refusals[error]:
            return Report(undecided=error)
        return Report(failure=Failure(Law.VERIFIES, f"The verifier refuses the result: {error}"))


def _first_error(stderr: str) -> str:
    return "".join(re.findall(r"error: (.*)", stderr)[:1])


def _compare(program: str, output: str) -> Report:
    try:
        after = parse(output, allow_unregistered=True)
    except Diagnostic as error:  # The compiler's own verifier passed it, and that one has the last word.
        return Report(undecided=f"irkit cannot read the output: {error.message}")
    return check_pair(parse(program), after, INPUTS_PER_PROGRAM)
