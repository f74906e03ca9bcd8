"""`irkit hunt`: random programs against a compiler's passes."""

import argparse
import os
import shlex
import shutil
import sys
from pathlib import Path
from time import monotonic

from irkit.cli.opt_flags import parse_flags
from irkit.ir import Diagnostic
from irkit.real.subjects import Command, Compiler, Irkit
from irkit.real.hunt import Hunt

PROGRESS_EVERY_S = 5
SHRINK_GRACE_S = 10  # A find in the last moment is still worth shrinking.
TIMEOUT_S = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "irkit hunt [--opt COMMAND] [--seconds N] [--seed N] -- PASS_FLAGS"
    parser.add_argument("--opt", metavar="COMMAND", default="irkit-opt", help="the compiler (default: irkit-opt)")
    parser.add_argument("--seconds", metavar="N", type=float, default=20, help="how long to search (default: 20)")
    parser.add_argument("--seed", metavar="N", type=int, default=0, help="which programs to try (default: 0)")
    parser.epilog = "Exit status: 0 nothing found, 1 a find, 2 a wrong command line."
    parser.set_defaults(rest=[])


def choose_compiler(command: str, flags: list[str]) -> Compiler:
    try:
        # A Windows path is full of backslashes, which are not escapes there.
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise Diagnostic(f"cannot read --opt {command!r}: {error}") from None
    if words and Path(words[0]).stem == "irkit-opt":
        parsed = parse_flags([*words[1:], *flags])
        if parsed.input != "-":
            raise Diagnostic(f"'{parsed.input}' is not a flag: a hunt writes its own programs")
        return Irkit(parsed.passes, parsed.rules)
    if not words or not shutil.which(words[0]):
        raise Diagnostic(f"cannot find the compiler {command!r}")
    # The first run may be slow, as it loads the compiler from the disk.
    started, done = monotonic(), Command(words, flags, 60).run("module {}\n", *flags)
    if done is None or done.returncode or "builtin.module" not in done.stdout:
        said = done.stderr.strip() or "it printed no module" if done else "it did not end"
        raise Diagnostic(f"`{shlex.join([*words, *flags])}` fails even on an empty module: {said}")
    return Command(words, flags, TIMEOUT_S + round(2 * (monotonic() - started)))


def tally(hunt: Hunt) -> str:
    counts = f"{hunt.passed} passed, {hunt.failed} failed, {hunt.undecided} undecided, {hunt.refused} refused as input"
    return f"{counts}; {len(hunt.finds)} distinct find{'s' * (len(hunt.finds) != 1)}"


def run(args: argparse.Namespace) -> int:
    try:
        if not args.seconds > 0:
            raise Diagnostic("--seconds must be more than 0")
        hunt = Hunt(choose_compiler(args.opt, args.rest), args.seed)
    except Diagnostic as error:
        print(f"irkit: {error}", file=sys.stderr)
        return 2
    started = reported = monotonic()
    while monotonic() < started + args.seconds:
        for find in hunt.round(lambda: monotonic() > started + args.seconds + SHRINK_GRACE_S):
            print(f"Find {len(hunt.finds)}, after {monotonic() - started:.1f} s. {find}\n", flush=True)
        if monotonic() > reported + PROGRESS_EVERY_S:
            reported = monotonic()
            print(f"{reported - started:.0f} s: {tally(hunt)}", file=sys.stderr)
    print(f"Seed {args.seed}, {monotonic() - started:.0f} s: {tally(hunt)}.")
    return int(bool(hunt.finds))
