"""Small pieces of the sentences that irkit writes."""

import os
import shlex


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def printable(text: str) -> str:
    """With a `?` for each character that a terminal would obey, or could not show."""
    return "".join(char if char.isprintable() else "?" for char in text)


def shell_word(text: object) -> str:
    """A path or a name for a command that someone will paste into this system's shell."""
    return f'"{text}"' if os.name == "nt" else shlex.quote(str(text))
