"""Follows the steps in docs/design.md, on a copy of the project."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGE = (ROOT / "docs/design.md").read_text(encoding="utf-8")


def section(title):
    return PAGE.partition(f"## {title}\n")[2].partition("\n## ")[0]


def files(title):
    return re.findall(r"```python\n# (\S+)\n(.*?)```", section(title), re.DOTALL)


@pytest.fixture
def python(tmp_path):
    """Runs Python in a copy of the project."""
    for folder in ("irkit", "notebooks", "tools", "tests"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "conftest.py"):
        shutil.copy(ROOT / name, tmp_path)

    def run(*words, **options):
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return subprocess.run(
            [sys.executable, *words], cwd=tmp_path, env=environment, text=True, capture_output=True, **options
        )

    return run


def test_the_reading_path_is_as_short_as_it_says():
    paths = re.findall(r"^\| `(\S+\.py)`", section("Reading the compiler"), re.MULTILINE)
    assert len(paths) > 5
    assert sum((ROOT / "irkit" / path).read_text(encoding="utf-8").count("\n") for path in paths) < 1200


SPLAT = """
from irkit import parse, print_ir
from irkit.draw import show_graph
from irkit.judge.compare import check_pair

def program(line):
    return parse(f"func.func @f(%x: f32) -> tensor<2xf32> {{ %t = {line} : tensor<2xf32> return %t : tensor<2xf32> }}")

splat = program("tensor.splat %x")
assert print_ir(parse(print_ir(splat, generic=True))) == print_ir(splat)
assert "tensor.splat" in repr(show_graph(splat))
assert check_pair(splat, program("tensor.from_elements %x, %x")).passed
assert check_pair(splat, program("arith.constant dense<1.0>")).failure
"""


def test_two_files_make_an_op(tmp_path, python):
    assert "unknown to irkit" in python("-c", SPLAT).stderr and len(files("Adding an op")) == 2
    for path, code in files("Adding an op"):
        with open(tmp_path / path, "a", encoding="utf-8") as file:
            file.write(f"\n\n{code}")
    assert python("-c", SPLAT).stderr == ""


def test_one_file_and_one_notebook_make_a_lesson(tmp_path, python, write_notebook):
    (bug_path, bug_file), (lesson_path, cells) = files("Adding a bug")
    (tmp_path / bug_path).write_text(bug_file, encoding="utf-8")
    faulty = bug_file.partition("\n\n\ndef program")[0]
    cells = [cell.replace("# The faulty function and its imports go here.", faulty) for cell in cells.split("\n\n")]
    write_notebook(tmp_path / lesson_path, *cells)

    example = python("-c", "from irkit.bugs import BUGS; print(BUGS['empty-encoding'].example)", check=True).stdout
    opt = ["-c", "import sys; from irkit.cli.opt import main; sys.exit(main())", "--canonicalize"]
    assert python(*opt, input=example).returncode == 0
    assert "doesn't match function result type" in python(*opt, "--bug=empty-encoding", input=example).stderr
    tests = python("-m", "pytest", "tests/test_lessons.py", "-k", "bug_empty_encoding")
    assert "2 passed" in tests.stdout, tests.stdout
