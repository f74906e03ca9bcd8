"""What holds for every program, tried on those of the seeded generator."""

import pytest
from ir_cases import PIPELINES

from irkit import parse, print_ir, run_passes
from irkit.judge.generator import generate
from irkit.passes import PassError


@pytest.fixture(scope="module")
def programs():
    return [generate(seed, wide=seed % 2 == 1) for seed in range(250)]


@pytest.mark.parametrize("generic", [False, True])
def test_print_then_parse_is_the_identity(programs, generic):
    for module in programs:
        assert print_ir(parse(print_ir(module, generic=generic))) == print_ir(module)


@pytest.mark.parametrize("flags", PIPELINES, ids=str)
def test_a_pass_keeps_ir_valid_and_leaves_its_input_alone(programs, flags):
    refused = set()
    for seed, module in enumerate(programs):
        before = print_ir(module)
        try:
            result = run_passes(module, flags)
        except PassError:
            refused.add(seed)
        else:
            assert print_ir(parse(print_ir(result))) == print_ir(result)
            assert_use_lists_are_true(result)
        assert print_ir(module) == before
        assert_use_lists_are_true(module)
    narrow = [seed for seed in refused if seed % 2 == 0]  # Bufferization declines most of the wide ones by name.
    assert len(narrow) <= len(programs) // 10 if "bufferize" in flags[0] else not refused


def assert_use_lists_are_true(module):
    uses = {(op, number) for op in module.walk() for number in range(len(op.operands))}
    values = {value for op in module.walk() for value in op.operands + op.results}
    assert {use for value in values for use in value.uses if use.value is value} == uses
    assert sum(len(value.uses) for value in values) == len(uses)


def test_canonicalize_is_idempotent(programs):
    for module in programs:
        once = run_passes(module, "canonicalize")
        assert print_ir(run_passes(once, "canonicalize")) == print_ir(once)
