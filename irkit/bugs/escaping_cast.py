"""The stretch of `loop-cast`: a cast asserts only where it runs, so it may not move out of a branch or a loop.

MLIR once let it: https://github.com/llvm/llvm-project/issues/56557.
"""

from collections.abc import Iterator, Sequence
from itertools import product

from irkit.bugs.loop_programs import ROW, with_definitions
from irkit.bugs.writing import function
from irkit.dialects.linalg import LinalgOp
from irkit.dialects.tensor import CastOp
from irkit.ir import ModuleOp
from irkit.judge.exercise import rule_exercise
from irkit.judge.exercise.question import Option, Question
from irkit.passes import Outcome, Rewriter, declined, linalg_folds
from irkit.passes.linalg_folds import retype


def fold_tensor_cast_consumer(op: CastOp, rewriter: Rewriter) -> Outcome:
    """cast(linalg(outs)) becomes linalg(cast(outs)), when the cast only asserts."""
    producer = op.source.producer(LinalgOp)
    if producer is None:
        return declined("the source is not a linalg op")
    if not op.only_asserts:
        return declined("the cast forgets a fact")
    number, types = producer.results.index(op.source), [value.type for value in producer.operands]
    types[producer.init_numbers[number]] = op.result.type
    if not (exact := retype(producer, types, rewriter)):
        return declined("the sizes contradict each other")
    return rewriter.replace(op, exact[number])


EXAMPLE = """\
func.func @clear(%row: tensor<?xi32>, %zero: i32) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %clean = linalg.fill ins(%zero : i32) outs(%row : tensor<?xi32>) -> tensor<?xi32>
  %size = tensor.dim %row, %c0 : tensor<?xi32>
  %is_four = arith.cmpi eq, %size, %c4 : index
  scf.if %is_four {
    %four = tensor.cast %clean : tensor<?xi32> to tensor<4xi32>
    func.call @fast(%four) : (tensor<4xi32>) -> ()
  }
  return %clean : tensor<?xi32>
}
func.func private @fast(tensor<4xi32>)
"""
QUESTION = Question(
    "The rule moves this cast up to the fill's `outs`. For which sizes of `%row` is the program then still right?",
    (
        Option(
            "Every size: the cast was true, and it has only moved",
            "It was true wherever it ran, because the `scf.if` saw to that. Above the `scf.if` it runs for every size.",
        ),
        Option(
            "Only 4: the rewrite has broken the others",
            "The program said: if the size is 4, it is 4. The new one says that it is 4, and no test guards that.",
            is_right=True,
        ),
        Option(
            "Only 4, but the original had the same limit",
            "With any other size the original skips the branch. A cast that does not run promises nothing.",
        ),
    ),
    EXAMPLE,
)

HEADER = [  # No rule folds these, so every run takes the same path, and the rules cannot know which.
    *(f"%c{n} = arith.constant {n} : index" for n in range(3)),
    "%none = arith.subi %c1, %c1 : index",
    "%yes = arith.cmpi eq, %none, %c0 : index",
    "%no = arith.cmpi ne, %none, %c0 : index",
]
FILL = f"%clean = linalg.fill ins(%zero : i32) outs(%row : {ROW}) -> {ROW}"
USE = [f"%seven = tensor.cast %clean : {ROW} to tensor<7xi32>", "func.call @fast(%seven) : (tensor<7xi32>) -> ()"]
SKIPPED = (
    ["scf.if %no {"],
    ["scf.if %yes {", "} else {"],
    ["scf.for %i = %c0 to %none step %c1 {"],
    ["scf.forall (%k) in (%none) {"],
)
ENTERED = ["scf.if %yes {"], ["scf.for %j = %c0 to %c2 step %c1 {"]


def _inside(opening: Sequence[str], lines: Sequence[str]) -> list[str]:
    return [*opening, *(f"  {line}" for line in lines), "}"]


def _program(lines: Sequence[str], result: str = "%row") -> str:
    text = function("clear", {"%row": ROW, "%zero": "i32"}, with_definitions(lines, HEADER), result, ROW)
    return f"{text}func.func private @fast(tensor<7xi32>)\n"


def _two_results(outs: str, results: str) -> list[str]:
    """A producer with two destinations. The one that is not cast has 2 elements."""
    maps = "[affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d1)>]"
    return [
        "%two = arith.addi %c1, %c1 : index",
        f"%other = tensor.extract_slice %row[0] [%two] [1] : {ROW} to {ROW}",
        f'{results} = linalg.generic {{indexing_maps = {maps}, iterator_types = ["reduction", "reduction"]}}',
        f"    outs({outs} : {ROW}, {ROW}) {{",
        "^bb0(%a: i32, %b: i32):",
        "  linalg.yield %zero, %zero : i32, i32",
        f"}} -> ({ROW}, {ROW})",
    ]


def programs() -> Iterator[str]:
    yield EXAMPLE
    yield _program([FILL, *USE])
    for skipped, result in product(SKIPPED, ("%clean", "%row")):
        yield _program([FILL, *_inside(skipped, USE)], result)
    for entered in ENTERED:
        yield _program(_inside(entered, [FILL, *USE]))
    yield _program([FILL, *_inside(ENTERED[0], USE), *USE], "%clean")
    for entered, skipped in product(ENTERED, SKIPPED):
        yield _program(_inside(entered, [FILL, *_inside(skipped, USE)]))
        yield _program([FILL, *_inside(entered, _inside(skipped, USE))])
        yield _program([FILL, *_inside(skipped, _inside(entered, USE))])
    for outs, results in (("%row, %other", "%clean, %spare"), ("%other, %row", "%spare, %clean")):
        yield _program([*_two_results(outs, results), *USE], "%spare")
    yield _program([line.replace("%clean", "%row") for line in USE])
    forgetting = [FILL, f"%any = tensor.cast %clean : {ROW} to tensor<*xi32>"]
    yield function("clear", {"%row": ROW, "%zero": "i32"}, forgetting, "%any", "tensor<*xi32>")


def cast_left(before: ModuleOp, after: ModuleOp) -> str | None:
    for cast in (op for op in after.walk() if isinstance(op, CastOp) and op.only_asserts):
        if (producer := cast.source.producer(LinalgOp)) and producer.block is cast.block:
            return f"Whenever the {producer.name} runs, so does the cast after it. That cast is still there."
    return None


EXERCISE = rule_exercise(
    "loop-cast-stretch",
    seam=linalg_folds.fold_tensor_cast_consumer,
    flags=["--canonicalize"],
    programs=programs,
    job=cast_left,
    task="Let no cast run in a case in which it did not run before. Still move a cast that is in the same block as "
    "its producer, wherever that block is.",
    bounds="a cast beside its producer, or in either branch, in a loop, or two regions deep; two results",
    hints=(
        "The new cast runs whenever the producer does. When can you be sure that the old one did too?",
        "A branch is not the only region that may not run: a loop can make no trips. And a cast inside a region is "
        "fine to move, if its producer is in there with it.",
        "The ops of one block run together, or not at all. Decline unless `producer.block is op.block`.",
    ),
    explanation="The ops of one block run together or not at all, so within a block an assertion may move up. Out "
    "of its block it would speak for runs that never reached it. LLVM's fix is this same comparison of two blocks.",
)
