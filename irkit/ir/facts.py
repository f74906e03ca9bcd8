"""A cast, fact by fact. Each thing that a type can say, a cast keeps, forgets, asserts or contradicts."""

from collections.abc import Iterator
from typing import NamedTuple

from irkit.ir import types
from irkit.ir.types import DYNAMIC, BaseMemRefType, MemRefType, RankedTensorType, RankedType, ShapedType

LAYOUT_FACTS = ("stride", "offset", "gaps", "layout")


class Fact(NamedTuple):
    """What the two sides of a cast say about one thing. `?` is a side that says nothing."""

    kind: str  # "element type", "memory space", "encoding", "rank", "size", or one of LAYOUT_FACTS.
    source: object
    result: object
    dim: int | None = None
    is_moot: bool = False  # The stride of a dimension of size 1 is only ever multiplied by 0.

    @property
    def effect(self) -> str:
        if self.source == self.result:
            return "keeps"
        if self.result is DYNAMIC:
            return "forgets"
        return "asserts" if self.source is DYNAMIC else "clash"


def cast_facts(a: ShapedType, b: ShapedType) -> Iterator[Fact]:
    """Everything that either type says. Sizes and layouts are compared only where the ranks are equal."""
    yield Fact("element type", a.element_type, b.element_type)
    if isinstance(a, BaseMemRefType) and isinstance(b, BaseMemRefType) and (a.memory_space or b.memory_space):
        yield Fact("memory space", a.memory_space or 0, b.memory_space or 0)
    if isinstance(a, RankedTensorType) and isinstance(b, RankedTensorType) and (a.encoding or b.encoding):
        yield Fact("encoding", a.encoding or DYNAMIC, b.encoding or DYNAMIC)
    before, after = (type.rank if isinstance(type, RankedType) else DYNAMIC for type in (a, b))
    yield Fact("rank", before, after)
    if isinstance(a, RankedType) and isinstance(b, RankedType) and a.rank == b.rank:
        yield from (Fact("size", a.shape[dim], b.shape[dim], dim) for dim in range(a.rank))
        if isinstance(a, MemRefType) and isinstance(b, MemRefType):
            yield from _layout_facts(a, b)


def _layout_facts(a: MemRefType, b: MemRefType) -> Iterator[Fact]:
    if not a.strided or not b.strided:  # A map with `mod` has no strides, and fits only itself.
        yield Fact("layout", a.layout or "row-major", b.layout or "row-major")
        return
    for dim in range(a.rank):
        yield Fact("stride", a.strides[dim], b.strides[dim], dim, is_moot=1 in (a.shape[dim], b.shape[dim]))
    yield Fact("offset", a.offset, b.offset)
    # The identity layout promises that there are no gaps, even where it cannot give a stride as a number.
    if any(type.layout is None and DYNAMIC in type.strides for type in (a, b)):
        yield Fact("gaps", "none" if has_no_gaps(a) else DYNAMIC, "none" if has_no_gaps(b) else DYNAMIC)


def has_no_gaps(type: MemRefType) -> bool:
    """Does the type prove that it is row-major? A `?` stride proves nothing, even where row-major has one too."""
    dims = zip(type.shape, type.strides, types.row_major_strides(type.shape), strict=True)
    return type.layout is None or all(size == 1 or (s is not DYNAMIC and s == dense) for size, s, dense in dims)


def asserted(a: ShapedType, b: ShapedType) -> set[str]:
    """The kinds of fact that a cast from `a` to `b` asserts. What it forgets is what the cast back asserts."""
    return {fact.kind for fact in cast_facts(a, b) if fact.effect == "asserts"}
