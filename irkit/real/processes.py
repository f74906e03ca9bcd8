"""Running another program, within limits. Nothing else in this package starts a process or a thread."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from threading import Thread
from typing import IO, Any, NamedTuple, TypeVar

T = TypeVar("T")
MAX_OUTPUT_BYTES = 64 << 20
# Naming the frames of a crash takes LLVM seconds, and nobody here reads them.
ENVIRONMENT = {"LLVM_DISABLE_SYMBOLIZATION": "1", "LLVM_DISABLE_CRASH_REPORT": "1"}


class Finished(NamedTuple):
    status: int
    stdout: str
    stderr: str
    timed_out: bool
    flooded: bool


def run(
    words: Sequence[str], stdin: str, timeout: float, max_bytes: int = MAX_OUTPUT_BYTES, unbuffered: bool = False
) -> Finished:
    """No shell reads `words`. However this ends, the program has ended too, with all that it started.

    `unbuffered` is slow, and keeps what the program printed just before it crashed or stalled.
    """
    pipe, outputs = subprocess.PIPE, (bytearray(), bytearray())
    our_end, its_end = _terminal() if unbuffered else os.pipe()
    try:
        process = subprocess.Popen(
            words, stdin=pipe, stdout=its_end, stderr=pipe, env=ENVIRONMENT | os.environ, start_new_session=True
        )
    except BaseException:
        os.close(our_end)
        raise
    finally:
        os.close(its_end)

    def feed(stream: IO[bytes]) -> None:
        with suppress(OSError), stream:  # A program need not read its input.
            stream.write(stdin.encode(errors="surrogateescape"))

    def drain(stream: IO[bytes], output: bytearray) -> None:
        with suppress(OSError), stream:  # A terminal ends with an error.
            while len(output) <= max_bytes and (chunk := os.read(stream.fileno(), 1 << 16)):
                output += chunk
            if len(output) > max_bytes:
                _kill(process)

    try:
        _limit(process, timeout)
        waiter = Thread(target=process.wait, daemon=True)  # `wait(timeout)` polls, which would double a short run.
        streams = os.fdopen(our_end, "rb"), process.stderr
        readers = [Thread(target=drain, args=pair, daemon=True) for pair in zip(streams, outputs, strict=True)]
        for thread in (waiter, *readers, Thread(target=feed, args=[process.stdin], daemon=True)):
            thread.start()
        waiter.join(timeout)
        timed_out = waiter.is_alive()
    finally:
        _kill(process)
        process.wait()
    for reader in readers:
        reader.join(timeout)
    stdout, stderr = (output.decode(errors="replace").replace("\r\n", "\n") for output in outputs)
    return Finished(process.returncode, stdout, stderr, timed_out, flooded=max(map(len, outputs)) > max_bytes)


def _terminal() -> tuple[int, int]:
    """LLVM holds back its output unless that goes to a terminal."""
    return os.pipe() if sys.platform == "win32" else os.openpty()


def _limit(process: "subprocess.Popen[bytes]", timeout: float) -> None:
    """A crash leaves no core file, and a loop ends by itself even if irkit is killed outright."""
    if sys.platform == "linux":
        import resource

        seconds = int(timeout + 1) * (os.cpu_count() or 1)
        with suppress(OSError):
            resource.prlimit(process.pid, resource.RLIMIT_CORE, (0, 0))
            resource.prlimit(process.pid, resource.RLIMIT_CPU, (seconds, seconds))


def _kill(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        if process.poll() is None:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)


def in_parallel(function: Callable[..., T], calls: Iterable[tuple[Any, ...]], jobs: int) -> Iterator[T]:
    """The results as they come. A call is taken from `calls` only when a process is free for it."""
    import multiprocessing
    from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, as_completed, wait

    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), initializer=_serve) as pool:
        try:
            running: set[Future[T]] = set()
            for arguments in calls:
                running.add(pool.submit(_call, function, *arguments))
                if len(running) == jobs:
                    done, running = wait(running, return_when=FIRST_COMPLETED)
                    yield from (future.result() for future in done)
            yield from (future.result() for future in as_completed(running))
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


def _serve() -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive it."""
    import multiprocessing

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=follow_parent, daemon=True).start()


def _call(function: Callable[..., T], *arguments: Any) -> T:
    """A worker that is ended in the middle of a call unwinds first, which ends its compiler."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return function(*arguments)
    except KeyboardInterrupt:
        os._exit(1)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
