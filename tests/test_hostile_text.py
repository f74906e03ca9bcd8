"""What users write stays text, in HTML, SVG, DOT and plots."""

import pygraphviz
from bs4 import BeautifulSoup

from irkit import parse
from irkit.bugs import BUGS
from irkit.draw import show, show_graph
from irkit.draw.dot import to_dot
from irkit.draw.maps import bug_map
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
    assert_only_text(plot._repr_html_(), "$\\nonsense{$")  # Read as mathtext, it would raise.
