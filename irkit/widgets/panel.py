"""What every widget is: some controls above one picture, which is drawn again whenever a control moves."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any, ClassVar

import ipywidgets as w

from irkit.draw.markup import STYLE, Rich, banner, frame
from irkit.draw.text import show_place
from irkit.ir import Diagnostic, VerificationError

CONTROLS_STYLE = f"<style>{files('irkit.widgets').joinpath('controls.css').read_text(encoding='utf-8')}</style>"


class Nonsense(Exception):
    """The controls are set to something that has no meaning. The message tells the learner why."""


def line_up(*controls: w.Widget, css: str | None = None) -> w.HBox:
    box = w.HBox(controls).add_class("irkit-row")
    return box.add_class(css) if css else box


def button(label: str, action: Callable[[], object]) -> w.Button:
    control = w.Button(description=label, tooltip=label)
    control.on_click(lambda _: action())
    return control


class Panel(w.VBox):  # type: ignore[misc]
    # An exception in an observer reaches only JupyterLab's log, so a panel shows it. Tests have it raised as well.
    raise_errors: ClassVar[bool] = False

    def __init__(self, *rows: w.Widget, watch: list[w.Widget]) -> None:
        self.screen, self.shown, self._paused = w.HTML(), Rich(), False
        super().__init__([w.HTML(STYLE + CONTROLS_STYLE), *rows, self.screen])
        self.add_class("irkit-panel")
        for control in watch:
            control.observe(lambda _: self.refresh(), "value")
        self.refresh()

    def render(self) -> Rich:
        raise NotImplementedError

    def refresh(self) -> None:
        if self._paused:
            return
        self._paused = True  # Rendering may adjust a control, such as the number of steps.
        try:
            self.shown = self.render()
        except Nonsense as error:
            self.shown = banner("warn", "That makes no sense yet.", str(error))
        except Diagnostic as error:
            headline = (
                "The verifier refuses that." if isinstance(error, VerificationError) else "irkit cannot read that."
            )
            place = f"Line {error.location.line}: " if error.location else ""
            self.shown = banner("warn", headline, quoted=place + error.message) + Rich(show_place(error).html)
        except KeyboardInterrupt:
            self.shown = banner("warn", "Interrupted.", "Move a control to go on.")
        except Exception as error:
            self.shown = banner("bad", "This is a fault in irkit.", "Move a control to go on.", repr(error))
            if self.raise_errors:
                raise
        finally:
            self._paused = False
            self.screen.value = frame(self.shown.html)

    @contextmanager
    def at_once(self) -> Iterator[None]:
        """Set several controls, and draw once."""
        was_paused, self._paused = self._paused, True
        try:
            yield
        finally:
            self._paused = was_paused
            self.refresh()

    def __repr__(self) -> str:
        return self.shown.text

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        """ipywidgets cuts the plain text short, and that text is what nbval compares."""
        return {**super()._repr_mimebundle_(**kwargs), "text/plain": repr(self)}
