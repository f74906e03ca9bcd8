"""Judging a regression test: it must fail with the bug, pass with the fix, and notice what its lesson asks for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

from irkit.ir import Diagnostic, Rules
from irkit.judge.pin.filecheck import complaint
from irkit.judge.pin.lit import Command, read_commands
from irkit.judge.pin.regex import CheckError


class NearMiss(NamedTuple):
    """A compiler that is wrong without an error. A test that checks what its lesson asks for fails with it too."""

    rules: Rules  # Its output is printed even if it does not verify.
    advice: str  # Goes on from "The test sets the bug off. But".


class Pinnable(Protocol):
    @property
    def rules(self) -> Rules: ...

    @property
    def fixed(self) -> Rules: ...

    @property
    def near_misses(self) -> Sequence[NearMiss]: ...


class LitRun(NamedTuple):
    """The test, run with one compiler."""

    passed: bool
    compiled: bool
    output: str  # The IR that the compiler printed, or its error.
    complaint: str = ""  # What FileCheck said, if it failed.

    @property
    def outcome(self) -> str:
        return "passes" if self.passed else "fails a CHECK line" if self.compiled else "fails with a compiler error"


@dataclass(frozen=True, repr=False)
class Pinned:
    passed: bool
    message: str
    with_bug: LitRun | None = None  # Both are None if the test could not be run.
    with_fix: LitRun | None = None
    with_near_miss: LitRun | None = None  # If there is one that the test does not notice.

    def __repr__(self) -> str:
        return self.message


def _trial(test: str, commands: Sequence[Command], rules: Rules, *, verify: bool = True) -> LitRun:
    """Every RUN line must succeed."""
    outputs = []
    for command in commands:
        text = test
        for compiler in command.compilers:
            text, errors = compiler.run(text, rules, verify=verify)
            if errors:
                return LitRun(passed=False, compiled=False, output="\n".join(map(str, errors)))
        if command.checks and (said := complaint(command.checks, text, command.options)):
            return LitRun(passed=False, compiled=True, output=text.rstrip(), complaint=said)
        outputs.append(text.rstrip())
    return LitRun(passed=True, compiled=True, output="\n".join(dict.fromkeys(outputs)))


def _fault(with_bug: LitRun, with_fix: LitRun) -> str | None:
    if not with_fix.compiled:
        return "Even the fixed compiler refuses this program, so mend the program first."
    if not with_fix.passed and with_bug.passed:
        return "The test passes with the bug and fails with the fix. Its CHECK lines should describe the right output."
    if not with_fix.passed:
        return (
            "The test fails with the fix too: a CHECK line does not match what the fixed compiler prints. They must "
            "match in order, and the compiler renames values."
        )
    if with_bug.passed and with_bug.output == with_fix.output:
        return "The test passes with the bug too: this program, with these flags, does not set the bug off."
    if with_bug.passed:
        return "The test passes with the bug too. The two outputs differ, but no CHECK line looks at the difference."
    return None


def _judge(bug: Pinnable, test: str) -> Pinned:
    commands = read_commands(test)
    expects_errors = any("verify-diagnostics" in run.switches for command in commands for run in command.compilers)
    if not expects_errors and not any(command.checks for command in commands):
        return Pinned(False, "The test checks nothing yet. End the RUN line with `| filecheck %s`.")
    with_bug, with_fix = (_trial(test, commands, rules) for rules in (bug.rules, bug.fixed))
    if fault := _fault(with_bug, with_fix):
        return Pinned(False, fault, with_bug, with_fix)
    for miss in bug.near_misses:
        if (trial := _trial(test, commands, miss.rules, verify=False)).passed:
            return Pinned(False, f"The test sets the bug off. But {miss.advice}", with_bug, with_fix, trial)
    message = f"Pinned: with the bug the test {with_bug.outcome}, and with the fix it passes."
    return Pinned(True, message, with_bug, with_fix)


def pin(bug: Pinnable, test_text: str) -> Pinned:
    """Run a FileCheck test with the bug, with the fix, and with each of the bug's near misses."""
    if not isinstance(test_text, str):
        return Pinned(False, "The test must be a string: a RUN line, CHECK lines and a program.")
    try:
        pinned = _judge(bug, test_text.removeprefix("\N{BYTE ORDER MARK}"))
    except (CheckError, Diagnostic) as error:
        pinned = Pinned(False, str(error))
    loose = re.search(r"^\s*//\s*(CHECK[\w-]*+(?:\{LITERAL\})?+)(?!:)", test_text, re.MULTILINE)
    if loose and not pinned.passed:
        ignored = f"FileCheck ignores a line: `{loose[1]}` needs a colon right after it."
        return replace(pinned, message=f"{ignored} {pinned.message}")
    return pinned
