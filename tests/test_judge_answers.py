"""Each exercise accepts right answers however they are written, and refuses each wrong one for its own reason."""

import inspect
import re

import pytest
from answers import every
from mutate import trial

from irkit.bugs import BUGS, EXERCISES
from irkit.judge.exercise import Exercise
from irkit.primers import buffers, casts, fills, folds, strides
from irkit.widgets.judging import show_judgement

ANSWERS = every()
RIGHT = {
    f"{name}-{n}": (a.exercise, answer) for name, a in ANSWERS.items() for n, answer in enumerate([a.hinted, *a.right])
}
WRONG = {f"{name}-{n}": (a.exercise, *wrong) for name, a in ANSWERS.items() for n, wrong in enumerate(a.wrong.items())}
each_exercise = pytest.mark.parametrize("answers", ANSWERS.values(), ids=ANSWERS)


def test_every_exercise_has_its_answers_and_states_its_job():
    primers = [
        e
        for module in (buffers, casts, fills, folds, strides)
        for e in vars(module).values()
        if isinstance(e, Exercise)
    ]
    assert set(ANSWERS) == {*EXERCISES, *(exercise.name for exercise in primers)}
    for answers in ANSWERS.values():
        assert len(answers.right) >= 2 and len(answers.wrong) >= 3 and answers.exercise.task


@pytest.mark.parametrize(("exercise", "answer"), RIGHT.values(), ids=RIGHT)
def test_a_right_answer_passes(exercise, answer):
    verdict = exercise.judge(answer)
    assert verdict.passed, verdict


@pytest.mark.parametrize(("exercise", "answer", "words"), WRONG.values(), ids=WRONG)
def test_a_wrong_answer_is_refused_and_the_explorer_agrees(exercise, answer, words):
    verdict = exercise.judge(answer)
    failure = verdict.failure
    assert failure and words in f"{failure.law}. {failure.message}", verdict
    assert repr(show_judgement(verdict)).startswith("Not yet.")
    if exercise.seam:
        again = exercise.examine(failure.program, verdict.rules).failure
        assert (again.law, again.message) == (failure.law, failure.message)


@each_exercise
def test_a_sample_of_the_mutants_is_refused(answers):
    """tools/mutate.py tries them all."""
    tried, survivors = trial(answers, every=5)
    assert survivors == tried & {name for group in answers.equivalent.values() for name in group}


@each_exercise
def test_the_code_in_the_hints_is_that_of_a_passing_answer(answers):
    exercise = answers.exercise
    faulty = [bug.faulty for bug in BUGS.values() if bug.exercise is exercise]
    written = "".join(map(inspect.getsource, [answers.hinted, exercise.solution, *faulty]))
    imported = inspect.getsource(inspect.getmodule(answers.hinted))
    assert len(exercise.hints) == len(set(exercise.hints)) >= 2
    for code in re.findall(r"`([^`]+)`", " ".join(exercise.hints)):
        if re.search(r"\w[.(\[]", code):
            assert code.removesuffix("...)") in written or f"from {code} import" in imported
