"""Follows "Adding a bug" in docs/design.md, on a copy of the project."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_one_file_and_one_notebook_make_a_lesson(tmp_path, write_notebook):
    for folder in ("irkit", "notebooks", "tools", "tests"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "conftest.py"):
        shutil.copy(ROOT / name, tmp_path)
    page = (ROOT / "docs/design.md").read_text(encoding="utf-8")
    (bug_path, bug_file), (lesson_path, cells) = re.findall(r"```python\n# (\S+)\n(.*?)```", page, re.DOTALL)
    (tmp_path / bug_path).write_text(bug_file, encoding="utf-8")
    faulty = bug_file.partition("\n\n\ndef program")[0]
    cells = [cell.replace("# The faulty function and its imports go here.", faulty) for cell in cells.split("\n\n")]
    write_notebook(tmp_path / lesson_path, *cells)

    def python(*words, **options):
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return subprocess.run(
            [sys.executable, *words], cwd=tmp_path, env=environment, text=True, capture_output=True, **options
        )

    example = python("-c", "from irkit.bugs import BUGS; print(BUGS['empty-encoding'].example)", check=True).stdout
    opt = ["-c", "import sys; from irkit.cli.opt import main; sys.exit(main())", "--canonicalize"]
    assert python(*opt, input=example).returncode == 0
    assert "doesn't match function result type" in python(*opt, "--bug=empty-encoding", input=example).stderr
    tests = python("-m", "pytest", "tests/test_lessons.py", "-k", "bug_empty_encoding")
    assert "2 passed" in tests.stdout, tests.stdout
