from itertools import pairwise
from math import prod

from answers import Answers
from irkit.bugs import BUGS
from irkit.dialects.reshapes import collapsed_shape
from irkit.ir import DYNAMIC
from irkit.passes.reshape_folds import groupings

BUG = BUGS["reshape-regroup"]


def hinted(fine, coarse):
    return None if coarse.count(DYNAMIC) >= 2 else BUG.faulty(fine, coarse)


def stretch_as_hinted(fine, coarse):
    return None if DYNAMIC in coarse and 0 in coarse else hinted(fine, coarse)


def unless(decline, find=BUG.faulty):
    return lambda fine, coarse: None if decline(fine, coarse) else find(fine, coarse)


def unknowns(shape):
    return shape.count(DYNAMIC)


def known(shape):
    return prod(size for size in shape if size is not DYNAMIC)


def last_fit(fine, coarse):
    fits = [groups for groups in groupings(len(fine), len(coarse)) if collapsed_shape(fine, groups) == coarse]
    return tuple(map(tuple, fits[-1])) if fits else None


def is_unsettled(fine, coarse):
    return unknowns(coarse) > (known(coarse) != 0)


LLVMS = unless(lambda fine, coarse: unknowns(fine) >= 2 and unknowns(coarse) >= 2)
WRONG, UNDONE, ILLEGAL = "Law 3", "Both reshapes are still there", "Law 2"
WRONG_IN_BOTH = {
    BUG.faulty: WRONG,
    last_fit: WRONG,
    lambda fine, coarse: None: UNDONE,
    unless(lambda fine, coarse: DYNAMIC in coarse): UNDONE,
    unless(lambda fine, coarse: unknowns(fine) > 1): UNDONE,
    unless(lambda fine, coarse: unknowns(fine) != unknowns(coarse)): WRONG,
    unless(lambda fine, coarse: known(fine) != known(coarse)): WRONG,
    unless(lambda fine, coarse: known(fine) != known(coarse), stretch_as_hinted): UNDONE,
    unless(lambda fine, coarse: unknowns(coarse) == len(coarse)): WRONG,
    unless(lambda fine, coarse: unknowns(coarse) == 2): WRONG,
    unless(lambda fine, coarse: unknowns(coarse[:2]) == 2): WRONG,
    unless(lambda fine, coarse: (DYNAMIC, DYNAMIC) in pairwise(coarse)): WRONG,
    unless(lambda fine, coarse: 0 in fine, stretch_as_hinted): UNDONE,
    unless(lambda fine, coarse: len(fine) > 4, stretch_as_hinted): UNDONE,
    unless(lambda fine, coarse: 1 in fine, stretch_as_hinted): UNDONE,
    unless(lambda fine, coarse: len(fine) == len(coarse), stretch_as_hinted): UNDONE,
    unless(lambda fine, coarse: len(fine) > len(coarse) + 1, stretch_as_hinted): UNDONE,
    unless(is_unsettled, lambda fine, coarse: next(groupings(len(fine), len(coarse)))): ILLEGAL,
    lambda fine, coarse: [[9]]: ILLEGAL,
    lambda fine, coarse: coarse.count(DYNAMIC) < 2: "groups, such as",
}

ANSWERS = [
    Answers(
        exercise=BUG.exercise,
        hinted=hinted,
        right=[LLVMS, unless(is_unsettled, last_fit)],
        wrong=WRONG_IN_BOTH,
    ),
    Answers(
        exercise=BUG.stretch,
        hinted=stretch_as_hinted,
        equivalent={"Groups fit only if both shapes have a `?`, or neither.": ["if DYNAMIC in fine and 0 in coarse:"]},
        right=[unless(is_unsettled), unless(is_unsettled, last_fit)],
        wrong={
            **WRONG_IN_BOTH,
            LLVMS: WRONG,
            unless(lambda fine, coarse: DYNAMIC in coarse and coarse.count(0) == 1, hinted): WRONG,
            unless(lambda fine, coarse: 0 in coarse, hinted): UNDONE,
            unless(lambda fine, coarse: DYNAMIC in coarse and 0 in fine, hinted): UNDONE,
            unless(lambda fine, coarse: DYNAMIC in coarse and coarse[-1] == 0, hinted): WRONG,
        },
    ),
]
