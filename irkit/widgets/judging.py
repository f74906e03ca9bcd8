"""The judge's answer to an exercise: a pass, or the smallest counterexample."""

from collections.abc import Callable
from typing import Any

from IPython.utils.capture import capture_output

from irkit.draw.change import show_change, whole_run
from irkit.draw.graph import show_graph
from irkit.draw.markup import Rich, banner, escape, folded, note, titled
from irkit.draw.verdict import breaks, show_details
from irkit.ir import parse_unverified
from irkit.judge.exercise import Exercise, Verdict
from irkit.judge.laws import Failure
from irkit.passes import Trace
from irkit.widgets.explorer import Explorer
from irkit.widgets.panel import Panel, button, line_up


def show_counterexample(verdict: Verdict, failure: Failure) -> Rich:
    if not failure.program:
        return Rich()
    rules = verdict.rules if failure.flags and not verdict.went_wrong else None
    trace = Trace(failure.program, failure.flags, rules) if rules else None
    intro = Rich(note("The smallest program on which it fails:"))
    if trace is None or not trace.fired:
        return intro + show_graph(parse_unverified(failure.program, allow_unregistered=True))
    return intro + show_change(whole_run(trace), trace.error)


def show_job(exercise: Exercise) -> Rich:
    return Rich(note(f"The job: {exercise.task}"), f"The job: {exercise.task}") if exercise.task else Rich()


def show_printed(verdict: Verdict) -> Rich:
    title = "Your function last printed" if verdict.passed else "On this case your function printed"
    html = titled(title, f"<pre>{escape(verdict.printed)}</pre>")
    return Rich(html, f"{title}:\n{verdict.printed}") if verdict.printed else Rich()


def show_judgement(verdict: Verdict) -> Rich:
    """The plain text starts with "Passed." or "Not yet.", which is how `irkit progress` reads a saved notebook."""
    exercise, failure = verdict.exercise, verdict.failure
    if failure is None:
        said = banner("good", "Passed.", f"The judge tried {verdict.tried:,} cases: {exercise.bounds}.")
        return said + show_job(exercise) + show_printed(verdict)
    headline = f"Not yet. {breaks(failure.law)}" if failure.law else "Not yet."
    said = banner("bad", headline, failure.message, failure.line or "") + show_job(exercise)
    space = Rich(folded("What the judge tries", note(f"Smallest first: {exercise.bounds}.")))
    return said + show_counterexample(verdict, failure) + show_details(failure) + show_printed(verdict) + space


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
        self.show_below(self.explorer)


def judge(exercise: Exercise, answer: Callable[..., Any] | None, explorer: Explorer | None = None) -> Rich | Judgement:
    """Try a function on every small case. In the explorer, if one is given, it becomes the rule "yours"."""
    if explorer and not callable(answer):
        explorer.withdraw(exercise)
    if answer is None:
        return banner("info", "Nothing to judge yet.", "Pass your function in place of `None`.")
    with capture_output(stdout=False, stderr=False):  # A `display(...)` would show once for each of many cases.
        verdict = exercise.judge(answer)
        if explorer and verdict.rules:
            explorer.offer(verdict)
            if verdict.failure and verdict.failure.program:
                return Judgement(verdict, explorer)
        return show_judgement(verdict)
