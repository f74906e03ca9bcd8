"""Pictures and text, without a widget around them."""

import re
import sys
from itertools import combinations

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from irkit import parse_type
from irkit.bugs import BUGS
from irkit.draw import diff
from irkit.draw.diffs import hunks
from irkit.draw.maps import bug_map
from irkit.draw.markup import prose
from irkit.draw.memory import CELL, ROW, shared_views, show_memory, transposed_views
from irkit.judge.geometry import Geometry


def test_a_diff_marks_a_new_layout_in_one_piece():
    html = diff("return %a : tensor<2xf32>", "return %b : memref<2xf32, strided<[?]>>").html
    assert "2xf32<mark>, strided&lt;[?]&gt;</mark>&gt;" in html


def test_two_layouts_that_can_agree_are_drawn_so():
    a, b = repr(shared_views(parse_type("memref<?x?x?xi8, strided<[4, ?, 1]>>"), parse_type("memref<?x?x?xi8>"))).split(
        "\n"
    )
    assert a.removeprefix("a") == b.removeprefix("b")


def test_a_quoted_type_is_one_piece_of_code():
    assert prose("not 'tensor<2xf32>' here") == "not <code>&#x27;tensor&lt;2xf32&gt;&#x27;</code> here"


LINES = st.lists(
    st.sampled_from([f"%{name} = {op}" for name in "abcdefgh" for op in ("x.f", "x.g", "x.h")]), max_size=60
)


@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(LINES, LINES)
def test_a_diff_holds_all_of_both_texts_in_order(old, new):
    pieces = list(hunks(old, new))
    assert [line for hunk in pieces for line in hunk.old] == old
    assert [line for hunk in pieces for line in hunk.new] == new


@pytest.mark.parametrize(
    ("source", "cast", "slots"),
    [
        ("?x?xf32, strided<[?, ?], offset: ?>", "2x3xf32, strided<[8, 1], offset: 5>", [5, 6, 7, 13, 14, 15]),
        ("?x?xf32", "?x?xf32, strided<[3, 1]>", [0, 1, 2, 3, 4, 5]),
        ("2x2xf32, strided<[?, 1]>", "?x?xf32", [0, 1, 2, 3]),
        ("*xf32", "2x2xf32, strided<[1, 4], offset: 1>", [1, 5, 2, 6]),
    ],
)
def test_the_memory_of_a_transpose_has_both_types(source, cast, slots):
    types = parse_type(f"memref<{source}>"), parse_type(f"memref<{cast}>")
    assert repr(transposed_views(*types, (1, 0))).split("\n")[0].endswith(f"slots {slots}")


@pytest.mark.parametrize("cast", ["4x3xf32", "2x3xi8", "2x3xf32, strided<[8, 1]>", "2x3xf32, 1"])
def test_an_illegal_cast_gets_no_picture_of_one_view(cast):
    assert not transposed_views(parse_type("memref<2x3xf32>"), parse_type(f"memref<{cast}>"), (1, 0)).html


def test_a_view_too_large_to_draw_still_gives_its_formula():
    type = parse_type("memref<100x200xf32>")
    assert "`transposed[i, j]` is in slot `0 + i*1 + j*200`" in repr(transposed_views(type, type, (1, 0)))


def test_no_two_cells_of_a_rank_4_view_overlap():
    page = BeautifulSoup(show_memory({"view": Geometry.dense((3, 2, 2, 4))}).html, "html.parser")
    corners = [(float(rect["x"]), float(rect["y"])) for rect in page.select(".linked rect")]
    assert len(corners) == 2 * 48 and not page.select("[tabindex]")
    assert all(abs(x - u) >= CELL or abs(y - v) >= ROW for (x, y), (u, v) in combinations(corners, 2))


def small_map():
    types = ["memref<2x3xf32>", "memref<?x?xf32>", "memref<4x3xf32>"]
    return bug_map(BUGS["transpose-cast"], ("source", types[:2]), ("cast", types))


def test_a_map_takes_its_colours_from_the_theme():
    page = BeautifulSoup(small_map().html, "html.parser")
    assert "var(--bad-cell)" in page.select_one('[data-cell="0-0-1"] path')["style"]
    assert not re.search(r"(fill|stroke): #", str(page)) and "faulty rule" in page.text


def test_without_matplotlib_a_map_is_a_table_of_the_same_cells(monkeypatch):
    monkeypatch.delitem(sys.modules, "irkit.draw.map_figure", raising=False)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    tables = BeautifulSoup(small_map().html, "html.parser").select("table")
    cells = [[[cell.text for cell in row.select(".cell")] for row in table.select("tr")[1:]] for table in tables]
    assert cells == [[["ok", "X", ""], ["X", "ok", "X"]], [["ok", "-", ""], ["-", "ok", "-"]]]
