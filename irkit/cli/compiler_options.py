"""What `irkit blame`, `reduce` and `hunt` share: choosing the compiler, showing progress, and being stopped."""

import argparse
import shutil
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from irkit.cli.opt_flags import parse_flags
from irkit.ir import Diagnostic
from irkit.real.compilers import choose_compiler, split_command
from irkit.real.subjects import Command, Irkit, Subject

A_DAY_S = 24 * 60 * 60


def add_compiler_options(parser: argparse.ArgumentParser, default: str, timeout: float) -> None:
    parser.add_argument("--opt", metavar="COMMAND", help=f"the compiler (default: {default})")
    limit = f"seconds after which a run counts as a hang (default: {timeout:g})"
    parser.add_argument("--timeout", metavar="N", type=float, default=timeout, help=limit)
    parser.set_defaults(rest=[])


def choose_subject(command: str | None, flags: Sequence[str], timeout: float) -> Subject:
    """`irkit-opt` runs in this process. Only it has `--bug`, so that flag alone chooses it."""
    if not timeout > 0:
        raise Diagnostic("--timeout must be more than 0")
    if command is None and any(flag.lstrip("-").partition("=")[0] == "bug" for flag in flags):
        command = "irkit-opt"
    name, *words = split_command(command or "") or [""]
    if Path(name).stem == "irkit-opt":
        parsed = parse_flags([*words, *flags])
        if parsed.input != "-":
            raise Diagnostic(f"'{parsed.input}' is not a flag, and only pass flags go after --")
        return Irkit(parsed.passes, parsed.rules, [word for word in (*words, *flags) if word not in parsed.passes])
    compiler = choose_compiler(command, min(timeout, A_DAY_S))
    compiler.check(flags)
    if command is None:
        print(f"Using {compiler.label}.", file=sys.stderr)
    return Command(compiler, flags)


def require_passes(subject: Subject) -> Subject:
    """With none, "no fault" would be no news. irkit's own verifier can have a bug, and a command can name passes."""
    if isinstance(subject, Command) and not subject.flags and len(subject.compiler.words) == 1:
        raise Diagnostic("name the passes after --, as in `-- --canonicalize`")
    return subject


def show_progress(text: str) -> None:
    """One line that is written over, and only on a terminal."""
    if sys.stderr.isatty():
        print(f"\r\x1b[K{text[: shutil.get_terminal_size().columns - 1]}", end="", file=sys.stderr, flush=True)


@contextmanager
def stoppable() -> Iterator[None]:
    """A `kill` unwinds as Ctrl-C does, so that the compiler is stopped too."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
        show_progress("")
