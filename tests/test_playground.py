"""The playground, and what is drawn of programs that come from anywhere."""

import shlex
from datetime import UTC, datetime

import pygraphviz
import pytest
from bs4 import BeautifulSoup

from irkit import parse
from irkit.bugs import BUGS
from irkit.cli.opt import main as irkit_opt
from irkit.draw import diff, show, show_graph
from irkit.draw.graph import MAX_BOXES, to_dot
from irkit.draw.maps import bug_map
from irkit.ir import print_ir
from irkit.judge.generator import generate
from irkit.widgets import Playground, TypeSets, judge

REDS = BUGS["wrong-unit-dim"].example
NASTY = "<script>alert(1)</script> $x$ & \\N `"
HOSTILE = """
func.func @"<script>alert(1)</script>"(%a: tensor<2xf32, "<b>$x$ \\22 \\\\N &amp;">) {
  "<script>.\\22$x$"(%a) ({
  ^bb0(%inner: f32):
    "x.yield"(%inner) {note = "</svg><img src=x>"} : (f32) -> ()
  }) : (tensor<2xf32, "<b>$x$ \\22 \\\\N &amp;">) -> ()
  return
}
"""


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


def assert_only_text(html, text):
    page = BeautifulSoup(html, "html.parser")
    assert not page.select("script, img, b b")
    assert text in page.text


def test_hostile_text_stays_text():
    module = parse(HOSTILE, allow_unregistered=True)
    for html in (show(module).html, show_graph(module).html, Playground(HOSTILE).screen.value):
        assert_only_text(html, "<script>alert(1)</script>")
    assert_only_text(Playground(NASTY).screen.value, NASTY)
    assert_only_text(Playground(REDS, f"--{NASTY[:25]}").screen.value, NASTY[:25])
    sets = TypeSets()
    sets.editors["a"].text.value = 'tensor<2x!x.y<"<script>">>'
    assert_only_text(sets.screen.value, "<script>")

    def fail(op, rewriter):
        raise ValueError(NASTY[:-1])

    assert_only_text(judge(BUGS["transpose-cast"].exercise, fail).html, NASTY[:-1])


def test_hostile_text_stays_text_in_dot():
    svg = pygraphviz.AGraph(string=to_dot(parse(HOSTILE, allow_unregistered=True))).draw(format="svg", prog="dot")
    assert_only_text(svg.decode().partition("?>")[2], 'tensor<2xf32, "<b>$x$ \\22 \\\\N &amp;">')


def test_hostile_text_stays_text_in_a_map():
    types = ['tensor<2xf32, "$\\\\nonsense{$">']
    plot = bug_map(BUGS["ranked-return"], ("source", types), ("result", types), label=lambda _: "$\\nonsense{$")
    assert plot._repr_png_().startswith(b"\x89PNG")  # Read as mathtext, it would raise.


def test_a_diff_marks_a_new_layout_in_one_piece():
    html = diff("return %a : tensor<2xf32>", "return %b : memref<2xf32, strided<[?]>>").html
    assert "2xf32<mark>, strided&lt;[?]&gt;</mark>&gt;" in html
