"""The parser and the printer: what people paste, and what comes back."""

import pytest
from ir_cases import function

from irkit import parse, print_ir
from irkit.ir import ParseError, Source

PASTED = """\
\ufeff!grid = tensor<2 x 3 x f32>  // An alias.
#note = {b = [1, 2 : i8], a}
func.func private @pair(!grid) -> (f32, f32)
func.func @f(%grid: !grid {t.note = #note} loc("a.py":1:1)) -> f32 {
  %r:2 = func.call @pair(%grid) : (!grid) -> (f32, f32) loc(#here)
  %open = "tensor.cast"(%grid) {t.tag = "<b>\\22"} : (!grid) -> tensor<*xf32>
  %same = tensor.cast %grid : !grid to !grid
  func.return %r#1 : f32
}
#here = loc(unknown)
"""
PRINTED = """\
module {
  func.func private @pair(tensor<2x3xf32>) -> (f32, f32)
  func.func @f(%arg0: tensor<2x3xf32> {t.note = {a, b = [1, 2 : i8]}}) -> f32 {
    %0:2 = call @pair(%arg0) : (tensor<2x3xf32>) -> (f32, f32)
    %cast = tensor.cast %arg0 {t.tag = "<b>\\22"} : tensor<2x3xf32> to tensor<*xf32>
    %cast_0 = tensor.cast %arg0 : tensor<2x3xf32> to tensor<2x3xf32>
    return %0#1 : f32
  }
}
"""
UNKNOWN = """\
module {
  %0 = "demo.loop"() <{trips = 3 : i64}> ({
  ^bb0(%arg0: !demo.token<"a>b">):
    "demo.jump"(%1)[^bb1] : (i1) -> ()
  ^bb1:
    %1 = "demo.flip"() : () -> i1
  }, {
  }) {kind = #demo.kind<(a) -> [b]>} : () -> i1
}
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_pasted_text_prints_as_mlir_would(newline):
    assert print_ir(parse(PASTED.replace("\n", newline))) == PRINTED


def test_names_can_be_kept():
    assert "%r:2 = call @pair(%grid)" in print_ir(parse(PASTED), keep_names=True)


def test_generic_form_spells_out_a_linalg_body():
    text = function(
        "%m: memref<5xi8>, %k: memref<5xf32>", "linalg.copy ins(%m : memref<5xi8>) outs(%k : memref<5xf32>)"
    )
    assert print_ir(parse(text), generic=True).splitlines()[3:8] == [
        '    "linalg.copy"(%arg0, %arg1) <{operandSegmentSizes = array<i32: 1, 1>}> ({',
        "    ^bb0(%arg2: i8, %arg3: f32):",
        '      %0 = "arith.sitofp"(%arg2) : (i8) -> f32',
        '      "linalg.yield"(%0) : (f32) -> ()',
        "    }) : (memref<5xi8>, memref<5xf32>) -> ()",
    ]


def test_a_linalg_op_with_another_body_is_not_taken_for_the_usual_one():
    text = function("%m: memref<5xi8>, %k: memref<5xi8>", "linalg.copy ins(%m : memref<5xi8>) outs(%k : memref<5xi8>)")
    usual = print_ir(parse(text), generic=True)
    assert "linalg.copy ins" in print_ir(parse(usual))
    keeps_outs = usual.replace('"linalg.yield"(%arg2)', '"linalg.yield"(%arg3)')
    assert print_ir(parse(keeps_outs, allow_unregistered=True), generic=True) == keeps_outs


def test_unknown_ops_are_kept_as_they_are_even_by_a_clone():
    module = parse(UNKNOWN, allow_unregistered=True)
    copy = module.clone()
    assert print_ir(module) == print_ir(copy) == UNKNOWN
    jump, flip = list(copy.walk())[2:]
    assert (flip.result.users, jump.successors) == ([jump], (flip.block,))


def test_the_generic_form_of_older_releases_opens():
    alloc = '%m = "memref.alloc"(%n) {operand_segment_sizes = array<i32: 1, 0>} : (index) -> memref<?xf32>'
    assert "memref.alloc(%arg0) : memref<?xf32>" in print_ir(parse(function("%n: index", alloc)))
    arrays = "static_offsets = [0], static_sizes = [-1], static_strides = [1]"
    slice = f'%s = "tensor.extract_slice"(%x, %n) {{{arrays}}} : (tensor<9xf32>, index) -> tensor<?xf32>'
    assert arrays in print_ir(parse(function("%x: tensor<9xf32>, %n: index", slice), allow_unregistered=True))


@pytest.mark.parametrize(
    ("constant", "printed"),
    [
        ("255 : i8", "%c-1_i8 = arith.constant -1 : i8"),
        ("0x10 : index", "%c16 = arith.constant 16 : index"),
        ("7", "%c7_i64 = arith.constant 7 : i64"),
        ("1 : i1", "%true = arith.constant true"),
        ("-0.0 : f32", "-0.000000e+00 : f32"),
        ("0.1 : f16", "9.997550e-02 : f16"),
        ("3.14159265 : bf16", "3.140630e+00 : bf16"),
        ("1.0e-5 : f32", "9.99999974E-6 : f32"),
        ("0.087141 : f32", "0.0871409997 : f32"),
        ("16777216.0 : f32", "0x4B800000 : f32"),
        ("1.0e99 : f32", "0x7F800000 : f32"),
    ],
)
def test_constants_print_as_mlir_would(constant, printed):
    assert print_ir(parse(f"%c = arith.constant {constant}")).splitlines()[1].endswith(printed)


@pytest.mark.parametrize(
    ("line", "column", "message"),
    [
        ("%y = tensor.cast %z : tensor<5xf32> to tensor<?xf32>", 18, "use of undeclared SSA value name"),
        ("%y = tensor.cast %x : tensor<7xf32> to tensor<?xf32>", 18, "expects different type than prior uses"),
        ("%x = tensor.empty() : tensor<5xf32>", 1, "redefinition of SSA value '%x'"),
        ("%y:2 = tensor.empty() : tensor<5xf32>", 1, "defines 1 results but was provided 2"),
        ("%y = tensor.cast %x : tensor<5xf32>", 36, "expected 'to'"),
        ("%y = tensor.empty() : !grid", 23, "undefined symbol alias id 'grid'"),
        ("%y = arith.constant 256 : i8", 21, "out of range"),
        ("%y = vector.fma %x, %x : f32", 6, "'vector.fma' is unknown .* `mlir-opt --mlir-print-op-generic`"),
        ('"demo.op"() : () -> ()', 1, "'demo.op'; --allow-unregistered-dialect"),
        ('"func.return"()[^gone] : () -> ()', 17, "reference to an undefined block"),
    ],
)
def test_a_syntax_error_names_its_place_and_cause(line, column, message):
    with pytest.raises(ParseError, match=message) as caught:
        parse(function("%x: tensor<5xf32>", line))
    assert (caught.value.location.line, caught.value.location.column) == (2, column)


def test_a_diagnostic_shows_the_line_of_the_whole_file():
    with pytest.raises(ParseError) as caught:
        parse(Source("module {\n  %x = 5\n}", "a.mlir", first_line=10))
    assert str(caught.value) == "a.mlir:11:8: error: expected operation name\n  %x = 5\n       ^"


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("1.00390625", "1.000000e+00"),
        ("1.00390625000001", "1.007810e+00"),
        ("1.01171874999999", "1.007810e+00"),
        ("3.39617752923e38", "3.389530e+38"),
        ("1.7976931348623157e308", "0x7F80"),
        ("-1.0e-50", "-0.000000e+00"),
        ("4.59177481e-41", "9.183550e-41"),
    ],
)
def test_a_bf16_beside_a_tie_is_rounded_once(written, printed):
    assert f"arith.constant {printed} : bf16" in print_ir(parse(f"%x = arith.constant {written} : bf16"))
