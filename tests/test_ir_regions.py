"""Regions, several results and operand groups, as cloning, erasing and the driver meet them."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from ir_cases import function

from irkit import parse, parse_type, print_ir, run_passes
from irkit.dialects.scf import IfOp
from irkit.ir import verifies
from irkit.ir.diagnostics import ParseError
from irkit.ir.facts import asserted, cast_facts
from irkit.ir.limits import MAX_AFFINE_TERMS

ARGUMENTS = "%c: i1, %x: f32, %m: memref<f32>"
CHOICE = "%a, %b = scf.if %c -> (f32, f32) { %y = arith.negf %x : f32 scf.yield %y, %x : f32, f32 } else {"
CHOICE += " scf.yield %x, %x : f32, f32 }"


def choice():
    module = parse(function(ARGUMENTS, CHOICE))
    op = next(op for op in module.walk() if isinstance(op, IfOp))
    return op, op.block.arguments[1]


def test_a_copy_has_every_region_and_uses_nothing_until_it_is_inserted():
    op, x = choice()
    copy = op.with_operands(op.operands)
    assert [inner.name for inner in copy.walk()] == [inner.name for inner in op.walk()]
    assert verifies(copy) and len(x.uses) == 4
    op.block.insert(copy, before=op)
    assert len(x.uses) == 8


def test_removing_an_op_removes_the_uses_inside_it():
    op, x = choice()
    op.block.remove(op)
    assert not x.uses


def test_results_keep_their_own_names():
    assert "%a, %b = scf.if" in print_ir(choice()[0].parent, keep_names=True)


@pytest.mark.parametrize(
    ("inside", "stays"),
    [("memref.store %x, %m[] : memref<f32>", True), ("%y = memref.load %m[] : memref<f32>", False)],
)
def test_a_branch_stays_if_anything_inside_it_writes(inside, stays):
    after = run_passes(function(ARGUMENTS, f"scf.if %c {{ }} else {{ scf.if %c {{ {inside} }} }}"), "canonicalize")
    assert ("scf.if" in print_ir(after)) == stays


def test_operands_are_named_by_their_groups():
    body = "{ ^bb0(%i: index): tensor.yield %x : f32 }"
    pad = f"%p = tensor.pad %t low[%n] high[%n] {body} : tensor<2xf32> to tensor<?xf32>"
    op = parse(function("%t: tensor<2xf32>, %n: index, %x: f32", pad)).body.first.body.first
    assert op.operand_names == ["source", "low", "high"] and op.high == op.operands[2:]


@pytest.mark.parametrize(
    ("source", "result", "asserts", "forgets"),
    [
        ("tensor<2x?xf32>", "tensor<?x3xf32>", {"size"}, {"size"}),
        ("tensor<*xf32>", "tensor<?xf32>", {"rank"}, set()),
        ('tensor<2xf32, "packed">', "tensor<2xf32>", set(), {"encoding"}),
        ("memref<2xf32>", "memref<2xf32, strided<[?], offset: ?>>", set(), {"stride", "offset"}),
        ("memref<?x?xf32, strided<[?, 1]>>", "memref<?x?xf32>", {"gaps"}, set()),
        ("memref<4xf32, affine_map<(i) -> (i mod 2)>>", "memref<?xf32, affine_map<(i) -> (i mod 2)>>", set(), {"size"}),
    ],
)
def test_what_a_cast_forgets_is_what_the_cast_back_asserts(source, result, asserts, forgets):
    a, b = parse_type(source), parse_type(result)
    assert (asserted(a, b), asserted(b, a)) == (asserts, forgets)
    assert {fact.kind for fact in cast_facts(a, b) if fact.effect == "forgets"} == forgets


def layout(expression):
    return parse_type(f"memref<2x2xf32, affine_map<(i, j)[n] -> ({expression})>>").layout


def grow(inner):
    return st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from("+-"), inner),
        st.builds("({} {} {})".format, inner, st.sampled_from(["*", "mod", "floordiv"]), st.sampled_from("13n")),
        st.builds("-{} * -2".format, inner).map("({})".format),
    )


@given(st.recursive(st.sampled_from(["i", "j", "n", "0", "5"]), grow, max_leaves=8))
def test_an_affine_expression_means_what_python_makes_of_it_and_prints_as_itself(text):
    map = layout(text)
    python = text.replace("mod", "%").replace("floordiv", "//")
    for i, j, n in product((0, 7), (-3, 2), (2,)):
        assert map.evaluate([i, j], [n]) == [eval(python, {"i": i, "j": j, "n": n})]
        if map.strided and all(isinstance(number, int) for number in (*map.strided.strides, map.strided.offset)):
            assert map.evaluate([i, j], [n]) == [
                map.strided.offset + i * map.strided.strides[0] + j * map.strided.strides[1]
            ]
    assert parse_type(f"memref<2x2xf32, {map}>").layout == map


def test_an_affine_expression_has_a_limit():
    assert layout(" + ".join(["i"] * MAX_AFFINE_TERMS)).strided.strides == (MAX_AFFINE_TERMS, 0)
    with pytest.raises(ParseError, match="irkit's limit"):
        layout(" + ".join(["i"] * (MAX_AFFINE_TERMS + 1)))
