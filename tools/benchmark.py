"""Measure irkit against its speed goals: `python tools/benchmark.py [SECTION ...]`. Exits with 1 if one is missed.

A section is a module of tools/benchmarks/ with a function `rows()` that yields `Row`s.
"""

import argparse
import sys
from importlib import import_module
from pkgutil import iter_modules

import benchmarks


def main() -> int:
    modules = {found.name: import_module(f"benchmarks.{found.name}") for found in iter_modules(benchmarks.__path__)}
    sections = {name: module for name, module in modules.items() if hasattr(module, "rows")}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(sections)} (default: all)")
    parser.add_argument("--full", action="store_true", help="measure every explorer and every kind of program")
    chosen = parser.parse_args().sections or list(sections)
    if unknown := [name for name in chosen if name not in sections]:
        parser.error(f"unknown section '{unknown[0]}'; the sections are: {', '.join(sections)}")
    missed = 0
    for name in chosen:
        print(f"\n## {name}\n\n{sections[name].__doc__}\n\n| What | Measured | Goal | Holds |\n|---|---|---|---|")
        for row in sections[name].rows():
            print(f"| {row.what} | {row.measured} | {row.goal} | {'yes' if row.holds else 'NO'} |", flush=True)
            missed += not row.holds
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
