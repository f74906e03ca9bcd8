"""Where Graphviz puts boxes and arrows."""

import json
import sys
from functools import lru_cache
from typing import NamedTuple

import graphviz


class Placement(NamedTuple):
    width: float
    height: float
    boxes: dict[str, tuple[float, float]]
    arrows: dict[int, tuple[list[tuple[float, float]], tuple[float, float] | None]]  # The tip, the curve, the label.


Sizes = tuple[tuple[float, float], ...]
Links = tuple[tuple[int, int, int], ...]  # The numbers of two boxes, and the length of the label between them.


def _blank_dot(sizes: Sizes, links: Links) -> str:
    """The graph with empty space where its text will go: Graphviz then needs no fonts, and nobody's text."""
    dot = graphviz.Digraph(
        graph_attr={
            "ranksep": "0.16" if any(length for _, _, length in links) else "0.3",
            "nodesep": "0.16",
            "ordering": "in",
        },
        node_attr={"shape": "box", "label": "", "fixedsize": "true"},
        edge_attr={"arrowsize": "0.6"},
    )
    for number, (width, height) in enumerate(sizes):
        dot.node(str(number), width=f"{width / 72:.3f}", height=f"{height / 72:.3f}")
    for number, (tail, head, length) in enumerate(links):
        space = f'<<table border="0" width="{length * 7 + 6}" height="12"><tr><td></td></tr></table>>'
        dot.edge(str(tail), str(head), label=space if length else None, id=str(number))
    return str(dot.source)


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
def place(sizes: Sizes, links: Links) -> Placement:
    graph = json.loads(_run_dot(_blank_dot(sizes, links)))
    _, _, width, height = map(float, graph["bb"].split(","))

    def point(text: str) -> tuple[float, float]:
        x, y = text.removeprefix("e,").split(",")
        return float(x) + 10, height - float(y) + 13

    boxes = {node["name"]: point(node["pos"]) for node in graph["objects"]}
    arrows = {
        int(edge["id"]): (list(map(point, edge["pos"].split())), point(edge["lp"]) if edge.get("lp") else None)
        for edge in graph.get("edges", [])
    }
    return Placement(width + 20, height + 17, boxes, arrows)
