"""The lessons that irkit carries, and a learner's copy of them. Nothing here overwrites or deletes a learner's file."""

import hashlib
import itertools
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from irkit.support.whole_files import draft, write_whole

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


def find(lesson: str) -> Path:
    """The original of a lesson given by its number, name or file name."""
    for path in originals():
        if lesson in (path.name, path.stem) or path.name.partition("_")[0] in (lesson, f"0{lesson}"):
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


def fresh_text(original: Path) -> str:
    return json.dumps(fresh(original), indent=1, ensure_ascii=False) + "\n"


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Blame a failure on the folder, which the user chose, and not on a hidden file in it."""
    try:
        yield
    except OSError as error:
        cause = "it is not a folder" if folder.is_file() else error.strerror
        raise OSError(f"cannot write to {folder}: {cause}. Choose another folder.") from error


def refuse_source(folder: Path) -> None:
    if folder.resolve() in (SOURCE, PACKAGE.parent):
        raise PermissionError(f"{folder} holds irkit's own files. Choose another folder.")


def copy_missing(folder: Path) -> list[Path]:
    """Copy to `folder` each lesson that is not there yet, and return the new files."""
    refuse_source(folder)
    texts = {folder / original.name: fresh_text(original) for original in originals()}
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        unused = not any(folder.iterdir())
        # Written even when it is not wanted: with every lesson there, the learner must still be able to save.
        with draft(folder, GITIGNORE) as gitignore:
            if unused:
                os.replace(gitignore, folder / ".gitignore")
        missing = [path for path in texts if not os.path.lexists(path)]
        for path in missing:
            write_whole(path, texts[path])
    return missing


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
    except (OSError, ValueError, LookupError, TypeError):
        return None  # A damaged or foreign file: a reset is the cure for that too.


def reset(original: Path, folder: Path) -> Path | None:
    """Put a fresh copy of a lesson in `folder`. Returns the name under which the old one is kept, if there was one."""
    refuse_source(folder)
    if not folder.is_dir():
        raise FileNotFoundError(f"there is no copy of the course in {folder}. Name its folder, or run irkit lab.")
    copy, text = folder / original.name, fresh_text(original)
    names = (copy.with_suffix(f".old-{number}.ipynb") for number in itertools.count(1))
    with writing_to(folder), draft(folder, text) as new:
        kept = copy.rename(next(name for name in names if not os.path.lexists(name))) if os.path.lexists(copy) else None
        os.replace(new, copy)
    return kept
