"""Write files so that an interruption leaves the old one or the new one, and never half of either.

`irkit-opt` loads this as it starts, so it does without `pathlib` and `tempfile`, which are slow to import.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

StrPath = str | os.PathLike[str]


@contextmanager
def draft(folder: StrPath, text: str) -> Iterator[str]:
    """A hidden file in `folder` with all of `text` on disk, ready to be renamed. It is removed otherwise."""
    path = os.path.join(folder, f".irkit-{os.urandom(8).hex()}.tmp")
    try:
        with open(path, "xb") as file:
            file.write(text.encode(errors="surrogateescape"))
            file.flush()
            os.fsync(file.fileno())
        yield path
    finally:
        with suppress(FileNotFoundError):
            os.remove(path)


def write_whole(path: StrPath, text: str) -> None:
    """A link stays a link, and an old file passes on its permissions."""
    target = os.path.realpath(path)
    with draft(os.path.dirname(target), text) as new:
        with suppress(FileNotFoundError):
            os.chmod(new, os.stat(target).st_mode)
        os.replace(new, target)
