from answers import Answers
from irkit import DYNAMIC
from irkit.primers.casts import JOIN, ONLY_FORGETS, join, only_forgets


def join_as_hinted(a, b):
    if len(a) != len(b) or any(x != y and x is not DYNAMIC and y is not DYNAMIC for x, y in zip(a, b, strict=True)):
        return None
    return [x if y is DYNAMIC else y for x, y in zip(a, b, strict=True)]


def join_by_sets(a, b):
    numbers = [set(pair) - {DYNAMIC} for pair in zip(a, b, strict=False)]
    fits = len(a) == len(b) and all(len(known) < 2 for known in numbers)
    return tuple(min(known, default=DYNAMIC) for known in numbers) if fits else None


def join_from_the_front(a, b):
    if not a or not b:
        return () if a == b else None
    rest, first = join_from_the_front(a[1:], b[1:]), b[0] if a[0] is DYNAMIC else a[0]
    return (first, *rest) if rest is not None and b[0] in (first, DYNAMIC) else None


def blind_to(size):
    """Takes a size for a `?`."""
    return lambda shape: tuple(DYNAMIC if known == size else known for known in shape)


def join_by_identity(a, b):
    fits = all(x is y or DYNAMIC in (x, y) for x, y in zip(a, b, strict=False))
    return join(a, b) if fits else None


def broadcast(a, b):
    return join(a, b) if join(a, b) is not None else join(blind_to(1)(a), blind_to(1)(b))


def forgets_as_hinted(source, result):
    return all(new == old or new is DYNAMIC for old, new in zip(source, result, strict=True))


ANSWERS = [
    Answers(
        exercise=JOIN,
        hinted=join_as_hinted,
        equivalent={
            "CPython has one object for each small number.": ["if len(a) is not len(b):"],
            "DYNAMIC equals only itself.": ["sizes.append(y if x == DYNAMIC else x)"],
        },
        right=[join_by_sets, join_from_the_front],
        wrong={
            lambda a, b: None: "leaves out",
            lambda a, b: join(a, b) and b: "does not",
            broadcast: "`join((2,), (1,))`",
            lambda a, b: join(blind_to(0)(a), blind_to(0)(b)): "(0,)",
            lambda a, b: join(a, b) or None: "`join((), ())`",
            lambda a, b: join(a[: len(b)], b[: len(a)]): "no array has both",
            lambda a, b: join(a[:4], b[:4]): "gave",
            lambda a, b: next((shape for shape in (a, b) if shape == join(a, b)), None): "leaves out",
            join_by_identity: "(1000,)",
        },
    ),
    Answers(
        exercise=ONLY_FORGETS,
        hinted=forgets_as_hinted,
        right=[
            lambda source, result: join(source, result) == source,
            lambda a, b: not [dim for dim in range(len(a)) if a[dim] is DYNAMIC and b[dim] is not DYNAMIC],
        ],
        wrong={
            lambda a, b: b.count(DYNAMIC) >= a.count(DYNAMIC): "the cast is false",
            lambda a, b: a == b or b.count(DYNAMIC) > a.count(DYNAMIC): "the cast is false",
            lambda a, b: a == b: "no tensor can make that cast false",
            lambda a, b: a != b and only_forgets(a, b): "no tensor can make that cast false",
            lambda a, b: bool(a) and only_forgets(a, b): "`only_forgets((), ())`",
            lambda a, b: only_forgets(a, blind_to(1)(b)): "(1,)",
            lambda a, b: only_forgets(a, blind_to(0)(b)): "(0,)",
            lambda a, b: only_forgets(a[:3], b[:3]): "the cast is false",
            lambda a, b: all(y is x or y is DYNAMIC for x, y in zip(a, b, strict=True)): "(1000,)",
        },
    ),
]
