"""The examples in the README and in docs/ are true. Those of one page run in order, in one empty folder.

- A `python` block is a doctest.
- A `console` block has `$ ` commands, each followed by its output. `...` stands for any text.
- An `mlir` block whose first line is a comment such as `// flip.mlir` is saved under that name.
"""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(python|console|mlir)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
EXAMPLE = re.compile(r"^(?:>>>|\$) ", re.MULTILINE)


def run_python(code, names, page, line):
    test = doctest.DocTestParser().get_doctest(code, names, page.name, str(page), line)
    report = []
    failed, _ = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, out=report.append, clear_globs=False)
    assert not failed, "".join(report)
    names.update(test.globs)


def run_console(session):
    for command, _, expected in (entry.partition("\n") for entry in re.split(r"(?m)^\$ ", session)[1:]):
        run = subprocess.run(
            command, shell=True, input="", stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=120
        )
        got, expected = run.stdout.rstrip(), expected.rstrip()
        assert doctest.OutputChecker().check_output(expected, got, doctest.ELLIPSIS), f"$ {command}\n{got}"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text(encoding="utf-8"))], ids=lambda page: page.name
)
def test_the_examples_of_a_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    text, names = page.read_text(encoding="utf-8"), {}
    for block in BLOCK.finditer(text):
        language, code = block.groups()
        if language == "python":
            run_python(code, names, page, text.count("\n", 0, block.start(2)))
        elif language == "console":
            run_console(code)
        elif file := re.match(r"// ([\w-]+\.mlir)\n", code):
            Path(file[1]).write_text(code, encoding="utf-8")
