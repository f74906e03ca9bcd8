"""Where boxes, frames and arrows go. Graphviz sees only empty space, so it needs no fonts and meets nobody's text."""

import json
import sys
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

MAX_WIDTH = 1200
Point = tuple[float, float]
Sizes = tuple[tuple[float, float], ...]


class Link(NamedTuple):
    """An arrow between two boxes, which are given by their numbers."""

    tail: int
    head: int
    label_length: int = 0
    leaves: int | None = None  # A frame around the tail, at whose edge the arrow starts.
    points_up: bool = False
    is_hidden: bool = False  # It only keeps its tail above its head.


class Cluster(NamedTuple):
    """A frame, known by the number of its first box."""

    boxes: tuple[int, ...]
    clusters: tuple["Cluster", ...]


class Route(NamedTuple):
    curve: list[Point]
    tip: Point
    label: Point | None


class Placement(NamedTuple):
    width: float
    height: float
    centres: dict[int, Point]
    frames: dict[int, tuple[Point, Point]]  # The top left corner, and the bottom right.
    routes: dict[int, Route]


def _cluster(cluster: Cluster) -> str:
    members = [*map(str, cluster.boxes), *map(_cluster, cluster.clusters)]
    return f"subgraph cluster{cluster.boxes[0]} {{ {'; '.join(members)} }}"


def _edge(number: int, link: Link) -> str:
    attributes = [f"id={number}"]
    if link.label_length:
        space = f'<table border="0" width="{link.label_length * 7 + 6}" height="12"><tr><td></td></tr></table>'
        attributes.append(f"label=<{space}>")
    if link.leaves is not None:
        attributes.append(f"ltail=cluster{link.leaves}")
    if link.is_hidden:
        attributes.append("style=invis")
    if link.points_up:
        return f"{link.head} -> {link.tail} [dir=back {' '.join(attributes)}]"
    return f"{link.tail} -> {link.head} [{' '.join(attributes)}]"


def _statements(sizes: Sizes, links: tuple[Link, ...], clusters: tuple[Cluster, ...]) -> Iterator[str]:
    yield f"ranksep={0.16 if any(link.label_length for link in links) else 0.3}; nodesep=0.16"
    # Operands stand in their order, except among frames, where Graphviz cannot always grant that.
    yield "compound=true; newrank=true" if clusters else "ordering=in"
    yield 'node [shape=box label="" fixedsize=true]; edge [arrowsize=0.6]'
    for number, (width, height) in enumerate(sizes):
        yield f"{number} [width={width / 72:.3f} height={height / 72:.3f}]"
    yield from map(_cluster, clusters)
    for number, link in enumerate(links):
        yield _edge(number, link)


def _run_dot(source: str) -> str | bytes:
    """The graph as JSON, with positions. In a browser tab Graphviz is WebAssembly, which the live site provides."""
    if sys.platform == "emscripten":
        from graphviz_wasm import render

        return str(render(source, "json0"))
    import pygraphviz

    graph = pygraphviz.AGraph(string=source)
    laid_out: bytes = graph.draw(format="json0", prog="dot")
    graph.close()
    return laid_out


@lru_cache(maxsize=64)  # Most changes to a type keep its length, and so the layout.
def place(sizes: Sizes, links: tuple[Link, ...], clusters: tuple[Cluster, ...]) -> Placement:
    """From top to bottom. A graph that is far too wide for a page that way may go from left to right."""
    statements = "; ".join(_statements(sizes, links, clusters))
    downwards = _read(_run_dot(f"digraph {{ {statements} }}"), links)
    if downwards.width <= MAX_WIDTH:
        return downwards
    sideways = _read(_run_dot(f"digraph {{ rankdir=LR; {statements} }}"), links)
    return sideways if sideways.width < 0.75 * downwards.width else downwards


def _read(laid_out: str | bytes, links: tuple[Link, ...]) -> Placement:
    graph = json.loads(laid_out)
    _, _, width, height = map(float, graph["bb"].split(","))

    def point(text: str) -> Point:
        *_, x, y = text.split(",")
        return float(x) + 10, height - float(y) + 13

    placement = Placement(width + 20, height + 17, centres={}, frames={}, routes={})
    for part in graph["objects"]:
        if part["name"].startswith("cluster"):
            left, bottom, right, top = part["bb"].split(",")
            corners = point(f"{left},{top}"), point(f"{right},{bottom}")
            placement.frames[int(part["name"].removeprefix("cluster"))] = corners
        else:
            placement.centres[int(part["name"])] = point(part["pos"])
    for edge in graph.get("edges", ()):
        if not (link := links[int(edge["id"])]).is_hidden and "pos" in edge:
            tip, *curve = map(point, edge["pos"].split())
            label = point(edge["lp"]) if edge.get("lp") else None
            placement.routes[int(edge["id"])] = Route(curve[::-1] if link.points_up else curve, tip, label)
    return placement
