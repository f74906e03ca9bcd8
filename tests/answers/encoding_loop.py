from answers import Answers
from irkit import declined, parse_type
from irkit.bugs import BUGS
from irkit.dialects.slices import static
from irkit.dialects.tensor import InsertSliceOp
from irkit.ir import RankedTensorType, f32
from irkit.passes.tensor_folds import known_count

BUG = BUGS["encoding-loop"]
PACKED = parse_type('tensor<f32, "packed">').encoding


def inserter(type_for, is_done=lambda exact, old: exact == old):
    def rule(op, rewriter):
        slice = op.slice._replace(sizes=tuple(map(known_count, op.slice.sizes)))
        if op.source.type.rank != op.dest.type.rank or slice.out_of_bounds(op.dest.type.shape):
            return declined("it drops a dimension, or is out of bounds")
        if is_done(exact := type_for(op, static(slice.sizes)), op.source.type):
            return declined("there is nothing to add")
        return rewriter.replace(op, InsertSliceOp(rewriter.cast(op.source, exact), op.dest, slice))

    return rule


def hinted(op, rewriter):
    exact = inserter(lambda op, shape: RankedTensorType(shape, op.source.type.element_type, op.source.type.encoding))
    return exact(op, rewriter)


def with_encoding(encoding):
    return lambda op, shape: RankedTensorType(shape, op.source.type.element_type, encoding(op))


def reshaped(op, shape):
    return op.source.type.with_shape(shape)


def same_shape(exact, old):
    return exact.shape == old.shape


ANSWERS = [
    Answers(
        exercise=BUG.exercise,
        hinted=hinted,
        equivalent={
            "An insertion that verifies has one element type.": [
                "exact = RankedTensorType(static(slice.sizes), op.result.type.element_type, op.source.type.encoding)"
            ],
            "A slice never has a higher rank than the whole.": [
                "if op.source.type.rank < op.dest.type.rank or slice.out_of_bounds(op.dest.type.shape):"
            ],
            "CPython has one object for each small number.": [
                "if op.source.type.rank is not op.dest.type.rank or slice.out_of_bounds(op.dest.type.shape):"
            ],
        },
        right=[inserter(reshaped), inserter(reshaped, same_shape)],
        wrong={
            lambda op, rewriter: declined("no"): "The rule declined",
            lambda op, rewriter: declined("no") if op.source.type.encoding else BUG.faulty(op, rewriter): "declined",
            lambda op, rewriter: hinted(op, rewriter) if len(op.source.users) == 1 else declined("no"): "declined",
            inserter(with_encoding(lambda op: None), same_shape): "should be cast",
            inserter(with_encoding(lambda op: op.dest.type.encoding)): "never ends",
            inserter(with_encoding(lambda op: op.source.type.encoding and PACKED)): "never ends",
            inserter(lambda op, shape: RankedTensorType(shape, f32, op.source.type.encoding)): "Law",
            inserter(reshaped, lambda exact, old: exact == old or not exact.has_static_shape): "declined",
            inserter(reshaped, lambda exact, old: exact.shape[:1] == old.shape[:1]): "declined",
        },
    )
]
