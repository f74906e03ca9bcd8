"""The controls that move through a trace, and what each position shows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import ipywidgets as w
from traitlets import Any

from irkit.draw.change import show_change, whole_run
from irkit.draw.graph import Graph, show_graph
from irkit.draw.markup import Rich, banner, columns, copyable, folded, remark
from irkit.draw.verdict import assess, show_first_break, show_verdict, stopped_at
from irkit.ir import VerificationError
from irkit.judge.exercise import Finding
from irkit.judge.exercise.guard import AnswerError
from irkit.judge.laws import Law
from irkit.passes import Attempt, Trace
from irkit.passes.canonicalize import FOLDS, PATTERNS
from irkit.widgets.panel import button, show_if

if TYPE_CHECKING:
    from irkit.real.trace import RealTrace

RULES = {rule.__name__: rule for table in (FOLDS, PATTERNS) for rules in table.values() for rule in rules}
MAX_DECLINED = 30
LAWS_OF_A_STEP = (Law.FINISHES, Law.VERIFIES, Law.SAME, Law.FORGETS_NOTHING)
NOTHING = Rich()


def is_complete(trace: Trace | RealTrace) -> bool:
    """A real compiler's steps are found as they are asked for, so their number may not be known yet."""
    return isinstance(trace, Trace) or trace.complete


def explain_step(trace: Trace | RealTrace, number: int) -> Rich:
    step = trace[number]
    _, name, kind, _, label, _ = step.attempt
    headline = f"Step {number + 1} of {len(trace)}: {kind}." if is_complete(trace) else f"Step {number + 1}: {kind}."
    if not isinstance(trace, Trace):
        caption = banner("info", headline, trace[number].caption)
        if name and kind != "pass":
            caption += Rich(folded("Its whole C++ name", copyable(name)))
    elif kind == "dead code":
        caption = banner("info", headline, f"Nothing uses `{label}`, so it is erased.")
    else:
        doc = trace.rules[RULES[name]].__doc__ if name in RULES else ""
        caption = banner("info", headline, f"`{name}` on `{label}`. {doc or ''}")
    if isinstance(step.error, VerificationError):
        return caption + banner("bad", "After this step the program does not verify.", quoted=step.error.message)
    if step.error:
        return caption + banner("bad", "The compiler does not get past this step.", quoted=step.error.message)
    return caption


def _last_step(trace: Trace | RealTrace) -> int | None:
    count = len(trace) if is_complete(trace) else sum(1 for _ in trace)
    return count - 1 if count else None


def _first_broken(trace: Trace | RealTrace) -> int | None:
    from irkit.real.steps import first_broken

    return first_broken(trace)


class StepControl(w.HBox):  # type: ignore[misc]
    """A position for each step of a trace, and a last one for the whole run."""

    value = Any()  # A function that finds a step in the trace. It may be slow or fail, so `draw` calls it.

    def __init__(self, start_at_end: bool, can_seek: bool = True, in_full: bool = False) -> None:
        self.slider = w.IntSlider(1, min=1, max=1, readout=False, tooltip="step", layout={"width": "140px"})
        self.first = button("First step", lambda: self._move(-self.slider.max))
        self.back = button("Back", lambda: self._seek(_last_step) if self.step is None else self._move(-1))
        self.next = button("Next step", lambda: self._move(1))
        self.last = button("Whole run", lambda: self._move(self.slider.max))
        self.broken = button("First step that breaks", lambda: self._seek(_first_broken))
        self.declined = w.Checkbox(description="Rules that declined", indent=False, layout={"margin": "2px 12px"})
        self.inputs = [self.slider, self.declined, self]
        self._follows_end, self._can_seek, self._in_full = start_at_end, can_seek, in_full
        self._graph_of = lru_cache(maxsize=3)(Graph)  # One step ends with the program that the next starts with.
        self._first_break: tuple[object, int | None] | None = None
        super().__init__([self.first, self.back, self.slider, self.next, self.last, self.declined, self.broken])
        self.add_class("irkit-steps")
        show_if(False, self.broken)

    @property
    def step(self) -> int | None:
        """The number of the step on show, from 0. None for the whole run."""
        return self.slider.value - 1 if self.slider.value < self.slider.max else None

    def _move(self, steps: int) -> None:
        start = self.slider.value
        self.slider.value += steps  # The slider keeps it within bounds.
        if self.slider.value == start:  # Draw all the same, since the last drawing may have been interrupted.
            self._seek(lambda _: self.step)

    def _seek(self, find: Callable[[Trace | RealTrace], int | None]) -> None:
        self.value = find

    def _go_to(self, step: int | None, trace: Trace | RealTrace) -> None:
        """Until a trace is complete, one position stands for the next step to be fetched."""
        steps = len(trace) if is_complete(trace) else len(trace) + 1
        self.slider.max = steps + 1
        self.slider.value = self.slider.max if step is None else step + 1
        # A disabled button would drop the keyboard's focus, so these only look it.
        for control in (self.first, self.back, self.next, self.last):
            is_spent = self.slider.value == (1 if control in (self.first, self.back) else self.slider.max)
            (control.add_class if is_spent else control.remove_class)("irkit-spent")

    def _follow(self, trace: Trace | RealTrace) -> None:
        step = self.step if self._follows_end or self.slider.max > 1 else 0
        find, self.value, reached = self.value, None, None
        try:
            step = find(trace) if find else step
            if step is not None and not isinstance(trace, Trace):
                trace.fetch(step)
            reached = step if step is not None and step < len(trace) else None
        except KeyboardInterrupt:
            reached = min(step, len(trace) - 1) if step and len(trace) else None
            raise
        finally:
            self._go_to(reached, trace)

    def draw(
        self, trace: Trace | RealTrace, name_the_law: bool = True, aside: Rich = NOTHING, finding: Finding | None = None
    ) -> Rich:
        """`aside` goes between the verdict on the whole run and its graphs. `finding` is a verdict from elsewhere."""
        is_seeking_break = self.value is _first_broken
        self._follow(trace)
        if is_seeking_break:
            self._first_break = trace, self.step
        is_first_break = self._first_break == (trace, self.step)
        show_if(isinstance(trace, Trace), self.declined)
        source = NOTHING if isinstance(trace, Trace) else remark(f"From {trace.label}.")
        if isinstance(trace.error, AnswerError):  # What a learner's rule left behind may be beyond drawing.
            show_if(False, self.broken)
            return show_verdict(trace, finding=finding) + show_graph(trace.before)
        failure = (assess(trace) if finding is None else finding).failure
        can_seek = self._can_seek and finding is None and self.slider.max > 1  # The search judges as `assess` does.
        show_if(can_seek and failure and failure.law in LAWS_OF_A_STEP, self.broken)
        if self.step is not None:
            step = trace[self.step]
            said = explain_step(trace, self.step) + self._show_declined(step.declined, "on the way to this step")
            if is_first_break:
                said = show_first_break(trace, step) + said
            return source + said + show_change(step, step.error, self._in_full, self._graph_of)
        said = show_verdict(trace, name_the_law, finding) + self._show_declined(trace.declined, "at the end")
        if is_first_break:
            said = banner("warn", "No single step can be blamed.") + said
        return (
            source
            + said
            + aside
            + show_change(whole_run(trace), stopped_at(trace, failure), self._in_full, self._graph_of)
        )

    def _show_declined(self, attempts: Sequence[Attempt], when: str) -> Rich:
        if not self.declined.value or self.declined.layout.display:
            return NOTHING
        reasons = list(dict.fromkeys(map(repr, attempts))) or ["none"]
        earlier = [f"... and {len(reasons) - MAX_DECLINED} before these"] if len(reasons) > MAX_DECLINED else []
        return columns({f"Rules that declined {when}, and why": "\n".join(earlier + reasons[-MAX_DECLINED:])})
