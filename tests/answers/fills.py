from answers import Answers
from irkit.dialects.linalg import CopyOp, FillOp
from irkit.dialects.linalg.bodies import conversion
from irkit.ir import FloatType
from irkit.ir.core import OPS
from irkit.passes import declined
from irkit.primers import fills


def hinted(op, rewriter):
    fill = op.source.producer(FillOp)
    if fill is None or fill.value.type != op.outs.type.element_type:
        return declined("not a plain copy of a fill")
    return rewriter.replace(op, FillOp(fill.value, op.outs))


def folding_if(may_fold, new=lambda fill, op: FillOp(fill.value, op.outs)):
    def rule(op, rewriter):
        fill = op.source.producer(FillOp)
        if fill and may_fold(fill.value.type, op.outs.type.element_type, op):
            return rewriter.replace(op, new(fill, op))
        return declined("no")

    return rule


def converting(is_unsigned):
    def rule(op, rewriter):
        if not (fill := op.source.producer(FillOp)):
            return declined("no fill")
        value, target = fill.value, op.outs.type.element_type
        if value.type != target:
            name = conversion(value.type, target, is_unsigned(op))
            convert = OPS[name].create([value], [target])
            convert.name = name
            value = rewriter.insert(convert).result
        return rewriter.replace(op, FillOp(value, op.outs))

    return rule


def from_either_side(op, rewriter):
    fill = op.outs.producer(FillOp) or op.source.producer(FillOp)
    if fill and fill.value.type == op.outs.type.element_type:
        return rewriter.replace(op, FillOp(fill.value, op.outs))
    return declined("no")


def through_copies(op, rewriter):
    source = op.source
    while copy := source.producer(CopyOp):
        source = copy.source
    if (fill := source.producer(FillOp)) and fill.value.type == op.outs.type.element_type:
        return rewriter.replace(op, FillOp(fill.value, op.outs))
    return declined("no")


def same(a, b, op):
    return a == b


VERIFIES, SAME, JOB = "verifier refuses", "computes the same", "converts nothing"

ANSWERS = [
    Answers(
        exercise=fills.EXERCISE,
        hinted=hinted,
        right=[
            folding_if(lambda a, b, op: op.source.type.element_type == b),
            converting(lambda op: "unsigned" in str(op.attributes.get("cast"))),
        ],
        wrong={
            fills.fold_fill_with_copy: VERIFIES,
            folding_if(lambda a, b, op: False): JOB,
            folding_if(lambda a, b, op: op.source.type == op.outs.type): JOB,
            folding_if(lambda a, b, op: getattr(a, "width", 0) == getattr(b, "width", 0)): VERIFIES,
            folding_if(lambda a, b, op: isinstance(a, FloatType) == isinstance(b, FloatType)): VERIFIES,
            folding_if(lambda a, b, op: "cast" not in op.attributes): VERIFIES,
            folding_if(lambda a, b, op: a == b and "cast" not in op.attributes): JOB,
            folding_if(lambda a, b, op: a == b and len(op.source.uses) == 1): JOB,
            folding_if(same, new=lambda fill, op: fill.result): "Law",
            folding_if(same, new=lambda fill, op: op.outs): SAME,
            converting(lambda op: False): SAME,
            converting(lambda op: True): SAME,
            from_either_side: SAME,
            through_copies: SAME,
        },
        equivalent={
            "The parser makes one object of an element type, wherever a program has it.": [
                "if fill.value.type is not op.outs.type.element_type:"
            ]
        },
    )
]
