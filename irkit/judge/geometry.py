"""Where the elements of an array lie, whether a type is true of that, and the errors that end a run."""

from collections.abc import Callable, Sequence
from operator import mul
from typing import Any, NamedTuple, Self

from irkit.ir import DYNAMIC, Dim, MemRefType, RankedType, Type, implies
from irkit.judge.conditions import any_holds, equal
from irkit.judge.errors import CannotRun

Known = Any  # The `Geometry` of an array, the int of an index, and None for any other value.


class Geometry(NamedTuple):
    """An array at run time. Element `[i, j]` is at `offset + i * strides[0] + j * strides[1]`."""

    sizes: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int = 0

    @classmethod
    def dense(cls, sizes: Sequence[int]) -> Self:
        """Row-major, with no gaps."""
        strides = [1] * len(sizes)
        for dim in reversed(range(1, len(sizes))):
            strides[dim - 1] = strides[dim] * sizes[dim]
        return cls(tuple(sizes), tuple(strides))

    def address(self, at: Sequence[int]) -> int:
        return self.offset + sum(map(mul, at, self.strides))

    @property
    def span(self) -> tuple[int, int]:
        """The lowest address and the highest."""
        reach = [max(size - 1, 0) * stride for size, stride in zip(self.sizes, self.strides, strict=True)]
        return self.offset + sum(min(step, 0) for step in reach), self.offset + sum(max(step, 0) for step in reach)

    def select(self, dims: Sequence[int]) -> Self:
        return type(self)(tuple([self.sizes[d] for d in dims]), tuple([self.strides[d] for d in dims]), self.offset)

    def untraced(self) -> Self:
        return type(self)(tuple(map(int, self.sizes)), tuple(map(int, self.strides)), int(self.offset))

    @property
    def may_overlap(self) -> bool:
        """Could two elements share an address? Not if each stride steps over all that the smaller ones reach."""
        reach = 0
        for stride, size in sorted(zip(map(abs, self.strides), map(int, self.sizes), strict=True)):
            if size > 1 and stride <= reach:
                return True
            reach += stride * max(size - 1, 0)
        return False


def spread(sizes: Sequence[int], strides: Sequence[Dim], gap: int = 0) -> tuple[int, ...]:
    """The strides, with a number for each `?` at which no two elements collide."""
    known = [(size, stride) for size, stride in zip(sizes, strides, strict=True) if stride is not DYNAMIC]
    span = 1 + sum(abs(stride) * max(size - 1, 0) for size, stride in known)
    chosen = []
    for size, stride in zip(reversed(sizes), reversed(strides), strict=True):
        if stride is DYNAMIC:
            stride, span = span + gap, (span + gap) * max(size, 1)
        chosen.append(stride)
    return tuple(reversed(chosen))


def lay_out(sizes: Sequence[int], type: Type, gap: int = 0) -> Geometry:
    """A geometry with the strides and offset of `type`. Where that leaves a choice, `gap` slots stay unused."""
    if not isinstance(type, MemRefType):
        return Geometry(tuple(sizes), spread(sizes, [DYNAMIC] * len(sizes), gap), gap)
    if type.layout is None:
        return Geometry.dense(sizes)
    return Geometry(tuple(sizes), spread(sizes, type.strides, gap), gap if type.offset is DYNAMIC else type.offset)


def static_sizes(type: RankedType) -> tuple[int, ...]:
    if not type.has_static_shape:
        raise CannotRun(f"irkit needs every size of {type} here")
    return tuple(size for size in type.shape if size is not DYNAMIC)


def shape_fits(type: Type, sizes: Sequence[int]) -> bool:
    return not isinstance(type, RankedType) or implies(sizes, type.shape)


def spell_sizes(sizes: Sequence[int]) -> str:
    return "x".join(map(str, sizes)) or "[]"


def false_claim(type: Type, array: Geometry, holds: Callable[..., bool] = any_holds) -> str | None:
    """Every number in a type is a claim about the array. This is the first that is false."""
    if not isinstance(type, RankedType):
        return None
    if len(array.sizes) != type.rank:
        return f"the rank is {len(array.sizes)} at run time, not {type.rank}"
    for dim, (size, claim) in enumerate(zip(array.sizes, type.shape, strict=True)):
        if claim is not DYNAMIC and not holds(equal(size, claim)):
            return f"dimension {dim} has size {size} at run time, but {type} says {claim}"
    return _false_layout(type, array, holds) if isinstance(type, MemRefType) else None


def _false_layout(type: MemRefType, array: Geometry, holds: Callable[..., bool]) -> str | None:
    if not type.strided:
        raise CannotRun(f"irkit runs only strided layouts, which {type} lacks")
    claimed = Geometry.dense(array.sizes) if type.layout is None else type.strided
    empty = [equal(size, 0) for size in array.sizes]  # With no element, there is no address to be wrong about.
    for dim, (size, stride, claim) in enumerate(zip(array.sizes, array.strides, claimed.strides, strict=True)):
        if claim is not DYNAMIC and not holds(equal(stride, claim), equal(size, 1), *empty):
            says = "says" if type.layout else "has no gaps, which makes it"
            return f"stride {dim} is {stride} at run time, but {type} {says} {claim}"
    if claimed.offset is not DYNAMIC and not holds(equal(array.offset, claimed.offset), *empty):
        return f"the offset is {array.offset} at run time, but {type} says {claimed.offset}"
    return None


def admits(type: Type, array: Geometry) -> bool:
    """Is the type true of the array?"""
    return false_claim(type, array) is None
