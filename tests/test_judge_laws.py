"""The laws on pairs of programs, and irkit's own passes under them."""

import pytest

from irkit.bugs import BUGS
from irkit.ir import parse, parse_unverified
from irkit.judge.compare import check_pair, check_passes
from irkit.judge.generator import generate
from irkit.judge.laws import Law

BUFFERIZE = "--one-shot-bufferize=bufferize-function-boundaries"
IDENTITY = f"{BUFFERIZE} function-boundary-type-conversion=identity-layout-map"
ELIMINATE = ["--eliminate-empty-tensors", "--empty-tensor-to-alloc-tensor"]
T, M, ANY = "tensor<?xf32>", "memref<?xf32>", "memref<?xf32, strided<[?], offset: ?>>"


def f(arguments, *ops, returns=""):
    declaration = "func.func private @g(f32)\n" * any("@g" in op for op in ops)
    return "\n".join(
        [f"{declaration}func.func @f({arguments}) -> ({returns.partition(':')[2]}) {{", *ops, f"return {returns}", "}"]
    )


def check(before, after):
    return check_pair(parse(before, allow_unregistered=True), parse_unverified(after, True), budget=24)


SAME_TENSOR = f(f"%t: {T}", returns=f"%t : {T}")
EMPTY = f("%t: tensor<2xf32>", "%e = tensor.empty() : tensor<2xf32>", returns="%e : tensor<2xf32>")
ARGUMENT = f("%t: tensor<2xf32>", returns="%t : tensor<2xf32>")
TWO, STORE, LOAD = (
    "%a: memref<f32>, %b: memref<f32>, %x: f32",
    "memref.store %x, %a[] : memref<f32>",
    "%y = memref.load %b[] : memref<f32>",
)
FILL = f"linalg.fill ins(%x : f32) outs(%t : {M})"
ROUNDED = [
    "%e = tensor.empty() : tensor<2xbf16>",
    "%n = linalg.copy ins(%t : tensor<2xf32>) outs(%e : tensor<2xbf16>) -> tensor<2xbf16>",
    "%w = linalg.copy ins(%n : tensor<2xbf16>) outs(%t : tensor<2xf32>) -> tensor<2xf32>",
]
BROKEN = {
    "asserts a size": (
        SAME_TENSOR,
        f(f"%t: {T}", f"%c = tensor.cast %t : {T} to tensor<2xf32>", returns=f"%t : {T}"),
        "undefined behaviour",
    ),
    "narrows an argument": (SAME_TENSOR, ARGUMENT, "undefined behaviour"),
    "loses the contents": (ARGUMENT, EMPTY, "is now undefined"),
    "rounds": (ARGUMENT, f("%t: tensor<2xf32>", *ROUNDED, returns="%w : tensor<2xf32>"), "Result 0"),
    "drops a store": (f(TWO, STORE), f(TWO), "left in argument 0"),
    "assumes no aliasing": (
        f(TWO, STORE, LOAD, returns="%y : f32"),
        f(TWO, LOAD, STORE, returns="%y : f32"),
        "in the buffer of %a",
    ),
    "copies a view": (
        f("%a: memref<f32>", returns="%a : memref<f32>"),
        f(
            "%a: memref<f32>",
            "%b = memref.alloc() : memref<f32>",
            "memref.copy %a, %b : memref<f32> to memref<f32>",
            returns="%b : memref<f32>",
        ),
        "was in the buffer of argument 0",
    ),
    "drops a call": (f("%x: f32", "call @g(%x) : (f32) -> ()"), f("%x: f32"), "same calls"),
    "assumes a layout": (
        SAME_TENSOR,
        f(f"%t: {ANY}", f"%c = memref.cast %t : {ANY} to {M}", returns=f"%c : {M}"),
        "undefined behaviour",
    ),
    "writes what is read-only": (
        f(f"%t: {T} {{bufferization.writable = false}}, %x: f32"),
        f(f"%t: {M}, %x: f32", FILL),
        "read-only",
    ),
    "loses the function": (SAME_TENSOR, "module {}", "is gone"),
    "changes the signature": (SAME_TENSOR, f(f"%t: {T}"), "had the type"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_difference_is_found(name):
    before, after, said = BROKEN[name]
    failure = check(before, after).failure
    assert failure.law is Law.SAME
    assert said in str(failure)


def test_what_was_undefined_may_become_anything():
    assert check(EMPTY, ARGUMENT).passed
    assert check(BROKEN["asserts a size"][1], SAME_TENSOR).passed


def test_a_writable_tensor_may_be_overwritten_by_bufferization():
    assert check(f(f"%t: {T}, %x: f32"), f(f"%t: {M}, %x: f32", FILL)).passed


@pytest.mark.parametrize(
    ("promised", "given", "fact"),
    [
        ("tensor<2xf32>", T, "a static size"),
        (T, "tensor<*xf32>", "its rank"),
        ('tensor<2xf32, "packed">', "tensor<2xf32>", "its encoding"),
        (M, ANY, "its layout"),
        ("memref<?x?xf32>", "memref<?x?xf32, strided<[?, 1]>>", "its layout"),
    ],
)
def test_a_forgotten_promise_is_named(promised, given, fact):
    cast = f"%c = {given[:6]}.cast %t : {promised} to {given}"
    failure = check(
        f(f"%t: {promised}", returns=f"%t : {promised}"), f(f"%t: {promised}", cast, returns=f"%c : {given}")
    ).failure
    assert failure.law is Law.FORGETS_NOTHING
    assert fact in failure.message


NEVER_DEFINED = f(
    f"%t: {T}", f"%a = tensor.cast %t : {T} to tensor<2xf32>", f"%b = tensor.cast %t : {T} to tensor<3xf32>"
)


@pytest.mark.parametrize(
    ("program", "reason"),
    [
        (NEVER_DEFINED, "no input"),
        (f("", '"my.op"() : () -> ()'), "my.op"),
        (f("%t: tensor<99999x99999xf32>"), "limit"),
        (f(", ".join(f"%t{n}: tensor<2000x2000xi8>" for n in range(200))), "in all"),
        (f("%t: tensor<2xi128>"), "i128"),
        ("module {}", "only functions"),
    ],
)
def test_what_could_not_be_run_does_not_pass(program, reason):
    report = check(program, program)
    assert not report.passed and not report.failure
    assert reason in report.undecided


@pytest.mark.parametrize("bug", [bug for bug in BUGS.values() if bug.flags], ids=lambda bug: bug.name)
def test_each_example_breaks_its_law_and_only_with_the_bug(bug):
    assert check_passes(bug.example, bug.flags, bug.rules).failure.law is bug.law
    assert check_passes(bug.example, bug.flags).passed


@pytest.mark.parametrize(
    "flags",
    [
        ["--canonicalize"],
        ELIMINATE,
        [BUFFERIZE],
        [IDENTITY],
        ["--canonicalize", *ELIMINATE, BUFFERIZE, "--canonicalize"],
    ],
    ids=["canonicalize", "eliminate", "bufferize", "identity", "all"],
)
def test_our_own_passes_keep_the_laws(flags):
    # Like LLVM main, bufferization strips a cast from `?` to a size before `return`.
    reports = [
        check_passes(generate(seed), flags, budget=3, may_forget_sizes=BUFFERIZE in flags) for seed in range(250)
    ]
    assert [str(report.failure) for report in reports if report.failure] == []
    assert sum(report.passed for report in reports) >= 235


def test_bufferization_leaves_a_memref_result_as_it_was_promised():
    program = f(f"%m: {ANY}", f"%c = memref.cast %m : {ANY} to {M}", returns=f"%c : {M}")
    assert check_passes(program, [BUFFERIZE]).passed


def test_a_slice_with_gaps_is_copied_for_an_identity_layout_of_unknown_strides():
    slice = "%s = tensor.extract_slice %t[0, 0] [2, %n] [1, 1] : tensor<2x4xf32> to tensor<2x?xf32>"
    assert check_passes(f("%t: tensor<2x4xf32>, %n: index", slice, returns="%s : tensor<2x?xf32>"), [IDENTITY]).passed
