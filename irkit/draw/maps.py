"""Maps of where a bug bites. Every cell is found by running the rules on one program."""

import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from irkit.bugs import Bug
from irkit.dialects.layouts import are_cast_compatible
from irkit.ir import DEFAULT_RULES, MemRefType, ModuleOp, Rules, parse_type, parse_unverified, print_ir, verifies
from irkit.judge.compare import check_passes


class Kind(NamedTuple):
    """A kind of cell. Its sign tells it apart where its colour cannot."""

    meaning: str
    sign: str
    colour: str


class Cell(NamedTuple):
    kind: Kind
    text: str = ""  # Shown in place of the sign.


ILLEGAL = Kind("illegal to begin with", "", "#ffffff")
UNTOUCHED = Kind("left alone", "-", "#e4e7eb")
REWRITTEN = Kind("rewritten, correctly", "ok", "#bfe3cb")
BROKEN = Kind("broken", "X", "#f2897f")
REFUSED = Kind("refused", "", "#ffffff")
ACCEPTED = Kind("accepted", "ok", "#bfe3cb")
ONE_WAY = Kind("refused, but accepted the other way", "X", "#f2897f")
Grid = list[list[Cell]]


@dataclass(frozen=True, repr=False)
class Map:
    """One grid for each set of rules, on the same axes."""

    grids: Mapping[str, Grid]
    row_title: str
    rows: Sequence[str]
    column_title: str
    columns: Sequence[str]

    def figure(self) -> Figure:
        height = 0.27 * len(self.rows) + 0.05 * max(map(len, self.columns)) + 1.25
        figure = Figure(figsize=(8.8, height), dpi=100, layout="constrained")
        panels = figure.subplots(1, len(self.grids), sharey=True, squeeze=False)[0]
        for axes, (title, grid) in zip(panels, self.grids.items(), strict=True):
            self._draw(axes, title, grid)
        panels[0].set_ylabel(self.row_title, parse_math=False)
        cells = [cell for grid in self.grids.values() for cells in grid for cell in cells]
        kinds = dict.fromkeys(cell.kind for cell in cells)
        signs = {cell.kind: cell.kind.sign for cell in cells if not cell.text or cell.kind is BROKEN}
        keys = [Patch(fc=k.colour, ec="#999", label=f"{signs.get(k, '')}  {k.meaning}".strip()) for k in kinds]
        figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False, fontsize=9)
        return figure

    def _draw(self, axes: Axes, title: str, grid: Grid) -> None:
        for y, cells in enumerate(grid):
            for x, (kind, text) in enumerate(cells):
                axes.add_artist(Rectangle((x - 0.5, y - 0.5), 1, 1, fc=kind.colour, ec="#c8ccd0", lw=0.6))
                axes.text(x, y, text or kind.sign, ha="center", va="center", size=9, parse_math=False, in_layout=False)
        labels: dict[str, Any] = {"family": "monospace", "size": 8.5, "parse_math": False}
        axes.set_xticks(
            range(len(self.columns)), self.columns, rotation=40, ha="right", rotation_mode="anchor", **labels
        )
        axes.set_yticks(range(len(self.rows)), self.rows, **labels)
        axes.set(xlim=(-0.5, len(self.columns) - 0.5), ylim=(len(self.rows) - 0.5, -0.5))
        axes.set_title(title, size=11, parse_math=False)
        axes.set_xlabel(self.column_title, parse_math=False)

    def _repr_png_(self) -> bytes:
        png = io.BytesIO()
        self.figure().savefig(png, format="png")
        return png.getvalue()

    def __repr__(self) -> str:
        lines, width = (
            [f"rows: {self.row_title}; columns: {self.column_title}: {' | '.join(self.columns)}"],
            max(map(len, self.rows)),
        )
        for title, grid in self.grids.items():
            lines.append(title)
            for label, cells in zip(self.rows, grid, strict=True):
                lines.append(
                    f"  {label:{width}} " + "".join(f"{cell.text or cell.kind.sign or '.':>7}" for cell in cells)
                )
        return "\n".join(lines)


def _labels(types: Sequence[str]) -> list[str]:
    """The types without the words that they all share."""
    labels = [type.partition("<")[2][:-1].replace("strided<", "").replace(">", "") for type in types]
    return [label.replace("xf32", "") for label in labels] if all("xf32" in label for label in labels) else labels


def _both_rules(bug: Bug, grid: Callable[[Rules], Grid]) -> dict[str, Grid]:
    return {"faulty rule": grid(bug.rules), "fixed rule": grid(DEFAULT_RULES)}


def bug_map(
    bug: Bug,
    rows: tuple[str, Sequence[str]],
    columns: tuple[str, Sequence[str]],
    label: Callable[[ModuleOp], object] | None = None,
    **settings: Any,
) -> Map:
    """Vary two of the types in a bug's program. `label` may say something about each program that comes out."""

    def cell(row: str, column: str, rules: Rules) -> Cell:
        types = {rows[0]: parse_type(row), columns[0]: parse_type(column)}
        program = parse_unverified(bug.program(**{**bug.defaults, **settings, **types}))
        if not verifies(program):
            return Cell(ILLEGAL)
        report = check_passes(program, bug.flags, rules, budget=1)
        text = str(label(report.after)) if label and report.after else ""
        if report.failure or not report.after:
            return Cell(BROKEN, text and f"X {text}")
        return Cell(UNTOUCHED if print_ir(report.after) == print_ir(program) else REWRITTEN, text)

    grids = _both_rules(bug, lambda rules: [[cell(row, column, rules) for column in columns[1]] for row in rows[1]])
    return Map(grids, rows[0], _labels(rows[1]), columns[0], _labels(columns[1]))


def compatibility_map(bug: Bug, types: Sequence[str]) -> Map:
    """Which memref casts the verifier accepts, from each of these types to each."""
    memrefs = [type for type in map(parse_type, types) if isinstance(type, MemRefType)]

    def cell(a: MemRefType, b: MemRefType, rules: Rules) -> Cell:
        if are_cast_compatible(a, b, rules):
            return Cell(ACCEPTED)
        return Cell(ONE_WAY if are_cast_compatible(b, a, rules) else REFUSED)

    grids = _both_rules(bug, lambda rules: [[cell(a, b, rules) for b in memrefs] for a in memrefs])
    labels = _labels([str(type) for type in memrefs])
    return Map(grids, "from", labels, "to", labels)
