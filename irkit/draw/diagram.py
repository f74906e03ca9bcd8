"""Boxes, frames and arrows. The SVG is written here, so that it follows JupyterLab's theme."""

from cmath import phase, rect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from irkit.draw.layout import Cluster, Link, Point, Route, place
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
    inside: str | None = None  # The key of another box, which then heads a frame around this one.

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
    points_up: bool = False  # It goes back, as to the next trip of a loop.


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


def _frame(head: Box, corners: tuple[Point, Point]) -> str:
    (left, top), (right, bottom) = corners
    place = f'x="{left:.0f}" y="{top:.0f}" width="{right - left:.0f}" height="{bottom - top:.0f}"'
    return f'<rect class="frame {head.mark}" {place} rx="6"/>'


def _arrow(arrow: Arrow, route: Route) -> str:
    tip, (start, *curve) = complex(*route.tip), route.curve
    heading = rect(1, phase(tip - complex(*curve[-1])))
    corners = (tip + heading * corner for corner in ARROWHEAD)
    path = "M{:.0f} {:.0f}C".format(*start) + " ".join(f"{x:.0f} {y:.0f}" for x, y in curve)
    body = f'<path d="{path}"/><polygon points="{" ".join(f"{z.real:.1f},{z.imag:.1f}" for z in corners)}"/>'
    body += _text(route.label[0], route.label[1] + 3, [(arrow.label, "small")]) if route.label else ""
    return f'<g class="marked {arrow.mark}">{body}</g>' if arrow.mark else body


class Nesting:
    """Which boxes stand in which frame, all by number. A frame has the number of the box that heads it."""

    def __init__(self, boxes: Sequence[Box]) -> None:
        self.numbers = {box.key: number for number, box in enumerate(boxes)}
        self.members: dict[int | None, list[int]] = {}
        for number, box in enumerate(boxes):
            self.members.setdefault(self.numbers[box.inside] if box.inside else None, []).append(number)

    def within(self, frame: int) -> list[int]:
        return [inner for member in self.members.get(frame, ()) for inner in (member, *self.within(member))]

    def clusters(self, frame: int | None = None) -> tuple[Cluster, ...]:
        heads = (member for member in self.members[frame] if member in self.members)
        return tuple(Cluster((head, *self._plain(head)), self.clusters(head)) for head in heads)

    def _plain(self, frame: int) -> Iterator[int]:
        return (member for member in self.members[frame] if member not in self.members)

    def link(self, arrow: Arrow) -> Link:
        """What a frame's op gives comes out at the bottom of the frame."""
        tail, head = self.numbers[arrow.tail], self.numbers[arrow.head]
        inner = self.within(tail)
        if inner and head != tail and head not in inner and not arrow.points_up:
            return Link(inner[-1], head, len(arrow.label), leaves=tail)
        return Link(tail, head, len(arrow.label), points_up=arrow.points_up)

    def props(self, links: Sequence[Link]) -> Iterator[Link]:
        """Hidden links, which keep a frame's head at its top, what it uses above it, and its users below it."""
        down = [link for link in links if not link.points_up]
        bottoms: dict[int | None, list[int]] = {None: []}
        for frame in (frame for frame in self.members if frame is not None):
            inner = self.within(frame)
            internal = [link for link in down if link.tail in inner and link.head in inner]
            tops = sorted(set(self.members[frame]) - {link.head for link in internal})
            yield from (Link(frame, top, is_hidden=True) for top in tops)
            bottoms[frame] = sorted(set(inner) - {link.tail for link in internal} - self.members.keys())
        for link in down:
            pairs = ((tail, self._entrance(link)) for tail in {link.tail, *bottoms[link.leaves]})
            yield from (Link(*pair, is_hidden=True) for pair in sorted(pairs) if pair != (link.tail, link.head))

    def _entrance(self, link: Link) -> int:
        """The head of the outermost frame that the link goes into, or else its own head."""
        frames = {frame: (frame, *self.within(frame)) for frame in self.members if frame is not None}
        return min(
            (f for f, boxes in frames.items() if link.head in boxes and link.tail not in boxes), default=link.head
        )


def diagram(boxes: Sequence[Box], arrows: Sequence[Arrow], description: str) -> str:
    if not boxes:
        return ""
    nesting = Nesting(boxes)
    links = [nesting.link(arrow) for arrow in arrows]
    placement = place(tuple(box.size for box in boxes), (*links, *nesting.props(links)), nesting.clusters())
    body = [_frame(boxes[number], corners) for number, corners in sorted(placement.frames.items())]
    body += [_arrow(arrows[number], route) for number, route in sorted(placement.routes.items())]
    body += [_box(box, *placement.centres[number]) for number, box in enumerate(boxes)]
    return svg(placement.width, placement.height, "".join(body), description)


def legend(marks: Iterable[str]) -> str:
    """What the marks in use mean."""
    used = set(marks)
    keys = "".join(f'<span class="{mark}"><b>{sign}</b> {mark}</span>' for mark, sign in BADGES.items() if mark in used)
    return f'<div class="legend">{keys}</div>'
