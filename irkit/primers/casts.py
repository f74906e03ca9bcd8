"""For `02_types_and_casts`. Answers are judged by the sets of run-time shapes that the types admit."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

from irkit.ir import DYNAMIC, Dim, Shape
from irkit.judge.exercise import Exercise
from irkit.judge.exercise.guard import BOOLEAN, Returns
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
    return len(source) == len(result) and all(y in (x, DYNAMIC) for x, y in zip(source, result, strict=True))


def _pairs() -> Iterator[tuple[Shape, Shape]]:
    sizes: tuple[Dim, ...] = (2, DYNAMIC, 3)
    shapes = [shape for rank in (1, 2, 3, 0) for shape in product(sizes, repeat=rank)]
    return iter(sorted(product(shapes, shapes), key=lambda pair: (len(pair[0]) or 4) + (len(pair[1]) or 4)))


def _casts() -> Iterator[tuple[Shape, Shape]]:
    return (pair for pair in _pairs() if join(*pair) is not None)


def _admitted(shape: Shape | None) -> set[tuple[int, ...]]:
    return set() if shape is None else set(product(*((2, 3, 4) if size is DYNAMIC else (size,) for size in shape)))


def _check_join(answer: Callable[..., Any], case: tuple[Shape, Shape]) -> Failure | None:
    said, both = answer(*case), _admitted(case[0]) & _admitted(case[1])
    call = f"`join{case}` gave `{said}`"
    if said is not None and not both:
        return Failure(None, f"{call}. But no array has both shapes, so the answer is `None`.")
    if extra := _admitted(said) - both:
        refuser = next(shape for shape in case if min(extra) not in _admitted(shape))
        return Failure(None, f"{call}, which admits an array of shape `{min(extra)}`. `{refuser}` does not.")
    if missing := both - _admitted(said):
        return Failure(None, f"{call}, which leaves out the sizes `{min(missing)}`. Both shapes admit them.")
    return None


def _check_forgets(answer: Callable[..., Any], case: tuple[Shape, Shape]) -> Failure | None:
    said, outside = answer(*case), _admitted(case[0]) - _admitted(case[1])
    if said and outside:
        return Failure(None, f"`only_forgets{case}` gave `True`, but the cast is false for the sizes `{min(outside)}`.")
    if not said and not outside:
        return Failure(None, f"`only_forgets{case}` gave `False`, but no tensor can make that cast false.")
    return None


BOUNDS = "the shapes of rank 0 to 3 made of 2, 3 and `?`"
JOIN = Exercise(
    "join",
    join,
    (
        "Go one dimension at a time. What do `2` and `?` say together? And `2` and `3`?",
        "Where one size is `DYNAMIC`, take the other. Two different numbers, or two different ranks, give `None`.",
    ),
    "A tensor of both types meets the demands of both, dimension by dimension. A `?` demands nothing, and two "
    "different "
    "numbers cannot both be met.",
    f"every pair of {BOUNDS}",
    _pairs,
    _check_join,
    returns=Returns(
        "a tuple of sizes, or `None`",
        lambda r: r is None or (isinstance(r, tuple | list) and all(isinstance(s, int) or s is DYNAMIC for s in r)),
    ),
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
    f"every legal cast among {BOUNDS}",
    _casts,
    _check_forgets,
    returns=BOOLEAN,
)
