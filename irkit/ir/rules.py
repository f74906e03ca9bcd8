"""Seams: the places where one function can stand in for another."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


class Rules:
    """Which functions to swap for one run. A seam is named by the function that fills it by default.

    Code that calls `rules[f](...)` runs `f`, unless it was given `Rules({f: g})`. A bug is such a `g`, and so is
    a learner's fix.
    """

    def __init__(self, swaps: Mapping[Callable[..., Any], Callable[..., Any]] | None = None) -> None:
        self.swaps = dict(swaps or {})

    def __getitem__(self, default: Function) -> Function:
        return cast(Function, self.swaps.get(default, default))

    def __or__(self, other: "Rules") -> "Rules":
        return Rules(self.swaps | other.swaps)


DEFAULT_RULES = Rules()
