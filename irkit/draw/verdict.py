"""What happened to a program, in plain words."""

from functools import lru_cache

from irkit.dialects import memref
from irkit.dialects.common import CastLikeOp
from irkit.draw.casts import explain_cast
from irkit.draw.markup import Rich, banner, row, titled
from irkit.draw.text import show, without_module
from irkit.ir import Diagnostic, ShapedType, VerificationError, verifies
from irkit.judge.compare import check_pair
from irkit.judge.exercise.guard import AnswerError
from irkit.judge.laws import Failure, Law
from irkit.passes import PassError, RewriteLoop, Trace

INPUTS = 2  # A widget answers at every move of a slider, so it tries few. The judge tries more.


def find_failure(trace: Trace) -> Failure | None:
    """The law that a run broke, on a program that was fine."""
    return _assess(trace)[0]


@lru_cache(maxsize=1)  # A hunt asks twice about one run, and the playground again whenever its data changes.
def _assess(trace: Trace) -> tuple[Failure | None, Rich]:
    """A failure, or else what to say instead."""
    error = trace.error
    if not verifies(trace.before):
        if error is None or trace.fired:
            return None, banner("bad", "This program is illegal,", "yet this verifier lets it through.")
        return None, _explain_illegal(trace, error)
    if isinstance(error, AnswerError):
        return Failure(error.failure.law or Law.FINISHES, "Your function went wrong:"), Rich()
    if isinstance(error, PassError):
        return None, banner("warn", "The pass gives up.", quoted=error.message)
    if isinstance(error, VerificationError):
        if trace.fired:
            return Failure(Law.VERIFIES, "The program verified before the pass, and no longer does."), Rich()
        return Failure(Law.ALGEBRA, _refusal(trace, error)), Rich()
    if error:
        what = "goes round in circles" if isinstance(error, RewriteLoop) else "crashes"
        return Failure(Law.FINISHES, f"The compiler {what} on a legal program."), Rich()
    if not trace.fired:
        return None, banner("info", "Nothing changed.", "The program verifies, and no rule fired.")
    report = check_pair(trace.before, trace.after, INPUTS, rules=trace.rules)
    if report.undecided:
        return None, banner("warn", "The result verifies.", f"It could not be run: {report.undecided}.")
    return report.failure, banner(
        "good", "All is well.", "The result verifies, and agrees on the inputs that irkit made up."
    )


def _blamed(trace: Trace, error: Diagnostic) -> object:
    return next((op for op in trace.before.walk() if op.id == error.op_id), None)


def _refusal(trace: Trace, error: Diagnostic) -> str:
    cast = _blamed(trace, error)
    if isinstance(cast, memref.CastOp) and verifies(memref.CastOp(cast.result, cast.source.type), trace.rules):
        return f"The verifier refuses `%{cast.result.name}`, yet accepts the same cast the other way round."
    return "The verifier refuses a legal program."


def _explain_illegal(trace: Trace, error: Diagnostic) -> Rich:
    said = banner("warn", "This program is illegal", "before any pass runs.", error.message)
    cast = _blamed(trace, error)
    types = (cast.operands[0].type, cast.result.type) if isinstance(cast, CastLikeOp) else ()
    return said + explain_cast(*types) if types and all(isinstance(type, ShapedType) for type in types) else said


def show_details(failure: Failure) -> Rich:
    """The input and both results, side by side."""
    cells = (titled(label, show(without_module(text)).html) for label, text in failure.details)
    return Rich(row(*cells), "\n".join(f"{label}:\n{text}" for label, text in failure.details))


def breaks(law: Law) -> str:
    return f'This breaks law {law.number}, "{law.title.lower()}".'


def show_verdict(trace: Trace, name_the_law: bool = True) -> Rich:
    failure, otherwise = _assess(trace)
    if failure is None:
        return otherwise
    headline = breaks(failure.law) if name_the_law and failure.law else "Broken."
    return banner("bad", headline, failure.message, trace.error.message if trace.error else "") + show_details(failure)
