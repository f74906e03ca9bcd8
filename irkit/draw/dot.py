"""A whole graph for Graphviz's own tools."""

import graphviz

from irkit.draw.graph import Graph
from irkit.ir import ModuleOp


def to_dot(module: ModuleOp) -> str:
    graph, dot = Graph(module), graphviz.Digraph(node_attr={"shape": "box"})
    ids = {name: f"n{number}" for number, name in enumerate(graph.nodes)}
    members: dict[str | None, list[str]] = {}
    for name in graph.nodes:
        members.setdefault(graph.frames.get(name), []).append(name)

    def add(name: str, parent: graphviz.Digraph) -> None:
        node, frame = graph.nodes[name], graphviz.Digraph(f"cluster_{ids[name]}")
        title = " = ".join(filter(None, (node.names, f"{node.op} {node.detail}".strip())))
        lines = (graphviz.escape(line.replace("&", "&amp;")) for line in (title, *node.body, node.types) if line)
        (frame if name in members else parent).node(ids[name], graphviz.nohtml("\\n".join(lines)))
        if name in members:
            for member in members[name]:
                add(member, frame)
            parent.subgraph(frame)

    for name in members.get(None, ()):
        add(name, dot)
    for arrow in graph.arrows:
        dot.edge(ids[arrow.tail], ids[arrow.head], arrow.label)
    return str(dot.source)
