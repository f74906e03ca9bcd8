"""`irkit doctor`: does this install work?"""

import argparse

from irkit.course import doctor


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The exit status is 1 if a check fails."


def run(args: argparse.Namespace) -> int:
    report = doctor()
    print(report)
    return 1 if report.failures else 0
