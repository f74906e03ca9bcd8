"""30,000 ops against 3,000, in Python with its collector on: best CPU time, and peak memory by tracemalloc."""

import gc
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks import Row
from benchmarks.programs import PROGRAMS
from irkit import parse, print_ir, run_passes, verify

SIZES = (3_000, 30_000)
LIMIT = 13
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


def costs(text: str, runs: int) -> dict[str, tuple[float, int]]:
    module = parse(text)
    jobs = {"parse": partial(parse, text), "verify": partial(verify, module), "print": partial(print_ir, module)}
    jobs |= {flag.partition("=")[0]: partial(run_passes, module, flag) for flag in FLAGS}
    return {name: (min(cpu_time(job) for _ in range(runs)), peak_memory(job)) for name, job in jobs.items()}


def growth(what: str, small: tuple[float, int], large: tuple[float, int]) -> Row:
    times, memory = large[0] / small[0], large[1] / small[1]
    measured = f"{small[0] * 1000:.0f} to {large[0] * 1000:.0f} ms: {times:.1f}x; memory {memory:.1f}x"
    return Row(what, measured, f"at most {LIMIT}x", max(times, memory) <= LIMIT)


def rows() -> Iterator[Row]:
    for program in PROGRAMS:
        small, large = (costs(program(ops), runs=3) for ops in SIZES)
        for name in small:
            yield growth(f"{program.__name__}, {name}", small[name], large[name])
