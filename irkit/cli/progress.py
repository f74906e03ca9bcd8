"""`irkit progress`: which exercises have passed."""

import argparse
import sys

from irkit.cli.files import write_text
from irkit.course import lessons, progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folders",
        metavar="DIR",
        nargs="*",
        help=f"a learner's folder, or one that holds a class's (default: this one, or ~/{lessons.FOLDER_NAME})",
    )
    parser.add_argument("--csv", action="store_true", help="print a row a learner and a column an exercise")
    parser.epilog = "It reports the verdicts that were saved in the notebooks. It runs nothing, and is no exam."


def run(args: argparse.Namespace) -> int:
    report = progress(*args.folders)
    if args.csv:
        write_text("-", report.csv())
    else:
        print(report.table(), flush=True)
    for line in report.skipped():
        print(line, file=sys.stderr)
    return 0
