"""The playground, and what is drawn of programs that come from anywhere."""

import re
import shlex

import numpy as np
import pytest
from bs4 import BeautifulSoup
from long_programs import stores_then_transpose
from panels import controls, press, upload

from irkit.bugs import BUGS
from irkit.cli.opt import main as irkit_opt
from irkit.draw.graph import MAX_BOXES
from irkit.ir import print_ir
from irkit.judge.generator import generate
from irkit.widgets import Explorer, Playground
from irkit.widgets.flags import MENU

REDS = BUGS["wrong-unit-dim"].example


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
    assert len(before.select("rect:not(.badge)")) <= MAX_BOXES and "%v150" in before.text and "%v152" in before.text


@pytest.mark.parametrize("seed", range(25))
def test_every_step_of_a_generated_program_can_be_drawn(seed):
    playground = Playground(print_ir(generate(seed)), "--eliminate-empty-tensors --canonicalize")
    playground.add_pass.index = 4
    playground.run.value = True
    for step in range(1, len(playground.trace) + 1):
        playground.steps.slider.value = step
        assert f"Step {step} of" in repr(playground)


def test_the_typed_text_comes_back_after_two_files():
    playground = Playground(REDS)
    playground.program.value = "func.func private @typed()"
    upload(playground, b"func.func private @first()")
    upload(playground, b"func.func private @second()")
    press(playground, "Bring back my text")
    assert "@typed" in repr(playground)


@pytest.mark.parametrize("data", ["[[1,2],[3]]", "None", "9" * 23, "'text'", "[1, 2], 3", "{1: 2}", "1j"])
def test_bad_data_is_explained(data):
    playground = Playground("func.func @same(%x: i32) -> i32 { return %x : i32 }")
    playground.run.value, playground.data.value = True, data
    assert re.search(r"Before the passes:\n.*(argument|%x)", repr(playground))


FUNCTIONS = """
func.func @fill(%row: memref<2xf32>, %x: f32) {
  linalg.fill ins(%x : f32) outs(%row : memref<2xf32>)
  return
}
func.func @same(%x: i32) -> i32 {
  return %x : i32
}"""


def test_any_function_can_be_run_and_what_it_writes_is_shown():
    playground = Playground(FUNCTIONS)
    playground.run.value = True
    assert "Arguments of @same" in repr(playground)
    playground.running.function.value, playground.data.value = "@fill", "[1, 2], 7"
    assert "Arguments of @fill" in repr(playground)
    assert repr(playground).count("It returns nothing.\n%row then holds\n[7, 7]") == 2


@pytest.mark.parametrize("name", BUGS)
def test_each_bug_can_be_shown_from_the_menu_and_its_command_pasted_back(name):
    playground = Playground(BUGS[name].example, "")
    playground.bugs[name].value = True
    verdicts = []
    for flag in MENU.values():
        playground.flags.value = ""
        playground.add_pass.value = flag
        verdicts.append("refuses" in repr(playground) or "breaks law" in repr(playground))
        if flag.partition("=")[0] not in " ".join(BUGS[name].flags):
            assert verdicts[-1] or "needs other passes" in repr(playground)
    assert any(verdicts)
    if BUGS[name].flags:
        playground.flags.value = " ".join(BUGS[name].flags)
        shown, command = repr(playground), playground.command
        playground.bugs[name].value = False
        for pasted in (command, command.partition("input.mlir")[2]):
            playground.flags.value = pasted
            assert repr(playground) == shown and "breaks law" in shown


@pytest.mark.parametrize(
    "start", ["canonicalize", "--canonicalize", "func.func(canonicalize)", "builtin.module(canonicalize)"]
)
def test_a_pass_can_be_added_to_any_spelling(start, tmp_path, monkeypatch):
    playground = Playground(REDS, start)
    playground.add_pass.index = len(MENU)
    assert [stage.name for stage in playground.trace.stages] == ["canonicalize", "one-shot-bufferize"]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "input.mlir").write_text(REDS)
    assert irkit_opt(shlex.split(playground.command)[1:]) == 0


def test_one_button_goes_to_the_first_step_that_breaks():
    playground = Playground(stores_then_transpose(150))
    assert playground.steps.broken not in controls(playground)
    playground.bugs["transpose-cast"].value = True
    press(playground, "First step that breaks")
    step = playground.steps.step
    assert playground.trace[step].error and not playground.trace[step - 1].error
    assert "`fold_cast_into_transpose` on `%flipped" in repr(playground)


def test_a_program_that_has_no_meaning_says_why():
    bug = BUGS["unranked-source"]
    types = {"lhs": "tensor<2x2xf32>", "rhs": "tensor<3x4xf32>", "outs": "tensor<2x4xf32>"}
    explorer = Explorer(bug)
    explorer.load(types)
    for panel in (explorer, Playground(bug.program(**explorer.settings))):
        assert "has no meaning" in repr(panel) and "2 columns against 3 rows" in repr(panel)


def test_a_difference_on_typed_data_leaves_no_green_verdict():
    program = """
    func.func @rare(%image: tensor<2x4x3xf32>, %other: tensor<1x3xf32>, %n: i32) -> tensor<1x3xf32> {
      %one = arith.constant 1 : index
      %secret = arith.constant 1522756 : i32
      %square = arith.muli %n, %n : i32
      %found = arith.cmpi eq, %square, %secret : i32
      %reds = tensor.extract_slice %image[%one, 0, 0] [1, 3, 1] [1, 1, 1] : tensor<2x4x3xf32> to tensor<1x3xf32>
      %either = arith.select %found, %reds, %other : tensor<1x3xf32>
      return %either : tensor<1x3xf32>
    }"""
    playground = Playground(program, "--canonicalize --bug=wrong-unit-dim")
    assert "All is well" in repr(playground)
    playground.run.value = True
    playground.data.value = f"{np.arange(24).reshape(2, 4, 3).tolist()}, [[0, 0, 0]], 1234"
    assert "breaks law 3" in repr(playground) and "All is well" not in repr(playground)


def test_the_op_that_is_undefined_after_the_passes_is_marked():
    bug = BUGS["call-drops-offset"]
    page = BeautifulSoup(Playground(bug.example, f"{bug.flags[0]} --bug={bug.name}").screen.value, "html.parser")
    assert "memref.cast" in page.select_one("svg .failing").text and page.select_one(".line.failing")


def test_a_text_outlives_its_cell_whichever_playground_came_last():
    first, second = Playground(REDS), Playground(FUNCTIONS)
    assert second.undo not in controls(second)
    first.program.value = "func.func private @typed()"
    press(again := Playground(REDS), "Bring back my text")
    assert "@typed" in repr(again)
