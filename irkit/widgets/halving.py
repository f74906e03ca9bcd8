"""Finding the pattern that breaks a run, by stopping a real compiler after so many tries."""

from collections.abc import Callable, Sequence

import ipywidgets as w

from irkit.draw.markup import Rich, remark
from irkit.draw.tries import show_search
from irkit.real.log import Stop
from irkit.widgets.panel import Panel, button, line_up


class Halving(Panel):
    """`fails(n)` runs the compiler with only its first `n` tries. It fails with all of them, and not with none."""

    def __init__(
        self, tries: Sequence[Stop], fails: Callable[[int], bool], source: str, guesses: Sequence[int] = ()
    ) -> None:
        self.tries, self.fails, self.source = tries, fails, source
        self.guesses, self.runs = list(guesses), dict[int, bool]()
        self.count = w.IntSlider(0, min=0, max=len(tries), description="N", layout={"width": "420px"})
        self.go = button("Run with N tries", self._guess)
        super().__init__(line_up(self.count, self.go, button("Start again", self._forget)), watch=[self.count])

    def _guess(self) -> None:
        self.guesses.append(self.count.value)
        self.refresh()

    def _forget(self) -> None:
        self.guesses, self.runs = [], {}
        self.refresh()

    def render(self) -> Rich:
        while self.guesses:
            count = self.guesses.pop(0)
            self.runs[count] = self.fails(count)
        flag = f"The button runs it with `--mlir-debug-counter=apply-pattern-count={self.count.value}`."
        return show_search(self.tries, self.runs, self.count.value) + remark(f"{flag} {self.source}")
