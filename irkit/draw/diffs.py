"""The difference between two versions of a program, in the order of the program."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from irkit.draw.markup import Rich, escape
from irkit.draw.text import align, highlight, line_html, listing, show, source_text
from irkit.ir import ModuleOp
from irkit.support.words import plural

CONTEXT = 3  # Unchanged lines on each side of a change.
MAX_HUNK = 12  # In a longer change, an old line would be too far from the new one that takes its place.
OP_NAME = re.compile(r'\s*(?:%[^=]*=\s*)?"?([\w.]*)')


class Hunk(NamedTuple):
    old: list[str]
    new: list[str]

    @property
    def is_same(self) -> bool:
        return self.old == self.new


def _anchors(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """The places of lines that stand once in each text: the longest run of them that is in order in both.

    This is a patience diff. On a whole program, difflib alone takes quadratic time.
    """
    in_old, in_new = Counter(old), Counter(new)
    places = {line: j for j, line in enumerate(new) if in_old[line] == in_new[line] == 1}
    ends: list[int] = []  # For each length, where in `new` the best run of that length ends.
    previous: dict[int, int | None] = {}
    old_places = {places[line]: i for i, line in enumerate(old) if line in places}
    for j in old_places:
        length = bisect_left(ends, j)
        previous[j] = ends[length - 1] if length else None
        ends[length : length + 1] = [j]
    run, last = [], ends[-1] if ends else None
    while last is not None:
        run.append((old_places[last], last))
        last = previous[last]
    return run[::-1]


def _op_name(line: str) -> str:
    found = OP_NAME.match(line)
    return found[1] if found else ""


def _next_cut(old: list[str], new: list[str]) -> tuple[int, int]:
    """How many lines of each to take, so that both pieces end with the same line, or else the same op."""
    for kind in (str, _op_name):
        places = {kind(line): j for j, line in reversed(list(enumerate(new)))}
        if pairs := [(i + 1, places[kind(line)] + 1) for i, line in enumerate(old) if kind(line) in places]:
            return min(pairs, key=sum)
    return min(len(old), CONTEXT), min(len(new), CONTEXT)


def _between_anchors(old: list[str], new: list[str]) -> Iterator[Hunk]:
    i = j = 0
    while i < len(old) or j < len(new):
        a, b = old[i : i + MAX_HUNK], new[j : j + MAX_HUNK]
        if max(len(old), len(new)) > MAX_HUNK:
            count_a, count_b = _next_cut(a, b)
            a, b = a[:count_a], b[:count_b]
        yield from (Hunk(a[p:q], b[r:s]) for _, p, q, r, s in SequenceMatcher(None, a, b).get_opcodes())
        i, j = i + len(a), j + len(b)


def hunks(old: list[str], new: list[str]) -> Iterator[Hunk]:
    """Both texts, cut into pieces that are the same or take each other's place."""
    start_i = start_j = 0
    for i, j in _anchors(old, new):
        if (i, j) != (start_i, start_j):
            yield from _between_anchors(old[start_i:i], new[start_j:j])
        yield Hunk([old[i]], [new[j]])
        start_i, start_j = i + 1, j + 1
    yield from _between_anchors(old[start_i:], new[start_j:])


def _topic(line: str) -> str:
    """The same in two versions of one line: the name of its result, its function or its op."""
    return line.partition("(")[0] if "func.func" in line else line.lstrip().partition(" ")[0]


def _changed_lines(sign: str, lines: list[str], others: list[str]) -> Iterator[Rich]:
    twins = {_topic(line): line for line in others}
    for line in lines:
        twin, start, marked = twins.get(_topic(line), line), 0, []
        for old, new in align(twin, line) if sign == "+" else align(line, twin):
            end = start + len(new if sign == "+" else old)
            if old != new:
                marked.append(range(start, end))
            start = end
        yield Rich(line_html(f"{sign} {highlight(line, marked)}", "new" if sign == "+" else "erased"), f"{sign} {line}")


def _same_lines(lines: list[str], is_first: bool, is_last: bool) -> Iterator[Rich]:
    """Those far from any change are folded."""
    start, end = 0 if is_first else CONTEXT, len(lines) - (0 if is_last else CONTEXT)
    if start >= end:
        start = end = len(lines)
    plain = [Rich(line_html(f"  {highlight(line)}"), f"  {line}") for line in (*lines[:start], *lines[end:])]
    yield from plain[:start]
    if hidden := lines[start:end]:
        body = escape("".join(f"  {line}\n" for line in hidden))
        html = f'<details><summary class="comment">{plural(len(hidden), "unchanged line")}</summary>{body}</details>'
        yield Rich(html, "" if is_first or is_last else "  ...")
    yield from plain[start:]


def diff(before: ModuleOp | str, after: ModuleOp | str) -> Rich:
    """The lines that went (-) and came (+), with a little of what stayed. The rest can be unfolded."""
    old, new = source_text(before), source_text(after)
    if old == new:
        return show(old)
    pieces = hunks(old.split("\n"), new.split("\n"))
    stretches = [list(stretch) for _, stretch in groupby(pieces, key=lambda hunk: hunk.is_same)]
    rows: list[Rich] = []
    for stretch in stretches:
        if stretch[0].is_same:
            lines = [line for hunk in stretch for line in hunk.old]
            rows += _same_lines(lines, is_first=stretch is stretches[0], is_last=stretch is stretches[-1])
            continue
        for hunk in stretch:
            rows += [*_changed_lines("-", hunk.old, hunk.new), *_changed_lines("+", hunk.new, hunk.old)]
    return Rich(listing([row.html for row in rows]), "\n".join(row.text for row in rows if row.text))
