"""Errors that point at a place in the source text."""

from __future__ import annotations

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

EXCERPT_WIDTH = 240


class Source:
    """A text that IR was read from. `first_line` is where it starts in its file."""

    def __init__(self, text: str, name: str = "<input>", first_line: int = 1) -> None:
        self.text, self.name, self.first_line = text, name, first_line

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines), initial=0))


class Location(NamedTuple):
    """A character in a source. Line and column are worked out only when somebody asks."""

    source: Source
    offset: int

    @property
    def _row(self) -> int:
        return bisect_right(self.source.line_starts, self.offset) - 1

    @property
    def line(self) -> int:
        return self.source.first_line + self._row

    @property
    def column(self) -> int:
        return self.offset - self.source.line_starts[self._row] + 1

    @property
    def excerpt(self) -> str:
        """The line, with a caret under the place."""
        start = max(0, self.column - EXCERPT_WIDTH // 2) if self.column > EXCERPT_WIDTH else 0
        line = self.source.lines[self._row][start : start + EXCERPT_WIDTH].rstrip().replace("\t", " ")
        shown = "".join(char if char.isprintable() else "?" for char in line)
        return f"{shown}\n{' ' * (self.column - 1 - start)}^"

    def __repr__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"


class Diagnostic(Exception):
    """Something is wrong with a program, or with what a pass did to it."""

    def __init__(self, message: str, location: Location | None = None, op_id: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.location = location
        self.op_id = op_id  # The op to blame, if there is one.
        self.others: list[Diagnostic] = []  # What the verifier found in later functions.

    def __str__(self) -> str:
        if self.location is None:
            return f"error: {self.message}"
        return f"{self.location}: error: {self.message}\n{self.location.excerpt}"

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback: the fault is in the program, not in Python."""
        return str(self).splitlines()


class ParseError(Diagnostic):
    """The text is not MLIR that irkit can read."""


class VerificationError(Diagnostic):
    """The IR breaks a rule of one of its ops."""
