"""What is to blame for a broken law, and the evidence."""

import difflib
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

from irkit.ir import ModuleOp, parse_unverified, print_ir, verifies
from irkit.judge.laws import Failure
from irkit.real.log import short_name
from irkit.real.timeline import Kind

INPUTS = 32  # For each look at the laws.
LONG = 30  # Lines, beyond which a change is hard to spot.


@dataclass(frozen=True)
class Culprit:
    failure: Failure
    before: str
    after: str = ""  # Empty if the compiler did not get that far.
    _: KW_ONLY
    kind: str = ""  # A `Kind`, or the kind of one of irkit's own steps.
    pass_name: str = ""  # Empty if the verifier is at fault.
    rule: str = ""  # A pattern's whole name. Empty for a real compiler's fold, and for a pass.
    op_name: str = ""
    op_label: str = ""
    confirmation: str = ""  # A sentence, and then a command.

    @property
    def cause(self) -> str:
        """The same for every program that meets one fault."""
        if self.kind == Kind.FOLD and not self.rule:
            return f"a fold of {self.op_name}"
        if not self.rule or self.kind == Kind.PASS:
            return f"the pass {self.pass_name}" if self.pass_name else "the verifier"
        is_shared = self.rule.endswith("FnPattern")  # The name of every pattern that is a plain C++ function.
        return short_name(self.rule) + (f" on {self.op_name}" if is_shared else "")

    @property
    def accused(self) -> str:
        on = f", on {self.op_label}" if self.op_label else ""
        if self.kind in (Kind.FOLD, Kind.DEAD_CODE):
            return f"a fold{f' ({self.rule})' if self.rule else ''}{on}"
        if self.kind == Kind.PATTERN_AND_FOLDS:
            return f"{self.rule}{on}, or a fold that followed it: the compiler cannot be stopped between the two"
        if self.kind == Kind.PASS or not self.rule:
            return "none that can be stepped: the fault is in the pass as a whole" if self.pass_name else f"none{on}"
        return f"{self.rule}{on}"

    def __repr__(self) -> str:
        parts = [f"Pass: {self.pass_name or 'the verifier'}\nPattern: {self.accused}", f"Before:\n{self.before}"]
        parts.append(f"After:\n{self.after}" if self.after else "")
        if self.after and self.before.count("\n") > LONG:
            lines = difflib.unified_diff(self.before.splitlines(), self.after.splitlines(), n=1, lineterm="")
            parts.append("\n".join(["The change:", *list(lines)[2:]]))
        return "\n\n".join(part.rstrip() for part in (*parts, str(self.failure), self.confirmation) if part)


class Blame(NamedTuple):
    """A culprit, or the reason why nobody can say, or neither: the run keeps the laws."""

    culprit: Culprit | None = None
    undecided: str | None = None

    def __repr__(self) -> str:
        if self.culprit:
            return repr(self.culprit)
        return f"Undecided: {self.undecided}" if self.undecided else "No law is broken, on the inputs that irkit tried."


def spell(module: ModuleOp) -> str:
    """In the ops' own syntax, unless that would hide what is wrong with them."""
    if verifies(module):
        return print_ir(module, keep_names=True)
    generic = print_ir(module, keep_names=True, generic=True)
    with suppress(Exception):  # An op that is not well formed can make its printer do anything.
        text = print_ir(module, keep_names=True)
        if print_ir(parse_unverified(text, allow_unregistered=True), keep_names=True, generic=True) == generic:
            return text
    return generic
