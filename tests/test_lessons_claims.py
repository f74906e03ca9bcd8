"""What the lessons' prose says of real MLIR, held against real builds. A test's name gives the lesson and the claim."""

import shutil
import subprocess

import pytest

from irkit import parse_type
from irkit.bugs import BUGS

BUILDS = OLD, RELEASE, MAIN = "mlir-opt-19", "mlir-opt-22", "iree-opt"
BUFFERIZE = "--one-shot-bufferize=bufferize-function-boundaries"

pytestmark = pytest.mark.skipif(not all(map(shutil.which, BUILDS)), reason=f"needs {BUILDS}")


def says(build, signature, *lines, flags=("--canonicalize",)):
    """What a build prints for one function, errors included."""
    program = "\n".join([f"func.func @f{signature} {{", *lines, "}"])
    done = subprocess.run([build, *flags], input=program, capture_output=True, text=True, timeout=60)
    return done.stdout + done.stderr


def accepts_cast(build, a, b):
    dialect = a.partition("<")[0]
    said = says(build, f"(%a: {a}) -> {b}", f"%b = {dialect}.cast %a : {a} to {b}", f"return %b : {b}")
    assert "cast incompatible" in said or "error" not in said
    return "error" not in said


@pytest.mark.parametrize(("add", "zero", "type", "folds"), [("addi", "0", "i32", True), ("addf", "0.0", "f32", False)])
def test_01_adding_zero_folds_on_integers_only(add, zero, type, folds):
    lines = f"%z = arith.constant {zero} : {type}", f"%y = arith.{add} %x, %z : {type}", f"return %y : {type}"
    assert ("return %arg0" if folds else add) in says(RELEASE, f"(%x: {type}) -> {type}", *lines)


def test_01_a_pattern_builds_a_subtraction():
    lines = "%m = arith.constant -1 : i32", "%n = arith.muli %y, %m : i32", "%s = arith.addi %x, %n : i32"
    assert "arith.subi %arg0, %arg1" in says(RELEASE, "(%x: i32, %y: i32) -> i32", *lines, "return %s : i32")


def test_01_reading_memory_keeps_no_op_alive():
    lines = "%old = memref.load %m[] : memref<f32>", "memref.store %x, %m[] : memref<f32>", "return"
    said = says(RELEASE, "(%m: memref<f32>, %x: f32)", *lines)
    assert "memref.store" in said and "memref.load" not in said


def test_02_a_cast_may_change_an_encoding():
    assert accepts_cast(MAIN, 'tensor<2xf32, "packed">', "tensor<2xf32>")


@pytest.mark.parametrize(("flag", "is_checked"), [("--canonicalize", False), ("--generate-runtime-verification", True)])
def test_02_a_cast_is_checked_at_run_time_only_on_request(flag, is_checked):
    lines = "%b = memref.cast %a : memref<?xf32> to memref<3xf32>", "return %b : memref<3xf32>"
    said = says(RELEASE, "(%a: memref<?xf32>) -> memref<3xf32>", *lines, flags=[flag, "--finalize-memref-to-llvm"])
    assert "error:" not in said and ("cf.assert" in said) == is_checked


@pytest.mark.parametrize(
    ("read", "source", "looks_past"),
    [("tensor.extract", "?", True), ("memref.load", "?", True), ("memref.load", "*", False)],
)
def test_02_and_04_a_read_looks_past_a_cast_that_asserts_if_its_source_has_a_rank(read, source, looks_past):
    kind = read.partition(".")[0]
    a, b = f"{kind}<{source}xf32>", f"{kind}<2xf32>"
    lines = f"%b = {kind}.cast %a : {a} to {b}", f"%x = {read} %b[%i] : {b}", "return %x : f32"
    said = says(RELEASE, f"(%a: {a}, %i: index) -> f32", *lines)
    assert "error" not in said and (".cast" not in said) == looks_past


def test_03_a_cast_keeps_the_memory_space():
    assert not accepts_cast(MAIN, "memref<4xf32, 1>", "memref<4xf32>")


@pytest.mark.parametrize(("build", "size", "accepted"), [(MAIN, "1", True), (MAIN, "?", False), (RELEASE, "1", False)])
def test_06_only_main_excuses_a_stride_and_only_for_a_written_1(build, size, accepted):
    a, b = f"memref<{size}xf32, strided<[2]>>", "memref<?xf32, strided<[3]>>"
    assert accepts_cast(build, a, b) == accepts_cast(build, b, a) == accepted


@pytest.mark.parametrize(
    ("use", "type", "conflicts"),
    [("tensor.dim %t, %i", "index", False), ("tensor.rank %t", "index", False), ("tensor.extract %t[%i]", "f32", True)],
)
def test_07_asking_for_a_shape_is_not_a_read(use, type, conflicts):
    t = "tensor<?xf32>"
    lines = f"%new = linalg.fill ins(%x : f32) outs(%t : {t}) -> {t}", f"%y = {use} : {t}"
    signature, end = f"(%t: {t}, %x: f32, %i: index) -> ({t}, {type})", f"return %new, %y : {t}, {type}"
    said = says(RELEASE, signature, *lines, end, flags=[BUFFERIZE])
    assert "error" not in said and ("memref.alloc" in said) == conflicts


@pytest.mark.parametrize(("build", "crashes"), [(RELEASE, True), (MAIN, False)])
def test_09_a_caller_that_needs_the_rank_crashes_the_release(build, crashes):
    caller = """func.func @caller(%data: tensor<*xf32>, %i: index) -> f32 {
      %matrix = call @checked(%data) : (tensor<*xf32>) -> tensor<2x3xf32>
      %x = tensor.extract %matrix[%i, %i] : tensor<2x3xf32>
      return %x : f32
    }"""
    done = subprocess.run(
        [build, BUFFERIZE], input=BUGS["ranked-return"].example + caller, capture_output=True, text=True
    )
    assert done.returncode < 0 if crashes else done.returncode == 0


def test_09_main_still_forgets_a_size():
    lines = "%b = tensor.cast %a : tensor<?xf32> to tensor<7xf32>", "return %b : tensor<7xf32>"
    assert "-> memref<?xf32" in says(MAIN, "(%a: tensor<?xf32>) -> tensor<7xf32>", *lines, flags=[BUFFERIZE])


@pytest.mark.parametrize(("build", "loses_it"), [(RELEASE, True), (MAIN, False)])
def test_10_a_fold_of_an_empty_tensor_lost_the_encoding(build, loses_it):
    a, b = 'tensor<?xf32, "packed">', 'tensor<2xf32, "packed">'
    lines = f"%a = tensor.empty(%n) : {a}", f"%b = tensor.cast %a : {a} to {b}", f"return %b : {b}"
    assert ("'tensor<2xf32>'" in says(build, f"(%n: index) -> {b}", *lines)) == loses_it


def test_10_a_release_logs_its_patterns_and_has_no_debug_flag():
    lines = "%b = tensor.cast %a : tensor<2xf32> to tensor<?xf32>", "return %b : tensor<?xf32>"
    function = "(%a: tensor<2xf32>) -> tensor<?xf32>", *lines
    assert "ChainedTensorCast" in says(RELEASE, *function, flags=["--canonicalize", "--log-actions-to=-"])
    assert "Unknown command line argument '--debug'" in says(RELEASE, *function, flags=["--debug"])


def regroups(build, source, result):
    """Does the build replace a flatten and a cut by one reshape?"""
    program = BUGS["reshape-regroup"].program(*(parse_type(f"tensor<{shape}xi32>") for shape in (source, result)))
    done = subprocess.run([build, "--canonicalize"], input=program, capture_output=True, text=True, check=True)
    return done.stdout.count("_shape %") == 1


@pytest.mark.parametrize("build", [RELEASE, MAIN])
def test_12_llvms_fix_misses_a_size_of_0(build):
    assert regroups(build, "?x?x0", "?x0") and not regroups(build, "?x?x?", "?x?")


@pytest.mark.parametrize("fine", ["?x?x?", "?x?x4", "2x?x?"])
def test_12_of_the_red_cells_mlir_19_breaks_only_two(fine):
    assert regroups(OLD, fine, "?x?") == regroups(OLD, "?x?", fine) == (fine == "?x?x?")


@pytest.mark.parametrize(
    ("size", "flat", "accepted"), [("3", "9xf32, strided<[1]>", False), ("?", "?xf32, strided<[?]>", True)]
)
def test_12_the_verifier_refuses_a_merge_across_gaps_that_it_can_see(size, flat, accepted):
    a = f"memref<3x{size}xf32, strided<[4, 1]>>"
    said = says(RELEASE, f"(%a: {a})", f"%b = memref.collapse_shape %a [[0, 1]] : {a} into memref<{flat}>", "return")
    assert "error" not in said if accepted else "non-contiguous" in said
