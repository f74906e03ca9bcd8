"""Write files so that an interruption leaves the old one or the new one, and never half of either."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Blame a failure on the folder, which the user chose, and not on a hidden file in it."""
    try:
        yield
    except OSError as error:
        cause = "it is not a folder" if folder.is_file() else error.strerror
        raise OSError(f"cannot write to {folder}: {cause}. Choose another folder.") from error


@contextmanager
def draft(folder: Path, text: str) -> Iterator[Path]:
    """A hidden file in `folder` with all of `text` on disk, ready to be renamed. It is removed otherwise."""
    path = folder / f".irkit-{os.urandom(8).hex()}.tmp"
    try:
        with path.open("xb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        yield path
    finally:
        path.unlink(missing_ok=True)


def write_whole(path: Path, text: str) -> None:
    with draft(path.parent, text) as file:
        file.replace(path)
