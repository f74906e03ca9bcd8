"""`irkit progress`, on notebooks as learners save them."""

import csv
import io
import json
import os
import re
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from irkit.bugs import BUGS
from irkit.cli.main import main
from irkit.course import lessons, progress
from irkit.course.saved_work import Status, course_tasks
from irkit.widgets import Explorer, judge, pin

BUG = "04_bug_transpose_cast.ipynb"
FIX, PIN = "judge(bug.exercise, mine, explorer)", "pin(bug, test)"
# The calls in the notebooks of 73f6180, which learners still have.
RELEASED = {
    "01_values_and_folds": ["folds.IS_DEAD", "folds.FIRST_FOLD"],
    "02_types_and_casts": ["casts.JOIN", "casts.ONLY_FORGETS"],
    "03_strides": ["strides.ADDRESS", "strides.SLICE_LAYOUT"],
    "04_bug_transpose_cast": ["bug.exercise", "bug", "bug.stretch"],
    "05_bug_unranked_source": ["bug.exercise", "bug"],
    "06_bug_unit_stride": ["bug.exercise", "bug"],
    "07_bufferization": ["buffers.MUST_COPY", "buffers.MUST_COPY_WITH_VIEWS"],
    "08_bug_element_type": ["bug.exercise", "bug"],
    "09_bug_ranked_return": ["bug.exercise", "bug", "bug.stretch"],
    "10_bug_hunt": ["case_a.exercise", "case_b.exercise", "case_c.exercise", "case_d.exercise"],
}


def ran(source, said):
    return new_code_cell(source, outputs=[new_output("execute_result", {"text/plain": said})])


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Path, "home", lambda: tmp_path / "home")


@pytest.fixture
def save(write_notebook):
    return lambda folder, *cells: write_notebook(Path(folder, BUG), *cells)


def statuses(folder):
    [learner] = progress(folder).learners
    return {task.call[1]: status for task, status in learner.statuses.items() if status}


def rows(capsys, *folders):
    assert main(["progress", "--csv", "--", *folders]) == 0
    return list(csv.DictReader(io.StringIO(capsys.readouterr().out)))


def test_it_reads_what_the_judges_really_say(save):
    bug = BUGS["transpose-cast"]
    right, wrong = judge(bug.exercise, bug.exercise.solution), judge(bug.stretch, bug.faulty, Explorer(bug))
    pinned = pin(bug, bug.test_solution)
    save("ada", ran(FIX, repr(right)), ran(PIN, repr(pinned)), ran("judge(bug.stretch, mine)", repr(wrong)))
    assert statuses("ada") == {"bug.exercise": Status.PASSED, "bug": Status.PASSED, "bug.stretch": Status.NOT_YET}
    save("ada", ran(FIX, repr(judge(bug.exercise, None))))
    assert statuses("ada") == {}


def test_every_verdict_in_the_course_is_one_exercise():
    for lesson in lessons.originals():
        outputs = [out for cell in nbformat.read(lesson, as_version=4).cells for out in cell.get("outputs", [])]
        said = [output.get("data", {}).get("text/plain", "") for output in outputs]
        unsolved = sum(text.startswith(("Not yet.", "Nothing to judge")) for text in said)
        assert sum(task.lesson == lesson.name for task in course_tasks()) == unsolved, lesson.name


def test_the_released_notebooks_still_count(write_notebook):
    for lesson, subjects in RELEASED.items():
        calls = (f"{'pin' if subject == 'bug' else 'judge'}({subject}, answer)" for subject in subjects)
        write_notebook(Path("old", f"{lesson}.ipynb"), *(ran(call, "Passed. The judge tried 9") for call in calls))
    assert progress("old").learners[0].count(Status.PASSED) == 24


@pytest.mark.parametrize(
    ("cells", "status"),
    [
        ([ran("%%time\njudge(\n    bug.exercise,\n    lambda op, rewriter: 0)", "Passed.")], Status.PASSED),
        ([ran("verdict = judge(exercise=bug.exercise, answer=f)\nverdict", "Passed.")], Status.PASSED),
        ([ran(FIX, "Passed."), ran(FIX, "Not yet.")], Status.PASSED),
        ([ran(FIX, "Not yet. Your function printed\nPassed.")], Status.NOT_YET),
        ([new_code_cell(FIX, outputs=[new_output("error", ename="E", evalue="", traceback=[])])], Status.NOT_YET),
        ([new_code_cell(FIX, outputs=[new_output("stream", text="Passed.")])], None),
        ([ran(f"# {FIX}\n{PIN}", "Passed.")], None),
        ([ran(f"{FIX}\n{PIN}", "Passed.")], None),
        ([new_markdown_cell(FIX), new_code_cell(FIX)], None),
    ],
)
def test_cells_as_learners_edit_them(save, cells, status):
    save("ada", *cells)
    assert statuses("ada").get("bug.exercise") is status


def test_a_new_lesson_is_taken_in_and_a_stretch_comes_last(write_notebook, monkeypatch):
    monkeypatch.setattr(lessons, "SOURCE", Path("source"))
    write_notebook(Path("source", BUG), FIX, new_markdown_cell("**Stretch.** More."), "judge(bug.stretch, more)")
    write_notebook(Path("source/15_new.ipynb"), "judge(new.ONE, first)")
    write_notebook(Path(BUG), ran(FIX, "Passed."))
    assert repr(progress()).endswith("1 of 3 exercises passed. Next: first, in 15_new.ipynb.")
    write_notebook(Path("15_new.ipynb"), ran("judge(new.ONE, first)", "Passed."))
    page = BeautifulSoup(progress()._repr_html_(), "html.parser")
    assert f"2 of 3 exercises passed. Next: more, in {BUG}." in page.text
    assert [link["href"] for link in page.select("a")] == [BUG, "15_new.ipynb"]


def test_a_class(save, capsys):
    save("class/ada/irkit-course", ran(FIX, "Passed."), ran(PIN, "Not yet."))
    save("class/bo", ran(FIX, "Not yet."), ran(PIN, "Not yet."))
    save("class/cy", ran(FIX, "Passed."), ran(PIN, "Passed."))
    before = {path: path.stat().st_mtime_ns for path in Path().rglob("*")}
    assert main(["progress", "class", "class/bo"]) == 0
    table, _, stuck = capsys.readouterr().out.partition("Most are stuck at:\n")
    assert re.findall(r"^class.(\w+).* (\d+)/", table, re.MULTILINE) == [("ada", "1"), ("bo", "0"), ("cy", "2")]
    assert [" ".join(line.split()) for line in stuck.splitlines()] == [
        "04 pin it 2 not yet, 1 passed, of 3",
        "04 fold_cast_into_transpose 1 not yet, 2 passed, of 3",
    ]
    assert [row["04 pin it"] for row in rows(capsys, "class")] == ["not yet", "not yet", "passed"]
    assert {path: path.stat().st_mtime_ns for path in Path().rglob("*")} == before


@pytest.mark.parametrize(
    "damage",
    [b"", b"[]", b'{"cells": {}}', b'{"cells": [1]}', b'{"cells": [{"cell_type": null}]}', b"\xff\xfe{", b"[" * 99999],
    ids=lambda text: text[:12],
)
def test_a_damaged_notebook_is_named_and_skipped(save, write_notebook, capsys, damage):
    save("ada").write_bytes(damage)
    write_notebook(Path("ada/02_types_and_casts.ipynb"), ran("judge(casts.JOIN, join)", "Passed."))
    assert main(["progress", "ada", "absent"]) == 0
    out, err = capsys.readouterr()
    assert "unreadable  04 pin it" in out and "passed      02 join" in out
    assert f"Skipped {Path('ada', BUG)}: it is not" in err and "Skipped absent" in err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_notebook_that_went_through_a_windows_editor(save, encoding):
    path = save("ada", ran(FIX, "Passed."))
    path.write_text(json.dumps(json.loads(path.read_bytes()), indent=1), encoding=encoding, newline="\r\n")
    assert statuses("ada") == {"bug.exercise": Status.PASSED}


def test_a_name_stays_text(save, capsys):
    names = {"=1+1": "'=1+1", "-2": "'-2", " @x": "' @x", "Zoë, B": "Zoë, B"}
    if os.name != "nt":
        names |= {'"\n\x1b[2J': '"\\n\\x1b[2J'}
    for name in names:
        save(name)
    assert [row["folder"] for row in rows(capsys, *names)] == list(names.values())


def test_the_default_folder(capsys):
    assert main(["progress"]) == 1
    assert "make one with irkit lab" in capsys.readouterr().err
    assert main(["lab", "--copy-only"]) == main(["progress"]) == 0
    assert "Next: is_dead, in 01_values_and_folds.ipynb." in capsys.readouterr().out
