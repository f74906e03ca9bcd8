"""IR as highlighted text, and the difference between two versions of it."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import groupby, takewhile
from operator import eq

from irkit.draw.markup import SHAPED_TYPE, Rich, escape
from irkit.ir import Diagnostic, ModuleOp, print_ir

MAX_LINES = 80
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


def listing(lines: list[tuple[str, str]]) -> str:
    """Lines of HTML, each with its class."""
    if len(lines) > MAX_LINES:
        lines = [*lines[:MAX_LINES], ("comment", f"... and {len(lines) - MAX_LINES} more lines")]
    body = "".join(f'<span class="line {kind}">{line}\n</span>' for kind, line in lines)
    return f'<pre class="listing">{body}</pre>'


def show(program: ModuleOp | str) -> Rich:
    """A program, highlighted."""
    text = source_text(program)
    return Rich(listing([("", highlight(line)) for line in text.split("\n")]), text)


def show_place(error: Diagnostic) -> str:
    """The lines around an error, numbered, with a caret under the place."""
    if (place := error.location) is None:
        return ""
    row = place.line - place.source.first_line
    above = enumerate(place.source.lines[max(0, row - 2) : row], place.line - min(2, row))
    line, caret = place.excerpt.split("\n")
    lines = [("", f"{number:4}  {highlight(text[:240])}") for number, text in above]
    return listing(
        [*lines, ("failing", f"{place.line:4}  {highlight(line + ' ', [range(len(caret) - 1, len(caret))])}")]
    )


def _changed_lines(sign: str, lines: list[str], others: list[str]) -> Iterator[tuple[str, str, str]]:
    twins = {_topic(line): line for line in others}
    for line in lines:
        twin, start, marked = twins.get(_topic(line), line), 0, []
        for old, new in align(twin, line) if sign == "+" else align(line, twin):
            end = start + len(new if sign == "+" else old)
            if old != new:
                marked.append(range(start, end))
            start = end
        yield "new" if sign == "+" else "erased", f"{sign} {line}", f"{sign} {highlight(line, marked)}"


def _topic(line: str) -> str:
    """The same in two versions of one line: the name of its result, its function or its op."""
    return line.partition("(")[0] if "func.func" in line else line.lstrip().partition(" ")[0]


def diff(before: ModuleOp | str, after: ModuleOp | str) -> Rich:
    """The lines that went (-) and came (+), with a little of what stayed."""
    old, new = source_text(before).split("\n"), source_text(after).split("\n")
    lines: list[tuple[str, str, str]] = []
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(n=3):
        if lines:
            lines.append(("comment", "  ...", "  ..."))
        for tag, a, b, c, d in group:
            if tag == "equal":
                lines += [("", f"  {line}", f"  {highlight(line)}") for line in old[a:b]]
            else:
                lines += [*_changed_lines("-", old[a:b], new[c:d]), *_changed_lines("+", new[c:d], old[a:b])]
    if not lines:
        return show(before)
    return Rich(listing([(kind, html) for kind, _, html in lines]), "\n".join(text for _, text, _ in lines))
