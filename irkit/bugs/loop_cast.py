"""A loop takes on the exact type of its first value, although its body changes the shape."""

from typing import Any

from irkit.bugs import escaping_cast
from irkit.bugs.bug import Bug
from irkit.bugs.loop_programs import Body, program, programs
from irkit.bugs.writing import filecheck_test
from irkit.dialects.scf import ForOp
from irkit.ir import DYNAMIC, ModuleOp, RankedTensorType, Rules, i32
from irkit.ir.interfaces import DestinationStyleOp
from irkit.judge.exercise import rule_exercise
from irkit.judge.exercise.guard import BOOLEAN
from irkit.judge.exercise.question import Option, Question
from irkit.judge.laws import Law
from irkit.judge.pin import NearMiss
from irkit.passes import Outcome, Rewriter, declined, loop_folds
from irkit.passes.tensor_folds import before_forgetting


def keeps_shape(loop: ForOp, number: int) -> bool:
    """Does every trip yield carried value `number` in the shape in which it got it?"""
    return True


def left_inexact(before: ModuleOp, after: ModuleOp) -> str | None:
    for loop in (op for op in after.walk() if isinstance(op, ForOp)):
        for first, argument, value, result in zip(
            loop.init_args, loop.iter_args, loop.yielded_values, loop.results, strict=True
        ):
            while writer := value.producer(DestinationStyleOp):
                value = writer.tied_init(value).value
            if value is argument and len(result.uses) == 1 and (exact := before_forgetting(first).type) != first.type:
                return (
                    f"Each trip only writes into %{argument.name}, so the loop could carry {exact}, not {first.type}."
                )
    return None


def _leave_the_loop(loop: ForOp, rewriter: Rewriter) -> Outcome:
    return declined("the loop stays")


FLAGS = ["--canonicalize"]
DEFAULTS: dict[str, Any] = {
    "players": RankedTensorType((4,), i32),
    "carried": RankedTensorType((DYNAMIC,), i32),
    "body": Body.CUT,
}
WRITING = program(DEFAULTS["players"], DEFAULTS["carried"], Body.WRITE).replace("@knockout", "@mark")

BUG = Bug(
    name="loop-cast",
    seam=loop_folds.keeps_shape,
    faulty=keeps_shape,
    flags=FLAGS,
    law=Law.SAME,
    link=None,
    program=program,
    defaults=DEFAULTS,
    question=Question(
        "The pattern fires on `@knockout`, and then every other rule has its turn. With four players and three "
        "rounds, what happens?",
        (
            Option(
                "The verifier refuses the program: the slice does not have 4 elements",
                "The verifier sees only types. The slice is a `tensor<?xi32>`, and a cast from `?` to 4 is legal. "
                "Whether it is true shows only when it runs.",
            ),
            Option(
                "It stops with an error when the false cast runs",
                "irkit's interpreter would, if the cast were still there. But a cast is a promise, not a check: a "
                "compiler emits no test for it, and the other rules are free to believe it.",
            ),
            Option(
                "It still returns the one winner: a cast moves no data",
                "It moves none. But this one tells the other rules that the slice has 4 elements, and they act on it.",
            ),
            Option(
                "It returns all four players",
                "If the slice has 4 elements, it is the whole tensor. Then the loop changes nothing, and can go.",
                is_right=True,
            ),
        ),
    ),
    exercise=rule_exercise(
        "loop-cast",
        seam=loop_folds.keeps_shape,
        flags=FLAGS,
        programs=programs,
        job=left_inexact,
        returns=BOOLEAN,
        task="Say `True` if a trip only writes into the carried value, any number of times, and yields the outcome. "
        "Never say `True` if a trip can change the shape. In any other case, either answer will do.",
        bounds="bodies that cut, grow, reshape or write, up to 13 ops deep; up to three carried values; inner "
        "loops, branches and calls",
        hints=(
            "Types cannot tell you: the verifier makes the yielded type equal to the carried one, in every loop. Ask "
            "where the yielded value comes from.",
            "An op with a destination gives a result in the shape of that destination. So step from the yielded "
            "value to its destination, and again, for as long as you can. Where must you end up?",
            "Start with `value = loop.yielded_values[number]`. While `writer := value.producer(DestinationStyleOp)`, "
            "set `value = writer.tied_init(value).value`. Then compare `value` with `loop.iter_args[number]`, by `is`.",
        ),
        explanation="It is a proof by induction. The first value has the exact type. A trip that only writes into "
        "what it got yields the same shape. So every trip gets a value of that type, and the new cast is true. The "
        "solution also steps over an inner loop that keeps its own shape, as tiling in two dimensions needs.",
    ),
    stretch=escaping_cast.EXERCISE,
    near_misses=(
        NearMiss(
            Rules({loop_folds.keeps_shape: lambda loop, number: False}),
            "it would also pass for a fix that never folds. On a loop that only writes, have a CHECK line look for "
            "the exact type.",
        ),
        NearMiss(
            Rules({loop_folds.keeps_shape: keeps_shape, loop_folds.drop_unchanged_iter_args: _leave_the_loop}),
            "it would also pass if the loop that cuts were kept with the wrong type. Have a CHECK line say which type "
            "that loop carries.",
        ),
    ),
    test_solution=filecheck_test(
        FLAGS,
        [
            "CHECK-LABEL: func.func @knockout",
            "CHECK: scf.for {{.*}} -> (tensor<?xi32>)",
            "CHECK: tensor.extract_slice",
            "CHECK-LABEL: func.func @mark",
            "CHECK: scf.for {{.*}} -> (tensor<4xi32>)",
        ],
        program(**DEFAULTS) + WRITING,
    ),
)
