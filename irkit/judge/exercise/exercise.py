"""An exercise and its verdict. A learner's function is tried on every case, and judged only by what it does."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from irkit.ir import Diagnostic, Rules
from irkit.judge.exercise.guard import AnswerError, Guard, Returns, brief
from irkit.judge.exercise.limits import MAX_BYTES
from irkit.judge.laws import Failure, Law

Function = Callable[..., Any]
PRINTED_LINES = 12  # How many are shown.


class Case(NamedTuple):
    """A program to try a rule on. A failure on it carries all three fields."""

    program: str
    settings: dict[str, Any] | None = None
    flags: Sequence[str] = ()


class Finding(NamedTuple):
    """How a compiler did on one program. At most one field is set, and none if all is well."""

    failure: Failure | None = None
    excused: Failure | None = None  # A flaw that this exercise lets pass. The message says why.
    illegal: Diagnostic | None = None  # The program was refused before any pass, and rightly.
    undecided: str | None = None


@dataclass(frozen=True, repr=False)
class Exercise:
    name: str
    solution: Function
    hints: tuple[str, ...]  # From a nudge to nearly the answer.
    explanation: str
    bounds: str  # The space that the cases come from.
    cases: Callable[[], Iterable[Any]]  # Smallest first, so that the first failure is the smallest.
    check: Callable[[Any, Any], Failure | None]  # Given the answer and one case.
    seam: Function | None = None
    returns: Returns | None = None
    task: str = ""  # The whole job. The judge asks for nothing that this does not say.
    examiner: Callable[[str, Rules], Finding] | None = None  # With a seam: what `check` asks about each program.

    def examine(self, program: str, rules: Rules) -> Finding:
        """The judge's verdict on any one program. The explorer shows this, so the two cannot disagree."""
        assert self.examiner, "only an exercise with a seam runs on programs"
        return self.examiner(program, rules)

    def judge(self, answer: Any) -> "Verdict":
        if not callable(answer):
            message = f"The judge needs your function itself, with no `()` after its name, but got {brief(answer)}."
            return Verdict(self, answer, Failure(None, message), 0)
        tried, kept_bytes, printed = 0, 0, ""
        for case in self.cases():
            guard = Guard(answer, self.returns)
            failure = self._try(guard, case)
            tried, kept_bytes, printed = tried + 1, kept_bytes + guard.kept_bytes, guard.printed or printed
            if not failure and kept_bytes > MAX_BYTES:
                message = f"Your function has piled up more than {MAX_BYTES >> 20} MB of memory over its calls."
                failure = Failure(None, message)
            if failure:
                if isinstance(case, Case):
                    failure = replace(failure, program=case.program, flags=case.flags, settings=case.settings)
                return Verdict(self, answer, failure, tried, _first_lines(guard.printed), guard.went_wrong)
        return Verdict(self, answer, None, tried, _first_lines(printed))

    def _try(self, guard: Guard, case: Any) -> Failure | None:
        try:
            failure = self.check(guard, case)
        except AnswerError as error:
            failure = error.failure
        except Exception as error:
            if not guard.arguments:
                raise  # The answer has not run yet, so the fault is in the exercise.
            message = f"Your function returned {brief(guard.result)}, which the judge could not use: {error}"
            failure = Failure(None, message, line=guard.acted_at)
        if guard.did_damage and not guard.watch_every_line:
            guard.watch_every_line = True
            return self._try(guard, case) or failure
        if failure and failure.law is Law.FINISHES and not failure.line:
            failure = replace(failure, line=guard.acted_at)
        if failure and failure.line and not failure.details and not isinstance(case, Case):
            failure = replace(failure, details=[("It was given", ", ".join(map(brief, guard.arguments)))])
        return replace(failure, law=None) if failure and not self.seam else failure  # The laws are about rewrites.

    def __repr__(self) -> str:
        return f"Exercise({self.name!r})"


def _first_lines(printed: str) -> str:
    lines = printed.splitlines()
    rest = [f"... and {len(lines) - PRINTED_LINES:,} more lines"] if len(lines) > PRINTED_LINES else []
    return "\n".join([*(line[:200] for line in lines[:PRINTED_LINES]), *rest])


@dataclass(frozen=True, repr=False)
class Verdict:
    exercise: Exercise
    answer: Any
    failure: Failure | None
    tried: int
    printed: str = ""  # The start of what the answer printed on the case that failed, or else when it last printed.
    went_wrong: bool = False  # It raised, ran away, returned nonsense or damaged the IR, so there is no run to draw.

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
