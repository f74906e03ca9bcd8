"""The laws that a rewrite must keep, and the report of one that it broke."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any


class Law(Enum):
    FINISHES = 1, "It finishes"
    VERIFIES = 2, "Its output verifies"
    SAME = 3, "It computes the same"
    FORGETS_NOTHING = 4, "It forgets nothing"
    ALGEBRA = 5, "Its helpers obey their algebra"
    DOES_ITS_JOB = 6, "It still does its job"  # For exercises only: a rule that never fires keeps the other five.

    def __init__(self, number: int, title: str) -> None:
        self.number, self.title = number, title

    def __str__(self) -> str:
        return f"Law {self.number}: {self.title}"


@dataclass(frozen=True)
class Failure:
    law: Law | None
    message: str
    program: str | None = None
    flags: Sequence[str] = ()
    settings: dict[str, Any] | None = None  # The arguments of the bug's `program`, if it wrote this one.
    details: Sequence[tuple[str, str]] = ()  # Labelled texts, such as the input and both results.
    line: str | None = None  # The learner's own line, as in "line 4: x = y".

    @property
    def summary(self) -> str:
        """The law and the message. A law's title alone would read as a claim that it holds."""
        if self.law is None:
            return self.message
        return f'Law {self.law.number}, "{self.law.title.lower()}", is broken. {self.message}'

    def __str__(self) -> str:
        parts = [self.summary, self.line, self.program]
        parts += [f"{label}:\n{text}" for label, text in self.details]
        return "\n".join(part.rstrip() for part in parts if part)
