"""`irkit check`: the laws, on one pair of programs."""

import argparse

from irkit.cli.files import read_source, write_text
from irkit.ir import Diagnostic, parse, parse_unverified
from irkit.judge.compare import check_pair

NO_DIFFERENCE, COUNTEREXAMPLE, UNDECIDED = 0, 1, 3  # Unreadable input raises, which ends the command with 2.
INPUTS = 256


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("before", metavar="BEFORE.mlir", help="the original program, or - for standard input")
    parser.add_argument("after", metavar="AFTER.mlir", help="the program after a rewrite, or - for standard input")
    parser.epilog = "Exit status: 0 no difference found, 1 a counterexample, 2 unreadable input, 3 undecided."


def run(args: argparse.Namespace) -> int:
    if args.before == args.after == "-":
        raise Diagnostic("only one of the two programs can come from standard input")
    before = parse(read_source(args.before), allow_unregistered=True)
    after = parse_unverified((source := read_source(args.after)), allow_unregistered=True)
    if not any(line.strip() and not line.lstrip().startswith("//") for line in source.lines):
        raise Diagnostic(f"{source.name} holds no program. Did the compiler fail?")
    report = check_pair(before, after, INPUTS)
    lines = [report, *(report.remarks if report.passed else ()), report.error or report.undefined]
    write_text("-", "".join(f"{line}\n" for line in lines if line))
    return COUNTEREXAMPLE if report.failure else UNDECIDED if report.undecided else NO_DIFFERENCE
