"""What a learner's saved notebooks say of each exercise. Nothing is run, and nothing is written.

An exercise is a call of `judge` or `pin` in a lesson. It is known by its first argument, such as `bug.stretch`, so a
learner may rename their function, and move or copy the cell.
"""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any

from irkit.course import lessons

CALL = re.compile(
    r"""^[^#\n]*? \b(?P<verb>judge|pin) \( \s* (?:\w+\s*=\s*)? (?P<subject>[\w.\[\]"'-]+) \s*,\s* (?P<answer>\w*)""",
    re.MULTILINE | re.VERBOSE,
)
MAX_NOTEBOOK_BYTES = 200_000_000


class Status(IntEnum):
    """From least done to most."""

    NOT_RUN = 0
    NOT_YET = 1
    PASSED = 2

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")


# How the plain text of a verdict begins.
HEADLINES = {"Passed.": Status.PASSED, "Not yet.": Status.NOT_YET, "Nothing to judge yet.": Status.NOT_RUN}


@dataclass(frozen=True)
class Task:
    """An exercise, as a notebook shows it."""

    lesson: str  # The notebook's file name.
    call: tuple[str, str]  # Such as ("judge", "bug.stretch").
    title: str
    is_stretch: bool

    def __str__(self) -> str:
        return f"{self.lesson.partition('_')[0]} {self.title}"


@dataclass(frozen=True)
class Learner:
    folder: Path
    statuses: dict[Task, Status]  # Without the exercises of a damaged notebook.
    damaged: dict[str, str]  # The cause, by file name.

    def count(self, status: Status) -> int:
        return list(self.statuses.values()).count(status)

    @property
    def next_task(self) -> Task | None:
        """The first exercise that has not passed. A stretch waits until all the others have."""
        left = [task for task, status in self.statuses.items() if status is not Status.PASSED]
        return min(left, key=lambda task: task.is_stretch, default=None)


def cells(notebook: Path) -> list[dict[str, Any]]:
    found = json.loads(notebook.read_bytes())["cells"]
    if not isinstance(found, list) or any(cell["cell_type"] not in ("code", "markdown", "raw") for cell in found):
        raise ValueError("these are not cells")
    return found


def calls(cell: dict[str, Any]) -> list[re.Match[str]]:
    return list(CALL.finditer("".join(cell["source"]))) if cell["cell_type"] == "code" else []


def title_of(call: re.Match[str]) -> str:
    """The function to write. Where the learner must find that out, the case: `case_a.exercise` gives `case_a`."""
    owner = call["subject"].partition(".")[0]
    if call["verb"] == "pin":
        return "pin it" if owner == "bug" else f"pin {owner}"
    return owner if call["answer"] in ("None", "lambda", "") else call["answer"]


def course_tasks() -> list[Task]:
    tasks: dict[tuple[str, tuple[str, str]], Task] = {}
    for lesson in lessons.originals():
        is_stretch = False
        for cell in cells(lesson):
            if cell["cell_type"] == "markdown":
                is_stretch = "**Stretch" in "".join(cell["source"])
            for call in calls(cell):
                task = Task(lesson.name, (call["verb"], call["subject"]), title_of(call), is_stretch)
                tasks.setdefault((task.lesson, task.call), task)
    return list(tasks.values())


def verdicts(cell: dict[str, Any]) -> Iterator[Status]:
    for output in cell["outputs"]:
        text = "".join(output.get("data", {}).get("text/plain", ""))
        yield from (status for headline, status in HEADLINES.items() if text.startswith(headline))


def saved_statuses(notebook: Path) -> dict[tuple[str, str], Status]:
    """The best verdict that each call has in any cell."""
    best: dict[tuple[str, str], Status] = {}
    for cell in filter(calls, cells(notebook)):
        found = list(verdicts(cell))
        if not found and any(output["output_type"] == "error" for output in cell["outputs"]):
            found = [Status.NOT_YET]
        # From the end, since a cell shows the value of its last line.
        for call, status in zip(reversed(calls(cell)), reversed(found), strict=False):
            key = call["verb"], call["subject"]
            best[key] = max(status, best.get(key, status))
    return best


def read_learner(folder: Path, tasks: list[Task]) -> Learner:
    statuses: dict[Task, Status] = {}
    damaged = {}
    for name in dict.fromkeys(task.lesson for task in tasks):
        try:
            saved = read_lesson(folder / name)
        except OSError as error:
            damaged[name] = error.strerror or str(error)
        except json.JSONDecodeError as error:
            damaged[name] = f"it is not JSON at line {error.lineno}"
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            damaged[name] = "it is not a notebook"
        else:
            statuses |= {task: saved.get(task.call, Status.NOT_RUN) for task in tasks if task.lesson == name}
    return Learner(folder, statuses, damaged)


def read_lesson(notebook: Path) -> dict[tuple[str, str], Status]:
    if not os.path.lexists(notebook):
        return {}
    if not notebook.is_file():
        raise OSError("it is not a file")
    if notebook.stat().st_size > MAX_NOTEBOOK_BYTES:
        raise OSError(f"it is larger than {MAX_NOTEBOOK_BYTES // 10**6} MB")
    return saved_statuses(notebook)


def own_course(folder: Path) -> Path | None:
    """The folder if it has a lesson, or else the course folder in it, as in a learner's home on a hub."""
    names = [lesson.name for lesson in lessons.originals()]
    places = (folder, folder / lessons.FOLDER_NAME)
    return next((place for place in places if any(os.path.lexists(place / name) for name in names)), None)


def course_folders(folder: Path) -> list[Path]:
    """One learner's folder, or those of the class whose folders lie in this one."""
    inside = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    own = own_course(folder)
    return [own] if own else [place for place in map(own_course, inside) if place]
