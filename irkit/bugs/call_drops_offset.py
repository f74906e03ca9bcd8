"""A slice is cast to an offset-0 type at a call, where a copy was needed."""

from collections.abc import Iterator, Sequence
from itertools import product

from irkit.bugs.bug import Bug
from irkit.bugs.writing import changed, function
from irkit.dialects.memref import CopyOp
from irkit.ir import DYNAMIC, MemRefType, ModuleOp, Rules, Type, Value, commas, f32, i8, index
from irkit.ir.facts import has_no_gaps
from irkit.judge.exercise import calls_at, rule_exercise, undone
from irkit.judge.exercise.guard import VALUE
from irkit.judge.laws import Failure, Law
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


def _callee(window: str, shape: Sequence[str], element: Type) -> str:
    """It reads one element: not the first, if there is another."""
    at = commas("%zero" if size == "1" else "%one" for size in shape)
    ops = [f"%{name} = arith.constant {n} : index" for n, name in enumerate(("zero", "one")) if name in at]
    return function(
        "read", {"%window": window}, [*ops, f"%sample = tensor.extract %window[{at}] : {window}"], "%sample", element
    )


def call_with_slice(whole: str, slice: str, part: str, element: Type = f32) -> str:
    """A function that passes a slice to another. With no slice, it passes its own argument."""
    signal, window = (f"tensor<{shape}x{element}>".replace("<x", "<") for shape in (whole, part))
    ops = [f"%window = tensor.extract_slice %signal{slice} : {signal} to {window}"] if slice else []
    ops.append(f"%sample = call @read({'%window' if slice else '%signal'}) : ({window}) -> {element}")
    arguments: dict[str, Type | str] = {"%signal": signal, **({"%n": index} if "%n" in slice else {})}
    callee = _callee(window, part.split("x") if part else [], element)
    return callee + function("sample_at", arguments, ops, "%sample", element)


def programs() -> Iterator[str]:
    for offset, step in map(str.split, ("%n 1", "0 1", "1 1", "0 2", "0 %n", "1 2", "7 -1", "0 0", "1000 1")):
        yield call_with_slice("8" if offset != "1000" else "1002", f"[{offset}] [2] [{step}]", "2")
    for offset, (size, part) in product(("0", "1", "%n"), (("%n", "?"), ("1", "1"), ("1", ""), ("0", "0"))):
        yield call_with_slice("8", f"[{offset}] [{size}] [1]", part)
    for shape in ("", "2", "?", "2x3", "?x3", "2x?"):
        yield call_with_slice(shape, "", shape)
    for whole, row in product(("4x4", "4x2", "4x?"), (0, 1, "%n")):
        yield call_with_slice(whole, f"[{row}, 0] [2, 2] [1, 1]", "2x2")
        yield call_with_slice(whole, f"[0, {row}] [2, 1] [1, 1]", "2")
        yield call_with_slice(whole, f"[{row}, 0] [1, 2] [1, 1]", "2")
    for whole in ("4x?", "4x4"):
        yield call_with_slice(whole, "[0, 0] [2, %n] [1, 1]", "2x?")
        yield call_with_slice(whole, "[0, 0] [%n, 4] [1, 1]", "?x4")
    yield call_with_slice("4x4", "[0, 0] [2, 2] [1, 2]", "2x2")
    yield call_with_slice("2x2", "[0, 0] [2, 2] [1, 0]", "2x2")
    for row in (0, 1):
        yield call_with_slice("3x1000", f"[{row}, 0] [2, 1000] [1, 1]", "2x1000", i8)
    for rank in (3, 4):
        twos, zeros, ones = ("2",) * rank, ("0",) * rank, ("1",) * rank
        for dim, (start, stride) in product(range(rank), (("0", "1"), ("1", "1"), ("0", "2"), ("0", "0"))):
            slice = f"[{commas(changed(zeros, dim, start))}] [{commas(twos)}] [{commas(changed(ones, dim, stride))}]"
            sizes = twos if stride == "0" else changed(twos, dim, "3")  # A step of 0 changes that one stride alone.
            yield call_with_slice("x".join(sizes), slice, "x".join(twos))


def wrong_choice(program: ModuleOp, rules: Rules) -> Failure | None:
    """The types settle whether to copy, also where the few inputs that are run happen to make a cast true."""
    for (buffer, parameter, _), _ in calls_at(bufferize.pass_as_argument, program, FLAGS, rules):
        have, is_copied = buffer.type, any(isinstance(user, CopyOp) for user in buffer.users)
        if is_copied and have.offset == 0 and have.strides == parameter.strides and DYNAMIC not in have.strides:
            return undone(f"{have} starts at 0 and has no gaps, so a cast would do. A copy costs time and memory.")
        if not is_copied and 0 not in have.shape and not (have.offset == 0 and has_no_gaps(have)):
            message = f"{have} does not prove an offset of 0 and no gaps, so the cast to {parameter} can be false."
            return Failure(Law.SAME, message)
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
        job=None,
        probe=wrong_choice,
        returns=VALUE,
        task="Pass the same elements, as the parameter's type. Do not copy if the offset is 0 and the strides are the "
        "parameter's, with no `?` among them.",
        bounds="arguments and slices of rank 0 to 4 passed to a function, with offsets, sizes and steps that are 0, 1, "
        "larger or unknown, each alone, a negative step, and two element types",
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
