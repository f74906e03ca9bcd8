"""Random programs."""

from random import Random

import pytest
from real_cases import each_compiler

from irkit.ir import parse, print_ir, verifies
from irkit.judge.compare import check_pair
from irkit.judge.generator import generate, generate_with_witness
from irkit.real.compilers import choose_compiler
from irkit.real.subjects import Command, Specimen
from irkit.real.witness import agrees_on

NEW_OPS = {
    "tensor": "collapse_shape expand_shape pad concat insert from_elements rank parallel_insert_slice",
    "memref": "collapse_shape expand_shape reinterpret_cast extract_strided_metadata alloca global get_global rank",
    "linalg": "generic index map reduce transpose broadcast",
    "scf": "for if while forall",
    "affine": "apply min max",
    "bufferization": "to_tensor to_buffer",
    "arith": "addf muli cmpf select extf",
}


@pytest.fixture(scope="module")
def wide():
    return [generate(seed, wide=True) for seed in range(800)]


@pytest.mark.parametrize("is_wide", [False, True])
def test_a_seed_gives_one_program(is_wide):
    assert len({tuple(print_ir(generate(seed, wide=is_wide)) for seed in range(30)) for _ in range(2)}) == 1


def test_wide_programs_verify_read_back_and_use_the_ops_of_every_dialect(wide):
    assert all(map(verifies, wide))
    assert all(print_ir(parse(text)) == text for text in map(print_ir, wide[:200]))
    wanted = {f"{dialect}.{name}" for dialect, names in NEW_OPS.items() for name in names.split()}
    assert wanted - {op.name for module in wide for op in module.walk()} == set()


def test_nearly_always_the_judge_finds_an_input_on_which_a_wide_program_is_defined(wide):
    reports = [check_pair(module, module, 1) for module in wide[:150]]
    assert not any(report.failure for report in reports) and sum(report.passed for report in reports) >= 142


def test_a_program_is_defined_on_its_witness():
    made = [generate_with_witness(Random(seed), wide=True) for seed in range(300)]
    assert sum(agrees_on(witness, module, module) for module, witness in made) >= 290


@each_compiler
def test_a_real_compiler_accepts_nearly_all_wide_programs(wide, compiler):
    accepted = Command(choose_compiler(compiler, 60), []).accepts(list(map(Specimen.of, wide[:200])))
    # MLIR 22 lacks the exemption for the stride of a dimension of size 1.
    assert sum(accepted) >= (195 if compiler == "iree-opt" else 170)
