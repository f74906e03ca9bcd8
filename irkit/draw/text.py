"""IR as highlighted text."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import groupby, takewhile
from operator import eq

from irkit.draw.markup import SHAPED_TYPE, Rich, escape
from irkit.ir import Diagnostic, ModuleOp, print_ir
from irkit.ir.diagnostics import EXCERPT_WIDTH

MAX_LINES = 60
MAX_MARKED_WORDS = 400  # Comparing two lines word by word takes quadratic time.
SYNTAX = re.compile(
    r'(?P<comment>//.*)|(?P<string>"[^"]*")|(?P<name>[%@][\w.$#-]+)|(?P<op>\b(?:[a-z_]+\.[a-z_.]+|return|call)\b)'
    rf"|(?P<type>{SHAPED_TYPE}|\b(?:b?f\d+|i\d+|index)\b)"
)
WORD = re.compile(r"[%@][\w.$#-]+|b?f\d+|i\d+|\d+|x|[a-z_.]+|.")


def source_text(program: ModuleOp | str) -> str:
    """The program with the names that its author chose, and without a bare `module { }` around it."""
    return program.strip("\n") if isinstance(program, str) else without_module(print_ir(program, keep_names=True))


def without_module(text: str) -> str:
    text = text.rstrip()
    is_bare = text.startswith("module {\n") and text.endswith("\n}")
    return text[8:-1].replace("\n  ", "\n").strip("\n") if is_bare else text


@lru_cache(maxsize=32)  # A diff asks once for the old line and once for the new.
def align(old: str, new: str) -> Sequence[tuple[str, str]]:
    """Both texts, cut into pairs of pieces that are the same or differ. Nothing, if they are too long to compare."""
    if old == new:
        return [(old, new)]
    a, b = WORD.findall(old), WORD.findall(new)
    if len(a) == len(b):
        runs = (list(run) for _, run in groupby(zip(a, b, strict=True), key=lambda pair: pair[0] == pair[1]))
        return [("".join(x for x, _ in run), "".join(y for _, y in run)) for run in runs]
    if len(a) + len(b) > MAX_MARKED_WORDS:
        return []
    # The common end is set aside, or a type's last `>` would be paired with that of the layout inside it.
    end = sum(takewhile(bool, map(eq, reversed(a), reversed(b))))
    x, y = len(a) - end, len(b) - end
    spans = [*SequenceMatcher(None, a[:x], b[:y], autojunk=False).get_opcodes(), ("equal", x, len(a), y, len(b))]
    return [("".join(a[i:j]), "".join(b[k:n])) for _, i, j, k, n in spans]


def highlight(line: str, marked: Sequence[range] = ()) -> str:
    """One line in colour. The `marked` stretches, which are in order, stand out."""

    def piece(start: int, end: int) -> str:
        html = ""
        for stretch in marked:
            if (left := max(start, stretch.start)) < (right := min(end, stretch.stop)):
                html += f"{escape(line[start:left])}<mark>{escape(line[left:right])}</mark>"
                start = right
        return html + escape(line[start:end])

    parts, end = [], 0
    for found in SYNTAX.finditer(line):
        parts.append(f'{piece(end, found.start())}<span class="{found.lastgroup}">{piece(*found.span())}</span>')
        end = found.end()
    return "".join(parts) + piece(end, len(line))


def line_html(html: str, kind: str = "") -> str:
    return f'<span class="line {kind}">{html}\n</span>'


def listing(lines: Sequence[str]) -> str:
    """Lines of HTML. Many of them scroll in a box, so that what follows stays within reach."""
    return f'<pre class="{"listing long" if len(lines) > MAX_LINES else "listing"}">{"".join(lines)}</pre>'


def show(program: ModuleOp | str) -> Rich:
    """A program, highlighted."""
    text = source_text(program)
    return Rich(listing([line_html(highlight(line)) for line in text.split("\n")]), text)


def show_place(error: Diagnostic) -> Rich:
    """The line of an error and the two above it, numbered, with the place marked."""
    if (place := error.location) is None:
        return Rich()
    row = place.line - place.source.first_line
    above = enumerate(place.source.lines[max(0, row - 2) : row], place.line - min(2, row))
    line, caret = place.excerpt.split("\n")
    lines = [line_html(f"{number:4}  {highlight(text[:EXCERPT_WIDTH])}") for number, text in above]
    marked = highlight(line + " ", [range(len(caret) - 1, len(caret))])
    return Rich(
        listing([*lines, line_html(f"{place.line:4}  {marked}", "failing")]), f"Line {place.line}: {line.strip()}"
    )
