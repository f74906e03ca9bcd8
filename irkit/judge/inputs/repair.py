"""Changing a guess, one unknown at a time, until it meets a list of conditions."""

from collections.abc import Collection
from contextlib import suppress
from operator import add, mul, sub
from random import Random

from irkit.judge.conditions import Calculation, Clause, Condition, Formula, Unknown, evaluate, unknowns_in
from irkit.judge.memory import MAX_RANK

Choices = dict[Unknown, int]
PATIENCE = 24  # Sweeps over the conditions.
NEARBY = 130  # How far to look for a number that divides evenly, or the like.


def is_met(clause: Clause, choices: Choices) -> bool:
    return any(condition.holds(choices) for condition in clause)


def solve(clauses: Collection[Clause], choices: Choices, rng: Random, keep: Unknown | None = None) -> bool:
    """Change `choices` until every clause holds, and say whether that worked.

    The early sweeps leave `keep` alone if they can, and use no edge case, such as making an array empty.
    """
    for sweep in range(PATIENCE):
        is_early, all_held = sweep < PATIENCE // 2, True
        for clause in clauses:
            if not is_met(clause, choices):
                all_held = False
                _repair(clause[0] if is_early else rng.choice(clause), choices, rng, keep if is_early else None)
        if all_held:
            return True
    return False


def _repair(condition: Condition, choices: Choices, rng: Random, keep: Unknown | None) -> None:
    """Move one unknown to the nearest place where the condition holds. If none can go there, move one anyway."""
    unknowns = list(dict.fromkeys(unknowns_in(condition.gap)))
    rng.shuffle(unknowns)
    if len(unknowns) > 1 and keep in unknowns:
        unknowns.remove(keep)
    for places, stays_plain in ((_root, True), (_nearby, True), (_root, False)):
        for unknown in unknowns:
            old = choices.get(unknown)
            for place in places(condition, choices, unknown):
                choices[unknown] = place
                if place in _allowed(unknown, plain=stays_plain) and condition.holds(choices):
                    return
            if old is not None:
                choices[unknown] = old
            else:  # It goes on following from the others, as a stride does from the sizes.
                choices.pop(unknown, None)
    if unknowns:
        choices[unknowns[0]] = rng.randint(1, 2)


def _root(condition: Condition, choices: Choices, unknown: Unknown) -> list[int]:
    """Where the gap closes, if it changes at a steady rate."""
    old = choices[unknown]
    with suppress(ZeroDivisionError):
        choices[unknown] = old
        gap = evaluate(condition.gap, choices)
        choices[unknown] = old + 1
        slope = evaluate(condition.gap, choices) - gap
        return [old - gap // slope if slope > 0 else old + gap // -slope]
    return []


def _nearby(condition: Condition, choices: Choices, unknown: Unknown) -> list[int]:
    """The numbers above, and then those below, for a gap that jumps about."""
    old = choices[unknown]
    return [*range(old + 1, old + NEARBY), *range(old - 1, old - NEARBY, -1)] if _jumps(condition.gap) else []


def _jumps(formula: Formula) -> bool:
    """As a division does."""
    if not isinstance(formula, Calculation):
        return False
    return formula.apply not in (add, sub, mul) or _jumps(formula.left) or _jumps(formula.right)


def _allowed(unknown: Unknown, *, plain: bool) -> range:
    """An empty array or a negative number meets many conditions, but is a last resort."""
    if unknown.kind == "rank":
        return range(MAX_RANK + 1)
    if unknown.kind == "size":
        return range(1 if plain else 0, 2**63)
    return range(0 if plain else -(2**63), 2**63)
