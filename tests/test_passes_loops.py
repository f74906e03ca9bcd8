"""The rules for loops on generated programs: beside LLVM main, and with their bug beside MLIR 22."""

import shutil
import subprocess
from itertools import count
from random import Random

import pytest

from irkit import parse, run_passes
from irkit.dialects.scf import ForOp
from irkit.ir import DEFAULT_RULES, Rules, commas
from irkit.passes.loop_folds import keeps_shape

T = "tensor<?x?xi32>"
FIRST_TYPES = ["tensor<4x3xi32>", "tensor<4x?xi32>", "tensor<?x3xi32>", T, "tensor<*xi32>"]
STEPS = [
    "tensor.insert %v into {x}[%c0, %c0] : {T}",
    "linalg.fill ins(%v : i32) outs({x} : {T}) -> {T}",
    "tensor.insert_slice %one into {x}[%k, 0] [1, 1] [1, 1] : tensor<1x1xi32> into {T}",
    "tensor.extract_slice {x}[0, 0] [%k, %k] [1, 1] : {T} to {T}",
    "tensor.extract_slice {x}[%k, 0] [%k, %k] [1, 1] : {T} to {T}",
    "func.call @outside({x}) : ({T}) -> {T}",
]
ALWAYS = Rules({keeps_shape: lambda loop, number: True})


def random_program(seed):
    """A loop that carries up to three tensors. Its body puts each through some steps or inner loops."""
    rng, numbers, lines = Random(seed), count(), []

    def loop(firsts, depth):
        name = f"%l{next(numbers)}"
        values = [f"{name}_{n}" for n in range(len(firsts))]
        types, starts = commas([T] * len(firsts)), commas(map("{} = {}".format, values, firsts))
        lines.append(
            f"{name}:{len(firsts)} = scf.for {name}_i = %c0 to %n step %c1 iter_args({starts}) -> ({types}) {{"
        )
        for n in rng.choices(range(len(values)), k=rng.randint(1, 4)):
            if depth and rng.random() < 0.2:
                [values[n]] = loop([values[n]], depth - 1)
            else:
                step, values[n] = (
                    rng.choices(STEPS, [3, 3, 3, 2, 1, 1])[0].format(x=values[n], T=T),
                    f"%s{next(numbers)}",
                )
                lines.append(f"{values[n]} = {step}")
        if rng.random() < 0.1:
            values.reverse()
        lines.append(f"scf.yield {commas(values)} : {types}\n}}")
        return [f"{name}#{n}" for n in range(len(firsts))]

    firsts = rng.choices(FIRST_TYPES, [4, 2, 2, 1, 1], k=rng.randint(1, 3))
    lines += [f"%d{n} = tensor.cast %t{n} : {type} to {T}" for n, type in enumerate(firsts)]
    results, types = loop([f"%d{n}" for n in range(len(firsts))], depth=2), commas([T] * len(firsts))
    arguments = commas(f"%t{n}: {type}" for n, type in enumerate(firsts))
    head = f"func.func @f({arguments}, %one: tensor<1x1xi32>, %n: index, %k: index, %v: i32) -> ({types}) {{"
    constants = [f"%c{n} = arith.constant {n} : index" for n in (0, 1)]
    end = [f"return {commas(results)} : {types}", "}", ""]
    return "\n".join([f"func.func private @outside({T}) -> {T}", head, *constants, *lines, *end])


def carried_types(module):
    return [[result.type for result in op.results] for op in module.walk() if isinstance(op, ForOp)]


def disagreements(compiler, rules, programs):
    command = [compiler, "--split-input-file", "--canonicalize"]
    done = subprocess.run(command, input="// -----\n".join(programs), capture_output=True, text=True, check=True)
    return [
        program
        for program, real in zip(programs, done.stdout.split("// -----\n"), strict=True)
        if carried_types(run_passes(program, "canonicalize", rules)) != carried_types(parse(real))
    ]


@pytest.mark.parametrize(
    ("compiler", "rules", "other_rules"),
    [("iree-opt", DEFAULT_RULES, ALWAYS), ("mlir-opt-22", ALWAYS, DEFAULT_RULES)],
    ids=["main", "22"],
)
def test_the_same_loops_are_left_and_carry_the_same_types(compiler, rules, other_rules):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    programs = [random_program(seed) for seed in range(100)]
    assert disagreements(compiler, rules, programs) == []
    assert len(disagreements(compiler, other_rules, programs[:30])) > 5
