"""`irkit export`: the course as static HTML."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="where the pages go")


def run(args: argparse.Namespace) -> int:
    from irkit.course.site import export  # nbconvert takes a second to load, which --help need not wait for

    print(f"Wrote the course. Open {export(args.folder).absolute()}")
    return 0
