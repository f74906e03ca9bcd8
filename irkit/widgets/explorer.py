"""The explorer: change the types in a bug's program, and the real pass runs again."""

from collections.abc import Callable, Mapping
from itertools import permutations
from typing import Any

import ipywidgets as w

from irkit.bugs import Bug
from irkit.draw.markup import Rich, note
from irkit.ir import DEFAULT_RULES, RankedType, Rules, ShapedType
from irkit.judge.laws import Failure
from irkit.passes import Trace
from irkit.widgets.panel import Nonsense, Panel, line_up
from irkit.widgets.presets import Settings, preset_buttons
from irkit.widgets.stepper import StepControl
from irkit.widgets.type_editor import MAX_SLIDERS, NumberSlider, TypeEditor


class Explorer(Panel):
    """Each setting of `bug.program` gets a control: a type an editor, a tuple a permutation, a number a slider.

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
            elif isinstance(value, tuple):
                self.controls[name] = w.Dropdown(options=[(str(value), value)], description=name)
            else:
                self.controls[name] = NumberSlider(range(9), value, description=name, layout={"width": "180px"})
        self.rule_sets: dict[str, Rules] = {"faulty": bug.rules, "fixed": DEFAULT_RULES}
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
            if isinstance(control, w.Dropdown) and len(control.value) != rank:
                _offer_permutations(control, tuple(reversed(range(rank))))
        return types | {name: control.value for name, control in self.controls.items()}

    def load(self, settings: Settings) -> None:
        with self.at_once():
            self.loaded = None
            for name, value in settings.items():
                if name in self.editors:
                    self.editors[name].text.value = str(value)
                elif isinstance(value, tuple):
                    _offer_permutations(self.controls[name], value)
                else:
                    self.controls[name].show(value)

    def offer(self, yours: Rules) -> None:
        """Put the learner's rule beside the other two."""
        with self.at_once():
            self.rule_sets["yours"], chosen = yours, self.rule.value
            self.rule.options = list(self.rule_sets)
            self.rule.value = chosen

    def load_failure(self, failure: Failure) -> None:
        with self.at_once():
            self.load(failure.settings or {})
            self.loaded = None if failure.settings else failure.program
            self.rule.value = "yours"
            self.steps.slider.value = self.steps.slider.max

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
        rules = self.rule_sets[self.rule.value]
        if self.bug.flags:
            return self.steps.draw(Trace(program, self.bug.flags, rules)) + picture
        # A bug in the verifier needs no pass, and its types matter more than its graphs, so the picture comes first.
        return self.steps.draw(Trace(program, "canonicalize", rules), aside=picture)


def _offer_permutations(control: w.Dropdown, chosen: tuple[int, ...]) -> None:
    orders = permutations(range(len(chosen))) if len(chosen) <= MAX_SLIDERS else [chosen]
    control.options = [(str(order), order) for order in orders]
    control.value = chosen
