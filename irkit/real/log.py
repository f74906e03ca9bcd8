"""Reading what `--log-actions-to` writes: a line where each action begins, and one where it is completed.

[thread mlir-opt] begins (no breakpoint) Action `pass-execution` running `CSE` on Operation `func.func` (...)`
[thread mlir-opt] begins (no breakpoint) Action `apply-pattern pattern: FoldFill<X> (%0 = linalg.copy ...)`
[thread mlir-opt] completed `apply-pattern`
"""

import re
from collections import deque
from typing import NamedTuple

from irkit.support.words import printable

LINE = re.compile(r"^\[thread [^\]\n]{0,80}\] (?:completed `|begins \([^)\n]{0,80}\) Action (.*))", re.MULTILINE)
PASS = re.compile(r"`pass-execution` running `([^`]*)`")
PATTERN = "`apply-pattern pattern: "
OP_NAME = re.compile(r'(?:%[^=]*= )?"?([\w.]*)')
# These drivers can do without any pattern. A dialect conversion cannot: it fails, or takes back what it did.
STOPPABLE = ("GreedyPatternRewriteIteration", "walk-and-apply-patterns")
CANONICALIZER = ("Canonicalizer", "CanonicalizerPass")  # Its name up to MLIR 22, and since.
MAX_NAME = 2000
NOT_LOGGED = "(not logged)"


class Stop(NamedTuple):
    """An action before which the compiler can be stopped: a pass, or one try of a pattern."""

    passes_before: int
    tries_before: int
    pass_name: str
    pattern: str | None = None  # None for a pass.
    op_name: str = ""  # What the pattern is tried on.
    is_outermost: bool = False

    @property
    def flag(self) -> str:
        """Lets only the actions before this one run."""
        return f"--mlir-debug-counter=pass-execution-count={self.passes_before},apply-pattern-count={self.tries_before}"

    @property
    def is_canonicalizer(self) -> bool:
        return self.pass_name in CANONICALIZER


def read_log(text: str) -> list[Stop]:
    """The stops in order, and one more for whatever follows the log. Other text is skipped."""
    stops: list[Stop] = []
    under_way: list[tuple[str, bool]] = []  # For each open action: its pass, and whether a try in it is a stop.
    passes = tries = 0
    for line in LINE.finditer(text):
        if (action := line[1]) is None:
            del under_way[-1:]
            continue
        pass_name, can_stop = under_way[-1] if under_way else ("", False)
        if running := PASS.match(action):
            pass_name = printable(running[1][:MAX_NAME])
            stops.append(Stop(passes, tries, pass_name, is_outermost=not under_way))
            passes += 1
        elif action.startswith(PATTERN):
            if can_stop:
                stops.append(Stop(passes, tries, pass_name, *_pattern_and_op(action.removeprefix(PATTERN))))
            tries += 1
        under_way.append((pass_name, action.lstrip("`").startswith(STOPPABLE)))
    return [*stops, Stop(passes, tries, NOT_LOGGED)]


def ends_in_a_pattern(text: str) -> bool:
    """Did the last try never come to its end? Then no fold has followed it."""
    last = deque(LINE.finditer(text), maxlen=1)
    return bool(last) and (last[0][1] or "").startswith(PATTERN)


def _pattern_and_op(text: str) -> tuple[str, str]:
    """A C++ name has brackets and spaces of its own. The op starts at the first ` (` outside them."""
    depth = 0
    for bracket in re.finditer(r" ?[(<]|[)>]", text[:MAX_NAME]):
        if bracket[0] == " (" and depth == 0:
            op = OP_NAME.match(text, bracket.end())
            return printable(text[: bracket.start()]), op[1] if op else ""
        depth += -1 if bracket[0] in ")>" else 1
    return printable(text[:MAX_NAME]), ""


def as_option(pattern: str) -> str:
    """The name as the value of a list option. From MLIR 20 on, a second pair of braces protects its commas."""
    return f"{{{{{pattern}}}}}" if "," in pattern else f"{{{pattern}}}"


def short_name(pattern: str) -> str:
    """Without namespaces: `(anonymous namespace)::Fold<mlir::tensor::CastOp>` is `Fold<CastOp>`."""
    return re.sub(r"(?:\(anonymous namespace\)|\{anonymous\}|\b\w+)::", "", pattern) or "a pattern with no name"
