"""For `01_values_and_folds`."""

from collections.abc import Callable, Iterator
from itertools import product

from irkit.dialects.tensor import CastOp, are_cast_compatible
from irkit.ir import ModuleOp, Operation, TensorType, parse, parse_type
from irkit.judge.exercise import Exercise, rule_exercise
from irkit.judge.exercise.guard import BOOLEAN
from irkit.judge.exercise.question import Option, Question
from irkit.judge.laws import Failure
from irkit.passes import greedy, tensor_folds
from irkit.passes.trace import label

OUTS = Question(
    "`%zeros` holds three zeros and `%x` is 7. What does this function return?",
    (
        Option(
            "Sevens twice: the fill changed `%zeros` in place",
            "That is what `zeros.fill(x)` does in NumPy. But a tensor is a value, like the number 3, and no op can "
            "change it. `outs` only tells the fill which shape to make.",
        ),
        Option(
            "Zeros, then sevens",
            "`outs` gives the fill its shape, and the answer is a new tensor, `%sevens`. `%zeros` is what it was.",
            is_right=True,
        ),
        Option(
            "The same tensor twice, since both have the type `tensor<3xf32>`",
            'Equal types do not mean equal values. The type says "three floats", and nothing about which.',
        ),
    ),
    """\
func.func @f(%zeros: tensor<3xf32>, %x: f32) -> (tensor<3xf32>, tensor<3xf32>) {
  %sevens = linalg.fill ins(%x : f32) outs(%zeros : tensor<3xf32>) -> tensor<3xf32>
  return %zeros, %sevens : tensor<3xf32>, tensor<3xf32>
}""",
)

FOLDS = Question(
    "`memref.load` reads one element of an array. Here it could just as well read from `%row`. May a fold do that?",
    (
        Option(
            "No: a fold cannot change its op, only replace it with a value that exists",
            "Many people who use MLIR think so. But a fold has a third kind of answer: it may edit its own op and say "
            '"I changed myself". The bug of lesson 04 is such a fold.',
        ),
        Option(
            "Yes, by building a new load and erasing the old one",
            "That would work, but it builds an op, so it would be a pattern. A fold has a cheaper way.",
        ),
        Option(
            "Yes, by changing the load's operand in place",
            "No op is built: one arrow moves. The cast is then dead, and the driver erases it.",
            is_right=True,
        ),
    ),
    """\
func.func @f(%row: memref<3xf32>, %i: index) -> f32 {
  %any = memref.cast %row : memref<3xf32> to memref<?xf32>
  %x = memref.load %any[%i] : memref<?xf32>
  return %x : f32
}""",
)

PROGRAMS = [
    "func.func @f() {\n  %one = arith.constant 1 : index\n  return\n}",
    "func.func @f() -> index {\n  %one = arith.constant 1 : index\n  return %one : index\n}",
    """\
func.func private @log(f32) -> f32
func.func @f(%row: memref<3xf32>, %i: index, %x: f32) {
  %logged = call @log(%x) : (f32) -> f32
  %old = memref.load %row[%i] : memref<3xf32>
  memref.store %x, %row[%i] : memref<3xf32>
  return
}""",
]


def _ops() -> Iterator[tuple[str, Operation]]:
    return ((text, op) for text in PROGRAMS for op in parse(text).walk() if not op.regions)


def _check_dead(answer: Callable[[Operation], bool], case: tuple[str, Operation]) -> Failure | None:
    text, op = case
    if (said := answer(op)) == greedy.is_dead(op):
        return None
    why = "it has an effect" if op.has_effects else "its result is used" if said else "nothing would miss it"
    return Failure(None, f"You say that `{label(op)}` is {'' if said else 'not '}dead, but {why}.", text)


IS_DEAD = Exercise(
    "is-dead",
    greedy.is_dead,
    (
        "Some ops have no result at all. Does that make `return` safe to erase?",
        "Two things keep an op alive: a user of any of its results, and `op.has_effects`. `op.results` is a list, and "
        "may be empty.",
    ),
    "An op with an effect does something besides making its results: it stores, calls, or ends the function. Any other "
    "op matters only through the arrows that leave it. `result.uses` has those arrows, and `result.users` their ends.",
    "used and unused results, and ops with and without effects",
    _ops,
    _check_dead,
    returns=BOOLEAN,
)

TYPES = ["2xf32", "?xf32", "2x3xf32", "?x3xf32", "?x?xf32", "*xf32", "2xi32", '2xf32, "sparse"']


def _casts() -> Iterator[str]:
    for a, b in product([parse_type(f"tensor<{text}>") for text in TYPES], repeat=2):
        if isinstance(a, TensorType) and isinstance(b, TensorType) and are_cast_compatible(a, b):
            yield f"func.func @f(%a: {a}) -> {b} {{\n  %b = tensor.cast %a : {a} to {b}\n  return %b : {b}\n}}"


def _pointless_cast_left(before: ModuleOp, after: ModuleOp) -> str | None:
    left = any(isinstance(op, CastOp) and op.source.type == op.result.type for op in after.walk())
    return "This cast goes from a type to the same type, and it is still there." if left else None


FIRST_FOLD = rule_exercise(
    "first-fold",
    seam=tensor_folds.fold_identity_cast,
    flags=["--canonicalize"],
    programs=_casts,
    job=_pointless_cast_left,
    bounds="every legal cast among eight tensor types",
    hints=(
        "The two types are `op.source.type` and `op.result.type`. Types compare with `==`.",
        "If they are equal, return `rewriter.replace(op, op.source)`. If not, go on declining.",
    ),
    explanation="The users of the cast were written for its result type, so they can be given the source only if it "
    "has that very type. `op.source` is another name for `op.operands[0]`.",
)
