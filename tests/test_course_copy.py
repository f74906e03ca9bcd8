"""`irkit lab --copy-only` and `irkit reset`: a learner's files are never lost."""

import os
import shutil
import subprocess
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_output

from irkit.cli.lab import split_folder
from irkit.cli.main import main
from irkit.course import lessons

START, BUG = "00_start_here.ipynb", "04_bug.ipynb"


@pytest.fixture(autouse=True)
def source(tmp_path, monkeypatch, write_notebook):
    source = tmp_path / "checkout" / "notebooks"
    answer = new_code_cell("6 * 7  # é", execution_count=1, outputs=[new_output("stream", text="spoiler")])
    write_notebook(source / START, answer)
    write_notebook(source / BUG, "first = 1")
    monkeypatch.setattr(lessons, "SOURCE", source)
    monkeypatch.setattr(lessons, "PACKAGE", source.parent / "irkit")
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.chdir(source.parent)
    return source


@pytest.fixture
def mine(tmp_path):
    """The default folder, in which the learner has worked on a lesson."""
    assert main(["lab", "--copy-only"]) == 0
    folder = tmp_path / "irkit-course"
    (folder / BUG).write_bytes((folder / BUG).read_bytes().replace(b"first = 1", b"my work"))
    return folder


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_copy_gives_nothing_away(mine):
    notebook = nbformat.read(mine / START, as_version=4)
    nbformat.validate(notebook)
    assert [(cell.source, cell.outputs, cell.execution_count) for cell in notebook.cells] == [("6 * 7  # é", [], None)]


def test_a_second_run_changes_nothing(mine, capsys):
    before = contents(mine)
    assert main(["lab", "--copy-only"]) == 0
    assert contents(mine) == before
    assert "newer" not in capsys.readouterr().out


def test_an_upgrade_adds_new_lessons_and_announces_changed_ones(mine, source, write_notebook, capsys):
    before = contents(mine)
    write_notebook(source / BUG, "second = 2")
    write_notebook(source / START, "6 * 7  # é")  # Only its outputs differ.
    write_notebook(source / "05_new.ipynb", "new")
    main(["lab", "--copy-only"])
    assert contents(mine) == before | {"05_new.ipynb": (mine / "05_new.ipynb").read_bytes()}
    [notice] = [line for line in capsys.readouterr().out.splitlines() if "newer version" in line]
    assert notice.endswith(f'irkit reset 04_bug "{mine}"')
    main(["reset", "04_bug", str(mine)])
    assert lessons.outdated(mine) == []


@pytest.mark.parametrize("damage", [b"", b"[]", b"{}", b"\xff\xfe{"])
def test_a_damaged_copy_is_left_alone(mine, damage, capsys):
    (mine / BUG).write_bytes(damage)
    assert main(["lab", "--copy-only"]) == 0
    assert (mine / BUG).read_bytes() == damage
    assert "irkit reset 04_bug" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["4", "04", "04_bug", BUG])
def test_reset_keeps_every_old_copy(mine, name):
    work = (mine / BUG).read_bytes()
    assert main(["reset", name]) == 0
    assert main(["reset", name]) == 0
    assert (mine / "04_bug.old-1.ipynb").read_bytes() == work
    assert (mine / "04_bug.old-2.ipynb").read_bytes() == (mine / BUG).read_bytes()
    assert b"first = 1" in (mine / BUG).read_bytes()


def test_reset_prefers_the_current_folder(mine, tmp_path, monkeypatch):
    main(["lab", str(tmp_path / "other"), "--copy-only"])
    monkeypatch.chdir(tmp_path / "other")
    main(["reset", "04"])
    assert Path("04_bug.old-1.ipynb").exists()
    assert b"my work" in (mine / BUG).read_bytes()


def interrupt(monkeypatch, function, call):
    """Press Ctrl-C in the given call of a function of `os`."""
    real, calls = getattr(os, function), []

    def interrupted(*args):
        calls.append(args)
        if len(calls) == call:
            raise KeyboardInterrupt
        return real(*args)

    monkeypatch.setattr(os, function, interrupted)


@pytest.mark.parametrize("function", ["fsync", "replace"])
@pytest.mark.parametrize("call", [1, 2, 3])
def test_an_interrupted_copy_is_finished_by_the_next_run(tmp_path, monkeypatch, function, call):
    main(["lab", str(tmp_path / "whole"), "--copy-only"])
    interrupt(monkeypatch, function, call)
    assert main(["lab", "--copy-only"]) == 130
    assert main(["lab", "--copy-only"]) == 0
    assert contents(tmp_path / "irkit-course") == contents(tmp_path / "whole")


@pytest.mark.parametrize("function", ["fsync", "rename", "replace"])
def test_an_interrupted_reset_loses_nothing(mine, monkeypatch, function):
    before = contents(mine)
    interrupt(monkeypatch, function, 1)
    assert main(["reset", "04"]) == 130
    assert sorted(contents(mine).values()) == sorted(before.values())


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_folder_in_a_checkout_leaves_it_clean():
    subprocess.run(["git", "init", "--quiet"], check=True)
    status = ["git", "status", "--porcelain"]
    before = subprocess.check_output(status)
    assert main(["lab", "my work", "--copy-only"]) == 0
    assert Path("my work", START).exists()
    assert subprocess.check_output(status) == before


def test_a_folder_in_use_gets_only_lessons(tmp_path):
    (tmp_path / ".gitignore").write_text("mine")
    main(["lab", str(tmp_path), "--copy-only"])
    assert (tmp_path / ".gitignore").read_text() == "mine"
    assert {path.name for path in tmp_path.iterdir()} == {".gitignore", "checkout", START, BUG}


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["lab", "notebooks"], "holds irkit's own files"),
        (["lab", "."], "holds irkit's own files"),
        (["reset", "04", "notebooks"], "holds irkit's own files"),
        (["lab", f"notebooks/{BUG}"], f"{BUG}: it is not a folder"),
        (["lab", f"notebooks/{BUG}/below"], "cannot write to"),
        (["reset", "99"], "no lesson is called '99'. There are: 00_start_here, 04_bug"),
        (["reset", ""], "no lesson is called ''"),
        (["reset", "04", "nowhere"], "no copy of the course in nowhere"),
    ],
)
def test_refusals(words, complaint, source, capsys):
    before = contents(source)
    assert main(words) == 1
    assert complaint in capsys.readouterr().err
    assert contents(source) == before


@pytest.mark.parametrize(
    ("words", "folder", "options"),
    [
        ("work --port 9999", "work", "--port 9999"),
        ("--port 9999 work", "work", "--port 9999"),
        ("--port=9999 work", "work", "--port=9999"),
        ("--no-browser work", "work", "--no-browser"),
        ("--port 9999", "irkit-course", "--port 9999"),
    ],
)
def test_dir_is_told_from_jupyterlabs_options(words, folder, options):
    found, rest = split_folder(words.split())
    assert (found.name, rest) == (folder, options.split())
