"""The explorer: change the types in a bug's program, and the real pass runs again."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from itertools import permutations
from typing import Any

import ipywidgets as w

from irkit.bugs import Bug
from irkit.draw.markup import Rich, note
from irkit.draw.verdict import assess
from irkit.ir import DEFAULT_RULES, RankedType, ShapedType
from irkit.judge.exercise import Exercise, Finding, Verdict
from irkit.passes import Trace
from irkit.widgets.panel import Nonsense, Panel, line_up
from irkit.widgets.presets import Settings, preset_buttons
from irkit.widgets.steps import StepControl
from irkit.widgets.type_editor import MAX_SLIDERS, Menu, NumberSlider, TypeEditor


class Explorer(Panel):
    """Each setting of `bug.program` gets a control: a type an editor, a tuple or a StrEnum a menu, a number a slider.

    `picture` takes the same settings, and draws something more under the graphs.
    """

    def __init__(
        self, bug: Bug, presets: Mapping[str, Settings] | None = None, picture: Callable[..., Rich] | None = None
    ) -> None:
        self.bug, self.picture = bug, picture
        self.editors: dict[str, TypeEditor] = {}
        self.controls: dict[str, Any] = {}
        for name, value in bug.defaults.items():
            if isinstance(value, ShapedType):
                self.editors[name] = TypeEditor(name, value)
            elif isinstance(value, StrEnum):
                self.controls[name] = Menu(type(value), value=value, description=name)
            elif isinstance(value, tuple):
                self.controls[name] = w.Dropdown(options=[(str(value), value)], description=name)
            else:
                self.controls[name] = NumberSlider(range(9), value, description=name, layout={"width": "180px"})
        # Each choice of rule, with the exercise whose judge gives the verdict on it.
        self.rule_sets = {"faulty": (bug.rules, bug.exercise), "fixed": (DEFAULT_RULES, bug.exercise)}
        self.rule = w.ToggleButtons(options=list(self.rule_sets), description="Rule")
        self.steps = StepControl(start_at_end=True)
        self.presets = preset_buttons(self.load, bug.defaults, presets or {})
        self.loaded: str | None = None  # A program from the judge that the controls cannot express.
        inputs = [*(editor.text for editor in self.editors.values()), *self.controls.values()]
        for control in inputs:
            control.observe(lambda _: setattr(self, "loaded", None), "value")
        super().__init__(
            self.presets,
            line_up(*self.editors.values(), css="irkit-editors"),
            line_up(*self.controls.values(), self.rule, self.steps),
            watch=[*inputs, self.rule, *self.steps.inputs],
        )

    @property
    def settings(self) -> dict[str, Any]:
        types = {name: editor.type for name, editor in self.editors.items()}
        rank = next((type.rank for type in reversed(types.values()) if isinstance(type, RankedType)), 0)
        for control in self.controls.values():
            if isinstance(control.value, tuple) and len(control.value) != rank:
                _offer_permutations(control, tuple(reversed(range(rank))))
        return types | {name: control.value for name, control in self.controls.items()}

    def load(self, settings: Settings) -> None:
        with self.at_once():
            self.loaded = None
            for name, value in settings.items():
                if name in self.editors:
                    self.editors[name].load(value)
                elif isinstance(value, tuple):
                    _offer_permutations(self.controls[name], value)
                else:
                    self.controls[name].show(value)

    def _choice_for(self, exercise: Exercise) -> str:
        return "your stretch" if exercise is self.bug.stretch else "yours"

    def offer(self, verdict: Verdict) -> None:
        """Put the learner's rule beside the others, in place of their last answer to the same exercise."""
        assert verdict.rules
        self.rule_sets[self._choice_for(verdict.exercise)] = verdict.rules, verdict.exercise
        self._list_rules()

    def withdraw(self, exercise: Exercise) -> None:
        self.rule_sets.pop(self._choice_for(exercise), None)
        self._list_rules()

    def _list_rules(self) -> None:
        with self.at_once():
            chosen, self.rule.options = self.rule.value, list(self.rule_sets)
            self.rule.value = chosen if chosen in self.rule_sets else "faulty"

    def show_case(self, settings: Settings, rule: str) -> None:
        """Go to the whole run of one rule on these settings."""
        with self.at_once():
            self.load(settings)
            self.rule.value = rule
            self.steps.slider.value = self.steps.slider.max

    def load_failure(self, verdict: Verdict) -> None:
        assert verdict.failure
        with self.at_once():
            self.offer(verdict)
            self.show_case(verdict.failure.settings or {}, self._choice_for(verdict.exercise))
            self.loaded = None if verdict.failure.settings else verdict.failure.program

    def aside(self, trace: Trace) -> Rich:
        """What a subclass shows of the whole run, right under the verdict."""
        return Rich()

    def render(self) -> Rich:
        if self.loaded:
            return Rich(note("This is the judge's program. Change a type to go back.")) + self._run(self.loaded, Rich())
        settings = self.settings
        try:
            program = self.bug.program(**settings)
        except ValueError as error:
            raise Nonsense(str(error)) from None
        return self._run(program, self.picture(**settings) if self.picture else Rich())

    def _run(self, program: str, picture: Rich) -> Rich:
        rules, exercise = self.rule_sets[self.rule.value]
        trace = Trace(program, self.bug.flags or "canonicalize", rules)
        return self.draw(trace, exercise.examine(program, rules), picture)

    def draw(self, trace: Trace, finding: Finding, picture: Rich) -> Rich:
        """One run of the chosen rule, and what the judge made of it."""
        if self.bug.flags:
            return self.steps.draw(trace, finding=finding, aside=self.aside(trace)) + picture
        # A bug in the verifier needs no pass, so its judge runs none. Its types matter more than its graphs.
        finding = assess(trace) if finding == Finding() else finding
        return self.steps.draw(trace, finding=finding, aside=self.aside(trace) + picture)


def _offer_permutations(control: w.Dropdown, chosen: tuple[int, ...]) -> None:
    orders = permutations(range(len(chosen))) if len(chosen) <= MAX_SLIDERS else [chosen]
    control.options = [(str(order), order) for order in orders]
    control.value = chosen
