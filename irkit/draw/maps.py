"""Maps of where a bug bites. Every cell is found by running the rules on one program."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from irkit.bugs import Bug
from irkit.dialects.layouts import are_cast_compatible
from irkit.draw.markup import Rich, escape, row, titled
from irkit.ir import DEFAULT_RULES, Diagnostic, MemRefType, ModuleOp, Rules, parse, parse_type, print_ir
from irkit.passes import run_passes

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class CellKind(NamedTuple):
    """A kind of cell. Its sign tells it apart where its colour cannot."""

    meaning: str
    sign: str
    tone: str  # A class of the style sheet.


class Cell(NamedTuple):
    kind: CellKind
    text: str = ""  # Shown in place of the sign.


@dataclass(frozen=True)
class Axis:
    title: str
    setting: str  # Of the bug's program.
    types: Sequence[str]

    @cached_property
    def labels(self) -> list[str]:
        """The types without the words that they all share."""
        if isinstance(self.types[0], StrEnum):
            return list(map(str, self.types))
        labels = [type.partition("<")[2][:-1].replace("strided<", "").replace(">", "") for type in self.types]
        elements = {f"x{getattr(parse_type(type), 'element_type', '')}" for type in self.types}
        return [label.replace(min(elements), "") for label in labels] if len(elements) == 1 else labels


ILLEGAL = CellKind("illegal to begin with", "", "blank")
UNTOUCHED = CellKind("left alone", "-", "plain")
REWRITTEN = CellKind("rewritten, correctly", "ok", "good")
EXCUSED = CellKind("flawed, but allowed", "~", "warn")
UNDECIDED = CellKind("cannot be run", "?", "blank")
BROKEN = CellKind("broken", "X", "bad")
REFUSED = CellKind("refused", "", "blank")
ACCEPTED = CellKind("accepted", "ok", "good")
ONE_WAY = CellKind("refused, but accepted the other way", "X", "bad")
Grid = list[list[Cell]]


@dataclass(frozen=True, repr=False)
class Map:
    """One grid for each set of rules, on the same axes."""

    grids: Mapping[str, Grid]
    rows: Axis
    columns: Axis
    fixed_settings: Mapping[str, Any]

    def settings(self, row: int, column: int) -> dict[str, Any]:
        """Those of one cell's program."""
        varied = {self.rows.setting: self.rows.types[row], self.columns.setting: self.columns.types[column]}
        return {**self.fixed_settings, **varied}

    @property
    def key(self) -> dict[CellKind, str]:
        """The words for each kind of cell that there is."""
        cells = [cell for grid in self.grids.values() for cells in grid for cell in cells]
        signs = {cell.kind: cell.kind.sign for cell in cells if cell.kind.sign in (cell.text or cell.kind.sign)}
        return {cell.kind: f"{signs.get(cell.kind, '')}  {cell.kind.meaning}".strip() for cell in cells}

    def figure(self) -> Figure:
        from irkit.draw.map_figure import draw_figure

        return draw_figure(self)

    @cached_property
    def html(self) -> str:
        """Drawn by matplotlib, or where that is missing, the same cells as tables."""
        try:
            from irkit.draw.map_figure import themed_svg
        except ImportError:
            tables = (
                titled(title, self._table(number, grid)) for number, (title, grid) in enumerate(self.grids.items())
            )
            key = (f'<span class="cell {kind.tone}">{escape(words)}</span>' for kind, words in self.key.items())
            return f'<div class="map">{row(*tables)}<div class="legend">{"".join(key)}</div></div>'
        return (
            f'<div class="map picture" role="img" aria-label="{escape(repr(self))}">{themed_svg(self.figure())}</div>'
        )

    def _table(self, number: int, grid: Grid) -> str:
        corner = escape(f"{self.rows.title} \N{DOWNWARDS ARROW} {self.columns.title} \N{RIGHTWARDS ARROW}")
        lines = [f"<td>{corner}</td>" + "".join(f'<th scope="col">{escape(text)}</th>' for text in self.columns.labels)]
        for y, (label, cells) in enumerate(zip(self.rows.labels, grid, strict=True)):
            lines.append(f'<th scope="row">{escape(label)}</th>')
            for x, (kind, text) in enumerate(cells):
                about = f'class="cell {kind.tone}" data-cell="{number}-{y}-{x}" title="{kind.meaning}"'
                lines[-1] += f"<td {about}>{escape(text or kind.sign)}</td>"
        return f'<div class="picture"><table>{"".join(f"<tr>{line}</tr>" for line in lines)}</table></div>'

    def _repr_html_(self) -> str:
        return Rich(self.html)._repr_html_()

    def __repr__(self) -> str:
        lines = [f"rows: {self.rows.title}; columns: {self.columns.title}: {' | '.join(self.columns.labels)}"]
        width = max(map(len, self.rows.labels))
        for title, grid in self.grids.items():
            lines.append(title)
            for label, cells in zip(self.rows.labels, grid, strict=True):
                signs = "".join(f"{cell.text or cell.kind.sign or '.':>7}" for cell in cells)
                lines.append(f"  {label:{width}} {signs}")
        return "\n".join(lines)


def _both_rules(bug: Bug, grid: Callable[[Rules], Grid]) -> dict[str, Grid]:
    return {"faulty rule": grid(bug.rules), "fixed rule": grid(DEFAULT_RULES)}


def _judged(bug: Bug, program: str, rules: Rules, label: Callable[[ModuleOp], object] | None) -> Cell:
    """The verdict is the judge's, as it is in the explorer."""
    finding = bug.exercise.examine(program, rules)
    if finding.illegal:
        return Cell(ILLEGAL)
    try:
        after = run_passes(before := parse(program), bug.flags, rules)
    except Diagnostic:
        return Cell(BROKEN if finding.failure else UNTOUCHED)
    text = str(label(after)) if label else ""
    if finding.failure or finding.excused:
        kind = BROKEN if finding.failure else EXCUSED
        return Cell(kind, text and f"{kind.sign} {text}")
    if print_ir(after) == print_ir(before):
        return Cell(UNTOUCHED, text)
    return Cell(UNDECIDED) if finding.undecided else Cell(REWRITTEN, text)


def bug_map(
    bug: Bug,
    rows: tuple[str, Sequence[str]],
    columns: tuple[str, Sequence[str]],
    label: Callable[[ModuleOp], object] | None = None,
    **settings: Any,
) -> Map:
    """Vary two types or choices in a bug's program. `label` may say something about each program that comes out."""
    settings = {**bug.defaults, **settings}

    def cell(row: str, column: str, rules: Rules) -> Cell:
        varied = {rows[0]: row, columns[0]: column}
        types = {name: text if isinstance(text, StrEnum) else parse_type(text) for name, text in varied.items()}
        try:
            program = bug.program(**settings | types)
        except ValueError:
            return Cell(ILLEGAL)
        return _judged(bug, program, rules, label)

    grids = _both_rules(bug, lambda rules: [[cell(row, column, rules) for column in columns[1]] for row in rows[1]])
    return Map(grids, Axis(rows[0], *rows), Axis(columns[0], *columns), settings)


def compatibility_map(bug: Bug, types: Sequence[str]) -> Map:
    """Which memref casts the verifier accepts, from each of these types to each."""
    memrefs = [type for type in map(parse_type, types) if isinstance(type, MemRefType)]

    def cell(a: MemRefType, b: MemRefType, rules: Rules) -> Cell:
        if are_cast_compatible(a, b, rules):
            return Cell(ACCEPTED)
        return Cell(ONE_WAY if are_cast_compatible(b, a, rules) else REFUSED)

    grids = _both_rules(bug, lambda rules: [[cell(a, b, rules) for b in memrefs] for a in memrefs])
    texts, (source, target, *_) = list(map(str, memrefs)), bug.defaults
    return Map(grids, Axis("from", source, texts), Axis("to", target, texts), bug.defaults)
