"""A map, drawn by matplotlib."""

from __future__ import annotations

import io
import re
from typing import TYPE_CHECKING, Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

if TYPE_CHECKING:
    from irkit.draw.maps import Map

INK, RULE = "#000000", "#c8ccd0"
FILLS = {"blank": "#fefefe", "plain": "#e4e7eb", "good": "#bfe3cb", "warn": "#fbdca8", "bad": "#f2897f"}
VARIABLES = {INK: "--ink", RULE: "--line"} | {colour: f"--{tone}-cell" for tone, colour in FILLS.items()}


def draw_figure(map: Map) -> Figure:
    height = 0.27 * len(map.rows.labels) + 0.05 * max(len(label) for label in map.columns.labels) + 1.25
    figure = Figure(figsize=(8.8, height), dpi=100, layout="constrained")
    panels = figure.subplots(1, len(map.grids), sharey=True, squeeze=False)[0]
    for number, axes in enumerate(panels):
        _draw_grid(axes, map, number)
    panels[0].set_ylabel(map.rows.title, parse_math=False)
    keys = [Patch(fc=FILLS[kind.tone], ec=RULE, label=words) for kind, words in map.key.items()]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False, fontsize=9)
    return figure


def _draw_grid(axes: Axes, map: Map, number: int) -> None:
    title, grid = list(map.grids.items())[number]
    for y, cells in enumerate(grid):
        for x, (kind, text) in enumerate(cells):
            box = Rectangle((x - 0.5, y - 0.5), 1, 1, fc=FILLS[kind.tone], ec=RULE, lw=0.6, clip_on=False)
            axes.add_artist(box).set(gid=f"cell-{number}-{y}-{x}", in_layout=False)
            axes.text(x, y, text or kind.sign, ha="center", va="center", size=9, parse_math=False, in_layout=False)
    rows, columns = map.rows.labels, map.columns.labels
    labels: dict[str, Any] = {"family": "monospace", "size": 8.5, "parse_math": False}
    axes.set_xticks(range(len(columns)), columns, rotation=40, ha="right", rotation_mode="anchor", **labels)
    axes.set_yticks(range(len(rows)), rows, **labels)
    axes.tick_params(length=0)
    axes.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(rows) - 0.5, -0.5), frame_on=False)
    axes.set_title(title, size=11, parse_math=False)
    axes.set_xlabel(map.columns.title, parse_math=False)


def themed_svg(figure: Figure) -> str:
    """The figure with real text and no paper of its own, and with the style sheet's colours in place of its own."""
    file = io.StringIO()
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(
            file, format="svg", transparent=True, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    svg = re.sub(r"^.*?(?=<svg)|<style.*?</style>", "", file.getvalue(), flags=re.DOTALL)
    svg = re.sub(r"(fill|stroke): (#\w{6})", lambda found: f"{found[1]}: var({VARIABLES.get(found[2], '--ink')})", svg)
    return re.sub(r'<g id="[^"]*"', "<g", svg.replace('<g id="cell-', '<g data-cell="'))
