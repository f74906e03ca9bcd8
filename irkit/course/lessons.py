"""The lessons that irkit carries, and a learner's copy of them. Nothing here overwrites or deletes a learner's file."""

import hashlib
import itertools
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from irkit.support.whole_files import draft, is_draft, publish, remove_drafts, set_aside, write_if_missing

FOLDER_NAME = "irkit-course"
PACKAGE = Path(__file__).resolve().parent.parent
# A wheel has notebooks/ inside the package, and a checkout beside it.
SOURCE = PACKAGE / "notebooks" if (PACKAGE / "notebooks").is_dir() else PACKAGE.parent / "notebooks"
GITIGNORE = "# Keeps your copy of the course out of a repository around it. Delete this file to track your work.\n*\n"


def default_folder() -> Path:
    return Path.home() / FOLDER_NAME


def originals() -> list[Path]:
    """The lessons with their saved outputs, in the order of the course."""
    paths = sorted(SOURCE.glob("*.ipynb"))
    if not paths:
        raise FileNotFoundError(f"there are no lessons in {SOURCE}. Install irkit again.")
    return paths


def data_files() -> list[Path]:
    """All else that lies beside the lessons, such as recordings and C++ sources."""
    others = set(SOURCE.rglob("*")) - set(originals())
    return sorted(path for path in others if path.is_file() and not is_litter(path))


def is_litter(path: Path) -> bool:
    return any(part.startswith(".") or part == "__pycache__" for part in path.relative_to(SOURCE).parts)


def name_of(original: Path) -> str:
    """Its place in a learner's folder."""
    return original.relative_to(SOURCE).as_posix()


def find(lesson: str) -> Path:
    """The original of a lesson given by its number, name or file name, or that of a data file."""
    for path in originals():
        if lesson in (path.name, path.stem) or path.name.partition("_")[0] in (lesson, f"0{lesson}"):
            return path
    for path in data_files():
        if Path(lesson) == Path(name_of(path)):
            return path
    raise FileNotFoundError(f"no lesson is called {lesson!r}. There are: {', '.join(p.stem for p in originals())}")


def fresh(original: Path) -> dict[str, Any]:
    """The lesson without its outputs, marked with its version.

    The mark travels in the notebook, where JupyterLab preserves it, so that no second file can disagree with the first.
    """
    notebook: dict[str, Any] = json.loads(original.read_bytes())
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    text = json.dumps(["".join(cell["source"]) for cell in notebook["cells"]])
    notebook["metadata"]["irkit_version"] = hashlib.sha256(text.encode()).hexdigest()[:16]
    return notebook


def fresh_bytes(original: Path) -> bytes:
    if original.suffix != ".ipynb":
        return original.read_bytes()
    return (json.dumps(fresh(original), indent=1, ensure_ascii=False) + "\n").encode()


def course_files() -> dict[str, bytes]:
    """All that a learner's folder starts with, by name."""
    return {name_of(path): fresh_bytes(path) for path in (*originals(), *data_files())}


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Blame a failure on the folder, which the user chose, and not on a hidden file in it."""
    try:
        yield
    except OSError as error:
        cause = "it is not a folder" if is_other_than_folder(folder) else error.strerror
        raise OSError(f"cannot write to {folder}: {cause}. Choose another folder.") from error


def is_other_than_folder(path: Path) -> bool:
    """A file, or a link that leads to no folder."""
    return os.path.lexists(path) and not os.path.isdir(path)


def refuse_source(folder: Path) -> None:
    place = Path(os.path.realpath(folder))  # Path.resolve raises on a loop of links.
    if place == PACKAGE.parent or place.is_relative_to(SOURCE):
        raise PermissionError(f"{folder} holds irkit's own files. Choose another folder.")


def copy_missing(folder: Path) -> list[Path]:
    """Copy to `folder` each file of the course that is not there yet, and return the new files."""
    refuse_source(folder)
    contents = {folder / name: content for name, content in course_files().items()}
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        # With every lesson there nothing else is written, and the learner must still be able to save.
        with draft(folder, ""):
            pass
        if all(map(is_draft, os.listdir(folder))):
            write_if_missing(folder / ".gitignore", GITIGNORE)
        for parent in {path.parent for path in contents}:
            parent.mkdir(parents=True, exist_ok=True)
            remove_drafts(parent)
        return [path for path, content in contents.items() if write_if_missing(path, content)]


def outdated(folder: Path) -> list[str]:
    """The lessons whose copy in `folder` was not made from the text that irkit carries now."""
    return [
        original.stem
        for original in originals()
        if version_of(folder / original.name) != fresh(original)["metadata"]["irkit_version"]
    ]


def version_of(copy: Path) -> object:
    try:
        return json.loads(copy.read_bytes())["metadata"]["irkit_version"]
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None  # A damaged or foreign file: a reset is the cure for that too.


def stale_data(lesson: Path, folder: Path) -> list[Path]:
    """The data files that a lesson names, itself or by their folder, and whose copy is missing or differs."""
    if lesson.suffix != ".ipynb":
        return []
    text = "\n".join("".join(cell["source"]) for cell in fresh(lesson)["cells"])

    def is_named(data: Path) -> bool:
        top, slash, _ = name_of(data).partition("/")
        return data.name in text or top + slash in text or f'"{top}"' in text

    def is_fresh(data: Path) -> bool:
        copy = folder / name_of(data)
        return copy.is_file() and copy.read_bytes() == data.read_bytes()

    return [data for data in data_files() if is_named(data) and not is_fresh(data)]


def reset(original: Path, folder: Path) -> Path | None:
    """Put a fresh copy of a file in `folder`. Returns the name under which the old one is kept, if there was one."""
    refuse_source(folder)
    if not os.path.isdir(folder):
        raise FileNotFoundError(f"there is no copy of the course in {folder}. Name its folder, or run irkit lab.")
    copy, content, kept = folder / name_of(original), fresh_bytes(original), None
    names = (str(copy.with_suffix(f".old-{number}{copy.suffix}")) for number in itertools.count(1))
    with writing_to(folder):
        copy.parent.mkdir(parents=True, exist_ok=True)
        while True:  # JupyterLab or another reset may fill the place again, and that file is kept too.
            with draft(copy.parent, content) as new:
                moved = set_aside(copy, names)
                kept = kept or moved
                if publish(new, copy):
                    return Path(kept) if kept else None
