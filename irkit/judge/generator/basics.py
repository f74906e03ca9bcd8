"""Steps with the ops that irkit's own passes rewrite."""

from irkit.dialects import bufferization, func, linalg, memref, tensor
from irkit.dialects.slices import static
from irkit.ir import (
    UNIT,
    BaseMemRefType,
    TensorType,
    Value,
)
from irkit.judge.generator.builder import ELEMENT_TYPES, SIZES, ArrayKind, Builder, Step
from irkit.judge.geometry import Geometry


def cast(b: Builder, kind: ArrayKind) -> None:
    value = b.array(kind, ranked=False)
    for _ in range(b.rng.randint(1, 3)):
        value = b.recast(value, ranked=b.chance(0.85))


def take_slice(b: Builder, kind: ArrayKind) -> None:
    # Half are cut from a roomy array, so that a slice has several dimensions to keep or drop.
    whole = b.array(kind, b.rng.choices((2, 3, 4), k=b.rng.choice((2, 3, 3, 4))) if b.chance(0.5) else None)
    extents = b.extents(whole)
    sizes = [1 if b.chance(0.3) else b.rng.randint(1, extent) for extent in extents]
    slice = b.cut(extents, sizes, [b.blur(size) if b.chance(0.4) else size for size in sizes])
    kept = [dim for dim, size in enumerate(slice.sizes) if size != 1 or b.chance(0.5)]
    if kind is BaseMemRefType:
        b.emit(memref.SubViewOp(whole, slice, kept))
        return
    part_type = whole.type.with_shape(static(slice.sizes)[dim] for dim in kept)
    part = b.emit(tensor.ExtractSliceOp(whole, slice, part_type))
    if b.chance(0.25):  # The way that tiled code updates a tensor.
        b.emit(tensor.InsertSliceOp(fill(b, kind, part) if b.chance(0.7) else part, whole, slice))


def insert_slice(b: Builder, kind: ArrayKind) -> None:
    part = b.array(kind)
    sizes, shape = list(b.extents(part)), list(part.type.shape)
    while len(sizes) < 3 and b.chance(0.25):
        dropped = b.rng.randint(0, len(sizes))
        sizes.insert(dropped, 1)
        shape.insert(dropped, 1)
    extents = [size + b.rng.choice((0, 0, 1, 2)) for size in sizes]
    whole = b.array(kind, extents, part.type.element_type)
    b.emit(tensor.InsertSliceOp(part, whole, b.cut(extents, sizes, shape)))


def transpose(b: Builder, kind: ArrayKind) -> None:
    source = b.array(kind)
    if rank := source.type.rank:
        b.emit(memref.TransposeOp(source, b.rng.sample(range(rank), rank)))


def fill(b: Builder, kind: ArrayKind, outs: Value | None = None) -> Value:
    outs = outs or b.array(kind)
    return b.emit(linalg.FillOp(b.scalar(outs.type.element_type), outs))


def copy(b: Builder, kind: ArrayKind) -> None:
    source = b.array(kind)
    element = b.rng.choice(ELEMENT_TYPES) if b.chance(0.3) else source.type.element_type
    b.emit(linalg.CopyOp(source, b.array(kind, b.facts[source].sizes, element)))


def matmul(b: Builder, kind: ArrayKind) -> None:
    matrices = [fact.sizes for fact in b.facts.values() if isinstance(fact, Geometry) and len(fact.sizes) == 2]
    m, k = b.rng.choice(matrices) if matrices else b.rng.choices(SIZES, k=2)
    n = b.rng.choice((m, k, *SIZES))
    b.emit(linalg.MatmulOp(*(b.array(kind, sizes) for sizes in ((m, k), (k, n), (m, n)))))


def read(b: Builder, kind: ArrayKind) -> None:
    source = b.array(kind)
    b.emit((tensor.ExtractOp if kind is TensorType else memref.LoadOp)(source, b.place(source)))


def store(b: Builder, kind: ArrayKind) -> None:
    target = b.array(kind)
    b.emit(memref.StoreOp([b.scalar(target.type.element_type), target, *b.place(target)]))


def dim(b: Builder, kind: ArrayKind) -> None:
    source = b.array(kind, ranked=False)
    if rank := len(b.facts[source].sizes):
        dim = b.index(b.rng.randrange(rank))
        b.emit((tensor.DimOp if kind is TensorType else memref.DimOp)(source, dim))


def memref_copy(b: Builder, kind: ArrayKind) -> None:
    source = b.array(kind, ranked=False)
    target = b.array(kind, b.facts[source].sizes, source.type.element_type, ranked=False)
    b.emit(memref.CopyOp([source, target]))


def materialize(b: Builder, kind: ArrayKind) -> None:
    source = b.array(kind)
    dest = b.array(b.rng.choice(b.kinds), b.facts[source].sizes, source.type.element_type)
    if isinstance(dest.type, TensorType):
        b.emit(bufferization.MaterializeInDestinationOp(source, dest))
    else:
        b.emit(bufferization.MaterializeInDestinationOp.create([source, dest], [], {"writable": UNIT}))


def scratch(b: Builder, kind: ArrayKind) -> None:
    """A buffer's whole life. No later step sees it, since it has been freed."""
    target = b.array(kind)
    buffer = b.allocate(kind, b.facts[target].sizes, target.type.element_type)
    view = b.recast(buffer, ranked=True)
    fill(b, kind, view)
    b.emit(memref.CopyOp([view, target]))
    b.emit(memref.DeallocOp([view]))
    b.facts = {value: fact for value, fact in b.facts.items() if value not in (buffer, view)}


def call(b: Builder, kind: ArrayKind) -> None:
    arguments = [b.array(kind, ranked=False) for _ in range(b.rng.randint(1, 2))]
    name = f"f{len(b.module.symbols)}"
    if b.chance(0.3):
        declaration = b.module.body.insert(func.FuncOp(name, b.signature(arguments, [])))
        b.insert(func.CallOp(declaration, arguments))
        return
    inner = type(b)(b.rng, b.module, [kind], b.menu)
    for argument in arguments:
        inner.argument(argument.type, b.facts[argument])
    inner.may_call = False
    callee = inner.build(name, b.rng.randint(1, 2))
    arguments += [b.argument(more.type, inner.facts[more]) for more in inner.entry.arguments[len(arguments) :]]
    assert inner.entry.last
    results = b.insert(func.CallOp(callee, arguments)).results
    b.facts.update(zip(results, (inner.facts[value] for value in inner.entry.last.operands), strict=True))


def menu(b: Builder, kind: ArrayKind) -> list[Step]:
    steps: list[Step] = [*(cast, take_slice) * 3, *(fill, copy) * 2, matmul, read, dim]
    steps += [call] if b.may_call else []
    if kind is TensorType:
        return [*steps, take_slice, insert_slice, insert_slice, materialize]
    return [*steps, transpose, transpose, store, memref_copy, scratch]
