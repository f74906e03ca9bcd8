"""What every exercise has in common. tests/answers has the right and the wrong answers to each."""

import subprocess
import sys
from dataclasses import replace

import pytest

from irkit.bugs import BUGS, EXERCISES
from irkit.ir import DEFAULT_RULES, Rules, UnregisteredOp, VerificationError, parse, parse_type
from irkit.judge.compare import check_passes
from irkit.judge.exercise import Exercise
from irkit.judge.laws import Failure, Law


@pytest.mark.parametrize("bug", BUGS.values(), ids=BUGS)
def test_the_faulty_rule_fails_on_a_program_that_can_be_loaded(bug):
    verdict = bug.exercise.judge(bug.faulty)
    failure = verdict.failure
    assert failure.law is bug.law
    assert failure.program == bug.program(**failure.settings) if bug.defaults else failure.settings is None
    assert not check_passes(failure.program, failure.flags, verdict.rules).passed


@pytest.mark.parametrize("name", EXERCISES)
@pytest.mark.parametrize(
    "answer", [None, print, lambda: 1, lambda *_: "x", lambda first, *_: first, lambda *_: {0: -1}]
)
def test_nonsense_gets_a_verdict(name, answer):
    assert EXERCISES[name].judge(answer).failure.message


def test_an_exercise_on_a_plain_function():
    def check(answer, n):
        return None if answer(n) - n == n else Failure(None, f"wrong at {n}")

    double = Exercise("double", lambda n: 2 * n, (), "", "0 to 4", lambda: range(5), check)
    assert repr(double.judge(lambda n: n + n)) == "double: passed all 5 cases: 0 to 4"
    assert double.judge(lambda n: n * n).failure.message == "wrong at 1"
    assert "returned None" in double.judge(lambda n: None).failure.message
    assert double.judge(abs).rules is None
    with pytest.raises(ZeroDivisionError):
        replace(double, check=lambda answer, n: 1 / n).judge(abs)


@pytest.mark.parametrize(
    ("name", "setting", "value"),
    [
        ("transpose-cast", "cast", parse_type("memref<5x5xf32>")),
        ("transpose-cast", "permutation", (0, 0)),
        ("transpose-cast", "permutation", (0,)),
        ("unranked-source", "lhs", parse_type("tensor<2xf32>")),
        ("unit-stride", "b", parse_type("memref<4xi32>")),
        ("element-type", "offset", 7),
        ("ranked-return", "source", parse_type("tensor<5xf32>")),
    ],
)
def test_illegal_settings_are_left_for_the_verifier(name, setting, value):
    with pytest.raises(VerificationError):
        parse(BUGS[name].program(**BUGS[name].defaults | {setting: value}))


def test_the_bugs_load_no_numpy():
    code = "import sys, irkit.bugs; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def settings(name, **changes):
    bug = BUGS[name]
    return bug.program(**bug.defaults | {key: parse_type(text) for key, text in changes.items()})


def test_a_flaw_that_passes_is_named_as_such():
    bug, program = BUGS["ranked-return"], settings("ranked-return", source="tensor<?x3xf32>")
    lenient, strict = (exercise.examine(program, DEFAULT_RULES) for exercise in (bug.exercise, bug.stretch))
    assert lenient.failure is None and lenient.excused.law is strict.failure.law is Law.FORGETS_NOTHING

    bug, program = BUGS["unit-stride"], settings("unit-stride", a="memref<?x3xf32, strided<[8, 1]>>")
    assert "cast incompatible" in bug.exercise.examine(program, DEFAULT_RULES).illegal.message
    assert "either answer passes" in bug.exercise.examine(program, Rules({bug.seam: lambda a, b: True})).excused.message


def test_a_result_that_cannot_be_run_does_not_pass():
    def hide(op, rewriter):
        unknown = UnregisteredOp(op.operands, [op.result.type])
        unknown.name = "acme.transpose"
        return rewriter.replace(op, unknown)

    assert "no result to run" in EXERCISES["transpose-cast"].judge(hide).failure.message
