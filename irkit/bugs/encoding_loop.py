"""One pattern adds a cast over an encoding and another removes it, without end."""

from collections.abc import Iterator
from itertools import product

from irkit.bugs.bug import Bug
from irkit.bugs.writing import function
from irkit.dialects.slices import static
from irkit.dialects.tensor import InsertSliceOp
from irkit.ir import ModuleOp, RankedTensorType, Rules
from irkit.judge.exercise import rule_exercise, undone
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

TWO_USERS = """\
func.func @stamp(%tile: tensor<?xf32, "packed">, %sheet: tensor<6xf32>) -> (tensor<6xf32>, tensor<?xf32, "packed">) {
  %two = arith.constant 2 : index
  %stamped = tensor.insert_slice %tile into %sheet[4] [%two] [1] : tensor<?xf32, "packed"> into tensor<6xf32>
  return %stamped, %tile : tensor<6xf32>, tensor<?xf32, "packed">
}
"""

CONSTANTS = {"%two": 2, "%one": 1, "%zero": 0, "%minus": -1, "%many": 1000}
INSERTIONS = [
    ("2x", "[4] [2] [1]", "6x"),
    ("?x", "[4] [%two] [1]", "6x"),
    ("?x", "[0] [%n] [1]", "?x"),
    ("", "[] [] []", ""),
    *[("?x", f"[1] [{size}] [2]", "?x") for size in CONSTANTS],
    ("?x", "[5] [%two] [1]", "6x"),  # Out of bounds, which shows only once the size is in the type.
    ("?x?x", "[0, 1] [%two, %n] [1, 1]", "4x6x"),
    ("?x?x", "[0, 1] [%n, %two] [1, 1]", "4x6x"),
    ("3x?x", "[0, 1] [3, %two] [1, 1]", "?x6x"),
    ("?x", "[0, 1] [1, %two] [1, 1]", "4x6x"),
    ("2x", "[0, 1] [2, 1] [1, 1]", "4x6x"),
    ("?x1x?x?x", "[0, 0, 0, 1] [%one, 1, %n, %two] [1, 1, 1, 1]", "2x2x?x3x"),
]
ELEMENTS = [  # Of the tile, and of the sheet.
    *product(("f32", 'f32, "packed"'), repeat=2),
    ('i32, "tiled"', 'i32, "packed"'),
    ("i8, 0 : i32", "i8"),
]


def programs() -> Iterator[str]:
    for (part, slice, whole), (tile_rest, sheet_rest) in product(INSERTIONS, ELEMENTS):
        tile, sheet = f"tensor<{part}{tile_rest}>", f"tensor<{whole}{sheet_rest}>"
        arguments = {"%tile": tile, "%sheet": sheet} | ({"%n": "index"} if "%n" in slice else {})
        ops = [f"{name} = arith.constant {number} : index" for name, number in CONSTANTS.items() if name in slice]
        ops += [f"%stamped = tensor.insert_slice %tile into %sheet{slice} : {tile} into {sheet}"]
        yield function("stamp", arguments, ops, "%stamped", sheet)
    yield TWO_USERS


def size_not_told(program: ModuleOp, rules: Rules) -> Failure | None:
    """The rule is asked directly, since in a whole pass another pattern would cover for one that never fires."""
    op = next((op for op in program.walk() if isinstance(op, InsertSliceOp)), None)
    if op is None or op.source.type.rank != op.dest.type.rank:
        return None
    slice, old = op.slice._replace(sizes=tuple(map(known_count, op.slice.sizes))), op.source.type
    if slice == op.slice or slice.out_of_bounds(op.dest.type.shape):
        return None
    wanted = old.with_shape(static(slice.sizes))
    if not Rewriter(rules).apply(slice_folds.insert_slice_source_cast_inserter, op, "pattern"):
        covered = "In a whole run another pattern adds that cast in its place."
        return undone(f"A size is a constant, so {old} could be cast to {wanted}. The rule declined. {covered}")
    for new in program.walk():
        if isinstance(new, InsertSliceOp) and new.source.type != wanted:
            return undone(f"The source should be cast from {old} to {wanted}, but it is now {new.source.type}.")
    return None


FLAGS = ["--canonicalize"]
EXERCISE = rule_exercise(
    "encoding-loop",
    seam=slice_folds.insert_slice_source_cast_inserter,
    flags=FLAGS,
    programs=programs,
    job=None,
    probe=size_not_told,
    task="Let the pass finish. Still cast the source to every size that is a constant, and change nothing else in its "
    "type. A slice that drops a dimension or is out of bounds may be left alone.",
    bounds="insertions of rank 0 to 4 with static, unknown and constant sizes, -1, 0, 1 and 1000 among them; three "
    "element types; no encoding, or one of three, on either side; a source with two users",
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
