"""Stepping through the trips of a loop, to see what it really carries."""

import ipywidgets as w

from irkit.draw.markup import Rich, banner, folded
from irkit.draw.text import show
from irkit.draw.trips import LoopRun, parameters, show_claim, show_trip, show_trips, watch
from irkit.ir import ModuleOp, index, parse, verifies
from irkit.judge.walk import entry_point
from irkit.passes import Trace
from irkit.support.words import plural
from irkit.widgets.explorer import Explorer
from irkit.widgets.panel import Panel, button, line_up


def _caption(run: LoopRun, number: int) -> Rich:
    count = len(run.trips)
    if run.error and number >= run.last_row:
        place = "After the loop" if run.results else f"On trip {count}" if count else "Before the first trip"
        return banner("bad", f"{place} the run stops.", quoted=run.error.message)
    if number < count:
        source = f"what trip {number} yielded" if number else "the first value"
        return banner("info", f"Trip {number + 1}.", f"`%{run.loop.iter_args[0].name}` is {source}.")
    result = "what the last one yielded" if count else "the first value, and nothing in the body has run"
    return banner("info", f"After {plural(count, 'trip')}.", f"The result is {result}.")


class Trips(Panel):
    """Runs the first `scf.for` of a function. Each `index` argument gets a slider, which `numbers` sets by name."""

    def __init__(self, program: ModuleOp | str, **numbers: int) -> None:
        self.program, self.module = program, parse(program) if isinstance(program, str) else program
        names = [value.name or "" for value in parameters(entry_point(self.module, None)) if value.type == index]
        if unknown := numbers.keys() - set(names):
            raise TypeError(f"the function has no index argument %{min(unknown)}")
        starts = dict.fromkeys(names, 2) | numbers
        self.numbers = {
            name: w.IntSlider(start, min=0, max=max(10, start), description=f"%{name}")
            for name, start in starts.items()
        }
        self.trip = w.IntSlider(0, min=0, max=0, readout=False, tooltip="trip", layout={"width": "140px"})
        self.back, self.next = button("Back", lambda: self._move(-1)), button("Next trip", lambda: self._move(1))
        controls = line_up(*self.numbers.values(), self.back, self.trip, self.next)
        super().__init__(controls, watch=[*self.numbers.values(), self.trip])

    def _move(self, trips: int) -> None:
        self.trip.value += trips  # The slider keeps it within bounds.

    def render(self) -> Rich:
        run = watch(self.module, {name: slider.value for name, slider in self.numbers.items()})
        self.trip.max = max(0, run.last_row)
        number = self.trip.value
        self.back.disabled, self.next.disabled = number == 0, number == self.trip.max
        body = show_trip(run, number) if number < len(run.trips) else Rich()
        return (
            _caption(run, number)
            + show_trips(run, number)
            + body
            + Rich(folded("The program", show(self.program).html))
        )


class LoopExplorer(Explorer):
    """The explorer of `loop-cast`. Under its verdict, it tries the exact type on each trip."""

    def aside(self, trace: Trace) -> Rich:
        return show_claim(trace.before, {"rounds": 3}) if verifies(trace.before) else Rich()
