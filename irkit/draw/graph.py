"""The def-use graph: a box for each op and argument, an arrow from each definition to each use, a frame a region."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from irkit.dialects.arith import ConstantOp
from irkit.dialects.func import FuncOp
from irkit.dialects.linalg import LinalgOp
from irkit.draw.diagram import Arrow, Box, diagram
from irkit.draw.labels import Node, clip, describe, lines
from irkit.draw.markup import Rich, note
from irkit.draw.regions import CAPTIONS, carried
from irkit.draw.text import show, source_text
from irkit.ir import (
    Block,
    ModuleOp,
    Operation,
    Printer,
    Region,
    ShapedType,
    Value,
    VerificationError,
    commas,
    parse_unverified,
)

MAX_BOXES = 14  # What can be read at a glance, and so the size of a neighbourhood.
MAX_WHOLE = 40  # A graph of up to this many boxes can be drawn whole.
MAX_ARROWS = 80
REACH = 2  # Arrows from a change to the edge of its neighbourhood.
MAX_NEIGHBOURS = 5  # A value with more, such as a weight that every layer reads, links ops that are far apart.


def key(value: Value) -> str:
    """The box that defines `value`. It is the same box before and after a rewrite."""
    if isinstance(owner := value.owner, Block):
        region = owner.region
        place = None
        if region and (op := region.owner):
            place = op.id, op.regions.index(region), region.blocks.index(owner)
        return f"{place}.{owner.arguments.index(value) if value in owner.arguments else '?'}"
    return str(owner.id)


def _roles(op: Operation) -> list[str]:
    """What each operand is to the op, or where that says nothing, its place."""
    try:
        names = dict(enumerate(op.operand_names))
    except VerificationError:  # A broken op is drawn too.
        names = {}
    roles = [names.get(number) or "operand" for number in range(len(op.operands))]
    if roles == ["operand"]:
        return [""]
    return [f"#{number}" if role == "operand" else role for number, role in enumerate(roles)]


class Graph:
    def __init__(self, module: ModuleOp) -> None:
        self.nodes: dict[str, Node] = {}
        self.arrows: list[Arrow] = []
        self.frames: dict[str, str] = {}  # For a box in a region, the box that heads the region's frame.
        self.box_of: dict[int, str] = {}  # By an op's id. An op with no box of its own has that of its parent.
        self.numbers: set[str] = set()  # The boxes of scalar constants.
        self.module, self._printer = module, Printer(module, keep_names=True)
        self._add_op(module, frame=None)

    @cached_property
    def text(self) -> str:
        return source_text(self.module)

    def _add_node(self, name: str, node: Node, frame: str | None) -> None:
        self.nodes[name] = node
        if frame:
            self.frames[name] = frame

    def _add_op(self, op: Operation, frame: str | None) -> None:
        if isinstance(op, FuncOp | ModuleOp):
            self._add_region(op.regions[0], frame)
            return
        if frame and op.is_terminator and not op.operands and not op.regions:
            self.box_of[op.id] = frame
            return
        name = self.box_of[op.id] = str(op.id)
        self._add_node(name, describe(op, self._printer), frame)
        if isinstance(op, ConstantOp) and not isinstance(op.result.type, ShapedType):
            self.numbers.add(name)
        self._add_operands(op)
        if not op.regions:
            return
        if isinstance(op, LinalgOp):
            self._absorb_body(op)
        elif len(op.regions) == 1:
            self._add_region(op.regions[0], name)
        else:
            for number, region in enumerate(op.regions):
                if region.blocks:
                    caption = CAPTIONS[op.name][number] if op.name in CAPTIONS else f"region {number}"
                    self._add_node(f"{name}/{number}", Node(detail=caption), name)
                    self._add_region(region, f"{name}/{number}")

    def _add_region(self, region: Region, frame: str | None) -> None:
        for block in region.blocks:
            for value in block.arguments:
                self._add_node(key(value), Node(self._printer.name(value), types=str(value.type)), frame)
            for op in block:
                self._add_op(op, frame)

    def _add_operands(self, op: Operation) -> None:
        """A loop's first values go straight to its block arguments, and its terminator hands on the next."""
        name, handed = str(op.id), carried(op)
        for number, (operand, role) in enumerate(zip(op.operands, _roles(op), strict=False)):
            argument, when, points_up = handed.get(number, (None, "", False))
            if argument is None or op.is_terminator:
                self.arrows.append(Arrow(key(operand), name, role))
            if argument is not None:
                tail = name if op.is_terminator else key(operand)
                self.arrows.append(Arrow(tail, key(argument), when, "carried", points_up))

    def _absorb_body(self, op: Operation) -> None:
        """One box stands for all of the body, and uses what the body takes from outside."""
        self.box_of |= {inner.id: str(op.id) for inner in op.walk()}
        outside = dict.fromkeys(key(use.value) for use in op.captures)
        self.arrows += [Arrow(name, str(op.id), "body") for name in outside]

    def around(self, focus: Iterable[str], without: Iterable[str] = ()) -> list[str]:
        """The boxes nearest to the first few in `focus`, as many as can be read, and the nearest first."""
        left_out = set(without)
        neighbours: dict[str, list[str]] = {name: [] for name in self.nodes if name not in left_out}
        for tail, head, *_ in self.arrows:
            if tail in neighbours and head in neighbours:
                neighbours[tail].append(head)
                neighbours[head].append(tail)
        for name, head in self.frames.items():
            if name in neighbours:
                neighbours[head].append(name)
        seeds = [name for name in dict.fromkeys(focus) if name in neighbours][: MAX_BOXES // 2]
        near = seeds or list(neighbours)[:MAX_BOXES]
        for _ in range(REACH):
            links = (name for name in near if name == near[0] or len(neighbours[name]) <= MAX_NEIGHBOURS)
            near = list(
                dict.fromkeys([*near, *(other for name in links for other in neighbours[name][:MAX_NEIGHBOURS])])
            )
        return near[:MAX_BOXES]

    def _with_frames(self, names: Iterable[str]) -> set[str]:
        shown = set(names)
        while heads := {self.frames[name] for name in shown if name in self.frames} - shown:
            shown |= heads
        return shown

    def draw(
        self,
        marks: Mapping[str, str],
        focus: Sequence[str] = (),
        was: Mapping[str, Node] | None = None,
        badges: Mapping[str, str] | None = None,
        max_whole: int = MAX_WHOLE,
    ) -> str:
        """`marks` gives a box its style. `was` gives what a box said before, so that the change can stand out."""
        was, badges = was or {}, badges or {}
        inlined = self._numbers_to_inline(marks)
        shown = self.nodes.keys() - inlined
        if is_part := len(shown) > max_whole:
            shown = self._with_frames(self.around(focus or marks, without=inlined))
        constants: dict[str, dict[str, None]] = {name: {} for name in shown}
        for tail, head, *_ in self.arrows:
            if tail in inlined and head in shown:
                constants[head][f"{self.nodes[tail].names} = {self.nodes[tail].detail}"] = None
        boxes = []
        for name, node in self.nodes.items():
            if name in shown:
                text = list(lines(node, was.get(name, node)))
                text += [[(clip(commas(constants[name])), "small")]] if constants[name] else []
                mark = marks.get(name, "" if node.names or node.op else "caption")
                boxes.append(Box(name, text, mark, badges.get(name, ""), not node.op, self.frames.get(name)))
        arrows = [arrow for arrow in self.arrows if arrow.tail in shown and arrow.head in shown]
        said = (" ".join([*box.texts, box.badge or marks.get(box.key, "")]).strip() for box in boxes)
        picture = diagram(boxes, arrows[:MAX_ARROWS], f"Def-use graph. {'; '.join(said)}")
        if is_part:
            picture += note(f"Part of the graph: {len(shown)} of {len(self.nodes)} boxes.")
        if len(arrows) > MAX_ARROWS:
            picture += note(f"Only {MAX_ARROWS} of {len(arrows)} arrows are drawn.")
        return picture

    def _numbers_to_inline(self, marks: Mapping[str, str]) -> set[str]:
        """Among many boxes, or frames, a constant is written where it is used: its arrows would cross everything."""
        if len(self.nodes) <= MAX_BOXES and not self.frames:
            return set()
        return {arrow.tail for arrow in self.arrows} & self.numbers - marks.keys()


def show_graph(program: ModuleOp | str) -> Rich:
    """A program as text and as its def-use graph."""
    text = show(program)
    graph = Graph(parse_unverified(program) if isinstance(program, str) else program)
    return Rich(f'<div class="beside">{text.html}<div>{graph.draw({})}</div></div>', text.text)
