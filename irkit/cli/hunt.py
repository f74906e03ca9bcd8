"""`irkit hunt`: random programs against a compiler's passes."""

import argparse
import sys
from collections.abc import Generator
from contextlib import closing
from itertools import count, takewhile
from pathlib import Path
from time import time

from irkit.cli.compiler_options import add_compiler_options, choose_subject, stoppable
from irkit.cli.files import read_source
from irkit.ir import Diagnostic, verifies
from irkit.judge.expectations import pieces
from irkit.real import finds
from irkit.real.finds import Find
from irkit.real.hunt import Hunter, run_round
from irkit.real.mutate import has_a_body
from irkit.real.processes import in_parallel
from irkit.real.subjects import Specimen, Subject
from irkit.support.words import plural

NOTHING_FOUND, FOUND, BAD_INPUT, NOTHING_TESTED = range(4)
PROGRESS_EVERY_S = 5
TIMEOUT_S = 5
MAX_JOBS = 60


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "irkit hunt [--opt COMMAND] [OPTIONS] -- PASS_FLAGS\n       irkit hunt --out DIR --recheck COMMAND"
    add_compiler_options(parser, "irkit-opt", TIMEOUT_S)
    parser.add_argument("--seconds", metavar="N", type=float, default=20, help="how long to search (default: 20)")
    parser.add_argument("--seed", metavar="N", type=int, default=0, help="which programs to try (default: 0)")
    parser.add_argument("--jobs", metavar="N", type=int, default=1, help="how many processes search (default: 1)")
    parser.add_argument("--mutate", metavar="DIR", type=Path, help="try variants of the .mlir files in DIR")
    parser.add_argument("--out", metavar="DIR", type=Path, help="write each find to a folder in DIR, as it comes")
    parser.add_argument("--recheck", metavar="COMMAND", help="say which finds this other compiler has too")
    parser.epilog = "Exit status: 0 nothing found, 1 a find, 2 bad input or no compiler, 3 no program could be tested."


def read_corpus(folder: Path, subject: Subject) -> list[str]:
    """What cannot be read is named and left out: a folder of tests has programs that are invalid on purpose."""
    texts = []
    for path in sorted(path for path in folder.rglob("*.mlir") if path.is_file()):
        try:
            sources = list(pieces(read_source(str(path))))
        except Diagnostic as error:
            print(f"Left out {path}: {error.message}", file=sys.stderr)
            continue
        for source in sources:
            try:
                module = subject.read(source)
                texts += [Specimen.of(module).text] if has_a_body(module) and verifies(module) else []
            except Diagnostic as error:
                print(f"Left out {error.location or path}: {error.message}", file=sys.stderr)
    if not texts:
        raise Diagnostic(f"{folder} has no .mlir file with a function that {subject.label} accepts")
    return texts


def search(hunt: Hunter, jobs: int) -> Generator[Find | None, None, None]:
    """Each new find, and None after each round."""
    numbers = takewhile(lambda number: number == 0 or time() < hunt.deadline, count())
    if jobs == 1:
        for number in numbers:
            yield from hunt.round(number)
            yield None
        return
    for found, tally in in_parallel(run_round, ((hunt.snapshot(), number) for number in numbers), jobs):
        hunt.tally.add(tally)
        for find in found:
            yield from hunt.keep(find)
        yield None


def summary(hunt: Hunter) -> str:
    return f"{hunt.tally}; {plural(len(hunt.finds), 'distinct find')}"


def go_hunting(args: argparse.Namespace, saved: list[Find]) -> Hunter:
    subject = choose_subject(args.opt or "irkit-opt", args.rest, args.timeout)
    if args.recheck:
        choose_subject(args.recheck, subject.flags, args.timeout)  # Better to be refused now than in the morning.
    corpus = read_corpus(args.mutate, subject) if args.mutate else []
    if args.out:
        args.out.mkdir(parents=True, exist_ok=True)
    known = [find for find in saved if (find.compiler, find.flags) == (subject.label, list(subject.flags))]
    started = reported = time()
    hunt = Hunter(subject, args.seed, corpus, started + args.seconds, finds=known)
    try:
        with closing(search(hunt, args.jobs)) as events:
            for find in events:
                if find:
                    print(f"Find {len(hunt.finds)}, after {time() - started:.1f} s. {find}\n", flush=True)
                    if args.out:
                        print(f"Written to {finds.save(find, subject, args.out)}\n", flush=True)
                elif time() > reported + PROGRESS_EVERY_S:
                    reported = time()
                    print(f"{reported - started:.0f} s: {summary(hunt)}", file=sys.stderr)
    finally:
        print(f"Seed {args.seed}, {time() - started:.0f} s: {summary(hunt)}.")
        for reason, times in hunt.tally.reasons.most_common(3):
            print(f"Undecided {plural(times, 'time')}: {reason}")
        for slip in list(hunt.tally.slips)[:3]:
            print(f"irkit: this is a fault in irkit, and the hunt went on: {slip}", file=sys.stderr)
    return hunt


def recheck(found: list[Find], command: str, timeout: float) -> bool:
    """Does that compiler have any of them?"""
    answers = []
    for find in found:
        try:
            answers.append(find.recheck(choose_subject(command, find.flags, timeout)))
        except Diagnostic as error:
            answers.append(f"cannot tell: {error.message}")
        print(f"{find.culprit.cause}, in {command}: {answers[-1]}")
    return any(answer.startswith(("still", "fails")) for answer in answers)


def run(args: argparse.Namespace) -> int:
    if not args.seconds > 0:
        raise Diagnostic("--seconds must be more than 0")
    if not 1 <= args.jobs <= MAX_JOBS:
        raise Diagnostic(f"--jobs must be from 1 to {MAX_JOBS}")
    saved = [finds.load(path.parent) for path in sorted(args.out.glob("*/find.json"))] if args.out else []
    with stoppable():
        if args.recheck and args.out and not args.rest:
            if not saved:
                raise Diagnostic(f"{args.out} has no finds to check again")
            choose_subject(args.recheck, [], args.timeout)  # Is there such a compiler at all?
            return FOUND if recheck(saved, args.recheck, args.timeout) else NOTHING_FOUND
        hunt = go_hunting(args, saved)
        if args.recheck:
            recheck(hunt.finds, args.recheck, args.timeout)
    if hunt.finds:
        return FOUND
    if not hunt.tally.outcomes["passed"]:
        print("irkit: no program could be tested, so this says nothing about the compiler", file=sys.stderr)
        return NOTHING_TESTED
    return NOTHING_FOUND
