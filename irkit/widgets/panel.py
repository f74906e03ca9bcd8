"""What every widget is: some controls above one picture, which is drawn again whenever a control moves."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any, ClassVar

import ipywidgets as w

from irkit.draw.markup import KEEP_KEYS, STYLE, Rich, banner, escape, frame
from irkit.draw.text import show_place
from irkit.ir import Diagnostic, ParseError, VerificationError

CSS, SCRIPT = (
    files("irkit.widgets").joinpath(f"controls.{kind}").read_text(encoding="utf-8") for kind in ("css", "js")
)
# A widget's HTML never runs a <script>, but it does run the `onload` of a <style>.
START = f"const panel = this.closest('.irkit-panel'); panel.onkeydown = event => {{ {KEEP_KEYS} }}; ({SCRIPT})(panel)"
HEAD = f'{STYLE}<style onload="{escape(START)}">{CSS}</style>'


class Nonsense(Exception):
    """The controls are set to something that has no meaning. The message tells the learner why."""


def line_up(*controls: w.Widget, css: str | None = None) -> w.HBox:
    box = w.HBox(controls).add_class("irkit-row")
    return box.add_class(css) if css else box


def button(label: str, action: Callable[[], object]) -> w.Button:
    control = w.Button(description=label, tooltip=label)
    control.on_click(lambda _: action())
    return control


def show_if(is_needed: object, *controls: w.Widget) -> None:
    for control in controls:
        control.layout.display = None if is_needed else "none"


def with_line(error: Diagnostic) -> str:
    return f"Line {error.location.line}: {error.message}" if error.location else error.message


def explain(error: Diagnostic) -> Rich:
    headlines = {VerificationError: "The verifier refuses that.", ParseError: "irkit cannot read that."}
    headline = next((text for kind, text in headlines.items() if isinstance(error, kind)), "That cannot be run.")
    return banner("warn", headline, quoted=with_line(error)) + Rich(show_place(error).html)


class Panel(w.VBox):  # type: ignore[misc]
    # An exception in an observer reaches only JupyterLab's log, so a panel shows it. Tests have it raised as well.
    raise_errors: ClassVar[bool] = False

    def __init__(self, *rows: w.Widget, watch: list[w.Widget]) -> None:
        self.screen, self.shown, self._paused = w.HTML(), Rich(), False
        super().__init__([w.HTML(HEAD), *rows, self.screen])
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
            self.shown = explain(error)
        except KeyboardInterrupt:
            self.shown = banner("warn", "Interrupted.", "Move a control to go on.")
        except Exception as error:
            self.shown = banner("bad", "This is a fault in irkit.", "Move a control to go on.", repr(error))
            if self.raise_errors:
                raise
        finally:
            self._paused = False
            self.screen.value = frame(self.shown.html)

    def show_below(self, other: w.Widget) -> None:
        """A second view of another panel, so that nobody has to scroll up to it."""
        if other not in self.children:
            self.children += (other,)

    def show_progress(self, done: float, text: str) -> None:
        """While `render` is slow, this stands in place of the old picture, which is about something else."""
        said = banner("info", "Working.", "To stop, interrupt the kernel with the square button.", text)
        self.screen.value = frame(f'{said.html}<progress value="{done:.2f}" aria-label="progress"></progress>')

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
