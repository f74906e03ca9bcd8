"""The reshape folds: against every small run, and against real builds on generated programs."""

import shutil
import subprocess
from itertools import product
from math import prod
from random import Random

import pytest

from irkit import DYNAMIC, parse, run_passes
from irkit.bugs import BUGS
from irkit.dialects.reshapes import ReshapeOp, collapsed_shape
from irkit.ir import DEFAULT_RULES
from irkit.passes.reshape_folds import find_collapsing_reassociation, groupings

FAULTY = BUGS["reshape-regroup"].rules
MARKER = "// -----\n"


def runs_of(shape):
    return product(*(range(7) if size is DYNAMIC else [size] for size in shape))


def is_always_right(fine, coarse, groups):
    by_count = {}
    for sizes in runs_of(coarse):
        by_count.setdefault(prod(sizes), []).append(sizes)
    return all(collapsed_shape(sizes, groups) == c for sizes in runs_of(fine) for c in by_count.get(prod(sizes), []))


def test_groups_are_found_just_when_some_are_right_for_every_run():
    for fine, coarse in product(product([0, 1, 2, DYNAMIC], repeat=3), product([0, 1, 2, 4, DYNAMIC], repeat=2)):
        typed = [groups for groups in groupings(3, 2) if collapsed_shape(fine, groups) == coarse]
        right = [groups for groups in typed if is_always_right(fine, coarse, groups)]
        assert find_collapsing_reassociation(fine, coarse) in (right or [None]), (fine, coarse)


def spell(kind, shape):
    return f"{kind}<{''.join(f'{size}x' for size in shape)}i32>"


def chain(kind, start, *steps):
    """A function that takes a shape through steps, each an op's name, its groups and the shape that it gives."""
    lines, shape = [], start
    for n, (op, groups, new) in enumerate(steps):
        sizes = ", ".join(f"%n{dim}" if size is DYNAMIC else str(size) for dim, size in enumerate(new))
        middle = {"cast": "", "collapse_shape": groups, "expand_shape": f"{groups} output_shape [{sizes}]"}[op]
        types = f"{spell(kind, shape)} {'to' if op == 'cast' else 'into'} {spell(kind, new)}"
        lines.append(f"%v{n + 1} = {kind}.{op} %v{n} {middle} : {types}")
        shape = new
    arguments = ", ".join([f"%v0: {spell(kind, start)}", *(f"%n{dim}: index" for dim in range(8))])
    lines.append(f"return %v{len(steps)} : {spell(kind, shape)}")
    return f"func.func @f({arguments}) -> {spell(kind, shape)} {{\n" + "\n".join(lines) + "\n}\n"


def generate(random):
    """A collapse and an expand of one middle shape, or a collapse of a cast. Both ends are cuts of one finest shape."""

    def grouping(rank, count):
        return random.choice(list(groupings(rank, count)))

    parts = [
        tuple(random.choices([1, 2, 3, DYNAMIC, DYNAMIC], k=random.randint(1, 4))) for _ in range(random.randint(1, 2))
    ]

    def end():
        shape, groups = (), []
        for part in parts:
            cut = collapsed_shape(part, grouping(len(part), random.randint(1, len(part))))
            groups.append(list(range(len(shape), len(shape) + len(cut))))
            shape += cut
        return shape, groups

    (source, merged), (result, split) = end(), end()
    middle, kind = collapsed_shape(source, merged), random.choice(["tensor", "memref"])
    match random.randrange(6):
        case 0:
            vague = tuple(random.choice([size, DYNAMIC]) for size in source)
            collapse = "collapse_shape", merged, collapsed_shape(vague, merged)
            return chain("tensor", source, ("cast", None, vague), collapse)
        case 1:
            return chain(kind, middle, ("expand_shape", merged, source), ("collapse_shape", merged, middle))
    return chain(kind, source, ("collapse_shape", merged, middle), ("expand_shape", split, result))


def summary(module):
    return [
        (op.name, op.result.type, op.reassociation if isinstance(op, ReshapeOp) else None)
        for op in module.walk()
        if op.results
    ]


def beside(build, rules):
    """For each program: its ops, those that irkit leaves, and those that the build leaves."""
    if not shutil.which(build):
        pytest.skip(f"{build} is not installed")
    random = Random(12)
    programs = list(dict.fromkeys(generate(random) for _ in range(400)))
    command = [build, "--split-input-file", "--canonicalize"]
    done = subprocess.run(command, input=MARKER.join(programs), capture_output=True, text=True, check=True)
    for program, output in zip(programs, done.stdout.split(MARKER), strict=True):
        ours = summary(run_passes(program, "canonicalize", rules))
        yield summary(parse(program)), ours, summary(parse(output))


@pytest.mark.parametrize("build", ["mlir-opt-22", "iree-opt"])
def test_the_rules_are_mlirs_except_that_they_find_a_few_more_groupings(build):
    """MLIR's search is greedy, and misses such as `2x3x?` into `2x?`."""
    results = list(beside(build, DEFAULT_RULES))
    differing = [(before, ours, theirs) for before, ours, theirs in results if ours != theirs]
    assert all(theirs == before and len(ours) == 1 for before, ours, theirs in differing)
    assert (len(differing), sum(theirs != before for before, _, theirs in results)) == (4, 251)


def test_the_faulty_rule_does_all_that_mlir_19_does():
    faulty, fixed = (list(beside("mlir-opt-19", rules)) for rules in (FAULTY, DEFAULT_RULES))
    assert all(theirs in (ours, before) for before, ours, theirs in faulty)
    assert [theirs for before, ours, theirs in fixed if theirs not in (ours, before)]


@pytest.mark.parametrize("kind", ["tensor", "memref"])
@pytest.mark.parametrize("shape", [(DYNAMIC, DYNAMIC), (DYNAMIC, 0)])
def test_a_way_there_and_back_stays_if_the_sizes_may_change(kind, shape):
    program = chain(kind, shape, ("collapse_shape", [[0, 1]], (DYNAMIC,)), ("expand_shape", [[0, 1]], shape))
    assert len(summary(run_passes(program, "canonicalize"))) == 2


def test_a_rank_with_too_many_groupings_is_left_alone():
    steps = ("collapse_shape", [list(range(60))], (6,)), ("expand_shape", [list(range(30))], (3, 2, *[1] * 28))
    assert len(summary(run_passes(chain("tensor", (2, 3, *[1] * 58), *steps), "canonicalize"))) == 2
