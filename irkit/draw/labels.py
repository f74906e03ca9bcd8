"""What the box of an op says."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from irkit.dialects.arith import ConstantOp
from irkit.dialects.func import FuncOp, ReturnOp
from irkit.dialects.linalg import LinalgOp
from irkit.dialects.scalar import ScalarOp
from irkit.dialects.scf import ForallOp, ForOp
from irkit.dialects.slices import Mixed, MixedListsOp
from irkit.dialects.tensor import PadOp
from irkit.draw.diagram import Line
from irkit.draw.formula import formula, spell_number
from irkit.draw.text import align
from irkit.ir import AffineMap, Attribute, DenseArrayAttr, Operation, Printer, Value, commas, verifies

MAX_CHARS, MAX_FORMULA = 46, 72
TELLING = ("callee", "name", "sym_name", "map", "permutation", "dimensions", "dim", "kind", "reassociation")


class Node(NamedTuple):
    names: str = ""
    op: str = ""  # Empty for an argument.
    detail: str = ""
    types: str = ""
    body: tuple[str, ...] = ()  # Lines between the title and the types.


def describe(op: Operation, printer: Printer) -> Node:
    types = [result.type for result in op.results]
    if isinstance(op, ReturnOp) and isinstance(op.parent, FuncOp):
        types = list(op.parent.type.results)  # A return shows what its function promises.
    detail, body = "", tuple[str, ...]()
    try:
        detail = _detail(op, printer)
        body = formula(op, printer) if isinstance(op, LinalgOp) and op.regions else ()
    except Exception:
        if verifies(op):  # A broken op is drawn too, and may lack any of its parts.
            raise
    return Node(printer.list(op.results), op.name, detail, commas(types), body)


def _detail(op: Operation, printer: Printer) -> str:
    """What tells an op from others of its kind, apart from its operands and types."""

    def listed(numbers: Iterable[Mixed]) -> str:
        return f"[{commas(printer.name(n) if isinstance(n, Value) else n for n in numbers)}]"

    match op:
        case ScalarOp():
            return op.predicate if "predicate" in op.attributes else ""
        case ConstantOp():
            if op.value is None:
                return str(op.attributes["value"]).rpartition(" : ")[0]
            return spell_number(op.value)
        case ReturnOp() if isinstance(op.parent, FuncOp):
            return f"from @{op.parent.sym_name}"
        case ForOp():
            return "{} = {} to {} step {}".format(*map(printer.name, (op.induction_var, *op.operands[:3])))
        case ForallOp():
            return "{} = {} to {} step {}".format(*map(listed, (op.induction_vars, *op.lists)))
        case PadOp():
            return "low{} high{}".format(*map(listed, op.lists))
        case MixedListsOp() if "reassociation" not in op.attributes:
            return " ".join(map(listed, op.lists))
    return " ".join(
        _spell(name, op.attributes[name]) for name in TELLING if name in op.attributes and name in op.inherent
    )


def _spell(name: str, attribute: Attribute) -> str:
    match attribute:
        case AffineMap():
            return attribute.body
        case DenseArrayAttr():
            return f"{name} [{commas(attribute.values)}]"
        case tuple():
            return f"[{commas(_spell(name, each) for each in attribute)}]"
        case int() if name == "dim":
            return f"dim {int(attribute)}"
        case int():
            return str(int(attribute))
    return f"@{attribute}" if name == "sym_name" else str(attribute)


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
        yield [(clip(line, MAX_FORMULA), "")]
    before = _wrap(old.types)
    for number, line in enumerate(_wrap(node.types) if node.types else []):
        yield _marked(line, before[number] if number < len(before) else "", "type")
