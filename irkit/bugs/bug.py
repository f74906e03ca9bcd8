"""What a bug is: one function, swapped at a seam."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from irkit.ir import DEFAULT_RULES, Rules
from irkit.judge.exercise import Exercise
from irkit.judge.exercise.question import Question
from irkit.judge.laws import Law
from irkit.judge.pin import NearMiss


@dataclass(frozen=True, kw_only=True, repr=False)
class Bug:
    name: str  # As in `--bug=NAME`.
    seam: Callable[..., Any]  # The default function, which is the fixed one.
    faulty: Callable[..., Any]
    fixed: Rules = DEFAULT_RULES  # The compiler with the fix, if that is not the default one.
    flags: list[str]  # The passes that show it.
    law: Law  # The one that it breaks.
    link: str | None  # The upstream fix, if there is one.
    program: Callable[..., str]  # Writes illegal settings as they are, so that the verifier can explain them.
    defaults: dict[str, Any] = field(default_factory=dict)  # Settings of `program` that show the bug.
    question: Question | None = None  # The prediction in its lesson.
    exercise: Exercise
    stretch: Exercise | None = None
    test_solution: str | None = None  # A FileCheck test that fails with the bug and passes with the fix.
    near_misses: tuple[NearMiss, ...] = ()  # What else a learner's test must notice.

    @property
    def example(self) -> str:
        return self.program(**self.defaults)

    @property
    def rules(self) -> Rules:
        """The compiler that has this bug."""
        return Rules({self.seam: self.faulty})

    def __repr__(self) -> str:
        return f"Bug({self.name!r})"
