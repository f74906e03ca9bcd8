"""Reading the literal inside `dense<...>` or `sparse<...>`, once the type after it is known."""

import re
import struct
from collections.abc import Callable
from dataclasses import replace
from math import prod
from typing import cast

from irkit.ir.attributes import FLOAT_FORMATS, INTEGER_CODES, ElementsAttr, SparseElementsAttr
from irkit.ir.limits import MAX_RANK
from irkit.ir.syntax.scanner import Scanner
from irkit.ir.types import IndexType, IntegerType, RankedTensorType, Type, bit_width, i64

HEX = re.compile(r'"0x(?:[0-9A-Fa-f]{2})*+"')


def blank_elements(type: Type) -> ElementsAttr | None:
    """A constant of this type with no bits yet, if irkit reads such elements. Window sizes may come as a vector."""
    if vector := re.fullmatch(r"vector<([0-9]{1,9})xi64>", type.text):
        return ElementsAttr(type, (int(vector[1]),), i64)
    if not isinstance(type, RankedTensorType):
        return None
    is_number = type.element_type in FLOAT_FORMATS or isinstance(type.element_type, IntegerType | IndexType)
    return ElementsAttr(type, cast(tuple[int, ...], type.shape), type.element_type) if is_number else None


def _nested(scanner: Scanner, element: Callable[[], int], found: list[int], depth: int = 0) -> tuple[int, ...]:
    """Add the elements of `[[1, 2], [3, 4]]` to `found`, and give its shape."""
    if not scanner.at("[") or depth > MAX_RANK:
        found.append(element())
        return ()
    start, rows = scanner.position, scanner.bracketed("[", lambda: _nested(scanner, element, found, depth + 1))
    if len(set(rows)) > 1:
        raise scanner.error("the rows of this constant differ in length", start)
    return (len(rows), *rows[0]) if rows else (0,)


def parse_dense(scanner: Scanner, element: Callable[[], int], like: ElementsAttr) -> ElementsAttr:
    """Give `like` its bits, from one element for all, from nested lists, or from a string of bytes in hex."""
    start, count, width = scanner.position, prod(like.shape), bit_width(like.element_type)
    bits: list[int] = []
    if width in INTEGER_CODES and (text := scanner.match(HEX)):
        if len(data := bytes.fromhex(text[3:-1])) not in (width // 8, width // 8 * count):
            raise scanner.error(f"this constant has {len(data)} bytes, which does not fit '{like.type}'", start)
        bits += struct.unpack(f"<{len(data) // (width // 8)}{INTEGER_CODES[width]}", data)
    elif (count or not scanner.at(">")) and (shape := _nested(scanner, element, bits)) not in ((), like.shape):
        raise scanner.error(f"this constant has the shape {list(shape)}, which does not fit '{like.type}'", start)
    return replace(like, bits=tuple(bits[: min(count, 1)] if len(set(bits)) == 1 else bits))


def parse_sparse(scanner: Scanner, element: Callable[[], int], like: ElementsAttr) -> SparseElementsAttr:
    start, rank = scanner.position, len(like.shape)
    flat: list[int] = []
    if not scanner.at(">"):
        if not _nested(scanner, scanner.integer, flat):
            flat *= rank  # One number stands for the index that has it in every dimension.
        scanner.expect(",")
    places = tuple(tuple(flat[n : n + rank]) for n in range(0, len(flat), rank or 1))
    if any(len(at) != rank or not all(0 <= i < n for i, n in zip(at, like.shape, strict=True)) for at in places):
        raise scanner.error(f"this constant has an index that is not inside '{like.type}'", start)
    listed = ElementsAttr(RankedTensorType((len(places),), like.element_type), (len(places),), like.element_type)
    return SparseElementsAttr(like.type, places, parse_dense(scanner, element, listed))
