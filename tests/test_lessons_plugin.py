"""Lesson 14's C++ pattern, built by the learner's own command and judged by `irkit check` and lit."""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from lab_browser import NOTEBOOKS

from irkit import parse
from irkit.bugs import BUGS
from irkit.bugs.transpose_cast import still_forgets
from irkit.real.compilers import choose_compiler
from irkit.real.subjects import Command, Specimen

NEEDS = runpy.run_path(str(NOTEBOOKS / "cpp/build.py"))["NEEDS"]
can_build = pytest.mark.skipif(
    not all(file and Path(file).exists() for file in NEEDS.values()), reason=f"needs {', '.join(NEEDS)}"
)


def build(tmp_path, old="", new="", **environment):
    folder = shutil.copytree(NOTEBOOKS / "cpp", tmp_path / "my course/cpp", ignore=shutil.ignore_patterns(".*"))
    source = (folder / "MoveCast.cpp").read_text()
    assert old in source
    (folder / "MoveCast.cpp").write_text(source.replace(old, new))
    command = [sys.executable, folder / "build.py"]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


@can_build
def test_the_pattern_passes_and_does_lesson_04s_job(tmp_path):
    done = build(tmp_path)
    assert done.returncode == 0 and "No difference" in done.stdout and "Passed: 1" in done.stdout, done.stdout
    flags = [f"--load-pass-plugin={tmp_path}/my course/cpp/.build/MoveCast.so", "--pass-pipeline=any(move-cast)"]
    plugin = Command(choose_compiler("mlir-opt-22"), flags)
    programs = [Specimen(parse(case.program), case.program) for case in BUGS["transpose-cast"].stretch.cases()]
    reports = zip(programs, plugin.check(programs, 3), strict=True)
    judged = [(program, report) for program, report in reports if report]  # MLIR 22 refuses a few legal casts.
    assert not [report for _, report in judged if report.failure]
    # The pass visits each op once, so of a chain of casts it would move only the last.
    fired = [r for p, r in judged if still_forgets(p.module, p.module) and p.text.count("memref.cast") == 1]
    assert len(fired) > 50
    assert not [report for report in fired if report.undecided or still_forgets(report.after, report.after)]


@can_build
@pytest.mark.parametrize(
    ("old", "new", "words", "evidence"),
    [
        (
            "replaceOpWithNewOp<CastOp>(op, op.getType(), moved)",
            "replaceOp(op, moved)",
            "mlir-opt fails",
            "type of return operand",
        ),
        (" || !CastOp::canFoldIntoConsumerOp(cast)", "", "a lit test fails", "memref.transpose %[[SIZED]]"),
        (
            "op.getPermutationAttr()",
            "AffineMapAttr::get(inversePermutation(op.getPermutation()))",
            "irkit check does",
            "of @cube",
        ),
    ],
)
def test_a_wrong_pattern_is_refused(tmp_path, old, new, words, evidence):
    done = build(tmp_path, old, new)
    assert done.returncode == 1 and words in done.stdout.splitlines()[-1], done.stdout
    assert evidence in done.stdout


def test_it_says_what_is_missing(tmp_path):
    done = build(tmp_path, PATH=str(tmp_path))
    assert done.returncode == 1 and "lacks g++" in done.stdout and not done.stderr
