"""Keeping what a learner typed, when a button, a file or a new run of the cell puts something else in its box."""

from typing import ClassVar

import ipywidgets as w

from irkit.widgets.panel import button, show_if

BRING_BACK = "Bring back my text"


class Typed:
    """Code changes the box only through `replace`, so any other change was typed.

    Each press of `button` brings back another text. A box inherits those of the earlier boxes with its `key`.
    `is_typed` says that its first text is the learner's too.
    """

    _by_key: ClassVar[dict[str, list["Typed"]]] = {}

    def __init__(self, box: w.Text | w.Textarea, key: str, label: str = BRING_BACK, is_typed: bool = False) -> None:
        self.box, self.button = box, button(label, self._bring_back)
        self.button.tooltip = BRING_BACK
        self._first = box.value
        self._replacement: str | None = None if is_typed else box.value
        earlier = self._by_key.setdefault(key, [])
        inherited = (text for each in earlier for text in each._texts() if text != each._first)
        self._kept = list(dict.fromkeys(inherited))  # The last comes back first.
        earlier.append(self)
        show_if(self._others(), self.button)

    def _others(self) -> list[str]:
        return [text for text in self._kept if text != self.box.value]

    def _texts(self) -> list[str]:
        was_typed = self.box.value != self._replacement and self.box.value.strip()
        return [*self._others(), self.box.value] if was_typed else self._kept

    def replace(self, text: str) -> None:
        self._kept, self._replacement = self._texts(), text
        self.box.value = text
        show_if(self._kept, self.button)

    def _bring_back(self) -> None:
        if others := self._others():
            *rest, text = others
            self._kept, self._replacement = [self.box.value, *rest], None
            self.box.value = text
