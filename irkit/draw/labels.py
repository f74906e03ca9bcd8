"""What the box of an op says."""

from collections.abc import Iterator
from typing import NamedTuple

from irkit.dialects.arith import ConstantOp
from irkit.dialects.func import CallOp, FuncOp, ReturnOp
from irkit.dialects.memref import TransposeOp
from irkit.dialects.slices import SliceOp
from irkit.draw.diagram import Line
from irkit.draw.text import align
from irkit.ir import Operation, Printer, Value, commas

MAX_CHARS = 46


class Node(NamedTuple):
    names: str = ""
    op: str = ""  # Empty for an argument.
    detail: str = ""
    types: str = ""
    body: tuple[str, ...] = ()  # Lines between the title and the types.


def describe(op: Operation, printer: Printer) -> Node:
    types = tuple(result.type for result in op.results)
    if isinstance(op, ReturnOp) and isinstance(op.parent, FuncOp):
        types = op.parent.type.results  # A return shows what its function promises.
    return Node(printer.list(op.results), op.name, _detail(op, printer), commas(types))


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


def clip(text: str, length: int = MAX_CHARS) -> str:
    return text if len(text) <= length else text[: length - 1] + "\N{HORIZONTAL ELLIPSIS}"


def _wrap(types: str) -> list[str]:
    """A long memref type breaks before its layout."""
    head, comma, layout = types.partition(", ")
    return [clip(head + ","), clip(layout)] if comma and len(types) > 34 else [clip(types)]


def _marked(text: str, before: str, kind: str) -> Line:
    return [(now, kind if now == was else "hot") for was, now in align(before, text)]


def lines(node: Node, old: Node) -> Iterator[Line]:
    """The text of a box. What differs from `old` stands out."""
    title: Line = [(clip(node.names), "name"), (" = " if node.names and node.op else "", ""), (clip(node.op), "op")]
    detail = _marked(clip(node.detail), clip(old.detail), "")
    if node.detail and len(node.names + node.op + node.detail) > 28:
        yield from (title, detail)
    else:
        yield [*title, (" " if node.detail and node.op else "", ""), *detail]
    for line in node.body:
        yield [(line, "")]
    before = _wrap(old.types)
    for number, line in enumerate(_wrap(node.types) if node.types else []):
        yield _marked(line, before[number] if number < len(before) else "", "type")
