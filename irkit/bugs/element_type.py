"""Empty-tensor elimination inserts a cast that would have to convert."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from irkit.bugs.bug import Bug
from irkit.bugs.writing import filecheck_test, function
from irkit.dialects.linalg import can_convert
from irkit.dialects.tensor import EmptyOp
from irkit.ir import (
    DYNAMIC,
    Dim,
    ModuleOp,
    RankedTensorType,
    Shape,
    Type,
    Value,
    bf16,
    commas,
    f16,
    f32,
    i16,
    i32,
    index,
)
from irkit.judge.exercise import Case, rule_exercise
from irkit.judge.exercise.guard import Returns
from irkit.judge.exercise.question import Option, Question
from irkit.judge.laws import Law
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
    indices = dict.fromkeys([*operands, *["%at"] * ("%at" in offsets)], index)
    return function("widen", {"%x": scratch.element_type, "%out": output, **indices}, ops, "%result", output)


def direct_copy(scratch: RankedTensorType, output: RankedTensorType) -> str:
    """With no slice in between, the two types may differ in which sizes they know."""
    _, operands, fill = _fill_scratch(scratch)
    ops = [
        f"%scratch = tensor.empty({commas(operands)}) : {scratch}",
        fill,
        f"%result = linalg.copy ins(%filled : {scratch}) outs(%out : {output}) -> {output}",
    ]
    arguments: dict[str, Type] = {"%x": scratch.element_type, "%out": output, **dict.fromkeys(operands, index)}
    return function("widen", arguments, ops, "%result", output)


ELEMENT_TYPES = [pair for pair in product((f32, bf16, f16, i32, i16), repeat=2) if can_convert(*pair)]
SLICES: list[tuple[Shape, Shape, Dim]] = [((2,), (4,), 1), ((DYNAMIC,), (DYNAMIC,), DYNAMIC), ((2, 3), (4, 3), 2)]
SHAPES: list[tuple[Shape, Shape]] = [((DYNAMIC,), (2,)), ((2,), (DYNAMIC,)), ((2, DYNAMIC), (DYNAMIC, 3))]


def programs() -> Iterator[Case | str]:
    for (part, whole, offset), shapes in zip(SLICES, SHAPES, strict=True):
        for source, target in sorted(ELEMENT_TYPES, key=lambda pair: pair not in ((f32, f32), (bf16, f32))):
            scratch, output = RankedTensorType(part, source), RankedTensorType(whole, target)
            yield Case(program(scratch, output, offset), {"scratch": scratch, "output": output, "offset": offset})
        for source, target in ELEMENT_TYPES:
            yield direct_copy(RankedTensorType(shapes[0], source), RankedTensorType(shapes[1], target))


def empty_left(before: ModuleOp, after: ModuleOp) -> str | None:
    now = {op.id: op for op in after.walk()}
    out = list(before.walk())[-1].operands[0]
    for op in before.walk():
        if isinstance(op, EmptyOp) and op.id in now:
            fits = op.result.type.element_type == out.type.element_type
            if fits and {user.id for user in op.result.users} & {user.id for user in now[op.id].result.users}:
                if any(op.name == "tensor.cast" and not op.result.uses for op in now.values()):
                    return "Your rule built a cast, and then returned `None`. Is a `return` missing?"
                return (
                    f"%{op.result.name} is still used. Its destination has the same element type, so it could have "
                    "stood in, with at most a cast between `?` and a size."
                )
    return None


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
        job=empty_left,
        returns=Returns("a value of the program, or None", lambda result: isinstance(result, Value | None)),
        bounds="copies among f32, bf16, f16, i32 and i16, at ranks 1 and 2, with known and unknown sizes",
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
