"""Where the elements of each value lie, and what each op needs of that in order to be defined.

Nothing here touches an element. The interpreter and the generator use it on numbers. The search for inputs uses it
on unknowns, where a comparison gives a condition to solve in place of True or False.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from irkit.dialects import arith, bufferization, common, linalg, memref, slices, tensor
from irkit.ir import DYNAMIC, Diagnostic, MemRefType, Operation, RankedType, StridedLayout, Type, Value, commas, implies

Number = Any  # An int, or a polynomial in unknowns.
Fact = Any  # The `Geometry` of an array, the `Number` of an index, and None for any other value.


class UndefinedBehaviour(Diagnostic):
    """The program did something that has no meaning, such as a false cast. Real code may then do anything."""


class CannotRun(Diagnostic):
    """The program may be fine, but it is past what the interpreter knows or is willing to hold."""


class Geometry(NamedTuple):
    """An array at run time. Element `[i, j]` is at `offset + i * strides[0] + j * strides[1]`."""

    sizes: tuple[Number, ...]
    strides: tuple[Number, ...]
    offset: Number = 0

    @classmethod
    def dense(cls, sizes: Sequence[Number]) -> Self:
        """Row-major, with no gaps."""
        strides = [1] * len(sizes)
        for dim in reversed(range(1, len(sizes))):
            strides[dim - 1] = strides[dim] * sizes[dim]
        return cls(tuple(sizes), tuple(strides))

    def address(self, at: Sequence[Number]) -> Number:
        return self.offset + sum(i * stride for i, stride in zip(at, self.strides, strict=True))

    @property
    def span(self) -> tuple[int, int]:
        """The lowest address and the highest."""
        reach = [max(size - 1, 0) * stride for size, stride in zip(self.sizes, self.strides, strict=True)]
        return self.offset + sum(min(step, 0) for step in reach), self.offset + sum(max(step, 0) for step in reach)

    def select(self, dims: Sequence[int]) -> Self:
        return self._replace(sizes=tuple(self.sizes[d] for d in dims), strides=tuple(self.strides[d] for d in dims))


def lay_out(sizes: Sequence[int], type: Type, gap: int = 0) -> Geometry:
    """A geometry with the strides and offset of `type`. Each `?` gets a number at which no two elements collide."""
    if isinstance(type, MemRefType) and type.layout is None:
        return Geometry.dense(sizes)
    strides: list[Number] = list(type.strides) if isinstance(type, MemRefType) else [DYNAMIC] * len(sizes)
    offset = type.offset if isinstance(type, MemRefType) else DYNAMIC
    span = 1 + sum(abs(s) * max(size - 1, 0) for size, s in zip(sizes, strides, strict=True) if s is not DYNAMIC)
    for dim in reversed(range(len(sizes))):
        if strides[dim] is DYNAMIC:
            strides[dim], span = span + gap, (span + gap) * max(sizes[dim], 1)
    return Geometry(tuple(sizes), tuple(strides), gap if offset is DYNAMIC else offset)


def shape_fits(type: Type, sizes: Sequence[int]) -> bool:
    return not isinstance(type, RankedType) or implies(sizes, type.shape)


def spell_sizes(sizes: Sequence[Number]) -> str:
    return "x".join(map(str, sizes)) or "[]"


class Surveyor:
    """Works out the geometry of an op's result, and raises `UndefinedBehaviour` if the op has no meaning."""

    op = Operation()  # The op to blame.

    def require(self, *options: Any, otherwise: str) -> None:
        """At least one of the options must hold."""
        if not any(options):
            raise UndefinedBehaviour(f"undefined behaviour: {otherwise}", self.op.location, self.op.id)

    def require_rank(self, array: Geometry, rank: int) -> None:
        self.require(len(array.sizes) == rank, otherwise=f"the rank is {len(array.sizes)} at run time, not {rank}")

    def size(self, array: Geometry, dim: Number) -> Number:
        self.require(0 <= dim < len(array.sizes), otherwise=f"there is no dimension {dim} at rank {len(array.sizes)}")
        return array.sizes[dim]

    def survey(self, op: Operation, facts: Sequence[Fact]) -> Fact:
        """The fact about the result, given those about the operands. Calls and returns are the caller's business."""
        self.op = op
        match op:
            case arith.ConstantOp():
                return arith.constant_index(op.result)
            case common.CastLikeOp():
                return self.require_type(facts[0], op.result.type)
            case common.DimLikeOp():
                return self.size(*facts)
            case common.BlankTensorOp() | memref.AllocOp():
                return self._allocate(op.result.type, facts)
            case common.ReadLikeOp():
                self._require_inside(facts[0], facts[1:])
            case memref.StoreOp():
                self._require_inside(facts[1], facts[2:])
            case memref.CopyOp() | bufferization.MaterializeInDestinationOp():
                self._require_same_sizes(*facts)
                return Geometry.dense(facts[1].sizes)
            case memref.TransposeOp():
                return self.require_type(facts[0].select(op.permutation), op.result.type)
            case tensor.InsertSliceOp():
                self._require_same_sizes(facts[0], self.slice(op, facts))
                return Geometry.dense(facts[1].sizes)
            case tensor.ExtractSliceOp() | memref.SubViewOp():
                return self.slice(op, facts)
            case linalg.LinalgOp():
                self._require_same_loops(op, facts)
                return Geometry.dense(facts[-1].sizes)
            case memref.DeallocOp():
                pass
            case _:
                raise CannotRun(f"irkit cannot run '{op.name}'", op.location, op.id)
        return None

    def require_type(self, array: Geometry, type: Type) -> Geometry:
        """Every number in a type is a claim about the array."""
        if not isinstance(type, RankedType):
            return array
        self.require_rank(array, type.rank)
        for dim, (size, claim) in enumerate(zip(array.sizes, type.shape, strict=True)):
            if claim is not DYNAMIC:
                self.require(size == claim, otherwise=f"size {dim} is {size} at run time, but {type} says {claim}")
        if isinstance(type, MemRefType):
            self._require_layout(array, type)
        return array

    def _require_layout(self, array: Geometry, type: MemRefType) -> None:
        if not type.strided:
            raise CannotRun(f"irkit runs only strided layouts, which {type} lacks", self.op.location, self.op.id)
        claimed = Geometry.dense(array.sizes) if type.layout is None else type.strided
        empty = [size == 0 for size in array.sizes]  # With no element, there is no address to be wrong about.
        says = "says" if type.layout else "has no gaps, which makes it"
        for dim, (size, stride, claim) in enumerate(zip(array.sizes, array.strides, claimed.strides, strict=True)):
            if claim is not DYNAMIC:
                wrong = f"stride {dim} is {stride} at run time, but {type} {says} {claim}"
                self.require(stride == claim, size == 1, *empty, otherwise=wrong)
        if claimed.offset is not DYNAMIC:
            wrong = f"the offset is {array.offset} at run time, but {type} says {claimed.offset}"
            self.require(array.offset == claimed.offset, *empty, otherwise=wrong)

    def slice(self, op: tensor.ExtractSliceOp | tensor.InsertSliceOp | memref.SubViewOp, facts: Sequence[Fact]) -> Fact:
        """The part of the whole that a slice op reads or writes."""
        whole, numbers = facts[op.shaped_operands - 1], dict(zip(op.operands, facts, strict=True))
        starts, sizes, steps = (tuple(numbers[n] if isinstance(n, Value) else n for n in part) for part in op.slice)
        for dim, (extent, start, size, step) in enumerate(zip(whole.sizes, starts, sizes, steps, strict=True)):
            last = start + (size - 1) * step
            outside = f"the slice runs from {start} to {last} along dimension {dim}, whose size is {extent}"
            self.require(size >= 0, otherwise=f"the slice has size {size}")
            for end in (start, last):
                self.require(end >= 0, size == 0, otherwise=outside)
                self.require(end < extent, size == 0, otherwise=outside)
            if not isinstance(op, memref.SubViewOp):
                self.require(step >= 1, step < 0, size < 2, otherwise="irkit gives no meaning to a step of 0")
        strides = tuple(step * stride for step, stride in zip(steps, whole.strides, strict=True))
        return Geometry(sizes, strides, whole.address(starts)).select(op.kept_dims or ())

    def _allocate(self, type: RankedType, numbers: Sequence[Number]) -> Geometry:
        rest = iter(numbers)
        sizes = slices.mixed(type.shape, rest)
        for size in sizes:
            self.require(size >= 0, otherwise=f"an array cannot have size {size}")  # type: ignore[operator]
        if not isinstance(type, MemRefType) or type.layout is None:
            return Geometry.dense(sizes)
        if not isinstance(type.layout, StridedLayout):
            raise CannotRun(f"irkit cannot allocate a {type}", self.op.location, self.op.id)
        offset, *strides = slices.mixed((type.offset, *type.strides), rest)
        return Geometry(sizes, tuple(strides), offset)

    def _require_inside(self, array: Geometry, indices: Sequence[Number]) -> None:
        for dim, (at, size) in enumerate(zip(indices, array.sizes, strict=True)):
            outside = f"index {at} is out of bounds along dimension {dim}, whose size is {size}"
            self.require(at >= 0, otherwise=outside)
            self.require(at < size, otherwise=outside)

    def _require_same_sizes(self, source: Geometry, target: Geometry) -> None:
        self.require_rank(source, len(target.sizes))
        wrong = f"the source is {spell_sizes(source.sizes)}, but its place is {spell_sizes(target.sizes)}"
        for a, b in zip(source.sizes, target.sizes, strict=True):
            self.require(a == b, otherwise=wrong)

    def _require_same_loops(self, op: linalg.LinalgOp, facts: Sequence[Fact]) -> None:
        arrays = [(fact, loops) for fact, loops in zip(facts, op.loops, strict=True) if loops]
        wrong = f"the sizes of the operands do not agree: {commas(spell_sizes(array.sizes) for array, _ in arrays)}"
        lengths: dict[int, Number] = {}
        for array, loops in arrays:
            for loop, size in zip(loops, array.sizes, strict=True):
                self.require(lengths.setdefault(loop, size) == size, otherwise=wrong)


def admits(type: Type, array: Geometry) -> bool:
    """Is the type true of the array?"""
    try:
        Surveyor().require_type(array, type)
    except UndefinedBehaviour:
        return False
    return True
