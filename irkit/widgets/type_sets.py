"""Two tensor types as sets of shapes, and what a cast from one to the other does."""

from irkit.draw.casts import explain_cast
from irkit.draw.lattice import show_lattice, show_shared_shapes
from irkit.draw.markup import Rich, banner, remark, row, titled
from irkit.ir import TensorType, shape_of
from irkit.ir.facts import cast_facts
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
                self.editors[name].load(text)

    def render(self) -> Rich:
        a, b = (editor.type for editor in self.editors.values())
        parts = {"The lattice": show_lattice(a, b)}
        if a.element_type == b.element_type:
            parts["Who admits which shape, up to 8x8"] = show_shared_shapes(shape_of(a), shape_of(b))
        parts["The cast, fact by fact"] = explain_cast(a, b)
        html = row(*(titled(title, part.html) for title, part in parts.items()))
        shown = _verdict(a, b) + Rich(html, "\n".join(part.text for part in parts.values()))
        if any(getattr(type, "encoding", None) for type in (a, b)):
            shown += remark("The pictures show shapes, and leave out the encodings.")
        return shown


def _verdict(a: TensorType, b: TensorType) -> Rich:
    facts = list(cast_facts(a, b))
    clashes = {fact.kind for fact in facts if fact.effect == "clash"}
    if clashes - {"encoding"}:
        why = " Each element type has a lattice of its own." if "element type" in clashes else ""
        return banner("bad", "A cast from a to b is illegal.", f"No tensor has both types.{why}")
    if clashes:
        why = "The shapes overlap, and the verifier does not compare encodings."
        return banner("warn", "A cast from a to b is legal, although the encodings differ.", why)
    if asserted := {fact.kind for fact in facts if fact.effect == "asserts"}:
        why = "It asserts an encoding." if asserted == {"encoding"} else "Some tensors of a are not in b."
        return banner("warn", "A cast from a to b is legal, and may be false.", why)
    return banner("good", "A cast from a to b is always true.", "Every tensor of a is in b.")
