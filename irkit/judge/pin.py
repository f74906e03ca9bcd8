"""Judging a regression test: it must fail with the bug and pass with the fix."""

import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, Protocol

from irkit.ir import DEFAULT_RULES, Diagnostic, Rules, Source, parse, print_ir
from irkit.passes import PipelineError, parse_pipeline, run_passes

RUN_LINE = "// RUN: irkit-opt %s FLAGS | filecheck %s"
TEST_NAME = "test.mlir"
TIMEOUT_S = 20


class HasRules(Protocol):
    @property
    def rules(self) -> Rules: ...


class Trial(NamedTuple):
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
    with_bug: Trial | None = None  # Both are None if the test could not be run.
    with_fix: Trial | None = None

    def __repr__(self) -> str:
        return self.message


class _Malformed(Exception):
    """The text is not a test that can be run. The message says what to change."""


def _flags(test: str) -> list[str]:
    lines = re.findall(r"^\s*//\s*RUN:(.*)", test, re.MULTILINE)
    if len(lines) != 1:
        raise _Malformed(f"The test needs exactly one line of the form `{RUN_LINE}`, and has {len(lines)}.")
    if not (found := re.fullmatch(r"\s*irkit-opt\s([^|]*)\|\s*(?:filecheck|FileCheck)\s+%s\s*", lines[0])):
        raise _Malformed(f"The RUN line must have the form `{RUN_LINE}`, where FLAGS are the passes to run.")
    try:
        flags = [word for word in shlex.split(found[1]) if word != "%s"]
        if any(flag.lstrip("-").startswith("bug") for flag in flags):
            raise _Malformed(
                "Leave `--bug` out of the RUN line: the judge runs the test both with the bug and without."
            )
        parse_pipeline(flags)
    except ValueError:
        raise _Malformed("A quotation in the RUN line is not closed.") from None
    except PipelineError as error:
        raise _Malformed(f"The flags in the RUN line can only be passes: {error.message}.") from None
    if loose := re.search(r"^\s*//\s*(CHECK[\w-]*+)(?!:)", test, re.MULTILINE):
        raise _Malformed(f"FileCheck would ignore a line: `{loose[1]}` needs a colon right after it.")
    if not re.search(r"^\s*//\s*CHECK[\w-]*:", test, re.MULTILINE):
        raise _Malformed("The test checks nothing yet. Add a line such as `// CHECK: text that the output must have`.")
    return flags


def _filecheck(test: str, output: str) -> subprocess.CompletedProcess[str]:
    """In a process of its own, since the package prints and exits, and a learner's pattern can take forever."""
    with TemporaryDirectory() as folder:
        Path(folder, TEST_NAME).write_text(test, encoding="utf-8", errors="replace")
        try:
            return subprocess.run(
                [sys.executable, "-m", "filecheck", TEST_NAME],
                cwd=folder,
                env=os.environ | {"PYTHONUTF8": "1"},
                input=output,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=TIMEOUT_S,
            )
        except subprocess.TimeoutExpired:
            raise _Malformed("FileCheck did not finish. Simplify the patterns inside `{{...}}`.") from None


def _trial(test: str, flags: list[str], rules: Rules) -> Trial:
    try:
        output = print_ir(run_passes(parse(Source(test, TEST_NAME), rules), flags, rules))
    except Diagnostic as error:
        return Trial(False, False, str(error))
    checked = _filecheck(test, output)
    complaint = (checked.stdout + checked.stderr).strip()
    if "Traceback (most recent call last)" in complaint:
        raise _Malformed(f"FileCheck cannot read one of the CHECK lines: {complaint.splitlines()[-1]}")
    return Trial(checked.returncode == 0, True, output, complaint)


def pin(bug: HasRules, test_text: str) -> Pinned:
    """Run a FileCheck test with the bug and with the fix. Its RUN line is read, and never given to a shell."""
    if not isinstance(test_text, str):
        return Pinned(False, "The test must be a string: a RUN line, CHECK lines and a program.")
    try:
        flags = _flags(test_text)
        with_bug, with_fix = (_trial(test_text, flags, rules) for rules in (bug.rules, DEFAULT_RULES))
    except _Malformed as error:
        return Pinned(False, str(error))
    if not with_fix.compiled:
        message = "Even the fixed compiler refuses this program, so mend the program first."
    elif not with_fix.passed and with_bug.passed:
        message = (
            "The test passes with the bug and fails with the fix. Its CHECK lines should describe the right output."
        )
    elif not with_fix.passed:
        message = "The test fails with the fix too: a CHECK line does not match what the fixed compiler prints."
        message += " They must match in order, and the compiler renames values."
    elif with_bug.passed and with_bug.output == with_fix.output:
        message = "The test passes with the bug too: this program, with these flags, does not set the bug off."
    elif with_bug.passed:
        message = "The test passes with the bug too. The two outputs differ, but no CHECK line looks at the difference."
    else:
        message = f"Pinned: with the bug the test {with_bug.outcome}, and with the fix it passes."
    return Pinned(with_fix.passed and not with_bug.passed, message, with_bug, with_fix)
