"""30,000 ops against 3,000, for a whole `irkit-opt` process: CPU time and peak resident memory. Not on Windows."""

import os
import subprocess
from collections.abc import Iterator

from benchmarks import ENVIRONMENT, Row, saved, script
from benchmarks.programs import PROGRAMS
from benchmarks.scaling import FLAGS, SIZES, growth


def cost(*arguments: str) -> tuple[float, int]:
    process = subprocess.Popen([script("irkit-opt"), *arguments], stdout=subprocess.DEVNULL, env=ENVIRONMENT)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss


def rows() -> Iterator[Row]:
    for program in PROGRAMS:
        small, large = (saved(program(ops)) for ops in SIZES)
        for flags in [[], *([flag] for flag in FLAGS)]:
            what = f"{program.__name__}, {flags[0].partition('=')[0] if flags else 'no pass'}"
            yield growth(what, min(cost(small, *flags) for _ in range(2)), cost(large, *flags))
