from answers import Answers
from irkit import declined
from irkit.bugs import BUGS
from irkit.dialects.layouts import are_cast_compatible, strides_compatible
from irkit.dialects.memref import CastOp
from irkit.ir import Block, MemRefType, compatible, compatible_shapes
from irkit.passes.memref_folds import ranked_cast


def hinted(op, rewriter):
    first = ranked_cast(op.source)
    if first and are_cast_compatible(first.source.type, op.result.type):
        return rewriter.set_operand(op, 0, first.source)
    return declined("no one cast would do")


def fold_if(test):
    def rule(op, rewriter):
        first = ranked_cast(op.source)
        fits = first and test(first, first.source.type, op.result.type)
        return rewriter.set_operand(op, 0, first.source) if fits else declined("no")

    return rule


def with_a_new_cast(op, rewriter):
    first = op.source.producer(CastOp)
    if first is None or not are_cast_compatible(first.source.type, op.result.type):
        return declined("no one cast would do")
    return rewriter.replace(op, CastOp(first.source, op.result.type))


def ranked(test):
    return fold_if(lambda first, a, c: not isinstance(c, MemRefType) or test(a, c))


LEFT, ILLEGAL = "Two casts are left", "cast incompatible"

ANSWERS = [
    Answers(
        exercise=BUGS["cast-chain"].exercise,
        hinted=hinted,
        right=[with_a_new_cast, fold_if(lambda first, a, c: first.only_forgets and are_cast_compatible(a, c))],
        wrong={
            fold_if(lambda first, a, c: False): LEFT,
            fold_if(lambda first, a, c: a == c): LEFT,
            fold_if(lambda first, a, c: first.only_forgets): ILLEGAL,
            fold_if(lambda first, a, c: 1 not in getattr(first.result.type, "shape", ())): LEFT,
            fold_if(lambda first, a, c: are_cast_compatible(a, c) and len(first.result.users) == 1): LEFT,
            fold_if(lambda first, a, c: are_cast_compatible(a, c) and a.rank == 1): LEFT,
            fold_if(lambda first, a, c: are_cast_compatible(a, c) and a.rank < 4): LEFT,
            fold_if(lambda first, a, c: are_cast_compatible(a, c) and isinstance(first.source.owner, Block)): LEFT,
            ranked(compatible_shapes): ILLEGAL,
            ranked(lambda a, c: compatible_shapes(a, c) and strides_compatible(a, c)): ILLEGAL,
            ranked(
                lambda a, c: compatible(a.offset, c.offset) and a.rank == c.rank and strides_compatible(a, c)
            ): ILLEGAL,
            ranked(lambda a, c: are_cast_compatible(a, c) and all(map(compatible, a.strides, c.strides))): LEFT,
        },
    )
]
