"""Checking the laws on a pair of programs, or on a whole run of passes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from irkit.dialects.func import CallOp, FuncOp
from irkit.ir import DEFAULT_RULES, Diagnostic, ModuleOp, Rules, VerificationError, parse, print_ir, verify
from irkit.judge.compare.functions import Comparison
from irkit.judge.compare.report import Report
from irkit.judge.errors import CannotRun, NoMeaning, UndefinedBehaviour
from irkit.judge.exercise.guard import AnswerError
from irkit.judge.inputs.arguments import import_arguments
from irkit.judge.inputs.search import MAX_EFFORT
from irkit.judge.laws import Failure, Law
from irkit.judge.signatures import check_promises, check_same_kinds
from irkit.judge.walk import defined_functions, entry_point, is_public
from irkit.passes import PassError, Pipeline, RewriteLoop, RuleCrash, run_passes
from irkit.support.collector import no_full_collections

__all__ = ["DEFAULT_BUDGET", "Report", "check_on", "check_pair", "check_passes"]

DEFAULT_BUDGET = 8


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


@no_full_collections()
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
    functions, comparison = _entry_points(before), Comparison(before, after, report)
    if not functions or any(op.regions and not isinstance(op, FuncOp) for op in before.body):
        report.undecided = "irkit runs only functions that have a body and stand directly in the top module"
    pairs = []
    for old in functions:
        try:
            if (new := _counterpart(old, after)) is None:
                report.failure = _gone(old)
            else:
                pairs.append((old, new))
                allowance = MAX_EFFORT // min(len(functions), 8)
                report.failure = check_same_kinds(old, new) or comparison.run(old, new, budget, allowance)
        except CannotRun as error:
            report.undecided = f"{error.location}: {error.message}" if error.location else error.message
        except NoMeaning as error:
            report.meaningless, place = error, f"at {error.location}; " if error.location else ""
            report.undecided = (
                f"no meaning: {error.message} ({place}irkit found no input on which @{old.sym_name} is defined)"
            )
        if report.failure:
            break
    for old, new in pairs:
        report.failure = report.failure or check_promises(old, new, may_forget_sizes)
    if report.failure:
        report.undecided = report.meaningless = None
    return report


def check_on(
    before: ModuleOp, after: ModuleOp, arguments: Sequence[Any], function: str | None = None
) -> Failure | None:
    """Law 3 on just these arguments, given as to `execute`. None too if `before` is undefined or cannot be run."""
    old = entry_point(before, function)
    try:
        if (new := _counterpart(old, after)) is None:
            return _gone(old)
        comparison = Comparison(before, after, Report(before, after))
        return check_same_kinds(old, new) or comparison.run_on(old, new, import_arguments(old, arguments))
    except (CannotRun, UndefinedBehaviour):
        return None


def _gone(function: FuncOp) -> Failure:
    return Failure(Law.SAME, f"The function @{function.sym_name} is gone.")


def _entry_points(module: ModuleOp) -> list[FuncOp]:
    """The public functions. Failing those, the private ones that nothing calls."""
    functions = defined_functions(module)
    if public := [function for function in functions if is_public(function)]:
        return public
    called = {op.callee for op in module.walk() if isinstance(op, CallOp)}
    return [function for function in functions if function.sym_name not in called]


def _counterpart(old: FuncOp, after: ModuleOp) -> FuncOp | None:
    """What the function has become. None if it is gone."""
    new = next((op for op in after.body if op.attributes.get("sym_name") == old.sym_name), None)
    if isinstance(new, FuncOp) and new.body and (is_public(old) or not check_same_kinds(old, new)):
        return new
    if not is_public(old):
        raise CannotRun(f"@{old.sym_name} is private, so it may go or change its type, and nothing calls it")
    for holder in [new] if new else after.body:  # It may have become, or moved into, something that irkit cannot run.
        if holder.regions and not isinstance(holder, FuncOp):
            raise CannotRun(f"irkit cannot run '{holder.name}'", holder.location, holder.id)
    return None
