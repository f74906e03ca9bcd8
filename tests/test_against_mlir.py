"""irkit beside the real thing: `mlir-opt-22`, from Debian's mlir-22-tools."""

import re
import shutil
import subprocess
from random import Random

import pytest
from ir_cases import BUFFERIZE, PIPELINES, cases, dataflow, function, pieces
from ir_ops import NAMED, PROGRAMS
from test_ir_ops import ARGUMENTS as OP_ARGUMENTS
from test_ir_ops import REFUSED
from test_ir_verifier import ARGUMENTS, ERRORS

from irkit import parse, print_ir, run_passes
from irkit.dialects.linalg import LinalgOp
from irkit.dialects.linalg.bodies import wiring
from irkit.ir import TensorType
from irkit.judge.generator import generate
from irkit.passes import PassError

pytestmark = pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="mlir-opt-22 is not installed")
MARKER = "// -----\n"
GENERIC = ["--mlir-print-op-generic", "--mlir-print-local-scope"]


def run_mlir(programs, *flags):
    command = ["mlir-opt-22", "--split-input-file", "--allow-unregistered-dialect", *flags]
    return subprocess.run(command, input=MARKER.join(programs), capture_output=True, encoding="utf-8", timeout=120)


def mlir(programs, *flags):
    """What MLIR prints for each program: nothing where it fails."""
    outputs = run_mlir(programs, *flags).stdout.split(MARKER)
    assert len(outputs) == len(programs)
    return [output.strip() and output.strip() + "\n" for output in outputs]


def test_the_expected_texts_are_mlirs_except_where_they_say_so():
    everything = cases("canonicalize", "loops", "eliminate", "bufferize")
    for flags in {tuple(case.flags) for case in everything}:
        group = [case for case in everything if tuple(case.flags) == flags]
        for case, output in zip(group, mlir([case.program for case in group], *flags), strict=True):
            same = bool(output) and dataflow(parse(output)) == dataflow(parse(case.expected))
            assert same != case.mlir_differs, case.title


def test_the_verifiers_messages_are_mlirs():
    errors = run_mlir([function(ARGUMENTS, line) for line in ERRORS]).stderr
    assert re.findall(r": error: (.*)", errors) == list(ERRORS.values())


def test_generated_programs_print_alike_and_each_reads_the_others_generic_form():
    modules = [generate(seed) for seed in range(100)]
    texts = [print_ir(module) for module in modules]
    theirs = mlir(texts)
    assert mlir([print_ir(module, generic=True) for module in modules]) == theirs
    refused = {seed for seed, output in enumerate(theirs) if not output}
    assert refused == set().union(*(UNIT_STRIDE | HALF_TO_HALF).values())
    accepted = [text for text, output in zip(texts, theirs, strict=True) if output]
    assert accepted == list(filter(None, theirs))
    assert [print_ir(parse(text)) for text in mlir(accepted, "--mlir-print-op-generic")] == accepted


# The seeds below 100 on which the two differ, by cause. `docs/mlir.md` explains each.
UNIT_STRIDE = {"22 refuses a cast that changes the stride of a size 1": {31, 32, 47, 83}}
HALF_TO_HALF = {"22 cannot convert between f16 and bf16": {41}}
NOT_IN_PLACE = {
    "the analysis of 22 gives up, since an operand that must be in place cannot be": {3, 17, 21, 36, 59, 72, 79, 98}
}
DIFFERENCES = {
    "--canonicalize": UNIT_STRIDE | HALF_TO_HALF | {"a slice keeps its encoding": {40}},
    "--eliminate-empty-tensors": HALF_TO_HALF | NOT_IN_PLACE,
    "--empty-tensor-to-alloc-tensor": HALF_TO_HALF | {"22 finds the empty dead before it lowers it": {51, 69}},
    f"{BUFFERIZE} test-analysis-only": {
        **HALF_TO_HALF,
        **NOT_IN_PLACE,
        "22 finds no unranked argument equivalent to a result": {13, 14, 18, 30, 40, 57, 63, 73, 84, 85},
    },
    BUFFERIZE: {
        **HALF_TO_HALF,
        **NOT_IN_PLACE,
        "22 strips a cast from unranked to ranked before a return": {1, 8, 13, 18, 24, 40, 57, 73, 78, 85, 87},
        "a copy keeps contents that an insertion of a constant size overwrites": {47},
    },
}


@pytest.mark.parametrize("flag", DIFFERENCES)
def test_a_pass_differs_on_generated_programs_only_where_it_is_known_to(flag):
    modules = [
        generate(seed) if flag == "--canonicalize" else generate(seed, kinds=[TensorType]) for seed in range(100)
    ]
    ours = []
    for module in modules:
        try:
            ours.append(print_ir(run_passes(module, [flag])))
        except PassError:
            ours.append("")
    if flag in ("--canonicalize", "--empty-tensor-to-alloc-tensor"):
        ours = mlir(ours, flag)  # MLIR has more folds. From where irkit stops, it must reach the same program.
    theirs = mlir(list(map(print_ir, modules)), flag)
    meanings = [[text and dataflow(parse(text)) for text in texts] for texts in (ours, theirs)]
    differ = {seed for seed, (a, b) in enumerate(zip(*meanings, strict=True)) if a != b or not b}
    assert differ == set().union(*DIFFERENCES[flag].values())


@pytest.mark.parametrize("generic", [False, True])
def test_mlir_reads_every_op_as_irkit_prints_it(generic):
    expected = mlir(PROGRAMS, *GENERIC)
    assert all(expected)
    assert mlir([print_ir(parse(text), generic=generic) for text in PROGRAMS], *GENERIC) == expected


@pytest.mark.parametrize("flags", [[], GENERIC], ids=str)
def test_irkit_reads_every_op_as_mlir_prints_it(flags):
    read = [print_ir(parse(text)) for text in mlir(PROGRAMS, *flags)]
    assert mlir(read, *GENERIC) == mlir(PROGRAMS, *GENERIC)


def test_a_named_op_has_the_maps_and_the_body_that_mlir_generalizes_it_to():
    def meanings(text):
        ops = [op for op in parse(text).walk() if isinstance(op, LinalgOp)]
        return [(list(op.indexing_maps), list(op.iterator_types), wiring([op.body])) for op in ops]

    texts = [*NAMED, next(text for text in PROGRAMS if "@named" in text)]
    for text, generalized in zip(texts, mlir(texts, "--linalg-generalize-named-ops"), strict=True):
        ours, theirs = meanings(text), meanings(generalized)
        # MLIR moves the constant of `reciprocal` out of the body.
        assert ours == theirs or ("reciprocal" in text and ours[0][:2] == theirs[0][:2]), text


def test_mlir_refuses_the_ops_that_irkit_refuses():
    outputs = mlir(
        [function(OP_ARGUMENTS, line) for line in REFUSED if not re.search("linalg.add| mod ", line)]
    )  # Those crash.
    accepted = [re.search(r"= (\S+)", output)[1] for output in outputs if output]
    # 22 accepts types that only overlap, six elements as one, and an output_shape that contradicts the type.
    assert accepted == ["arith.addf", "tensor.collapse_shape", "tensor.expand_shape"]


def test_floats_print_alike():
    rng = Random(0)
    widths = {"f16": 16, "bf16": 16, "f32": 32, "f64": 64}
    numbers = [f"0x{rng.getrandbits(width):X} : {type}" for type, width in widths.items() for _ in range(100)]
    numbers += [
        f"{rng.random() * 10.0**n:.{digits}e} : {t}" for t in widths for n in range(-6, 12) for digits in (2, 8)
    ]
    program = "\n".join(f"%c{n} = arith.constant {number}" for n, number in enumerate(numbers))
    assert [print_ir(parse(program))] == mlir([program])


@pytest.fixture(scope="module")
def foreign():
    """Other dialects as a user would bring them, and the program that MLIR reads from each."""
    generic = mlir(pieces("foreign"), "--mlir-print-op-generic", "--mlir-print-debuginfo")
    assert all(generic)
    return [parse(text, allow_unregistered=True) for text in generic], mlir(generic)


@pytest.mark.parametrize("generic", [False, True])
def test_foreign_ir_prints_back_as_the_same_program(foreign, generic):
    modules, expected = foreign
    assert mlir([print_ir(module, generic=generic) for module in modules]) == expected


@pytest.mark.parametrize("flags", PIPELINES, ids=str)
def test_a_pass_on_foreign_ir_keeps_it_valid_or_says_where_it_stops(foreign, flags):
    results = []
    for module in foreign[0]:
        try:
            results.append(print_ir(run_passes(module, flags)))
        except PassError as error:
            assert "bufferize" in flags[0] and error.location
    assert results and all(mlir(results))
