"""`irkit blame`: the first pass and pattern that break a law."""

import argparse

from irkit.cli.compiler_options import add_compiler_options, choose_subject, require_passes, show_progress, stoppable
from irkit.cli.files import read_source, write_text
from irkit.ir import Diagnostic
from irkit.real.compilers import TIMEOUT_S

NO_CULPRIT, CULPRIT, BAD_INPUT, UNDECIDED = range(4)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "irkit blame FILE [--opt COMMAND] [--timeout N] -- PASS_FLAGS"
    parser.add_argument("file", metavar="FILE", help="the program, or - for standard input")
    add_compiler_options(parser, "an mlir-opt on PATH, or else iree-opt", TIMEOUT_S)
    parser.epilog = "Exit status: 0 no culprit, 1 a culprit, 2 bad input or no compiler, 3 undecided."


def run(args: argparse.Namespace) -> int:
    with stoppable():
        source = read_source(args.file)
        if not source.text.strip():
            raise Diagnostic(f"{source.name} is empty")
        subject = require_passes(choose_subject(args.opt, args.rest, args.timeout))
        verdict = subject.blame(source, lambda done, text: show_progress(text))
    write_text("-", f"{verdict}\n")
    return CULPRIT if verdict.culprit else UNDECIDED if verdict.undecided else NO_CULPRIT
