"""The right option of each prediction is worked out by running it, and the saved lessons show the library's words."""

import nbformat
import numpy as np
import pytest
from answers import every
from lab_browser import NOTEBOOKS

from irkit import Trace, parse, parse_type, run_passes
from irkit.bugs import BUGS, escaping_cast
from irkit.draw.markup import prose
from irkit.ir import Rules, VerificationError, implies, shape_of, verifies
from irkit.judge.compare import check_on, check_pair
from irkit.judge.exercise.question import Question
from irkit.judge.interpreter import UndefinedBehaviour, run
from irkit.judge.laws import Law
from irkit.primers import buffers, casts, fills, folds, loops, mysteries, reshapes, strides
from irkit.real.steps import first_broken
from irkit.real.trace import RealTrace

PRIMERS = [
    value
    for module in (folds, casts, strides, buffers, reshapes, loops, escaping_cast, fills)
    for value in vars(module).values()
]
QUESTIONS = [q for q in (*PRIMERS, *(bug.question for bug in BUGS.values())) if isinstance(q, Question)]
FACTS = {}


def settles(question):
    """The function finds out what is true, and gives the words with which the right option must start."""
    return lambda function: FACTS.setdefault(question, function)


def faulty_run(name):
    bug = BUGS[name]
    return Trace(bug.example, bug.flags, bug.rules)


@settles(folds.OUTS)
def _():
    results = run(parse(folds.OUTS.program), [np.zeros(3), 7])
    return "{}, then {}".format(*({0: "Zeros", 7: "sevens"}[result[0]] for result in results))


@settles(folds.FOLDS)
def _():
    step = Trace(folds.FOLDS.program, "canonicalize")[0]
    return step.attempt.kind == "fold" and step.changed and not step.created and "Yes, by changing"


@settles(casts.SAFE)
def _():
    with pytest.raises(UndefinedBehaviour):
        run(parse(casts.SAFE.program), [np.zeros(5)])
    return "Anything at all"


@settles(casts.TWO_UNKNOWNS)
def _():
    shape = parse_type("tensor<?x?xf32>").shape
    return implies((2, 2), shape) and implies((2, 5), shape) and "The type does not say"


@settles(strides.ONE_ROW)
def _():
    first, second = ([strides.address(0, (stride, 1), at) for at in np.ndindex(1, 4)] for stride in (4, 100))
    return "Yes" if first == second else "No"


@settles(buffers.LATE_READ)
def _():
    in_place = buffers.LATE_READ.program.replace("extract %old", "extract %new")
    meant, seen = (run(parse(text), [np.ones(4), 7, 0])[1] for text in (buffers.LATE_READ.program, in_place))
    return seen == 7 != meant and "`%x`, which is wrong"


@settles(BUGS["transpose-cast"].question)
def _():
    trace = faulty_run("transpose-cast")
    old, new = (op.result.type for m in (trace.before, trace.after) for op in m.walk() if op.name == "memref.transpose")
    return old == new and f"`{new}`"


@settles(BUGS["unranked-source"].question)
def _():
    return shape_of(BUGS["unranked-source"].defaults["lhs"]) is None and "There is no shape"


@settles(BUGS["unit-stride"].question)
def _():
    casts = [op for op in parse(BUGS["unit-stride"].example).walk() if op.name == "memref.cast"]
    return ["Neither", "Only", "Both"][sum(map(verifies, casts))]


@settles(BUGS["element-type"].question)
def _():
    return "cast incompatible" in faulty_run("element-type").error.message and "The verifier refuses"


@settles(BUGS["ranked-return"].question)
def _():
    bug = BUGS["ranked-return"]
    failure = check_pair(parse(bug.example), run_passes(bug.example, bug.flags, bug.rules)).failure
    return {Law.VERIFIES: "The verifier", Law.SAME: "A test", Law.FORGETS_NOTHING: "Nobody"}[failure.law]


@settles(reshapes.GAPS)
def _():
    signature = "(%left: memref<3x3xf32, strided<[4, 1]>>)"
    with pytest.raises(VerificationError, match="gaps"):
        parse(f"func.func @f{signature} {{\n{reshapes.GAPS.program}\nreturn\n}}")
    return "The verifier refuses"


@settles(BUGS["reshape-regroup"].question)
def _():
    (result,) = run(BUGS["reshape-regroup"].example, [np.zeros((2, 3, 4)), 3, 8])
    return result.shape not in [(6, 4), (2, 12)] and "None"


@settles(loops.ONE_TYPE)
def _():
    bug = BUGS["loop-cast"]
    programs = [bug.program(**bug.defaults | {"body": body}) for body in ("cut", "double")]
    shorter, longer = (len(run(program, [[1, 2, 3, 4], 2])[0]) for program in programs)
    return shorter < 4 < longer and "Nothing"


@settles(BUGS["loop-cast"].question)
def _():
    return list(run(faulty_run("loop-cast").after, [[1, 2, 3, 4], 3])[0]) == [1, 2, 3, 4] and "It returns all four"


@settles(escaping_cast.QUESTION)
def _():
    rules = Rules({escaping_cast.EXERCISE.seam: escaping_cast.fold_tensor_cast_consumer})
    before, after = parse(escaping_cast.EXAMPLE), run_passes(escaping_cast.EXAMPLE, "canonicalize", rules)
    right = [size for size in range(7) if not check_on(before, after, [np.ones(size), 0], "clear")]
    return right == [4] and "Only 4: the"


@settles(fills.WHO_MADE_IT)
def _():
    trace = RealTrace.load(NOTEBOOKS / "real/frame.trace.json")
    step = trace[first_broken(trace)]
    return step.attempt.op_label == "%canvas (linalg.copy)" and step.error.op_id in step.created and "A new one"


@pytest.mark.parametrize("question", QUESTIONS, ids=lambda question: question.text[:30])
def test_the_option_marked_right_is_the_true_one(question):
    truth = FACTS[question]()
    assert truth
    assert [option.is_right for option in question.options] == [o.text.startswith(truth) for o in question.options]
    assert any(option.is_right for option in question.options)


def test_the_saved_lessons_show_each_hint_and_reply_as_it_is_now():
    """If you meant to change one, run tools/refresh_notebooks.py, and read the difference."""
    cells = [cell for path in NOTEBOOKS.glob("*.ipynb") for cell in nbformat.read(path, as_version=4).cells]
    saved = "".join(output.get("data", {}).get("text/html", "") for cell in cells for output in cell.get("outputs", ()))
    hunts = [value for value in vars(mysteries).values() if isinstance(value, mysteries.Mystery)]
    stages = [(*hunt.hints, *hunt.bug.exercise.hints) for hunt in hunts]
    exercises = [answers.exercise for answers in every().values()]
    stages += [exercise.hints for exercise in exercises if not any(exercise is hunt.bug.exercise for hunt in hunts)]
    for hints in stages:
        for number, hint in enumerate(hints, 1):
            assert f"Hint {number}</summary><p>{prose(hint)}</p>" in saved
    replies = [option.reply for question in QUESTIONS for option in question.options]
    for text in (*replies, *(exercise.explanation for exercise in exercises)):
        assert text and prose(text) in saved
