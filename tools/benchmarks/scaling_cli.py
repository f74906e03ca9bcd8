"""10,000 ops against 1,000, for a whole `irkit-opt` process: CPU time and peak resident memory. Not on Windows."""

import subprocess
import sys
from collections.abc import Iterator

from benchmarks import ENVIRONMENT, Row, saved, script
from benchmarks.programs import MEASURED
from benchmarks.scaling import SIZES, flags_for, growth

# A process starts with its parent's peak memory, so a small one stands in between.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


def cost(*arguments: str) -> tuple[float, int]:
    command = [sys.executable, "-c", LAUNCHER, script("irkit-opt"), *arguments]
    seconds, memory = subprocess.check_output(command, env=ENVIRONMENT).split()
    return float(seconds), int(memory)


def rows() -> Iterator[Row]:
    for program in MEASURED:
        small, large = (saved(program(ops)) for ops in SIZES)
        for flags in [[], *([flag] for flag in flags_for(program))]:
            what = f"{program.__name__}, {flags[0].partition('=')[0] if flags else 'no pass'}"
            yield growth(what, min(cost(small, *flags) for _ in range(2)), cost(large, *flags))
