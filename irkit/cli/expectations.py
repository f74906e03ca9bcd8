"""`--verify-diagnostics`: hold the errors of a run against the `// expected-error {{...}}` comments in its input."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from irkit.ir import Diagnostic, Location, Source

DESIGNATOR = re.compile(
    r"expected-(error|warning|remark|note)(-re)? *(?:@([+-]\d{1,9}|above|below|unknown))? *\{\{(.*)\}\}"
)


class Expectation(NamedTuple):
    kind: str
    line: int | None
    text: str
    pattern: re.Pattern[str]
    location: Location


def expectations(source: Source) -> Iterator[Expectation]:
    marked = {row: found for row, line in enumerate(source.lines) if (found := DESIGNATOR.search(line))}
    for row, found in marked.items():
        kind, is_regex, where, text = found.groups()
        location = Location(source, source.line_starts[row] + found.start())
        target = row + (int(where) if where and where[0] in "+-" else 0)
        while where in ("above", "below") and target in marked:
            target += 1 if where == "below" else -1
        parts = re.split(r"\{\{(.*?)\}\}", text) if is_regex else [text]
        try:
            pattern = re.compile("".join(f"(?:{part})" if n % 2 else re.escape(part) for n, part in enumerate(parts)))
        except re.error as error:
            raise Diagnostic(f"invalid regex: {error}", location) from None
        yield Expectation(kind, None if where == "unknown" else source.first_line + target, text, pattern, location)


def mismatches(source: Source, errors: list[Diagnostic]) -> list[Diagnostic]:
    """The errors that nobody expected, and the expectations that no error met. irkit's errors carry no notes."""
    expected = [expectation for expectation in expectations(source) if expectation.kind != "note"]
    met, problems = set(), []
    for error in errors:
        line = error.location.line if error.location else None
        matching = {e for e in expected if (e.kind, e.line) == ("error", line) and e.pattern.search(error.message)}
        met |= matching
        if not matching:
            problems.append(Diagnostic(f"unexpected error: {error.message}", error.location))
    missing = (e for e in expected if e not in met)
    return problems + [Diagnostic(f'expected {e.kind} "{e.text}" was not produced', e.location) for e in missing]
