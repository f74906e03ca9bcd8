"""Reading a program from a file, writing a result to one, and ending a command cleanly."""

import io
import os
import sys
from collections.abc import Callable

from irkit.ir import Diagnostic, Source
from irkit.ir.limits import MAX_FILE_BYTES
from irkit.ir.syntax.decoding import decode
from irkit.support.whole_files import write_whole

INTERNAL_ERROR = 70  # EX_SOFTWARE, which no command uses for an answer.


def read_source(path: str) -> Source:
    """The text of a file, or of standard input for `-`."""
    name = "<stdin>" if path == "-" else path
    with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
        return decode(file.read(MAX_FILE_BYTES + 1), name)


def write_text(path: str, text: str) -> None:
    """Write to a file, or to standard output for `-`. A file is replaced whole or not at all."""
    if path == "-":
        sys.stdout.buffer.write(text.encode(errors="surrogateescape"))
    elif os.path.exists(path) and not os.path.isfile(path):  # Such as /dev/null, which must not be replaced.
        with open(path, "wb") as device:
            device.write(text.encode(errors="surrogateescape"))
    else:
        try:
            write_whole(path, text)
        except OSError as error:  # Name the user's file, not the draft.
            raise OSError(error.errno, error.strerror, path) from None


def run_command(name: str, command: Callable[[], int], failure: int = 1) -> int:
    """The command's exit status, or `failure` if the outside world stops it. An error is one line, not a traceback."""
    if sys.stdout is None:
        print(f"{name}: error: standard output is closed", file=sys.stderr)
        return failure
    if isinstance(sys.stdout, io.TextIOWrapper):  # A file's name may hold what the terminal cannot show.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            return command()
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        print(f"{name}: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:
        # Python flushes once more on its way out, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error
        print(f"{name}: error: {cause}", file=sys.stderr)
        return failure
    except Diagnostic as error:
        print(error if error.location else f"{name}: {error}", file=sys.stderr)
        return failure
    except Exception as error:
        if os.environ.get("IRKIT_TRACEBACK"):
            sys.excepthook(type(error), error, error.__traceback__)
        print(f"{name}: internal error: {describe(error)}. This is a fault in irkit.", file=sys.stderr)
        return INTERNAL_ERROR


def describe(error: Exception) -> str:
    """What was raised and where, which is enough for a report."""
    from traceback import extract_tb

    frame = extract_tb(error.__traceback__)[-1]
    return f"{error!r} in {frame.name} ({os.path.basename(frame.filename)}:{frame.lineno})"
