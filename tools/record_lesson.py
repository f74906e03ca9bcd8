"""Record lesson 14's commands and traces with a real compiler. Refresh the notebook afterwards."""

import argparse
import json
import os
import re
import shlex
from pathlib import Path

import nbformat
from lab_browser import NOTEBOOKS

from irkit.course.terminal import COMMANDS, Terminal
from irkit.real.blame import blame, without_pattern

LESSON = NOTEBOOKS / "14_the_real_compiler.ipynb"


class Recorder(Terminal):
    def __init__(self, folder: str, compiler: str) -> None:
        super().__init__(folder, compiler)
        self.statuses, self.outputs = {}, {}

    def output(self, words: list[str]) -> tuple[int, str]:
        if (command := shlex.join(words)) not in self.outputs:
            self.statuses[command], self.outputs[command] = super().output(words)
        return self.statuses[command], self.outputs[command]


def lessons_commands() -> list[str]:
    code = "\n".join(cell.source for cell in nbformat.read(LESSON, as_version=4).cells if cell.cell_type == "code")
    return re.findall(r'^real\.run\("(.*)"\)', code, re.MULTILINE)


def record(compiler: str) -> None:
    """The lesson's own commands, and for each program all that a learner is taught to do with one."""
    real = Recorder("real", compiler)
    programs = {path.as_posix(): path.read_text(encoding="utf-8") for path in sorted(Path("real").glob("*.mlir"))}
    commands = lessons_commands()
    for file, text in programs.items():
        real.trace(file).save(real.trace_path(file))
        culprit = blame(text, "--canonicalize", real.compiler).culprit
        commands += [
            f"mlir-opt {file}",
            f"mlir-opt {file} --canonicalize",
            shlex.join(["mlir-opt", file, *without_pattern(["--canonicalize"], culprit.rule)]),
            *(f"irkit {tool} {file} --opt mlir-opt -- --canonicalize" for tool in ("reduce", "blame")),
        ]
        if search := getattr(real.halve(file), "tries", None):
            real.halve(file, tuple(range(len(search) + 1)))
    for command in commands:
        real.output(shlex.split(command))
    parts = {"by": {"name": real.compiler.name, "label": real.compiler.label}, "programs": programs}
    parts |= {"statuses": real.statuses, "outputs": real.outputs}
    (real.folder / COMMANDS).write_text(json.dumps(parts, indent=1) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler", nargs="?", default="mlir-opt-22")
    chosen = parser.parse_args().compiler
    os.chdir(NOTEBOOKS)
    record(chosen)
