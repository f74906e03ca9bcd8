"""The `irkit` command.

A subcommand is a module beside this one with `add_arguments(parser)` and `run(args) -> int`. Only the chosen one is
imported. One that calls `parser.set_defaults(rest=[])` finds in `args.rest` the words that it does not know and all
that follow `--`. Whatever it raises is shown as one line.
"""

import argparse
import importlib
import sys

from irkit.cli.files import run_command

COMMANDS = {
    "lab": "copy the lessons to a folder of your own and open them in JupyterLab",
    "reset": "bring a fresh copy of a lesson, and keep the old one beside it",
    "doctor": "try the kernel, graph layout, plots and widgets, and say how to fix what fails",
    "progress": "show which exercises have passed, for one learner or a class",
    "export": "write the course as static HTML",
    "check": "look for an input on which a rewritten program differs from the original",
    "blame": "name the pass and the pattern that break a law on a program",
    "reduce": "shrink a program that a pass breaks, and keep it failing in the same way",
    "hunt": "feed random programs to irkit-opt or mlir-opt, and shrink those that it breaks",
}
# These end with status 1 when they fail. For the rest 1 is an answer, such as "counterexample", so they fail with 2.
COURSE_COMMANDS = ("lab", "reset", "doctor", "progress", "export")


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    if parser.get_default("rest") is None:
        return parser.parse_args(words)
    end = words.index("--") if "--" in words else len(words)
    args, unknown = parser.parse_known_args(words[:end])
    args.rest = unknown + words[end + 1 :]
    return args


def dispatch(words: list[str]) -> int:
    top = argparse.ArgumentParser(prog="irkit", description="A course on how compilers fold casts.")
    top.add_argument("--version", action="store_true", help="show the version and exit")
    subcommands = top.add_subparsers(dest="command", metavar="COMMAND")
    parsers = {
        name: subcommands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        for name, summary in COMMANDS.items()
    }
    chosen = top.parse_args(words[:1])
    if chosen.version:
        from importlib.metadata import version

        print("irkit", version("irkit"))
        return 0
    if chosen.command is None:
        top.error(f"choose a command: {', '.join(COMMANDS)}")
    module = importlib.import_module(f"irkit.cli.{chosen.command}")
    module.add_arguments(parsers[chosen.command])
    status: int = module.run(parse(parsers[chosen.command], words[1:]))
    return status


def main(argv: list[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    return run_command("irkit", lambda: dispatch(words), failure=1 if words and words[0] in COURSE_COMMANDS else 2)
