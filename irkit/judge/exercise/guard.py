"""Running a learner's function, so that whatever goes wrong in it becomes a message with their own line."""

from collections.abc import Callable
from difflib import get_close_matches
from functools import update_wrapper
from numbers import Integral
from reprlib import Repr
from typing import Any, NamedTuple

from irkit.ir import Diagnostic, Operation, Value
from irkit.judge.exercise.damage import Scene
from irkit.judge.exercise.limits import Watch
from irkit.judge.laws import Failure, Law
from irkit.passes import Outcome, Rewriter

_brief = Repr()
_brief.maxstring = _brief.maxother = 120
brief = _brief.repr


class Returns(NamedTuple):
    """What a function must give back, whether or not its answer is right."""

    description: str
    accepts: Callable[[Any], bool]


def is_whole(number: Any) -> bool:
    return isinstance(number, Integral) and not isinstance(number, bool)


BOOLEAN = Returns("`True` or `False`", lambda result: type(result).__name__ == "bool")  # NumPy's too.
OUTCOME = Returns("the rewriter's answer, or `declined(...)`", lambda result: isinstance(result, Outcome))
VALUE = Returns("a value of the program", lambda result: isinstance(result, Value))


class AnswerError(Diagnostic):
    """The learner's function raised, ran away, returned nonsense or damaged the IR."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(f"{failure.message} ({failure.line})" if failure.line else failure.message)
        self.failure = failure


class Guard:
    """Calls `function` within the limits, keeps what it prints, and looks at the IR afterwards."""

    def __init__(self, function: Callable[..., Any], returns: Returns | None = None) -> None:
        update_wrapper(self, function, updated=())
        self.function, self.returns = function, returns
        self.watch_every_line = False  # Slow, so it is only for finding the line that did some damage.
        self.went_wrong = False  # The last call ended in an `AnswerError`.
        self.did_damage = False
        self.acted_at: str | None = None  # The last line of the last call that did not decline.
        self.kept_bytes = 0
        self.printed = ""  # By the last call that printed.
        self.arguments: tuple[Any, ...] = ()
        self.result: Any = None

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        self.arguments, self.went_wrong = arguments, True
        scene = Scene(arguments[0]) if arguments and isinstance(arguments[0], Operation | Value) else None
        may_edit = any(isinstance(argument, Rewriter) for argument in arguments)
        is_spoiled = None if scene is None else scene.damage if may_edit else scene.has_changed
        watch = Watch(is_spoiled if self.watch_every_line else None)
        try:
            self.result = watch.call(self.function, *arguments, **keywords)
        except (Exception, SystemExit, GeneratorExit) as error:
            raise AnswerError(Failure(Law.FINISHES, _explain(error), line=watch.line)) from error
        finally:
            self.printed = "".join(watch.printed.parts) or self.printed
            self.kept_bytes += watch.kept_bytes
        if watch.excess:
            raise AnswerError(Failure(Law.FINISHES, f"Your function {watch.excess}", line=watch.line))
        if is_spoiled and (harm := is_spoiled()):
            self.did_damage = True
            if may_edit:
                message = f"Your function damaged the IR: {harm}. Make every change through `rewriter`."
                raise AnswerError(Failure(Law.VERIFIES, message, line=watch.line))
            message = "Your function changed the IR. It is asked a question, so it may only look."
            raise AnswerError(Failure(None, message, line=watch.line))
        if watch.first:  # What it returned is the doing of its own last line, not of a helper's.
            watch.place = watch.first.f_code.co_filename, watch.first.f_lineno
        if self.returns and not self.returns.accepts(self.result):
            message = f"Your function returned {brief(self.result)}, but it must return {self.returns.description}."
            raise AnswerError(Failure(None, message, line=watch.line))
        if self.acted_at is None or not isinstance(self.result, Outcome) or self.result.applied:
            self.acted_at = watch.line
        self.went_wrong = False
        return self.result


def _explain(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return "Your function asked for far more memory than it may have. Does something grow without end?"
    cause = (error.message if isinstance(error, Diagnostic) else str(error))[:500]
    known = dir(error.obj) if isinstance(error, AttributeError) else []
    close = get_close_matches(str(getattr(error, "name", "")), known, n=1, cutoff=0.8)
    raised = f"Your function raised {type(error).__name__}" + (f": {cause}" if cause else "")
    return f"{raised}. Did you mean `{close[0]}`?" if close else raised
