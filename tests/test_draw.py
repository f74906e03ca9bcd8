"""Pictures and text, without a widget around them."""

from irkit import parse_type
from irkit.draw import diff
from irkit.draw.markup import prose
from irkit.draw.memory import shared_views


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
