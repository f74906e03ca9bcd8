"""10,000 ops against 1,000, in Python with its collector on: best CPU time, and peak memory by tracemalloc."""

import gc
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks import Row
from benchmarks.programs import MEASURED, NOT_BUFFERIZED
from irkit import parse, print_ir, run_passes, verify

SIZES = (1_000, 10_000)
LIMIT = 13
RUNS = 3
FLAGS = [
    "--canonicalize",
    "--eliminate-empty-tensors",
    "--empty-tensor-to-alloc-tensor",
    "--one-shot-bufferize=bufferize-function-boundaries",
]


def cpu_time(work: Callable[[], object]) -> float:
    gc.collect()
    start = time.process_time()
    work()
    return time.process_time() - start


def peak_memory(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def flags_for(program: Callable[[int], str]) -> list[str]:
    return FLAGS[:-1] if program in NOT_BUFFERIZED else FLAGS


def jobs(text: str, flags: list[str]) -> dict[str, Callable[[], object]]:
    module = parse(text)
    basics = {"parse": partial(parse, text), "verify": partial(verify, module), "print": partial(print_ir, module)}
    return basics | {flag.partition("=")[0]: partial(run_passes, module, flag) for flag in flags}


def costs(*works: Callable[[], object]) -> list[tuple[float, int]]:
    """They take turns, so that a slow spell of the machine falls on all alike."""
    rounds = [list(map(cpu_time, works)) for _ in range(RUNS)]
    return [(min(times), peak_memory(work)) for work, *times in zip(works, *rounds, strict=True)]


def growth(what: str, small: tuple[float, int], large: tuple[float, int], limit: int = LIMIT) -> Row:
    times, memory = large[0] / small[0], large[1] / small[1]
    measured = f"{small[0] * 1000:.0f} to {large[0] * 1000:.0f} ms: {times:.1f}x; memory {memory:.1f}x"
    return Row(what, measured, f"at most {limit}x", max(times, memory) <= limit)


def rows() -> Iterator[Row]:
    for program in MEASURED:
        small, large = (jobs(program(ops), flags_for(program)) for ops in SIZES)
        for name in small:
            yield growth(f"{program.__name__}, {name}", *costs(small[name], large[name]))
