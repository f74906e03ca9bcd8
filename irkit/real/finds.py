"""A find, and its folder: the reduced program, a lit test, a draft report, and the facts as JSON."""

import json
import re
import shlex
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import count
from pathlib import Path

from irkit.ir import Diagnostic, ModuleOp, parse_unverified
from irkit.judge.laws import Failure, Law
from irkit.real.culprits import INPUTS, Culprit
from irkit.real.shrink import symptom
from irkit.real.subjects import Specimen, Subject
from irkit.real.timeline import Kind
from irkit.support.whole_files import write_whole

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Find:
    program: str
    culprit: Culprit
    compiler: str
    flags: list[str]

    @property
    def failure(self) -> Failure:
        return self.culprit.failure

    @cached_property
    def module(self) -> ModuleOp:
        return parse_unverified(self.program, allow_unregistered=True)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "module"}

    @property
    def cause(self) -> tuple[str, object]:
        """A whole pass has room for many faults, so there the symptom tells them apart."""
        return self.culprit.cause, symptom(self.failure) if self.culprit.kind == Kind.PASS else None

    def __str__(self) -> str:
        return f"To blame: {self.culprit.cause}. {replace(self.failure, program=self.program)}"

    def recheck(self, other: Subject) -> str:
        """What another build makes of it."""
        program = Specimen(self.module, self.program)
        if self.failure.law is Law.ALGEBRA:
            return "gone" if other.accepts([program])[0] else "still refused"
        if (report := next(other.check([program], INPUTS))) is None:
            return "cannot tell: it refuses the program"
        if report.failure:
            return "still there" if symptom(report.failure) == symptom(self.failure) else "fails in another way"
        return f"cannot tell: {report.undecided}" if report.undecided else "gone"


def _check_lines(output: str) -> list[str]:
    """FileCheck lines for this output, with a variable for each value."""
    seen = set()

    def capture(value: re.Match[str]) -> str:
        name = "V_" + re.sub(r"\W", "_", value[1]).upper()
        is_new = name not in seen
        seen.add(name)
        return f"%[[{name}:[-a-zA-Z0-9_]+]]" if is_new else f"%[[{name}]]"

    lines = [line.strip() for line in output.splitlines() if line.strip()]
    escaped = (re.sub(r"\[\[+|\{\{+", lambda run: "{{" + re.escape(run[0]) + "}}", line) for line in lines)
    return ["// CHECK: " + re.sub(r"%([-\w]+)", capture, line) for line in escaped]


def lit_test(find: Find, subject: Subject) -> str:
    """It fails on the faulty compiler. For a wrong result it expects what comes out without the culprit."""
    tool = "irkit-opt" if find.compiler.startswith("irkit-opt") else "mlir-opt"
    run = f"// RUN: {tool} %s " + shlex.join(find.flags).replace("%", "%%")
    lines = [f"{run} | FileCheck %s", "", "// CHECK: func.func"]
    if find.failure.law in (Law.SAME, Law.FORGETS_NOTHING):
        lines = [f"{run} --mlir-print-op-generic | irkit check %s -"]
        if (cured := subject.without(find.culprit)) and find.recheck(cured) == "gone":
            lines = [f"{run}{' --mlir-print-local-scope' if tool == 'mlir-opt' else ''} | FileCheck %s", ""]
            lines += _check_lines(cured.output(find.program))
    return "\n".join([*lines, find.program])


def draft_report(find: Find, subject: Subject) -> str:
    def quoted(text: str, language: str = "") -> str:
        fence = "`" * max(3, *(len(run) + 1 for run in ["", *re.findall("`+", text)]))
        return f"{fence}{language}\n{text.rstrip()}\n{fence}"

    law = find.failure.law
    headline = {Law.FINISHES: "does not finish", Law.VERIFIES: "makes invalid IR", Law.SAME: "changes a result"}
    parts = [
        f"# [mlir] `{find.culprit.cause}` {headline.get(law, 'breaks a law') if law else ''}",
        f"A draft by `irkit hunt`, on {find.compiler}. Before you send it, check that the program is defined, try "
        "the newest build, and search for an earlier report.",
        "## To reproduce",
        quoted(subject.command("program.mlir"), "sh"),
        quoted(find.program, "mlir"),
        "## What goes wrong",
        quoted(repr(find.culprit)),
    ]
    return "\n\n".join(parts) + "\n"


def save(find: Find, subject: Subject, out: Path) -> Path:
    """In a new folder. `find.json` comes last, so a folder that has it is whole."""
    failure = {"law": find.failure.law and find.failure.law.name, "message": find.failure.message}
    facts = {"format_version": FORMAT_VERSION, "compiler": find.compiler, "flags": find.flags}
    facts["culprit"] = asdict(replace(find.culprit, failure=Failure(None, ""))) | {"failure": failure}
    files = {
        "program.mlir": find.program,
        "test.mlir": lit_test(find, subject),
        "report.md": draft_report(find, subject),
        "find.json": json.dumps(facts, indent=1) + "\n",
    }
    name = "-".join(re.findall(r"[A-Za-z0-9]+", find.culprit.cause))[:60]
    for number in count(1 + len(list(out.glob("*/find.json")))):
        with suppress(FileExistsError):
            (folder := out / f"{number:02}-{name}").mkdir()
            break
    for file, text in files.items():
        write_whole(folder / file, text)
    return folder


def load(folder: Path) -> Find:
    try:
        facts = json.loads((folder / "find.json").read_bytes())
        if facts["format_version"] != FORMAT_VERSION:
            raise ValueError(f"its format version is {facts['format_version']!r}")
        said = facts["culprit"].pop("failure")
        failure = Failure(Law[said["law"]], str(said["message"]))
        culprit = Culprit(**{name: str(text) for name, text in facts["culprit"].items()}, failure=failure)
        program = (folder / "program.mlir").read_text(encoding="utf-8-sig")
        return Find(program, culprit, str(facts["compiler"]), list(map(str, facts["flags"])))
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise Diagnostic(f"cannot read the find in {folder}: {error!r}") from None
