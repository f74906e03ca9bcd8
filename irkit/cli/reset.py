"""`irkit reset`: a fresh copy of one lesson."""

import argparse
from pathlib import Path

from irkit.course import lessons


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lesson", metavar="LESSON", help="its number or name, such as 04, or the name of a data file")
    parser.add_argument(
        "folder",
        metavar="DIR",
        nargs="?",
        type=Path,
        help=f"your copy of the course (default: this folder if it has the lesson, else ~/{lessons.FOLDER_NAME})",
    )


def run(args: argparse.Namespace) -> int:
    chosen = lessons.find(args.lesson)
    folder = args.folder or (Path.cwd() if Path(lessons.name_of(chosen)).exists() else lessons.default_folder())
    for original in (chosen, *lessons.stale_data(chosen, folder)):
        kept = lessons.reset(original, folder)
        print(f"{folder / lessons.name_of(original)} is fresh.")
        if kept:
            print(f"Your work is in {kept.name}. If the file is open in JupyterLab, close it without saving.")
    return 0
