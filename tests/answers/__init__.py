"""Answers to the exercises. Each file here lists its own in `ANSWERS`, and needs no other registration."""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from pkgutil import iter_modules

from irkit.judge.exercise import Exercise


@dataclass(kw_only=True)
class Answers:
    exercise: Exercise
    hinted: Callable  # What the hints lead to, with their code word for word.
    right: list[Callable]  # At least two that differ from the solution.
    wrong: dict[Callable, str]  # Each with some words of the verdict that refuses it.
    equivalent: dict[str, list[str]] = field(default_factory=dict)  # A reason, and the mutants that it excuses.
    mutated: Callable | None = None  # Mutated in place of a solution that only calls a helper.


def every():
    modules = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
    return {answers.exercise.name: answers for module in modules for answers in module.ANSWERS}
