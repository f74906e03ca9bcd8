"""Finding inputs on which a function is defined.

Guessing would seldom satisfy a chain of casts. So the function is run on traced numbers. When an op finds a condition
false, the guess is repaired until it meets all the conditions seen so far, and the function is run again.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import count
from random import Random
from typing import NamedTuple

from irkit.dialects.func import FuncOp
from irkit.ir import Diagnostic
from irkit.judge.conditions import Clause, Unknown
from irkit.judge.errors import CannotRun, NoMeaning, PastLimit, UndefinedBehaviour
from irkit.judge.inputs.guesses import Guess
from irkit.judge.inputs.input import Input, pass_as
from irkit.judge.inputs.landmarks import Landmarks
from irkit.judge.inputs.repair import is_met, solve
from irkit.judge.inputs.schedule import Schedule
from irkit.judge.interpreter.machine import Machine
from irkit.judge.memory import Datum, copies
from irkit.judge.walk import LIMITS, Limits, Program, blaming

MAX_EFFORT = 4_000_000  # For one module. The unit is about a microsecond, but counted, so every machine agrees.
FEWEST = 3  # Inputs that are worth twice the effort.
CAREFUL_REPAIRS = 8
HOPELESS = 100  # Attempts without a success.
EFFORT_OF_A_RUN, EFFORT_OF_A_STEP, ELEMENTS_PER_EFFORT = 100, 10, 200


class Run(NamedTuple):
    """A call that ended."""

    machine: Machine
    arguments: Sequence[Datum]  # As it left them.
    results: Sequence[Datum]


class Trial(NamedTuple):
    input: Input
    arguments: Sequence[Datum]  # Which no run touches.
    run: Run


def _uses_a_variable(trial: Trial) -> bool:
    return any(not view.buffer.is_constant for view in trial.run.machine.globals.values())


class Search:
    """The inputs for one function. They are the same each time."""

    def __init__(self, program: Program, function: FuncOp, landmarks: Landmarks, allowance: int = MAX_EFFORT) -> None:
        self.program, self.function, self.allowance = program, function, allowance
        self.rng = Random(0)
        self.schedule = Schedule(function, landmarks, self.rng)
        self.always_required: dict[Clause, None] = {}
        self.limits = LIMITS
        self.effort = 0
        self.too_large = 0  # Inputs that were given up at a limit.
        self.obstacle: Diagnostic | None = None  # Why the first input that failed did so.

    def trials(self, attempts: int) -> Iterator[Trial]:
        """The attempts that succeed. If none does, it raises the reason."""
        found = 0
        while self.schedule.attempts < (attempts if found else min(attempts, HOPELESS)):
            if self.effort > self.allowance * (2 if found < FEWEST else 1):
                break
            input, edge = self.schedule.next()
            trial = self._repair_and_run(input, edge)
            self.schedule.learn(input, was_defined=trial is not None)
            if trial:
                found += 1
                yield trial
            if not (self.function.type.inputs or input.supplied or (trial and _uses_a_variable(trial))):
                break  # Every run would be the same.
        if not found:
            assert self.obstacle
            kind = CannotRun if isinstance(self.obstacle, CannotRun) else NoMeaning
            cause = self.obstacle.message.removeprefix("undefined behaviour: ")
            raise kind(cause, self.obstacle.location or self.function.location, self.obstacle.op_id)

    def _repair_and_run(self, input: Input, edge: Unknown | None) -> Trial | None:
        clauses, end = dict(self.always_required), self.effort + self.allowance
        is_traced = self.schedule.attempts == 1  # That is slow, and a later guess mostly needs no more than is known.
        for repairs in count():
            if not self._repair(input.guess, clauses, edge, boldly=repairs > CAREFUL_REPAIRS):
                break
            machine = Machine(self.program, input, self.limits)
            try:
                if self.effort > end:
                    raise PastLimit("irkit gave up looking for an input that meets all of this function's conditions")
                return self.run(machine, input, traced=is_traced)
            except PastLimit as error:
                self._note(error)
                self.too_large += 1
                break
            except UndefinedBehaviour as error:
                self._note(error)
            finally:
                if is_traced:
                    clauses |= dict.fromkeys(machine.clauses)
                    self.always_required |= {clause: None for clause, always in machine.clauses.items() if always}
            if not input.guess or (is_traced and all(is_met(clause, input.guess) for clause in machine.clauses)):
                break  # No size or index is to blame.
            is_traced = True
        return None

    def _repair(self, guess: Guess, clauses: Collection[Clause], edge: Unknown | None, *, boldly: bool) -> bool:
        """A bold repair doubles each size that it raises. Reading a thousand elements would else take as many runs."""
        self.effort += EFFORT_OF_A_STEP * len(clauses)
        old = dict(guess)
        if boldly and solve(clauses, guess, self.rng, keep=edge):
            raised = [unknown for unknown in old if unknown.kind == "size" and guess[unknown] > old[unknown]]
            guess.update({unknown: 2 * guess[unknown] for unknown in raised})
        return solve(clauses, guess, self.rng, keep=edge)

    def _note(self, error: Diagnostic) -> None:
        """Keep the last complaint about the plain input: the earlier ones were repaired."""
        if self.schedule.attempts == 1 or self.obstacle is None:
            self.obstacle = error

    def run(self, machine: Machine, input: Input, *, traced: bool = False) -> Trial:
        input.supplied.clear()
        with blaming(self.function):
            arguments, types = input.arguments(self.function), self.function.type.inputs
        machine.is_tracing = traced and bool(input.guess)
        passed = copies(arguments) if traced else pass_as(arguments, types, types, self.program)
        return Trial(input, arguments, self.execute(machine, self.function, passed))

    def execute(self, machine: Machine, function: FuncOp, arguments: Sequence[Datum]) -> Run:
        """Run any function, and count the effort against this search."""
        try:
            return Run(machine, arguments, machine.execute(function, arguments))
        finally:
            self.effort += EFFORT_OF_A_RUN + EFFORT_OF_A_STEP * machine.steps + machine.work // ELEMENTS_PER_EFFORT

    def hold_to(self, *runs: Run) -> None:
        """Give up any later input that takes far more than the first runs did. An edge can be a billion trips."""
        if self.limits is not LIMITS:
            return
        steps, work = max(run.machine.steps for run in runs), max(run.machine.work for run in runs)
        self.limits = Limits(min(20_000 + 10 * steps, LIMITS.steps), min(2**22 + 10 * work, LIMITS.work))
