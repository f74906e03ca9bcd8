"""For `10_bug_hunt`: for each bug, a program that is one small change away from showing it."""

from dataclasses import dataclass

from irkit.bugs import BUGS, Bug


@dataclass(frozen=True, repr=False)
class Mystery:
    bug: Bug
    start: str
    hints: tuple[str, ...]  # For finding the input and the step. The bug's exercise has those for the repair.
    tools: str  # Code that tells what the repair may use.
    near_miss: str = "not in the way that the report says."


CASE_A = Mystery(
    BUGS["call-drops-offset"],
    """\
func.func private @first(%window: tensor<3xf32>) -> f32 {
  %zero = arith.constant 0 : index
  %sample = tensor.extract %window[%zero] : tensor<3xf32>
  return %sample : f32
}
func.func @sample_at(%signal: tensor<8xf32>, %start: index) -> f32 {
  %window = tensor.extract_slice %signal[0] [3] [1] : tensor<8xf32> to tensor<3xf32>
  %sample = call @first(%window) : (tensor<3xf32>) -> f32
  return %sample : f32
}""",
    (
        "Look at the cast before the call, after the pass. It is true for this slice. For which slice would it "
        "be legal "
        "but false?",
        "A cast can assert only what the type leaves open, so the offset must be a `?`. Start the slice at `%start`.",
        "The step to blame is the one that makes that cast. The hints from here on are about the repair.",
    ),
    tools="""\
# You may need: a memref type's `offset` and `strides`, in which a `?` is DYNAMIC;
# and `allocate_like(buffer, rewriter)`, which copies the elements to a new buffer, at offset 0 and with no gaps.
from irkit.ir import DYNAMIC
from irkit.passes.buffers import allocate_like""",
    near_miss="the report has no errors. What if the verifier could not see where the window starts?",
)

CASE_B = Mystery(
    BUGS["encoding-loop"],
    """\
!tile = tensor<2xf32>
!sheet = tensor<6xf32>
func.func @stamp(%tile: !tile, %sheet: !sheet) -> !sheet {
  %corner = arith.constant 0 : index
  %blank = tensor.cast %sheet : !sheet to !sheet
  %paper = tensor.cast %blank : !sheet to !sheet
  %stamped = tensor.insert_slice %tile into %paper[4] [2] [1] : !tile into !sheet
  return %stamped : !sheet
}""",
    (
        "The report's tensors differ from these in one way. It is not their shape or their element type.",
        'Give the tile an encoding: make it a `tensor<2xf32, "packed">`.',
        "Two rules undo each other. One of them makes the program no simpler. The hints from here on are about "
        "the repair.",
    ),
    tools="# You may need: `RankedTensorType(shape, element_type, encoding)`, and the three fields of those names.",
)

CASE_C = Mystery(
    BUGS["wrong-unit-dim"],
    """\
!image = tensor<2x4x3xf32>
!reds = tensor<3xf32>
func.func @reds(%image: !image) -> !reds {
  %row = arith.constant 1 : index
  %column = arith.constant 0 : index
  %pixels = tensor.cast %image : !image to !image
  %reds = tensor.extract_slice %pixels[%row, 0, 0] [1, 3, 1] [1, 1, 1] : !image to !reds
  return %reds : !reds
}""",
    (
        "The slice has two dimensions of size 1, and drops both, so there is nothing to get wrong. What if it "
        "kept one?",
        "There are two ways to keep one: `tensor<3x1xf32>` and `tensor<1x3xf32>`. Try each.",
        "The end result verifies. Does the program verify after every step? The hints from here on are about the "
        "repair.",
    ),
    tools="""\
# You may need: `op.kept_dims`, which lists the dimensions of the slice that the old op did not drop.
# `static(slice.sizes)` has the new size of every dimension, dropped or not.""",
)

CASE_D = Mystery(
    BUGS["cast-chain"],
    """\
!a = memref<?xf32, strided<[3]>>
!b = memref<2xf32, strided<[3]>>
!c = memref<?xf32, strided<[3]>>
func.func @chain(%a: !a) -> !c {
  %b = memref.cast %a : !a to !b
  %c = memref.cast %b : !b to !c
  %same = memref.cast %c : !c to !c
  return %same : !c
}""",
    (
        "Two casts become one. Lesson 06 ended with three types of which the first and the last do not agree.",
        "A type of size 1 is compatible with any stride. Give `!b` that size, and `!c` another stride.",
        "The step to blame is the first after which the program does not verify. The hints from here on are "
        "about the repair.",
    ),
    tools="""\
# You may need: `are_cast_compatible(a, b)`, the verifier's own question about two memref types.
from irkit.dialects.layouts import are_cast_compatible""",
)
