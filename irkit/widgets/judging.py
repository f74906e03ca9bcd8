"""The judge's answer to an exercise: a pass, or the smallest counterexample."""

from collections.abc import Callable
from typing import Any

from irkit.draw.change import show_change, whole_run
from irkit.draw.graph import show_graph
from irkit.draw.markup import Rich, banner, note
from irkit.draw.verdict import breaks, show_details
from irkit.judge.exercise import Exercise, Verdict
from irkit.judge.exercise.guard import AnswerError
from irkit.judge.laws import Failure
from irkit.passes import Trace
from irkit.widgets.explorer import Explorer
from irkit.widgets.panel import Panel, button, line_up


def show_counterexample(verdict: Verdict, failure: Failure) -> Rich:
    if not failure.program:
        return Rich()
    trace = Trace(failure.program, failure.flags, verdict.rules) if verdict.rules and failure.flags else None
    intro = Rich(note("The smallest program on which it fails:"))
    if trace is None or not trace.fired or isinstance(trace.error, AnswerError):
        return intro + show_graph(failure.program)
    return intro + show_change(whole_run(trace), trace.error)


def show_judgement(verdict: Verdict) -> Rich:
    if (failure := verdict.failure) is None:
        return banner("good", "Passed.", f"The judge tried {verdict.tried} cases: {verdict.exercise.bounds}")
    headline = f"Not yet. {breaks(failure.law)}" if failure.law else "Not yet."
    said = banner("bad", headline, failure.message, failure.line or "")
    return said + show_counterexample(verdict, failure) + show_details(failure)


class Judgement(Panel):
    """A failed exercise, with a button that opens the counterexample in the explorer."""

    def __init__(self, verdict: Verdict, explorer: Explorer) -> None:
        self.verdict, self.explorer = verdict, explorer
        super().__init__(watch=[])
        self.load = button("Load it in the explorer", self._load)
        self.children += (line_up(self.load),)

    def render(self) -> Rich:
        return show_judgement(self.verdict)

    def _load(self) -> None:
        self.explorer.load_failure(self.verdict)
        if self.explorer not in self.children:  # A second view of it, so that nobody has to scroll up.
            self.children += (self.explorer,)


def judge(exercise: Exercise, answer: Callable[..., Any] | None, explorer: Explorer | None = None) -> Rich | Judgement:
    """Try a function on every small case. In the explorer, if one is given, it becomes the rule "yours"."""
    if explorer and not callable(answer):
        explorer.withdraw(exercise)
    if answer is None:
        return banner("info", "Nothing to judge yet.", "Pass your function in place of `None`.")
    verdict = exercise.judge(answer)
    if explorer and verdict.rules:
        explorer.offer(verdict)
        if verdict.failure and verdict.failure.program:
            return Judgement(verdict, explorer)
    return show_judgement(verdict)
