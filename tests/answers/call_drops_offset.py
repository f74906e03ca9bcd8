from operator import is_

from answers import Answers
from irkit.bugs import BUGS
from irkit.ir import DYNAMIC, f32
from irkit.ir.facts import has_no_gaps
from irkit.passes.buffers import allocate_like


def hinted(buffer, parameter, rewriter):
    have = buffer.type
    if have.offset != 0 or have.strides != parameter.strides or DYNAMIC in have.strides:
        buffer = allocate_like(buffer, rewriter)
    return rewriter.cast(buffer, parameter)


def copy_unless(fits, keep_contents=True):
    def answer(buffer, parameter, rewriter):
        passed = buffer if fits(buffer.type, parameter) else allocate_like(buffer, rewriter, keep_contents)
        return rewriter.cast(passed, parameter)

    return answer


def proved(a, b):
    return a.offset == 0 and has_no_gaps(a)


def ends_agree(a, b):
    ends = [(type.strides[:1], type.strides[-1:]) for type in (a, b)]
    return a.offset == 0 and DYNAMIC not in a.strides and ends[0] == ends[1]


NEEDLESS = "a cast would do"

ANSWERS = [
    Answers(
        exercise=BUGS["call-drops-offset"].exercise,
        hinted=hinted,
        mutated=hinted,
        right=[copy_unless(proved), copy_unless(lambda a, b: a == b or (proved(a, b) and a.strides == b.strides))],
        wrong={
            copy_unless(lambda a, b: False): NEEDLESS,
            copy_unless(lambda a, b: a == b): NEEDLESS,
            copy_unless(lambda a, b: proved(a, b) and a.rank == 1): NEEDLESS,
            copy_unless(lambda a, b: proved(a, b) and a.rank < 4): NEEDLESS,
            copy_unless(lambda a, b: proved(a, b) and a.has_static_shape): NEEDLESS,
            copy_unless(lambda a, b: a.offset is not DYNAMIC): "Law 2",
            copy_unless(lambda a, b: a.offset == 0): "Law 2",
            copy_unless(lambda a, b: has_no_gaps(a)): "Law 3",
            copy_unless(lambda a, b: a.offset == 0 and a.strides == b.strides): "Law 3",
            copy_unless(lambda a, b: a.offset == 0 and a.strides[-1:] == b.strides[-1:]): "Law 2",
            copy_unless(lambda a, b: proved(a, b) or a.rank == 0): "Law 2",
            copy_unless(lambda a, b: proved(a, b) and all(map(is_, a.strides, b.strides))): NEEDLESS,
            lambda buffer, type, rewriter: hinted(buffer, type.with_element_type(f32), rewriter): "Law 2",
            copy_unless(ends_agree): "Law 2",
            copy_unless(proved, keep_contents=False): "Law 3",
        },
    )
]
