"""The text of one check: plain words, `{{regular expressions}}` and `[[variables]]`."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from irkit.judge.pin.regex import CheckError, Regex, compile_regex, literal

NAME = r"\$?[A-Za-z_]\w*"
TERM = rf"(?:{NAME}|@LINE|-?\d{{1,18}})"
NUMERIC = re.compile(rf"#(?:%([ud]) ?,)? ?(?:({NAME}) ?:)? ?((?:== ?)?{TERM}(?: ?[-+] ?{TERM})*)? ?", re.ASCII)
MAX_PIECES = 200
Variables = dict[str, str]  # The name of a numeric variable starts with `#`.


class Piece(NamedTuple):
    """One of `words`, `regex`, `uses` and `sum` says what it matches."""

    words: str = ""
    regex: Regex | None = None
    uses: str = ""  # A variable.
    sum: str = ""  # Numeric variables and numbers, added and subtracted.
    defines: str = ""  # The variable that keeps what it matched.


def _pieces(text: str, line: int) -> Iterator[Piece]:
    while text:
        if text.startswith("{{"):
            source, is_closed, text = text[2:].partition("}}")
            if not is_closed:
                raise CheckError("a `{{` is not closed by `}}`")
            yield Piece(regex=compile_regex(source))
        elif text.startswith("[[") and not text.startswith("[[["):
            end = _end_of_variable(text)
            yield _variable(text[2:end], line)
            text = text[end + 2 :]
        else:
            end = special.start() + 1 if (special := re.search(r"\{\{|\[\[", text[1:])) else len(text)
            yield Piece(words=text[:end])
            text = text[end:]


def _end_of_variable(text: str) -> int:
    depth = 0
    for sign in re.finditer(r"\\.|[][]", text[2:]):
        if depth == 0 and sign[0] == "]":
            if text.startswith("]]", sign.start() + 2):
                return sign.start() + 2
            break
        depth += {"[": 1, "]": -1}.get(sign[0], 0)
    raise CheckError("a `[[` is not closed by `]]`. To look for the brackets themselves, write `CHECK{LITERAL}:`")


def _variable(text: str, line: int) -> Piece:
    if numeric := NUMERIC.fullmatch(f"#{text}" if re.fullmatch(r"@LINE([-+]\d+)?", text) else text):
        format, name, sum = numeric.groups("")
        regex = None if sum else compile_regex("-?[0-9]+" if format == "d" else "[0-9]+")
        return Piece(regex=regex, sum=sum.lstrip("= ").replace("@LINE", str(line)), defines=name and f"#{name}")
    if text.startswith("#"):
        raise CheckError(f"in `[[{text}]]`, irkit follows only decimal numbers, numeric variables, `+` and `-`")
    name, is_definition, source = text.partition(":")
    if not re.fullmatch(NAME, name, re.ASCII):
        raise CheckError(f"`{name}` is no name for a variable. To look for `[[` itself, write `CHECK{{LITERAL}}:`")
    return Piece(regex=compile_regex(source or "()"), defines=name) if is_definition else Piece(uses=name)


def _value(name: str, variables: Variables) -> str:
    if name not in variables:
        raise CheckError(f"the variable `{name}` has no value here")
    return variables[name]


def _add_up(text: str, variables: Variables) -> str:
    total = 0
    for sign, term in re.findall(rf"([-+]?) ?({TERM})", text):
        number = int(term if term[-1].isdigit() and term[0] in "-0123456789" else _value(f"#{term}", variables))
        total += -number if sign == "-" else number
    return str(total)


class Pattern:
    def __init__(self, text: str, line: int, *, is_literal: bool = False, edges: tuple[str, str] | None = None) -> None:
        """`edges` are regular expressions that must match before the text and after it."""
        self.pieces = [Piece(words=text)] if is_literal else list(_pieces(text, line))
        if edges and not is_literal:
            before, after = (Piece(regex=compile_regex(edge)) for edge in edges)
            self.pieces = [before, *self.pieces, after]
        if len(self.pieces) > MAX_PIECES:
            raise CheckError(f"it has more than {MAX_PIECES} parts")
        defined: set[str] = set()
        for piece in self.pieces:
            if defined & {f"#{name}" for name in re.findall(NAME, piece.sum)}:
                raise CheckError("a numeric variable cannot be used on the line that defines it")
            defined.add(piece.defines)

    @property
    def has_variables(self) -> bool:
        """As LLVM counts them, which leaves out the definition of a number."""
        return any(piece.uses or piece.sum or re.match(NAME, piece.defines) for piece in self.pieces)

    def search(self, text: str, variables: Variables) -> tuple[int, int] | None:
        """The leftmost match, as long as it can be. What it defines goes into `variables`."""
        pieces = self._with_values(variables)
        used = {piece.uses for piece in pieces} - {""}

        @cache
        def cuts(number: int, at: int, seen: tuple[tuple[str, str], ...]) -> tuple[int, ...] | None:
            """Where each piece from this one on ends. Of two matches that end alike, the earlier piece is longer."""
            if number == len(pieces):
                return ()
            piece, matches = pieces[number], []
            for end in (piece.regex or literal(dict(seen).get(piece.uses, piece.words)))(text, {at}):
                kept = ((piece.defines, text[at:end]),) if piece.defines in used else ()
                if (rest := cuts(number + 1, end, seen + kept)) is not None:
                    matches.append((end, *rest))
            return max(matches, key=lambda ends: (ends[-1], ends), default=None)

        start = text.find(pieces[0].words)
        while start >= 0:
            if ends := cuts(0, start, ()):
                spans = zip(pieces, (start, *ends), ends, strict=False)
                variables |= {piece.defines: text[a:b] for piece, a, b in spans if piece.defines}
                return start, ends[-1]
            start = text.find(pieces[0].words, start + 1)
        return None

    def _with_values(self, variables: Variables) -> list[Piece]:
        """Each variable from an earlier line becomes its words. Those of this line are known only while matching."""
        pieces: list[Piece] = []
        for piece in self.pieces:
            if piece.sum:
                piece = piece._replace(sum="", words=_add_up(piece.sum, variables))
            elif piece.uses and not any(piece.uses == earlier.defines for earlier in pieces):
                piece = Piece(words=_value(piece.uses, variables))
            pieces.append(piece)
        return pieces
