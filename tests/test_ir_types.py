"""Types as text and as values, and which of them can be cast to which."""

from itertools import product

import pytest

from irkit import DYNAMIC, parse_type
from irkit.dialects import layouts, tensor
from irkit.ir import MemRefType, ParseError, RankedTensorType, StridedLayout, f32, row_major_strides


@pytest.mark.parametrize(
    "text",
    [
        *("i1", "si8", "ui64", "bf16", "f8E4M3FN", "index", "tensor<f32>", "tensor<0x?xindex>", "tensor<*xbf16>"),
        'tensor<5xf32, "tiled">',
        "memref<*xi8, 3>",
        "memref<5x?xf32, strided<[?, -1], offset: ?>, 1>",
        "memref<f32, strided<[], offset: 7>>",
        "memref<5xf32, affine_map<(d0)[s0] -> (d0 floordiv 2 + s0)>>",
        "memref<5xvector<4xf32>, #gpu.address_space<global>>",
        "(f32, i8) -> ((f32) -> ())",
    ],
)
def test_a_type_prints_as_it_was_read(text):
    assert str(parse_type(text)) == text


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        (" tensor < 5 x ? x f32 > ", "tensor<5x?xf32>"),
        ("tensor<0xf32>", "tensor<0xf32>"),
        ("memref<5xf32, strided<[1], offset: 0>, 0>", "memref<5xf32, strided<[1]>>"),
        ("memref<5x7xf32, affine_map<(i, j) -> (i, j)>>", "memref<5x7xf32>"),
    ],
)
def test_a_type_prints_in_its_usual_form(text, printed):
    assert str(parse_type(text)) == printed


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("", 1, "expected a type"),
        ("tensor<5>", 9, "expected 'x' in dimension list"),
        ("tensor<-1xf32>", 8, "a size: 0 or more"),
        ("tensor<5xfloat>", 10, "but found 'float'"),
        ("tensor<5xtensor<f32>>", 10, "invalid tensor element type"),
        ("memref<5xf32, strided<[1, 1]>>", 15, "expected the number of strides to match the rank"),
        ("memref<*xf32, strided<[1]>>", 15, "cannot have affine map for unranked memref type"),
        ("memref<5xf32, 1, 2>", 18, "multiple memory spaces"),
        ("f32 f32", 5, "unexpected text after the type"),
    ],
)
def test_a_wrong_type_is_refused_at_its_place(text, column, message):
    with pytest.raises(ParseError, match=message) as caught:
        parse_type(text)
    assert caught.value.location.column == column


def test_types_are_frozen_values():
    type = parse_type("tensor<5x?xf32>")
    assert {type} == {RankedTensorType((5, DYNAMIC), f32)}
    with pytest.raises(AttributeError):
        type.shape = (1,)


def test_another_shape_keeps_the_rest():
    assert str(parse_type('tensor<?xi8, "tiled">').with_shape([5])) == 'tensor<5xi8, "tiled">'
    assert str(parse_type("memref<?xi8, strided<[2]>, 1>").with_shape([5])) == "memref<5xi8, strided<[2]>, 1>"


def test_strides_come_from_any_kind_of_layout():
    assert row_major_strides((2, DYNAMIC, 5, 7)) == (DYNAMIC, 35, 7, 1)
    mapped = parse_type("memref<2x2xf32, affine_map<(i, j)[n] -> (i * n - j * 2 + 9)>>")
    assert mapped.strided == StridedLayout((DYNAMIC, -2), 9)
    assert parse_type("memref<2xf32, affine_map<(i) -> (i mod 2)>>").strided is None


@pytest.mark.parametrize(
    ("a", "b", "legal"),
    [
        ("tensor<5x?xf32>", "tensor<?x7xf32>", True),
        ("tensor<*xf32>", "tensor<*xf32>", True),
        ("tensor<5xf32>", "tensor<7xf32>", False),
        ("tensor<?xf32>", "tensor<?x?xf32>", False),
        ("tensor<5xf16>", "tensor<5xbf16>", False),
        ("memref<5x7xf32>", "memref<?x?xf32, strided<[7, ?], offset: ?>>", True),
        ("memref<1xf32, strided<[9]>>", "memref<?xf32>", True),
        ("memref<2xf32, strided<[9]>>", "memref<?xf32>", False),
        ("memref<1xf32, strided<[1], offset: 1>>", "memref<1xf32>", False),
        ("memref<5xf32, 1>", "memref<*xf32>", False),
        ("memref<*xf32>", "memref<*xf32>", False),
    ],
)
def test_which_casts_are_legal(a, b, legal):
    rule = tensor.are_cast_compatible if a.startswith("tensor") else layouts.are_cast_compatible
    assert rule(parse_type(a), parse_type(b)) == rule(parse_type(b), parse_type(a)) == legal


def test_memref_compatibility_is_symmetric_and_not_transitive():
    types = [MemRefType((n,), f32, StridedLayout((s,))) for n, s in product((1, 2, DYNAMIC), repeat=2)]
    legal = {pair for pair in product(types, repeat=2) if layouts.are_cast_compatible(*pair)}
    assert legal == {(b, a) for a, b in legal}
    assert any((a, c) not in legal for a, b in legal for c in types if (b, c) in legal)
