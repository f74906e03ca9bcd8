"""Which input to try next: a plain one, then small random ones, then by turns an edge of the shapes or the elements."""

from collections import Counter, deque
from collections.abc import Hashable
from itertools import chain, cycle
from math import prod
from operator import itemgetter
from random import Random

from irkit.dialects.func import FuncOp
from irkit.ir import DYNAMIC, BaseMemRefType, ShapedType, Type, index, shape_of
from irkit.judge.conditions import Unknown
from irkit.judge.elements import format_of
from irkit.judge.inputs.fillings import (
    LAPS,
    Filling,
    bounded,
    counting,
    edge_values,
    edges,
    pairs,
    positive,
    scrambled,
    small,
    sprinkled,
)
from irkit.judge.inputs.guesses import Guess
from irkit.judge.inputs.input import Input
from irkit.judge.inputs.landmarks import Landmarks

FIRST_FILLINGS = (counting, scrambled, small, edges, positive, pairs, sprinkled, bounded)
LATER_FILLINGS = (pairs, scrambled, pairs, edges, pairs, bounded, pairs, sprinkled, pairs, small, pairs, edges)
SMALL_SIZE, SMALL_INDEX, SMALL_RANK = 5, 4, 3  # Of a random guess. A repair goes as far as the program demands.
MAX_SIZE, MAX_SHARED_EDGE = 2**16 + 1, 65
COUNTS = (0, 1, 2, 9, 33)  # No element or trip, one, a few and many.
FAR_INDICES = (-1, -7, 2**31, 2**32, 2**63 - 1, -(2**63))

Target = tuple[Unknown, int]


class Schedule:
    def __init__(self, function: FuncOp, landmarks: Landmarks, rng: Random) -> None:
        self.function, self.landmarks, self.rng = function, landmarks, rng
        self.attempts = 0
        self.types: dict[Hashable, Type] = {}
        self.fillings = chain(FIRST_FILLINGS, cycle(LATER_FILLINGS))
        self.turns = Counter[Filling]()
        self.unknowns: dict[Unknown, None] = {}
        self.reached: set[Target] = set()
        self.targets = deque[Target]()
        self.memrefs = sum(isinstance(type, BaseMemRefType) for type in function.type.inputs)
        two_tiles = [2 * number for number in landmarks.integers if 0 < number < MAX_SHARED_EDGE]
        beside = dict.fromkeys([*COUNTS[:3], *landmarks.beside_integers, *COUNTS, *two_tiles])
        self.edges = {
            "size": [number for number in beside if 0 <= number <= MAX_SIZE],
            "index": [number for number in dict.fromkeys([*beside, *FAR_INDICES]) if -(2**63) <= number < 2**63],
            "rank": list(range(SMALL_RANK + 2)),
        }

    def next(self) -> tuple[Input, Unknown | None]:
        """An input, and the unknown whose edge it is about, which repairs should leave alone."""
        attempt, self.attempts = self.attempts, self.attempts + 1
        if attempt == 0:
            guess = Guess(self.types, lambda unknown: self._plain(unknown, len(guess)))
            return Input(guess, self.landmarks, next(self.fillings)), None
        guess = Guess(self.types, self._random, gap=self.rng.randint(0, 2), column_major=attempt % 5 == 4)
        target = self._next_target() if attempt % 2 == 0 else None
        if target:
            self._aim(guess, *target, together=attempt % 6 == 0)
        filling = self.rng.choice((scrambled, positive)) if target else next(self.fillings)
        overlaps = self.memrefs > 1 and attempt % 3 == 2
        self.turns[filling] += 1
        input = Input(guess, self.landmarks, filling, turn=self.turns[filling] - 1, seed=attempt, overlaps=overlaps)
        return input, target[0] if target else None

    def _aim(self, guess: Guess, unknown: Unknown, edge: int, *, together: bool) -> None:
        """Some faults need several sizes or indices at an edge. If that is not defined, this one gets another turn."""
        guess[unknown] = edge
        if together and abs(edge) <= MAX_SHARED_EDGE:
            guess.update({other: edge for other in self.unknowns if other.kind == unknown.kind})
            self.targets.appendleft((unknown, edge))

    def _plain(self, unknown: Unknown, earlier: int) -> int:
        return min(2 + earlier % 2, self._largest_size(unknown)) if unknown.kind == "size" else 1

    def _largest_size(self, unknown: Unknown) -> int:
        """The number of elements is the product of all the sizes."""
        return SMALL_SIZE if len(shape_of(self.types[unknown.owner]) or ()) <= 5 else 2

    def _random(self, unknown: Unknown) -> int:
        if unknown.kind == "rank":
            return self.rng.randint(0, SMALL_RANK)
        may_stray = self.attempts > len(FIRST_FILLINGS) and self.rng.random() < 0.3
        if unknown.kind == "index":
            return self.rng.choice(self.edges["index"]) if may_stray else self.rng.randint(0, SMALL_INDEX)
        return self.rng.randint(0 if may_stray else 1, self._largest_size(unknown))

    def _next_target(self) -> Target | None:
        while self.targets and self.targets[0] in self.reached:
            self.targets.popleft()
        return self.targets.popleft() if self.targets else None

    def learn(self, input: Input, *, was_defined: bool) -> None:
        """Aim at the edges of each unknown that this input was the first to need."""
        if was_defined:
            self.reached.update(input.guess.items())
        new = [unknown for unknown in input.guess if unknown.kind in self.edges and unknown not in self.unknowns]
        self.unknowns |= dict.fromkeys(new)
        # The first round tries 0 on every unknown. Each other edge goes to one in each round, in case time runs out.
        rounds: list[list[tuple[int, Target]]] = [[] for _ in new]
        for number, unknown in enumerate(new):
            for place, edge in enumerate(self.edges[unknown.kind]):
                rounds[(number - place) % len(new) if edge else 0].append((place, (unknown, edge)))
        for round in rounds:
            self.targets.extend(target for _, target in sorted(round, key=itemgetter(0)))

    @property
    def has_covered_the_edges(self) -> bool:
        """Has each unknown been at each of its edges, and each argument held each edge of its element type?"""
        if self.targets or not self.turns[FIRST_FILLINGS[-1]]:
            return False
        types = [type for type in self.function.type.inputs if type != index]
        laps = LAPS if len(types) > 1 else 1
        return all(
            self.turns[pairs] * _typical_count(type) >= laps * len(edge_values(format_of(type), self.landmarks))
            for type in types
        )


def _typical_count(type: Type) -> int:
    shape = shape_of(type) if isinstance(type, ShapedType) else ()
    return 3 if shape is None else prod(3 if size is DYNAMIC else max(size, 1) for size in shape)
