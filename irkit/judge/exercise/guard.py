"""Running a learner's function, so that whatever goes wrong in it becomes a message with their own line."""

import linecache
import sys
from collections.abc import Callable
from difflib import get_close_matches
from functools import update_wrapper
from reprlib import Repr
from types import FrameType
from typing import Any, NamedTuple

from irkit.ir import Block, Diagnostic, Operation, Use, Value
from irkit.judge.laws import Failure, Law
from irkit.passes import Outcome

MAX_STEPS = 200_000  # Of Python, in one call. A count, unlike a clock, gives the same verdict on every machine.

_brief = Repr()
_brief.maxstring = _brief.maxother = 120
brief = _brief.repr


class Returns(NamedTuple):
    """What a function must give back, whether or not its answer is right."""

    description: str
    accepts: Callable[[Any], bool]


class AnswerError(Diagnostic):
    """The learner's function raised, never returned, returned nonsense or damaged the IR."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(f"{failure.message} ({failure.line})" if failure.line else failure.message)
        self.failure = failure


class DamagedIR(AnswerError):
    """The IR's own bookkeeping no longer adds up."""


class _Stop(BaseException):
    """Not an Exception, so that the learner's `except Exception` lets it through."""


class Guard:
    """Calls `function` under a tracer that counts its steps."""

    def __init__(self, function: Callable[..., Any], returns: Returns | None = None) -> None:
        update_wrapper(self, function, updated=())
        self.function, self.returns = function, returns
        self.watch_every_line = False  # Slow, so it is only for finding the line that did some damage.
        self.acted_at: str | None = None  # The last line of the last call that did not decline.
        self.arguments: tuple[Any, ...] = ()
        self.result: Any = None

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        block, self.arguments = _block_of(arguments), arguments
        tracer, outer = _Tracer(block if self.watch_every_line else None), sys.gettrace()
        try:
            try:
                sys.settrace(tracer.enter)
                self.result = self.function(*arguments, **keywords)
            finally:
                sys.settrace(outer)
        except _Stop:
            if not (block and damage(block)):
                message = f"Your function was still running after {MAX_STEPS:,} steps. Does this loop ever end?"
                raise AnswerError(Failure(Law.FINISHES, message, line=tracer.line)) from None
        except (Exception, SystemExit) as error:
            cause = error.message if isinstance(error, Diagnostic) else str(error)
            message = f"Your function raised {type(error).__name__}{': ' * bool(cause)}{cause}{_suggestion(error)}"
            raise AnswerError(Failure(Law.FINISHES, message, line=tracer.line)) from error
        if block and (harm := damage(block)):
            message = f"Your function damaged the IR: {harm}. Make every change through `rewriter`."
            raise DamagedIR(Failure(Law.VERIFIES, message, line=tracer.line))
        if tracer.first:  # What it returned is the doing of its own last line, not of a helper's.
            tracer.place = tracer.first.f_code.co_filename, tracer.first.f_lineno
        if self.returns and not self.returns.accepts(self.result):
            message = f"Your function returned {brief(self.result)}, but it must return {self.returns.description}."
            raise AnswerError(Failure(None, message, line=tracer.line))
        if self.acted_at is None or not isinstance(self.result, Outcome) or self.result.applied:
            self.acted_at = tracer.line
        return self.result


def _suggestion(error: BaseException) -> str:
    known = dir(error.obj) if isinstance(error, AttributeError) else []
    close = get_close_matches(str(getattr(error, "name", "")), known, n=1, cutoff=0.8)
    return f". Did you mean `{close[0]}`?" if close else ""


class _Tracer:
    def __init__(self, watched: Block | None) -> None:
        self.watched = watched
        self.first: FrameType | None = None
        self.place: tuple[str, int] | None = None
        self.count = 0
        self.loop_head = (True, sys.maxsize)

    @property
    def line(self) -> str | None:
        return self.place and f"line {self.place[1]}: {linecache.getline(*self.place).strip()}".removesuffix(": ")

    def enter(self, frame: FrameType, event: str, argument: object) -> Any:
        """Follow the function, and any other from the same notebook."""
        self.first = self.first or frame
        if frame.f_globals is not self.first.f_globals:
            return None
        frame.f_trace_opcodes = True  # `while True: pass` never starts a new line.
        return self.step

    def step(self, frame: FrameType, event: str, argument: object) -> Any:
        self.count += 1
        if event == "line":
            if self.watched and damage(self.watched):
                raise _Stop
            self.place = frame.f_code.co_filename, frame.f_lineno
        if self.count > MAX_STEPS // 2 and frame.f_lineno:
            # Stop at the head of the outermost loop: it is the line to show, and no `except:` in the loop covers it.
            here = frame is not self.first, frame.f_lineno
            self.loop_head = min(self.loop_head, here)
            if self.count > MAX_STEPS * (1 if here == self.loop_head else 2):
                self.place = frame.f_code.co_filename, frame.f_lineno
                raise _Stop
        return self.step


def _block_of(arguments: tuple[Any, ...]) -> Block | None:
    """The block that a rule works on, if it was given an op or a value."""
    subject = arguments[0] if arguments else None
    owner = subject.owner if isinstance(subject, Value) else subject
    return owner.block if isinstance(owner, Operation) else owner if isinstance(owner, Block) else None


def damage(block: Block) -> str | None:
    """What is wrong with the ops or the links between them, on which every pass and the verifier rely."""
    seen: set[Operation] = set()
    previous, defined = None, set(block.arguments)
    for op in block:
        if op in seen or op.block is not block or op.previous is not previous:
            return "the ops of the function no longer form one sequence"
        for number, operand in enumerate(op.operands):
            if not isinstance(operand, Value) or Use(op, number) not in operand.uses:
                return f"operand {number} of {op.name} was changed, and its value does not know of that use"
            if operand not in defined:
                return f"operand {number} of {op.name} is not defined by any op above it"
        seen.add(previous := op)
        defined.update(op.results)
    try:
        repr(block.region and block.region.owner)  # Every verdict and picture starts by printing the program.
    except Exception:
        return "an op has an attribute of the wrong kind, so that the program can no longer be printed"
    return None
