"""The verifier's messages, and the line that each points at."""

import pytest
from ir_cases import function

from irkit import parse
from irkit.ir import VerificationError

ARGUMENTS = (
    "%t: tensor<5x7xf32>, %u: tensor<5x?xi8>, %m: memref<5x7xf32>, %k: memref<7x7xf32>, %i: index, %v: f32, %h: f16"
)
T, U, M, K = "tensor<5x7xf32>", "tensor<5x?xi8>", "memref<5x7xf32>", "memref<7x7xf32>"
MATERIALIZE = "bufferization.materialize_in_destination"
# Each of these is also what mlir-opt says: see test_against_mlir.py.
ERRORS = {
    f"%r = tensor.cast %t : {T} to {U}": (
        f"'tensor.cast' op operand type '{T}' and result type '{U}' are cast incompatible"
    ),
    f"%r = memref.cast %m : {M} to {K}": (
        f"'memref.cast' op operand type '{M}' and result type '{K}' are cast incompatible"
    ),
    f"%r = tensor.empty() : {U}": "'tensor.empty' op incorrect number of dynamic sizes, has 0, expected 1",
    f"%r = tensor.extract %t[%i] : {T}": "'tensor.extract' op incorrect number of indices for extract_element",
    f"%r = tensor.extract_slice %t[0, 0] [2, 2] [1, 1] : {T} to tensor<2xf32>": (
        "expected type to be 'tensor<2x2xf32>' or a rank-reduced version. (size mismatch) "
    ),
    f"%r = tensor.extract_slice %t[0, 3] [1, 3] [1, 2] : {T} to tensor<3xf32>": (
        "slice along dimension 1 runs out-of-bounds: 7 >= 7"
    ),
    f"%r = tensor.insert_slice %u into %t[0, 0] [5, %i] [1, 1] : {U} into {T}": "expected element type to be 'f32'",
    "%r = memref.alloc() : memref<5xf32, strided<[?]>>": (
        "'memref.alloc' op symbol operand count does not equal memref symbol count: expected 1, got 0"
    ),
    f"memref.store %v, %m[%i] : {M}": "'memref.store' op store index operand count not equal to memref rank",
    f"memref.copy %m, %k : {M} to {K}": "'memref.copy' op requires the same shape for all operands",
    f"%r = memref.subview %m[1, 0] [1, 7] [1, 1] : {M} to memref<7xf32>": (
        "expected result type to be 'memref<1x7xf32, strided<[7, 1], offset: 7>>' or a rank-reduced version. "
        "(mismatch of result layout), but got 'memref<7xf32>'"
    ),
    f"%r = memref.transpose %m (i, j) -> (j, i) : {M} to memref<7x5xf32>": (
        "'memref.transpose' op result type 'memref<7x5xf32>' is not equivalent to the canonical transposed input type "
        "'memref<7x5xf32, affine_map<(d0, d1) -> (d0 + d1 * 7)>>'"
    ),
    f"%r = memref.transpose %m (i, j) -> (i, i) : {M} to {M}": "'memref.transpose' op expected a permutation map",
    f"linalg.fill ins(%h : f16) outs(%m : {M})": (
        "'linalg.fill' op expected fill value type ('f16') to match output element type ('f32')"
    ),
    f"linalg.matmul ins(%m, %m : {M}, {M}) outs(%m : {M})": (
        "'linalg.matmul' op inferred input/output operand #1 has shape's dimension #0 to be 7, but found 5"
    ),
    f"%r = linalg.copy ins(%t : {T}) outs(%u : {U}) -> {T}": (
        f"'linalg.copy' op expected type of operand #1 ('{U}') to match type of corresponding result ('{T}')"
    ),
    f"%r = {MATERIALIZE} %u in %t : ({U}, {T}) -> {T}": (
        f"'{MATERIALIZE}' op failed to verify that all of {{source, dest}} have same element type"
    ),
    "call @g() : () -> ()": "'func.call' op 'g' does not reference a valid function",
    "call @f() : () -> ()": "'func.call' op incorrect number of operands for callee",
    f"%r = tensor.cast %r : {T} to {T}": "operand #0 does not dominate this use",
    "return": "'func.return' op must be the last operation in the parent block",
}


@pytest.mark.parametrize("line", ERRORS)
def test_an_error_has_mlirs_words_and_the_ops_line(line):
    with pytest.raises(VerificationError) as caught:
        parse(function(ARGUMENTS, line))
    assert (caught.value.message, caught.value.location.line) == (ERRORS[line], 2)


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("func.func @f(%x: f32) -> i8 { return %x : f32 }", "doesn't match function result type"),
        ("func.func @f() { %c = arith.constant 1 }", "block with no terminator"),
        ("func.func @f()", "symbol declaration cannot have public visibility"),
        ("func.func private @f() func.func private @f()", "redefinition of symbol named 'f'"),
        ('"tensor.cast"() : () -> ()', "requires one result"),
        ('%r = "tensor.cast"() : () -> tensor<f32>', "expected 1 operands, but found 0"),
    ],
)
def test_ops_must_fit_together(program, message):
    with pytest.raises(VerificationError, match=message):
        parse(program)


@pytest.mark.parametrize(
    ("source", "target", "legal"),
    [("f16", "bf16", True), ("i8", "f32", True), ("complex<f32>", "complex<f32>", True), ("index", "f32", False)],
)
def test_matmul_converts_its_inputs_where_it_can(source, target, legal):
    a, b = f"memref<2x2x{source}>", f"memref<2x2x{target}>"
    program = function(f"%a: {a}, %b: {b}", f"linalg.matmul ins(%a, %a : {a}, {a}) outs(%b : {b})")
    if legal:
        assert "linalg.matmul" in repr(parse(program))
    else:
        with pytest.raises(VerificationError, match=f"cannot compute '{target}' elements from '{source}'"):
            parse(program)


def test_each_broken_function_is_reported():
    with pytest.raises(VerificationError) as caught:
        parse("func.func @a() -> f32 { return }\nfunc.func @b() { return }\nfunc.func @c() -> f32 { return }")
    assert [error.location.line for error in (caught.value, *caught.value.others)] == [1, 3]
