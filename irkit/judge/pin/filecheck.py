"""LLVM's FileCheck: the checks in a test's comments, held against what a compiler printed.

It runs in this process, as a browser needs. A test holds it against the real one.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from irkit.judge.pin.patterns import Pattern, Variables
from irkit.judge.pin.regex import CheckError

KINDS = "NEXT|SAME|NOT|DAG|LABEL|EMPTY"
DIRECTIVE = re.compile(rf"(?:([-_])({KINDS}|COUNT-(\d{{1,9}})))?(\{{ ?LITERAL ?\}})?:(.*)")
BAD_DIRECTIVE = re.compile(r"[-_](?:(?:DAG|NEXT|SAME|EMPTY)-NOT:|NOT-(?:DAG|NEXT|SAME|EMPTY):|COUNT-)")
LINE_BREAKS = {"SAME": 0, "NEXT": 1, "EMPTY": 1}  # Between the match before and this one.


class Options(NamedTuple):
    """FileCheck's flags, under their own names."""

    check_prefixes: Sequence[str] = ()
    implicit_check_not: Sequence[str] = ()
    definitions: Sequence[str] = ()  # `-DNAME=VALUE`
    allow_unused_prefixes: bool = False
    enable_var_scope: bool = False
    match_full_lines: bool = False
    strict_whitespace: bool = False


class Check(NamedTuple):
    kind: str  # What follows the prefix and its dash, or "" for a plain check.
    pattern: Pattern
    place: str  # The line, as it is shown in a complaint.
    times: int = 1

    def search(self, text: str, variables: Variables) -> tuple[int, int] | None:
        try:
            found = self.pattern.search(text, variables)
        except CheckError as error:
            raise MismatchError(f"{self.place}\n{error}") from None
        return (found[1], found[1]) if found and self.kind == "EMPTY" else found


class MismatchError(Exception):
    """The output is not what the checks describe."""


def _squeeze(text: str, options: Options) -> str:
    text = text.replace("\r\n", "\n")
    return text if options.strict_whitespace else re.sub(r"[ \t]+", " ", text)


def _check(directive: re.Match[str], number: int, place: str, options: Options) -> Check:
    dash, kind, count, is_literal, text = directive.groups("")
    is_exact = options.strict_whitespace and options.match_full_lines
    text = text if is_exact else text.strip(" \t")
    if dash == "_" or (count and int(count) == 0):
        raise CheckError("the directive is misspelled, or counts to 0")
    if bool(text) == (kind == "EMPTY"):
        raise CheckError("`-EMPTY` takes no text" if text else "it has no text to look for")
    edges = ("^", "$") if options.strict_whitespace else ("^ *", " *$")
    if kind == "EMPTY":
        return Check(kind, Pattern("{{\n$}}", number), place)
    is_whole = options.match_full_lines and kind != "NOT"
    pattern = Pattern(text, number, is_literal=bool(is_literal), edges=edges if is_whole else None)
    if kind == "LABEL" and pattern.has_variables:
        raise CheckError("`-LABEL` can neither define a variable nor use one")
    return Check("" if count else kind, pattern, place, int(count or 1))


def read_checks(test: str, options: Options) -> list[Check]:
    """Raises `CheckError` for a test that FileCheck would refuse before it looks at any output."""
    prefixes = options.check_prefixes or ["CHECK"]
    for prefix in prefixes:
        if not re.fullmatch(r"[\w-]+", prefix) or [*prefixes, "RUN", "COM"].count(prefix) > 1:
            raise CheckError(f"the prefix `{prefix}` is given twice, or is not a word that FileCheck allows")
    implicit = [Check("NOT", Pattern(text, 0), f"--implicit-check-not={text}") for text in options.implicit_check_not]
    checks, unused, has_matched = list(implicit), set(prefixes), False
    for number, line in enumerate(_squeeze(test, options).split("\n"), 1):
        place = f"line {number}: {line.strip()}"
        try:
            for prefix, directive in _directive(line, prefixes):
                check = _check(directive, number, place, options)
                if check.kind in LINE_BREAKS and not has_matched:
                    raise CheckError(f"`-{check.kind}` needs a plain `{prefix}:` line above it")
                is_ordered = check.kind not in ("NOT", "DAG")
                checks += [check, *implicit] if is_ordered else [check]
                unused, has_matched = unused - {prefix}, has_matched or is_ordered
        except CheckError as error:
            raise CheckError(f"FileCheck refuses {place}\n{error}.") from None
    is_missing = unused == set(prefixes) or (unused and not options.allow_unused_prefixes)
    if is_missing and (options.check_prefixes or not implicit):
        line = f"`// {min(unused)}: text that the output must have`"
        raise CheckError(f"The test checks nothing with the prefix `{min(unused)}` yet. Add a line such as {line}.")
    return checks


def _directive(line: str, prefixes: Sequence[str]) -> Iterator[tuple[str, re.Match[str]]]:
    """The first directive in a line, unless a comment comes before it."""
    words = "|".join(sorted(prefixes, key=len, reverse=True))
    for prefix in re.finditer(rf"(?<![\w-])(?:(RUN:|COM:)|{words})", line):
        if prefix[1]:
            return
        if directive := DIRECTIVE.match(line, prefix.end()):
            yield prefix[0], directive
            return
        if BAD_DIRECTIVE.match(line, prefix.end()):
            raise CheckError("`-NOT` joins with no other directive, and `-COUNT-` needs a number and a colon")


class _Scan:
    """Goes through the output as far as one label, check by check."""

    def __init__(self, text: str, variables: Variables) -> None:
        self.text, self.variables = text, variables
        self.at = 0  # The end of the last match.
        self.forbidden: list[Check] = []  # Between there and the next match.
        self.unordered: list[tuple[int, int]] = []  # What a run of `-DAG` checks has matched.

    def run(self, checks: Sequence[Check]) -> None:
        for check in checks:
            if check.kind == "DAG":
                self._match_anywhere(check)
                continue
            self._end_unordered()
            if check.kind == "NOT":
                self.forbidden.append(check)
            else:
                self._match_next(check)
        self._end_unordered()

    def find(self, check: Check, at: int) -> tuple[int, int]:
        if found := check.search(self.text[at:], self.variables):
            return at + found[0], at + found[1]
        rest = self.text[at:].strip().partition("\n")[0]
        where = f"from here on: {rest}" if rest else "in what is left of the output."
        advice = (
            "\nFileCheck has no \\w, \\d or \\s. Write [a-z0-9_] or [0-9]."
            if re.search(r"\\[wdsS]", check.place)
            else ""
        )
        raise MismatchError(f"{check.place}\nfinds no match {where}{advice}")

    def advance(self, start: int, end: int) -> None:
        skipped = self.text[self.at : start]
        for check in self.forbidden:
            if found := check.search(skipped, self.variables):
                raise MismatchError(f"{check.place}\nfinds what it forbids: {skipped[found[0] : found[1]]}")
        self.at, self.forbidden = end, []

    def _match_next(self, check: Check) -> None:
        start, end = self.find(check, self.at)
        for _ in range(min(check.times - 1, len(self.text) + 1)):
            _, end = self.find(check, end)
        breaks = self.text.count("\n", self.at, start)
        if breaks != LINE_BREAKS.get(check.kind, breaks):
            where = {0: "on the same line as", 1: "on the line after"}.get(breaks, f"{breaks} lines after")
            raise MismatchError(f"{check.place}\nfirst matches {where} the check before it.")
        self.advance(start, end)

    def _match_anywhere(self, check: Check) -> None:
        """Two checks of one run may not match the same text."""
        start, end = self.find(check, self.at)
        for taken_start, taken_end in sorted(self.unordered):
            if start < taken_end and taken_start < end:
                start, end = self.find(check, taken_end)
        self.unordered.append((start, end))

    def _end_unordered(self) -> None:
        if self.unordered:
            self.advance(min(self.unordered)[0], max(self.unordered)[1])
            self.unordered = []


def complaint(checks: Sequence[Check], output: str, options: Options) -> str | None:
    """Why the output fails the checks, if it does. Labels are found first, and the others must match between them."""
    if not output:
        return "There is no output to check."
    text, section = _squeeze(output, options), list[Check]()
    variables = {name: value for name, _, value in (given.partition("=") for given in options.definitions)}
    try:
        for check in checks:
            section.append(check)
            if check.kind == "LABEL":
                _, end = _Scan(text, variables).find(check, 0)
                _Scan(text[:end], variables).run(section)
                text, section = text[end:], []
                if options.enable_var_scope:
                    variables = {name: value for name, value in variables.items() if "$" in name}
        last = _Scan(text, variables)
        last.run(section)
        last.advance(len(text), len(text))
    except MismatchError as error:
        return str(error)
    return None
