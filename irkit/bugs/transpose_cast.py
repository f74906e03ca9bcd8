"""A fold takes a new operand and leaves a stale result type."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, permutations
from typing import Any

from irkit.bugs.bug import Bug
from irkit.bugs.writing import casts_through, changed, filecheck_test, function, function_of_several, oddness
from irkit.dialects.layouts import select_dims
from irkit.dialects.memref import CastOp, TransposeOp
from irkit.ir import (
    DYNAMIC,
    BaseMemRefType,
    MemRefType,
    ModuleOp,
    Rules,
    Shape,
    StridedLayout,
    Type,
    UnrankedMemRefType,
    commas,
    f32,
    index,
    parse_type,
)
from irkit.judge.exercise import Case, rule_exercise, undone
from irkit.judge.exercise.question import Option, Question
from irkit.judge.laws import Failure, Law
from irkit.judge.pin import NearMiss
from irkit.passes import Outcome, Rewriter, declined, memref_folds, tensor_folds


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
    ["2xf32", "?xf32", "2xf32, strided<[1]>"],
    ["f32", "f32, strided<[], offset: ?>", "*xf32"],
    ["2x3xf32", "?x?xf32", "?x3xf32", "2x?xf32", "2x3xf32, strided<[?, 1]>", "*xf32"],
    ["4x3xf32", "?x?xf32", "?x3xf32", "*xf32"],
    ["2x2xf16", "?x?xf16"],  # Square, so that only the strides tell a transpose from none.
    ["1x3xf32, strided<[8, 1]>", "?x3xf32, strided<[3, 1]>", "1x3xf32, strided<[3, 1]>"],
    ["2x3xi32, 1", "?x?xi32, 1"],
    ["2x3x4xf32", "?x3x4xf32", "?x?x?xf32"],
]
# Each of these is its sizes, its strides and its offset, in a row.
VIEWS: list[Shape] = [
    (2, 3, 5),
    (0, 1, 1, 1, 0),
    (2, 3, 8, 2, 5),
    (2, 1, -1, 0, 1),
    (3, 2, 1, 1000, 0),
    (2, 3, 4, 40, 10, 2, 7),
    (2, 3, 2, 4, 100, 30, 10, 2, 1),
]
NO_CAST = """\
func.func @flip(%image: memref<2x3xf32>) -> memref<3x2xf32, strided<[1, 3]>> {
  %flipped = memref.transpose %image (i, j) -> (j, i)
      : memref<2x3xf32> to memref<3x2xf32, strided<[1, 3]>>
  return %flipped : memref<3x2xf32, strided<[1, 3]>>
}
"""
IN_A_BRANCH = """\
func.func @flip(%image: memref<2x3xf32>, %wanted: i1, %i: index, %x: f32) {
  %any = memref.cast %image : memref<2x3xf32> to memref<?x?xf32>
  scf.if %wanted {
    %flipped = memref.transpose %any (i, j) -> (j, i) : memref<?x?xf32> to memref<?x?xf32, strided<[1, ?]>>
    memref.store %x, %flipped[%i, %i] : memref<?x?xf32, strided<[1, ?]>>
  }
  return
}
"""


def _casts() -> Iterator[Sequence[Type]]:
    def type(facts: Shape) -> MemRefType:
        rank = len(facts) // 2
        return MemRefType(facts[:rank], f32, StridedLayout(facts[rank:-1], facts[-1]))

    for family in FAMILIES:
        types = [parse_type(f"memref<{text}>") for text in family]
        yield from chain(permutations(types, 2), zip(types, types, strict=True))
    for view in VIEWS:
        nothing: Shape = (DYNAMIC,) * len(view)
        for position, fact in enumerate(view):
            yield from permutations([type(view), type(changed(view, position, DYNAMIC))])
            if len(view) <= 5:
                yield type(changed(nothing, position, fact)), type(nothing)


def _in_company() -> Iterator[str]:
    """The cast has another user, follows another cast or is no cast at all; or the transpose has several users."""
    exact, rows, any = (MemRefType(shape, f32) for shape in ((2, 3), (2, DYNAMIC), (DYNAMIC, DYNAMIC)))
    part = MemRefType((2, 2), f32, StridedLayout((3, 1), 1))
    for ops, value, type in (
        (casts_through("memref", [exact, any]), "%b", any),
        (casts_through("memref", [exact, rows, any]), "%c", any),
        (casts_through("memref", [exact, UnrankedMemRefType(f32), any]), "%c", any),
        ([f"%b = memref.subview %a[0, 1] [2, 2] [1, 1] : {exact} to {part}"], "%b", part),
    ):
        flipped = select_dims(type, (1, 0))
        flip = f"memref.transpose {value} (i, j) -> (j, i) : {type} to {flipped}"
        load = f"%x = memref.load %flipped[%i, %j] : {flipped}"
        arguments: dict[str, Type] = {"%other": exact, "%a": exact, "%i": index, "%j": index}
        users: list[tuple[list[str], list[tuple[str, Type]]]] = [
            ([], [("%flipped", flipped), (value, type)]),
            ([load], [("%x", f32)]),
            ([load], [("%x", f32), ("%flipped", flipped)]),
            ([f"%again = {flip}"], [("%flipped", flipped), ("%again", flipped)]),
        ]
        for more, results in users:
            yield function_of_several("flip", arguments, [*ops, f"%flipped = {flip}", *more], results)


def programs() -> Iterator[Case | str]:
    yield NO_CAST
    casts = [(a, b) for a, b in _casts() if isinstance(a, BaseMemRefType) and isinstance(b, MemRefType)]
    seen = set()
    for source, cast in sorted(dict.fromkeys(casts), key=lambda pair: oddness(pair[1].rank)):
        # The first cast of each rank meets every order. The others meet a rotation, which moves every dimension.
        dims = tuple(range(cast.rank))
        orders = [dims[-1:] + dims[:-1]] if cast.rank in seen else sorted(permutations(dims), reverse=True)
        seen.add(cast.rank)
        for permutation in orders:
            settings = {"source": source, "cast": cast, "permutation": permutation}
            yield Case(program(source, cast, permutation), settings)
    yield from _in_company()
    yield IN_A_BRANCH


def still_forgets(before: ModuleOp, after: ModuleOp) -> str | None:
    for op in after.walk():
        if isinstance(op, TransposeOp) and (cast := op.source.producer(CastOp)) and cast.only_forgets:
            return f"The transpose still sees {op.source.type}, although the source of the cast is {cast.source.type}."
    return None


def looks_past_an_assertion(program: ModuleOp, rules: Rules) -> Failure | None:
    """That breaks none of the five laws, but the transpose would know less than it did."""
    for op in list(program.walk()):
        if isinstance(op, TransposeOp) and (cast := op.source.producer(CastOp)) and not cast.only_forgets:
            asserts = f"The cast from {cast.source.type} to {cast.result.type} asserts a fact"
            if Rewriter(rules).apply(memref_folds.fold_cast_into_transpose, op, "pattern"):
                return undone(f"{asserts}, which the transpose would no longer know. The rule should decline.")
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
    bounds="ranks 0 to 4; casts that forget or assert the rank, or any one size, stride or offset, with 0, 1, "
    "negative and large numbers among them; chains of casts; several users; a branch",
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
        task="Keep the five laws on every program. Nothing has to be folded.",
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
        probe=looks_past_an_assertion,
        task="Keep the five laws, and leave no transpose that reads a cast which only forgets. Decline any other cast.",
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
    near_misses=(
        NearMiss(
            Rules({tensor_folds.fold_identity_cast: lambda cast, rewriter: rewriter.replace(cast, cast.source)}),
            "it would also pass if the cast were gone. Add a CHECK line that looks for the cast.",
        ),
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
