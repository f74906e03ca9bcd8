"""Run a notebook in JupyterLab and save what a learner sees at 1366x768, a screenful a file."""

import argparse
import sys
from pathlib import Path

from lab_browser import chromium, find_notebook, jupyterlab


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebook", type=find_notebook, help="a path, or the start of a lesson's name")
    parser.add_argument("outdir", type=Path)
    parser.add_argument("--dark", action="store_true", help="use the dark theme")
    parser.add_argument("--saved", action="store_true", help="show the saved outputs, and run nothing")
    args = parser.parse_args()

    args.outdir.mkdir(parents=True, exist_ok=True)
    prefix = f"{args.notebook.stem}-{'dark' if args.dark else 'light'}"
    with chromium() as browser, jupyterlab(browser, args.notebook.parent) as lab:
        lab.set_theme(dark=args.dark)
        lab.open(args.notebook.name)
        if args.saved:
            lab.settle()
        else:
            lab.run_all()
        for number, png in enumerate(lab.screens(), start=1):
            file = args.outdir / f"{prefix}-{number:02}.png"
            file.write_bytes(png)
            print(file)
        errors = lab.errors()
    for error in errors:
        print(f"{args.notebook}: {error}", file=sys.stderr)
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main())
