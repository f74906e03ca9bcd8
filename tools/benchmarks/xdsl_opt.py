"""Whole process, to read, verify and print: the best wall time of several runs, taken in turns."""

from collections.abc import Iterator

from benchmarks import Row, saved, script, wall_time
from benchmarks.programs import MEASURED, cast_chain


def compare(what: str, text: str, goal: int, runs: int) -> Row:
    path = saved(text)
    times = [[wall_time([script(name), path]) for name in ("irkit-opt", "xdsl-opt")] for _ in range(runs)]
    ours, theirs = map(min, zip(*times, strict=True))
    measured = f"{ours * 1000:.0f} ms against xDSL's {theirs * 1000:.0f} ms: {theirs / ours:.1f}x"
    return Row(what, measured, f"{goal}x faster", theirs >= goal * ours)


def rows() -> Iterator[Row]:
    yield compare("3 ops", cast_chain(1), goal=4, runs=10)
    for program in MEASURED:
        yield compare(f"3,000 ops, {program.__name__}", program(3000), goal=6, runs=3)
