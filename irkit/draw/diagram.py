"""Boxes and arrows. Graphviz places them, and the SVG is written here so that it follows JupyterLab's theme."""

from cmath import phase, rect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from irkit.draw.layout import place
from irkit.draw.markup import escape, svg

CHAR, LINE = 7.25, 15  # The size of one character of the 12px monospace font.
ARROWHEAD = (0, -8 + 3.5j, -8 - 3.5j)  # Pointing right. Complex numbers, since multiplying turns them.
BADGES = {"new": "+", "erased": "\N{MINUS SIGN}", "changed": "~", "failing": "!"}
Line = list[tuple[str, str]]  # Pieces of text, each with its CSS class.


@dataclass
class Box:
    key: str
    lines: list[Line]
    mark: str = ""  # A CSS class.
    badge: str = ""
    rounded: bool = False

    @cached_property
    def texts(self) -> list[str]:
        return ["".join(text for text, _ in line) for line in self.lines]

    @cached_property
    def size(self) -> tuple[float, float]:
        return CHAR * max(map(len, self.texts)) + 14, LINE * len(self.lines) + 7


class Arrow(NamedTuple):
    tail: str
    head: str
    label: str = ""
    mark: str = ""


def _text(x: float, y: float, line: Line) -> str:
    """The browser pays for each element at each move of a slider, so a line in one style is one element."""
    pieces = [(escape(text), kind) for text, kind in line if text]
    if len(pieces) == 1:
        return f'<text class="{pieces[0][1]}" x="{x:.0f}" y="{y:.0f}">{pieces[0][0]}</text>'
    spans = "".join(f'<tspan class="{kind}">{text}</tspan>' if kind else text for text, kind in pieces)
    return f'<text x="{x:.0f}" y="{y:.0f}">{spans}</text>'


def _box(box: Box, x: float, y: float) -> str:
    width, height = box.size
    left, top = round(x - width / 2), round(y - height / 2)
    parts = [f'<rect x="{left}" y="{top}" width="{width:.0f}" height="{height}" rx="{12 if box.rounded else 2}"/>']
    parts += (_text(x, top + LINE * number, line) for number, line in enumerate(box.lines, 1))
    if badge := box.badge or BADGES.get(box.mark):
        size, left, top = round(CHAR * len(badge) + 8), left - 7, top - (9 if len(badge) == 1 else 12)
        parts.append(f'<rect class="badge" x="{left}" y="{top}" width="{size}" height="14" rx="7"/>')
        parts.append(f'<text class="badge" x="{left + size / 2}" y="{top + 11}">{escape(badge)}</text>')
    return f'<g class="marked {box.mark}">{"".join(parts)}</g>' if box.mark else "".join(parts)


def _arrow(arrow: Arrow, points: list[tuple[float, float]], label_at: tuple[float, float] | None) -> str:
    tip, start, *curve = points
    heading = rect(1, phase(complex(*tip) - complex(*curve[-1])))
    corners = (complex(*tip) + heading * corner for corner in ARROWHEAD)
    path = "M{:.0f} {:.0f}C".format(*start) + " ".join(f"{x:.0f} {y:.0f}" for x, y in curve)
    body = f'<path d="{path}"/><polygon points="{" ".join(f"{z.real:.1f},{z.imag:.1f}" for z in corners)}"/>'
    body += _text(label_at[0], label_at[1] + 3, [(arrow.label, "small")]) if label_at else ""
    return f'<g class="marked {arrow.mark}">{body}</g>' if arrow.mark else body


def diagram(boxes: Sequence[Box], arrows: Sequence[Arrow], description: str) -> str:
    if not boxes:
        return ""
    numbers = {box.key: number for number, box in enumerate(boxes)}
    links = tuple((numbers[arrow.tail], numbers[arrow.head], len(arrow.label)) for arrow in arrows)
    placement = place(tuple(box.size for box in boxes), links)
    body = [_arrow(arrow, *placement.arrows[number]) for number, arrow in enumerate(arrows)]
    body += [_box(box, *placement.boxes[str(number)]) for number, box in enumerate(boxes)]
    return svg(placement.width, placement.height, "".join(body), description)


def legend(marks: Iterable[str]) -> str:
    """What the marks in use mean."""
    used = set(marks)
    keys = "".join(f'<span class="{mark}"><b>{sign}</b> {mark}</span>' for mark, sign in BADGES.items() if mark in used)
    return f'<div class="legend">{keys}</div>'
