"""The `RUN:` lines of a test, as LLVM's lit reads them. They are run in this process, and never given to a shell."""

import re
import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple

from irkit.ir import Diagnostic, Rules, Source, parse, print_ir
from irkit.judge.expectations import MARKER, compile_pieces
from irkit.judge.pin.filecheck import Check, Options, read_checks
from irkit.judge.pin.regex import CheckError
from irkit.passes import PipelineError, Trace, parse_pipeline, run_passes

RUN_LINE = "// RUN: irkit-opt %s FLAGS | filecheck %s"
TEST_NAME = "test.mlir"
COMPILER = re.compile(r"irkit-opt|mlir-opt(-\d+)?|iree-opt")
CHECKER = re.compile(r"filecheck|FileCheck(-\d+)?")
SWITCHES = {"split-input-file", "verify-diagnostics", "allow-unregistered-dialect", "mlir-print-op-generic"}
NO_EFFECT = {"mlir-disable-threading", "mlir-print-local-scope", "verify-each", "verify-roundtrip"}


class Compile(NamedTuple):
    """One run of the compiler."""

    passes: list[str]
    switches: set[str]

    def run(self, text: str, rules: Rules, *, verify: bool) -> tuple[str, list[Diagnostic]]:
        """What it prints, and its errors. Without `verify`, it prints whatever the passes leave."""

        def compile(piece: Source) -> str:
            module = parse(piece, rules, allow_unregistered="allow-unregistered-dialect" in self.switches)
            after = run_passes(module, self.passes, rules) if verify else Trace(module, self.passes, rules).after
            return print_ir(after, generic="mlir-print-op-generic" in self.switches) + "\n"

        outputs, errors = zip(*compile_pieces(Source(text, TEST_NAME), self.switches, compile), strict=True)
        return f"{MARKER}\n".join(outputs), [error for found in errors for error in found]


class Command(NamedTuple):
    """One `RUN:` line: compilers that feed one another, and then FileCheck."""

    compilers: list[Compile]
    options: Options
    checks: list[Check]  # None at all if the line has no FileCheck.


def read_commands(test: str) -> list[Command]:
    """Raises `CheckError`, which says what to change, if the test cannot be run."""
    lines = "\n".join(found.strip() for found in re.findall(r"\bRUN:(.*)", test))
    if not lines:
        raise CheckError(f"The test needs a line of the form `{RUN_LINE}`, where FLAGS are the passes to run.")
    if lines.endswith("\\"):
        raise CheckError("The last RUN line ends in a backslash, so another RUN line must go on with it.")
    return [_command(line, test) for line in lines.replace("\\\n", " ").split("\n")]


def _command(line: str, test: str) -> Command:
    lexer = shlex.shlex(line.replace("2>&1", ""), posix=True, punctuation_chars="|&;")
    lexer.whitespace_split, lexer.commenters = True, ""
    programs: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word == "|":
                programs.append([])
            else:
                programs[-1].append(word)
    except ValueError:
        raise CheckError("A quotation in a RUN line is not closed.") from None
    checker = programs.pop() if programs[-1] and CHECKER.fullmatch(programs[-1][0]) else None
    are_compilers = all(words and COMPILER.fullmatch(words[0]) for words in programs)
    readers = [number for number, words in enumerate(programs) if "%s" in words or "<%s" in words]
    needs_a_shell = any(word in (";", "&", "&&", "||") for words in (*programs, checker or []) for word in words)
    if not are_compilers or readers != [0] or needs_a_shell or (checker and checker.count("%s") != 1):
        raise CheckError(f"A RUN line must have the form `{RUN_LINE}`, where FLAGS are the passes to run.")
    compilers = [_compile(words[1:]) for words in programs]
    if checker is None:
        return Command(compilers, Options(), [])
    options = _options(checker[1:])
    return Command(compilers, options, read_checks(test, options))


def _flags(words: list[str], valued: set[str]) -> Iterator[tuple[str, str]]:
    """Each flag's name and value. One dash is as good as two, and a flag in `valued` needs no `=`."""
    rest = iter(word for word in words if word not in ("%s", "<%s", "<", "-"))
    for word in rest:
        if not word.startswith("-"):
            raise CheckError(f"In a RUN line, `{word}` is no flag: a flag starts with a dash.")
        name, has_value, value = word.lstrip("-").partition("=")
        yield name, next(rest, "") if name in valued and not has_value else value


def _compile(words: list[str]) -> Compile:
    passes, switches = [], set()
    for name, value in _flags(words, valued={"pass-pipeline", "bug", "o"}):
        if name == "bug":
            raise CheckError("Leave `--bug` out of the RUN line: the judge runs the test with the bug and without.")
        if name in SWITCHES and value in ("", "true", "1"):
            switches.add(name)
        elif name not in NO_EFFECT or value not in ("", "true", "1"):
            passes.append(f"--{name}={value}")
    try:
        parse_pipeline(passes)
    except PipelineError as error:
        others = ", ".join(f"`--{name}`" for name in sorted(SWITCHES))
        raise CheckError(f"The compiler's flags can only be passes, or {others}: {error.message}.") from None
    return Compile(passes, switches)


def _options(words: list[str]) -> Options:
    given: dict[str, Any] = {"check_prefixes": [], "implicit_check_not": [], "definitions": []}
    for name, value in _flags(words, valued={"check-prefix", "check-prefixes", "implicit-check-not", "dump-input"}):
        field = name.replace("-", "_")
        if name in ("check-prefix", "check-prefixes"):
            given["check_prefixes"] += value.split(",")
        elif name == "implicit-check-not" and value:
            given[field].append(value)
        elif name.startswith("D") and value:
            given["definitions"].append(f"{name[1:]}={value}")
        elif Options._field_defaults.get(field) is False and "_" not in name:
            given[field] = value not in ("false", "0")
        elif not name.startswith("dump-input") and name not in ("v", "vv"):
            raise CheckError(f"irkit's FileCheck does not have the flag `--{name}`.")
    return Options(**given)
