"""Two tensor types as sets of shapes, and what a cast from one to the other does."""

from irkit.draw.casts import cast_facts, explain_cast
from irkit.draw.lattice import show_lattice, show_shared_shapes
from irkit.draw.markup import Rich, banner, row, titled
from irkit.ir import shape_of
from irkit.widgets.panel import Panel, line_up
from irkit.widgets.presets import Settings, preset_buttons
from irkit.widgets.type_editor import TypeEditor

DEFAULTS = {"a": "tensor<2x3xf32>", "b": "tensor<?x3xf32>"}
PRESETS = {
    "forgets it all": {"b": "tensor<*xf32>"},
    "asserts": {"a": "tensor<*xf32>"},
    "sizes clash": {"b": "tensor<4x3xf32>"},
    "ranks clash": {"b": "tensor<?xf32>"},
    "element types clash": {"b": "tensor<2x?xf16>"},
}


class TypeSets(Panel):
    def __init__(self) -> None:
        self.editors = {name: TypeEditor(name, type) for name, type in DEFAULTS.items()}
        self.presets = preset_buttons(self.load, DEFAULTS, PRESETS)
        editors = self.editors.values()
        super().__init__(self.presets, line_up(*editors, css="irkit-editors"), watch=[e.text for e in editors])

    def load(self, settings: Settings) -> None:
        with self.at_once():
            for name, text in settings.items():
                self.editors[name].text.value = text

    def render(self) -> Rich:
        a, b = (editor.type for editor in self.editors.values())
        effects = {fact.effect for fact in cast_facts(a, b)}
        if "clash" in effects:
            verdict = banner("bad", "A cast from a to b is illegal.", "No tensor has both types.")
        elif "asserts" in effects:
            verdict = banner(
                "warn", "A cast from a to b is legal, and may be false.", "Some tensors of a are not in b."
            )
        else:
            verdict = banner("good", "A cast from a to b is always true.", "Every tensor of a is in b.")
        parts = {
            "The lattice": show_lattice(shape_of(a), shape_of(b)),
            "Who admits which shape, up to 8x8": show_shared_shapes(shape_of(a), shape_of(b)),
            "The cast, fact by fact": explain_cast(a, b),
        }
        html = row(*(titled(title, part.html) for title, part in parts.items()))
        return verdict + Rich(html, "\n".join(part.text for part in parts.values()))
