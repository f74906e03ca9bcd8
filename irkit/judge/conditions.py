"""Numbers that remember how they follow from the input, and the conditions that ops set on them.

An op says what it needs, as in `equal(columns, rows)`. On plain ints that is True or False. The search for inputs
passes `Traced` ints, and so learns what to change when a condition fails.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

MAX_FORMULA = 100  # Operations in one formula. A number that needs more forgets where it came from.
Arithmetic = Callable[[int, int], int]


class Unknown(NamedTuple):
    """A number that the search may choose, such as size 1 of argument 0."""

    kind: Literal["index", "rank", "size", "stride", "offset"]
    owner: Hashable
    dim: int = 0


class Calculation(NamedTuple):
    apply: Arithmetic
    left: Formula
    right: Formula


Formula = int | Unknown | Calculation


def evaluate(formula: Formula, choices: Mapping[Unknown, int]) -> int:
    if isinstance(formula, Calculation):
        return formula.apply(evaluate(formula.left, choices), evaluate(formula.right, choices))
    return choices[formula] if isinstance(formula, Unknown) else formula


def unknowns_in(formula: Formula) -> Iterator[Unknown]:
    if isinstance(formula, Calculation):
        yield from unknowns_in(formula.left)
        yield from unknowns_in(formula.right)
    elif isinstance(formula, Unknown):
        yield formula


def _operators(apply: Arithmetic, neutral: int | None = None) -> tuple[Any, Any]:
    """The methods for `traced - other` and `other - traced`, or the like."""

    def forward(self: Traced, other: object) -> Any:
        if not isinstance(other, int):
            return NotImplemented
        return self if type(other) is int and other == neutral else combine(apply, self, other)

    def backward(self: Traced, other: object) -> Any:
        return combine(apply, other, self) if isinstance(other, int) else NotImplemented

    return forward, backward


class Traced(int):
    """An int like any other, which also has a formula."""

    formula: Formula
    length: int

    def __new__(cls, value: int, formula: Formula, length: int = 0) -> Traced:
        number = super().__new__(cls, value)
        number.formula, number.length = formula, length
        return number

    __add__ = __radd__ = _operators(operator.add, neutral=0)[0]
    __mul__ = __rmul__ = _operators(operator.mul, neutral=1)[0]
    __sub__, __rsub__ = _operators(operator.sub, neutral=0)
    __floordiv__, __rfloordiv__ = _operators(operator.floordiv, neutral=1)
    __mod__, __rmod__ = _operators(operator.mod)

    def __neg__(self) -> int:
        return combine(operator.mul, self, -1)


def formula_of(number: int) -> Formula:
    return number.formula if isinstance(number, Traced) else number


def combine(apply: Arithmetic, left: int, right: int) -> int:
    """`apply(left, right)`, traced if either is."""
    value, lengths = apply(int(left), int(right)), [n.length + 1 for n in (left, right) if isinstance(n, Traced)]
    if not lengths or sum(lengths) > MAX_FORMULA:
        return value
    return Traced(value, Calculation(apply, formula_of(left), formula_of(right)), sum(lengths))


@dataclass(frozen=True)
class Condition:
    """`gap` is 0, or if not `exact`, at least 0."""

    gap: Formula
    exact: bool

    def holds(self, choices: Mapping[Unknown, int]) -> bool:
        try:
            gap = evaluate(self.gap, choices)
        except ZeroDivisionError:
            return False
        return gap == 0 if self.exact else gap >= 0


class Answer(NamedTuple):
    """Whether a condition holds in this run, and the condition itself if another input could change that."""

    holds: bool
    condition: Condition | None = None


Clause = tuple[Condition, ...]  # At least one must hold. The first is the usual way, and the rest are edge cases.
YES, NO = Answer(True), Answer(False)


def _on_formulas(a: int, b: int, holds: bool, *, exact: bool) -> Answer:
    if formula_of(a) == formula_of(b):
        return Answer(holds)
    return Answer(holds, Condition(Calculation(operator.sub, formula_of(a), formula_of(b)), exact))


def equal(a: int, b: int) -> Answer:
    if type(a) is type(b) is int:
        return YES if a == b else NO
    return _on_formulas(a, b, a == b, exact=True)


def at_least(a: int, b: int) -> Answer:
    if type(a) is type(b) is int:
        return YES if a >= b else NO
    return _on_formulas(a, b, a >= b, exact=False)


def below(a: int, b: int) -> Answer:
    return at_least(b - 1, a)


def any_holds(*options: Answer) -> bool:
    return any(option.holds for option in options)
