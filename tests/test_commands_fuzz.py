"""Every command, on seeded random arguments and files: an answer or a message, never a fault, and nothing lost."""

import argparse
import importlib
import os
import random
import re
from pathlib import Path

import pytest
from nbformat.v4 import new_markdown_cell

from irkit.bugs import BUGS
from irkit.cli import doctor, opt
from irkit.cli.main import COMMANDS, main
from irkit.cli.opt_flags import SWITCHES
from irkit.course import lessons
from irkit.course.health import Checkup
from irkit.passes.pipeline import PASSES

RUNS = int(os.environ.get("IRKIT_FUZZ_RUNS", "40"))
LESSON = "04_bug.ipynb"
PROGRAMS = ["whole.mlir", "changed.mlir", "cut.mlir"]
PLACES = [
    "noise",
    "empty",
    "folder",
    "course",
    f"course/{LESSON}",
    "absent",
    "absent/below",
    "empty/below",
    "loop",
    ".",
]
ODD_WORDS = ["", " ", "04", "0", "-1", "nan", "1e999", "9" * 30, "'", "%s {}", "é\n", "\udcff", "x" * 300, "--", "--?"]
PASS_FLAGS = [f"--{name}" for name in PASSES] + [f"--bug={name}" for name in BUGS] + ["--canonicalize=x=", "--bug="]
# These keep a command short, and keep it from starting a server or another program. The last of an option counts.
BOUNDS = {"--seconds": ["0.02"], "--opt": ["irkit-opt"], "--copy-only": []}
LEFT_OUT = {"-h", "--help", "--live", *BOUNDS}


def changed(text, rng):
    """The program with one word swapped for another of its own, or for a number."""
    words = re.split(r"(\W)", text)
    places = [place for place, word in enumerate(words) if word.strip()]
    words[rng.choice(places)] = rng.choice([words[rng.choice(places)], "0", "?", "9" * 19, ""])
    return "".join(words)


def make_files(program, rng):
    texts = [program, changed(program, rng), program[: rng.randrange(len(program))]]
    for name, text in zip(PROGRAMS, texts, strict=True):
        Path(name).write_text(text, encoding=rng.choice(["utf-8"] * 4 + ["utf-8-sig", "utf-16"]))
    Path("noise").write_bytes(rng.randbytes(200))
    Path("empty").touch()
    Path("folder").mkdir()
    Path("loop").symlink_to("loop")
    lessons.copy_missing(Path("course"))
    work = Path("course", LESSON)
    work.write_text(changed(work.read_text(), rng))
    return work.read_bytes()


def any_word(rng):
    return rng.choice(rng.choice([PROGRAMS, PLACES, PLACES, ODD_WORDS]))


def words_for(command, bug, rng):
    """Mostly what the command's own parser asks for, so that a run gets past it."""
    if command == "irkit-opt":
        flags = [*PASS_FLAGS, *(f"--{name}" for name in SWITCHES), "--pass-pipeline=builtin.module(", "-o=result"]
        return [rng.choice([*PROGRAMS, any_word(rng)]), *rng.sample(flags, rng.randrange(4))]
    parser = argparse.ArgumentParser()
    importlib.import_module(f"irkit.cli.{command}").add_arguments(parser)
    words = []
    for action in parser._actions:
        name = action.option_strings[-1] if action.option_strings else None
        if name is None:
            likely = {"DIR": PLACES, "LESSON": ["04"]}.get(action.metavar, PROGRAMS)
            words.append(rng.choice(likely) if rng.random() < 0.7 else any_word(rng))
        elif name in BOUNDS:
            words += [name, *BOUNDS[name]]
        elif name not in LEFT_OUT and rng.random() < 0.3:
            words += [name] if action.nargs == 0 else [name, rng.choice([*ODD_WORDS, "7", "folder", "loop"])]
    if command == "lab" or rng.random() < 0.1:
        words.append(any_word(rng))
    if command != "lab" and parser.get_default("rest") is not None:
        words += ["--", *rng.choice([[*bug.flags, f"--bug={bug.name}"], rng.sample(PASS_FLAGS, rng.randrange(3))])]
    return words


@pytest.mark.parametrize("command", [*COMMANDS, "irkit-opt"])
def test_random_arguments_and_files(command, tmp_path, monkeypatch, capfd, write_notebook):
    write_notebook(tmp_path / "source" / LESSON, new_markdown_cell("# A bug"), "judge(bug.exercise, fix)")
    monkeypatch.setattr(lessons, "SOURCE", tmp_path / "source")
    monkeypatch.setattr(Path, "home", Path.cwd)
    monkeypatch.setattr(doctor, "doctor", lambda: Checkup({}))
    monkeypatch.setattr(doctor, "find_compilers", list)
    statuses = set()
    for seed in range(RUNS):
        rng = random.Random(seed)
        (tmp_path / str(seed)).mkdir()
        monkeypatch.chdir(tmp_path / str(seed))
        bug = rng.choice(list(BUGS.values()))
        work, words = make_files(bug.example, rng), words_for(command, bug, rng)
        try:
            status = opt.main(words) if command == "irkit-opt" else main([command, *words])
        except SystemExit as exit:
            status = exit.code
        out, err = capfd.readouterr()
        assert status in range(4) and "Traceback" not in err, (seed, words, err)
        assert status == 0 or out or err, (seed, words)
        assert work in [path.read_bytes() for path in Path("course").glob("*.ipynb")], (seed, words)
        statuses.add(status)
    assert statuses - {2}, "no run got past its command line"
