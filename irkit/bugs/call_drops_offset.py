"""A slice is cast to an offset-0 type at a call, where a copy was needed."""

from collections.abc import Iterator
from itertools import product

from irkit.bugs.bug import Bug
from irkit.bugs.writing import function
from irkit.dialects.memref import AllocOp
from irkit.dialects.tensor import ExtractSliceOp
from irkit.ir import MemRefType, ModuleOp, Type, Value, commas, f32, index, parse_type
from irkit.judge.exercise import rule_exercise
from irkit.judge.exercise.guard import Returns
from irkit.judge.laws import Law
from irkit.passes import Rewriter
from irkit.passes.buffers import bufferize


def pass_as_argument(buffer: Value, parameter: MemRefType, rewriter: Rewriter) -> Value:
    """What to pass for `buffer`, to a callee that expects a `parameter`."""
    return rewriter.cast(buffer, parameter)


EXAMPLE = """\
func.func private @first(%window: tensor<3xf32>) -> f32 {
  %zero = arith.constant 0 : index
  %sample = tensor.extract %window[%zero] : tensor<3xf32>
  return %sample : f32
}
func.func @sample_at(%signal: tensor<8xf32>, %start: index) -> f32 {
  %window = tensor.extract_slice %signal[%start] [3] [1] : tensor<8xf32> to tensor<3xf32>
  %sample = call @first(%window) : (tensor<3xf32>) -> f32
  return %sample : f32
}
"""


def call_with_slice(whole: str, slice: str, part: str) -> str:
    """A function that passes a slice to another, which reads one element of it."""
    signal, window = (parse_type(f"tensor<{shape}xf32>") for shape in (whole, part))
    read = f"%sample = tensor.extract %window[{commas(['%one'] * len(part.split('x')))}] : {window}"
    callee = function("second", {"%window": window}, ["%one = arith.constant 1 : index", read], "%sample", f32)
    ops = [
        f"%window = tensor.extract_slice %signal{slice} : {signal} to {window}",
        f"%sample = call @second(%window) : ({window}) -> f32",
    ]
    arguments: dict[str, Type] = {"%signal": signal} | ({"%n": index} if "%n" in slice else {})
    return callee + function("sample_at", arguments, ops, "%sample", f32)


def programs() -> Iterator[str]:
    for offset, step in (("%n", 1), (0, 1), (1, 1), (0, 2), (0, "%n"), (1, 2)):
        yield call_with_slice("8", f"[{offset}] [2] [{step}]", "2")
    for offset in (0, 1):
        yield call_with_slice("8", f"[{offset}] [%n] [1]", "?")
    for whole, row in product(("4x4", "4x?"), (0, 1, "%n")):
        yield call_with_slice(whole, f"[{row}, 0] [2, 2] [1, 1]", "2x2")
        yield call_with_slice(whole, f"[0, {row}] [2, 1] [1, 1]", "2")
    yield call_with_slice("4x?", "[0, 0] [2, %n] [1, 1]", "2x?")


def needless_copy(before: ModuleOp, after: ModuleOp) -> str | None:
    slice = next(op.slice for op in before.walk() if isinstance(op, ExtractSliceOp))
    if (slice.offsets, slice.strides) == ((0,), (1,)) and any(isinstance(op, AllocOp) for op in after.walk()):
        return "This slice starts at 0 and has no gaps, so a cast would do. A copy costs time and memory."
    return None


FLAGS = ["--one-shot-bufferize=bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map"]

BUG = Bug(
    name="call-drops-offset",
    seam=bufferize.pass_as_argument,
    faulty=pass_as_argument,
    flags=FLAGS,
    law=Law.SAME,
    link="https://github.com/llvm/llvm-project/pull/105929",
    program=lambda: EXAMPLE,
    exercise=rule_exercise(
        "call-drops-offset",
        seam=bufferize.pass_as_argument,
        flags=FLAGS,
        programs=programs,
        job=needless_copy,
        returns=Returns("a value of the program", lambda result: isinstance(result, Value)),
        bounds="slices of rank 1 and 2 passed to a function, with known and unknown offsets, sizes and steps",
        hints=(
            "The parameter's type says that the offset is 0 and that there are no gaps. And the slice's type?",
            "A cast moves nothing, so it is right only if the buffer is certain to have that layout already. Otherwise "
            "the elements must move to a new buffer.",
            "Unless the offset is 0 and the strides are the parameter's, with no `?` among them, first set "
            "`buffer = allocate_like(buffer, rewriter)`. Then cast as before.",
        ),
        explanation="A cast from an unknown offset to offset 0 verifies, but is false whenever the slice starts "
        "elsewhere. The fix casts only when the types prove the layout, and copies otherwise. Bufferization already "
        "had a helper for that choice, `cast_or_realloc`. It casts if the offset is 0 and each stride is a number that "
        "leaves no gap. Two `?` strides compare equal, and prove nothing.",
    ),
)
