"""Random programs that verify.

Each value is given a geometry first, and then a type that is true of it. So however a program's casts forget and
assert, it is defined on at least one input: the one that it was built around.
"""

from collections.abc import Callable, Sequence
from random import Random

from irkit.dialects import arith, bufferization, func, linalg, memref, tensor
from irkit.dialects.slices import Mixed, Slice, static
from irkit.ir import (
    DYNAMIC,
    UNIT,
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
    Region,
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
from irkit.judge.geometry import Fact, Geometry, Surveyor, lay_out

Kind = type[TensorType] | type[BaseMemRefType]
ELEMENT_TYPES = (f32, f32, f32, i32, f16, bf16, f64, i8)
SIZES = (1, 1, 2, 3, 4)
RANKS = (0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3)
ENCODING = OpaqueAttr('"packed"')


def generate(seed: int | Random, steps: int = 6, kinds: Sequence[Kind] = (TensorType, BaseMemRefType)) -> ModuleOp:
    """A module whose last function is `@main`, built in up to `steps` steps of a few ops each.

    `kinds` limits it to tensors or to memrefs. The same seed gives the same program.
    """
    rng = seed if isinstance(seed, Random) else Random(seed)
    module = ModuleOp(regions=[Region([Block()])])
    builder = Builder(rng, module, kinds if rng.random() < 0.1 else [rng.choice(kinds)])
    builder.build("main", rng.randint(1, steps))
    return module


class Builder:
    """Writes one function. Whenever a step needs a value that does not exist, the function gains an argument."""

    def __init__(self, rng: Random, module: ModuleOp, kinds: Sequence[Kind], is_callee: bool = False) -> None:
        self.rng, self.module, self.kinds, self.is_callee = rng, module, kinds, is_callee
        self.block = Block()
        self.facts: dict[Value, Fact] = {}
        # Each function has habits of its own, which makes rare combinations less rare than one fixed rate would.
        self.open_sizes, self.open_strides, self.operand_rate = rng.choices((0.1, 0.4, 0.7), k=3)
        self.element = rng.choice(ELEMENT_TYPES)
        self.encoding = ENCODING if self.chance(0.15) else None
        self.memory_space = 1 if self.chance(0.1) else None

    def build(self, name: str, steps: int) -> func.FuncOp:
        for _ in range(steps):
            kind = self.rng.choice(self.kinds)
            choices: list[Callable[[Kind], object]] = [self.cast, self.slice] * 3 + [self.fill, self.copy] * 2
            choices += [self.matmul, self.read, self.dim] + [self.call] * (not self.is_callee)
            if kind is TensorType:
                choices += [self.slice, self.insert_slice, self.insert_slice, self.materialize]
            else:
                choices += [self.transpose, self.transpose, self.store, self.memref_copy, self.scratch]
            self.rng.choice(choices)(kind)
        results = [v for v in self.facts if self.chance(0.1 if v.uses or v.owner is self.block else 0.9)]
        self.block.insert(func.ReturnOp(results))
        function = func.FuncOp(name, self.signature(self.block.arguments, results), self.block)
        read_only = [isinstance(value.type, TensorType) and self.chance(0.1) for value in self.block.arguments]
        if any(read_only):
            function.attributes["arg_attrs"] = tuple({"bufferization.writable": False} if r else {} for r in read_only)
        return self.module.body.insert(function)

    # Types

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def blur(self, number: int) -> Dim:
        return DYNAMIC if self.chance(self.open_sizes) else number

    def describe(self, array: Geometry, kind: Kind, element: Type, space: object, ranked: bool) -> ShapedType:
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

    def emit(self, op: Operation) -> Value:
        """Add the op, and give its result; or its first operand, if it has no result or would not verify."""
        if not verifies(op):
            return op.operands[0]
        fact = Surveyor().survey(op, [self.facts[operand] for operand in op.operands])
        self.facts.update(dict.fromkeys(self.block.insert(op).results, fact))
        return (op.results or op.operands)[0]

    def argument(self, type: Type, fact: Fact = None) -> Value:
        self.block.arguments.append(value := Value(type, self.block))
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
        self, kind: Kind, sizes: Sequence[int] | None = None, element: Type | None = None, ranked: bool = True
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

    def new_array(self, kind: Kind, sizes: Sequence[int], element: Type) -> Value:
        if self.chance(0.3):
            return self.allocate(kind, sizes, element)
        array = Geometry.dense(sizes)
        if kind is BaseMemRefType and self.chance(0.5):
            order = self.rng.sample(range(len(sizes)), len(sizes))
            array = lay_out([sizes[dim] for dim in order], UnrankedMemRefType(element), self.rng.randint(0, 2))
            array = array.select([order.index(dim) for dim in range(len(sizes))])
        return self.argument(self.describe(array, kind, element, self.memory_space, self.chance(0.88)), array)

    def allocate(self, kind: Kind, sizes: Sequence[int], element: Type) -> Value:
        shape = tuple(map(self.blur, sizes))
        operands = [self.index(size) for size, dim in zip(sizes, shape, strict=True) if dim is DYNAMIC]
        if kind is BaseMemRefType:
            return self.emit(memref.AllocOp(MemRefType(shape, element, None, self.memory_space), operands))
        blank = tensor.EmptyOp if self.chance(0.85) else bufferization.AllocTensorOp
        return self.emit(blank(RankedTensorType(shape, element, self.encoding), operands))

    def recast(self, value: Value, ranked: bool) -> Value:
        kind: Kind = TensorType if isinstance(value.type, TensorType) else BaseMemRefType
        space = getattr(value.type, "memory_space", None)
        type = self.describe(self.facts[value], kind, value.type.element_type, space, ranked)
        return self.emit((tensor.CastOp if kind is TensorType else memref.CastOp)(value, type))

    def place(self, array: Value) -> list[Value]:
        return [self.index(self.rng.randrange(size)) for size in self.facts[array].sizes]

    def cut(self, extents: Sequence[int], sizes: Sequence[int], shape: Sequence[Dim]) -> Slice:
        """A slice of these sizes inside `extents`. It takes a size as an operand where `shape` has a `?`."""

        def mix(number: int) -> Mixed:
            return self.index(number) if self.chance(self.operand_rate) else number

        steps = [2 if 2 * s - 1 <= e and self.chance(0.3) else 1 for e, s in zip(extents, sizes, strict=True)]
        starts = [self.rng.randrange(e - (s - 1) * step) for e, s, step in zip(extents, sizes, steps, strict=True)]
        lengths = (self.index(size) if dim is DYNAMIC else size for size, dim in zip(sizes, shape, strict=True))
        return Slice(tuple(map(mix, starts)), tuple(lengths), tuple(map(mix, steps)))

    # Steps

    def cast(self, kind: Kind) -> None:
        value = self.array(kind, ranked=False)
        for _ in range(self.rng.randint(1, 3)):
            value = self.recast(value, ranked=self.chance(0.85))

    def slice(self, kind: Kind) -> None:
        # Half are cut from a roomy array, so that a slice has several dimensions to keep or drop.
        whole = self.array(
            kind, self.rng.choices((2, 3, 4), k=self.rng.choice((2, 3, 3, 4))) if self.chance(0.5) else None
        )
        extents = self.facts[whole].sizes
        sizes = [1 if self.chance(0.3) else self.rng.randint(1, extent) for extent in extents]
        slice = self.cut(extents, sizes, [self.blur(size) if self.chance(0.4) else size for size in sizes])
        kept = [dim for dim, size in enumerate(slice.sizes) if size != 1 or self.chance(0.5)]
        if kind is BaseMemRefType:
            self.emit(memref.SubViewOp(whole, slice, kept))
            return
        type = whole.type.with_shape(static(slice.sizes)[dim] for dim in kept)
        part = self.emit(tensor.ExtractSliceOp(whole, slice, type))
        if self.chance(0.25):  # The way that tiled code updates a tensor.
            self.emit(tensor.InsertSliceOp(self.fill(kind, part) if self.chance(0.7) else part, whole, slice))

    def insert_slice(self, kind: Kind) -> None:
        part = self.array(kind)
        sizes, shape = list(self.facts[part].sizes), list(part.type.shape)
        while len(sizes) < 3 and self.chance(0.25):
            dropped = self.rng.randint(0, len(sizes))
            sizes.insert(dropped, 1)
            shape.insert(dropped, 1)
        extents = [size + self.rng.choice((0, 0, 1, 2)) for size in sizes]
        whole = self.array(kind, extents, part.type.element_type)
        self.emit(tensor.InsertSliceOp(part, whole, self.cut(extents, sizes, shape)))

    def transpose(self, kind: Kind) -> None:
        source = self.array(kind)
        if rank := source.type.rank:
            self.emit(memref.TransposeOp(source, self.rng.sample(range(rank), rank)))

    def fill(self, kind: Kind, outs: Value | None = None) -> Value:
        outs = outs or self.array(kind)
        return self.emit(linalg.FillOp(self.scalar(outs.type.element_type), outs))

    def copy(self, kind: Kind) -> None:
        source = self.array(kind)
        element = self.rng.choice(ELEMENT_TYPES) if self.chance(0.3) else source.type.element_type
        self.emit(linalg.CopyOp(source, self.array(kind, self.facts[source].sizes, element)))

    def matmul(self, kind: Kind) -> None:
        matrices = [fact.sizes for fact in self.facts.values() if isinstance(fact, Geometry) and len(fact.sizes) == 2]
        m, k = self.rng.choice(matrices) if matrices else self.rng.choices(SIZES, k=2)
        n = self.rng.choice((m, k, *SIZES))
        self.emit(linalg.MatmulOp(*(self.array(kind, sizes) for sizes in ((m, k), (k, n), (m, n)))))

    def read(self, kind: Kind) -> None:
        source = self.array(kind)
        self.emit((tensor.ExtractOp if kind is TensorType else memref.LoadOp)(source, self.place(source)))

    def store(self, kind: Kind) -> None:
        target = self.array(kind)
        self.emit(memref.StoreOp([self.scalar(target.type.element_type), target, *self.place(target)]))

    def dim(self, kind: Kind) -> None:
        source = self.array(kind, ranked=False)
        if rank := len(self.facts[source].sizes):
            dim = self.index(self.rng.randrange(rank))
            self.emit((tensor.DimOp if kind is TensorType else memref.DimOp)(source, dim))

    def memref_copy(self, kind: Kind) -> None:
        source = self.array(kind, ranked=False)
        target = self.array(kind, self.facts[source].sizes, source.type.element_type, ranked=False)
        self.emit(memref.CopyOp([source, target]))

    def materialize(self, kind: Kind) -> None:
        source = self.array(kind)
        dest = self.array(self.rng.choice(self.kinds), self.facts[source].sizes, source.type.element_type)
        if isinstance(dest.type, TensorType):
            self.emit(bufferization.MaterializeInDestinationOp(source, dest))
        else:
            self.emit(bufferization.MaterializeInDestinationOp.create([source, dest], [], {"writable": UNIT}))

    def scratch(self, kind: Kind) -> None:
        """A buffer's whole life. No later step sees it, since it has been freed."""
        target = self.array(kind)
        buffer = self.allocate(kind, self.facts[target].sizes, target.type.element_type)
        view = self.recast(buffer, ranked=True)
        self.fill(kind, view)
        self.emit(memref.CopyOp([view, target]))
        self.emit(memref.DeallocOp([view]))
        self.facts = {value: fact for value, fact in self.facts.items() if value not in (buffer, view)}

    def call(self, kind: Kind) -> None:
        arguments = [self.array(kind, ranked=False) for _ in range(self.rng.randint(1, 2))]
        name = f"f{len(self.module.symbols)}"
        if self.chance(0.3):
            declaration = self.module.body.insert(func.FuncOp(name, self.signature(arguments, [])))
            self.block.insert(func.CallOp(declaration, arguments))
            return
        inner = Builder(self.rng, self.module, [kind], is_callee=True)
        for argument in arguments:
            inner.argument(argument.type, self.facts[argument])
        callee = inner.build(name, self.rng.randint(1, 2))
        arguments += [self.argument(more.type, inner.facts[more]) for more in inner.block.arguments[len(arguments) :]]
        assert inner.block.last
        results = self.block.insert(func.CallOp(callee, arguments)).results
        self.facts.update(zip(results, (inner.facts[value] for value in inner.block.last.operands), strict=True))
