"""Finding sizes, strides, offsets and indices on which a function is defined.

Guessing would seldom satisfy a chain of casts. So the function is walked with an unknown for each `?`, which collects
the conditions that its ops set, and a random guess is then repaired until it meets them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any, NamedTuple

from irkit.dialects.func import CallOp, FuncOp
from irkit.ir import DYNAMIC, BaseMemRefType, MemRefType, ModuleOp, Operation, ShapedType, Type, index, limits, shape_of
from irkit.judge.geometry import CannotRun, Fact, Geometry, Number, Surveyor, UndefinedBehaviour, lay_out
from irkit.judge.inputs.unknowns import Clause, Polynomial, evaluate, solve
from irkit.judge.walk import Walker

MAX_SIZE, MAX_INDEX, MAX_RANK = 5, 4, 3  # Of a guess. A repair goes as far as the program demands.
PATIENCE = 24


class Candidate(NamedTuple):
    arguments: list[Fact]
    replies: list[Fact]  # What the functions with no body return, in order.


class _WrongRank(Exception):
    """The unranked input of this number should have had another rank. `Conditions.ranks` now says which."""


class Conditions(Surveyor, Walker):
    """One walk of a function on unknowns."""

    def __init__(self, module: ModuleOp, function: FuncOp, ranks: defaultdict[int, int], rng: Random) -> None:
        Walker.__init__(self, module)
        self.ranks, self.rng = ranks, rng
        self.guessed = False  # Did this walk choose a rank or a dimension that another could choose differently?
        self.clauses: dict[Clause, None] = {}
        self.ranges: list[tuple[int, int]] = []  # For the guess at each unknown.
        self.inputs: list[tuple[Fact, Type]] = []  # The arguments, then the results of functions with no body.
        self.call(function, self._new_inputs(function.type.inputs))

    def _new_inputs(self, types: Sequence[Type]) -> list[Fact]:
        facts = [self._unknown_input(type, self.ranks[n]) for n, type in enumerate(types, len(self.inputs))]
        self.inputs += zip(facts, types, strict=True)
        return facts

    def _unknown(self, low: int, high: int) -> Polynomial:
        self.ranges.append((low, high))
        return Polynomial({(len(self.ranges) - 1,): 1})

    def _unknown_input(self, type: Type, rank: int) -> Fact:
        if not isinstance(type, ShapedType):
            return self._unknown(0, MAX_INDEX) if type == index else None
        shape = shape_of(type)
        self.guessed |= shape is None
        shape = (DYNAMIC,) * rank if shape is None else shape
        largest = MAX_SIZE if len(shape) <= 5 else 2  # The number of elements is the product of them all.
        sizes = tuple(self._unknown(1, largest) if size is DYNAMIC else size for size in shape)
        if not isinstance(type, BaseMemRefType) or (isinstance(type, MemRefType) and type.layout is None):
            return Geometry.dense(sizes)
        claims = (type.offset, *type.strides) if isinstance(type, MemRefType) else (DYNAMIC,) * (rank + 1)
        offset, *strides = (self._unknown(1, 1) if claim is DYNAMIC else claim for claim in claims)
        return Geometry(sizes, tuple(strides), offset)

    def require(self, *options: Any, otherwise: str) -> None:
        if not any(option is True for option in options):
            clause = tuple(option for option in options if option is not False)
            super().require(clause, otherwise="it fails here whatever the input")
            self.clauses[clause] = None

    def _choose_rank(self, array: Geometry, rank: int) -> None:
        for number, (fact, type) in enumerate(self.inputs if len(array.sizes) != rank else ()):
            if fact is array and shape_of(type) is None:
                self.ranks[number] = rank
                raise _WrongRank(number)

    def require_rank(self, array: Geometry, rank: int) -> None:
        self._choose_rank(array, rank)
        super().require_rank(array, rank)

    def _require_same_sizes(self, source: Geometry, target: Geometry) -> None:
        for array, other in self.rng.sample([(source, target), (target, source)], 2):  # Either may be the unranked one.
            self._choose_rank(array, len(other.sizes))
        super()._require_same_sizes(source, target)

    def size(self, array: Geometry, dim: Number) -> Number:
        self.guessed |= not isinstance(dim, int)
        chosen = dim if isinstance(dim, int) else self.rng.randrange(len(array.sizes) or 1)
        if len(array.sizes) <= chosen < limits.MAX_RANK:
            self.require_rank(array, chosen + 1)
        self.require(dim == chosen, otherwise="")
        return super().size(array, chosen)

    def step(self, op: Operation, operands: list[Any]) -> Any:
        fact = self.survey(op, operands)
        # An index that is read from an array is not ours to choose. The real run will show whether it fits.
        return self._unknown(0, 1) if fact is None and op.results and op.result.type == index else fact

    def call_outside(self, op: CallOp, callee: FuncOp, operands: list[Any]) -> list[Any]:
        return self._new_inputs(callee.type.results)

    def choose(self, plain: bool) -> list[Fact] | None:
        """Arguments that meet the conditions. `plain` ones start from small sizes, with no gaps."""
        rng, clauses = self.rng, list(self.clauses)
        guess = [
            (min(2 + n % 2, high) if low else 1) if plain else rng.randint(low, high)
            for n, (low, high) in enumerate(self.ranges)
        ]
        if (choices := solve(clauses, guess, rng, PATIENCE)) is None:
            return None
        # Only now are the sizes known, and with them the strides at which no two elements collide.
        guess = list(choices)
        for argument, type in self.inputs:
            if isinstance(type, BaseMemRefType) and getattr(type, "layout", True) is not None:
                sizes = [evaluate(size, choices) for size in argument.sizes]
                roomy = lay_out(sizes, type, 0 if plain else rng.randint(0, 2))
                for number, value in zip(
                    (argument.offset, *argument.strides), (roomy.offset, *roomy.strides), strict=True
                ):
                    if isinstance(number, Polynomial):
                        guess[min(number.terms)[0]] = value
        choices = solve(clauses, guess, rng, PATIENCE) or choices
        return [_settle(fact, choices) for fact, _ in self.inputs]


def _settle(fact: Fact, choices: list[int]) -> Fact:
    if not isinstance(fact, Geometry):
        return None if fact is None else evaluate(fact, choices)
    sizes, strides = (tuple(evaluate(number, choices) for number in part) for part in (fact.sizes, fact.strides))
    return Geometry(sizes, strides, evaluate(fact.offset, choices))


def _collect_conditions(module: ModuleOp, function: FuncOp, plain: bool, rng: Random) -> Conditions | None:
    ranks = defaultdict[int, int](lambda: 1 if plain else rng.randint(0, MAX_RANK))
    changes = Counter[int]()
    while max(changes.values(), default=0) < 4:  # An input whose rank keeps changing is wanted at two ranks.
        try:
            return Conditions(module, function, ranks, rng)
        except _WrongRank as wrong:
            changes.update(wrong.args)
        except UndefinedBehaviour:
            break
        except OverflowError:
            raise CannotRun(f"the strides in @{function.sym_name} depend on too many unknowns") from None
    return None


def candidates(module: ModuleOp, function: FuncOp, attempts: int) -> Iterator[Candidate]:
    """One input for each attempt that succeeds. They are the same on every call."""
    rng, conditions, count = Random(0), None, len(function.type.inputs)
    for attempt in range(attempts):
        if conditions is None or conditions.guessed:
            conditions = _collect_conditions(module, function, attempt == 0, rng)
        if conditions and (facts := conditions.choose(attempt == 0)) is not None:
            yield Candidate(facts[:count], facts[count:])
