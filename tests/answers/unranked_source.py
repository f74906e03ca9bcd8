from answers import Answers
from irkit.bugs import BUGS
from irkit.dialects.tensor import CastOp
from irkit.ir import DYNAMIC, RankedTensorType, shape_of

BUG = BUGS["unranked-source"]


def hinted(op):
    def shape(operand):
        source = cast.source.type if (cast := operand.producer(CastOp)) else None
        return (
            source.shape if isinstance(source, RankedTensorType) and source.has_static_shape else shape_of(operand.type)
        )

    return collect(lambda operand: [shape(operand)])(op)


def collect(shapes, is_size=lambda size: size is not DYNAMIC, operands=slice(None)):
    """Takes sizes from each of the `shapes(operand)`."""

    def sizes(op):
        pairs = list(zip(op.operands, op.loops, strict=True))[operands]
        known = [zip(loops, shape or (), strict=False) for value, loops in pairs for shape in shapes(value)]
        return {loop: size for shape in known for loop, size in shape if is_size(size)}

    return sizes


def own(operand):
    return [shape_of(operand.type)]


def source(operand):
    return shape_of((cast.source if (cast := operand.producer(CastOp)) else operand).type)


def catch_the_exception(op):
    try:
        return BUG.faulty(op)
    except AssertionError:
        return {}


def through_any_producer(operand):
    return [shape_of(getattr(operand.owner, "source", operand).type), *own(operand)]


def as_a_matmul(op):
    loops = [(0, 2), (2, 1), (0, 1)] if len(op.operands) == 3 else op.loops
    known = [zip(dims, shape_of(value.type) or (), strict=True) for value, dims in zip(op.operands, loops, strict=True)]
    return {loop: size for shape in known for loop, size in shape if size is not DYNAMIC}


def whichever_knows_more(operand):
    shapes = [shape for shape in (*own(operand), source(operand)) if shape is not None]
    return sorted(shapes, key=lambda shape: shape.count(DYNAMIC))[:1]


def unless_unranked_two_casts_up(operand):
    cast = operand.producer(CastOp)
    return [] if cast and cast.source.producer(CastOp) and source(cast.source) is None else own(operand)


LEFT = "shows that size"

ANSWERS = [
    Answers(
        exercise=BUG.exercise,
        hinted=hinted,
        equivalent={
            "DYNAMIC equals only itself.": ["if size != DYNAMIC:"],
            "Another rule hands the op a static source anyway, as the lesson's stretch shows.": [
                "not: if (cast := operand.producer(CastOp)):",
                "not: if isinstance(source, RankedTensorType) and source.has_static_shape:",
                "source = cast.result.type",
            ],
        },
        right=[collect(own), collect(lambda operand: [source(operand), *own(operand)])],
        wrong={
            lambda op: {}: LEFT,
            lambda op: {0: 2, 1: 4, 2: 3}: "Law",
            lambda op: {} if any(source(value) is None for value in op.operands) else hinted(op): LEFT,
            catch_the_exception: LEFT,
            collect(lambda operand: own(operand) if source(operand) is not None else []): LEFT,
            collect(lambda operand: [source(operand) or shape_of(operand.type)]): LEFT,
            collect(lambda operand: [shape for shape in own(operand) if shape and DYNAMIC not in shape]): LEFT,
            collect(through_any_producer): "Law",
            lambda op: {} if op.name == "linalg.fill" else hinted(op): LEFT,
            collect(lambda operand: [] if getattr(operand.type, "encoding", None) else own(operand)): LEFT,
            as_a_matmul: "Law",
            collect(whichever_knows_more): LEFT,
            collect(unless_unranked_two_casts_up): LEFT,
            collect(own, operands=slice(3)): LEFT,
            collect(own, operands=slice(-1)): LEFT,
            collect(own, operands=slice(1, None)): LEFT,
            collect(own, is_size=lambda size: size not in (DYNAMIC, 0)): "is 0",
            collect(own, is_size=lambda size: size not in (DYNAMIC, 1)): "is 1",
            lambda op: {loop: size for loop, size in hinted(op).items() if loop < 3}: LEFT,
            lambda op: hinted(op) if op.name == "linalg.matmul" else {}: LEFT,
        },
    )
]
