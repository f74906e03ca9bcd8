"""Affine expressions and maps: the arithmetic on indices that layouts, linalg ops and `affine.apply` share."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, NamedTuple

from irkit.ir.limits import MAX_INT64
from irkit.ir.types import DYNAMIC, Dim, Spelled, StridedLayout, commas

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "*": operator.mul,
    "mod": operator.mod,
    "floordiv": operator.floordiv,
    "ceildiv": lambda a, b: (a + b - 1) // b,
}


class Variable(NamedTuple):
    """A dimension such as `d0`, or a symbol such as `s0`."""

    kind: str
    position: int

    def __repr__(self) -> str:
        return f"{self.kind}{self.position}"


class Binary(NamedTuple):
    """As in MLIR there is no minus: `a - b` is `a + b * -1`."""

    operator: str
    lhs: AffineExpr
    rhs: AffineExpr

    def __repr__(self) -> str:
        match self:
            case ("*", lhs, -1):
                return f"-{_tight(lhs)}"
            case ("+", lhs, int(number)) if number < 0:
                return f"{lhs} - {-number}"
            case ("+", lhs, ("*", rhs, int(factor))) if factor < 0:
                return f"{lhs} - {_tight(rhs)}" + ("" if factor == -1 else f" * {-factor}")
            case ("+", lhs, ("+", _, _) as rhs):
                return f"{lhs} + ({rhs})"
            case ("+", lhs, rhs):
                return f"{lhs} + {rhs}"
        return f"{_tight(self.lhs)} {self.operator} {_tight(self.rhs)}"


AffineExpr = int | Variable | Binary


def _tight(expr: AffineExpr) -> str:
    return f"({expr})" if isinstance(expr, Binary) else str(expr)


def binary(operator: str, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
    """Build an expression, with constants folded and on the right, so that `0 + d0` and `d0` are equal."""
    match operator, lhs, rhs:
        case "+" | "*", int(), int() if abs(folded := OPERATORS[operator](lhs, rhs)) <= MAX_INT64:
            return int(folded)
        case "+" | "*", int(), Variable() | Binary():
            return binary(operator, rhs, lhs)
        case ("+", _, 0) | ("*", _, 1):
            return lhs
        case "*", _, 0:
            return 0
        case "*", Binary("*", inner, int(a)), int(b) if abs(a * b) <= MAX_INT64:
            return binary("*", inner, a * b)
    return Binary(operator, lhs, rhs)


def evaluate(expr: AffineExpr, dims: Sequence[Any], symbols: Sequence[Any] = ()) -> Any:
    if isinstance(expr, Binary):
        return OPERATORS[expr.operator](evaluate(expr.lhs, dims, symbols), evaluate(expr.rhs, dims, symbols))
    return expr if isinstance(expr, int) else (dims if expr.kind == "d" else symbols)[expr.position]


def mentions(expr: AffineExpr, kind: str) -> bool:
    if isinstance(expr, Binary):
        return mentions(expr.lhs, kind) or mentions(expr.rhs, kind)
    return isinstance(expr, Variable) and expr.kind == kind


def _terms(expr: AffineExpr, factor: Dim = 1) -> list[tuple[int | None, Dim]] | None:
    """A sum of products, as each dimension with its factor. The dimension None stands for a plain number."""
    match expr:
        case int():
            return [(None, factor * expr)]
        case Variable(kind, position):
            return [(position, factor) if kind == "d" else (None, factor * DYNAMIC)]
        case ("+", lhs, rhs):
            left, right = _terms(lhs, factor), _terms(rhs, factor)
            return left and right and left + right
        case ("*", lhs, rhs):
            scaled, scale = (rhs, lhs) if mentions(rhs, "d") else (lhs, rhs)
            return _terms(scaled, factor * (scale if isinstance(scale, int) else DYNAMIC))
    return None


@dataclass(frozen=True, repr=False)
class AffineMap(Spelled):
    """A function from dimensions `d0, d1, ...` and symbols `s0, s1, ...` to results."""

    dims: int
    results: tuple[AffineExpr, ...]
    symbols: int = 0

    @staticmethod
    def projection(dims: int, picked: Sequence[int]) -> AffineMap:
        return AffineMap(dims, tuple(Variable("d", dim) for dim in picked))

    @staticmethod
    def from_strided(layout: StridedLayout) -> AffineMap:
        """The same layout as a map, with its terms in the order that MLIR prints them."""
        numbers = (layout.offset, *layout.strides)
        symbols = (Variable("s", position) for position in range(len(numbers)))
        offset, *strides = (next(symbols) if number is DYNAMIC else number for number in numbers)
        terms = [binary("*", Variable("d", dim), stride) for dim, stride in enumerate(strides) if stride != 0]
        terms.insert(1 if layout.offset is DYNAMIC and DYNAMIC in layout.strides else len(terms), offset)
        return AffineMap(len(strides), (reduce(lambda a, b: binary("+", a, b), terms),), numbers.count(DYNAMIC))

    def evaluate(self, dims: Sequence[Any], symbols: Sequence[Any] = ()) -> list[Any]:
        """The results, for numbers or for anything that has `+`, `-`, `*`, `//` and `%`, such as NumPy's arrays."""
        return [evaluate(result, dims, symbols) for result in self.results]

    @cached_property
    def result_dims(self) -> tuple[int | None, ...]:
        """Which dimension each result is. None where it is anything else, such as `d0 + d1`."""
        return tuple(r.position if isinstance(r, Variable) and r.kind == "d" else None for r in self.results)

    @cached_property
    def is_projected_permutation(self) -> bool:
        """Does it do nothing but reorder its dimensions, and leave some out?"""
        return not self.symbols and len(set(self.result_dims) - {None}) == len(self.results)

    @cached_property
    def permutation(self) -> tuple[int | None, ...] | None:
        """Which dimension each result is, if the map does nothing but reorder them."""
        return self.result_dims if self.is_projected_permutation and len(self.results) == self.dims else None

    @cached_property
    def strided(self) -> StridedLayout | None:
        """The strides and the offset, if the map is one sum of products."""
        if len(self.results) != 1 or not (terms := _terms(self.results[0])):
            return None
        offset, *strides = (sum(factor for d, factor in terms if d == dim) for dim in (None, *range(self.dims)))
        if any(number is not DYNAMIC and abs(number) > MAX_INT64 for number in (offset, *strides)):
            return None
        return StridedLayout(tuple(strides), offset)

    @property
    def body(self) -> str:
        symbols = f"[{commas(f's{s}' for s in range(self.symbols))}]" if self.symbols else ""
        return f"({commas(f'd{d}' for d in range(self.dims))}){symbols} -> ({commas(self.results)})"

    def spell(self) -> str:
        return f"affine_map<{self.body}>"
