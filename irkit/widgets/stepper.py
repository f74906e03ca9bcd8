"""Stepping through a trace, one rule at a time."""

import ipywidgets as w

from irkit.draw.change import show_change, whole_run
from irkit.draw.graph import show_graph
from irkit.draw.markup import Rich, banner, escape, titled
from irkit.draw.verdict import show_verdict
from irkit.ir import DEFAULT_RULES, ModuleOp, Rules
from irkit.judge.exercise.guard import AnswerError
from irkit.passes import Attempt, Pipeline, Trace
from irkit.passes.canonicalize import FOLDS, PATTERNS
from irkit.widgets.panel import Panel, button, line_up

RULES = {rule.__name__: rule for table in (FOLDS, PATTERNS) for rules in table.values() for rule in rules}
MAX_DECLINED = 30
NOTHING = Rich()


def explain_step(trace: Trace, number: int) -> Rich:
    step = trace[number]
    _, name, kind, _, label, _ = step.attempt
    doc = trace.rules[RULES[name]].__doc__ if name in RULES else ""
    what = {"dead code": f"Nothing uses `{label}`, so it is erased."}.get(kind, f"`{name}` on `{label}`. {doc or ''}")
    caption = banner("info", f"Step {number + 1} of {len(trace)}: {kind}.", what)
    if step.error:
        caption += banner("bad", "After this step the program does not verify.", quoted=step.error.message)
    return caption


class StepControl(w.HBox):  # type: ignore[misc]
    """A position for each step of a trace, and a last one for the whole run."""

    def __init__(self, start_at_end: bool) -> None:
        self.slider = w.IntSlider(1, min=1, max=1, readout=False, tooltip="step", layout={"width": "140px"})
        self.back = button("Back", lambda: self._move(-1))
        self.next = button("Next step", lambda: self._move(1))
        self.first = button("First step", lambda: self._move(-self.slider.max))
        self.last = button("Whole run", lambda: self._move(self.slider.max))
        self.declined = w.Checkbox(description="Rules that declined", indent=False, layout={"margin": "2px 12px"})
        self.inputs = [self.slider, self.declined]
        self._follows_end = start_at_end
        super().__init__([self.first, self.back, self.slider, self.next, self.last, self.declined])

    def _move(self, steps: int) -> None:
        self.slider.value += steps  # The slider keeps it within bounds.

    def draw(self, trace: Trace, name_the_law: bool = True, aside: Rich = NOTHING) -> Rich:
        """`aside` goes between the verdict on the whole run and its graphs."""
        at_end = self.slider.value == self.slider.max and (self._follows_end or self.slider.max > 1)
        self.slider.max = len(trace) + 1
        self.slider.value = self.slider.max if at_end else self.slider.value
        self.first.disabled = self.back.disabled = self.slider.value == 1
        self.next.disabled = self.last.disabled = self.slider.value == self.slider.max
        if isinstance(trace.error, AnswerError):  # What a learner's rule left behind may be beyond drawing.
            return show_verdict(trace) + show_graph(trace.before)
        if self.slider.value <= len(trace):
            step = trace[self.slider.value - 1]
            declined = self._show_declined(step.declined, "on the way to this step")
            return explain_step(trace, self.slider.value - 1) + declined + show_change(step, step.error)
        declined = self._show_declined(trace.declined, "at the end")
        return show_verdict(trace, name_the_law) + declined + aside + show_change(whole_run(trace), trace.error)

    def _show_declined(self, attempts: list[Attempt], when: str) -> Rich:
        if not self.declined.value:
            return NOTHING
        reasons = list(dict.fromkeys(map(repr, attempts))) or ["none"]
        earlier = [f"... and {len(reasons) - MAX_DECLINED} before these"] * (len(reasons) > MAX_DECLINED)
        title, text = f"Rules that declined {when}, and why", "\n".join(earlier + reasons[-MAX_DECLINED:])
        return Rich(titled(title, f"<pre>{escape(text)}</pre>"), f"{title}:\n{text}")


class Stepper(Panel):
    """One program through some passes: for each rule that fires, the graph before and after."""

    def __init__(self, program: ModuleOp | str, pipeline: Pipeline, rules: Rules = DEFAULT_RULES) -> None:
        self.trace = Trace(program, pipeline, rules)
        self.steps = StepControl(start_at_end=False)
        super().__init__(line_up(self.steps), watch=self.steps.inputs)

    def render(self) -> Rich:
        return self.steps.draw(self.trace) + Rich(text=repr(self.trace))
