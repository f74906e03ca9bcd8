"""Checking the laws on a pair of programs, or on a whole run of passes."""

from dataclasses import dataclass, replace

from irkit.dialects.func import FuncOp
from irkit.ir import (
    DEFAULT_RULES,
    BaseMemRefType,
    Diagnostic,
    ModuleOp,
    Rules,
    VerificationError,
    parse,
    print_ir,
    verify,
)
from irkit.judge.compare.differences import Run, find_difference
from irkit.judge.exercise.guard import AnswerError
from irkit.judge.geometry import CannotRun, Geometry, UndefinedBehaviour
from irkit.judge.inputs.arguments import make_arguments
from irkit.judge.inputs.conditions import candidates
from irkit.judge.laws import Failure, Law
from irkit.judge.memory import MAX_WORK
from irkit.judge.signatures import check_promises, check_same_kinds
from irkit.judge.walk import MAX_STEPS, defined_functions
from irkit.passes import PassError, Pipeline, RewriteLoop, RuleCrash, run_passes

DEFAULT_BUDGET = 8
STEPS_TO_START = 10  # What making one input costs, counted in ops.
MIN_ATTEMPTS = 30  # Before saying that no input was found.


@dataclass
class Report:
    """A failure, or the reason why there is no verdict, or neither: no difference within the bounds."""

    before: ModuleOp | None = None
    after: ModuleOp | None = None  # None if the passes did not finish.
    error: Diagnostic | None = None  # What stopped them.
    failure: Failure | None = None
    undecided: str | None = None
    tried: int = 0  # Inputs on which `before` was defined.
    largest_size: int = 0
    largest_rank: int = 0
    assumes_outside: bool = False

    @property
    def passed(self) -> bool:
        return not self.failure and not self.undecided

    @property
    def bounds(self) -> str:
        arrays = f", with arguments of rank up to {self.largest_rank} and sizes up to {self.largest_size}"
        outside = "; each function with no body was played by a stand-in" * self.assumes_outside
        return f"{self.tried} input{'s' * (self.tried != 1)}{arrays * bool(self.largest_rank)}{outside}"

    def __repr__(self) -> str:
        if self.failure:
            return str(self.failure)
        return f"Undecided: {self.undecided}" if self.undecided else f"No difference on {self.bounds}."


def check_passes(
    program: ModuleOp | str,
    flags: Pipeline,
    rules: Rules = DEFAULT_RULES,
    budget: int = DEFAULT_BUDGET,
    *,
    may_forget_sizes: bool = False,
) -> Report:
    """Run the passes and check laws 1 to 4. A program that does not verify to begin with is undecided."""
    report = Report()
    try:
        report.before = parse(program, rules) if isinstance(program, str) else program
        after = run_passes(report.before, flags, rules)
    except AnswerError as error:
        report.error, report.failure = error, error.failure
    except (RuleCrash, RewriteLoop) as error:
        report.error, report.failure = error, Failure(Law.FINISHES, f"The pass does not finish: {error.message}")
    except Diagnostic as error:
        if report.before is None or isinstance(error, PassError):
            report.undecided = error.message if report.before else f"the program is not valid: {error.message}"
        elif isinstance(error, VerificationError):
            report.failure = _invalid(error)
        else:
            raise
        report.error = error
    else:
        report = check_pair(report.before, after, budget, rules=rules, may_forget_sizes=may_forget_sizes)
    if report.failure:
        text = program if isinstance(program, str) else print_ir(program, keep_names=True)
        report.failure = replace(report.failure, program=text, flags=[flags] if isinstance(flags, str) else flags)
    return report


def _invalid(error: Diagnostic) -> Failure:
    return Failure(Law.VERIFIES, f"The verifier refuses the result: {error.message}")


def check_pair(
    before: ModuleOp,
    after: ModuleOp,
    budget: int = DEFAULT_BUDGET,
    *,
    rules: Rules = DEFAULT_RULES,
    may_forget_sizes: bool = False,
) -> Report:
    """Check laws 2 to 4, on up to `budget` inputs for each public function of `before`, which must verify."""
    report = Report(before, after)
    try:
        verify(after, rules)
    except VerificationError as error:
        report.error, report.failure = error, _invalid(error)
        return report
    functions, symbols = defined_functions(before), after.symbols
    public = [f for f in functions if f.attributes.get("sym_visibility", "public") == "public"]
    if not functions or any(op.regions and not isinstance(op, FuncOp) for op in before.body):
        report.undecided = "irkit runs only functions that have a body and stand directly in the top module"
    for old in public or functions:
        if not isinstance(new := symbols.get(old.sym_name), FuncOp) or not new.body:
            report.failure = Failure(Law.SAME, f"The function @{old.sym_name} is gone.")
        else:
            try:
                report.failure = check_same_kinds(old, new) or _compare(old, new, budget, len(functions), report)
            except CannotRun as error:
                report.undecided = f"{error.location}: {error.message}" if error.location else error.message
        if report.failure:
            break
    for old in functions:
        if isinstance(new := symbols.get(old.sym_name), FuncOp):
            report.failure = report.failure or check_promises(old, new, may_forget_sizes)
    report.undecided = None if report.failure else report.undecided
    return report


def _compare(old: FuncOp, new: FuncOp, budget: int, functions: int, report: Report) -> Failure | None:
    """Large programs get fewer inputs: the `functions` of a module share one allowance of work."""
    before, after = report.before, report.after
    assert before and after
    types, tried, work, steps = old.type.inputs, 0, 0, 0
    memrefs = sum(isinstance(type, BaseMemRefType) for type in types)
    for attempt, (facts, replies) in enumerate(candidates(before, old, max(2 * budget, MIN_ATTEMPTS))):
        arguments = make_arguments(types, facts, seed=attempt, aliased=memrefs > 1 and attempt % 3 == 2)
        try:
            run = Run(before, old, arguments, replies)
        except UndefinedBehaviour:
            continue
        tried, work, steps = tried + 1, work + run.machine.work, steps + run.machine.steps + STEPS_TO_START
        report.tried += 1
        report.assumes_outside |= bool(run.machine.outside_calls)
        for sizes in (fact.sizes for fact in facts if isinstance(fact, Geometry)):
            report.largest_size = max((report.largest_size, *sizes))
            report.largest_rank = max(report.largest_rank, len(sizes))
        if failure := find_difference(old, arguments, run, after, new, gap=attempt % 3):
            return failure
        if tried >= budget or work * functions > MAX_WORK // 2 or steps * functions > MAX_STEPS // 4:
            break
    if not tried:
        raise CannotRun(f"found no input on which @{old.sym_name} is defined", old.location)
    return None
