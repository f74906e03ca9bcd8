"""The sections of tools/benchmark.py, and what they share."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

T = TypeVar("T")
SCRATCH = tempfile.TemporaryDirectory(prefix="irkit-benchmark-")
# Every command may cache its bytecode, as after an ordinary install.
ENVIRONMENT = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": SCRATCH.name}


FULL = "--full" in sys.argv


def sample(everything: Iterable[T], usual: Iterable[T]) -> list[T]:
    """The default run measures the usual few, and `--full` measures all."""
    return list(everything if FULL else usual)


class Row(NamedTuple):
    what: str
    measured: str
    goal: str
    holds: bool


def script(name: str) -> str:
    """A command of the Python environment that runs the benchmark."""
    return str(Path(sys.executable).with_name(name))


def saved(text: str) -> str:
    """The path of a scratch file with this text."""
    with tempfile.NamedTemporaryFile("w", suffix=".mlir", dir=SCRATCH.name, delete=False) as file:
        file.write(text)
    return file.name


def wall_time(command: Sequence[str]) -> float:
    """Seconds for a whole process."""
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, env=ENVIRONMENT, check=True)
    return time.perf_counter() - start
