"""One input: a guess at the geometry, a way to fill it, and whether the memrefs overlap."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from random import Random

import numpy as np

from irkit.dialects.func import FuncOp
from irkit.ir import BaseMemRefType, RankedType, ShapedType, TensorType, Type, index
from irkit.judge.conditions import Unknown
from irkit.judge.elements import format_of
from irkit.judge.errors import CannotRun, PastLimit
from irkit.judge.geometry import Geometry, lay_out, shape_fits
from irkit.judge.inputs.fillings import Filling, Request, counting
from irkit.judge.inputs.guesses import Guess
from irkit.judge.inputs.landmarks import Landmarks
from irkit.judge.interpreter.machine import first_from_outside
from irkit.judge.memory import Buffer, Contents, Datum, View, require_within_limits
from irkit.judge.walk import Program

MAX_ARGUMENT_ELEMENTS = 1 << 24


@dataclass
class Input:
    """It makes the arguments, and also whatever comes from outside the module during the run."""

    guess: Guess
    landmarks: Landmarks
    filling: Filling = counting
    turn: int = 0
    seed: int = 0
    overlaps: bool = False
    supplied: dict[Hashable, Type] = field(default_factory=dict, init=False)

    @property
    def is_plain(self) -> bool:
        return self.filling is counting

    def arguments(self, function: FuncOp) -> list[Datum]:
        rng, types = Random(self.seed), function.type.inputs
        self.guess.types.update(enumerate(types))
        geometries = {n: self.guess.geometry(n) for n, type in enumerate(types) if isinstance(type, ShapedType)}
        views: dict[int, View] = {}
        total = 0
        for group in self._sharing_groups(function):
            views |= zip(group, _in_one_buffer([geometries[n] for n in group], types[group[0]], rng), strict=True)
            total += max(views[group[0]].buffer.size, sum(views[n].count for n in group))
            if total > MAX_ARGUMENT_ELEMENTS and len(views) > 1:
                limit = f"{MAX_ARGUMENT_ELEMENTS:,} elements in all"
                raise PastLimit(f"the arguments are too large: irkit's limit is {limit}")
        arguments: list[Datum] = []
        first = 1
        for number, type in enumerate(types):
            arguments.append(self._fill(number, type, views.get(number), rng, position=number, first=first))
            if type != index:  # An index is part of the guess, and takes no element.
                first += views[number].count if number in views else 1
        return arguments

    def _sharing_groups(self, function: FuncOp) -> list[list[int]]:
        """The numbers of the array arguments, by buffer."""
        groups: dict[object, list[int]] = {}
        for number, (type, attributes) in enumerate(zip(function.type.inputs, function.arg_attrs, strict=True)):
            if self.overlaps and isinstance(type, BaseMemRefType) and "llvm.noalias" not in attributes:
                groups.setdefault((type.element_type, type.memory_space), []).append(number)
            elif isinstance(type, ShapedType):
                groups[number] = [number]
        return list(groups.values())

    def _fill(self, owner: Hashable, type: Type, view: View | None, rng: Random, position: int, first: int) -> Datum:
        if type == index:
            return self.guess.traced(Unknown("index", owner))
        format = format_of(type)
        if view:
            require_within_limits(view.sizes)
        request = Request(view.count if view else 1, format, self.landmarks, rng, position, first, self.turn)
        with np.errstate(all="ignore"):
            values = format.fit(self.filling(request)).reshape(view.sizes if view else ())
        if view is None:
            return Contents(values[()])
        if not isinstance(type, RankedType):
            view.traced_rank = self.guess.traced(Unknown("rank", owner))
        return view.write(Contents(values))

    def supply(self, key: tuple[object, ...], type: Type, program: Program) -> Datum:
        # The original program asks first. Where it asked for a tensor, the rewritten one may ask for a memref.
        original = self.guess.types[key] = self.supplied.setdefault(key, type)
        if format_of(original) is not format_of(type) or isinstance(original, ShapedType) != isinstance(
            type, ShapedType
        ):
            raise CannotRun("the two programs expect different values from outside the module")
        position, view = list(self.supplied).index(key), None
        if isinstance(original, ShapedType):
            view = View.allocate(self.guess.geometry(key), format_of(type).dtype)
        datum = self._fill(
            key, original, view, Random(f"{self.seed} {key}"), position, first=first_from_outside(position)
        )
        return pass_as([datum], [original], [type], program)[0]


def _in_one_buffer(geometries: Sequence[Geometry], type: Type, rng: Random) -> list[View]:
    """Views that meet at one address. For each that is its first element, or its last, or one beside those."""
    spans = [geometry.untraced().span if all(geometry.sizes) else (0, 0) for geometry in geometries]
    bases = [0]
    if len(geometries) > 1:
        places = [rng.choice([low, low, high, min(low + 1, high), rng.randint(low, high)]) for low, high in spans]
        bases = [max(places) - place for place in places]
    shifted = [(base + low, base + high) for base, (low, high) in zip(bases, spans, strict=True)]
    buffer = Buffer.holding(shifted, format_of(type).dtype)
    buffer.is_shared = len(geometries) > 1
    buffer.made_for = None if buffer.is_shared else geometries[0]
    return [View(buffer, geometry, base) for geometry, base in zip(geometries, bases, strict=True)]


def pass_as(
    data: Sequence[Datum], old: Sequence[Type], new: Sequence[Type], program: Program, gap: int = 0
) -> list[Datum]:
    """Untraced copies of values of the `old` types, for a program that takes the `new` ones."""
    buffers: dict[Buffer, Buffer] = {}

    def passed(datum: Datum, old: Type, new: Type) -> Datum:
        dtype = program.format_of(new).dtype
        if not isinstance(datum, View):
            return int(datum) if isinstance(datum, int) else datum._replace(values=datum.values.astype(dtype))
        geometry = datum.geometry.untraced()
        if isinstance(old, TensorType) and isinstance(new, BaseMemRefType):
            # It gets a buffer of its own, with gaps if its type allows them.
            geometry = lay_out(geometry.sizes, new if shape_fits(new, geometry.sizes) else old, gap)
            view = View.allocate(geometry, dtype).write(datum.read())
            if geometry.may_overlap and view.buffer.slots.defined.sum() < view.count:
                raise CannotRun(f"the elements of {new} overlap, so it cannot hold a tensor")
            return view
        if datum.buffer not in buffers:
            buffers[datum.buffer] = datum.buffer.copy(dtype)
            buffers[datum.buffer].made_for = None
        return View(buffers[datum.buffer], geometry, datum.base)

    return list(map(passed, data, old, new))
