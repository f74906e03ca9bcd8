"""What a bug is: one function, swapped at a seam."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from irkit.ir import Rules


@dataclass(frozen=True)
class Bug:
    name: str  # As in `--bug=NAME`.
    seam: Callable[..., Any]  # The default function, which is the fixed one.
    faulty: Callable[..., Any]
    flags: list[str]  # The passes that show it.
    example: str  # The lesson's own program.

    @property
    def rules(self) -> Rules:
        """The compiler that has this bug."""
        return Rules({self.seam: self.faulty})
