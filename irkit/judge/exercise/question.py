"""A question to answer before running anything. Each wrong option is something that people really believe."""

from typing import NamedTuple


class Option(NamedTuple):
    text: str
    reply: str
    is_right: bool = False


class Question(NamedTuple):
    text: str
    options: tuple[Option, ...]
    program: str = ""

    def __repr__(self) -> str:
        return f"Question({self.text!r})"
