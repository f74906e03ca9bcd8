"""Exercises: a learner's function is tried on every small case, and judged only by what it does."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from irkit.ir import ModuleOp, Rules, print_ir
from irkit.judge.exercise.guard import AnswerError, DamagedIR, Guard, Returns, brief
from irkit.judge.laws import Failure, Law
from irkit.passes import Outcome

Function = Callable[..., Any]
OUTCOME = Returns("the rewriter's answer, or `declined(...)`", lambda result: isinstance(result, Outcome))
INPUTS_PER_PROGRAM = 3


class Case(NamedTuple):
    """A program to try a rule on. A failure on it carries all three fields."""

    program: str
    settings: dict[str, Any] | None = None
    flags: Sequence[str] = ()


@dataclass(frozen=True, repr=False)
class Exercise:
    name: str
    solution: Function
    hints: tuple[str, ...]  # From a nudge to nearly the answer.
    explanation: str
    bounds: str  # What the cases cover.
    cases: Callable[[], Iterable[Any]]  # Smallest first, so that the first failure is the smallest.
    check: Callable[[Any, Any], Failure | None]  # Given the answer and one case.
    seam: Function | None = None
    returns: Returns | None = None

    def judge(self, answer: Any) -> "Verdict":
        if not callable(answer):
            message = f"The judge needs your function itself, with no `()` after its name, but got {brief(answer)}."
            return Verdict(self, answer, Failure(None, message), 0)
        tried = 0
        for tried, case in enumerate(self.cases(), 1):
            if failure := self._try(Guard(answer, self.returns), case):
                if isinstance(case, Case) and failure.program is None:
                    failure = replace(failure, program=case.program, flags=case.flags, settings=case.settings)
                return Verdict(self, answer, failure, tried)
        return Verdict(self, answer, None, tried)

    def _try(self, guard: Guard, case: Any) -> Failure | None:
        try:
            failure = self.check(guard, case)
        except AnswerError as error:
            if isinstance(error, DamagedIR) and not guard.watch_every_line:
                guard.watch_every_line = True
                return self._try(guard, case) or error.failure
            failure = error.failure
        except Exception as error:
            if guard.acted_at is None:
                raise  # The answer has not run yet, so the fault is in the exercise.
            message = f"Your function returned {brief(guard.result)}, which the judge could not use: {error}"
            failure = Failure(None, message, line=guard.acted_at)
        if failure and failure.law is Law.FINISHES and not failure.line:
            failure = replace(failure, line=guard.acted_at)
        if failure and failure.line and not failure.details and not isinstance(case, Case):
            failure = replace(failure, details=[("It was given", ", ".join(map(brief, guard.arguments)))])
        return replace(failure, law=None) if failure and not self.seam else failure  # The laws are about rewrites.

    def __repr__(self) -> str:
        return f"Exercise({self.name!r})"


@dataclass(frozen=True, repr=False)
class Verdict:
    exercise: Exercise
    answer: Any
    failure: Failure | None
    tried: int

    @property
    def passed(self) -> bool:
        return self.failure is None

    @property
    def rules(self) -> Rules | None:
        """The compiler with the learner's function at the seam. It is still guarded, so a widget can run it."""
        seam = self.exercise.seam
        return Rules({seam: Guard(self.answer, self.exercise.returns)}) if seam and callable(self.answer) else None

    def __repr__(self) -> str:
        if self.failure:
            return f"{self.exercise.name}: not yet.\n{self.failure}"
        return f"{self.exercise.name}: passed all {self.tried} cases: {self.exercise.bounds}"


def rule_exercise(
    name: str,
    *,
    seam: Function,
    flags: Sequence[str],
    programs: Callable[[], Iterable[Case | str]],
    job: Callable[[ModuleOp, ModuleOp], str | None] | None,
    hints: tuple[str, ...],
    explanation: str,
    bounds: str,
    solution: Function | None = None,
    returns: Returns = OUTCOME,
    may_forget_sizes: bool = False,
) -> Exercise:
    """The exercise of filling `seam` so that the passes in `flags` keep the laws on each program.

    `job(before, after)` says in a sentence what the rule left undone, or gives None. With no `job`, a rule that never
    fires passes. The solution is the seam's default, unless another is given.
    """

    def cases() -> Iterable[Case]:
        return ((Case(case) if isinstance(case, str) else case)._replace(flags=flags) for case in programs())

    def check(answer: Function, case: Case) -> Failure | None:
        from irkit.judge.compare import check_passes  # Loads NumPy, which `irkit-opt --bug` must not.

        rules = Rules({seam: answer})
        report = check_passes(case.program, flags, rules, INPUTS_PER_PROGRAM, may_forget_sizes=may_forget_sizes)
        if isinstance(report.error, AnswerError):
            raise report.error
        if report.failure:
            return replace(report.failure, settings=case.settings)
        if report.after is None:
            return Failure(Law.DOES_ITS_JOB, f"With your rule the pass gives up: {report.undecided}")
        if job and report.before and (undone := job(report.before, report.after)):
            return Failure(Law.DOES_ITS_JOB, undone, details=[("Your result", print_ir(report.after, keep_names=True))])
        return None

    return Exercise(name, solution or seam, hints, explanation, bounds, cases, check, seam, returns)
