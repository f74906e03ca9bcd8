"""A bug hunt in one panel: find an input, name the law, and point at the step."""

from itertools import zip_longest

import ipywidgets as w

from irkit.draw.markup import Rich, banner, copyable
from irkit.draw.verdict import find_failure
from irkit.ir import Diagnostic, ModuleOp, parse, print_ir
from irkit.judge.errors import CannotRun
from irkit.judge.interpreter import example_inputs
from irkit.judge.laws import Law
from irkit.passes import Trace
from irkit.primers.mysteries import Mystery
from irkit.widgets.panel import Panel, button, line_up
from irkit.widgets.questions import staged
from irkit.widgets.source import pasteable
from irkit.widgets.steps import StepControl
from irkit.widgets.typed import Typed

SIGNS = {
    Law.FINISHES: "this pass neither crashes nor loops.",
    Law.VERIFIES: "the verifier has no complaint about the end result.",
    Law.SAME: "that law compares two programs that can both be run.",
    Law.FORGETS_NOTHING: "every signature promises what it did.",
    Law.ALGEBRA: "no helper here gives two answers to one question. What does the run end in?",
}


def first_wrong_step(trace: Trace, flags: list[str]) -> int | None:
    """Where this run first leaves the path that the fixed compiler takes."""
    fixed = Trace(trace.before, flags)
    for number, (step, right) in enumerate(zip_longest(trace, fixed)):
        if step is None or right is None or print_ir(step.after) != print_ir(right.after):
            return number
    return None


def never_defined(module: ModuleOp) -> bool:
    try:
        example_inputs(module)
    except Diagnostic as error:
        return not isinstance(error, CannotRun)  # What irkit cannot run gets the benefit of the doubt.
    return False


class Hunt(Panel):
    """A compiler with one unnamed bug, and a program that does not show it yet."""

    def __init__(self, mystery: Mystery) -> None:
        self.mystery, self.exercise = mystery, mystery.bug.exercise
        self.program = w.Textarea(mystery.start, rows=mystery.start.count("\n") + 2, tooltip="the program")
        laws = [(str(law), law) for law in Law if law is not Law.DOES_ITS_JOB]
        self.law = w.Dropdown(options=[("which?", ""), *laws], description="It breaks")
        self.steps = StepControl(start_at_end=True, can_seek=False)
        self.accuse = button("Blame this step", self._accuse)
        self.reset = button("Reset", self._reset)
        self.typed = Typed(self.program, mystery.start)
        self._is_accusing = False  # The answer to a blame lasts until anything that it was about changes.
        for control in (self.program, self.law, self.steps.slider):
            control.observe(lambda _: setattr(self, "_is_accusing", False), "value")
        super().__init__(
            self.program,
            line_up(self.law, self.reset, self.typed.button),
            line_up(self.steps, self.accuse),
            watch=[self.program, self.law, *self.steps.inputs],
        )

    def _reset(self) -> None:
        with self.at_once():
            self.typed.replace(self.mystery.start)
            self.law.value = ""

    def _accuse(self) -> None:
        self._is_accusing = True
        self.refresh()

    def render(self) -> Rich:
        bug = self.mystery.bug
        trace = Trace(parse(self.program.value), bug.flags, bug.rules)
        view = self.steps.draw(trace, name_the_law=False)
        return self._progress(trace) + view

    def _progress(self, trace: Trace) -> Rich:
        bug, failure = self.mystery.bug, find_failure(trace)
        culprit = first_wrong_step(trace, bug.flags) if failure else None
        reproduced = failure is not None and failure.law is bug.law and not never_defined(trace.before)
        self.accuse.disabled = not (reproduced and self.law.value is bug.law)
        if failure is None or culprit is None:
            return banner("info", "1 of 3: find the input.", "Edit the program until the symptom shows.")
        if failure.law is not bug.law:
            return banner("warn", "1 of 3: close.", f"That breaks the compiler, but {self.mystery.near_miss}")
        if not reproduced:
            problem = "no input gives this program a meaning: a cast is always false, or an access out of bounds."
            return banner(
                "warn", "1 of 3: close.", f"That breaks the compiler, but {problem} The report's program runs."
            )
        if self.law.value is not bug.law:
            retry = f"Not that one: {SIGNS[self.law.value]}" if self.law.value else "Which law does it break?"
            return banner("info", "2 of 3: you have reproduced it.", retry)
        if not self._is_accusing:
            return banner("info", "3 of 3: that is the law.", "Go to the first step that goes wrong, and blame it.")
        if self.steps.step is None:
            return banner("warn", "3 of 3: this is the whole run.", "Go back to a single step, and blame that.")
        if self.steps.step != culprit:
            return banner("warn", "3 of 3: not that one.", "Find the first step that a right compiler would not take.")
        advice = f"It is `--bug={bug.name}`. Click the code to select it, copy it into the next cell, and fix it."
        advice += f" {self.exercise.task}"
        code = f"{self.mystery.tools}\n{pasteable(bug.faulty)}"
        return banner("good", "Found.", advice) + Rich(copyable(code), code)

    def hints(self) -> Rich:
        """From where to look for an input, through the repair, to the solution."""
        stages = [*self.mystery.hints, *self.exercise.hints]
        return staged(stages, pasteable(self.exercise.solution), self.exercise.explanation)
