"""The values and types of one function under construction."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from random import Random
from typing import TypeVar

from irkit.dialects import arith, bufferization, func, linalg, memref, tensor
from irkit.dialects.slices import Mixed, Slice
from irkit.ir import (
    DYNAMIC,
    BaseMemRefType,
    Block,
    Dim,
    FloatAttr,
    FloatType,
    FunctionType,
    MemRefType,
    ModuleOp,
    OpaqueAttr,
    Operation,
    RankedTensorType,
    RankedType,
    ShapedType,
    StridedLayout,
    TensorType,
    Type,
    UnrankedMemRefType,
    UnrankedTensorType,
    Value,
    bf16,
    f16,
    f32,
    f64,
    i8,
    i32,
    index,
    verifies,
)
from irkit.judge.geometry import Geometry, Known, lay_out
from irkit.judge.interpreter.survey import survey

ArrayKind = type[TensorType] | type[BaseMemRefType]
ELEMENT_TYPES = (f32, f32, f32, i32, f16, bf16, f64, i8)
SIZES = (1, 1, 2, 3, 4)
RANKS = (0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3)
ENCODING = OpaqueAttr('"packed"')
Op = TypeVar("Op", bound=Operation)
Step = Callable[["Builder", ArrayKind], object]
Menu = Callable[["Builder", ArrayKind], Sequence[Step]]  # A step that is listed twice is twice as likely.


class DoesNotFit(Exception):
    """A step cannot go on with the values that it drew. What it has added so far stays."""


class Builder:
    """Writes one function. Whenever a step needs a value that does not exist, the function gains an argument."""

    def __init__(self, rng: Random, module: ModuleOp, kinds: Sequence[ArrayKind], menu: Menu) -> None:
        self.rng, self.module, self.kinds, self.menu = rng, module, kinds, menu
        self.block = self.entry = Block()
        self.may_call, self.depth = True, 0
        self.facts: dict[Value, Known] = {}  # Of each value in scope.
        # Each function has habits of its own, which makes rare combinations less rare than one fixed rate would.
        self.open_sizes, self.open_strides, self.operand_rate = rng.choices((0.1, 0.4, 0.7), k=3)
        self.element = rng.choice(ELEMENT_TYPES)
        self.encoding = ENCODING if self.chance(0.15) else None
        self.memory_space = 1 if self.chance(0.1) else None

    def build(self, name: str, steps: int) -> func.FuncOp:
        self.take_steps(steps)
        results = [v for v in self.facts if self.chance(0.1 if v.uses or v.owner is self.block else 0.9)]
        self.block.insert(func.ReturnOp(results))
        function = func.FuncOp(name, self.signature(self.block.arguments, results), self.block)
        read_only = [isinstance(value.type, TensorType) and self.chance(0.1) for value in self.block.arguments]
        if any(read_only):
            function.attributes["arg_attrs"] = tuple({"bufferization.writable": False} if r else {} for r in read_only)
        return self.module.body.insert(function)

    def take_steps(self, steps: int) -> None:
        for _ in range(steps):
            kind = self.rng.choice(self.kinds)
            with suppress(DoesNotFit):
                self.rng.choice(self.menu(self, kind))(self, kind)

    # Types

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def blur(self, number: int) -> Dim:
        return DYNAMIC if self.chance(self.open_sizes) else number

    def describe(self, array: Geometry, kind: ArrayKind, element: Type, space: object, ranked: bool) -> ShapedType:
        """Some type that is true of `array`."""
        shape = tuple(map(self.blur, array.sizes))
        if kind is TensorType:
            encoding = self.encoding if self.chance(0.9) else None
            return RankedTensorType(shape, element, encoding) if ranked else UnrankedTensorType(element)
        assert space is None or isinstance(space, int)
        if not ranked:
            return UnrankedMemRefType(element, space)
        if array == Geometry.dense(array.sizes) and self.chance(0.6):
            return MemRefType(shape, element, None, space)
        # Any stride is true of a dimension of size 1.
        pairs = zip(array.sizes, array.strides, strict=True)
        strides = [self.rng.randint(1, 9) if size == 1 and self.chance(0.5) else stride for size, stride in pairs]
        offset, *claims = (DYNAMIC if self.chance(self.open_strides) else n for n in (array.offset, *strides))
        return MemRefType(shape, element, StridedLayout(tuple(claims), offset), space)

    @staticmethod
    def signature(inputs: Sequence[Value], results: Sequence[Value]) -> FunctionType:
        return FunctionType(tuple(value.type for value in inputs), tuple(value.type for value in results))

    # Values

    def insert(self, op: Op) -> Op:
        """At the end of the current block, but before its terminator."""
        return self.block.insert(op, before=None if self.block is self.entry else self.block.last)

    def emit(self, op: Operation) -> Value:
        """Add the op, and give its result; or its first operand, if it has no result or would not verify."""
        if not verifies(op):
            return op.operands[0]
        known = [self.facts[operand] for operand in op.operands]
        of_inits = known[len(known) - len(op.results) :]  # Running a linalg op takes long, and tells nothing new.
        facts = of_inits if isinstance(op, linalg.LinalgOp) else survey(op, known)
        self.facts.update(zip(self.insert(op).results, facts, strict=True))
        return (op.results or op.operands)[0]

    def argument(self, type: Type, fact: Known = None) -> Value:
        self.entry.arguments.append(value := Value(type, self.entry))
        self.facts[value] = fact
        return value

    def index(self, number: int) -> Value:
        known = [value for value, fact in self.facts.items() if value.type == index and fact == number]
        if known and self.chance(0.4):
            return self.rng.choice(known)
        return self.emit(arith.ConstantOp(number)) if self.chance(0.6) else self.argument(index, number)

    def scalar(self, type: Type) -> Value:
        known = [value for value in self.facts if value.type == type]
        if known and self.chance(0.5):
            return self.rng.choice(known)
        if self.chance(0.5):
            return self.argument(type)
        number = self.rng.randint(0, 9)
        if isinstance(type, FloatType):
            return self.emit(arith.ConstantOp.create([], [type], {"value": FloatAttr.nearest(number / 2, type)}))
        return self.emit(arith.ConstantOp(number, type))

    def array(
        self, kind: ArrayKind, sizes: Sequence[int] | None = None, element: Type | None = None, ranked: bool = True
    ) -> Value:
        """An array that fits the request: most often the latest that does, so that ops form chains."""
        known = [
            value
            for value, fact in self.facts.items()
            if isinstance(value.type, kind)
            and (sizes is None or fact.sizes == tuple(sizes))
            and element in (None, value.type.element_type)
        ]
        if known and self.chance(0.8):
            value = known[-1] if self.chance(0.6) else self.rng.choice(known)
        else:
            value = self.new_array(kind, self.sizes() if sizes is None else sizes, element or self.element)
        if self.chance(0.25) or (ranked and not isinstance(value.type, RankedType)):
            value = self.recast(value, ranked=True)
        return value

    def sizes(self) -> list[int]:
        return self.rng.choices(SIZES, k=self.rng.choice(RANKS))

    def new_array(self, kind: ArrayKind, sizes: Sequence[int], element: Type) -> Value:
        if self.chance(0.3):
            return self.allocate(kind, sizes, element)
        array = Geometry.dense(sizes)
        if kind is BaseMemRefType and self.chance(0.5):
            order = self.rng.sample(range(len(sizes)), len(sizes))
            array = lay_out([sizes[dim] for dim in order], UnrankedMemRefType(element), self.rng.randint(0, 2))
            array = array.select([order.index(dim) for dim in range(len(sizes))])
        return self.argument(self.describe(array, kind, element, self.memory_space, self.chance(0.88)), array)

    def allocate(self, kind: ArrayKind, sizes: Sequence[int], element: Type) -> Value:
        shape = tuple(map(self.blur, sizes))
        operands = [self.index(size) for size, dim in zip(sizes, shape, strict=True) if dim is DYNAMIC]
        if kind is BaseMemRefType:
            return self.emit(memref.AllocOp(MemRefType(shape, element, None, self.memory_space), operands))
        blank = tensor.EmptyOp if self.chance(0.85) else bufferization.AllocTensorOp
        return self.emit(blank(RankedTensorType(shape, element, self.encoding), operands))

    def recast(self, value: Value, ranked: bool) -> Value:
        kind: ArrayKind = TensorType if isinstance(value.type, TensorType) else BaseMemRefType
        space = getattr(value.type, "memory_space", None)
        type = self.describe(self.facts[value], kind, value.type.element_type, space, ranked)
        return self.emit((tensor.CastOp if kind is TensorType else memref.CastOp)(value, type))

    def extents(self, array: Value) -> tuple[int, ...]:
        """Its sizes, for a step that needs an element."""
        sizes: tuple[int, ...] = self.facts[array].sizes
        if 0 in sizes:
            raise DoesNotFit
        return sizes

    def place(self, array: Value) -> list[Value]:
        return [self.index(self.rng.randrange(size)) for size in self.extents(array)]

    def mix(self, number: int) -> Mixed:
        return self.index(number) if self.chance(self.operand_rate) else number

    def cut(self, extents: Sequence[int], sizes: Sequence[int], shape: Sequence[Dim]) -> Slice:
        """A slice of these sizes inside `extents`. It takes a size as an operand where `shape` has a `?`."""
        steps = [2 if 2 * s - 1 <= e and self.chance(0.3) else 1 for e, s in zip(extents, sizes, strict=True)]
        starts = [self.rng.randrange(e - (s - 1) * step) for e, s, step in zip(extents, sizes, steps, strict=True)]
        lengths = (self.index(size) if dim is DYNAMIC else size for size, dim in zip(sizes, shape, strict=True))
        return Slice(tuple(map(self.mix, starts)), tuple(lengths), tuple(map(self.mix, steps)))
