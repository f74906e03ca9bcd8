"""The machine that runs a function, and the table in which it looks up what each op does."""

from collections.abc import Callable, Iterable, Sequence
from math import prod
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from irkit.dialects.func import CallOp, FuncOp
from irkit.ir import Operation, RankedType, Type, Value
from irkit.judge.conditions import YES, Answer, Clause, any_holds, equal
from irkit.judge.errors import CannotRun, UndefinedBehaviour
from irkit.judge.geometry import Geometry, false_claim
from irkit.judge.memory import Buffer, Contents, Datum, View, contents_of, require_within_limits
from irkit.judge.walk import LIMITS, Limits, Program, Walker, blame, blaming

Meaning = Callable[["Machine", Any], Datum | list[Datum] | None]  # One result, several, or none.
M = TypeVar("M", bound=Meaning)
MEANINGS: dict[type[Operation], Meaning] = {}
LANEWISE: set[Meaning] = set()


def runs(*kinds: type[Operation], lanewise: bool = False) -> Callable[[M], M]:
    """Make a function the meaning of these ops. A `lanewise` one also takes whole arrays in place of scalars."""

    def register(meaning: M) -> M:
        MEANINGS.update(dict.fromkeys(kinds, meaning))
        if lanewise:
            LANEWISE.add(meaning)
        return meaning

    return register


def find_meaning(op: Operation) -> Meaning | None:
    """Its own, or that of its family."""
    return MEANINGS.get(type(op)) or next(iter(op.lookup(MEANINGS)), None)


class Outside(Protocol):
    """What lies outside the module: the functions that have no body, and whoever wrote a global before the run."""

    def supply(self, key: tuple[object, ...], type: Type, program: Program) -> Datum:
        """A fresh value of that type. The same key gives the same elements."""

    @property
    def is_plain(self) -> bool:
        """Do globals still hold their initial values?"""


def first_from_outside(number: int) -> int:
    """Where the elements of the nth value from outside start to count. Each differs, and from the small arguments."""
    return 50 + 7 * number


class OutsideCall(NamedTuple):
    """A call to a function with no body, and what that function saw."""

    op: CallOp
    arguments: list[Contents]


Watcher = Callable[["Machine", Any, Sequence[Contents], Contents], Contents]


class Machine(Walker):
    """One run."""

    def __init__(
        self, program: Program, outside: Outside | None = None, limits: Limits = LIMITS, watcher: Watcher | None = None
    ) -> None:
        super().__init__(program, limits)
        self.outside = outside
        self.outside_calls: list[OutsideCall] = []
        self.globals: dict[str, View] = {}
        self.stack: list[Buffer] = []  # What `memref.alloca` gave to the calls that have not yet returned.
        self.lanes: tuple[int, ...] = ()  # The trips of the loops that are running at once, innermost first.
        self.loop_indices: Sequence[Any] = ()  # For `linalg.index`.
        self.accumulators: frozenset[Value] = frozenset()  # The running results of the reduction that is under way.
        self.watcher = watcher  # Sees, and may change, each float that a scalar op gives.
        self.is_tracing = False  # Is any number `Traced`?
        self.clauses: dict[Clause, bool] = {}  # What the ops required, and whether every run will.
        self.has_branched = False  # From now on, another input may meet other ops.

    def execute(self, function: FuncOp, arguments: Sequence[Datum]) -> list[Datum]:
        with blaming(function):
            for argument, type in zip(arguments, function.type.inputs, strict=True):
                if isinstance(argument, View):
                    self.require_type(argument, type)
                    self.count_work(argument.buffer.size)
            with np.errstate(all="ignore"):  # Integers wrap and floats overflow, as in compiled code.
                results = self.call(function, arguments)
            for result in results:
                if isinstance(result, View):
                    require_within_limits(result.sizes)
                    self.count_memory(result.count)
            return results

    def call(self, function: FuncOp, arguments: Sequence[Datum]) -> list[Datum]:
        assert function.body
        if len(function.regions[0].blocks) > 1:
            raise CannotRun(f"irkit cannot run @{function.sym_name}, which has several blocks")
        callers, depth, self.values = self.values, len(self.stack), {}
        results = self.run_block(function.body, arguments)
        self.values = callers
        while len(self.stack) > depth:
            self.stack.pop().free()
        return results

    def step(self, op: Operation) -> None:
        try:
            self.count_steps(1)
            if (meaning := find_meaning(op)) is None:
                raise CannotRun(f"irkit cannot run '{op.name}'")
            outcome = meaning(self, op)
        except (UndefinedBehaviour, CannotRun) as error:
            blame(error, op)
            raise
        if isinstance(outcome, list):
            self.values.update(zip(op.results, outcome, strict=True))
        elif outcome is not None:
            self.values[op.result] = outcome

    # Operands.

    def view(self, value: Value) -> View:
        if not isinstance(datum := self.values[value], View):
            raise CannotRun(f"irkit cannot use a value of type {value.type} as an array")
        return datum

    def contents(self, value: Value) -> Contents:
        datum = self.values[value]
        return self.read(datum) if isinstance(datum, View) else contents_of(datum)

    def number(self, value: Value) -> int:
        """A scalar that decides where or whether something happens, and so has to be defined."""
        datum = self.values[value]
        if isinstance(datum, int):
            return datum
        return int(self.defined_values(datum))

    def numbers(self, values: Iterable[Value | int]) -> tuple[int, ...]:
        return tuple([value if isinstance(value, int) else self.number(value) for value in values])

    def defined_values(self, datum: Datum) -> Any:
        values, defined = contents_of(datum)
        if not defined.all():
            raise undefined("an index, a size or a condition is an undefined value")
        return values

    # What an op requires.

    def holds(self, *options: Answer) -> bool:
        """Does at least one option hold? The search for inputs hears of the question."""
        if YES in options:
            return True
        if clause := tuple(option.condition for option in options if option.condition):
            self.clauses.setdefault(clause, not self.has_branched)
        return any_holds(*options)

    def require_rank(self, view: View, rank: int) -> None:
        if not self.holds(equal(view.rank, rank)):
            raise undefined(f"the rank is {view.rank} at run time, not {rank}")

    def require_type(self, view: View, type: Type) -> View:
        if isinstance(type, RankedType):
            self.require_rank(view, type.rank)
        if claim := false_claim(type, view.geometry, self.holds):
            raise undefined(claim)
        return view

    # Memory.

    def allocate(self, geometry: Geometry, type: Type) -> View:
        view = View.allocate(geometry, self.program.format_of(type).dtype)
        self.count_memory(view.buffer.size)
        return view

    def new_tensor(self, sizes: Sequence[int], type: Type, contents: Contents) -> View:
        view = View.dense(sizes, self.program.format_of(type).dtype, contents)
        self.count_memory(view.count)
        return view

    def touch(self, view: View, elements: int, *, writing: bool = False) -> None:
        if view.buffer.is_freed:
            raise undefined("the buffer has been freed")
        if writing and view.buffer.is_constant:
            raise undefined("the buffer is that of a constant")
        if view.buffer.handed_over:
            self.count_memory(view.buffer.size)
        self.count_work(elements)

    def read(self, view: View) -> Contents:
        self.touch(view, view.count)
        return view.read()

    def write(self, view: View, contents: Contents) -> View:
        self.touch(view, view.count, writing=True)
        return view.write(contents)

    def changed(self, tensor: View, type: Type, place: Geometry, contents: Contents) -> View:
        """A dense copy of a tensor, with other contents at one place."""
        dense, buffer = Geometry.dense(tensor.sizes), tensor.buffer
        if tensor.geometry == dense and tensor.count == buffer.size and not buffer.is_lent:
            self.touch(tensor, 0)
            self.count_memory(prod(map(int, place.sizes)))
            copy = View(buffer.hand_over(place), dense)
        else:
            copy = self.new_tensor(tensor.sizes, type, self.read(tensor))
        self.write(copy.seen_as(place), contents)
        return copy


def undefined(cause: str) -> UndefinedBehaviour:
    return UndefinedBehaviour(f"undefined behaviour: {cause}")
