"""Write files so that an interruption leaves the old one or the new one, and never half of either.

`irkit-opt` loads this as it starts, so it does without `pathlib` and `tempfile`, which are slow to import.
"""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

StrPath = str | os.PathLike[str]
DRAFT_PREFIX, DRAFT_SUFFIX = ".irkit-", ".tmp"


@contextmanager
def draft(folder: StrPath, content: str | bytes) -> Iterator[str]:
    """A hidden file in `folder` with all of `content` on disk, ready to be renamed. It is removed otherwise."""
    path = os.path.join(folder, f"{DRAFT_PREFIX}{os.urandom(8).hex()}{DRAFT_SUFFIX}")
    try:
        with open(path, "xb") as file:
            file.write(content.encode(errors="surrogateescape") if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        yield path
    finally:
        with suppress(FileNotFoundError):
            os.remove(path)


def remove_drafts(folder: StrPath) -> None:
    """Clear up after a command that was killed. One that is still running learns of it from `publish`."""
    for name in os.listdir(folder):
        if is_draft(name):
            with suppress(OSError):
                os.remove(os.path.join(folder, name))


def is_draft(name: str) -> bool:
    return name.startswith(DRAFT_PREFIX) and name.endswith(DRAFT_SUFFIX)


def is_read_only(path: StrPath) -> bool:
    """The system lets root write to any file, so the file's own mode is asked as well."""
    return not (os.access(path, os.W_OK) and os.stat(path).st_mode & 0o222)


def write_whole(path: StrPath, content: str | bytes) -> None:
    """A link stays a link, an old file passes on its permissions, and a read-only one is refused."""
    target = os.path.realpath(path)
    # A rename asks only for the folder's permission.
    if os.path.exists(target) and is_read_only(target):
        raise PermissionError(errno.EACCES, "the file is read-only", os.fspath(path))
    with draft(os.path.dirname(target), content) as new:
        with suppress(FileNotFoundError):
            os.chmod(new, os.stat(target).st_mode)
        os.replace(new, target)


def publish(new: str, path: StrPath) -> bool:
    """Give a draft a name that must be free. False if the name is taken or the draft is gone."""
    try:
        try:
            os.link(new, path)  # Unlike a rename, a link never replaces a file.
        except (OSError, AttributeError):  # FAT and the browser have no links.
            if os.path.lexists(path):
                return False
            os.rename(new, path)
    except (FileExistsError, FileNotFoundError):
        return False
    return True


def write_if_missing(path: StrPath, content: str | bytes) -> bool:
    """Whether it was this call that made the file."""
    while not os.path.lexists(path):
        with draft(os.path.dirname(path), content) as new:
            if publish(new, path):
                return True
    return False


def reserve(path: StrPath) -> bool:
    """Make an empty file, unless the name is taken. Of several commands that want one name, just one gets it."""
    try:
        open(path, "xb").close()
    except FileExistsError:
        return False
    return True


def set_aside(path: StrPath, names: Iterable[str]) -> str | None:
    """Move a file to the first of `names` that is free. None if there is no file, or another command took it."""
    if not os.path.lexists(path):
        return None
    name = next(filter(reserve, names))
    try:
        os.replace(path, name)
    except BaseException as error:
        if os.lstat(name).st_size == 0:  # Ctrl-C may also come just after the move.
            os.remove(name)
        if isinstance(error, FileNotFoundError):
            return None
        raise
    return name
