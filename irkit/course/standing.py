"""Where a learner or a class stands, as text, as a table in a notebook, and as CSV."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby
from pathlib import Path
from urllib.parse import quote

from irkit.course import lessons
from irkit.course.saved_work import Learner, Status, Task, course_folders, course_tasks, own_course, read_learner

SIGNS = {Status.PASSED: "+", Status.NOT_YET: "x", Status.NOT_RUN: ".", None: "?"}
MOST_STUCK = 5
FORMULA_STARTS = ("=", "+", "-", "@")


def printable(name: object) -> str:
    """A folder's name may hold a line break, or a code that a terminal would obey."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(name))


def spreadsheet_text(name: object) -> str:
    """An apostrophe keeps a spreadsheet from running a name as a formula."""
    text = printable(name)
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) else text


def columns(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def status_word(learner: Learner, task: Task) -> str:
    return str(learner.statuses.get(task, "unreadable"))


@dataclass(frozen=True, repr=False)
class Progress:
    tasks: list[Task]
    learners: list[Learner]
    strays: dict[Path, str]  # The folders that gave no learner, each with the cause.

    def by_lesson(self) -> Iterator[tuple[str, list[Task]]]:
        return ((lesson, list(tasks)) for lesson, tasks in groupby(self.tasks, key=lambda task: task.lesson))

    def skipped(self) -> list[str]:
        damaged = {one.folder / name: cause for one in self.learners for name, cause in one.damaged.items()}
        return [f"Skipped {printable(path)}: {cause}." for path, cause in (self.strays | damaged).items()]

    def stuck(self) -> list[tuple[Task, int]]:
        """The exercises at which most learners' verdict is "Not yet", with their number."""
        counts = Counter({task: self.count(task, Status.NOT_YET) for task in self.tasks})
        return [(task, number) for task, number in counts.most_common(MOST_STUCK) if number]

    def count(self, task: Task, status: Status) -> int:
        return sum(learner.statuses.get(task) is status for learner in self.learners)

    def summary(self, learner: Learner) -> str:
        passed = f"{learner.count(Status.PASSED)} of {len(self.tasks)} exercises passed."
        if task := learner.next_task:
            return f"{passed} Next: {task.title}, in {task.lesson}."
        return passed if learner.damaged else f"{passed} That is all of them."

    def learner_lines(self, learner: Learner) -> list[str]:
        rows = [(status_word(learner, task), str(task)) for task in self.tasks]
        return [f"Saved in {printable(learner.folder)}:", *columns(rows), self.summary(learner)]

    def class_lines(self) -> list[str]:
        groups = dict(self.by_lesson())
        rows = [["Folder", *(lesson.partition("_")[0] for lesson in groups), "Passed", "Next"]]
        for one in self.learners:
            signs = ("".join(SIGNS[one.statuses.get(task)] for task in tasks) for tasks in groups.values())
            passed = f"{one.count(Status.PASSED)}/{len(self.tasks)}"
            rows.append([printable(one.folder), *signs, passed, str(one.next_task or "")])
        legend = "A sign an exercise: + passed, x not yet, . not run, ? unreadable."
        stuck = [
            (f"  {task}", f"{number} not yet, {self.count(task, Status.PASSED)} passed, of {len(self.learners)}")
            for task, number in self.stuck()
        ]
        return [*columns(rows), legend, "", "Most are stuck at:" if stuck else "Nobody is stuck.", *columns(stuck)]

    def table(self) -> str:
        alone = len(self.learners) == 1
        return "\n".join(self.learner_lines(self.learners[0]) if alone else self.class_lines())

    def csv(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(["folder", "passed", "next", *self.tasks])
        for one in self.learners:
            words = (status_word(one, task) for task in self.tasks)
            writer.writerow([spreadsheet_text(one.folder), one.count(Status.PASSED), one.next_task, *words])
        return text.getvalue()

    def __repr__(self) -> str:
        return "\n".join([self.table(), *self.skipped()])

    def _repr_html_(self) -> str | None:
        """For one learner, a line a lesson. A class is shown as text."""
        from irkit.draw.markup import Rich, banner, note

        if len(self.learners) != 1:
            return None
        [learner] = self.learners
        marks = {Status.PASSED: "\N{CHECK MARK}", Status.NOT_YET: "\N{BALLOT X}", Status.NOT_RUN: "\N{WHITE CIRCLE}"}
        rows = ""
        for lesson, tasks in self.by_lesson():
            said = [f"{marks[learner.statuses[task]]} {task.title}" for task in tasks if task in learner.statuses]
            cells = " &emsp;".join(f'<span style="white-space:nowrap">{escape(one)}</span>' for one in said)
            link = f'<a href="{quote(lesson)}">{escape(Path(lesson).stem)}</a>'
            rows += f"<p>{link} &emsp;{cells or 'unreadable'}</p>"
        legend = ", ".join(f"{mark} {status}" for status, mark in marks.items())
        notes = [f"{legend}. This is what was last saved: save a lesson, and run this cell again.", *self.skipped()]
        body = Rich(rows + "".join(map(note, notes)))
        return (banner("info", self.summary(learner)) + body)._repr_html_()


def progress(*folders: str | Path) -> Progress:
    """Which exercises have passed, by the saved notebooks. The default is this folder, or else `~/irkit-course`."""
    found: dict[Path, Path] = {}
    strays = {}
    for folder in map(Path, folders or [own_course(Path()) or lessons.default_folder()]):
        try:
            places = course_folders(folder)
        except OSError as error:
            strays[folder] = error.strerror or str(error)
            continue
        if not places:
            strays[folder] = "it has no lesson of the course"
        found |= {place.resolve(): place for place in places}  # A folder that is named twice is one learner.
    if not found:
        causes = "; ".join(f"{printable(folder)}: {cause}" for folder, cause in strays.items())
        raise FileNotFoundError(f"{causes}. Name the folder of your lessons, or make one with irkit lab.")
    tasks = course_tasks()
    return Progress(tasks, [read_learner(folder, tasks) for folder in found.values()], strays)
