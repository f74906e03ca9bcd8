"""A fold takes a new operand and leaves a stale result type."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import permutations
from typing import Any

from irkit.bugs.bug import Bug
from irkit.bugs.writing import filecheck_test, function
from irkit.dialects.layouts import select_dims
from irkit.dialects.memref import CastOp, TransposeOp
from irkit.ir import DYNAMIC, BaseMemRefType, MemRefType, ModuleOp, commas, f32, parse_type
from irkit.judge.exercise import Case, rule_exercise
from irkit.judge.exercise.question import Option, Question
from irkit.judge.laws import Law
from irkit.passes import Outcome, Rewriter, declined, memref_folds


def fold_cast_into_transpose(op: TransposeOp, rewriter: Rewriter) -> Outcome:
    """transpose(cast(x)) becomes transpose(x)."""
    cast = op.source.producer(CastOp)
    if cast is None or not isinstance(cast.source.type, MemRefType):
        return declined("the source is not a cast of a ranked memref")
    return rewriter.set_operand(op, 0, cast.source)


def fold_and_cast_back(op: TransposeOp, rewriter: Rewriter) -> Outcome:
    """transpose(cast(x)) becomes cast(transpose(x)), when the cast only forgets."""
    cast = op.source.producer(CastOp)
    if cast is None or not cast.only_forgets:
        return declined("the source is not a cast that only forgets")
    moved = rewriter.insert(TransposeOp(cast.operands[0], op.permutation))
    return rewriter.replace(op, CastOp(moved.result, op.result.type))


def program(source: BaseMemRefType, cast: BaseMemRefType, permutation: Sequence[int]) -> str:
    rank = len(permutation)
    if not all(0 <= dim < rank for dim in permutation):
        raise ValueError(f"A permutation of {rank} dimensions has only the numbers 0 to {rank - 1}.")
    dims = "ijkl"[:rank] if rank <= 4 else [f"d{dim}" for dim in range(rank)]
    result = select_dims(cast, permutation) if isinstance(cast, MemRefType) and cast.rank == rank else cast
    order = f"({commas(dims)}) -> ({commas(dims[dim] for dim in permutation)})"
    ops = [
        f"%any = memref.cast %image : {source} to {cast}",
        f"%flipped = memref.transpose %any {order} : {cast} to {result}",
    ]
    return function("flip", {"%image": source}, ops, "%flipped", result)


# The types in a row are true of one view, so a cast from any of them to any other can run.
FAMILIES = [
    ["2xf32", "?xf32"],
    ["2x3xf32", "?x?xf32", "?x3xf32", "2x?xf32", "2x3xf32, strided<[?, ?], offset: ?>", "*xf32"],
    ["2x2xf32", "?x?xf32"],  # Square, so that only the strides tell a transpose from none.
    [
        "2x3xf32, strided<[8, 2], offset: 5>",
        "?x3xf32, strided<[?, 2], offset: 5>",
        "2x3xf32, strided<[8, 2], offset: ?>",
    ],
    ["1x3xf32, strided<[8, 1]>", "?x3xf32, strided<[3, 1]>"],
    ["2x3xi32, 1", "?x?xi32, 1"],
    ["2x3x4xf32", "?x?x?xf32", "2x?x4xf32"],
]
NO_CAST = """\
func.func @flip(%image: memref<2x3xf32>) -> memref<3x2xf32, strided<[1, 3]>> {
  %flipped = memref.transpose %image (i, j) -> (j, i)
      : memref<2x3xf32> to memref<3x2xf32, strided<[1, 3]>>
  return %flipped : memref<3x2xf32, strided<[1, 3]>>
}
"""


def programs() -> Iterator[Case | str]:
    yield NO_CAST
    for family in FAMILIES:
        for source, cast in permutations([parse_type(f"memref<{text}>") for text in family], 2):
            if isinstance(source, BaseMemRefType) and isinstance(cast, MemRefType):
                for permutation in sorted(permutations(range(cast.rank)), reverse=True):
                    settings = {"source": source, "cast": cast, "permutation": permutation}
                    yield Case(program(source, cast, permutation), settings)


def still_forgets(before: ModuleOp, after: ModuleOp) -> str | None:
    for op in after.walk():
        if isinstance(op, TransposeOp) and (cast := op.source.producer(CastOp)) and cast.only_forgets:
            return f"The transpose still sees {op.source.type}, although the source of the cast is {cast.source.type}."
    return None


FLAGS = ["--canonicalize"]
DEFAULTS: dict[str, Any] = {
    "source": MemRefType((2, 3), f32),
    "cast": MemRefType((DYNAMIC, DYNAMIC), f32),
    "permutation": (1, 0),
}
exercise = partial(
    rule_exercise,
    seam=memref_folds.fold_cast_into_transpose,
    flags=FLAGS,
    programs=programs,
    bounds="ranks 1 to 3 in every order, after casts that forget or assert sizes, strides, the offset or the rank",
)

BUG = Bug(
    name="transpose-cast",
    seam=memref_folds.fold_cast_into_transpose,
    faulty=fold_cast_into_transpose,
    flags=FLAGS,
    law=Law.VERIFIES,
    link="https://github.com/llvm/llvm-project/pull/79809",
    program=program,
    defaults=DEFAULTS,
    question=Question(
        "The helper makes the transpose read `%image` directly. What is the type of `%flipped` afterwards?",
        (
            Option(
                "That cannot happen: a fold cannot change its own op",
                "It can. Besides a value or a constant, a fold may answer by editing its op in place.",
            ),
            Option(
                "`memref<3x2xf32, strided<[1, 3]>>`: it follows the operand",
                "That is what it ought to be. But a type is worked out once, when its op is built, and is then only "
                "stored. Nothing updates it.",
            ),
            Option(
                "`memref<?x?xf32, strided<[1, ?]>>`, as before",
                "The helper moves one arrow and touches no type. For a load that is fine: its result is an `f32` "
                "whatever it reads from.",
                is_right=True,
            ),
        ),
    ),
    exercise=exercise(
        "transpose-cast",
        job=None,
        hints=(
            "The rule gives the transpose a new operand. What else about it was worked out from the old one?",
            "The result type must follow from the operand's type, so it would have to change too. But the `return` "
            "was written for the old result type. Neither can change alone.",
            "A rule is always allowed to do nothing. Return `declined(...)` with your reason, whatever the source is.",
        ),
        explanation="The result type of a transpose is computed from its operand's type. With a new operand the old "
        "result type is wrong, and a new result type is wrong for the ops that use it. So this fold cannot be done by "
        "changing one op in place, and LLVM deleted it.",
    ),
    stretch=exercise(
        "transpose-cast-stretch",
        solution=fold_and_cast_back,
        job=still_forgets,
        hints=(
            "The transpose wants the exact type, and its users want the old one. Which op turns one into the other?",
            "`TransposeOp(value, op.permutation)` works out its own result type, and `rewriter.insert(...)` adds it to "
            "the program. `cast.only_forgets` says whether the cast is safe to look through.",
            "Insert a transpose of `cast.source`. Then return "
            "`rewriter.replace(op, CastOp(new.result, op.result.type))`.",
        ),
        explanation="The cast moves below the transpose. The new transpose gets the exact type that follows from its "
        "operand, and the cast gives the users the type that they had. Another rule may then move that cast further.",
    ),
    test_solution=filecheck_test(
        FLAGS,
        [
            "CHECK-LABEL: func.func @flip",
            "CHECK: %[[ANY:.*]] = memref.cast",
            "CHECK: memref.transpose %[[ANY]]",
        ],
        program(**DEFAULTS),
    ),
)
