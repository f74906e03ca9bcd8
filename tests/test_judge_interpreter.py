"""The interpreter: values, views, undefined contents, undefined behaviour and limits."""

import numpy as np
import pytest

from irkit.ir import Diagnostic, parse
from irkit.judge.errors import CannotRun, UndefinedBehaviour
from irkit.judge.inputs.arguments import import_arguments
from irkit.judge.interpreter import example_inputs, execute, run
from irkit.judge.interpreter.machine import Machine
from irkit.judge.memory import show
from irkit.judge.walk import Limits, Program, entry_point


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
        ("tensor<?xf32>", "tensor<3xf32>", (2,), "dimension 0 has size 2"),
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
        ("tensor<2xf32>", [None], "real numbers"),
        ("tensor<2x2xf32>", [[[1, 2], [3]]], "rows differ in length"),
        ("tensor<2xf32>", [[1, 10**400]], "too large"),
        ("tensor<2xi64>", [[1, 10**23]], "cannot hold"),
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


INDICES = [f"%c{n} = arith.constant {n} : index" for n in (0, 1, 4)]
T, STRIDED = "tensor<?xf32>", "memref<?x?xf32, strided<[8, 1]>>"


@pytest.mark.parametrize(
    ("arguments", "op", "given", "cause"),
    [
        (
            f"%t: {T}, %n: index",
            f"%y = tensor.expand_shape %t [[0, 1]] output_shape [%n, 2] : {T} into tensor<?x2xf32>",
            [[1, 2, 3], 1],
            "3 elements cannot be arranged as 1x2",
        ),
        (
            "%t: tensor<?x?xf32>, %u: tensor<?x?xf32>",
            "%y = tensor.concat dim(0) %t, %u : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>",
            [[[1, 2]], [[3]]],
            "1x2 and 1x1 cannot be joined",
        ),
        (
            f"%t: {T}, %n: index, %x: f32",
            f"%y = tensor.pad %t low[%n] high[0] {{ ^bb0(%i: index): tensor.yield %x : f32 }} : {T} to {T}",
            [[1, 2], -1, 0],
            "padding -1 is negative",
        ),
        (f"%t: {T}, %u: {T}", f"%y = arith.addf %t, %u : {T}", [[1, 2], [3]], "one operand is 2, but another is 1"),
        (
            f"%t: {T}, %k: {T}, %o: {T}",
            f"%y = linalg.conv_1d ins(%t, %k : {T}, {T}) outs(%o : {T}) -> {T}",
            [[1, 2, 3], [1, 1], [0, 0, 0]],
            "index 3 is out of bounds",
        ),
        (
            f"%m: {STRIDED}",
            f"%y = memref.collapse_shape %m [[0, 1]] : {STRIDED} into memref<?xf32, strided<[?]>>",
            [[[1, 2], [3, 4]]],
            "stride 0 is 8, not 2",
        ),
        (
            "%m: memref<?xf32>",
            "%y = memref.reinterpret_cast %m to offset: [0], sizes: [3], strides: [1] : memref<?xf32> to memref<3xf32>",
            [[1, 2]],
            "the buffer has 2 slots",
        ),
        ("%n: index", "scf.for %i = %c0 to %c4 step %n {}", [0], "step 0"),
        ("%n: index", "%y = affine.apply affine_map<()[s] -> (7 mod s)>()[%n]", [0], "positive divisor"),
        ("%p: i1", "scf.if %p {}", [np.ma.masked_array(True, True)], "undefined value"),
        ("", "%m = memref.alloca() : memref<f32> memref.dealloc %m : memref<f32>", [], "can be freed"),
        (
            "%m: memref<?xf32>, %x: f32",
            "scf.for %i = %c0 to %c4 step %c1 { memref.store %x, %m[%i] : memref<?xf32> }",
            [[1, 2, 3], 0],
            "index 3 is out of bounds",
        ),
    ],
)
def test_undefined_behaviour_is_explained_at_its_op(arguments, op, given, cause):
    with pytest.raises(UndefinedBehaviour, match=cause) as caught:
        run(function(arguments, "", *INDICES, op, "return"), given)
    assert caught.value.location.line == 5


def test_a_constant_global_cannot_be_written():
    ops = "%m = memref.get_global @g : memref<f32>", "memref.store %x, %m[] : memref<f32>", "return"
    with pytest.raises(UndefinedBehaviour, match="constant"):
        run("memref.global constant @g : memref<f32> = dense<1.0>\n" + function("%x: f32", "", *ops), [2])


def steps_and_work(program):
    module = parse(program)
    entry, machine = entry_point(module, None), Machine(Program(module))
    machine.execute(entry, import_arguments(entry, example_inputs(module)))
    return machine.steps, machine.work + machine.memory


def counted_loop(trips, type, *body):
    carries = f"iter_args(%old = %a) -> {type}" if "tensor" in type else ""
    loop = f"{'%y = ' if carries else ''}scf.for %i = %c0 to %n step %c1 {carries} {{"
    ending = ["}", f"return %y, %a : {type}, {type}"] if carries else ["}", "return"]
    results, bound = f"{type}, {type}" if carries else "", f"%n = arith.constant {trips} : index"
    return function(f"%a: {type}, %x: f32", results, *INDICES, bound, loop, *body, *ending)


def inserting(trips):
    type = f"tensor<{trips}xf32>"
    return counted_loop(trips, type, f"%new = tensor.insert %x into %old[%i] : {type}", f"scf.yield %new : {type}")


def test_a_loop_that_inserts_copies_no_tensor_and_changes_no_old_one():
    assert steps_and_work(inserting(1000))[1] <= 11 * steps_and_work(inserting(100))[1]
    assert [result.tolist() for result in run(inserting(3), [[1, 2, 3], 9])] == [[9, 9, 9], [1, 2, 3]]


def test_whole_arrays_take_no_more_steps_than_small_ones():
    def storing(size):
        return counted_loop(size, f"memref<{size}xf32>", f"memref.store %x, %a[%i] : memref<{size}xf32>")

    def summing(size):
        op = f"%y = linalg.dot ins(%a, %a : tensor<{size}xf32>, tensor<{size}xf32>) outs(%s : tensor<f32>)"
        return function(f"%a: tensor<{size}xf32>, %s: tensor<f32>", "", f"{op} -> tensor<f32>", "return")

    for program in (storing, summing):
        assert steps_and_work(program(50_000))[0] == steps_and_work(program(50))[0]


@pytest.mark.parametrize(
    ("body", "limit"),
    [
        ("", "10,000 ops"),
        ("%m = memref.alloc() : memref<1000xf32>", "20,000 elements allocated"),
        ("memref.copy %a, %a : memref<1000xf32> to memref<1000xf32>", "30,000 elements handled"),
    ],
)
def test_an_endless_loop_meets_a_limit(body, limit):
    loop = f"scf.while : () -> () {{ scf.condition(%true) }} do {{ {body}\n scf.yield }}"
    module = parse(function("%a: memref<1000xf32>", "", "%true = arith.constant true", loop, "return"))
    entry, machine = entry_point(module, None), Machine(Program(module), limits=Limits(10_000, 30_000, 20_000))
    with pytest.raises(CannotRun, match=limit) as caught:
        machine.execute(entry, import_arguments(entry, [np.zeros(1000)]))
    assert caught.value.location.line == 3


def test_a_loop_of_too_many_trips_is_refused_before_it_starts():
    with pytest.raises(CannotRun, match="500,000 ops"):
        run(function("%n: index", "", *INDICES, "scf.for %i = %c0 to %n step %c1 {}", "return"), [2**62])


def test_example_inputs_are_large_enough_for_a_loop():
    load = "%y = memref.load %a[%i] : memref<?xf32>"
    program = counted_loop(300, "memref<?xf32>", load, "memref.store %y, %a[%c0] : memref<?xf32>")
    assert len(example_inputs(program)[0]) == 300


def test_example_inputs_are_large_enough_for_an_unrolled_loop():
    loads = [f"%i{n} = arith.constant {n} : index %x{n} = memref.load %m[%i{n}] : memref<?xf32>" for n in range(2000)]
    assert 2000 <= len(example_inputs(function("%m: memref<?xf32>", "", *loads, "return"))[0]) <= 4000
