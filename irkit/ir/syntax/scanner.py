"""Reading words, numbers, strings and brackets. Every method skips the spaces and comments after what it read."""

import re
from collections.abc import Callable
from typing import Any, TypeVar, cast

from irkit.ir.attributes import BARE_NAME
from irkit.ir.diagnostics import Location, ParseError, Source
from irkit.ir.limits import MAX_DIGITS, MAX_INT64, MAX_NESTING

T = TypeVar("T")

SPACE = re.compile(r"\s*+(?://[^\n\r]*+\s*+)*+")
STRING = re.compile(r'"(?:[^"\\\n]++|\\.)*+"')
INTEGER = re.compile(r"-?(?:0x[0-9A-Fa-f]+|[0-9]+)")
BRACKET = rf'{STRING.pattern}|->|>=(?=\s*-?\d)|[<>()\[\]{{}}"]'  # Or text in which a bracket does not count.
ESCAPES = {b"n": b"\n", b"t": b"\t", b'"': b'"', b"\\": b"\\"}
CLOSERS = {"<": ">", "(": ")", "[": "]", "{": "}"}


class Scanner:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text
        self.depth = self.deepest = 0
        self.known: dict[str, Any] = {}
        self.move_to(0)

    def move_to(self, position: int) -> None:
        space = SPACE.match(self.text, position)
        self.position = space.end() if space else position

    def error(self, message: str, position: int | None = None) -> ParseError:
        return ParseError(message, Location(self.source, self.position if position is None else position))

    def expected(self, what: str) -> ParseError:
        """If the line just ended, the thing is missing there and not on the next line."""
        end = len(self.text[: self.position].rstrip())
        ended = self.position == len(self.text) or "\n" in self.text[end : self.position]
        return self.error(f"expected {what}", end if ended else self.position)

    def at(self, start: str | tuple[str, ...]) -> bool:
        return self.text.startswith(start, self.position)

    def take(self, token: str) -> bool:
        if not self.text.startswith(token, self.position):
            return False
        self.move_to(self.position + len(token))
        return True

    def expect(self, token: str) -> None:
        if not self.take(token):
            raise self.expected(f"'{token}'")

    def match(self, pattern: re.Pattern[str]) -> str | None:
        if not (found := pattern.match(self.text, self.position)):
            return None
        self.move_to(found.end())
        return found[0]

    def require(self, pattern: re.Pattern[str], what: str) -> str:
        if (text := self.match(pattern)) is None:
            raise self.expected(what)
        return text

    def take_keyword(self, word: str) -> bool:
        found = self.text.startswith(word, self.position) and BARE_NAME.match(self.text, self.position)
        return bool(found and found[0] == word and self.take(word))

    def keyword(self, word: str) -> None:
        if not self.take_keyword(word):
            raise self.expected(f"'{word}'")

    def digits(self, pattern: re.Pattern[str], what: str) -> str:
        start = self.position
        if len(text := self.require(pattern, what)) > MAX_DIGITS:
            raise self.error(f"this number has more than {MAX_DIGITS} digits, irkit's limit", start)
        return text

    def integer(self, pattern: re.Pattern[str] = INTEGER, what: str = "integer value") -> int:
        """A number that fits in 64 bits."""
        start = self.position
        text = self.digits(pattern, what)
        if abs(value := int(text, 16 if "x" in text else 10)) > MAX_INT64:
            raise self.error("integer value too large: it must fit in 64 bits", start)
        return value

    def string(self) -> str:
        start = self.position
        body = self.require(STRING, "a string that ends on its line")[1:-1]

        def unescape(found: re.Match[bytes]) -> bytes:
            if len(found[1]) == 1 and found[1] not in ESCAPES:
                raise self.error("unknown escape in string literal", start)
            return ESCAPES.get(found[1]) or bytes([int(found[1], 16)])

        if "\\" not in body:
            return body
        data = re.sub(rb"\\([0-9A-Fa-f]{2}|.)", unescape, body.encode(errors="surrogateescape"))
        return data.decode(errors="surrogateescape")

    def name_or_string(self, what: str) -> str:
        return self.string() if self.at('"') else self.require(BARE_NAME, what)

    def separated(self, item: Callable[[], T]) -> list[T]:
        """One or more items, with commas between."""
        items = [item()]
        while self.take(","):
            items.append(item())
        return items

    def bracketed(self, opener: str, item: Callable[[], T]) -> list[T]:
        """Any number of items, in brackets."""
        self.expect(opener)
        if self.take(CLOSERS[opener]):
            return []
        items = self.separated(item)
        self.expect(CLOSERS[opener])
        return items

    def reach(self, depth: int) -> None:
        if depth > MAX_NESTING:
            raise self.error(f"nested more than {MAX_NESTING} deep, irkit's limit")
        self.deepest = max(self.deepest, depth)

    def nested(self, read: Callable[[], T]) -> T:
        self.depth += 1
        self.reach(self.depth)
        item = read()
        self.depth -= 1
        return item

    def remembered(self, whole: re.Pattern[str], read: Callable[[], T]) -> T:
        """A program spells the same few types, maps and numbers again and again, so each spelling is read once."""
        found = whole.match(self.text, self.position)
        if found and (known := self.known.get(found[0])):
            self.move_to(found.end())
            return cast(T, known)
        item = self.nested(read)
        if found and not self.text[found.end() : self.position].strip() and self.position >= found.end():
            self.known[found[0]] = item
        return item

    def balanced(self) -> str:
        """The raw text from an opening bracket to its partner."""
        start, expected = self.position, []
        for found in re.compile(BRACKET).finditer(self.text, start):
            if found[0] in CLOSERS:
                expected.append(CLOSERS[found[0]])
            elif len(found[0]) == 1 and found[0] != expected.pop():
                raise self.error(f"unbalanced '{found[0]}'", found.start())
            if not expected:
                self.move_to(found.end())
                return self.text[start : found.end()]
        raise self.error(f"unbalanced '{self.text[start]}': it is never closed", start)
