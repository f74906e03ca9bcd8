"""What is put to the test: some passes, in irkit itself or in a real compiler."""

import re
import shlex
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import NamedTuple, Protocol, Self

from irkit.ir import Diagnostic, ModuleOp, ParseError, Rules, Source, parse, parse_unverified, print_ir, verifies
from irkit.judge import expectations
from irkit.judge.compare import Report, check_passes
from irkit.judge.geometry import Known
from irkit.passes import run_passes
from irkit.real.blame import blame, without_pattern
from irkit.real.compilers import GENERIC, Compiler, quote, reading_flags
from irkit.real.culprits import Blame, Culprit, spell
from irkit.real.log import CANONICALIZER
from irkit.real.states import NO_SOURCE, State, Trouble, check_state
from irkit.real.steps import blame_own
from irkit.real.timeline import Progress
from irkit.real.witness import agrees_on

MARKER = expectations.MARKER + "\n"
ERROR = re.compile(r"<stdin>:(\d{1,9}).*?error: (.*)")


class Specimen(NamedTuple):
    module: ModuleOp
    text: str
    witness: Sequence[Known] | None = None  # If given, agreeing on this one input is enough.

    @classmethod
    def of(cls, module: ModuleOp) -> Self:
        return cls(module, spell(module))


def _passes_at_a_glance(program: Specimen, output: Callable[[], ModuleOp]) -> bool:
    try:
        return program.witness is not None and agrees_on(program.witness, program.module, output())
    except Diagnostic:
        return False


class Subject(Protocol):
    @property
    def label(self) -> str: ...

    @property
    def flags(self) -> Sequence[str]: ...

    def command(self, file: str) -> str:
        """A line for a shell, which runs the passes."""

    def read(self, source: Source) -> ModuleOp:
        """A user's program. Raises a `Diagnostic` unless the compiler accepts it."""

    def accepts(self, programs: Sequence[Specimen]) -> list[bool]:
        """Does each verify, before any pass has run?"""

    def check(self, programs: Sequence[Specimen], inputs: int) -> Iterator[Report | None]:
        """A report on each program, or None if the compiler refuses it before any pass has run."""

    def output(self, text: str) -> str:
        """What the passes make of it, as the compiler prints it."""

    def blame(self, source: Source, progress: Progress | None = None) -> Blame: ...

    def without(self, culprit: Culprit) -> "Subject | None":
        """The same with the culprit out of the way, if it can be put there."""


@dataclass(frozen=True)
class Irkit:
    flags: Sequence[str]
    rules: Rules
    bug_flags: Sequence[str] = ()  # Those that chose the rules.

    @property
    def label(self) -> str:
        return shlex.join(["irkit-opt", *self.bug_flags])

    def command(self, file: str) -> str:
        return f"{self.label} {shlex.join([file, *self.flags])}"

    def read(self, source: Source) -> ModuleOp:
        return parse(source, self.rules, allow_unregistered=True)

    def accepts(self, programs: Sequence[Specimen]) -> list[bool]:
        return [verifies(program.module, self.rules) for program in programs]

    def check(self, programs: Sequence[Specimen], inputs: int) -> Iterator[Report | None]:
        for program in programs:
            if not verifies(program.module, self.rules):
                yield None
            elif _passes_at_a_glance(program, partial(run_passes, program.module, self.flags, self.rules)):
                yield Report()
            else:
                yield check_passes(program.module, self.flags, self.rules, inputs)

    def output(self, text: str) -> str:
        return print_ir(run_passes(self.read(Source(text)), self.flags, self.rules))

    def blame(self, source: Source, progress: Progress | None = None) -> Blame:
        return blame_own(source, self.flags, self.rules)

    def without(self, culprit: Culprit) -> Subject | None:
        return Irkit(self.flags, Rules()) if self.bug_flags else None


@dataclass(frozen=True)
class Command:
    compiler: Compiler
    flags: Sequence[str]

    @property
    def label(self) -> str:
        return self.compiler.label

    def command(self, file: str) -> str:
        return self.compiler.command(file, self.flags)

    def read(self, source: Source) -> ModuleOp:
        state = self.compiler.read(source, reading_flags(self.flags))
        try:
            return parse_unverified(source, allow_unregistered=True)
        except ParseError:  # It has an op in a syntax that only the compiler knows.
            return state.read(source)

    def accepts(self, programs: Sequence[Specimen]) -> list[bool]:
        return [
            not state.trouble
            for state in self._batch([program.text for program in programs], reading_flags(self.flags))
        ]

    def check(self, programs: Sequence[Specimen], inputs: int) -> Iterator[Report | None]:
        for program, state in zip(programs, self._compile(programs), strict=True):
            if state is None:
                yield None
            elif not state.trouble and _passes_at_a_glance(program, partial(state.read, NO_SOURCE)):
                yield Report()
            else:
                yield check_state(program.module, state, inputs)

    def _compile(self, programs: Sequence[Specimen]) -> list[State | None]:
        """Three runs at most, however many programs fail, unless one stops the compiler."""
        texts = [program.text for program in programs]
        states: list[State | None] = [*self._batch(texts, self.flags)]
        failed = [n for n, state in enumerate(states) if state and state.trouble]
        for n, is_accepted in zip(failed, self.accepts([programs[n] for n in failed]), strict=True):
            states[n] = states[n] if is_accepted else None
        errors = {n: state for n, state in enumerate(states) if state and state.trouble is Trouble.REFUSED}
        unverified = self._batch([texts[n] for n in errors], [*self.flags, "--verify-each=false"])
        for (n, state), other in zip(errors.items(), unverified, strict=True):
            states[n] = state.given(unverified=other)
        return states

    def _batch(self, texts: Sequence[str], flags: Sequence[str]) -> list[State]:
        if len(texts) < 2:
            return [self.compiler.compile_once(text, flags) for text in texts]
        run = self.compiler.run(MARKER.join(texts), [*flags, GENERIC, "--split-input-file", "--mlir-disable-threading"])
        outputs = run.stdout.split(MARKER)
        if run.status not in (0, 1) or len(outputs) != len(texts):  # One of them has stopped the compiler.
            half = len(texts) // 2
            return self._batch(texts[:half], flags) + self._batch(texts[half:], flags)
        markers = list(accumulate(text.count("\n") + 1 for text in texts))  # The line of the one after each text.
        errors = {bisect_right(markers, int(line)): quote(said) for line, said in reversed(ERROR.findall(run.stderr))}

        def state(number: int) -> State:
            if '"builtin.module"' in outputs[number]:
                return State(outputs[number])
            if number in errors:
                return State("", Trouble.REFUSED, errors[number])
            return self.compiler.compile_once(texts[number], flags)

        return list(map(state, range(len(texts))))

    def output(self, text: str) -> str:
        run = self.compiler.run(text, [*self.flags, "--mlir-print-local-scope"])
        if run.status:
            raise Diagnostic(quote(run.stderr))
        return run.stdout

    def blame(self, source: Source, progress: Progress | None = None) -> Blame:
        return blame(source, self.flags, self.compiler, progress)

    def without(self, culprit: Culprit) -> Subject | None:
        if culprit.rule and culprit.pass_name in CANONICALIZER:
            flags = without_pattern(self.flags, culprit.rule)
            return replace(self, flags=flags) if flags != list(self.flags) else None
        return None
