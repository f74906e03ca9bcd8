"""Finding the fold at fault, among all that ran in one step.

No flag stops a fold. But an op that the compiler does not know has none, so the ops from some point on are given
another name, and a bisection finds the op from which the real names do harm.
"""

import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace

from irkit.ir import parse_unverified
from irkit.real.states import State, Trouble
from irkit.real.timeline import Timeline

OP_LINE = re.compile(r'( *)(?:%[^="]* = )?"(?=[\w.]+"\()')
MASK = "masked_"


def _masked(lines: list[str], first: int) -> str:
    """The ops from line `first` on. A terminator goes with the op that it ends, which looks for it by name."""
    masked = []
    hidden_at: dict[int, bool] = {}  # For the latest op at each indentation.
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
        if op := OP_LINE.match(line):
            indent = len(op[1])
            ends_block = not following.startswith(op[1]) and indent > 2
            hidden_at[indent] = hidden_at.get(indent - 2, False) if ends_block else number >= first
            is_container = line[op.end() :].startswith(("builtin.module", "func.", "cf."))
            hidden_at[indent] &= not is_container
            line = f"{line[: op.end()]}{MASK}{line[op.end() :]}" if hidden_at[indent] else line
        masked.append(line)
    return "\n".join(masked)


def isolate_fold(timeline: Timeline, before: State, is_broken: Callable[[State], bool]) -> tuple[int, State] | None:
    """The place of the op in a walk of `before`, and the program once the ops up to it have folded."""
    lines = before.text.split("\n")
    # The text also spells out the bodies of named linalg ops, which a walk does not enter.
    ops = parse_unverified(before.text, allow_unregistered=True).walk()
    starts = [*(op.location.line if op.location else 0 for op in ops), len(lines) + 1]
    states: dict[int, State] = {}

    def breaks(last: int) -> bool:
        state = timeline.fold(State(_masked(lines, first=starts[last + 1])), "--verify-each=false")
        if state.text:  # Now the verifier can have its say.
            text = state.text.replace(f'"{MASK}', '"')
            said = timeline.compile(text, timeline.reading)
            state = replace(said, text=text, trouble=Trouble.INVALID) if said.trouble else said
        states[last] = state
        return is_broken(state)

    places = range(len(starts) - 1)
    place = bisect_left(places, True, key=breaks)
    return (place, states[place]) if 0 < place < len(places) else None
