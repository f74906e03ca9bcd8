"""Tests in the style of LLVM: `--split-input-file`, and `--verify-diagnostics` with its `// expected-error`."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from irkit.ir.diagnostics import Diagnostic, Location, Source

MARKER = "// -----"
DESIGNATOR = re.compile(r"expected-(error|warning|remark|note)(-re)? *+(?:@([+-]\d{1,9}|above|below))? *+\{\{(.*)")


def pieces(source: Source) -> Iterator[Source]:
    line = source.first_line
    for text in re.split(f"{MARKER}(?!-)", source.text):
        yield Source(text, source.name, line)
        line += text.count("\n")


class Expectation(NamedTuple):
    kind: str
    line: int
    text: str
    pattern: re.Pattern[str]
    location: Location


def expectations(source: Source) -> Iterator[Expectation]:
    designators = (DESIGNATOR.search(line.rpartition("}}")[0]) for line in source.lines)
    marked = {row: found for row, found in enumerate(designators) if found}
    # `@above` and `@below` mean the nearest line with no expectation of its own.
    above: dict[int, int] = {}
    below: dict[int, int] = {}
    for row in marked:
        above[row] = above.get(row - 1, row - 1)
    for row in reversed(marked):
        below[row] = below.get(row + 1, row + 1)
    for row, found in marked.items():
        kind, is_regex, where, text = found.groups()
        location = Location(source, source.line_starts[row] + found.start())
        target = above[row] if where == "above" else below[row] if where == "below" else row + int(where or 0)
        parts = re.split(r"\{\{(.*?)\}\}", text) if is_regex else [text]
        try:
            pattern = re.compile("".join(f"(?:{part})" if n % 2 else re.escape(part) for n, part in enumerate(parts)))
        except (re.error, OverflowError, RecursionError) as error:
            raise Diagnostic(f"invalid regex: {error}", location) from None
        yield Expectation(kind, source.first_line + target, text, pattern, location)


def mismatches(source: Source, errors: list[Diagnostic]) -> list[Diagnostic]:
    """The errors that nobody expected, and the expectations that no error met. irkit's errors carry no notes."""
    expected = [expectation for expectation in expectations(source) if expectation.kind != "note"]
    by_line: dict[int, list[Expectation]] = {}
    for expectation in expected:
        by_line.setdefault(expectation.line, []).append(expectation)
    met, problems = set(), []
    for error in errors:
        here = by_line.get(error.location.line, []) if error.location else []
        matching = {e for e in here if e.kind == "error" and e.pattern.search(error.message)}
        met |= matching
        if not matching:
            problems.append(Diagnostic(f"unexpected error: {error.message}", error.location))
    missing = (e for e in expected if e not in met)
    return problems + [Diagnostic(f'expected {e.kind} "{e.text}" was not produced', e.location) for e in missing]


def compile_pieces(
    source: Source, switches: Collection[str], compile: Callable[[Source], str]
) -> Iterator[tuple[str, list[Diagnostic]]]:
    """The output of each piece, and the errors to report. `switches` are the compiler's, without their dashes."""
    for piece in pieces(source) if "split-input-file" in switches else [source]:
        try:
            output, errors = compile(piece), []
        except Diagnostic as error:
            output, errors = "", [error, *error.others]
        yield output, mismatches(piece, errors) if "verify-diagnostics" in switches else errors
