"""Keeping what a learner typed, when a button, a file or a new run of the cell puts something else in its box."""

from typing import ClassVar

import ipywidgets as w

from irkit.widgets.panel import button, show_if


class Typed:
    """Code changes the box only through `replace`, so any other change was typed.

    A box inherits the texts of the last one with its `key`. Each press of `button` brings back another.
    `is_typed` says that the first text is the learner's too.
    """

    _latest: ClassVar[dict[str, "Typed"]] = {}

    def __init__(
        self, box: w.Text | w.Textarea, key: str, label: str = "Bring back my text", is_typed: bool = False
    ) -> None:
        self.box, self.button = box, button(label, self._bring_back)
        self.button.tooltip = "Bring back my text"
        self._replacement: str | None = None if is_typed else box.value
        self._kept: list[str] = []  # The last comes back first.
        if earlier := self._latest.get(key):
            self._kept = [text for text in earlier._texts() if text != box.value]
        self._latest[key] = self
        show_if(self._kept, self.button)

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
