"""A fold guesses which dimension of size 1 a slice drops, and a second fold hides the mistake."""

from collections.abc import Iterator
from itertools import combinations, product

from irkit.bugs.bug import Bug
from irkit.bugs.writing import function
from irkit.dialects.slices import Slice, static
from irkit.dialects.tensor import TensorSliceOp
from irkit.ir import DYNAMIC, Dim, RankedTensorType, commas, f32
from irkit.judge.exercise import rule_exercise
from irkit.judge.exercise.guard import Returns
from irkit.judge.laws import Law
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

SIZES: dict[str, Dim] = {"1": 1, "2": 2, "%one": DYNAMIC, "%two": DYNAMIC}


def programs() -> Iterator[str]:
    for rank, choices in ((2, list(SIZES)), (3, ["1", "2"]), (3, ["1", "%one", "%two"]), (4, ["1", "2"])):
        image = RankedTensorType((3,) * rank, f32)
        for sizes in product(choices, repeat=rank):
            units = [dim for dim, size in enumerate(sizes) if size == "1"]
            kept_shapes = (
                tuple(SIZES[size] for dim, size in enumerate(sizes) if dim not in dropped)
                for count in range(len(units) + 1)
                for dropped in combinations(units, count)
            )
            for part in map(image.with_shape, dict.fromkeys(kept_shapes)):
                slice = f"[{commas(['%one', *['0'] * (rank - 1)])}] [{commas(sizes)}] [{commas([1] * rank)}]"
                ops = ["%one = arith.constant 1 : index", *["%two = arith.constant 2 : index"] * ("%two" in sizes)]
                ops += [f"%part = tensor.extract_slice %image{slice} : {image} to {part}"]
                yield function("part", {"%image": image}, ops, "%part", part)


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
        returns=Returns("a RankedTensorType", lambda result: isinstance(result, RankedTensorType)),
        bounds="slices of rank 2 to 4 with sizes 1 and 2, static or constant, that drop any of their size-1 dimensions",
        hints=(
            "`shape.remove(1)` removes the first 1. Is that always the dimension that the slice dropped?",
            "There is no need to guess. The old op knows which dimensions it kept: `op.kept_dims` lists them.",
            "Take `sizes = static(slice.sizes)`, and keep `sizes[dim]` for each `dim` in `op.kept_dims`.",
        ),
        explanation="A slice with sizes `[1, 2, 1]` may be a `1x2` or a `2x1`, so the sizes alone do not say which "
        "dimension was dropped. The old op's type does, and the new type must drop the same ones.",
    ),
)
