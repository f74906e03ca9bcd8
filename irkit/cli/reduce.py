"""`irkit reduce`: the smallest form of a program that still fails in the same way."""

import argparse
import os
import sys
from dataclasses import replace

from irkit.cli.compiler_options import add_compiler_options, choose_subject, require_passes, show_progress, stoppable
from irkit.cli.files import read_source, write_text
from irkit.ir import Diagnostic, Source
from irkit.judge.laws import Law
from irkit.real.compilers import TIMEOUT_S
from irkit.real.culprits import INPUTS
from irkit.real.shrink import Shrinker, count_ops
from irkit.real.subjects import Command, Specimen, Subject

INTERRUPTED = 130


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "irkit reduce FILE [--opt COMMAND] [--timeout N] [-o OUT] -- PASS_FLAGS"
    parser.add_argument("file", metavar="FILE", help="the program, or - for standard input")
    add_compiler_options(parser, "an mlir-opt on PATH, or else iree-opt", TIMEOUT_S)
    parser.add_argument("-o", dest="out", metavar="OUT", default="-", help="write the result to OUT")
    parser.epilog = (
        "Exit status: 0 reduced, 2 the program does not fail or bad input, 130 stopped with the best so far."
    )


def prepare(subject: Subject, source: Source) -> Shrinker:
    program = Specimen.of(subject.read(source))
    report = next(subject.check([program], INPUTS))
    if not report or not report.failure:
        why = f" It is undecided: {report.undecided}" if report and report.undecided else ""
        raise Diagnostic(f"{source.name} does not fail, so there is nothing to keep.{why}")
    if isinstance(subject, Command) and report.failure.law is Law.FINISHES:
        # Each smaller program that still hangs costs the whole time limit.
        subject = replace(subject, compiler=replace(subject.compiler, timeout=subject.compiler.timeout / 2))
    return Shrinker(subject, program, report.failure)


def run(args: argparse.Namespace) -> int:
    if args.out != "-" and (os.path.isdir(args.out) or not os.access(os.path.dirname(args.out) or ".", os.W_OK)):
        raise Diagnostic(f"cannot write to {args.out}")
    with stoppable():
        source = read_source(args.file)
        shrinker = prepare(require_passes(choose_subject(args.opt, args.rest, args.timeout)), source)
        start, status = count_ops(shrinker.best.module), 0
        try:
            print(f"Reducing {start} ops. Ctrl-C gives the best so far.", file=sys.stderr, flush=True)
            shrinker.hold_to_its_culprit()
            for _ in shrinker.steps():
                show_progress(f"{count_ops(shrinker.best.module)} of {start} ops are left")
        except KeyboardInterrupt:
            status = INTERRUPTED
    best, failure = shrinker.found
    left = f"{'Stopped at' if status else 'Reduced to'} {count_ops(best.module)} of {start} ops"
    print(f"{left}. {failure.summary}", file=sys.stderr)
    try:
        write_text(args.out, best.text)
    except OSError:
        write_text("-", best.text)  # The search may have taken long.
        raise
    return status
