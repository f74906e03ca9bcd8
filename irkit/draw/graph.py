"""The def-use graph: a box for each op and argument, and an arrow from each definition to each use of it."""

from collections import deque
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import graphviz

from irkit.dialects.arith import ConstantOp
from irkit.dialects.func import CallOp, FuncOp, ReturnOp
from irkit.dialects.memref import TransposeOp
from irkit.dialects.slices import SliceOp
from irkit.draw.diagram import Arrow, Box, Line, diagram
from irkit.draw.markup import Rich, note
from irkit.draw.text import align, show
from irkit.ir import Block, ModuleOp, Operation, Printer, Value, commas, parse_unverified

MAX_BOXES = 14  # More than this cannot be read at a glance, so only a neighbourhood is drawn.
MAX_ARROWS = 40
MAX_CHARS = 46


class Node(NamedTuple):
    names: str
    op: str  # Empty for an argument.
    detail: str
    types: str


def key(value: Value) -> str:
    """The box that defines `value`. It is the same box before and after a rewrite."""
    if isinstance(owner := value.owner, Block):
        region = owner.region
        place = (
            region
            and region.owner
            and (region.owner.id, region.owner.regions.index(region), region.blocks.index(owner))
        )
        return f"{place}.{owner.arguments.index(value) if value in owner.arguments else '?'}"
    return str(owner.id)


def _detail(op: Operation, printer: Printer) -> str:
    match op:
        case ConstantOp():
            return "" if op.value is None else f"{op.value:g}" if isinstance(op.value, float) else str(op.value)
        case CallOp():
            return f"@{op.callee}"
        case ReturnOp() if isinstance(op.parent, FuncOp):
            return f"from @{op.parent.sym_name}"
        case TransposeOp():
            return str(op.attributes["permutation"].body)
        case SliceOp():
            return " ".join(
                f"[{commas(printer.name(n) if isinstance(n, Value) else n for n in ns)}]" for ns in op.slice
            )
    return ""


class Graph:
    def __init__(self, module: ModuleOp) -> None:
        self.nodes: dict[str, Node] = {}
        self.arrows: list[Arrow] = []
        printer = Printer(module, keep_names=True)
        for op in module.walk():
            for block in (block for region in op.regions for block in region.blocks):
                for value in block.arguments:
                    self.nodes[key(value)] = Node(printer.name(value), "", "", str(value.type))
                if block.last and not isinstance(op, FuncOp | ModuleOp):
                    self.arrows.append(Arrow(str(block.last.id), str(op.id), "region"))
            if not isinstance(op, FuncOp | ModuleOp):
                # A return shows what its function promises.
                types = op.parent.type.results if isinstance(op, ReturnOp) and isinstance(op.parent, FuncOp) else ()
                types += tuple(result.type for result in op.results)
                self.nodes[str(op.id)] = Node(printer.list(op.results), op.name, _detail(op, printer), commas(types))
                for number, (operand, name) in enumerate(zip(op.operands, op.operand_names, strict=True)):
                    self.arrows.append(Arrow(key(operand), str(op.id), name or f"#{number}"))

    def around(self, focus: Collection[str]) -> set[str]:
        """The boxes nearest to `focus`, as many as can be read."""
        if len(self.nodes) <= MAX_BOXES:
            return set(self.nodes)
        neighbours: dict[str, list[str]] = {name: [] for name in self.nodes}
        for tail, head, *_ in self.arrows:
            if tail in neighbours and head in neighbours:
                neighbours[tail].append(head)
                neighbours[head].append(tail)
        queue = deque([name for name in self.nodes if name in focus][: MAX_BOXES // 2] or list(self.nodes)[:MAX_BOXES])
        near: set[str] = set()
        while queue and len(near) < MAX_BOXES:
            if (name := queue.popleft()) not in near:
                near.add(name)
                queue += neighbours[name][:4]
        return near

    def draw(
        self,
        marks: Mapping[str, str],
        focus: Collection[str] = (),
        was: Mapping[str, Node] | None = None,
        badges: Mapping[str, str] | None = None,
    ) -> str:
        """`marks` gives a box its style. `was` gives what a box said before, so that the change can stand out."""
        shown, was, badges = self.around({*focus, *marks}), was or {}, badges or {}
        boxes = [
            Box(name, list(_lines(node, was.get(name, node))), marks.get(name, ""), badges.get(name, ""), not node.op)
            for name, node in self.nodes.items()
            if name in shown
        ]
        arrows = [arrow for arrow in self.arrows if arrow.tail in shown and arrow.head in shown]
        description = "Def-use graph. " + "; ".join(
            " ".join([*box.texts, box.badge or box.mark]).strip() for box in boxes
        )
        picture = diagram(boxes, arrows[:MAX_ARROWS], description)
        if len(shown) < len(self.nodes) or len(arrows) > MAX_ARROWS:
            picture += note(f"Part of the graph: {len(shown)} of {len(self.nodes)} boxes.")
        return picture


def _clip(text: str) -> str:
    return text if len(text) <= MAX_CHARS else text[: MAX_CHARS - 1] + "\N{HORIZONTAL ELLIPSIS}"


def _wrap(types: str) -> list[str]:
    """A long memref type breaks before its layout."""
    head, comma, layout = types.partition(", ")
    return [_clip(head + ","), _clip(layout)] if comma and len(types) > 34 else [_clip(types)]


def _lines(node: Node, old: Node) -> Iterator[Line]:
    def marked(text: str, before: str, kind: str) -> Line:
        return [(now, kind if now == was else "hot") for was, now in align(before, text)]

    title: Line = [(_clip(node.names), "name"), (" = " if node.names and node.op else "", ""), (_clip(node.op), "op")]
    detail = marked(_clip(node.detail), _clip(old.detail), "")
    if node.detail and len(node.names + node.op + node.detail) > 28:
        yield from (title, detail)
    else:
        yield [*title, (" " if node.detail else "", ""), *detail]
    before = _wrap(old.types)
    for number, line in enumerate(_wrap(node.types) if node.types else []):
        yield marked(line, before[number] if number < len(before) else "", "type")


def show_graph(program: ModuleOp | str) -> Rich:
    """A program as text and as its def-use graph."""
    text = show(program)
    graph = Graph(parse_unverified(program) if isinstance(program, str) else program)
    return Rich(f'<div class="beside">{text.html}{graph.draw({})}</div>', text.text)


def to_dot(module: ModuleOp) -> str:
    """The whole graph, for Graphviz's own tools."""
    graph, dot = Graph(module), graphviz.Digraph(node_attr={"shape": "box"})
    names = {name: f"n{number}" for number, name in enumerate(graph.nodes)}
    for name, node in graph.nodes.items():
        title = " = ".join(filter(None, (node.names, f"{node.op} {node.detail}".strip())))
        lines = (graphviz.escape(line.replace("&", "&amp;")) for line in (title, node.types) if line)
        dot.node(names[name], graphviz.nohtml("\\n".join(lines)))
    for arrow in graph.arrows:
        dot.edge(names[arrow.tail], names[arrow.head], arrow.label)
    return str(dot.source)
