"""Ways to choose the elements of an argument. Each is a function from a `Request` to a flat array."""

from collections.abc import Callable
from functools import lru_cache
from random import Random
from typing import NamedTuple

import numpy as np

from irkit.judge.elements import INDEX, Array, FloatFormat, Format, IntegerFormat
from irkit.judge.inputs.landmarks import Landmarks


class Request(NamedTuple):
    count: int  # type: ignore[assignment]
    format: Format
    landmarks: Landmarks
    rng: Random
    position: int  # Of the argument.
    first: int  # One more than the number of elements in the arguments before it.
    turn: int  # How many earlier inputs had this filling.

    def bits(self, size: int) -> Array:
        return np.frombuffer(self.rng.randbytes(size * self.count), f"<u{size}")

    def whole_numbers(self, low: int, high: int) -> Array:
        return self.bits(2 if high - low < 2**10 else 4).astype(np.int64) % (high - low + 1) + low

    def fractions(self, low: float, high: float) -> Array:
        size = 8 if self.format.width == 64 else 4
        return self.bits(size) * ((high - low) / 256**size) + low


Filling = Callable[[Request], Array]


def counting(request: Request) -> Array:
    """1, 2, 3 and so on, so that a reader can tell where each element went. An index stays small enough to use."""
    numbers = np.arange(request.first, request.first + request.count, dtype=np.int64)
    return numbers % 2 if request.format is INDEX else numbers


def small(request: Request) -> Array:
    """Sums and products of these are exact, and many elements are equal."""
    return request.whole_numbers(-4, 4)


def positive(request: Request) -> Array:
    """Safe to divide by, to shift by, or to take the root of."""
    return request.fractions(0.01, 2) if isinstance(request.format, FloatFormat) else request.whole_numbers(1, 5)


def scrambled(request: Request) -> Array:
    """Elements that use all their bits, so that rounding or truncation shows."""
    if isinstance(request.format, FloatFormat):
        return request.fractions(-9, 9)
    return bounded(request) if request.format is INDEX else request.bits(request.format.dtype.itemsize)


def bounded(request: Request) -> Array:
    """Integers that could index an array of the program's, and floats on the scale of one of its constants."""
    if isinstance(request.format, FloatFormat):
        scale = request.rng.choice([100.0, *(abs(number) for number in request.landmarks.floats if number)])
        return request.fractions(-2, 2) * scale
    limit = request.rng.choice([2, *(number for number in request.landmarks.integers if 1 < number < 2**31)])
    return request.whole_numbers(0, limit - 1)


def edges(request: Request) -> Array:
    choices = edge_values(request.format, request.landmarks)
    return choices[request.whole_numbers(0, len(choices) - 1)]


def sprinkled(request: Request) -> Array:
    """One edge among plain numbers. With many, every sum would be NaN."""
    values, choices = request.format.fit(positive(request)), edge_values(request.format, request.landmarks)
    if request.count:
        values[request.rng.randrange(request.count)] = request.rng.choice(choices)
    return values


def pairs(request: Request) -> Array:
    """The edges in order. Two arguments get neighbours such as 0 and -0, then the same swapped, then equal values."""
    choices, start = edge_values(request.format, request.landmarks), request.turn * request.count
    lap, place = np.divmod(np.arange(start, start + request.count, dtype=np.int64), len(choices))
    leading_lap = 0 if request.position % 2 else 1  # On the third lap, no argument is ahead of another.
    is_ahead = lap % LAPS == leading_lap
    return choices[(place + is_ahead) % len(choices)]


LAPS = 3  # Of `pairs`, before it repeats.


@lru_cache(maxsize=32)
def edge_values(format: Format, landmarks: Landmarks) -> Array:
    """The extremes of the type, and the numbers beside the landmarks. Neighbours make trouble together."""
    if isinstance(format, IntegerFormat):
        lowest, width = format.lowest, format.width
        numbers = [0, -1, lowest, -lowest - 1, 1, width, width - 1, lowest + 1, *landmarks.beside_integers]
        values = format.fit(np.array([number % 2**64 for number in numbers], np.uint64))
    else:
        infinity = format.to_bits(np.array([np.inf]))
        largest, smallest = (format.from_bits(bits).item() for bits in (infinity - 1, np.ones_like(infinity)))
        extremes = np.array([0.0, -0.0, np.nan, np.inf, -np.inf, -largest, largest, smallest, -1.0, -0.5, 2.5])
        marks = format.to_bits(format.fit(np.array([1.0, *landmarks.floats])))
        beside = format.from_bits(np.stack([marks - 1, marks, marks + 1], axis=1).ravel())
        values = np.concatenate([format.fit(extremes), beside])
    first_places = {value.tobytes(): value for value in values}
    return np.array(list(first_places.values()))


DESCRIPTIONS: dict[Filling, str] = {
    counting: "counting up",
    **dict.fromkeys((small, positive, scrambled, bounded), "random"),
    **dict.fromkeys((edges, sprinkled, pairs), "at the edges (extremes, -0, NaN, beside each constant)"),
}
