"""A guess at the sizes, strides and indices of one input."""

from collections.abc import Callable, Hashable

from irkit.ir import DYNAMIC, BaseMemRefType, Dim, MemRefType, RankedType, Type
from irkit.judge.conditions import Traced, Unknown
from irkit.judge.geometry import Geometry, spread


class Guess(dict[Unknown, int]):
    """A number for each unknown. One that nobody has set is picked when it is first needed.

    Strides and offsets are not picked. Until a repair sets them, they follow the sizes so that nothing collides.
    """

    def __init__(
        self, types: dict[Hashable, Type], pick: Callable[[Unknown], int], gap: int = 0, column_major: bool = False
    ) -> None:
        self.types, self.pick, self.gap, self.column_major = types, pick, gap, column_major

    def __missing__(self, unknown: Unknown) -> int:
        if unknown.kind == "offset":
            return self.gap
        if unknown.kind == "stride":
            strides = self._strides(unknown.owner)
            return strides[unknown.dim] if unknown.dim < len(strides) else 1
        return self.setdefault(unknown, self.pick(unknown))

    def traced(self, unknown: Unknown) -> Traced:
        return Traced(self[unknown], unknown)

    def sizes(self, owner: Hashable) -> tuple[int, ...]:
        type = self.types[owner]
        shape = type.shape if isinstance(type, RankedType) else (DYNAMIC,) * self[Unknown("rank", owner)]
        return tuple(self.traced(Unknown("size", owner, dim)) if n is DYNAMIC else n for dim, n in enumerate(shape))

    def _claimed_strides(self, owner: Hashable, rank: int) -> tuple[Dim, ...]:
        type = self.types[owner]
        return type.strides if isinstance(type, MemRefType) else (DYNAMIC,) * rank

    def _strides(self, owner: Hashable) -> tuple[int, ...]:
        sizes = [int(size) for size in self.sizes(owner)]
        claims = self._claimed_strides(owner, len(sizes))
        known = [self.get(Unknown("stride", owner, dim), claim) for dim, claim in enumerate(claims)]
        if self.column_major:
            return spread(sizes[::-1], known[::-1], self.gap)[::-1]
        return spread(sizes, known, self.gap)

    def geometry(self, owner: Hashable) -> Geometry:
        """Of a tensor or memref. Each number that its type leaves open is traced."""
        type, sizes = self.types[owner], self.sizes(owner)
        if not isinstance(type, BaseMemRefType) or (isinstance(type, MemRefType) and type.layout is None):
            return Geometry.dense(sizes)
        strides = tuple(
            Traced(stride, Unknown("stride", owner, dim)) if claim is DYNAMIC else claim
            for dim, (stride, claim) in enumerate(
                zip(self._strides(owner), self._claimed_strides(owner, len(sizes)), strict=True)
            )
        )
        offset = type.offset if isinstance(type, MemRefType) else DYNAMIC
        return Geometry(sizes, strides, self.traced(Unknown("offset", owner)) if offset is DYNAMIC else offset)
