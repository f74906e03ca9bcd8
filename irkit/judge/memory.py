"""Values at run time. An array is a view of a flat buffer, in which each element is defined or not."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Any, NamedTuple

import numpy as np

from irkit.judge.elements import Array
from irkit.judge.errors import PastLimit
from irkit.judge.geometry import Geometry, spell_sizes

MAX_ELEMENTS = 1 << 22  # In one array or buffer.
MAX_RANK = 32
ALL: Any = np.True_  # Stands for an array that is true everywhere, and costs nothing to combine with another.
NONE: Any = np.False_


class Contents(NamedTuple):
    """Elements, and which of them are defined. The two broadcast against each other."""

    values: Array
    defined: Array = ALL

    def copy(self) -> Contents:
        return Contents(self.values.copy(), ALL if self.defined is ALL else self.defined.copy())

    def export(self) -> Any:
        """As a NumPy array of its own, in which any undefined elements are masked."""
        values = np.array(self.values)
        if self.defined.all():
            return values
        return np.ma.masked_array(values, ~np.broadcast_to(self.defined, values.shape))


def _compact(defined: Array) -> Array:
    return ALL if defined.all() else defined


def require_within_limits(sizes: Sequence[int]) -> None:
    if prod([int(size) or 1 for size in sizes]) > MAX_ELEMENTS or len(sizes) > MAX_RANK:
        limits = f"{MAX_ELEMENTS:,} elements and rank {MAX_RANK}"
        raise PastLimit(f"an array of {spell_sizes(sizes)} is past irkit's limits of {limits}")


class Buffer:
    """A row of slots. The first has the address `start`, which negative strides can put below 0."""

    def __init__(self, slots: Contents, start: int = 0) -> None:
        self._slots: Contents | None = slots
        self._undo: tuple[View, Contents] | None = None
        self.start, self.size, self.dtype = start, len(slots.values), slots.values.dtype
        self.made_for: Geometry | None = None  # The argument, if the search for inputs may make that larger.
        self.is_on_heap = True  # Not so that of a global or of `memref.alloca`.
        self.is_constant = self.is_freed = False
        self.is_any_buffer = False  # `to_buffer` gave it, which does not promise to copy.
        self.is_shared = False  # Between arguments.
        self.is_lent = False  # A tensor looks at the buffer of a memref.

    @classmethod
    def holding(cls, spans: Sequence[tuple[int, int]], dtype: np.dtype[Any]) -> Buffer:
        """An undefined buffer that reaches over each of these spans of addresses."""
        ends = [0, *(int(end) for span in spans for end in span)]
        low, high = min(ends), max(ends)
        if high - low >= MAX_ELEMENTS:
            raise PastLimit(f"a buffer of {high - low + 1:,} elements is past irkit's limit of {MAX_ELEMENTS:,}")
        return cls(Contents(np.zeros(high - low + 1, dtype), np.zeros(high - low + 1, np.bool_)), low)

    def copy(self, dtype: np.dtype[Any] | None = None) -> Buffer:
        values, defined = self.slots
        defined = ALL if defined.all() else defined.copy()
        copy = Buffer(Contents(values.astype(self.dtype if dtype is None else dtype), defined), self.start)
        copy.made_for, copy.is_shared = self.made_for, self.is_shared
        return copy

    @property
    def end(self) -> int:
        """The address after the last."""
        if self.made_for and all(self.made_for.sizes):
            return max(self.made_for.span[1], 0) + 1
        return self.start + self.size

    def free(self) -> None:
        self.is_freed, self._slots = True, Contents(self.slots.values, np.zeros(self.size, np.bool_))

    @property
    def handed_over(self) -> bool:
        return self._slots is None

    def hand_over(self, changing: Geometry) -> Buffer:
        """A copy of this buffer, of which only the `changing` part will be written.

        A loop that inserts into a tensor would copy all of it on each trip. So the copy takes the slots themselves,
        and this buffer keeps just enough to rebuild them, should anybody look at the old tensor again.
        """
        part = View(Buffer(self.slots, self.start), changing)
        self._slots, self._undo = None, (part, part.read().copy())
        return part.buffer

    @property
    def slots(self) -> Contents:
        if self._slots is None:
            changes, newest = [], self
            while newest._undo:
                changes.append(newest._undo)
                newest = newest._undo[0].buffer
            self._slots, self._undo = newest.slots.copy(), None
            for part, old in reversed(changes):
                View(self, part.geometry).write(old)
        return self._slots

    def slots_for(self, contents: Contents) -> Contents:
        """The slots, with a flag for each if these contents will need one."""
        if self.slots.defined is ALL and contents.defined is not ALL:
            self._slots = Contents(self.slots.values, np.ones(self.size, np.bool_))
        return self.slots


@dataclass(eq=False, repr=False)
class View:
    """A memref. A tensor is held in the same way, in a buffer that nobody writes again."""

    buffer: Buffer
    geometry: Geometry
    base: int = 0  # The address from which the offset counts. Two arguments may start at different places of a buffer.
    traced_rank: int | None = None  # If the search for inputs chose the rank.

    def __post_init__(self) -> None:
        self.sizes = self.geometry.sizes
        self.count = prod(map(int, self.sizes))

    @classmethod
    def allocate(cls, geometry: Geometry, dtype: np.dtype[Any]) -> View:
        return cls(Buffer.holding([geometry.untraced().span] if all(geometry.sizes) else [], dtype), geometry)

    @classmethod
    def dense(cls, sizes: Sequence[int], dtype: np.dtype[Any], contents: Contents) -> View:
        """A new array with these contents."""
        require_within_limits(sizes)
        values = np.empty(prod(map(int, sizes)), dtype)
        return cls(Buffer(Contents(values)), Geometry.dense(sizes)).write(contents)

    @property
    def rank(self) -> int:
        return len(self.sizes) if self.traced_rank is None else self.traced_rank

    def seen_as(self, geometry: Geometry) -> View:
        return View(self.buffer, geometry, self.base)

    def slot(self, indices: Sequence[Any]) -> Any:
        """Where an element is in the buffer's arrays. Arrays of indices give an array."""
        sizes, strides, offset = self.geometry
        slot = self.base + int(offset) - self.buffer.start
        for at, size, stride in zip(indices, sizes, strides, strict=True):
            slot = slot + (at if stride == 1 else at * (int(stride) if size > 1 else 0))
        return slot

    @property
    def addresses(self) -> Array:
        """The slot of each element."""
        return self._window(np.arange(self.buffer.size, dtype=np.int64))

    def _window(self, slots: Array) -> Array:
        sizes, strides, offset = self.geometry
        if not 0 < self.count <= slots.size or len(sizes) > MAX_RANK:
            require_within_limits(sizes)  # A stride of 0 can make an array far larger than its buffer.
        if not self.count:
            return np.zeros(sizes, slots.dtype)
        width, first = slots.itemsize, self.base + int(offset) - self.buffer.start
        steps = [int(stride) * width if size > 1 else 0 for size, stride in zip(sizes, strides, strict=True)]
        return np.ndarray(sizes, slots.dtype, slots, first * width, steps)

    def read(self) -> Contents:
        """The elements themselves, not a copy: a later write shows in them."""
        values, defined = self.buffer.slots
        return Contents(self._window(values), ALL if defined is ALL else _compact(self._window(defined)))

    def write(self, contents: Contents) -> View:
        values, defined = self.buffer.slots_for(contents)
        self._window(values)[...] = contents.values
        if defined is not ALL:
            self._window(defined)[...] = contents.defined
        return self

    def gather(self, slots: Any) -> Contents:
        values, defined = self.buffer.slots
        return Contents(values[slots], ALL if defined is ALL else _compact(defined[slots]))

    def scatter(self, slots: Any, contents: Contents) -> None:
        values, defined = self.buffer.slots_for(contents)
        values[slots] = contents.values
        if defined is not ALL:
            defined[slots] = contents.defined

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.read().values, dtype)

    def __repr__(self) -> str:
        return f"{show(self.read().export())} with strides {list(self.geometry.strides)}, offset {self.geometry.offset}"


# An array, a scalar, or a defined index. In a body that runs on whole arrays, a scalar has an element for each point.
Datum = View | Contents | int


def contents_of(datum: Datum) -> Contents:
    if isinstance(datum, Contents):
        return datum
    return datum.read() if isinstance(datum, View) else Contents(np.array(datum, np.int64))


def copies(data: Sequence[Datum]) -> list[Datum]:
    """The same values in buffers of their own. Views that shared a buffer still do."""
    buffers = {buffer: buffer.copy() for buffer in {datum.buffer for datum in data if isinstance(datum, View)}}
    return [replace(datum, buffer=buffers[datum.buffer]) if isinstance(datum, View) else datum for datum in data]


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
        is_small_whole_float = isinstance(number, float) and number % 1 == 0 and abs(number) < 1e9
        return f"{number:.0f}" if is_small_whole_float else str(values[place])

    places = np.arange(values.size).reshape(np.shape(value))
    return np.array2string(places, separator=", ", formatter={"int": spell}, threshold=200)
