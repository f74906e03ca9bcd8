"""For `02_types_and_casts`. Answers are judged by the sets of run-time shapes that the types admit."""

from collections.abc import Callable, Iterator
from itertools import chain, permutations, product, repeat
from typing import Any

from irkit.bugs.writing import changed, oddness, twin
from irkit.ir import DYNAMIC, Shape, implies, join_shapes, shapes_overlap
from irkit.judge.exercise import Exercise
from irkit.judge.exercise.guard import BOOLEAN, Returns, is_whole
from irkit.judge.exercise.question import Option, Question
from irkit.judge.laws import Failure

SAFE = Question(
    "This function verifies. What happens when it is called with five elements?",
    (
        Option(
            "It cannot happen: the cast verified, so it is safe",
            "The verifier asks only whether the cast could be true, for some input. Whether it is true for this one, "
            "nobody has checked.",
        ),
        Option(
            "The cast converts the tensor, and keeps the first three",
            "A cast never touches the data: it does not cut, pad or convert. It changes only what the compiler "
            "believes.",
        ),
        Option(
            "Anything at all",
            "A false cast is undefined behaviour. The compiler takes the cast at its word, and builds on it.",
            is_right=True,
        ),
        Option(
            "The cast raises an error at run time",
            "irkit's interpreter will, to help you. Compiled code normally has no check there at all.",
        ),
    ),
    """\
func.func @f(%any: tensor<?xf32>) -> tensor<3xf32> {
  %three = tensor.cast %any : tensor<?xf32> to tensor<3xf32>
  return %three : tensor<3xf32>
}""",
)

TWO_UNKNOWNS = Question(
    "`%m` has the type `tensor<?x?xf32>`. Is it square?",
    (
        Option(
            "Yes: both sizes are `?`",
            '`?` is not a variable like `n`. It means "the type does not say", and each one is silent on its own.',
        ),
        Option(
            "The type does not say",
            'It admits 2x2 and also 2x5. No tensor type can say "square, of any size".',
            is_right=True,
        ),
        Option("No: a square would have one `?`", "One `?` would be one dimension: a vector."),
    ),
)


def join(a: Shape, b: Shape) -> Shape | None:
    """All that two shapes say together, or None if they contradict each other."""
    if len(a) != len(b):
        return None
    sizes = []
    for x, y in zip(a, b, strict=True):
        if x != y and DYNAMIC not in (x, y):
            return None
        sizes.append(y if x is DYNAMIC else x)
    return tuple(sizes)


def only_forgets(source: Shape, result: Shape) -> bool:
    """Is a cast from `source` to `result` true for every tensor?"""
    return all(y in (x, DYNAMIC) for x, y in zip(source, result, strict=True))


SMALL: Shape = (2, DYNAMIC, 3, 1, 0)


def _pairs() -> Iterator[tuple[Shape, Shape]]:
    shapes = [shape for rank in (1, 0, 2) for shape in product(SMALL, repeat=rank)]
    yield from sorted(product(shapes, shapes), key=lambda pair: oddness(len(pair[0])) + oddness(len(pair[1])))
    for large in (4, 7, 1000, 2**40):
        yield from product([(large,), (DYNAMIC,)], [(twin(large),), (large + 1,), (DYNAMIC,)])
    for rank in (3, 4):
        yield from product(product(SMALL[:2], repeat=rank), repeat=2)
    for rank in (3, 6):
        plains: list[Shape] = [(DYNAMIC,) * rank, tuple(range(4, 4 + rank))]
        for plain in plains:
            yield from ((plain, plain[:-1]), (plain[:-1], plain))
            for dim, x, y in product(range(rank), SMALL, SMALL):
                yield changed(plain, dim, x), changed(plain, dim, y)
            for (one, other), x, y in product(permutations(range(rank), 2), SMALL[:2], SMALL[:2]):
                yield changed(plain, one, x), changed(plain, other, y)


def _casts() -> Iterator[tuple[Shape, Shape]]:
    return (pair for pair in _pairs() if shapes_overlap(*pair))


def _admitted_only_by(shape: Shape, other: Shape | None) -> tuple[int, ...] | None:
    """Run-time sizes that `shape` admits and `other` does not, if there are any."""
    avoided = chain(other or (), repeat(None))
    sizes = tuple((3 if y == 2 else 2) if x is DYNAMIC else x for x, y in zip(shape, avoided, strict=False))
    return None if other is not None and implies(sizes, other) else sizes


def _check_join(answer: Callable[..., Any], case: tuple[Shape, Shape]) -> Failure | None:
    said = answer(*case)
    call = f"`join{case}` gave `{said}`"
    if not shapes_overlap(*case):
        message = f"{call}. But no array has both shapes, so the answer is `None`."
        return None if said is None else Failure(None, message)
    for shape in case if said is not None else ():
        if (extra := _admitted_only_by(said, shape)) is not None:
            return Failure(None, f"{call}, which admits an array of shape `{extra}`. `{shape}` does not.")
    if (missing := _admitted_only_by(join_shapes(*case) or (), said)) is not None:
        return Failure(None, f"{call}, which leaves out the sizes `{missing}`. Both shapes admit them.")
    return None


def _check_forgets(answer: Callable[..., Any], case: tuple[Shape, Shape]) -> Failure | None:
    said, outside = answer(*case), _admitted_only_by(*case)
    if said and outside is not None:
        return Failure(None, f"`only_forgets{case}` gave `True`, but the cast is false for the sizes `{outside}`.")
    if not said and outside is None:
        return Failure(None, f"`only_forgets{case}` gave `False`, but no tensor can make that cast false.")
    return None


BOUNDS = "of rank 0 to 2 made of 0 to 3 and `?`, or of rank 3 and 4 made of 2 and `?`; large sizes; rank 6"
JOIN = Exercise(
    "join",
    join,
    (
        "Go one dimension at a time. What do `2` and `?` say together? And `2` and `3`?",
        "Where one size is `DYNAMIC`, take the other. Two different numbers, or two different ranks, give `None`.",
    ),
    "A tensor of both types meets the demands of both, dimension by dimension. A `?` demands nothing, and two "
    "different numbers cannot both be met.",
    f"every pair of shapes {BOUNDS}",
    _pairs,
    _check_join,
    returns=Returns(
        "a tuple of sizes, or `None`",
        lambda r: r is None or (isinstance(r, tuple | list) and all(is_whole(s) or s is DYNAMIC for s in r)),
    ),
    task="Give the shape that admits just the arrays that both shapes admit, or `None` if there are none. The ranks "
    "may differ, and nothing is broadcast.",
)
ONLY_FORGETS = Exercise(
    "only-forgets",
    only_forgets,
    (
        "Counting the `?` is not enough: one cast can forget in one dimension and assert in another.",
        "In every dimension the result must say either the same as the source, or nothing.",
    ),
    "The cast only forgets when the result's set contains the source's. That is the same as `join(source, result) == "
    "source`: the result adds nothing to what was known.",
    f"every legal cast among the shapes {BOUNDS}",
    _casts,
    _check_forgets,
    returns=BOOLEAN,
    task="Say whether the cast is true for every tensor that has the source's shape.",
)
