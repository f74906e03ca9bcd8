"""One pattern adds a cast over an encoding and another removes it, without end."""

from collections.abc import Iterator
from itertools import product

from irkit.bugs.bug import Bug
from irkit.bugs.writing import function
from irkit.dialects.slices import static
from irkit.dialects.tensor import InsertSliceOp
from irkit.ir import ModuleOp, RankedTensorType, Rules, Type, index, parse_type
from irkit.judge.exercise import rule_exercise
from irkit.judge.laws import Failure, Law
from irkit.passes import Outcome, Rewriter, declined, slice_folds
from irkit.passes.tensor_folds import known_count


def insert_slice_source_cast_inserter(op: InsertSliceOp, rewriter: Rewriter) -> Outcome:
    """The source is cast to the sizes of the slice, so that its producer can learn them."""
    slice = op.slice._replace(sizes=tuple(map(known_count, op.slice.sizes)))
    if op.source.type.rank != op.dest.type.rank or slice.out_of_bounds(op.dest.type.shape):
        return declined("the slice drops a dimension, or is out of bounds")
    exact = RankedTensorType(static(slice.sizes), op.source.type.element_type)
    if exact == op.source.type:
        return declined("the source already has that type")
    return rewriter.replace(op, InsertSliceOp(rewriter.cast(op.source, exact), op.dest, slice))


EXAMPLE = """\
func.func @stamp(%tile: tensor<2xf32, "packed">, %sheet: tensor<6xf32, "packed">) -> tensor<6xf32, "packed"> {
  %stamped = tensor.insert_slice %tile into %sheet[4] [2] [1] : tensor<2xf32, "packed"> into tensor<6xf32, "packed">
  return %stamped : tensor<6xf32, "packed">
}
"""

INSERTIONS = [
    ("2", "[4] [2] [1]", "6"),
    ("?", "[4] [%two] [1]", "6"),
    ("?", "[0] [%n] [1]", "?"),
    ("?x?", "[0, 1] [%two, %n] [1, 1]", "4x6"),
    ("?", "[0, 1] [1, %two] [1, 1]", "4x6"),
    ("?", "[5] [%two] [1]", "6"),  # Out of bounds, which shows only once the size is in the type.
]


def programs() -> Iterator[str]:
    for (part, slice, whole), *encodings in product(INSERTIONS, ("", ', "packed"'), ("", ', "packed"')):
        tile, sheet = (parse_type(f"tensor<{s}xf32{e}>") for s, e in zip((part, whole), encodings, strict=True))
        arguments: dict[str, Type] = {"%tile": tile, "%sheet": sheet} | ({"%n": index} if "%n" in slice else {})
        ops = ["%two = arith.constant 2 : index"] * ("%two" in slice)
        ops += [f"%stamped = tensor.insert_slice %tile into %sheet{slice} : {tile} into {sheet}"]
        yield function("stamp", arguments, ops, "%stamped", sheet)


def stays_idle(module: ModuleOp, rules: Rules) -> Failure | None:
    """The rule is asked directly, since in a whole pass another pattern would cover for one that never fires."""
    op = next(op for op in module.walk() if isinstance(op, InsertSliceOp))
    slice = op.slice._replace(sizes=tuple(map(known_count, op.slice.sizes)))
    if slice == op.slice or op.source.type.rank != op.dest.type.rank or slice.out_of_bounds(op.dest.type.shape):
        return None
    message = (
        f"The size is the constant 2, so {op.source.type} could be cast to say so. Your rule declined. In a whole run "
        "another pattern adds that cast in its place."
    )
    return (
        None
        if Rewriter(rules).apply(slice_folds.insert_slice_source_cast_inserter, op, "pattern")
        else Failure(Law.DOES_ITS_JOB, message)
    )


FLAGS = ["--canonicalize"]
EXERCISE = rule_exercise(
    "encoding-loop",
    seam=slice_folds.insert_slice_source_cast_inserter,
    flags=FLAGS,
    programs=programs,
    job=None,
    probe=stays_idle,
    bounds="insertions of rank 1 and 2 with static, constant and unknown sizes, with and without an encoding",
    hints=(
        "This rule adds a cast whenever `exact` differs from the source's type. How do the two differ here?",
        "A tensor type has a third part after its shape and its element type: its `encoding`. The new cast drops it, "
        "another rule removes the cast, and this rule adds it again.",
        "Give `RankedTensorType` a third argument, `op.source.type.encoding`.",
    ),
    explanation="The rule built a type from scratch and left out the encoding, so that type never equalled the "
    "source's, and there was always a cast to add. With the encoding kept, the rule fires only when it has a size to "
    "add, and it soon runs out of those.",
)

BUG = Bug(
    name="encoding-loop",
    seam=slice_folds.insert_slice_source_cast_inserter,
    faulty=insert_slice_source_cast_inserter,
    flags=FLAGS,
    law=Law.FINISHES,
    link="https://github.com/llvm/llvm-project/pull/81045",
    program=lambda: EXAMPLE,
    exercise=EXERCISE,
)
