"""Empty-tensor elimination inserts a cast that would have to convert."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from itertools import product
from typing import Any

from irkit.bugs.bug import Bug
from irkit.bugs.writing import changed, filecheck_test, function
from irkit.dialects.linalg import can_convert
from irkit.dialects.tensor import CastOp, EmptyOp
from irkit.ir import (
    DYNAMIC,
    Dim,
    ModuleOp,
    RankedTensorType,
    Rules,
    Shape,
    Type,
    Value,
    bf16,
    commas,
    f16,
    f32,
    f64,
    i1,
    i8,
    i16,
    i32,
    i64,
    index,
    parse_type,
)
from irkit.judge.exercise import Case, calls_at, rule_exercise, undone
from irkit.judge.exercise.guard import Returns
from irkit.judge.exercise.question import Option, Question
from irkit.judge.laws import Failure, Law
from irkit.judge.pin import NearMiss
from irkit.passes import Rewriter, empty_tensors


def replacement_for_empty(empty: Value, destination: Value, rewriter: Rewriter) -> Value | None:
    """What to use in place of `empty`, whose contents end up in `destination`. None leaves the empty alone."""
    return rewriter.cast(destination, empty.type)


def _fill_scratch(scratch: RankedTensorType) -> tuple[list[str], list[str], str]:
    """The scratch tensor's sizes as text, the names of those that are operands, and the op that fills it."""
    sizes = [f"%n{dim}" if size is DYNAMIC else str(size) for dim, size in enumerate(scratch.shape)]
    fill = f"%filled = linalg.fill ins(%x : {scratch.element_type}) outs(%scratch : {scratch}) -> {scratch}"
    return sizes, [size for size in sizes if size.startswith("%")], fill


def program(scratch: RankedTensorType, output: RankedTensorType, offset: Dim) -> str:
    if not isinstance(scratch, RankedTensorType):
        raise ValueError("A tensor.empty needs a size for each dimension, so the scratch tensor must have a rank.")
    if not isinstance(output, RankedTensorType) or output.rank != scratch.rank:
        raise ValueError(f"The scratch tensor goes into a slice of the output, so both need the rank {scratch.rank}.")
    sizes, operands, fill = _fill_scratch(scratch)
    staged = replace(scratch, element_type=output.element_type)
    offsets = ["%at" if offset is DYNAMIC else str(offset), *["0"] * scratch.rank][: scratch.rank]
    slice = f"[{commas(offsets)}] [{commas(sizes)}] [{commas([1] * scratch.rank)}]"
    ops = [
        f"%scratch = tensor.empty({commas(operands)}) : {scratch}",
        f"%staging = tensor.empty({commas(operands)}) : {staged}",
        fill,
        f"%copied = linalg.copy ins(%filled : {scratch}) outs(%staging : {staged}) -> {staged}",
        f"%result = tensor.insert_slice %copied into %out{slice} : {staged} into {output}",
    ]
    indices = dict.fromkeys([*operands, "%at"] if "%at" in offsets else operands, index)
    return function("widen", {"%x": scratch.element_type, "%out": output, **indices}, ops, "%result", output)


def copies(scratch: RankedTensorType, output: RankedTensorType, *stages: Type) -> str:
    """With no slice in between, the two types may differ in more. Each stage is one more copy, to that element type."""
    _, operands, fill = _fill_scratch(scratch)
    ops, value, type = [f"%scratch = tensor.empty({commas(operands)}) : {scratch}", fill], "%filled", scratch
    for number, element_type in enumerate(stages):
        staged = replace(scratch, element_type=element_type)
        ops.append(f"%stage{number} = tensor.empty({commas(operands)}) : {staged}")
        ops.append(f"%copy{number} = linalg.copy ins({value} : {type}) outs(%stage{number} : {staged}) -> {staged}")
        value, type = f"%copy{number}", staged
    ops.append(f"%result = linalg.copy ins({value} : {type}) outs(%out : {output}) -> {output}")
    arguments: dict[str, Type] = {"%x": scratch.element_type, "%out": output, **dict.fromkeys(operands, index)}
    return function("widen", arguments, ops, "%result", output)


TWO_USERS = """\
func.func @both(%x: f32, %y: f32, %out: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %scratch = tensor.empty() : tensor<2xf32>
  %xs = linalg.fill ins(%x : f32) outs(%scratch : tensor<2xf32>) -> tensor<2xf32>
  %ys = linalg.fill ins(%y : f32) outs(%scratch : tensor<2xf32>) -> tensor<2xf32>
  %result = linalg.copy ins(%xs : tensor<2xf32>) outs(%out : tensor<2xf32>) -> tensor<2xf32>
  return %result, %ys : tensor<2xf32>, tensor<2xf32>
}
"""
FEW: list[tuple[Type, Type]] = [(f32, f32), (bf16, f32)]
SLICES: list[tuple[Shape, Shape, Dim]] = [
    ((DYNAMIC,), (DYNAMIC,), 2),
    ((DYNAMIC,), (DYNAMIC,), DYNAMIC),
    ((1,), (1,), 0),
    ((0,), (4,), 1),
    ((), (), 0),
    ((2, 3), (4, 3), 2),
    ((2, 1, 3, 2), (1000, 1, 3, 2), 7),
]


def _shapes() -> Iterator[tuple[Shape, Shape]]:
    """Each size known on one side alone, and one on each."""
    shapes: list[Shape] = [(2,), (1,), (0,), (2, 3), (2, 3, 4)]
    for shape in shapes:
        for dim in range(len(shape)):
            yield shape, changed(shape, dim, DYNAMIC)
            yield changed(shape, dim, DYNAMIC), shape
    yield (2, DYNAMIC), (DYNAMIC, 3)
    yield (1000, DYNAMIC), (1000, 2)


def programs() -> Iterator[Case | str]:
    def sliced(part: Shape, whole: Shape, offset: Dim, source: Type, target: Type) -> Case:
        scratch, output = RankedTensorType(part, source), RankedTensorType(whole, target)
        return Case(program(scratch, output, offset), {"scratch": scratch, "output": output, "offset": offset})

    for pair in dict.fromkeys([*FEW, *product((f32, bf16, f16, f64, i32, i16), repeat=2)]):
        if can_convert(*pair):
            yield sliced((4,), (8,), 2, *pair)
    yield from (sliced(*slice, *pair) for slice in SLICES for pair in FEW)
    for source, target in product((f32, bf16, f16, f64, i32, i1, i8, i64, index), repeat=2):
        if can_convert(source, target):
            yield copies(RankedTensorType((DYNAMIC,), source), RankedTensorType((2,), target))
    for (a, b), (source, target) in product(_shapes(), FEW):
        yield copies(RankedTensorType(a, source), RankedTensorType(b, target))
    plain = RankedTensorType((2,), f32)
    packed, tiled = (parse_type(f'tensor<2xf32, "{encoding}">') for encoding in ("packed", "tiled"))
    assert isinstance(packed, RankedTensorType) and isinstance(tiled, RankedTensorType)
    yield from (copies(plain, packed), copies(packed, plain), copies(packed, tiled), TWO_USERS)
    yield from (copies(plain, plain, *stages) for stages in product((f32, bf16), repeat=2))


def empty_left(program: ModuleOp, rules: Rules) -> Failure | None:
    for op in program.walk():
        if isinstance(op, EmptyOp):  # As when a pass has built the element type: equal, but another object.
            op.result.type = op.result.type.with_element_type(copy(op.result.type.element_type))
    for (empty, destination, _), answer in calls_at(empty_tensors.replacement_for_empty, program, FLAGS, rules):
        while answer and answer not in (empty, destination) and (cast := answer.producer(CastOp)):
            answer = cast.source
        if answer not in (None, empty, destination):
            return undone(f"In place of %{empty.name} the rule gave a value that is not its destination.")
        if answer is not destination and empty.type.element_type == destination.type.element_type:
            if any(isinstance(user, CastOp) and not user.result.uses for user in destination.users):
                return undone("The rule built a cast, and then did not return it. Is a `return` missing?")
            return undone(
                f"%{empty.name} is still used. Its destination has an element type that is `==` its own, so it "
                "could have stood in, with at most a cast."
            )
    return None


def _cast_twice(empty: Value, destination: Value, rewriter: Rewriter) -> Value:
    """The wrong cast, both above and below the empty tensor: a test may look for it in either place."""
    rewriter.cast(destination, empty.type)
    return rewriter.cast(destination, empty.type, before=empty.users[-1])


FLAGS = ["--eliminate-empty-tensors"]
DEFAULTS: dict[str, Any] = {"scratch": RankedTensorType((4,), bf16), "output": RankedTensorType((8,), f32), "offset": 2}

BUG = Bug(
    name="element-type",
    seam=empty_tensors.replacement_for_empty,
    faulty=replacement_for_empty,
    flags=FLAGS,
    law=Law.VERIFIES,
    link="https://github.com/llvm/llvm-project/pull/96998",
    program=program,
    defaults=DEFAULTS,
    question=Question(
        "The pass wants the fill to write straight into the copy's destination, which holds `f32`. It bridges the two "
        "types with a `tensor.cast`. What happens?",
        (
            Option(
                "It works: the cast converts the elements, as `astype` would",
                "In NumPy and in C, a cast converts. In MLIR `tensor.cast` never does. Here it is the copy that "
                "converts.",
            ),
            Option(
                "The verifier refuses the cast",
                "No tensor has both element types. See whose line the error points at.",
                is_right=True,
            ),
            Option(
                "The numbers are garbage: the cast reinterprets the bits, as `view` would",
                "That would be `tensor.bitcast`, and it needs equal widths. A `tensor.cast` keeps the element type.",
            ),
        ),
    ),
    exercise=rule_exercise(
        "element-type",
        seam=empty_tensors.replacement_for_empty,
        flags=FLAGS,
        programs=programs,
        job=None,
        probe=empty_left,
        returns=Returns("a value of the program, or None", lambda result: isinstance(result, Value | None)),
        task="Give the destination, cast if need be, whenever a cast can bridge the two types. Otherwise give `None`.",
        bounds="copies among ten element types, at ranks 0 to 4; each size known on one side alone, with 0, 1 and "
        "1000 among them; encodings; chains of copies; an empty tensor with two users",
        hints=(
            "The rule bridges any two types with a cast. Which differences can a cast bridge, and which can it not?",
            "A cast may turn a `?` into a size, or back. It never converts elements. Return `None` when it would have "
            "to, and only then.",
            "Compare `empty.type.element_type` with `destination.type.element_type`. If they differ, return `None`. "
            "Otherwise cast as before.",
        ),
        explanation="A `linalg.copy` may convert its elements, so its destination can have another element type than "
        "its source. No cast bridges that, and the empty tensor has to stay. Types that differ only in a `?` still "
        "get their cast.",
    ),
    near_misses=(
        NearMiss(
            Rules({empty_tensors.replacement_for_empty: _cast_twice}),
            "only the verifier notices. The CHECK lines would pass with the wrong cast in place, so make them say "
            "that there is none.",
        ),
    ),
    test_solution=filecheck_test(
        FLAGS,
        [
            "CHECK-LABEL: func.func @widen",
            "CHECK: %[[SCRATCH:.*]] = tensor.empty() : tensor<4xbf16>",
            "CHECK-NOT: tensor.cast",
            "CHECK: linalg.fill {{.*}} outs(%[[SCRATCH]] :",
        ],
        program(**DEFAULTS),
    ),
)
