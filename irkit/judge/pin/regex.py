"""POSIX's extended regular expressions, as FileCheck reads them.

Python's `re` differs: it has `\\w` and `*?`, takes the first match where POSIX takes the longest, and can backtrack
without end. Here an expression is a function from the places where a match may start to those where it can end.
"""

import re
import string
from collections.abc import Callable
from typing import NoReturn

Regex = Callable[[str, set[int]], set[int]]

MAX_COUNT = 255
MAX_DEPTH = 50
CLASSES = {
    "alnum": string.ascii_letters + string.digits,
    "alpha": string.ascii_letters,
    "blank": " \t",
    "cntrl": "".join(map(chr, (*range(32), 127))),
    "digit": string.digits,
    "graph": "".join(map(chr, range(33, 127))),
    "lower": string.ascii_lowercase,
    "print": "".join(map(chr, range(32, 127))),
    "punct": string.punctuation,
    "space": string.whitespace,
    "upper": string.ascii_uppercase,
    "xdigit": string.hexdigits,
}
REPEATS = {"*": (0, None), "+": (1, None), "?": (0, 1)}


class CheckError(Exception):
    """FileCheck cannot read a check, or cannot use it."""


def literal(word: str) -> Regex:
    return lambda text, starts: {at + len(word) for at in starts if text.startswith(word, at)}


def _one_of(characters: str) -> Regex:
    return lambda text, starts: {at + 1 for at in starts if at < len(text) and text[at] in characters}


def _none_of(characters: str) -> Regex:
    return lambda text, starts: {at + 1 for at in starts if at < len(text) and text[at] not in characters + "\n"}


def _line_start(text: str, starts: set[int]) -> set[int]:
    return {at for at in starts if at == 0 or text[at - 1] == "\n"}


def _line_end(text: str, starts: set[int]) -> set[int]:
    return {at for at in starts if at == len(text) or text[at] == "\n"}


def _sequence(parts: list[Regex]) -> Regex:
    def ends(text: str, starts: set[int]) -> set[int]:
        for part in parts:
            starts = starts and part(text, starts)
        return starts

    return ends


def _repeated(part: Regex, least: int, most: int | None) -> Regex:
    def ends(text: str, starts: set[int]) -> set[int]:
        for _ in range(least):
            previous, starts = starts, part(text, starts)
            if starts == previous:
                break
        found, new = set(starts), starts
        for _ in range(len(text) if most is None else most - least):
            if not (new := part(text, new) - found):
                break
            found |= new
        return found

    return ends


class _Reader:
    def __init__(self, source: str) -> None:
        self.source = self.rest = source

    def fail(self, why: str) -> NoReturn:
        raise CheckError(f"`{self.source}` is no POSIX regular expression: {why}")

    def take(self, pattern: str) -> re.Match[str] | None:
        if found := re.match(pattern, self.rest, re.DOTALL):
            self.rest = self.rest[found.end() :]
        return found

    def alternatives(self, depth: int) -> Regex:
        options = [self.branch(depth)]
        while self.take(r"\|"):
            options.append(self.branch(depth))
        return lambda text, starts: {end for option in options for end in option(text, starts)}

    def branch(self, depth: int) -> Regex:
        parts = []
        while self.rest and self.rest[0] not in ("|)" if depth else "|"):
            parts.append(self.repetition(self.atom(depth)))
        return _sequence(parts) if parts else self.fail("a part of it is empty")

    def repetition(self, atom: Regex) -> Regex:
        if atom is _line_start:
            return atom
        if sign := self.take(r"[*+?]"):
            return _repeated(atom, *REPEATS[sign[0]])
        if not self.take(r"\{(?=\d)"):
            return atom
        counts = self.take(r"(\d{1,9})(,)?(\d{0,9})\}") or self.fail("a count in braces is not closed")
        least = int(counts[1])
        most = int(counts[3]) if counts[3] else None if counts[2] else least
        if not least <= (least if most is None else most) <= MAX_COUNT:
            self.fail(f"its counts must go up, and to at most {MAX_COUNT}")
        return _repeated(atom, least, most)

    def atom(self, depth: int) -> Regex:
        if sign := self.take(r"[*+?]|\{\d"):
            self.fail(f"`{sign[0]}` has nothing to repeat. There is no `*?` and no `(?`")
        if self.take(r"\(\)"):
            return literal("")
        if self.take(r"\("):
            inner = self.alternatives(depth + 1) if depth < MAX_DEPTH else self.fail("it is nested too deeply")
            return inner if self.take(r"\)") else self.fail("a `(` is not closed")
        if self.take(r"\["):
            return self.bracket()
        if self.take(r"\\[1-9]"):
            raise CheckError("irkit does not follow `\\1` and the like. Use a variable: `[[X:...]]`, and then `[[X]]`")
        found = self.take(r"\\(.)|[^\\)]") or self.fail("it has a `)` too many, or ends in a backslash")
        return {".": _none_of(""), "^": _line_start, "$": _line_end}.get(found[0]) or literal(found[0][-1])

    def bracket(self) -> Regex:
        is_negated, first = self.take(r"\^"), self.take(r"[]-]")
        characters = first[0] if first else ""
        while not (close := self.take(r"(-?)\]")):
            if name := self.take(r"\[:(\w*)(:\])?"):
                characters += (name[2] and CLASSES.get(name[1])) or self.fail(f"there is no class `{name[0]}`")
            elif span := self.take(r"([^-])-([^]])"):
                members = "".join(map(chr, range(ord(span[1]), ord(span[2]) + 1)))
                characters += members or self.fail(f"the range `{span[0]}` goes down")
            else:
                characters += (self.take(r"[^-]") or self.fail("a `[` is not closed, or a `-` in it is no range"))[0]
        return (_none_of if is_negated else _one_of)(characters + close[1])


def compile_regex(source: str) -> Regex:
    return _Reader(source).alternatives(depth=0)
