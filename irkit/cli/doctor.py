"""`irkit doctor`: does this install work?"""

import argparse

from irkit.course import doctor
from irkit.real.compilers import HOW_TO_GET_ONE, find_compilers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The exit status is 1 if a check fails."


def run(args: argparse.Namespace) -> int:
    report = doctor()
    print(report, end="\n\n")
    if compilers := find_compilers():
        print("Real compilers, which are optional:")
        for compiler in compilers:
            print(f"  {compiler.describe().removesuffix(HOW_TO_GET_ONE).strip()}\n    {compiler.path}")
    else:
        print(f"No real compiler was found, and the course needs none. {HOW_TO_GET_ONE}")
    return 1 if report.failures else 0
