"""A linalg op with a body, as the loop nest that one would write on a whiteboard."""

import re

from irkit.dialects.arith import ConstantOp
from irkit.dialects.linalg import IndexOp, LinalgOp
from irkit.ir import AffineMap, Operation, Printer, Value, commas

LETTERS = "ijklmnpqrstuvw"
SIGNS = {f"arith.{name}{kind}": sign for name, sign in (("add", "+"), ("sub", "-"), ("mul", "*")) for kind in "if"}
SIGNS["arith.divf"] = "/"
MAX_TERM = 44  # A longer term gets a line of its own, under its name.
MAX_LINES = 8


def spell_number(number: float) -> str:
    return f"{number:g}" if isinstance(number, float) else str(number)


def _letter(loop: int) -> str:
    return LETTERS[loop] if loop < len(LETTERS) else f"d{loop}"


def _element(name: str, map: AffineMap) -> str:
    indices = re.sub(r"\bd(\d+)", lambda found: _letter(int(found[1])), commas(map.results))
    return f"{name}[{indices}]" if map.results else name


def _loops(op: LinalgOp) -> str:
    def of_kind(kind: str) -> str:
        return commas(_letter(loop) for loop, each in enumerate(op.iterator_types) if each == kind)

    phrases = {"for each": of_kind("parallel"), "reducing over": of_kind("reduction")}
    return commas(f"{words} {loops}" for words, loops in phrases.items() if loops)


class Terms:
    """How each value of a body is written. One that is used once is written out in the place of its use."""

    def __init__(self, printer: Printer) -> None:
        self.printer = printer
        self.texts: dict[Value, str] = {}
        self.lines: list[str] = []

    def of(self, value: Value) -> str:
        return self.texts.get(value) or self.printer.name(value)

    def _bracketed(self, value: Value) -> str:
        is_infix = value in self.texts and isinstance(value.owner, Operation) and value.owner.name in SIGNS
        return f"({self.of(value)})" if is_infix else self.of(value)

    def _spell(self, op: Operation) -> str:
        if op.name in SIGNS:
            return f" {SIGNS[op.name]} ".join(map(self._bracketed, op.operands))
        words = [getattr(op, "predicate", "")] if "predicate" in op.attributes else []
        call = f"{op.name.partition('.')[2]}({commas(filter(None, (*words, *map(self.of, op.operands))))})"
        return f"{call} {{...}}" if op.regions else call

    def add(self, op: Operation) -> None:
        if isinstance(op, IndexOp):
            self.texts[op.result] = _letter(op.dim)
        elif isinstance(op, ConstantOp) and op.value is not None:
            self.texts[op.result] = spell_number(op.value)
        elif len(op.results) == 1 and len(op.result.uses) == 1 and len(text := self._spell(op)) <= MAX_TERM:
            self.texts[op.result] = text
        else:
            self.lines.append(" = ".join(filter(None, (self.printer.list(op.results), self._spell(op)))))


def formula(op: LinalgOp, printer: Printer) -> tuple[str, ...]:
    """Its loops, and then what each trip computes, as in `%sum[i] = %a[i, j] + %sum[i]`."""
    terms, maps, first_init = Terms(printer), op.indexing_maps, len(op.inputs)
    names = [printer.name(value) for value in (*op.inputs, *(op.results or op.inits))]
    # An element of a tensor result starts as that of its `outs`, and a reduction then reads what it wrote.
    reads = names if "reduction" in op.iterator_types else [printer.name(value) for value in op.operands]
    terms.texts |= zip(op.body.arguments, map(_element, reads, maps), strict=False)
    *body, terminator = op.body
    for inner in body:
        terms.add(inner)
    targets = map(_element, names[first_init:], maps[first_init:])
    stores = [f"{target} = {terms.of(value)}" for target, value in zip(targets, terminator.operands, strict=False)]
    if (extra := len(terms.lines) - MAX_LINES) > 1:
        terms.lines[MAX_LINES:] = [f"... {extra} more lines"]
    return tuple(filter(None, (_loops(op), *terms.lines, *stores[:MAX_LINES])))
