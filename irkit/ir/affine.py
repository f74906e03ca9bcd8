"""Affine maps, as far as irkit needs them: permutations, and layouts that are strides in disguise."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from irkit.ir.limits import MAX_INT64
from irkit.ir.types import DYNAMIC, Dim, Spelled, StridedLayout, commas


@dataclass(frozen=True, repr=False)
class AffineMap(Spelled):
    """A function from dimensions `d0, d1, ...` and symbols `s0, s1, ...` to results, each kept as its text."""

    dims: int
    results: tuple[str, ...]
    symbols: int = 0

    @staticmethod
    def projection(dims: int, picked: Sequence[int]) -> AffineMap:
        return AffineMap(dims, tuple(f"d{dim}" for dim in picked))

    @staticmethod
    def from_strided(layout: StridedLayout) -> AffineMap:
        """The same layout as a map, with its terms in the order that MLIR prints them."""
        symbols = int(layout.offset is DYNAMIC)
        terms = []
        for dim, stride in enumerate(layout.strides):
            if stride is DYNAMIC:
                terms.append(f"d{dim} * s{symbols}")
                symbols += 1
            elif stride != 0:
                terms.append({1: f"d{dim}", -1: f"-d{dim}"}.get(stride, f"d{dim} * {stride}"))
        if layout.offset is DYNAMIC:
            terms.insert(1 if symbols > 1 else len(terms), "s0")
        elif layout.offset != 0 or not terms:
            terms.append(str(layout.offset))
        total = re.sub(r"\+ (d\d+ \* )?-", r"- \1", " + ".join(terms))
        return AffineMap(len(layout.strides), (total,), symbols)

    @cached_property
    def permutation(self) -> tuple[int, ...] | None:
        """Which dimension each result is, if the map does nothing but reorder them."""
        dims = {f"d{dim}": dim for dim in range(self.dims)}
        if self.symbols or sorted(self.results) != sorted(dims):
            return None
        return tuple(dims[result] for result in self.results)

    @cached_property
    def strided(self) -> StridedLayout | None:
        """The strides and the offset, if the map is one sum of products."""
        if len(self.results) != 1:
            return None
        coefficients: dict[str, Dim] = {}
        for term in self.results[0].replace("- ", "+ -").replace("-", "-1 * ").split(" + "):
            dim = ""
            product: Dim = 1
            for factor in term.split(" * "):
                if factor.isdecimal() or factor == "-1":
                    product *= int(factor)
                elif re.fullmatch(r"s\d+", factor):
                    product *= DYNAMIC
                elif re.fullmatch(r"d\d+", factor) and not dim:
                    dim = factor
                else:
                    return None
                if isinstance(product, int) and abs(product) > MAX_INT64:
                    return None
            coefficients[dim] = coefficients.get(dim, 0) + product
        return StridedLayout(tuple(coefficients.get(f"d{d}", 0) for d in range(self.dims)), coefficients.get("", 0))

    @property
    def body(self) -> str:
        symbols = f"[{commas(f's{s}' for s in range(self.symbols))}]" if self.symbols else ""
        return f"({commas(f'd{d}' for d in range(self.dims))}){symbols} -> ({commas(self.results)})"

    def spell(self) -> str:
        return f"affine_map<{self.body}>"
