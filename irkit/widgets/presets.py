"""Buttons that set several controls at once."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import ipywidgets as w

from irkit.widgets.panel import button, line_up

Settings = Mapping[str, Any]


def preset_buttons(load: Callable[[Settings], None], defaults: Settings, presets: Mapping[str, Settings]) -> w.HBox:
    """A preset names only the settings in which it differs from the defaults."""
    buttons = [button(name, partial(load, {**defaults, **changes})) for name, changes in presets.items()]
    return line_up(w.Label("Try"), *buttons, button("Reset", partial(load, defaults)))
