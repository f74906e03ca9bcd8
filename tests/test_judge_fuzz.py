"""Whatever verifies gets an answer or a located message, and no program differs from itself."""

import re
from pathlib import Path
from random import Random

import pytest

from irkit.ir import Diagnostic, parse
from irkit.judge.compare import check_pair
from irkit.judge.generator import generate
from irkit.judge.interpreter import example_inputs, run

PROGRAMS = (Path(__file__).parent / "data" / "running.mlir").read_text().split("// -----")
NUMBERS = ["0", "1", "-1", "7", str(2**31), str(2**63 - 1), str(-(2**63))]
ELEMENTS = ["bf16", "f16", "f64", "f80", "i1", "i3", "ui8", "i128", "index", "complex<f32>", "vector<2xf32>"]
OPS = ["arith.divsi", "arith.remui", "arith.shli", "arith.maxui", "arith.divf", "arith.remf", "arith.maxnumf"]


def mutate(text, rng):
    """Change one number, value or op, or every mention of one element type or size."""
    pattern, choices, everywhere = rng.choice(
        [
            (r"(?<![\w%#])\d+\b", NUMBERS, False),
            (r"%\w+", re.findall(r"%\w+", text), False),
            (r"arith\.\w+", OPS, False),
            (r"[fi]32", ELEMENTS, True),
            (r"(?<=[<x])\d+(?=x)", ["?", "0", "1"], True),
        ]
    )
    if not (found := list(re.finditer(pattern, text))):
        return text
    old, new = rng.choice(found), rng.choice(choices)
    if everywhere:
        return re.sub(pattern, lambda match: new if match[0] == old[0] else match[0], text)
    return text[: old.start()] + new + text[old.end() :]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("number", range(len(PROGRAMS)))
def test_mutated_programs(number):
    rng, original, mutants = Random(number), parse(PROGRAMS[number]), []
    while len(mutants) < 8:
        try:
            mutants.append(parse(mutate(PROGRAMS[number], rng)))
        except Diagnostic:
            continue
    for mutant in mutants:
        assert not check_pair(mutant, mutant).failure
        assert str(check_pair(original, mutant))
        try:
            run(mutant, example_inputs(mutant))
        except Diagnostic as error:
            assert error.location, error


def test_inputs_are_found_for_generated_programs():
    reports = [check_pair(module, module) for module in (generate(seed, wide=True) for seed in range(100))]
    assert [str(report) for report in reports if not report.passed] == []
    assert sum(report.tried for report in reports) >= 700
