"""What happened to a program, in plain words."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from irkit.dialects import memref
from irkit.dialects.common import CastLikeOp
from irkit.draw.casts import explain_cast
from irkit.draw.markup import Rich, banner, row, titled
from irkit.draw.text import show, show_place, without_module
from irkit.ir import Diagnostic, ShapedType, VerificationError, verifies
from irkit.judge.exercise import Finding
from irkit.judge.exercise.guard import AnswerError
from irkit.judge.laws import Failure, Law
from irkit.passes import PassError, RewriteLoop, Step, Trace

if TYPE_CHECKING:
    from irkit.judge.compare import Report
    from irkit.real.trace import RealTrace


@lru_cache(maxsize=1)  # One run is asked about again whenever a control that does not change it moves.
def _compare(trace: Trace | RealTrace) -> Report:
    from irkit.judge.compare import check_pair  # Loads NumPy, which not every picture needs.

    return check_pair(trace.before, trace.after, rules=trace.rules)


@lru_cache(maxsize=1)
def assess(trace: Trace | RealTrace) -> Finding:
    """How a run did against laws 1 to 5. An exercise has a judge of its own, which knows its job as well."""
    if not isinstance(trace, Trace):
        return Finding(trace.report.failure, undecided=trace.report.undecided)
    error = trace.error
    if not verifies(trace.before):
        if error is None or trace.fired:
            return Finding(Failure(None, "This program is illegal, yet this verifier lets it through."))
        return Finding(illegal=error)
    if error is None:
        return Finding(_compare(trace).failure, undecided=_compare(trace).undecided)
    return Finding(undecided=error.message) if isinstance(error, PassError) else Finding(_failure(trace, error))


def find_failure(trace: Trace | RealTrace) -> Failure | None:
    return assess(trace).failure


def stopped_at(trace: Trace | RealTrace, failure: Failure | None) -> Diagnostic | None:
    """The error that points at an op of the result: the compiler's, or the interpreter's if that op is undefined."""
    if trace.error is None and failure and failure.law is Law.SAME:
        return _compare(trace).undefined
    return trace.error


def _failure(trace: Trace, error: Diagnostic) -> Failure:
    if isinstance(error, AnswerError):
        return error.failure
    if not isinstance(error, VerificationError):
        what = "goes round in circles" if isinstance(error, RewriteLoop) else "crashes"
        return Failure(Law.FINISHES, f"The compiler {what} on a legal program.")
    if trace.fired:
        return Failure(Law.VERIFIES, "The program verified before the pass, and no longer does.")
    cast = trace.before.find(error.op_id)
    if isinstance(cast, memref.CastOp) and verifies(memref.CastOp(cast.result, cast.source.type), trace.rules):
        message = f"The verifier refuses `%{cast.result.name}`, yet accepts the same cast the other way round."
        return Failure(Law.ALGEBRA, message)
    return Failure(Law.ALGEBRA, "The verifier refuses a legal program.")


def _explain_illegal(trace: Trace | RealTrace, error: Diagnostic) -> Rich:
    error = trace.error or error  # Only the trace's own error names an op of `trace.before`.
    said = banner("warn", "This program is illegal", "before any pass runs.", error.message)
    cast = trace.before.find(error.op_id)
    types = (cast.operands[0].type, cast.result.type) if isinstance(cast, CastLikeOp) else ()
    return said + explain_cast(*types) if types and all(isinstance(type, ShapedType) for type in types) else said


def show_details(failure: Failure) -> Rich:
    """The input and both results, side by side."""
    cells = (titled(label, show(without_module(text)).html) for label, text in failure.details)
    return Rich(row(*cells), "\n".join(f"{label}:\n{text}" for label, text in failure.details))


def breaks(law: Law) -> str:
    return f'This breaks law {law.number}, "{law.title.lower()}".'


def show_first_break(trace: Trace | RealTrace, step: Step) -> Rich:
    """A step that leaves a valid program has no error to show, so say what it broke."""
    from irkit.judge.compare import check_pair

    headline = "This is the first step that breaks."
    failure = None if step.error else check_pair(trace.before, step.after, rules=trace.rules).failure
    if failure is None or failure.law is None:
        return banner("bad", headline)
    return banner("bad", headline, failure.summary) + show_details(failure)


def show_verdict(trace: Trace | RealTrace, name_the_law: bool = True, finding: Finding | None = None) -> Rich:
    """`finding` is what an exercise's judge made of the same run."""
    finding = assess(trace) if finding is None else finding
    if failure := finding.failure or finding.excused:
        headline = breaks(failure.law) if name_the_law and failure.law else "Broken."
        if finding.excused and not failure.law:
            headline = "This passes, with a doubt."
        said = "" if failure.line or not trace.error else trace.error.message  # A tool's words are quoted, and once.
        tone, message = "bad" if finding.failure else "warn", failure.message.removesuffix(said).rstrip()
        return banner(tone, headline, message, failure.line or said) + show_details(failure)
    if finding.illegal:
        return _explain_illegal(trace, finding.illegal)
    if trace.error:
        what = "The pass gives up." if isinstance(trace.error, PassError) else "The run stops."
        return banner("warn", what, quoted=trace.error.message)
    has_changed = bool(trace.fired) if isinstance(trace, Trace) else trace.changed
    if finding.undecided and (cause := _compare(trace).meaningless):
        why = banner("warn", "This program has no meaning:", f"{cause.message}. irkit found no input that avoids this.")
        return why + show_place(cause)
    if finding.undecided:
        headline = "The result verifies." if has_changed else "Nothing changed."
        return banner("warn", headline, "But irkit cannot say more:", finding.undecided)
    if not has_changed:
        return banner("info", "Nothing changed.", "The program verifies, and no rule fired.")
    return banner("good", "All is well.", "The result verifies, and agrees on the inputs that irkit made up.")
