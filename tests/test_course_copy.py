"""`irkit lab --copy-only` and `irkit reset`: a learner's files are never lost."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_output

from irkit.cli.lab import split_folder, with_defaults
from irkit.cli.main import main
from irkit.course import lessons
from irkit.support.words import shell_word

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
    assert notice.endswith(f"irkit reset 04_bug {shell_word(mine)}")
    main(["reset", "04_bug", str(mine)])
    assert lessons.outdated(mine) == []


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
def test_the_command_for_a_newer_lesson_can_be_pasted_whatever_the_folder_is_called(source, tmp_path, capsys):
    folder = tmp_path / 'my "$HOME" `pwd`'
    folder.mkdir()
    (folder / BUG).write_bytes(b"{}")
    main(["lab", str(folder), "--copy-only"])
    word = capsys.readouterr().out.partition("irkit reset 04_bug ")[2]
    assert subprocess.check_output(f"printf %s {word}", shell=True, text=True) == str(folder)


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


@pytest.mark.parametrize("function", ["fsync", "link"])
@pytest.mark.parametrize("call", [1, 2, 3])
def test_an_interrupted_copy_is_finished_by_the_next_run(tmp_path, monkeypatch, function, call):
    main(["lab", str(tmp_path / "whole"), "--copy-only"])
    interrupt(monkeypatch, function, call)
    assert main(["lab", "--copy-only"]) == 130
    assert main(["lab", "--copy-only"]) == 0
    assert contents(tmp_path / "irkit-course") == contents(tmp_path / "whole")


@pytest.mark.parametrize("function", ["fsync", "replace", "link"])
def test_an_interrupted_reset_loses_nothing(mine, monkeypatch, function):
    before = contents(mine)
    interrupt(monkeypatch, function, 1)
    assert main(["reset", "04"]) == 130
    assert sorted(contents(mine).values()) == sorted(before.values())


def before_first(monkeypatch, function, action):
    """Let something else happen just before the first call of a function of `os`."""
    real = getattr(os, function)

    def delayed(*args):
        monkeypatch.setattr(os, function, real)
        action()
        return real(*args)

    monkeypatch.setattr(os, function, delayed)


@pytest.mark.parametrize("function", ["fsync", "replace", "link"])
@pytest.mark.parametrize("rival", [["reset", "04"], ["lab", "--copy-only"]])
def test_a_command_in_the_middle_of_a_reset_loses_nothing(mine, monkeypatch, function, rival):
    work = (mine / BUG).read_bytes()
    before_first(monkeypatch, function, lambda: main(rival))
    assert main(["reset", "04"]) == 0
    assert work in contents(mine).values()
    assert b"first = 1" in (mine / BUG).read_bytes()


@pytest.mark.parametrize("command", [["reset", "04"], ["lab", "--copy-only"]])
def test_a_save_in_the_middle_of_a_command_is_kept(mine, monkeypatch, command):
    (mine / BUG).unlink()
    before_first(monkeypatch, "link", lambda: (mine / BUG).write_bytes(b"just saved"))
    assert main(command) == 0
    assert b"just saved" in contents(mine).values()


def test_racing_resets_lose_nothing(mine, source):
    with ThreadPoolExecutor(4) as pool:
        for number in range(25):
            (mine / BUG).write_text(f"work {number}")
            list(pool.map(lessons.reset, [source / BUG] * 4, [mine] * 4))
    assert {f"work {number}".encode() for number in range(25)} <= set(contents(mine).values())


def test_a_file_system_without_links(mine, monkeypatch):
    work = (mine / BUG).read_bytes()
    monkeypatch.delattr(os, "link")
    assert main(["reset", "04"]) == 0
    assert (mine / "04_bug.old-1.ipynb").read_bytes() == work
    assert b"first = 1" in (mine / BUG).read_bytes()


def test_the_next_run_clears_up_after_a_killed_one(tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/.irkit-0123456789abcdef.tmp").write_text("half")
    assert main(["lab", str(tmp_path / "work"), "--copy-only"]) == 0
    assert set(contents(tmp_path / "work")) == {".gitignore", START, BUG}


def test_data_files_reach_an_existing_folder_and_are_reset_with_their_lesson(mine, source, write_notebook):
    write_notebook(source / "14_real.ipynb", "build('plugin/Rule.cpp')")
    (source / "plugin/__pycache__").mkdir(parents=True)
    for name in ("plugin/Rule.cpp", "plugin/__pycache__/a.pyc", "plugin/.hidden", "other.bin"):
        (source / name).write_bytes(b"\xff original")
    assert main(["lab", "--copy-only"]) == 0
    assert contents(mine / "plugin") == {"Rule.cpp": b"\xff original"}
    for name in ("plugin/Rule.cpp", "other.bin"):
        (mine / name).write_bytes(b"edited")
    assert main(["lab", "--copy-only"]) == main(["reset", "14"]) == main(["reset", "14"]) == 0
    assert contents(mine / "plugin") == {"Rule.cpp": b"\xff original", "Rule.old-1.cpp": b"edited"}
    assert (mine / "other.bin").read_bytes() == b"edited"
    assert main(["reset", "other.bin"]) == 0
    assert (mine / "other.old-1.bin").read_bytes() == b"edited"


@pytest.mark.parametrize("command", [["lab", "--copy-only"], ["reset", "04"], ["export"], ["progress"]])
def test_a_loop_of_links_for_a_folder(command, capsys):
    Path("loop").symlink_to("loop")
    assert main([*command, "loop"]) == 1
    assert "loop" in capsys.readouterr().err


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
        (["lab", "notebooks/below"], "holds irkit's own files"),
        (["lab", "a file"], "a file: it is not a folder"),
        (["lab", "a file/below"], "cannot write to"),
        (["reset", "99"], "no lesson is called '99'. There are: 00_start_here, 04_bug"),
        (["reset", ""], "no lesson is called ''"),
        (["reset", "04", "nowhere"], "no copy of the course in nowhere"),
    ],
)
def test_refusals(words, complaint, source, capsys):
    Path("a file").touch()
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


def test_the_browser_is_sent_to_an_address_unless_the_learner_says_otherwise():
    def redirects(*options):
        return [word for word in with_defaults(Path("work"), list(options)) if "use_redirect_file" in word]

    assert redirects() == ["--ServerApp.use_redirect_file=False"]
    assert redirects("--ServerApp.use_redirect_file=True") == ["--ServerApp.use_redirect_file=True"]
