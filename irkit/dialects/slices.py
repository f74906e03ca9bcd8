"""Slices: an offset, a size and a stride for each dimension, each of them a constant or a value."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import ClassVar, NamedTuple, TypeVar, cast

from irkit import ir
from irkit.dialects.arith import constant_index

T = TypeVar("T")
Mixed = int | ir.Value


def static(numbers: Iterable[Mixed]) -> ir.Shape:
    """What a type can say about these numbers: `?` for each value."""
    return tuple(number if isinstance(number, int) else ir.DYNAMIC for number in numbers)


def dynamic(numbers: Iterable[Mixed]) -> list[ir.Value]:
    return [number for number in numbers if isinstance(number, ir.Value)]


def mixed(shape: ir.Shape, values: Iterable[ir.Value]) -> tuple[Mixed, ...]:
    """Fill each `?` with the next value."""
    rest = iter(values)
    return tuple(next(rest) if size is ir.DYNAMIC else size for size in shape)


def match_dims(sizes: ir.Shape, full: Sequence[T], reduced: Sequence[T]) -> list[int] | None:
    """Which entries of `full` survive in `reduced`. A slice may drop dimensions, but only those of size 1."""
    kept: list[int] = []
    for dim in range(len(full)):
        if len(kept) < len(reduced) and full[dim] == reduced[len(kept)]:
            kept.append(dim)
        elif sizes[dim] != 1:
            return None
    return kept if len(kept) == len(reduced) else None


class Slice(NamedTuple):
    offsets: tuple[Mixed, ...]
    sizes: tuple[Mixed, ...]
    strides: tuple[Mixed, ...]

    @property
    def values(self) -> list[ir.Value]:
        return dynamic(number for numbers in self for number in numbers)

    @property
    def starts_at_zero_with_no_gaps(self) -> bool:
        return all(constant_index(n) == 0 for n in self.offsets) and all(constant_index(n) == 1 for n in self.strides)

    def out_of_bounds(self, shape: ir.Shape) -> str | None:
        """Why the slice certainly leaves `shape`, if it does."""
        for dim, (extent, offset, size, stride) in enumerate(zip(shape, *self, strict=True)):
            if isinstance(extent, int) and isinstance(offset, int):
                if offset >= extent:
                    return f"offset {dim} is out-of-bounds: {offset} >= {extent}"
                if isinstance(size, int) and isinstance(stride, int) and offset + (size - 1) * stride >= extent:
                    return f"slice along dimension {dim} runs out-of-bounds: {offset + (size - 1) * stride} >= {extent}"
        return None


class MixedListsOp(ir.Operation):
    """An op with lists such as `[4, %n]`. Each is an attribute, with a `?` for each value, and a group of operands."""

    static_lists: ClassVar[tuple[str, ...]]
    shaped_operands: ClassVar[int] = 1  # How many operands come before those groups.

    @classmethod
    def static_parts(cls, lists: Iterable[Iterable[Mixed]]) -> dict[str, ir.Attribute]:
        pairs = zip(cls.static_lists, lists, strict=True)
        return {name: ir.DenseArrayAttr(ir.i64, static(numbers)) for name, numbers in pairs}

    @property
    def lists(self) -> list[tuple[Mixed, ...]]:
        values = iter(self.operands[self.shaped_operands :])
        return [mixed(self.attributes[name].values, values) for name in self.static_lists]

    @property
    def segment_sizes(self) -> list[int]:
        counts = (self.required(name, ir.DenseArrayAttr).values.count(ir.DYNAMIC) for name in self.static_lists)
        return [*[1] * self.shaped_operands, *counts]

    def adopt_generic(self) -> bool:
        """MLIR 15 wrote plain arrays, with its own numbers for `?`."""
        return not isinstance(self.attributes.get(self.static_lists[0]), tuple)


class SliceOp(MixedListsOp):
    """An op on a slice of its last shaped operand."""

    static_lists = ("static_offsets", "static_sizes", "static_strides")
    inherent = (*static_lists, ir.SEGMENTS)
    assembly_format = (
        " $source[$static_offsets] [$static_sizes] [$static_strides] attr-dict : type($source) to type($result)"
    )

    @property
    def slice(self) -> Slice:
        return Slice(*self.lists)

    @property
    def whole_type(self) -> ir.RankedType:
        """The type of what is sliced."""
        return cast(ir.RankedType, self.operands[self.shaped_operands - 1].type)

    def verify_slice(self) -> Slice:
        slice = self.slice
        offsets, sizes, strides = map(len, slice)
        if offsets != sizes or sizes != strides:
            which = "offsets rank to match mixed sizes" if offsets != sizes else "sizes rank to match mixed strides"
            counts = f"{offsets} vs {sizes}" if offsets != sizes else f"{sizes} vs {strides}"
            raise self.error(f"expected mixed {which} rank ({counts}) so the rank of the result type is well-formed.")
        if offsets != self.whole_type.rank:
            raise self.error(f"expected {self.whole_type.rank} offset values, got {offsets}")
        for what, numbers in (("offsets", slice.offsets), ("sizes", slice.sizes)):
            for number in numbers:
                if isinstance(number, int) and number < 0:
                    raise self.error(f"expected {what} to be non-negative, but got {number}")
        return slice

    def verify_bounds(self, slice: Slice) -> None:
        if reason := slice.out_of_bounds(self.whole_type.shape):
            raise self.error(reason)
