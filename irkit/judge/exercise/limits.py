"""Stopping a function that runs away. It takes no signal and no thread, since a browser's Python has neither."""

import io
import linecache
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import lru_cache
from types import FrameType
from typing import Any

# Each limit is on one call.
MAX_STEPS = 200_000  # A count, unlike a clock, gives the same verdict on every machine.
MAX_SECONDS = 5  # For a few steps that each take long.
MAX_BYTES = 64 * 2**20
MAX_PRINTED = 100_000  # Characters.

LIBRARIES = {"irkit", "pyodide", *sys.stdlib_module_names} - {"__main__"}  # And all that is installed.
Place = tuple[str, int]


class Stop(BaseException):
    """Ends the watched function. Not an Exception, so that the learner's `except Exception` lets it through."""


class Tripwire:
    """Python drops a tracer that raises, and an `except:` or a `finally:` could then go on unwatched.

    So a frame that is being stopped gets this as its tracer, and being dropped is what brings the real one back.
    """

    def __init__(self, resume: Callable[[], None]) -> None:
        self.resume = resume

    def __del__(self) -> None:
        self.resume()


class Printed(io.TextIOBase):
    """Stands in for standard output, and keeps no more than the limit."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.length = 0

    def write(self, text: str) -> int:
        if self.length < MAX_PRINTED:
            self.parts.append(text[:MAX_PRINTED])
        self.length += len(text)
        return len(text)


@contextmanager
def _bounded_allocations() -> Iterator[None]:
    """Have Linux refuse one huge allocation, such as `[0] * 10**9`. A browser does so by itself."""
    if sys.platform != "linux":
        yield
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    with open("/proc/self/statm", "rb", buffering=0) as pages:
        ceiling = int(pages.read(200).split()[5]) * resource.getpagesize() + 8 * MAX_BYTES
    resource.setrlimit(resource.RLIMIT_DATA, (ceiling if soft == resource.RLIM_INFINITY else min(ceiling, soft), hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))


@lru_cache(maxsize=1024)  # It is asked at every call that the function makes.
def _is_library(module: str, file: str) -> bool:
    package = module.partition(".")[0]
    return "site-packages" in file or package in LIBRARIES or package.startswith("namedtuple_")


class Watch:
    """Follows one call, step by step. `is_spoiled` is asked before each line, and may stop the call too."""

    def __init__(self, is_spoiled: Callable[[], object] | None = None) -> None:
        self.is_spoiled = is_spoiled
        self.printed = Printed()
        self.excess: str | None = None  # The limit that was passed, as in "Your function ...".
        self.kept_bytes = 0  # What the call allocated and did not free.
        self.first: FrameType | None = None  # The frame of the function itself.
        self.place: Place | None = None
        self._loop_head: tuple[bool, Place] | None = None
        self._steps = 0
        self._running = self._stopping = False

    @property
    def line(self) -> str | None:
        return self.place and f"line {self.place[1]}: {linecache.getline(*self.place).strip()}".removesuffix(": ")

    def call(self, function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        """What the function returns, or None if it was stopped."""
        outer_tracer, was_measuring = sys.gettrace(), tracemalloc.is_tracing()
        with redirect_stdout(self.printed), redirect_stderr(self.printed), _bounded_allocations():
            tracemalloc.start()
            self._deadline, self._bytes_before = time.monotonic() + MAX_SECONDS, tracemalloc.get_traced_memory()[0]
            try:
                self._running = True
                sys.settrace(self._enter)
                return function(*arguments, **keywords)
            except Stop:
                return None
            finally:
                self._running = False
                sys.settrace(outer_tracer)
                self.kept_bytes = tracemalloc.get_traced_memory()[0] - self._bytes_before
                if not was_measuring:
                    tracemalloc.stop()

    def _resume(self) -> None:
        frame: FrameType | None = sys._getframe()
        if self._running:
            sys.settrace(self._enter)
        while self._running and frame:
            if self._is_the_learners(frame):
                frame.f_trace, frame.f_trace_opcodes = self._step, True
            frame = None if frame is self.first else frame.f_back

    def _is_the_learners(self, frame: FrameType) -> bool:
        assert self.first
        if frame.f_globals is self.first.f_globals:
            return True
        return not _is_library(str(frame.f_globals.get("__name__")), frame.f_code.co_filename)

    def _enter(self, frame: FrameType, event: str, argument: object) -> Any:
        self.first = self.first or frame
        if self._is_the_learners(frame):
            # `while True: pass` never starts a new line. Python 3.12 on needs the tracer set before the flag.
            frame.f_trace, frame.f_trace_opcodes = self._step, True
            return self._step
        self._steps += 1  # A call into a library is one step, unless it is the library that goes round and round.
        if self._steps > 2 * MAX_STEPS:
            self._stop(frame, self._endless_loop())
        return None

    def _step(self, frame: FrameType, event: str, argument: object) -> Any:
        self._steps += 1
        if self._steps > MAX_STEPS // 2 and frame.f_lineno:
            here = frame is not self.first, (frame.f_code.co_filename, frame.f_lineno)
            self._loop_head = min(self._loop_head or here, here)
        if event == "line" or (event == "opcode" and self._steps % 16 == 0):
            if self._stopping or (event == "line" and self.is_spoiled and self.is_spoiled()):
                self._stop(frame, None)
            if excess := self._excess():
                self._stop(frame, excess)
        if event == "line":
            self.place = frame.f_code.co_filename, frame.f_lineno
        return self._step

    def _excess(self) -> str | None:
        if tracemalloc.get_traced_memory()[0] - self._bytes_before > MAX_BYTES:
            return f"took more than {MAX_BYTES >> 20} MB of memory. Does something grow without end?"
        if self.printed.length > MAX_PRINTED:
            return f"printed more than {MAX_PRINTED:,} characters. Does a loop around this line ever end?"
        if time.monotonic() > self._deadline:
            return f"was still running after {MAX_SECONDS} seconds. Does a loop around this line ever end?"
        return self._endless_loop() if self._steps > MAX_STEPS else None

    def _endless_loop(self) -> str:
        """The line to show is the topmost that ran lately: the head of the outermost loop."""
        if self._loop_head and not self._stopping:
            self.place = self._loop_head[1]
        return f"was still running after {MAX_STEPS:,} steps. Does this loop ever end?"

    def _stop(self, frame: FrameType, excess: str | None) -> None:
        self.excess, self._stopping = self.excess or excess, True
        frame.f_trace = Tripwire(self._resume)  # type: ignore[assignment]
        raise Stop
