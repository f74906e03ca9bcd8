"""Whatever the text, the outcome is a module or a diagnostic with a place. Large programs meet no recursion limit."""

import contextlib
import gc
import re

import pytest
from benchmarks.programs import PROGRAMS
from hypothesis import given, settings
from hypothesis import strategies as st
from ir_cases import BUFFERIZE, PIPELINES, cases, function

from irkit import Diagnostic, parse, parse_type, print_ir, run_passes
from irkit.ir import ParseError
from irkit.ir.limits import MAX_DIGITS, MAX_FILE_BYTES, MAX_NESTING, MAX_RANK
from irkit.passes import PassError

TEXTS = [case.program for case in cases("canonicalize", "eliminate", "bufferize")]
TEXTS += [print_ir(parse(text), generic=True) for text in TEXTS]
TOKEN = re.compile(r'"[^"\n]*"|[%@^]?[A-Za-z_][\w.]*|\d+|\s+|.')
WORDS = sorted({word for text in TEXTS for word in TOKEN.findall(text)} | {"", "-1", "#a", "!a", '"', "\\", "9" * 19})
TYPE_WORDS = [*"<>[](),?*x:-01 ", "tensor<", "memref<", "f32", "strided<[", "offset", "affine_map<(i) -> (i", '"a"']
FUZZ = settings(max_examples=400, deadline=None, derandomize=True, database=None)


@st.composite
def damaged_programs(draw):
    words = TOKEN.findall(draw(st.sampled_from(TEXTS)))
    for _ in range(draw(st.integers(1, 2))):
        at = draw(st.integers(0, len(words) - 1))
        new = draw(st.sampled_from(WORDS) | st.sampled_from(words))
        words = [new if word == words[at] else word for word in words] if draw(st.booleans()) else words
        words[at] = new
    return "".join(words)


@FUZZ
@given(damaged_programs() | st.text())
def test_any_text_gives_a_module_or_a_located_diagnostic(text):
    try:
        module = parse(text, allow_unregistered=True)
    except Diagnostic as error:
        assert str(error).startswith(f"<input>:{error.location.line}:")
        return
    for flags in [[], *PIPELINES]:
        with contextlib.suppress(PassError):
            printed = print_ir(run_passes(module, flags))
            assert print_ir(parse(printed, allow_unregistered=True)) == printed


@FUZZ
@given(st.lists(st.sampled_from(TYPE_WORDS)).map("".join) | st.text())
def test_any_text_gives_a_type_or_a_located_diagnostic(text):
    try:
        type = parse_type(text)
    except ParseError as error:
        assert 0 <= error.location.offset <= len(text)
    else:
        assert parse_type(str(type)) == type


def with_attribute(text):
    return f"module attributes {{t.a = {text}}} {{}}"


REFUSED = {
    "arrays": (with_attribute("[" * 5000), "nested more than"),
    "regions": ('"a.b"() ({' * 5000, "nested more than"),
    "types": (with_attribute("memref<" * 5000), "nested more than"),
    "minus signs": (with_attribute("affine_map<(i) -> (" + "-" * 5000), "nested more than"),
    "deep aliases": ("#a0 = 1\n" + "".join(f"#a{n + 1} = [#a{n}]\n" for n in range(5000)), "nested more than"),
    "alias bomb": ("#a0 = 1\n" + "".join(f"#a{n + 1} = [#a{n}, #a{n}]\n" for n in range(60)), "aliases expand"),
    "rank": (with_attribute(f"tensor<{'1x' * (MAX_RANK + 1)}f32>"), f"more than {MAX_RANK} dimensions"),
    "digits": (with_attribute("9" * (MAX_DIGITS + 1)), f"more than {MAX_DIGITS} digits"),
    "size": (with_attribute(f"tensor<{2**63}xf32>"), "must fit in 64 bits"),
    "open quotes": (with_attribute("dense<" + '\\"' * 100_000), "unbalanced '\"'"),
    "half a character": (with_attribute('"\ud800"'), "half of a Unicode character"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_past_a_limit_comes_a_refusal(name):
    text, message = REFUSED[name]
    with pytest.raises(ParseError, match=message):
        parse(text, allow_unregistered=True)


def test_a_text_can_be_too_large():
    with pytest.raises(ParseError, match="larger than 32 MiB"):
        parse(" " * (MAX_FILE_BYTES + 1))


def test_nesting_just_inside_the_limit_works():
    depth = MAX_NESTING - 1
    module = parse('"a.b"() ({' * depth + "}) : () -> ()" * depth, allow_unregistered=True)
    assert print_ir(run_passes(module, "canonicalize")).count("a.b") == depth


def test_a_stride_that_overflows_is_unknown():
    big = f"memref<?xf32, strided<[{2**62}]>>"
    view = f"%s = memref.subview %m[0] [2] [4] : {big} to memref<2xf32, strided<[?]>>"
    assert "to memref<2xf32, strided<[?]>>" in print_ir(parse(function(f"%m: {big}", view)))
    assert parse_type(f"memref<2xf32, affine_map<(i) -> (i{f' * {2**62}' * 150})>>").strided is None


def test_values_that_depend_on_themselves_do_not_hang_a_pass():
    circle = parse("""
        %a = tensor.cast %b : tensor<?xf32> to tensor<5xf32>
        %b = tensor.cast %a : tensor<5xf32> to tensor<?xf32>
        %c = linalg.copy ins(%a : tensor<5xf32>) outs(%a : tensor<5xf32>) -> tensor<5xf32>""")
    assert print_ir(run_passes(circle, "eliminate-empty-tensors")) == print_ir(circle)
    with pytest.raises(PassError, match="uses a value defined further down"):
        run_passes(circle, "canonicalize")


@pytest.mark.parametrize(("program", "ops"), [(PROGRAMS[0], 30_000), *((program, 9000) for program in PROGRAMS[1:5])])
def test_long_chains_meet_no_recursion_limit(program, ops):
    module = parse(program(ops))
    assert "tensor" not in print_ir(run_passes(module, ["--eliminate-empty-tensors", BUFFERIZE, "--canonicalize"]))


def test_the_collector_is_left_as_it_was():
    before = gc.get_threshold()
    with pytest.raises(ParseError):
        run_passes("nonsense", "canonicalize")
    assert gc.get_threshold() == before
