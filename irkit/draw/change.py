"""One change to a program: the graph before, the graph after, and the difference in the text."""

from irkit.draw.diagram import legend
from irkit.draw.graph import Graph, Node
from irkit.draw.markup import Rich, row, titled
from irkit.draw.text import diff
from irkit.ir import Diagnostic
from irkit.passes import Attempt, Step, Trace


def whole_run(trace: Trace) -> Step:
    """All the steps of a trace as one."""
    return Step(Attempt("", "", "", trace.before.id, "", ""), trace.declined, trace.before, trace.after, trace.rules)


def _predecessors(old: Graph, new: Graph, step: Step) -> dict[str, Node]:
    """What each box said before. A new op is compared with the erased op of its kind, if there is just one."""
    erased: dict[str, list[Node]] = {}
    for name in old.nodes.keys() & set(map(str, step.erased)):
        erased.setdefault(old.nodes[name].op, []).append(old.nodes[name])
    twins = {name: erased[node.op][0] for name, node in new.nodes.items() if len(erased.get(node.op, ())) == 1}
    return twins | old.nodes


def _mark_rewired(graph: Graph, other: Graph, mark: str) -> None:
    """Mark the arrows that only this graph has, into ops that both have."""
    theirs = {arrow[:3] for arrow in other.arrows}
    graph.arrows = [
        arrow._replace(mark=mark) if arrow[:3] not in theirs and arrow.head in other.nodes else arrow
        for arrow in graph.arrows
    ]


def show_change(step: Step, error: Diagnostic | None = None) -> Rich:
    """`error` marks the op that it blames."""
    old, new = Graph(step.before), Graph(step.after)
    before = dict.fromkeys(map(str, step.erased), "erased")
    after = dict.fromkeys(map(str, step.created), "new") | dict.fromkeys(map(str, step.changed), "changed")
    after |= {name: "changed" for name, node in new.nodes.items() if old.nodes.get(name, node) != node}
    if error and error.op_id is not None:
        after[str(error.op_id)] = "failing"
    _mark_rewired(old, new, "erased")
    _mark_rewired(new, old, "new")
    focus = {*before, *after, *(arrow.tail for arrow in old.arrows if arrow.head in before)}
    graphs = row(
        titled("Before", old.draw(before, focus)),
        titled("After", new.draw(after, focus, _predecessors(old, new, step))),
        tight=True,
    )
    used = [
        mark for graph, marks in ((old, before), (new, after)) for name, mark in marks.items() if name in graph.nodes
    ]
    used += [arrow.mark for arrow in old.arrows + new.arrows]
    text = diff(step.before, step.after)
    return Rich(graphs + legend(used) + text.html, text.text)
