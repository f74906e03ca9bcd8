"""Stepping through blocks of ops, within limits. What each op does is in `interpreter/`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from irkit.dialects.func import FuncOp
from irkit.ir import Block, Diagnostic, ModuleOp, Operation, Type, Value, commas
from irkit.judge.elements import Format, format_of
from irkit.judge.errors import CannotRun, PastLimit
from irkit.judge.memory import Datum

T = TypeVar("T")
Op = TypeVar("Op", bound=Operation)
MAX_DEPTH = 100  # Calls and regions, inside one another.


class Limits(NamedTuple):
    """What one run may use."""

    steps: int = 500_000  # Ops. One on whole arrays counts as a few, however large they are.
    work: int = 1 << 30  # Elements read, computed or written.
    memory: int = 1 << 26  # Elements allocated.


LIMITS = Limits()


def defined_functions(module: ModuleOp) -> list[FuncOp]:
    return [op for op in module.body if isinstance(op, FuncOp) and op.body]


def entry_point(module: ModuleOp, name: str | None) -> FuncOp:
    """The function of that name. By default the last one with a body, since callees tend to come first."""
    functions = defined_functions(module)
    chosen = [function for function in functions if name in (None, function.sym_name, f"@{function.sym_name}")]
    if not chosen:
        others = f"; there is {commas(f'@{function.sym_name}' for function in functions)}" if functions else ""
        raise Diagnostic(f"there is no function {f'{name} ' if name else ''}with a body to run{others}")
    return chosen[-1]


def is_public(symbol: Operation) -> bool:
    return bool(symbol.attributes.get("sym_visibility", "public") == "public")


def blame(error: Diagnostic, op: Operation) -> None:
    """An error belongs to the innermost op that has a place in the text. The body of a named linalg op has none."""
    if error.location is None and (op.location or error.op_id is None):
        error.location, error.op_id = op.location, op.id


@contextmanager
def blaming(op: Operation) -> Iterator[None]:
    try:
        yield
    except Diagnostic as error:
        blame(error, op)
        raise


class Program:
    """A module that is run many times and not changed meanwhile, so what is worked out about an op can be kept."""

    def __init__(self, module: ModuleOp, format_of: Callable[[Type], Format] = format_of) -> None:
        self.module, self.symbols, self.format_of = module, module.symbols, format_of
        self._answers: dict[tuple[object, Operation], Any] = {}

    def once(self, question: Callable[["Program", Op], T], op: Op) -> T:
        """`question(self, op)`, asked only the first time."""
        try:
            answer: T = self._answers[question, op]
        except KeyError:
            answer = self._answers[question, op] = question(self, op)
        return answer


class Walker:
    """Holds what each value is, and counts what the run has used."""

    def __init__(self, program: Program, limits: Limits) -> None:
        self.program, self.limits = program, limits
        self.values: dict[Value, Datum] = {}
        self.steps = self.work = self.memory = self.depth = 0

    def step(self, op: Operation) -> None:
        """Give each result of the op its value."""
        raise NotImplementedError

    def run_block(self, block: Block, arguments: Sequence[Datum]) -> list[Datum]:
        """Run the ops of a block, and give the operands of the one that ends it."""
        if block.last is None or not block.last.is_terminator:
            ending = f"ends in '{block.last.name}'" if block.last else "is empty"
            raise CannotRun(f"irkit cannot run a block that {ending}", block.last.location if block.last else None)
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise PastLimit(f"the run is too long: irkit's limit is calls and regions {MAX_DEPTH} deep")
        self.count_steps(1)
        self.values.update(zip(block.arguments, arguments, strict=True))
        for op in block:
            if op is not block.last:
                self.step(op)
        self.depth -= 1
        return [self.values[operand] for operand in block.last.operands]

    def count_steps(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self.limits.steps:
            raise PastLimit(f"the run is too long: irkit's limit is {self.limits.steps:,} ops")

    def count_work(self, elements: int) -> None:
        self.work += elements
        if self.work > self.limits.work:
            raise PastLimit(f"the run is too large: irkit's limit is {self.limits.work:,} elements handled")

    def count_memory(self, elements: int) -> None:
        self.memory += elements
        if self.memory > self.limits.memory:
            raise PastLimit(f"the run is too large: irkit's limit is {self.limits.memory:,} elements allocated")

    def foresee(self, *, steps: int = 0, work: int = 0, memory: int = 0) -> None:
        """Refuse at once what is sure to pass a limit."""
        for count, amount in ((self.count_steps, steps), (self.count_work, work), (self.count_memory, memory)):
            count(amount)
            count(-amount)
