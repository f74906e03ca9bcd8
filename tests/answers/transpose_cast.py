from answers import Answers
from irkit import declined
from irkit.bugs import BUGS
from irkit.dialects.layouts import select_dims
from irkit.dialects.memref import CastOp, TransposeOp
from irkit.ir import MemRefType

BUG = BUGS["transpose-cast"]


def never(op, rewriter):
    return declined("the result type would go stale")


def stretch_as_hinted(op, rewriter):
    cast = op.source.producer(CastOp)
    if not (cast and cast.only_forgets):
        return declined("nothing to win")
    value = cast.source
    new = rewriter.insert(TransposeOp(value, op.permutation))
    return rewriter.replace(op, CastOp(new.result, op.result.type))


def on_cast(rewrite, when=lambda op, a, b: True):
    def rule(op, rewriter):
        cast = op.source.producer(CastOp)
        if cast and isinstance(cast.source.type, MemRefType) and when(op, cast.source.type, cast.result.type):
            return rewrite(op, cast, rewriter)
        return declined("no")

    return rule


def forgets(op, a, b):
    return op.source.owner.only_forgets


def skip(op, cast, rewriter):
    return rewriter.set_operand(op, 0, cast.source)


def retype(op, cast, rewriter):
    skip(op, cast, rewriter)
    return rewriter.set_type(op.result, select_dims(cast.source.type, op.permutation))


def move(op, cast, rewriter, type=None):
    moved = rewriter.insert(TransposeOp(cast.source, op.permutation, type))
    return rewriter.replace(op, rewriter.cast(moved.result, op.result.type))


def retype_and_cast_back(op, cast, rewriter):
    uses, old = list(op.result.uses), op.result.type
    retype(op, cast, rewriter)
    back = rewriter.insert(CastOp(op.result, old), before=op.next)
    return [rewriter.set_operand(*use, back.result) for use in uses][-1]


def permute_only_sizes(op, cast, rewriter):
    type = cast.source.type
    return move(op, cast, rewriter, type.with_shape(type.shape[dim] for dim in op.permutation))


def move_and_erase(op, cast, rewriter):
    move(op, cast, rewriter)
    return rewriter.erase(cast)


def move_reversed(op, cast, rewriter):
    moved = rewriter.insert(TransposeOp(cast.source, range(len(op.permutation))[::-1]))
    return rewriter.replace(op, CastOp(moved.result, op.result.type))


REFUSES, SEES = "verifier refuses", "still sees"
WRONG_IN_BOTH = {
    on_cast(retype, forgets): "doesn't match function result type",
    on_cast(permute_only_sizes, forgets): "canonical transposed input type",
    on_cast(move_and_erase, forgets): "its result is used",
    on_cast(move_reversed, forgets): "Law",
}

ANSWERS = [
    Answers(
        exercise=BUG.exercise,
        hinted=never,
        right=[
            on_cast(move, forgets),
            on_cast(skip, lambda op, a, b: select_dims(a, op.permutation) == op.result.type),
        ],
        wrong={
            **WRONG_IN_BOTH,
            on_cast(skip, forgets): REFUSES,
            on_cast(skip, lambda op, a, b: (a.shape, a.offset) == (b.shape, b.offset)): REFUSES,
            on_cast(skip, lambda op, a, b: (a.shape, a.strides) == (b.shape, b.strides)): REFUSES,
            on_cast(skip, lambda op, a, b: (a.strides, a.offset) == (b.strides, b.offset)): REFUSES,
            on_cast(
                skip, lambda op, a, b: (a.shape, a.strides[:-1], a.offset) == (b.shape, b.strides[:-1], b.offset)
            ): REFUSES,
            on_cast(skip, lambda op, a, b: str(a.element_type) not in ("f32", "i32")): REFUSES,
            on_cast(skip, lambda op, a, b: a.rank == 0): REFUSES,
            on_cast(skip, lambda op, a, b: a.rank > 3): REFUSES,
            on_cast(skip, lambda op, a, b: 0 in a.shape): REFUSES,
        },
    ),
    Answers(
        exercise=BUG.stretch,
        hinted=stretch_as_hinted,
        equivalent={
            "A cast has one operand.": ["moved = rewriter.insert(TransposeOp(cast.operands[-1], op.permutation))"]
        },
        right=[on_cast(move, forgets), on_cast(retype_and_cast_back, forgets)],
        wrong={
            **WRONG_IN_BOTH,
            never: SEES,
            on_cast(move): "should decline",
            on_cast(move, lambda op, a, b: forgets(op, a, b) and op.source.owner.block is op.block): SEES,
            on_cast(move, lambda op, a, b: forgets(op, a, b) and a.has_static_shape): SEES,
            on_cast(move, lambda op, a, b: forgets(op, a, b) and a.shape != b.shape): SEES,
            on_cast(move, lambda op, a, b: forgets(op, a, b) and (a.shape, a.strides) != (b.shape, b.strides)): SEES,
            on_cast(move, lambda op, a, b: forgets(op, a, b) and len(op.source.users) == 1): SEES,
            on_cast(move, lambda op, a, b: forgets(op, a, b) and len(op.result.users) == 1): SEES,
            on_cast(move, lambda op, a, b: forgets(op, a, b) and a.rank < 4): SEES,
        },
    ),
]
