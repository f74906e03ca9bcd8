"""The stride of a size-1 dimension is ignored, but only when the source has the size 1."""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations, combinations_with_replacement, product
from typing import Any

from irkit.bugs.bug import Bug
from irkit.bugs.writing import filecheck_test, function, twin
from irkit.dialects import layouts
from irkit.dialects.memref import CastOp
from irkit.ir import (
    DYNAMIC,
    BaseMemRefType,
    Diagnostic,
    Dim,
    MemRefType,
    Rules,
    StridedLayout,
    compatible,
    compatible_shapes,
    f32,
    join_shapes,
    parse_unverified,
    verify,
)
from irkit.judge.exercise import Case, Exercise, Finding
from irkit.judge.exercise.guard import BOOLEAN, AnswerError
from irkit.judge.exercise.question import Option, Question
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


LARGE = 1000
OFFSETS: tuple[Dim, ...] = (5, DYNAMIC)
# One dimension of two types, each as a size and a stride.
CLASHES: list[tuple[tuple[Dim, Dim], tuple[Dim, Dim]]] = [
    ((1, 3), (DYNAMIC, 5)),
    ((DYNAMIC, 3), (1, 5)),
    ((2, 3), (2, 5)),
    ((2, 3), (2, DYNAMIC)),
]


def _strided(*dims: tuple[Dim, Dim], offset: Dim = 0) -> MemRefType:
    """The type with this size and this stride in each dimension."""
    strides = tuple(twin(step) for _, step in dims)
    return MemRefType(tuple(twin(size) for size, _ in dims), f32, StridedLayout(strides, offset))


def _pairs() -> Iterator[tuple[MemRefType, MemRefType]]:
    def among(*choices: Iterable[tuple[Dim, Dim]]) -> Iterator[tuple[MemRefType, MemRefType]]:
        types = [_strided(*dims) for dims in product(*choices)]
        dense = dict.fromkeys(MemRefType(type.shape, f32) for type in types)
        return combinations([*types, *dense], 2)

    sizes: tuple[Dim, ...] = (1, DYNAMIC, 2)
    yield _strided(), MemRefType((), f32)
    yield from among(product((*sizes, 3, 4, 0, LARGE), (1, 2, DYNAMIC, 3, 0, -1, LARGE, LARGE + 1)))
    yield from among(product(sizes, (4, 8)), product(sizes, (1, 2)))
    yield from among(product(sizes[1:], (4, DYNAMIC)), product(sizes[1:], (1, DYNAMIC)))
    yield _strided((2, 4), (2, 1)), _strided((2, 1), (2, 4))  # The same strides, in another order.
    yield from product([_strided((1, 8), (3, 1)), _strided((2, 8), (3, 1))], [DEFAULTS["b"], _strided((1, 3), (3, 1))])
    yield _strided((3, 2), (1, 5)), _strided((3, 2), (DYNAMIC, 1))
    for offsets in combinations_with_replacement(OFFSETS, 2):
        for size, stride in product(sizes, (1, 2)):
            yield _strided((size, 1), offset=offsets[0]), _strided((DYNAMIC, stride), offset=offsets[1])
    for rank in (2, 3, 4, 5):
        plain: list[tuple[Dim, Dim]] = [(2, 10**dim) for dim in reversed(range(rank))]
        for dims, (one, other) in product(combinations(range(rank), 2), product(CLASHES, repeat=2)):
            a, b = list(plain), list(plain)
            (a[dims[0]], b[dims[0]]), (a[dims[1]], b[dims[1]]) = one, other
            yield _strided(*a), _strided(*b)


def cases() -> Iterator[Case]:
    return (Case(program(a, b), {"a": a, "b": b}) for a, b in _pairs() if compatible_shapes(a, b))


def _clashes(a: MemRefType, b: MemRefType) -> list[int]:
    """The dimensions in which the two types name different strides."""
    return [dim for dim in range(a.rank) if not compatible(a.strides[dim], b.strides[dim])]


def _examine_types(a: BaseMemRefType, b: BaseMemRefType, rules: Rules) -> Finding:
    there, back = layouts.are_cast_compatible(a, b, rules), layouts.are_cast_compatible(b, a, rules)
    if there != back:
        source, target = (a, b) if there else (b, a)
        message = f"The rule allows the cast from {source} to {target}, but refuses the way back."
        return Finding(Failure(Law.ALGEBRA, message))
    if there == layouts.are_cast_compatible(a, b):
        return Finding()
    assert isinstance(a, MemRefType) and isinstance(b, MemRefType)  # About any others, the rule is not asked.
    sizes = join_shapes(a.shape, b.shape) or ()
    if not there:
        steps = join_shapes(a.strides, b.strides) or ()
        shape, strides = [2 if n is DYNAMIC else n for n in sizes], [1 if n is DYNAMIC else n for n in steps]
        view = f"a view with sizes {shape} and strides {strides}"
        message = f"The rule refuses a cast between {a} and {b}, yet {view} has both types."
        return Finding(Failure(Law.DOES_ITS_JOB, message))
    allows = f"The rule allows a cast between {a} and {b}."
    if 0 not in sizes and any(sizes[dim] not in (1, DYNAMIC) for dim in _clashes(a, b)):
        message = f"{allows} No view has both types, unless it has no elements to read."
        return Finding(Failure(Law.DOES_ITS_JOB, message))
    when = "such a view has no elements" if 0 in sizes else "it is true whenever the `?` turns out to be 1"
    return Finding(excused=Failure(None, f"{allows} MLIR refuses it, but {when}, so either answer passes."))


def _guarded(a: BaseMemRefType, b: BaseMemRefType, rules: Rules) -> Finding:
    try:
        return _examine_types(a, b, rules)
    except AnswerError as error:
        return Finding(error.failure)


def examine(program: str, rules: Rules) -> Finding:
    try:
        module = parse_unverified(program)
        for op in module.walk():
            types = [value.type for value in (*op.operands, *op.results) if isinstance(value.type, BaseMemRefType)]
            if isinstance(op, CastOp) and len(types) == 2 and any(finding := _guarded(types[0], types[1], rules)):
                return finding
        verify(module)
    except Diagnostic as error:
        return Finding(illegal=error)
    return Finding()


def check(answer: Callable[[MemRefType, MemRefType], bool], case: Case) -> Failure | None:
    """There are thousands of cases, so this skips reading the two types back from the program's text."""
    assert case.settings
    return _guarded(case.settings["a"], case.settings["b"], Rules({layouts.strides_compatible: answer})).failure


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
        examiner=examine,
        returns=BOOLEAN,
        task="Accept two types if their strides agree wherever neither size is 1. Refuse them if the strides clash at "
        "a size known to be above 1. Give the same answer both ways round. If they clash only at `?` against `?`, or "
        "a size is 0, MLIR refuses, and you may choose.",
        bounds="pairs of types of rank 0 to 5, in both directions, with sizes and strides that are 0, 1, small, large "
        "or `?`, negative strides, offsets, and the identity layout",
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
