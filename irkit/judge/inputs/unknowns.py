"""Arithmetic on numbers that are not chosen yet, and a search for choices that meet a list of conditions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import prod
from random import Random
from typing import NamedTuple

MAX_TERMS = 200
Terms = dict[tuple[int, ...], int]  # A product of unknowns, by their numbers, and its coefficient.


class Polynomial:
    """A sum of products of unknowns. Arithmetic gives a plain int whenever the unknowns cancel."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms

    def __add__(self, other: Polynomial | int) -> Polynomial | int:
        return _collect([*self.terms.items(), *_terms(other).items()])

    def __mul__(self, other: Polynomial | int) -> Polynomial | int:
        return _collect((tuple(sorted(a + b)), x * y) for a, x in self.terms.items() for b, y in _terms(other).items())

    def __sub__(self, other: Polynomial | int) -> Polynomial | int:
        return self + other * -1

    def __eq__(self, other: Polynomial | int) -> Condition | bool:  # type: ignore[override]
        return gap == 0 if isinstance(gap := self - other, int) else Condition(tuple(gap.terms.items()), True)

    def __ge__(self, other: Polynomial | int) -> Condition | bool:
        return gap >= 0 if isinstance(gap := self - other, int) else Condition(tuple(gap.terms.items()), False)

    def __gt__(self, other: Polynomial | int) -> Condition | bool:
        return self >= other + 1

    def __lt__(self, other: Polynomial | int) -> Condition | bool:
        return self * -1 > other * -1

    __radd__, __rmul__ = __add__, __mul__


def _terms(number: Polynomial | int) -> Terms:
    return number.terms if isinstance(number, Polynomial) else {(): number}


def _collect(products: Iterable[tuple[tuple[int, ...], int]]) -> Polynomial | int:
    terms: Terms = {}
    for unknowns, coefficient in products:
        terms[unknowns] = terms.get(unknowns, 0) + coefficient
    terms = {unknowns: coefficient for unknowns, coefficient in terms.items() if coefficient}
    if len(terms) > MAX_TERMS or any(len(unknowns) > MAX_TERMS for unknowns in terms):
        raise OverflowError
    return Polynomial(terms) if any(terms) else terms.get((), 0)


def _sum(terms: Iterable[tuple[tuple[int, ...], int]], choices: Sequence[int]) -> int:
    return sum(prod([choices[unknown] for unknown in unknowns], start=coefficient) for unknowns, coefficient in terms)


def evaluate(number: Polynomial | int, choices: Sequence[int]) -> int:
    return _sum(_terms(number).items(), choices)


class Condition(NamedTuple):
    """The sum of `terms` is 0, or if not `exact`, at least 0."""

    terms: tuple[tuple[tuple[int, ...], int], ...]
    exact: bool

    def holds(self, choices: Sequence[int]) -> bool:
        gap = _sum(self.terms, choices)
        return gap == 0 if self.exact else gap >= 0

    def repair(self, choices: list[int], rng: Random) -> None:
        """Move one unknown to where the condition holds, if some number that is not negative does that."""
        unknown = rng.choice([unknown for unknowns, _ in self.terms for unknown in unknowns])
        old, gap = choices[unknown], _sum(self.terms, choices)
        choices[unknown] += 1
        slope = _sum(self.terms, choices) - gap
        root = old - (gap // slope if slope > 0 else -(gap // -slope)) if slope else -1
        choices[unknown] = root if 0 <= root < 2**63 else rng.randint(min(old, 1), 2)


Clause = tuple[Condition, ...]  # At least one must hold. The first is the usual way, and the rest are edge cases.


def solve(clauses: Sequence[Clause], start: Sequence[int], rng: Random, patience: int) -> list[int] | None:
    """Choices near `start` that meet every clause, found by repairing one broken clause after another."""
    choices = list(start)
    for sweep in range(patience):
        broken = False
        for clause in clauses:
            if not any(condition.holds(choices) for condition in clause):
                broken = True
                (rng.choice(clause) if sweep > patience // 2 else clause[0]).repair(choices, rng)
        if not broken:
            return choices
    return None
