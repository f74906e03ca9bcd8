"""One change to a program: the graph before, the graph after, and the difference in the text."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from typing import TYPE_CHECKING

from irkit.draw.diagram import legend
from irkit.draw.diffs import diff
from irkit.draw.graph import MAX_BOXES, MAX_WHOLE, Graph
from irkit.draw.labels import Node
from irkit.draw.markup import Rich, copyable, folded, row, titled
from irkit.draw.text import show_place
from irkit.ir import Diagnostic, ModuleOp
from irkit.passes import Attempt, Step, Trace

if TYPE_CHECKING:
    from irkit.real.trace import RealTrace


def whole_run(trace: Trace | RealTrace) -> Step:
    """All the steps of a trace as one."""
    return Step(Attempt(), [], trace.before, trace.after, trace.rules)


def _predecessors(old: Graph, new: Graph) -> dict[str, Node]:
    """What each box said before. A new op is compared with the erased op of its kind, if there is just one."""
    erased: dict[str, list[Node]] = {}
    for name, node in old.nodes.items():
        if node.op and name not in new.nodes:
            erased.setdefault(node.op, []).append(node)
    twins = {name: erased[node.op][0] for name, node in new.nodes.items() if len(erased.get(node.op, ())) == 1}
    return twins | old.nodes


def _rewired(graph: Graph, other: Graph, mark: str) -> Graph:
    """The graph with a mark on the arrows that only it has, into boxes that both have."""
    marked, only_here = copy(graph), set(graph.arrows) - set(other.arrows)
    marked.arrows = [
        arrow._replace(mark=mark) if arrow in only_here and arrow.head in other.nodes else arrow
        for arrow in graph.arrows
    ]
    return marked


def _marks(step: Step, old: Graph, new: Graph) -> tuple[dict[str, str], dict[str, str]]:
    """The marks of both graphs, in the order of the program."""
    touched = {graph.box_of.get(id) for graph in (old, new) for id in (*step.changed, *step.created, *step.erased)}
    before = {name: "erased" for name, node in old.nodes.items() if node.op and name not in new.nodes}
    after = {}
    for name, node in new.nodes.items():
        if node.op and name not in old.nodes:
            after[name] = "new"
        elif name in old.nodes and (name in touched or node != old.nodes[name]):
            after[name] = "changed"
    return before, after


def show_change(
    step: Step, error: Diagnostic | None = None, in_full: bool = False, graph_of: Callable[[ModuleOp], Graph] = Graph
) -> Rich:
    """`error` marks the op that it blames. `in_full` adds that op's line, and the result as plain text."""
    old, new = graph_of(step.before), graph_of(step.after)
    text, result = diff(old.text, new.text), new.text
    before, after = _marks(step, old, new)
    old, new = _rewired(old, new, "erased"), _rewired(new, old, "new")
    is_large = max(len(old.nodes), len(new.nodes)) > MAX_BOXES
    focus = [*after] or [arrow.tail for arrow in old.arrows if arrow.head in before]
    old_focus, badges, place = [*before, *after], {}, Rich()
    if error and error.op_id in new.box_of:
        failing = new.box_of[error.op_id]
        after[failing] = "failing"
        focus, old_focus = [failing], [failing] if failing in old.nodes else new.around([failing])
        if error.location and (in_full or is_large):
            badges[failing] = f"! line {error.location.line}"
    if error and (in_full or is_large):
        place = show_place(error)
    max_whole = MAX_BOXES if step.attempt.kind else MAX_WHOLE  # One step is seen best from close by.
    graphs = row(
        titled("Before", old.draw(before, old_focus, max_whole=max_whole)),
        titled("After", new.draw(after, focus, _predecessors(old, new), badges, max_whole)),
        tight=True,
    )
    used = [*before.values(), *after.values(), *(arrow.mark for arrow in old.arrows + new.arrows)]
    plain = Rich(folded("The result as plain text", copyable(result)) if in_full or is_large else "")
    return place + Rich(graphs + legend(used)) + text + plain
