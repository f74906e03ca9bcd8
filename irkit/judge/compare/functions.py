"""Law 3 for one function: running both versions on input after input."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

from irkit.dialects.func import FuncOp
from irkit.ir import ModuleOp
from irkit.judge.compare.differences import (
    Observation,
    aliasing_difference,
    describe_input,
    make_same_calls,
    observe,
)
from irkit.judge.compare.report import Report
from irkit.judge.compare.rounding import Difference, Rounding
from irkit.judge.errors import PastLimit, UndefinedBehaviour
from irkit.judge.inputs.fillings import counting, small
from irkit.judge.inputs.input import pass_as
from irkit.judge.inputs.landmarks import find_landmarks
from irkit.judge.inputs.search import Run, Search, Trial
from irkit.judge.interpreter.machine import Machine, Watcher
from irkit.judge.laws import Failure, Law
from irkit.judge.memory import Datum, contents_of, copies, show
from irkit.judge.walk import Program, blaming

MIN_ATTEMPTS = 30  # Before saying that no input was found.
QUICK_EFFORT = 15_000  # Once the edges are covered, inputs are tried only while they are this cheap in all.
TINY = 500


def _is_tiny(trial: Trial) -> bool:
    """If the rewritten program meets a limit on such an input, the input is not to blame: it may never end."""
    machine = trial.run.machine
    return max(machine.steps + machine.work, *map(abs, trial.input.guess.values()), 0) < TINY


class Comparison:
    """Of two modules. It fills in the report as it goes."""

    def __init__(self, before: ModuleOp, after: ModuleOp, report: Report) -> None:
        self.before, self.after, self.report = Program(before), Program(after), report
        self.landmarks = find_landmarks(before, after)

    @cached_property
    def rounding(self) -> Rounding:
        return Rounding(self.before, self.after)

    def run(self, old: FuncOp, new: FuncOp, budget: int, allowance: int) -> Failure | None:
        search = Search(self.before, old, self.landmarks, allowance)
        pair, tried = _Pair(self, search, new), 0
        for trial in search.trials(max(2 * budget, MIN_ATTEMPTS)):
            try:
                failure = pair.find_difference(trial)
            except PastLimit:
                if not tried or _is_tiny(trial):
                    raise
                search.too_large += 1
                continue
            self.report.record(trial)
            if failure:
                return pair.plainer_difference(trial) or failure
            tried += 1
            if tried >= budget or (search.effort > QUICK_EFFORT and search.schedule.has_covered_the_edges):
                break
        self.report.too_large += search.too_large
        return None

    def run_on(self, old: FuncOp, new: FuncOp, arguments: Sequence[Datum]) -> Failure | None:
        search = Search(self.before, old, self.landmarks)
        outside, _ = search.schedule.next()
        before = search.execute(Machine(self.before, outside), old, copies(arguments))
        return _Pair(self, search, new).find_difference(Trial(outside, arguments, before))


class _Pair:
    """Two versions of a function."""

    def __init__(self, comparison: Comparison, search: Search, new: FuncOp) -> None:
        self.comparison, self.report, self.search = comparison, comparison.report, search
        self.old, self.new = search.function, new

    def _arguments(self, trial: Trial, function: FuncOp, program: Program) -> list[Datum]:
        with blaming(function):
            return pass_as(trial.arguments, self.old.type.inputs, function.type.inputs, program, trial.input.guess.gap)

    def _run(self, trial: Trial, function: FuncOp, program: Program, watcher: Watcher | None = None) -> Run:
        machine = Machine(program, trial.input, self.search.limits, watcher)
        return self.search.execute(machine, function, self._arguments(trial, function, program))

    def find_difference(self, trial: Trial) -> Failure | None:
        name, before = f"@{self.old.sym_name}", trial.run
        try:
            after = self._run(trial, self.new, self.comparison.after)
        except UndefinedBehaviour as error:
            op = self.comparison.after.module.find(error.op_id) or self.new
            culprit = "passing it is" if op is self.new else f"its {op.name} has"
            message = f"{name} was defined on this input, but now {culprit} {error.message}."
            results = "\n".join(show(contents_of(result).export()) for result in before.results) or "(no results)"
            return self._failure(trial, message, (results, "undefined behaviour"), undefined=error)
        self.search.hold_to(before, after)
        if not make_same_calls(before, after):
            return self._failure(trial, f"{name} no longer makes the same calls to functions that have no body.")
        observations = list(observe(self.old, trial.arguments, before, after))
        self.report.saw_defined = self.report.saw_defined or any(seen.before.defined.any() for seen in observations)
        if any(seen.differs for seen in observations):
            if difference := self.comparison.rounding.first_forbidden(observations, partial(self._rerun, trial)):
                return self._wrong_elements(trial, difference)
            self.report.rounding = True
        return self._failure(trial, moved) if (moved := aliasing_difference(self.old, before, after)) else None

    def _rerun(self, trial: Trial, before: Program, after: Program, watcher: Watcher) -> list[Observation] | None:
        try:
            runs = self._run(trial, self.old, before, watcher), self._run(trial, self.new, after)
        except UndefinedBehaviour:
            return None
        arguments = self._arguments(trial, self.old, before)
        return list(observe(self.old, arguments, *runs)) if make_same_calls(*runs) else None

    def plainer_difference(self, trial: Trial) -> Failure | None:
        """The same shapes may also fail with elements that are easier to read."""
        for filling in (counting, small):
            if trial.input.filling is filling:
                break
            input = replace(trial.input, filling=filling)
            try:
                failure = self.find_difference(
                    self.search.run(Machine(self.search.program, input, self.search.limits), input)
                )
            except (UndefinedBehaviour, PastLimit):
                continue
            if failure:
                return failure
        return None

    def _wrong_elements(self, trial: Trial, difference: Difference) -> Failure:
        seen = difference.observation
        message = f"{seen.what} of @{self.old.sym_name} {seen.describe(difference.changed)}."
        if difference.is_rounding:
            message += " That is a difference in rounding alone, but no fastmath flag or op allows it."
        return self._failure(trial, message, (show(seen.before.export()), show(seen.after.export())))

    def _failure(
        self, trial: Trial, message: str, results: Sequence[str] = (), *, undefined: UndefinedBehaviour | None = None
    ) -> Failure:
        self.report.undefined = undefined
        input = describe_input(self.new, self._arguments(trial, self.new, self.comparison.after))
        sides = zip(("The result before", "The result after"), results, strict=False)
        return Failure(Law.SAME, message, details=[("The input", input), *sides])
