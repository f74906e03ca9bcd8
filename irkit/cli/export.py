"""`irkit export`: the course as static HTML, and with `--live` as a site on which it runs."""

import argparse
from functools import partial
from pathlib import Path

from irkit.support.words import shell_word


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="where the pages go")
    parser.add_argument(
        "--live",
        action="store_true",
        help="add a site that runs the lessons in a browser tab (needs the live extra, and npm)",
    )


def run(args: argparse.Namespace) -> int:
    # nbconvert takes a second to load, which --help need not wait for.
    from irkit.course import site
    from irkit.course.live import site as live_site

    if not args.live:
        print(f"Wrote the course. Open {site.export(args.folder).absolute()}")
        return 0
    live_site.export(args.folder, say=partial(print, flush=True))
    print("Wrote the course. The live lessons need a web server, and any will do. To try them here:")
    print(f"  python -m http.server --bind 127.0.0.1 --directory {shell_word(args.folder.absolute())}")
    return 0
