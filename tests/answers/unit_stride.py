from answers import Answers
from irkit.bugs import BUGS
from irkit.ir import DYNAMIC, compatible

BUG = BUGS["unit-stride"]


def hinted(a, b):
    used = [dim for dim in range(a.rank) if a.shape[dim] != 1 and b.shape[dim] != 1]
    return all(compatible(a.strides[dim], b.strides[dim]) for dim in used)


def rule(skip=lambda x, y: 1 in (x, y), agree=compatible, dims=slice(None)):
    def answer(a, b):
        facts = list(zip(a.shape, b.shape, a.strides, b.strides, strict=True))[dims]
        return all(skip(x, y) or agree(s, t) for x, y, s, t in facts)

    return answer


REFUSES, ALLOWS = "yet a view with sizes", "No view has both types"

ANSWERS = [
    Answers(
        exercise=BUG.exercise,
        hinted=hinted,
        equivalent={"The rule is asked only about types of one rank.": ["for dim in range(b.rank):"]},
        right=[
            rule(),
            rule(skip=lambda x, y: 1 in (x, y) or x is y is DYNAMIC),
            rule(skip=lambda x, y: bool({0, 1} & {x, y})),
        ],
        wrong={
            rule(skip=lambda x, y: False): "memref<1xf32, strided<[1]>> and memref<1xf32, strided<[2]>>",
            rule(skip=lambda x, y: x == y == 1): "memref<1xf32, strided<[1]>> and memref<?xf32, strided<[2]>>",
            rule(skip=lambda x, y: y == 1): "refuses the way back",
            rule(skip=lambda x, y: 1 in (x, y) or DYNAMIC in (x, y)): ALLOWS,
            lambda a, b: BUG.faulty(a, b) or BUG.faulty(b, a): "memref<1x?xf32, strided<[4, 1]>> and memref<?x1xf32",
            lambda a, b: True: ALLOWS,
            lambda a, b: 1 in a.shape + b.shape or hinted(a, b): ALLOWS,
            lambda a, b: hinted(a, b) and a.offset == b.offset: REFUSES,
            lambda a, b: hinted(a, b) and a.rank > 0: REFUSES,
            rule(agree=lambda s, t: s == t): REFUSES,
            rule(agree=lambda s, t: compatible(s, t) or 0 in (s, t)): ALLOWS,
            rule(agree=lambda s, t: compatible(s, t) or s == -t): ALLOWS,
            rule(agree=lambda s, t: s is t or DYNAMIC in (s, t)): REFUSES,
            rule(dims=slice(3)): ALLOWS,
            rule(dims=slice(-3, None)): ALLOWS,
        },
    )
]
