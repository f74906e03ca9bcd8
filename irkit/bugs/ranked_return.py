"""Stripping the casts before `return` makes a signature forget its rank."""

from collections.abc import Iterator
from functools import partial
from itertools import permutations, product
from typing import Any

from irkit.bugs.bug import Bug
from irkit.bugs.writing import casts_through, filecheck_test, function, function_of_several
from irkit.dialects.memref import CastOp
from irkit.ir import (
    DYNAMIC,
    MemRefType,
    ModuleOp,
    RankedTensorType,
    Rules,
    Shape,
    TensorType,
    UnrankedTensorType,
    Value,
    compatible_shapes,
    f32,
    implies,
    index,
)
from irkit.judge.exercise import Case, calls_at, rule_exercise, undone
from irkit.judge.exercise.guard import VALUE
from irkit.judge.exercise.question import Option, Question
from irkit.judge.laws import Failure, Law
from irkit.judge.signatures import forgotten
from irkit.passes.buffers import bufferize


def unpack_cast(value: Value) -> Value:
    """What to return in place of `value`: the source of its cast, which knows the layout better."""
    cast = value.producer(CastOp)
    if cast is None:
        return value
    return cast.source


def unpack_cast_keeping_sizes(value: Value) -> Value:
    """What to return in place of `value`: the source of its cast, unless that knows less about the shape."""
    cast = value.producer(CastOp)
    if cast is None:
        return value
    source, result = cast.source.type, value.type
    if isinstance(result, MemRefType) and not (isinstance(source, MemRefType) and implies(source.shape, result.shape)):
        return value
    return cast.source


def program(source: TensorType | str, result: TensorType | str) -> str:
    return function(
        "checked", {"%data": source}, [f"%matrix = tensor.cast %data : {source} to {result}"], "%matrix", result
    )


# Bufferization itself casts these results, to a type that admits any layout.
FRESH = """\
func.func @fresh() -> tensor<2xf32> {
  %new = tensor.empty() : tensor<2xf32>
  return %new : tensor<2xf32>
}
"""
SEVERAL = """\
func.func @several(%x: f32, %data: tensor<*xf32>) -> (f32, tensor<2xf32>, tensor<?xf32>) {
  %row = tensor.cast %data : tensor<*xf32> to tensor<?xf32>
  %part = tensor.extract_slice %row[1] [2] [1] : tensor<?xf32> to tensor<2xf32>
  return %x, %part, %row : f32, tensor<2xf32>, tensor<?xf32>
}
"""
SIZES: list[Shape] = [(DYNAMIC, 2), (DYNAMIC, 3), (DYNAMIC, 4)]
SHAPES: list[Shape] = [
    (DYNAMIC,),
    (2,),
    (1,),
    (0,),
    (1000,),
    (),
    *product(*SIZES[:2]),
    *product(*SIZES),
    (2, 1, 2, 1, 3),
    (2, 1, 2, 1, DYNAMIC),
]
ODD_PAIRS = ["*xi32 2xi32", "?xi8 2xi8", "*xindex index", "1000x2xf32 1000x?xf32", "2x2x2x?xf16 2x2x2x2xf16"]


def _made_here() -> Iterator[str]:
    """A cast of a new buffer or of a slice, whose layout is worth knowing."""
    makers = {
        "tensor.empty() : tensor<2xi32>": "tensor<2xi32>",
        "tensor.empty(%n) : tensor<?xi32>": "tensor<?xi32>",
        "tensor.extract_slice %data[1] [2] [3] : tensor<8xi32> to tensor<2xi32>": "tensor<2xi32>",
        "tensor.extract_slice %data[0] [%n] [1] : tensor<8xi32> to tensor<?xi32>": "tensor<?xi32>",
    }
    yield function("made", {}, ["%a = tensor.empty() : tensor<i32>"], "%a", "tensor<i32>")
    for (maker, type), result in product(makers.items(), ("tensor<2xi32>", "tensor<?xi32>", "tensor<*xi32>")):
        ops = [f"%a = {maker}", *casts_through("tensor", [type, result])]
        yield function_of_several("made", {"%data": "tensor<8xi32>", "%n": index}, ops, [("%b", result), ("%a", type)])


def programs() -> Iterator[Case | str]:
    yield FRESH
    types: list[TensorType] = [UnrankedTensorType(f32), *(RankedTensorType(shape, f32) for shape in SHAPES)]
    for source, result in sorted(product(types, types), key=lambda pair: max(map(types.index, pair))):
        if compatible_shapes(source, result):
            yield Case(program(source, result), {"source": source, "result": result})
    for texts in map(str.split, ODD_PAIRS):
        yield from (program(*pair) for pair in permutations(f"tensor<{text}>" for text in texts))
    yield from _made_here()
    for a, b, c in product(types[:3], repeat=3):
        ops = casts_through("tensor", [a, b, c])
        yield function("checked", {"%a": a}, ops, "%c", c)
        yield function_of_several("checked", {"%a": a}, ops, [("%b", b), ("%c", c), ("%c", c)])
    yield SEVERAL


def cast_left(program: ModuleOp, rules: Rules) -> Failure | None:
    for (value,), answer in calls_at(bufferize.unpack_cast, program, FLAGS, rules):
        cast = value.producer(CastOp)
        if cast and not forgotten(value.type, cast.source.type) and (gain := forgotten(cast.source.type, answer.type)):
            without = f"Without the cast, callers would know {gain}: {cast.source.type}."
            return undone(f"The function returns {answer.type}. {without}")
    return None


FLAGS = ["--one-shot-bufferize=bufferize-function-boundaries"]
DEFAULTS: dict[str, Any] = {"source": UnrankedTensorType(f32), "result": RankedTensorType((2, 3), f32)}
exercise = partial(
    rule_exercise,
    seam=bufferize.unpack_cast,
    flags=FLAGS,
    programs=programs,
    job=None,
    probe=cast_left,
    returns=VALUE,
    bounds="casts among unranked tensors and those of rank 0 to 5, with each size forgotten or asserted, 0, 1 and "
    "1000 among them; new buffers and slices; chains of casts; several results and element types",
)

BUG = Bug(
    name="ranked-return",
    seam=bufferize.unpack_cast,
    faulty=unpack_cast,
    flags=FLAGS,
    law=Law.FORGETS_NOTHING,
    link="https://github.com/llvm/llvm-project/pull/189249",
    program=program,
    defaults=DEFAULTS,
    question=Question(
        "This function ends in a cast too, and the clean-up strips it. Who notices?",
        (
            Option(
                "The verifier: the `return` no longer matches the signature",
                "It would, if the signature stayed. But updating the signature is the whole point of the clean-up.",
            ),
            Option(
                "A test that compares numbers: the function returns other data",
                "A cast moves no data, so the very same buffer comes back, with or without it.",
            ),
            Option(
                "Nobody, until a caller needs the rank",
                "The output verifies and computes the same. It just promises less than the input did.",
                is_right=True,
            ),
            Option(
                "There is nothing to notice: the source of a cast always knows more",
                "Only if the cast forgets. This one asserts, and what it asserts was in the signature.",
            ),
        ),
    ),
    exercise=exercise(
        "ranked-return",
        may_forget_sizes=True,
        task="Keep a cast that asserts the rank. Strip one that asserts nothing, also when it forgets the rank. A cast "
        "that asserts a size may stay or go.",
        hints=(
            "The rule assumes that the source of a cast knows more than its result. When does it know less?",
            "Look at both types, `cast.source.type` and `value.type`. Of the four ways for them to be ranked or "
            "unranked, only one needs its cast.",
            "Return `value` when the source is an `UnrankedMemRefType` and `value.type` is a `MemRefType`. Otherwise "
            "return `cast.source` as before.",
        ),
        explanation="A cast that forgets is worth stripping, since callers then learn the exact layout. A cast from "
        "unranked to ranked asserts, and the signature promised what it asserts, so it stays. This is LLVM's fix. It "
        "still strips a cast from `?` to a size.",
    ),
    stretch=exercise(
        "ranked-return-stretch",
        solution=unpack_cast_keeping_sizes,
        task="Keep a cast that asserts the rank or any size. Strip every other.",
        hints=(
            "The rank is not the only fact that a cast can assert. What does a cast from `?` to `2` add?",
            "When both types are ranked, compare them a dimension at a time. One cast may forget in one dimension and "
            "assert in another.",
            "Keep the cast if, in any dimension, the source's size is `DYNAMIC` and the result's is not. "
            "`implies(source.shape, result.shape)` is false in just that case.",
        ),
        explanation="The cast may go only if its source says all that its result says about the shape: the rank, and "
        "each static size. Then the new signature keeps every promise of the old one.",
    ),
    test_solution=filecheck_test(
        FLAGS,
        ["CHECK-LABEL: func.func @checked", "CHECK-SAME: -> memref<2x3xf32"],
        program(**DEFAULTS),
    ),
)
