"""The interpreter: values, views, undefined contents, undefined behaviour and limits."""

import numpy as np
import pytest

from irkit.ir import Diagnostic, parse
from irkit.judge.geometry import CannotRun, UndefinedBehaviour
from irkit.judge.interpreter import example_inputs, execute, run
from irkit.judge.memory import show


def function(arguments, results, *ops):
    return "\n".join([f"func.func @f({arguments}) -> ({results}) {{", *ops, "}"])


def cast(source, target):
    op = f"%y = {source.partition('<')[0]}.cast %x : {source} to {target}"
    return function(f"%x: {source}", target, op, f"return %y : {target}")


def convert(source, target):
    a, b = f"tensor<?x{source}>", f"tensor<?x{target}>"
    op = f"%y = linalg.copy ins(%x : {a}) outs(%o : {b}) -> {b}"
    return function(f"%x: {a}, %o: {b}", b, op, f"return %y : {b}")


def test_matmul_adds_to_outs_and_leaves_its_arguments_alone():
    t = "tensor<?x?xf32>"
    op = f"%y = linalg.matmul ins(%a, %b : {t}, {t}) outs(%c : {t}) -> {t}"
    program = function(f"%a: {t}, %b: {t}, %c: {t}", f"{t}, {t}", op, f"return %y, %c : {t}, {t}")
    a, b, c = np.arange(6).reshape(2, 3), np.arange(12).reshape(3, 4), np.ones((2, 4))
    product, outs = run(program, [a, b, c])
    assert product.tolist() == (a @ b + 1).tolist()
    assert outs.tolist() == c.tolist()
    with pytest.raises(UndefinedBehaviour, match="2x3, 2x3, 2x4"):
        run(program, [a, a, c])


def test_a_store_shows_through_every_view():
    whole, part = "memref<2x3xi32, strided<[8, 2], offset: 1>>", "memref<2xi32, strided<[8], offset: 5>>"
    program = function(
        f"%m: {whole}, %i: index, %x: i32",
        "",
        f"%column = memref.subview %m[0, 2] [2, 1] [1, 1] : {whole} to {part}",
        f"memref.store %x, %column[%i] : {part}",
        "return",
    )
    given = np.zeros((2, 3), np.int32)
    assert execute(program, [given, 1, 7]).arguments[0].tolist() == [[0, 0, 0], [0, 0, 7]]
    assert not given.any()
    with pytest.raises(UndefinedBehaviour, match="index 2 is out of bounds") as caught:
        run(program, [given, 2, 7])
    assert caught.value.location.line == 3


@pytest.mark.parametrize(
    ("source", "target", "shape", "cause"),
    [
        ("tensor<?xf32>", "tensor<3xf32>", (2,), "size 0 is 2"),
        ("tensor<*xf32>", "tensor<?xf32>", (2, 2), "the rank is 2"),
        ("memref<?xf32, strided<[?]>>", "memref<?xf32, strided<[4]>>", (2,), "stride 0 is 1"),
        ("memref<2xf32, strided<[1], offset: ?>>", "memref<2xf32, strided<[1], offset: 3>>", (2,), "the offset is 0"),
        ("memref<?x?xf32, strided<[8, 1]>>", "memref<?x?xf32>", (2, 3), "stride 0 is 8"),
    ],
)
def test_a_false_cast_is_undefined(source, target, shape, cause):
    with pytest.raises(UndefinedBehaviour, match=cause) as caught:
        run(cast(source, target), [np.zeros(shape)])
    assert caught.value.location.line == 2


def test_the_stride_of_a_size_1_dimension_never_matters():
    program = cast("memref<1x2xf32, strided<[8, 1]>>", "memref<?x2xf32, strided<[3, 1]>>")
    assert run(program, [[[1, 2]]])[0].tolist() == [[1, 2]]


def test_new_arrays_are_undefined_until_written():
    program = function(
        "%x: tensor<1xf32>",
        "tensor<3xf32>",
        "%e = tensor.empty() : tensor<3xf32>",
        "%y = tensor.insert_slice %x into %e[1] [1] [1] : tensor<1xf32> into tensor<3xf32>",
        "return %y : tensor<3xf32>",
    )
    assert show(run(program, [[2.5]])[0]) == "[?, 2.5, ?]"
    scalar = function(
        "", "bf16", "%m = memref.alloc() : memref<bf16>", "%x = memref.load %m[] : memref<bf16>", "return %x : bf16"
    )
    assert show(run(scalar, [])[0]) == "?"


def test_a_freed_buffer_cannot_be_read():
    ops = "memref.dealloc %m : memref<f32>", "%x = memref.load %m[] : memref<f32>", "return %x : f32"
    with pytest.raises(UndefinedBehaviour, match="freed"):
        run(function("%m: memref<f32>", "f32", *ops), [1])


def test_a_copy_between_overlapping_views_leaves_the_overlap_undefined():
    low, high = "memref<2xf32, strided<[1]>>", "memref<2xf32, strided<[1], offset: 1>>"
    program = function(
        "%m: memref<3xf32>",
        "",
        f"%a = memref.subview %m[0] [2] [1] : memref<3xf32> to {low}",
        f"%b = memref.subview %m[1] [2] [1] : memref<3xf32> to {high}",
        f"memref.copy %a, %a : {low} to {low}",
        f"memref.copy %a, %b : {low} to {high}",
        "return",
    )
    assert show(execute(program, [[1, 2, 3]]).arguments[0]) == "[1, 1, ?]"


@pytest.mark.parametrize(
    ("source", "target", "given", "expected"),
    [
        ("f32", "bf16", [257, 259], "[256, 260]"),  # Ties go to even.
        ("f32", "f16", [2049, 1e6], "[2048, inf]"),
        ("f32", "i8", [-1.9, 300], "[-1, ?]"),
        ("f32", "bf16", np.ma.masked_array([1, 2], [False, True]), "[1, ?]"),
        ("i32", "i8", [130, -1], "[-126, -1]"),
        ("i1", "i8", [True, False], "[-1, 0]"),
    ],
)
def test_conversions(source, target, given, expected):
    assert show(run(convert(source, target), [given, [0, 0]])[0]) == expected


@pytest.mark.parametrize(
    ("type", "arguments", "cause"),
    [
        ("tensor<2xf32>", [], "takes a list of 1"),
        ("tensor<2xf32>", [[1, 2, 3]], "its sizes are 3"),
        ("tensor<2xf32>", ["no"], "real numbers"),
        ("tensor<2xi8>", [[1, 300]], "cannot hold"),
        ("memref<2xf32, strided<[0]>>", [[1, 2]], "one address"),
    ],
)
def test_an_argument_that_does_not_fit_is_explained(type, arguments, cause):
    with pytest.raises(Diagnostic, match=cause):
        run(cast(type, type), arguments)


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        (function("", "", "%e = tensor.empty() : tensor<100000x100000xf32>", "return"), "limit"),
        (function("", "", "call @f() : () -> ()", "return"), "too long"),
        ("func.func private @g()\n" + function("", "", "call @g() : () -> ()", "return"), "no body"),
        (function("", "", '"my.op"() : () -> ()', "return"), "cannot run 'my.op'"),
    ],
)
def test_what_cannot_be_run_is_refused_at_its_op(program, cause):
    with pytest.raises(CannotRun, match=cause) as caught:
        run(parse(program, allow_unregistered=True), [])
    assert caught.value.location.line == len(program.splitlines()) - 2


def test_example_inputs_meet_what_the_casts_assert():
    program = cast("memref<*xf32>", "memref<17x?xf32, strided<[100, 3], offset: 7>>")
    (view,) = example_inputs(program)
    assert view.geometry[1:] == ((100, 3), 7)
    assert run(program, [view])[0].tolist() == np.asarray(view).tolist()


def test_an_unranked_input_takes_the_rank_that_a_copy_needs():
    fixed = "memref<1x2x1x2x1xf32>"
    program = function(
        f"%a: {fixed}, %b: memref<*xf32>", "", f"memref.copy %a, %b : {fixed} to memref<*xf32>", "return"
    )
    assert np.shape(example_inputs(program)[1]) == (1, 2, 1, 2, 1)
