"""Blame from the steps of a trace: for irkit's own passes, for a recording, and for a widget."""

import re
import shlex
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from irkit.ir import Diagnostic, Rules, Source, VerificationError, parse, verify
from irkit.judge.compare import check_pair, check_passes
from irkit.judge.laws import Failure, Law
from irkit.passes import RuleCrash, Trace
from irkit.passes.trace import label
from irkit.real.culprits import INPUTS, Blame, Culprit, spell
from irkit.real.states import check_state
from irkit.real.timeline import Kind
from irkit.real.trace import RealTrace


def first_broken(trace: Trace | RealTrace) -> int | None:
    """The index of the first step that breaks a law. None if the run keeps them all, or fails between its steps."""

    def has_step(number: int) -> bool:
        return trace.fetch(number) if isinstance(trace, RealTrace) else number < len(trace)

    def is_broken(number: int) -> bool:
        return not has_step(number) or _failure_after(trace, number) is not None

    if isinstance(trace, RealTrace):
        if not trace.report.failure:
            return None
    elif not trace.error and not check_pair(trace.before, trace.after, rules=trace.rules).failure:
        return None
    good, ahead = -1, 0  # Look near first, since a real compiler's steps have to be fetched.
    while not is_broken(ahead):
        good, ahead = ahead, 2 * ahead + 1
    number = good + 1 + bisect_left(range(good + 1, ahead), True, key=is_broken)
    return number if has_step(number) else None


def _failure_after(trace: Trace | RealTrace, number: int) -> Failure | None:
    if isinstance(trace, RealTrace):
        return check_state(trace.before, trace[number].state, INPUTS).failure
    step = trace[number]
    report = check_pair(trace.before, step.after, INPUTS, rules=trace.rules)
    is_half_done = report.error and not step.error  # A callee is bufferized before its callers.
    return None if is_half_done else report.failure


def blame_own(source: Source, flags: Sequence[str], rules: Rules) -> Blame:
    """The same for irkit's own passes, with `rules` in place of the right ones."""
    module = parse(source, allow_unregistered=True)
    command = shlex.join(["irkit-opt", source.name, "--allow-unregistered-dialect", *flags])
    try:
        verify(module, rules)
    except VerificationError as error:
        failure = Failure(Law.ALGEBRA, f"The verifier refuses a legal program: {error.message}")
        op = module.find(error.op_id) or module
        said = f"With the right rule, it verifies:\n  {command}"
        return Blame(Culprit(failure, spell(module), op_name=op.name, op_label=label(op), confirmation=said))
    report = check_passes(module, flags, rules, INPUTS)
    if not report.failure:
        return Blame(undecided=report.undecided)
    culprit = _own_culprit(Trace(module, flags, rules), replace(report.failure, program=None))
    if check_passes(module, flags, budget=INPUTS).failure:
        return Blame(culprit)
    return Blame(replace(culprit, confirmation=f"With the faulty rule disabled, no law is broken:\n  {command}"))


def _own_culprit(trace: Trace, failure: Failure) -> Culprit:
    number = first_broken(trace)
    if number is None and (isinstance(trace.error, RuleCrash) or not trace.fired):
        return _crashed(trace, trace.error or Diagnostic(""), failure)
    # A run that goes round in circles has no broken step. Its trace ends after one lap, which some pattern starts.
    patterns = (step for step in trace if step.attempt.kind == Kind.PATTERN and step.created)
    step = next(patterns, trace[-1]) if number is None else trace[number]
    attempt = step.attempt
    op = step.before.find(attempt.op_id) or step.before
    failure = failure if number is None else _failure_after(trace, number) or failure
    return Culprit(
        failure,
        spell(step.before),
        spell(step.after),
        kind=attempt.kind,
        pass_name=attempt.pass_name,
        rule=attempt.rule,
        op_name=op.name,
        op_label=attempt.op_label,
    )


def _crashed(trace: Trace, error: Diagnostic, failure: Failure) -> Culprit:
    """A rule that crashes leaves no step, but the error names it."""
    before = trace[-1].after if trace.fired else trace.before
    op = before.find(error.op_id) or before
    named = re.match(r"(\S+) crashed(?: in (\w+))?", error.message)
    pass_name, rule = (named[1], named[2] or "") if named else (trace.stages[-1].name, "")
    return Culprit(
        failure, spell(before), kind=Kind.PATTERN, pass_name=pass_name, rule=rule, op_name=op.name, op_label=label(op)
    )
