"""The playground, and what is drawn of programs that come from anywhere."""

import shlex
from datetime import UTC, datetime

import pytest
from bs4 import BeautifulSoup

from irkit.bugs import BUGS
from irkit.cli.opt import main as irkit_opt
from irkit.draw.graph import MAX_BOXES
from irkit.ir import print_ir
from irkit.judge.generator import generate
from irkit.widgets import Playground

REDS = BUGS["wrong-unit-dim"].example


def upload(playground, data):
    file = {"name": "mine.mlir", "type": "", "size": len(data), "last_modified": datetime.now(UTC)}
    playground.upload.set_trait("value", ({**file, "content": memoryview(data)},))


def test_the_command_does_what_the_panel_shows(tmp_path, monkeypatch, capsys):
    playground = Playground(REDS)
    playground.bugs["wrong-unit-dim"].value = True
    playground.add_pass.index = 4
    assert "one-shot-bufferize" in playground.flags.value
    monkeypatch.chdir(tmp_path)
    (tmp_path / "input.mlir").write_text(REDS)
    assert irkit_opt(shlex.split(playground.command)[1:]) == 0
    assert capsys.readouterr().out.strip() == print_ir(playground.trace.after).strip()


def test_running_on_data_shows_the_wrong_numbers():
    playground = Playground(REDS)
    playground.run.value = playground.bugs["wrong-unit-dim"].value = True
    assert "Before the passes:\n[[13, 16, 19]]\nAfter the passes:\n[[13, 14, 15]]" in repr(playground)
    playground.data.value = "[1, 2]"
    assert "does not fit tensor<2x4x3xf32>" in repr(playground)
    playground.data.value = "__import__('os')"
    assert "numbers and nested lists" in repr(playground)


def test_errors_point_at_the_line():
    playground = Playground(REDS.replace("%image[", "%picture["))
    assert "Line 3: use of undeclared SSA value name" in repr(playground)
    assert "%picture" in BeautifulSoup(playground.screen.value, "html.parser").select_one(".failing").text
    playground.program.value, playground.flags.value = REDS, "--tidy"
    assert "unknown pass 'tidy'" in repr(playground)


def test_opening_a_file_keeps_the_old_text():
    playground = Playground(REDS)
    upload(playground, "\ufefffunc.func @mine() {\r\n\treturn\r\n}".encode())
    assert "@mine" in repr(playground)
    playground.undo.click()
    assert "@reds" in repr(playground)
    upload(playground, REDS.encode("utf-16"))
    assert "mine.mlir is UTF-16" in repr(playground) and "@reds" in playground.program.value


def test_a_large_program_shows_the_neighbourhood_of_the_change():
    type, lines = "tensor<2xf32>", []
    for n in range(200):
        op = f"tensor.cast %v{n} : {type} to" if n == 150 else f"linalg.fill ins(%x : f32) outs(%v{n} : {type}) ->"
        lines.append(f"%v{n + 1} = {op} {type}")
    playground = Playground(
        f"func.func @f(%v0: {type}, %x: f32) -> {type} {{\n{chr(10).join(lines)}\nreturn %v200 : {type}\n}}"
    )
    before = BeautifulSoup(playground.screen.value, "html.parser").svg
    assert "%v151 = tensor.cast" in before.text
    assert len(before.select("rect:not(.badge)")) == MAX_BOXES


@pytest.mark.parametrize("seed", range(25))
def test_every_step_of_a_generated_program_can_be_drawn(seed):
    playground = Playground(print_ir(generate(seed)), "--eliminate-empty-tensors --canonicalize")
    playground.add_pass.index = 4
    playground.run.value = True
    for step in range(1, len(playground.trace) + 1):
        playground.steps.slider.value = step
        assert f"Step {step} of" in repr(playground)
