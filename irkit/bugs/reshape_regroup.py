"""A pattern merges two reshapes into one, and takes two `?` for the same size."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any

from irkit.bugs.bug import Bug
from irkit.bugs.writing import filecheck_test, function
from irkit.dialects.reshapes import Reassociation, ReshapeOp, collapsed_shape
from irkit.ir import DYNAMIC, ModuleOp, RankedTensorType, Shape, TensorType, commas, i32, index, parse_type
from irkit.judge.exercise import Case, rule_exercise
from irkit.judge.exercise.guard import Returns
from irkit.judge.exercise.question import Option, Question
from irkit.judge.laws import Law
from irkit.passes import reshape_folds, run_passes
from irkit.passes.reshape_folds import groupings


def find_collapsing_reassociation(fine: Shape, coarse: Shape) -> Reassociation | None:
    """Two shapes hold the same elements. Which dimensions of `fine` make up each of `coarse`? None if unsure."""
    for groups in groupings(len(fine), len(coarse)):
        if collapsed_shape(fine, groups) == coarse:
            return groups
    return None


def find_unless_two_unknowns(fine: Shape, coarse: Shape) -> Reassociation | None:
    """The groups that make `coarse` of `fine`, unless two of its sizes are unknown."""
    if coarse.count(DYNAMIC) > 1:
        return None  # The number of elements can give one unknown size, but not two.
    for groups in groupings(len(fine), len(coarse)):
        if collapsed_shape(fine, groups) == coarse:
            return groups
    return None


def _whole(type: RankedTensorType) -> Reassociation:
    return [list(range(type.rank))]


def _there_and_on(
    source: RankedTensorType, merged: Reassociation, split: Reassociation, result: RankedTensorType
) -> str:
    """Collapse and then expand. Each `?` of the result is an argument."""
    flat = source.with_shape(collapsed_shape(source.shape, merged))
    names = ["%rows", "%columns"] if result.rank == 2 else [f"%size{dim}" for dim in range(result.rank)]
    sizes = [name if size is DYNAMIC else str(size) for name, size in zip(names, result.shape, strict=True)]
    ops = [
        f"%flat = tensor.collapse_shape %data {merged} : {source} into {flat}",
        f"%cut = tensor.expand_shape %flat {split} output_shape [{commas(sizes)}] : {flat} into {result}",
    ]
    return function(
        "regroup", {"%data": source} | {size: index for size in sizes if size in names}, ops, "%cut", result
    )


def program(source: TensorType, result: TensorType) -> str:
    if not (
        isinstance(source, RankedTensorType) and isinstance(result, RankedTensorType) and source.rank and result.rank
    ):
        raise ValueError("To be flattened or cut, a tensor needs a rank of 1 or more.")
    if source.has_static_shape != result.has_static_shape:
        raise ValueError("The flat tensor is static just when both ends are. Give each type a `?`, or neither.")
    return _there_and_on(source, _whole(source), _whole(result), result)


def _tensor(sizes: str) -> RankedTensorType:
    type = parse_type(f"tensor<{sizes}xi32>")
    assert isinstance(type, RankedTensorType)
    return type


# Each shape on the left is tried with each on the right, in both directions. Any two could hold the same elements.
FAMILIES = [
    (["?x?x?", "?x?x4", "?x3x?", "2x?x?", "?x3x4", "2x3x?"], ["?x?", "?x4", "?x12", "2x?", "6x?"]),
    (["2x3x4", "2x2x6", "1x6x4", "6x1x4", "6x4x1"], ["6x4", "2x12"]),
    (["2x3x4"], ["3x8"]),
    (["?x?", "?x4", "2x?"],) * 2,
    (["?x?x?", "?x?x4", "2x?x?", "?x3x4"],) * 2,
    (["?x1x?", "1x?x?", "?x?x1"], ["?x?", "1x?", "?x1"]),
    (["2x0x3"], ["0x3", "2x0", "3x0"]),
    (["?x0x3"], ["?x3"]),
    (["?x?x?x?", "?x2x?x3", "2x?x?x3", "2x3x?x?"], ["?x?", "?x3", "?x?x?", "?x2x?", "2x?x3", "2x?x?"]),
    (["?x1000x2"], ["?x2", "?x2000"]),
    (["?x2x?x1x3", "2x?x?x?x1x3"], ["?x3", "?x?", "2x?x1x3"]),
]
EMPTY_FAMILIES = [
    (["?x?x0", "?x0x1", "?x0x4"], ["?x0"]),
    (["0x?x?", "0x2x?"], ["0x?"]),
    (["2x?x?x0"], ["2x?x0"]),
    (["0x2x3x?"], ["0x6x?"]),
    (["?x?x0x0"], ["?x0x0"]),
    (["0x?x?x2"], ["0x?x2"]),
]
# The tensor in the middle has two sizes, so the rule is asked about each part in turn.
IN_PARTS = [("?x?x?x4", "?x?x4"), ("?x3x?x?", "?x?x?"), ("?x2x?x?", "?x?x2"), ("2x3x2x2", "6x2x2")]


def _cases(families: Sequence[tuple[list[str], list[str]]]) -> Iterator[Case]:
    pairs = (pair for fine, coarse in families for pair in product(map(_tensor, fine), map(_tensor, coarse)))
    for source, result in dict.fromkeys(way for pair in pairs for way in (pair, pair[::-1])):
        yield Case(program(source, result), {"source": source, "result": result})


def programs() -> Iterator[Case | str]:
    yield from _cases(FAMILIES)
    for source, result in IN_PARTS:
        yield _there_and_on(_tensor(source), [[0, 1], [2, 3]], [[0], [1, 2]], _tensor(result))


def programs_with_empty_tensors() -> Iterator[Case | str]:
    yield from programs()
    yield from _cases(EMPTY_FAMILIES)


def one_would_do(before: ModuleOp, after: ModuleOp) -> str | None:
    left, fewest = ([op for op in m.walk() if isinstance(op, ReshapeOp)] for m in (after, run_passes(before, FLAGS)))
    if len(left) <= len(fewest):
        return None
    groups = [list(group) for group in fewest[0].reassociation]
    return f"Both reshapes are still there. One with the groups `{groups}` would do, whatever the sizes turn out to be."


def is_groups_or_none(result: Any) -> bool:
    def is_group(group: Any) -> bool:
        return isinstance(group, list | tuple | range) and all(type(dim) is int for dim in group)

    return result is None or (isinstance(result, list | tuple) and all(map(is_group, result)))


FLAGS = ["--canonicalize"]
DEFAULTS: dict[str, Any] = {
    "source": RankedTensorType((DYNAMIC,) * 3, i32),
    "result": RankedTensorType((DYNAMIC,) * 2, i32),
}
exercise = partial(
    rule_exercise,
    seam=reshape_folds.find_collapsing_reassociation,
    flags=FLAGS,
    job=one_would_do,
    returns=Returns("groups, such as `[[0, 1], [2]]`, or `None`", is_groups_or_none),
)
TASK = (
    "Return groups that give exactly `coarse`, `?` for `?`, and are right for every size that a `?` could be. "
    "Return `None` only if there are no such groups."
)
BOUNDS = "shapes of rank 2 to 6 with up to four `?`, and sizes from 0 to 2000; merged and split, whole and in parts"

BUG = Bug(
    name="reshape-regroup",
    seam=reshape_folds.find_collapsing_reassociation,
    faulty=find_collapsing_reassociation,
    flags=FLAGS,
    law=Law.SAME,
    link="https://github.com/llvm/llvm-project/pull/142663",
    program=program,
    defaults=DEFAULTS,
    question=Question(
        "The pattern wants to go from `?x?x?` to `?x?` with one `collapse_shape`. Which groups should it choose?",
        (
            Option(
                "`[[0, 1], [2]]`",
                "That makes 6x4 of 2x3x4, which is what you want today. But the compiler sees no 6 and no 4. The next "
                "caller may ask for 2x12, or for 3x8.",
            ),
            Option(
                "None: the types do not say",
                "The sizes are in `%rows` and `%columns`, and arrive only at run time. They might even be 3 and 8, "
                "which no grouping of 2x3x4 gives.",
                is_right=True,
            ),
            Option(
                "Either `[[0, 1], [2]]` or `[[0], [1, 2]]`: both give `?x?`",
                "Both give that type, so the verifier takes either. But one makes 6x4 of 2x3x4, and the other 2x12. "
                "Equal types are not equal sizes.",
            ),
        ),
    ),
    exercise=exercise(
        "reshape-regroup",
        solution=find_unless_two_unknowns,
        programs=programs,
        task=f"{TASK} A `coarse` with both a `?` and a 0 is not tried until the stretch.",
        bounds=BOUNDS,
        hints=(
            "`==` finds `(?, ?)` equal to `(?, ?)`. When must two such shapes really have the same sizes?",
            "Both shapes hold the same number of elements. If 24 elements are `?x4`, what is the `?`? What if they are "
            "`?x?`?",
            "Before the loop, return `None` if `coarse.count(DYNAMIC)` is 2 or more.",
        ),
        explanation="The two shapes hold the same number of elements. That is one equation, so it settles one unknown "
        "size, and no more. `fine` may have any number of `?`, as long as they all end up in that one.",
    ),
    stretch=exercise(
        "reshape-regroup-stretch",
        programs=programs_with_empty_tensors,
        task=f"{TASK} A size may be 0.",
        bounds=f"{BOUNDS}; and a `?` beside a 0",
        hints=(
            "If 0 elements are `?x0`, what is the `?`?",
            "A 0 alone does no harm: `2x0x3` still collapses to `0x3`. Nor does a 0 that only `fine` has.",
            "Also return `None` if `coarse` has both a `DYNAMIC` and a 0.",
        ),
        explanation="To get the unknown size, you divide the number of elements by the other sizes. With a 0 among "
        "them there is nothing to divide by: `3x0` and `5x0` hold the same elements, and are different tensors.",
    ),
    test_solution=filecheck_test(
        FLAGS,
        [
            "CHECK-LABEL: func.func @regroup",
            "CHECK-SAME: %[[ROWS:[a-z0-9]+]]: index, %[[COLUMNS:[a-z0-9]+]]: index",
            "CHECK: %[[CUT:.*]] = tensor.expand_shape {{.*}} output_shape [%[[ROWS]], %[[COLUMNS]]]",
            "CHECK: return %[[CUT]]",
        ],
        program(**DEFAULTS),
    ),
)
