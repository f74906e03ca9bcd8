"""The stride of a size-1 dimension is ignored, but only when the source has the size 1."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations, product
from typing import Any

from irkit.bugs.bug import Bug
from irkit.bugs.writing import filecheck_test, function
from irkit.dialects import layouts
from irkit.ir import DYNAMIC, BaseMemRefType, Dim, MemRefType, Rules, StridedLayout, compatible, compatible_shapes, f32
from irkit.judge.exercise import Case, Exercise
from irkit.judge.exercise.guard import Returns
from irkit.judge.exercise.question import Option, Question
from irkit.judge.geometry import Geometry, admits
from irkit.judge.laws import Failure, Law


def strides_compatible(a: MemRefType, b: MemRefType) -> bool:
    """Could one view have the strides of both types?"""
    for dim in range(a.rank):
        if a.shape[dim] == 1:
            continue  # The only index is 0, so the stride is never used.
        if not compatible(a.strides[dim], b.strides[dim]):
            return False
    return True


def program(a: BaseMemRefType, b: BaseMemRefType) -> str:
    ops = [f"%there = memref.cast %row : {a} to {b}", f"%back = memref.cast %there : {b} to {a}"]
    return function("there_and_back", {"%row": a}, ops, "%back", a)


SIZES: tuple[Dim, ...] = (1, DYNAMIC, 2)
INNER_STRIDES: tuple[Dim, ...] = (1, 2, DYNAMIC)
OUTER_STRIDES: tuple[Dim, ...] = (4, 8, DYNAMIC)


def cases() -> Iterator[Case]:
    for sizes, strides in (
        ([SIZES], [INNER_STRIDES]),
        ([SIZES, SIZES], [OUTER_STRIDES, INNER_STRIDES]),
        ([(2,), (2,), SIZES], [(8,), (4,), INNER_STRIDES]),
    ):
        types = [MemRefType(shape, f32, StridedLayout(s)) for shape in product(*sizes) for s in product(*strides)]
        types += [MemRefType(shape, f32) for shape in product(*sizes) if DYNAMIC not in shape]
        for a, b in combinations(types, 2):
            if compatible_shapes(a, b):
                yield Case(program(a, b), {"a": a, "b": b})


@cache
def views(type: MemRefType) -> set[Geometry]:
    """The small views that have this type."""
    sizes = product(*((1, 2) if size is DYNAMIC else (size,) for size in type.shape))
    every = (Geometry(*pair) for pair in product(sizes, product((1, 2, 4, 8), repeat=type.rank)))
    return {view for view in every if admits(type, view)}


def check(answer: Callable[[MemRefType, MemRefType], bool], case: Case) -> Failure | None:
    assert case.settings
    a, b, rules = case.settings["a"], case.settings["b"], Rules({layouts.strides_compatible: answer})
    there, back = layouts.are_cast_compatible(a, b, rules), layouts.are_cast_compatible(b, a, rules)
    if there != back:
        source, target = (a, b) if there else (b, a)
        return Failure(Law.ALGEBRA, f"Your rule allows the cast from {source} to {target}, but refuses the way back.")
    shared = views(a) & views(b)
    if there and not shared:
        message = f"Your rule allows a cast between {a} and {b}. No view has both types, so that cast is always false."
        return Failure(Law.DOES_ITS_JOB, message)
    # Two `?` with different strides agree only if the size happens to be 1. A rule may allow that or not.
    open_dims = [dim for dim in range(a.rank) if a.shape[dim] is b.shape[dim] is DYNAMIC]
    if not there and (witnesses := [view for view in shared if all(view.sizes[dim] > 1 for dim in open_dims)]):
        sizes, strides, _ = min(witnesses)
        view = f"the view with sizes {list(sizes)} and strides {list(strides)}"
        return Failure(Law.DOES_ITS_JOB, f"Your rule refuses a cast between {a} and {b}, yet {view} has both types.")
    return None


DEFAULTS: dict[str, Any] = {
    "a": MemRefType((1, 3), f32, StridedLayout((8, 1))),
    "b": MemRefType((DYNAMIC, 3), f32, StridedLayout((3, 1))),
}

BUG = Bug(
    name="unit-stride",
    seam=layouts.strides_compatible,
    faulty=strides_compatible,
    flags=[],
    law=Law.ALGEBRA,
    link="https://github.com/llvm/llvm-project/pull/179313",
    program=program,
    defaults=DEFAULTS,
    question=Question(
        "The two types disagree about the first stride. Which of the two casts should the verifier accept?",
        (
            Option(
                "Neither: two different strides cannot both be true",
                "They can, if the stride is never used. A view of both types has one row, so the row index is "
                "always 0.",
            ),
            Option(
                "Only `%there`, whose source is known to have one row",
                "The faulty rule agrees with you. But `%back` asserts that there is one row, and a cast may assert.",
            ),
            Option(
                "Both",
                "A cast is legal when some view has both types. That question has no direction.",
                is_right=True,
            ),
        ),
    ),
    exercise=Exercise(
        "unit-stride",
        solution=layouts.strides_compatible,
        seam=layouts.strides_compatible,
        cases=cases,
        check=check,
        returns=Returns("True or False", lambda result: isinstance(result, bool)),
        bounds="pairs of types of rank 1 to 3 with sizes 1, 2 or ?, and known or unknown strides, in both directions",
        hints=(
            "The question is whether one view could have both types. Does it matter which of them is called `a`?",
            "One line looks at `a` and not at `b`. If `b` says that a size is 1, what is that size in a view that has "
            "both types?",
            "Skip a dimension when `a.shape[dim]` is 1, and also when `b.shape[dim]` is 1. Decide for each dimension "
            "by itself.",
        ),
        explanation="A view that has both types has size 1 wherever either type says so. There the only index is 0, "
        "so the stride is never used. Asking both sides, a dimension at a time, makes the rule symmetric.",
    ),
    test_solution=filecheck_test(
        [],
        [
            "CHECK-LABEL: func.func @there_and_back",
            "CHECK: %[[THERE:.*]] = memref.cast",
            "CHECK: memref.cast %[[THERE]]",
        ],
        program(**DEFAULTS),
    ),
)
