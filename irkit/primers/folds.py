"""For `01_values_and_folds`."""

import re
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from itertools import product

from irkit.bugs.writing import casts_through, function, function_of_several
from irkit.dialects.common import CastLikeOp
from irkit.ir import ModuleOp, Operation, Rules, commas, parse, parse_unverified, verifies
from irkit.judge.exercise import Exercise, rule_exercise, undone
from irkit.judge.exercise.guard import BOOLEAN
from irkit.judge.exercise.question import Option, Question
from irkit.judge.laws import Failure
from irkit.passes import Rewriter, greedy, tensor_folds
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

ARGUMENTS = {"%row": "memref<3xf32>", "%t": "tensor<3xf32>", "%i": "index", "%x": "f32", "%c": "i1"}
LOG = "func.func private @log(f32) -> f32\n"
ONE = "%one = arith.constant 1 : index"
BODIES = [
    [ONE],
    [ONE, "%two = arith.addi %one, %i : index"],
    [ONE, "%two = arith.addi %one, %one : index"],
    ["memref.store %x, %row[%i] : memref<3xf32>"],
    ["%logged = func.call @log(%x) : (f32) -> f32"],
    ["%old = memref.load %row[%i] : memref<3xf32>"],
    ["%any = tensor.cast %t : tensor<3xf32> to tensor<?xf32>"],
    ["%filled = linalg.fill ins(%x : f32) outs(%t : tensor<3xf32>) -> tensor<3xf32>"],
    ["linalg.fill ins(%x : f32) outs(%row : memref<3xf32>)"],
    ["memref.dealloc %row : memref<3xf32>"],
    ["%logged = func.call @log(%x) : (f32) -> f32", "memref.store %logged, %row[%i] : memref<3xf32>"],
    ["%new = memref.alloc() : memref<3xf32>"],
    ["memref.copy %row, %row : memref<3xf32> to memref<3xf32>"],
    ["scf.if %c {", "}"],
    ["scf.if %c {", "  %logged = func.call @log(%x) : (f32) -> f32", "}"],
    [ONE, "scf.if %c {", "  memref.store %x, %row[%one] : memref<3xf32>", "}"],
]


def _function(ops: Sequence[str], results: Sequence[tuple[str, str]] = ()) -> str:
    words = set(re.findall(r"[%@]\w+", " ".join(ops)))
    arguments = {name: type for name, type in ARGUMENTS.items() if name in words}
    return (LOG if "@log" in words else "") + function_of_several("f", arguments, ops, results)


def _programs() -> Iterator[str]:
    yield from map(_function, BODIES[:1])
    yield from (_function([ONE], [("%one", "index")] * users) for users in (1, 2, 5))
    yield from map(_function, BODIES[1:])
    for count, most_users in ((2, 2), (3, 1), (5, 1)):
        names, types = [f"%r{n}" for n in range(count)], commas(["f32"] * count)
        give = f"  scf.yield {commas(['%x'] * count)} : {types}"
        choice = [f"{commas(names)} = scf.if %c -> ({types}) {{", give, "} else {", give, "}"]
        for users in product(range(most_users + 1), repeat=count):
            used = [name for name, times in zip(names, users, strict=True) for _ in range(times)]
            yield _function([*choice, *(f"%minus{n} = arith.negf {name} : f32" for n, name in enumerate(used))])


def _ops() -> Iterator[tuple[str, int]]:
    """A program, and the number of an op in it."""
    return ((text, n) for text in _programs() for n, op in enumerate(parse(text).walk()) if not op.is_isolated)


def _check_dead(answer: Callable[[Operation], bool], case: tuple[str, int]) -> Failure | None:
    text, number = case
    op = list(parse(text).walk())[number]
    if (said := answer(op)) == greedy.is_dead(op):
        return None
    used = commas(f"`%{result.name}`" for result in op.results if result.uses)
    why = "it has an effect" if op.has_effects else f"another op uses {used}" if said else "nothing would miss it"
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
    "ops with and without effects, with 0 to 5 results, each result with no user, one or several",
    _ops,
    _check_dead,
    returns=BOOLEAN,
    task="Say `True` just when the op has no effect and none of its results has a user, not even a dead one.",
)

# Every legal cast within a row is a case.
FAMILIES = [
    [f"tensor<{text}>" for text in ("2xf32", "?xf32", "1xf32", "0xf32", "1000xf32", "*xf32", '2xf32, "sparse"')],
    [f"tensor<{text}>" for text in ("f32", "*xf32", "2xi32", 'f32, "sparse"', 'f32, "dense"')],
    [f"tensor<{shape}xf32>" for shape in ("2x3", "?x3", "2x?", "?x?", "2x2x2x3", "2x2x2x?")],
    [f"memref<{text}>" for text in ("2xf32", "?xf32", "*xf32", "2xf32, strided<[1]>", "2xf32, strided<[?]>")],
    [f"memref<2xi32, strided<[-1], offset: {offset}>, 1>" for offset in "1?"],
]
IN_COMPANY = [
    """\
func.func @f(%other: tensor<2xf32>, %a: tensor<2xf32>, %i: index) -> (f32, tensor<2xf32>, tensor<2xf32>) {
  %b = tensor.cast %a : tensor<2xf32> to tensor<2xf32>
  %x = tensor.extract %b[%i] : tensor<2xf32>
  return %x, %b, %a : f32, tensor<2xf32>, tensor<2xf32>
}""",
    """\
func.func @f(%a: tensor<4xf32>) -> tensor<2xf32> {
  %part = tensor.extract_slice %a[1] [2] [1] : tensor<4xf32> to tensor<2xf32>
  %b = tensor.cast %part : tensor<2xf32> to tensor<2xf32>
  %c = tensor.cast %b : tensor<2xf32> to tensor<2xf32>
  return %c : tensor<2xf32>
}""",
    """\
func.func @f(%c: i1, %a: tensor<2xf32>, %other: tensor<2xf32>) -> tensor<2xf32> {
  %chosen = scf.if %c -> tensor<2xf32> {
    %b = tensor.cast %a : tensor<2xf32> to tensor<2xf32>
    scf.yield %b : tensor<2xf32>
  } else {
    scf.yield %other : tensor<2xf32>
  }
  return %chosen : tensor<2xf32>
}""",
]


def _casts() -> Iterator[str]:
    for a, b in dict.fromkeys(pair for family in FAMILIES for pair in product(family, repeat=2)):
        text = function("f", {"%a": a}, casts_through(a.partition("<")[0], [a, b]), "%b", b)
        if verifies(parse_unverified(text)):
            yield text
    yield from IN_COMPANY


def _pointless_cast_left(program: ModuleOp, rules: Rules) -> Failure | None:
    """The rule is asked directly, since in a whole pass other rules would cover for it."""
    for op in list(program.walk()):
        if op.block and isinstance(op, CastLikeOp) and op.operands[0].type == op.result.type:
            op.result.type = copy(op.result.type)  # As when a pass has built it: equal, but another object.
            Rewriter(rules).apply(tensor_folds.fold_identity_cast, op, "fold")
            if op.result.uses:
                return undone(f"`%{op.result.name}` casts to a type that is `==` its source's, and it is still there.")
    return None


FIRST_FOLD = rule_exercise(
    "first-fold",
    seam=tensor_folds.fold_identity_cast,
    flags=["--canonicalize"],
    programs=_casts,
    job=None,
    probe=_pointless_cast_left,
    task="Replace every cast from a type to the same type by its source, for tensors and for memrefs. Break nothing.",
    bounds="casts of rank 0 to 4 or unranked that change nothing, or a size, the rank, an encoding, a stride or the "
    "offset; sizes 0, 1 and 1000; several users, a chain, and a cast inside a branch",
    hints=(
        "The two types are `op.source.type` and `op.result.type`. Types compare with `==`.",
        "If they are equal, return `rewriter.replace(op, op.source)`. If not, go on declining.",
    ),
    explanation="The users of the cast were written for its result type, so they can be given the source only if it "
    "has that very type. `op.source` is another name for `op.operands[0]`.",
)
