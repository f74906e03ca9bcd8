"""What the graphs show: their marks, their frames, and which part of a long program."""

import re
from typing import NamedTuple

import pytest
from bs4 import BeautifulSoup
from long_programs import layers, stores_then_transpose

from irkit import Trace, parse
from irkit.bugs import BUGS
from irkit.draw.change import show_change, whole_run
from irkit.draw.graph import Graph, show_graph

TRANSPOSE = BUGS["transpose-cast"]


class Mark(NamedTuple):
    kind: str
    badge: str
    text: str  # The first line of a box, or the label of an arrow.


def pictures(trace, step=None):
    change = trace[step] if step is not None else whole_run(trace)
    page = BeautifulSoup(show_change(change, change.error if step is not None else trace.error).html, "html.parser")
    return page, *page.select("svg")


def marks(svg):
    return {
        Mark(group["class"][1], "".join(b.text for b in group.select("text.badge")), group.select_one("text").text)
        for group in svg.select("g.marked")
    }


def test_a_fold_that_moves_an_arrow():
    page, before, after = pictures(Trace(TRANSPOSE.example, "canonicalize", TRANSPOSE.rules))
    assert marks(before) == {("erased", "\N{MINUS SIGN}", "%any = memref.cast"), ("erased", "", "source")}
    assert marks(after) == {("failing", "!", "%flipped = memref.transpose"), ("new", "", "source")}
    assert [key["class"] for key in page.select(".legend span")] == [["new"], ["erased"], ["failing"]]


def test_a_pattern_that_replaces_an_op():
    program = """
    func.func @f() -> tensor<?xf32> {
      %two = arith.constant 2 : index
      %blank = tensor.empty(%two) : tensor<?xf32>
      return %blank : tensor<?xf32>
    }"""
    trace = Trace(program, "canonicalize")
    _, before, after = pictures(trace, step=0)
    assert marks(before) == {("erased", "\N{MINUS SIGN}", "%blank = tensor.empty"), ("erased", "", "value")}
    assert marks(after) == {
        ("new", "+", "%empty = tensor.empty"),
        ("new", "+", "%cast = tensor.cast"),
        ("changed", "~", "func.return from @f"),
        ("new", "", "value"),
    }
    assert [piece.text for piece in after.select(".hot")] == ["2"]


def test_a_run_that_changes_nothing_marks_nothing():
    page, before, after = pictures(Trace(TRANSPOSE.example, "canonicalize"))
    assert not marks(before) and not marks(after) and not page.select(".legend span")


def test_an_argument_that_changes_its_type_is_marked():
    bug = BUGS["ranked-return"]
    assert ("changed", "~", "%data") in marks(pictures(Trace(bug.example, bug.flags))[2])


@pytest.mark.parametrize("stores", [1, 20, 150])
def test_the_failing_op_is_in_the_picture_with_its_line(stores):
    program = stores_then_transpose(stores)
    line = next(number for number, text in enumerate(program.split("\n"), 1) if "memref.transpose" in text)
    trace = Trace(program, "canonicalize", TRANSPOSE.rules)
    page = BeautifulSoup(show_change(whole_run(trace), trace.error, in_full=True).html, "html.parser")
    before, after = page.select("svg")
    assert ("failing", f"! line {line}", "%flipped = memref.transpose") in marks(after)
    assert "%flipped = memref.transpose" in before.text
    assert re.match(rf" *{line} +%flipped = memref.transpose", page.select_one(".line.failing").text)


def test_a_long_run_can_be_read_whole_and_in_order():
    trace = Trace(layers(60), "canonicalize")
    page, *_ = pictures(trace)
    result = page.select_one("details .copyable").text
    assert repr(parse(result)) == repr(trace.after)
    lines = [line.text for line in page.select(".listing .line")]
    assert [line[2:-1] for line in lines if line[0] != "-"] == result.split("\n")
    assert "".join(line[0] for line in lines if "linalg.matmul" in line) == "-+" * 60


def test_a_step_in_a_long_run_folds_what_did_not_change():
    trace = Trace(layers(60), "canonicalize")
    page, *_ = pictures(trace, step=len(trace) // 2)
    listing = page.select_one(".listing")
    assert len(listing.select(".line")) < 30
    for fold in listing.select("details"):
        count = int(fold.summary.extract().text.split()[0])
        assert fold.text.count("\n") == count
    kept = [line[2:] for line in listing.text.splitlines() if line[0] != "-"]
    assert kept == page.select_one("details .copyable").text.split("\n")


LOOP = """
func.func @layer(%x: tensor<4x3xf32>, %bias: tensor<3xf32>, %n: index, %c: i1) -> tensor<4xf32> {
  %sums = tensor.empty() : tensor<4xf32>
  %last = scf.for %i = %n to %n step %n iter_args(%acc = %sums) -> (tensor<4xf32>) {
    %next = linalg.generic {
        indexing_maps = [affine_map<(a, b) -> (a, b)>, affine_map<(a, b) -> (b)>, affine_map<(a, b) -> (a)>],
        iterator_types = ["parallel", "reduction"]}
        ins(%x, %bias : tensor<4x3xf32>, tensor<3xf32>) outs(%acc : tensor<4xf32>) {
    ^bb0(%p: f32, %q: f32, %sum: f32):
      %s = arith.subf %p, %q : f32
      %square = arith.mulf %s, %s : f32
      %kept = arith.select %c, %square, %q : f32
      %more = arith.addf %sum, %kept : f32
      %twice = arith.mulf %more, %p : f32
      linalg.yield %twice : f32
    } -> tensor<4xf32>
    scf.yield %next : tensor<4xf32>
  }
  return %last : tensor<4xf32>
}"""


def test_a_region_is_a_frame_around_its_arguments_and_ops():
    svg = BeautifulSoup(show_graph(LOOP).html, "html.parser").svg
    (frame,) = svg.select("rect.frame")
    left, top, width, height = (float(frame[name]) for name in ("x", "y", "width", "height"))
    inside = {
        text.text.split()[0]
        for text in svg.select("text:has(.name, .op), text.name, text.op")
        if 0 < float(text["x"]) - left < width and 0 < float(text["y"]) - top < height
    }
    assert inside == {"%last", "%i", "%acc", "%next", "scf.yield"}
    assert {mark.text for mark in marks(svg) if mark.kind == "carried"} == {"first trip", "next trip"}


def test_what_a_loop_carries_goes_to_its_block_argument():
    graph = Graph(parse(LOOP))
    names = {key: node.names or node.op for key, node in graph.nodes.items()}
    carried = {(names[arrow.tail], names[arrow.head]) for arrow in graph.arrows if arrow.mark}
    assert carried == {("%sums", "%acc"), ("scf.yield", "%acc")}
    assert ("%c", "%next", "body") in {(names[arrow.tail], names[arrow.head], arrow.label) for arrow in graph.arrows}


def test_a_generic_is_one_box_with_its_formula():
    (node,) = (node for node in Graph(parse(LOOP)).nodes.values() if node.op.startswith(("linalg", "arith")))
    assert node.body == (
        "for each i, reducing over j",
        "%s = %x[i, j] - %bias[j]",
        "%twice = (%next[i] + select(%c, %s * %s, %bias[j])) * %x[i, j]",
        "%next[i] = %twice",
    )
