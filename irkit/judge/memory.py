"""Arrays at run time: views of flat buffers, in which each element is defined or not."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any, NamedTuple

import numpy as np

from irkit.ir import Type
from irkit.judge.elements import Array, dtype_of
from irkit.judge.geometry import CannotRun, Geometry, spell_sizes

MAX_ELEMENTS = 1 << 22  # In one array or buffer.
MAX_WORK = 1 << 25  # Elements allocated, read or written in one run.
MAX_RANK = 32


class Contents(NamedTuple):
    """The elements of an array. A scalar is one of rank 0."""

    values: Array
    defined: Array

    @classmethod
    def of(cls, values: Any) -> Contents:
        return cls(np.asarray(values), np.ones(np.shape(values), bool))

    def export(self) -> Any:
        """As a NumPy array, in which any undefined elements are masked."""
        return self.values if self.defined.all() else np.ma.masked_array(self.values, ~self.defined)


@dataclass(eq=False)
class Buffer:
    values: Array
    defined: Array
    start: int  # The address of the first element. Negative strides can put it below 0.
    freed: bool = False

    @classmethod
    def holding(cls, geometries: Sequence[Geometry], element_type: Type) -> Buffer:
        """An undefined buffer that is large enough for each of these views."""
        ends = [0, *(end for geometry in geometries for end in geometry.span)]
        low, high = min(ends), max(ends)
        if high - low >= MAX_ELEMENTS:
            raise CannotRun(f"a buffer of {high - low + 1:,} elements is past irkit's limit of {MAX_ELEMENTS:,}")
        return cls(np.zeros(high - low + 1, dtype_of(element_type)), np.zeros(high - low + 1, bool), low)

    def copy(self) -> Buffer:
        return Buffer(self.values.copy(), self.defined.copy(), self.start)


@dataclass(eq=False, repr=False)
class View:
    """A memref. A tensor is held in the same way, in a buffer that nobody writes again."""

    buffer: Buffer
    geometry: Geometry

    @classmethod
    def allocate(cls, geometry: Geometry, element_type: Type) -> View:
        return cls(Buffer.holding([geometry], element_type), geometry)

    @cached_property
    def addresses(self) -> Array:
        """For each element, its place in the buffer's arrays."""
        sizes, strides, offset = self.geometry
        if prod(size or 1 for size in sizes) > MAX_ELEMENTS or len(sizes) > MAX_RANK:
            limits = f"{MAX_ELEMENTS:,} elements and rank {MAX_RANK}"
            raise CannotRun(f"an array of {spell_sizes(sizes)} is past irkit's limits of {limits}")
        if 0 in sizes:
            return np.zeros(sizes, int)
        addresses = np.array(offset - self.buffer.start)
        for size, stride in zip(sizes, strides, strict=True):
            addresses = addresses[..., None] + np.arange(size) * (stride if size > 1 else 0)
        return addresses

    def element(self, indices: Sequence[int]) -> View:
        return View(self.buffer, Geometry((), (), self.geometry.address(indices)))

    def read(self) -> Contents:
        return Contents(np.asarray(self.buffer.values[self.addresses]), np.asarray(self.buffer.defined[self.addresses]))

    def write(self, contents: Contents) -> View:
        self.buffer.values[self.addresses], self.buffer.defined[self.addresses] = contents
        return self

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self.read().values, dtype)

    def __repr__(self) -> str:
        return f"{show(self.read().export())} with strides {list(self.geometry.strides)}, offset {self.geometry.offset}"


def show(value: Any) -> str:
    """An argument or a result as text. `?` stands for an undefined element."""
    if isinstance(value, View):
        return repr(value)
    values, undefined = np.ma.getdata(value).reshape(-1), np.ma.getmaskarray(value).reshape(-1)
    if values.size == 0:
        return f"[] of sizes {spell_sizes(np.shape(value))}"

    def spell(place: Any) -> str:
        if undefined[place]:
            return "?"
        number = values[place].item()
        return (
            f"{number:.0f}"
            if isinstance(number, float) and number % 1 == 0 and abs(number) < 1e9
            else str(values[place])
        )

    places = np.arange(values.size).reshape(np.shape(value))
    return np.array2string(places, separator=", ", formatter={"int": spell}, threshold=200)
