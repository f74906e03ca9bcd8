"""A fold guesses which dimension of size 1 a slice drops, and a second fold hides the mistake."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product

from irkit.bugs.bug import Bug
from irkit.bugs.writing import function
from irkit.dialects.slices import Slice, static
from irkit.dialects.tensor import TensorSliceOp
from irkit.ir import ModuleOp, RankedTensorType, Rules, commas
from irkit.judge.exercise import calls_at, rule_exercise, undone
from irkit.judge.exercise.guard import Returns
from irkit.judge.laws import Failure, Law
from irkit.passes import slice_folds


def part_type_for(op: TensorSliceOp, slice: Slice) -> RankedTensorType:
    """The type of the slice once its sizes are more exact. It has the rank that it had before."""
    shape = list(static(slice.sizes))
    while len(shape) > op.part_type.rank:
        shape.remove(1)
    return op.part_type.with_shape(shape)


EXAMPLE = """\
func.func @reds(%image: tensor<2x4x3xf32>) -> tensor<1x3xf32> {
  %row = arith.constant 1 : index
  %reds = tensor.extract_slice %image[%row, 0, 0] [1, 3, 1] [1, 1, 1] : tensor<2x4x3xf32> to tensor<1x3xf32>
  return %reds : tensor<1x3xf32>
}
"""

CONSTANTS = {"%one": 1, "%two": 2, "%zero": 0}
SIZES = [  # Every slice that has one of these sizes in each dimension.
    [["1", "2", "%one", "%two", "%zero", "%n"]],
    [["1", "2", "%one", "%two"]] * 2,
    [["1", "0", "%zero", "%n"], ["1", "%zero"]],
    [["1", "%zero"], ["0", "%n"]],
    [["1", "2"]] * 3,
    [["1", "%one"], ["1", "%two"], ["1", "%one", "%two"]],
    [["1", "2"], ["1", "3"], ["1"], ["1", "3"]],
    [["1"], ["1", "3"], ["2"], ["1"]],
    [["1"], ["2"], ["1"], ["%two"], ["1"]],
]


def _slices(sizes: Sequence[str], elements: str, of_image: str | None = None) -> Iterator[str]:
    """One for each type that the slice can have."""
    rank, units = len(sizes), [dim for dim, size in enumerate(sizes) if size == "1"]
    image = f"tensor<{'4x' * rank}{of_image or elements}>"
    slice = f"[{commas(['%one', *['0'] * (rank - 1)])}] [{commas(sizes)}] [{commas([1] * rank)}]"
    constants = [f"{name} = arith.constant {number} : index" for name, number in CONSTANTS.items() if name in slice]
    shapes = (
        "".join(f"{size}x" if size.isdigit() else "?x" for dim, size in enumerate(sizes) if dim not in dropped)
        for count in range(len(units) + 1)
        for dropped in combinations(units, count)
    )
    for shape in dict.fromkeys(shapes):
        part = f"tensor<{shape}{elements}>"
        ops = [*constants, f"%part = tensor.extract_slice %image{slice} : {image} to {part}"]
        yield function("part", {"%image": image} | ({"%n": "index"} if "%n" in sizes else {}), ops, "%part", part)


def programs() -> Iterator[str]:
    for sizes in dict.fromkeys(sizes for choices in SIZES for sizes in product(*choices)):
        yield from _slices(sizes, "f32")
    for elements in ("i32", 'f32, "packed"'):
        yield from _slices(["1", "%two", "1"], elements)
    yield from _slices(["1", "%two"], "f32", of_image='f32, "packed"')
    yield from _slices(["1", "%two"], 'f32, "packed"', of_image="f32")


def wrong_type(program: ModuleOp, rules: Rules) -> Failure | None:
    """The cast that follows the new slice can hide a wrong type from the laws."""
    for (op, slice), new in calls_at(slice_folds.part_type_for, program, FLAGS, rules):
        if new != (wanted := slice_folds.part_type_for(op, slice)):
            was = f"The slice was a {op.part_type}, and is now a {new}."
            return undone(f"{was} Only its sizes should change, which gives {wanted}.")
    return None


FLAGS = ["--canonicalize"]

BUG = Bug(
    name="wrong-unit-dim",
    seam=slice_folds.part_type_for,
    faulty=part_type_for,
    flags=FLAGS,
    law=Law.SAME,
    link="https://github.com/llvm/llvm-project/pull/178118",
    program=lambda: EXAMPLE,
    exercise=rule_exercise(
        "wrong-unit-dim",
        seam=slice_folds.part_type_for,
        flags=FLAGS,
        programs=programs,
        job=None,
        probe=wrong_type,
        returns=Returns("a RankedTensorType", lambda result: isinstance(result, RankedTensorType)),
        task="Give the old type with the new sizes. It drops the dimensions that it dropped before, and keeps its "
        "element type and its encoding.",
        bounds="slices of rank 1 to 5 with sizes 0 to 3, static, constant or unknown, that drop any of their size-1 "
        "dimensions; two element types and an encoding on either side",
        hints=(
            "`shape.remove(1)` removes the first 1. Is that always the dimension that the slice dropped?",
            "There is no need to guess. The old op knows which dimensions it kept: `op.kept_dims` lists them.",
            "Take `sizes = static(slice.sizes)`, and keep `sizes[dim]` for each `dim` in `op.kept_dims`.",
        ),
        explanation="A slice with sizes `[1, 2, 1]` may be a `1x2` or a `2x1`, so the sizes alone do not say which "
        "dimension was dropped. The old op's type does, and the new type must drop the same ones.",
    ),
)
