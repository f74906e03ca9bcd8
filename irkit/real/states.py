"""What a run of a compiler came to, and what the laws say about it."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

from irkit.ir import Block, Diagnostic, Location, ModuleOp, Parser, Source, VerificationError, verify
from irkit.judge.compare import DEFAULT_BUDGET, Report, check_pair
from irkit.judge.laws import Failure, Law
from irkit.passes import PassError, RewriteLoop, RuleCrash

PLACE = re.compile(r'<stdin>"?:(\d{1,9}):(\d{1,9})')
NO_SOURCE = Source("")


class Trouble(StrEnum):
    INVALID = "invalid"  # The passes finished, and the verifier refuses what they made.
    REFUSED = "refused"  # A pass, or the parser, declined the program with an error of its own.
    CRASH = "crash"
    HANG = "hang"  # Out of time, or out of room for its output.


ERRORS = {
    Trouble.INVALID: VerificationError,
    Trouble.REFUSED: PassError,
    Trouble.CRASH: RuleCrash,
    Trouble.HANG: RewriteLoop,
}


@dataclass(frozen=True)
class State:
    text: str = ""  # The program in generic form, if the compiler printed one.
    trouble: Trouble | None = None
    said: str = ""  # About the trouble.
    place: str = ""  # Of the trouble in the input, as in `<stdin>:3:8`.

    @property
    def is_unfinished(self) -> bool:
        return self.trouble in (Trouble.CRASH, Trouble.HANG)

    def given(self, unverified: "State") -> "State":
        """This refusal, in the light of a run with the verifier off. An error that goes then was the verifier's."""
        return self if unverified.said == self.said else replace(self, text=unverified.text, trouble=Trouble.INVALID)

    @cached_property
    def module(self) -> ModuleOp:
        return self.read(NO_SOURCE)

    def read(self, source: Source) -> ModuleOp:
        """A new copy of the program. Each op is located in `source`, the text that the compiler was given."""
        return _OutputParser(self.text, source).module()

    def error(self, source: Source, module: ModuleOp | None = None) -> Diagnostic | None:
        """The trouble as irkit's own passes would raise it, pointing at an op of `module` if it can."""
        if self.trouble is None:
            return None
        location = locate(self.place, source)
        there = [op for op in module.walk() if op.location == location] if module and location else []
        named = [op for op in there if f"'{op.name}'" in self.said] or there
        return ERRORS[self.trouble](self.said, location, named[0].id if named else None)


def locate(text: str, source: Source) -> Location | None:
    """The first place in the compiler's input that `text` names."""
    if not (found := PLACE.search(text)) or not source.text or not 0 < (line := int(found[1])) <= len(source.lines):
        return None
    column = min(max(int(found[2]) - 1, 0), len(source.lines[line - 1]))
    return Location(source, source.line_starts[line - 1] + column)


class _OutputParser(Parser):
    """Keeps what the usual parser drops: the `loc(...)` that says where each op came from."""

    def __init__(self, text: str, origin: Source) -> None:
        super().__init__(Source(text, "the compiler's output"), allow_unregistered=True)
        self.origin, self.last_location = origin, ""

    def skip_location(self) -> None:
        start = self.position
        super().skip_location()
        self.last_location = self.text[start : self.position]

    def operation(self, block: Block) -> None:
        super().operation(block)
        assert block.last
        block.last.location = locate(self.last_location, self.origin)


def check_state(before: State | ModuleOp, after: State, inputs: int = DEFAULT_BUDGET) -> Report:
    """Laws 1 to 4. On what verifies, the compiler has the last word."""
    if after.is_unfinished:
        return Report(failure=Failure(Law.FINISHES, after.said))
    if after.trouble is Trouble.INVALID:
        return Report(failure=Failure(Law.VERIFIES, f"The verifier refuses the result: {after.said}"))
    if after.trouble is Trouble.REFUSED:
        return Report(undecided=f"the compiler gives up: {after.said}")
    try:
        old = before.module if isinstance(before, State) else before
        verify(old)
        report = check_pair(old, after.module, inputs)
    except Diagnostic as error:
        return Report(undecided=f"irkit cannot read this program: {error.message}")
    if report.failure and report.failure.law is Law.VERIFIES and report.error:
        return Report(undecided=f"irkit cannot read the result: {report.error.message}")
    return report
