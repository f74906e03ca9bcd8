"""A map whose cells can be opened in an explorer."""

import ipywidgets as w

from irkit.draw.maps import Map
from irkit.draw.markup import Rich, note
from irkit.widgets.explorer import Explorer
from irkit.widgets.panel import Panel, button, line_up


class MapPicker(Panel):
    """Click a cell, or choose it from the menus. The explorer then appears under the map, with that cell in it."""

    def __init__(self, map: Map, explorer: Explorer) -> None:
        self.map, self.explorer = map, explorer
        self.rule = w.Dropdown(options=[title.removesuffix(" rule") for title in map.grids], description="Rule")
        self.row = w.Dropdown(options=map.rows.labels, description=map.rows.title)
        self.column = w.Dropdown(options=map.columns.labels, description=map.columns.title)
        self.load = button("Load it in the explorer", self._load)
        super().__init__(line_up(self.rule, self.row, self.column, self.load, css="irkit-picker"), watch=[])

    def render(self) -> Rich:
        return Rich(self.map.html + note("Click a cell to load it in the explorer."), repr(self.map))

    def _load(self) -> None:
        self.explorer.show_case(self.map.settings(self.row.index, self.column.index), self.rule.value)
        self.show_below(self.explorer)
