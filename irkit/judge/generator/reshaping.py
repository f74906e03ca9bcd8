"""Steps that regroup, pad, join and take apart."""

from collections.abc import Sequence
from itertools import pairwise
from math import prod

from irkit.dialects import memref
from irkit.dialects.layouts import collapsed_type, expanded_type
from irkit.dialects.reshapes import collapsed_shape
from irkit.ir import (
    DYNAMIC,
    BaseMemRefType,
    Dim,
    FloatType,
    MemRefType,
    RankedTensorType,
    StridedLayout,
    TensorType,
    Value,
    commas,
)
from irkit.judge.generator import basics
from irkit.judge.generator.builder import ArrayKind, DoesNotFit
from irkit.judge.generator.wide import WideBuilder, WideStep
from irkit.judge.geometry import Geometry

MAX_RANK, MAX_ELEMENTS = 5, 200


def _dialect(value: Value) -> str:
    return "tensor" if isinstance(value.type, TensorType) else "memref"


def _collapsed(array: Geometry, groups: Sequence[Sequence[int]]) -> Geometry:
    sizes, strides = [], []
    for group in groups:
        dims = [dim for dim in group if array.sizes[dim] != 1] or [group[-1]]
        if any(array.strides[a] != array.strides[b] * array.sizes[b] for a, b in pairwise(dims)):
            raise DoesNotFit
        sizes.append(prod(array.sizes[dim] for dim in group))
        strides.append(array.strides[dims[-1]])
    return Geometry(tuple(sizes), tuple(strides), array.offset)


def collapse(b: WideBuilder, kind: ArrayKind, source: Value | None = None) -> Value:
    source = source or b.array(kind)
    if not (rank := source.type.rank):
        raise DoesNotFit
    cuts = [0, *(dim for dim in range(1, rank) if b.chance(0.35)), rank]
    groups = [list(range(start, end)) for start, end in pairwise(cuts)]
    groups = [] if set(source.type.shape) == {1} and b.chance(0.5) else groups
    fact = _collapsed(b.facts[source], groups)
    if kind is TensorType:
        type = source.type.with_shape(collapsed_shape(source.type.shape, groups))
    elif not (type := collapsed_type(source.type, groups)):
        raise DoesNotFit
    return b.make(f"{_dialect(source)}.collapse_shape {b.spell(source)} {groups} : {source.type} into {type}", fact)


def _factors(b: WideBuilder, size: int, count: int) -> list[int]:
    if count == 1:
        return [size]
    first = b.rng.choice([n for n in range(1, size + 1) if size % n == 0] or [1, 2, 3])
    return b.rng.sample([first, *_factors(b, size // first, count - 1)], count)


def expand(b: WideBuilder, kind: ArrayKind, source: Value | None = None) -> Value:
    source = source or b.array(kind)
    array, groups = b.facts[source], []
    sizes: list[int] = []
    strides: list[int] = []
    shape: list[Dim] = []
    for size, dim, stride in zip(array.sizes, source.type.shape, array.strides, strict=True):
        parts = _factors(b, size, b.rng.choice((1, 2, 2, 3)))
        open_one = b.rng.randrange(len(parts))  # A `?` splits into at least one `?`, and a size into none.
        shape += [DYNAMIC if dim is DYNAMIC and (n == open_one or b.chance(0.6)) else p for n, p in enumerate(parts)]
        groups.append(list(range(len(sizes), len(sizes) + len(parts))))
        sizes += parts
        strides += [stride * inner for inner in Geometry.dense(parts).strides]
    if not groups:
        sizes = strides = [1] * b.rng.randint(1, 2)
        shape = [*sizes]
    if len(sizes) > MAX_RANK:
        raise DoesNotFit
    type = source.type.with_shape(shape) if kind is TensorType else expanded_type(source.type, groups, tuple(shape))
    output = b.spell(*(b.index(size) if dim is DYNAMIC else size for size, dim in zip(sizes, shape, strict=True)))
    text = f"{b.spell(source)} {groups} output_shape [{output}] : {source.type} into {type}"
    return b.make(f"{_dialect(source)}.expand_shape {text}", Geometry(tuple(sizes), tuple(strides), array.offset))


def regroup(b: WideBuilder, kind: ArrayKind) -> None:
    value = b.array(kind, b.rng.choices((1, 2, 3, 4), k=b.rng.randint(2, 4)) if b.chance(0.5) else None)
    if kind is TensorType and b.chance(0.4):
        value = b.convert(value, value.type.with_shape([DYNAMIC] * value.type.rank))
    for step in b.rng.choice([(collapse, expand), (collapse, expand), (expand, collapse)]):
        value = step(b, kind, value)


def flatten_and_cut(b: WideBuilder, kind: ArrayKind) -> None:
    """Only the run knows any size, so the types say nothing of how the two ends are related."""
    source = b.array(kind, b.rng.choices((2, 2, 3), k=b.rng.choice((2, 3, 3, 4))))
    source = b.convert(source, source.type.with_shape([DYNAMIC] * source.type.rank))
    flat, sizes = (
        source.type.with_shape([DYNAMIC]),
        _factors(b, count := prod(b.extents(source)), b.rng.choice((2, 2, 3))),
    )
    text = f"{b.spell(source)} {[list(range(source.type.rank))]} : {source.type} into {flat}"
    text = f"{b.spell(b.make(f'tensor.collapse_shape {text}', Geometry.dense([count])))} {[list(range(len(sizes)))]}"
    types = f"{flat} into {flat.with_shape([DYNAMIC] * len(sizes))}"
    b.make(
        f"tensor.expand_shape {text} output_shape [{b.spell(*map(b.index, sizes))}] : {types}", Geometry.dense(sizes)
    )


def cast_around_a_unit(b: WideBuilder, kind: ArrayKind) -> None:
    """While a size is known to be 1, its stride may be called anything."""
    value = b.array(kind, b.rng.choice([(1,), (1,), (1, 2), (3, 1)]))
    array = b.facts[value]
    for is_known in (False, True, False):
        shape = tuple(DYNAMIC if size == 1 and not is_known else size for size in array.sizes)
        strides = tuple(b.rng.randint(1, 4) if n == 1 else s for n, s in zip(array.sizes, array.strides, strict=True))
        layout = StridedLayout(strides, array.offset)
        value = b.emit(
            memref.CastOp(value, MemRefType(shape, value.type.element_type, layout, value.type.memory_space))
        )


def pad(b: WideBuilder, kind: ArrayKind) -> None:
    source = b.array(kind)
    widths = [[b.rng.choice((0, 0, 1, 2)) for _ in source.type.shape] for side in ("low", "high")]
    sizes = list(map(sum, zip(b.facts[source].sizes, *widths, strict=True)))
    low, high = ([b.mix(width) for width in side] for side in widths)
    is_known = (all(isinstance(n, int) for n in terms) for terms in zip(source.type.shape, low, high, strict=True))
    shape = [size if known or b.chance(0.2) else DYNAMIC for size, known in zip(sizes, is_known, strict=True)]
    if not shape or prod(sizes) > MAX_ELEMENTS:
        raise DoesNotFit
    element = source.type.element_type
    body = f"tensor.yield {b.typed(b.scalar(element))}"
    if b.chance(0.15):  # The padding may depend on the place.
        convert = "sitofp" if isinstance(element, FloatType) else "trunci"
        body = f"%n = arith.index_cast %i{b.rng.randrange(len(shape))} : index to i64\n"
        body += f"%x = arith.{convert} %n : i64 to {element}\ntensor.yield %x : {element}"
    arguments = commas(f"%i{dim}: index" for dim in range(len(shape)))
    head = f"{b.spell(source)}{' nofold' if b.chance(0.1) else ''} low[{b.spell(*low)}] high[{b.spell(*high)}]"
    types = f"{source.type} to {source.type.with_shape(shape)}"
    b.make(f"tensor.pad {head} {{\n^bb0({arguments}):\n{body}\n}} : {types}", Geometry.dense(sizes))


def concat(b: WideBuilder, kind: ArrayKind) -> None:
    parts = [first := b.array(kind)]
    sizes = list(b.facts[first].sizes)
    if not sizes or prod(sizes) > MAX_ELEMENTS:
        raise DoesNotFit
    dim = b.rng.randrange(len(sizes))
    for _ in range(b.rng.choice((0, 1, 1, 2))):
        length = b.rng.choice((sizes[dim], sizes[dim], 0, 1, 2))
        parts.append(b.array(kind, [*sizes[:dim], length, *sizes[dim + 1 :]], first.type.element_type))
    b.rng.shuffle(parts)
    sizes[dim] = sum(b.facts[part].sizes[dim] for part in parts)
    types = f"({commas(part.type for part in parts)}) -> {b.tensor_type(sizes, first)}"
    b.make(f"tensor.concat dim({dim}) {b.spell(*parts)} : {types}", Geometry.dense(sizes))


def insert(b: WideBuilder, kind: ArrayKind) -> None:
    dest = b.array(kind)
    place, scalar = b.spell(*b.place(dest)), b.spell(b.scalar(dest.type.element_type))
    b.make(f"tensor.insert {scalar} into {b.spell(dest)}[{place}] : {dest.type}", b.facts[dest])


def from_elements(b: WideBuilder, kind: ArrayKind) -> None:
    sizes = b.rng.choice([(), (1,), (2,), (3,), (2, 2), (1, 2), (3, 1)])
    scalars = b.spell(*(b.scalar(b.element) for _ in range(prod(sizes))))
    b.make(f"tensor.from_elements {scalars} : {RankedTensorType(sizes, b.element, b.encoding)}", Geometry.dense(sizes))


def rank(b: WideBuilder, kind: ArrayKind) -> None:
    source = b.array(kind, ranked=False)
    b.make(f"{_dialect(source)}.rank {b.typed(source)}", len(b.facts[source].sizes))


def _metadata(b: WideBuilder, source: Value) -> list[Value]:
    array, base = b.facts[source], MemRefType((), source.type.element_type, None, source.type.memory_space)
    types = commas([base, *["index"] * (1 + 2 * source.type.rank)])
    facts = Geometry((), ()), array.offset, *array.sizes, *array.strides
    results = b.write(f"memref.extract_strided_metadata {b.typed(source)} -> {types}", *facts).results
    del b.facts[results[0]]  # The buffer's first slot need not belong to the view.
    return results


def metadata(b: WideBuilder, kind: ArrayKind) -> None:
    _metadata(b, b.array(kind))


def reinterpret(b: WideBuilder, kind: ArrayKind) -> None:
    """The same elements, or some of them, with the dimensions in any order."""
    source = b.array(kind)
    base = _metadata(b, source)[0] if b.chance(0.4) else source
    rank, is_same = source.type.rank, b.chance(0.5)
    array = b.facts[source].select(range(rank) if is_same else b.rng.sample(range(rank), rank))
    if not is_same:
        array = array._replace(sizes=tuple(b.rng.randint(min(size, 1), size) for size in array.sizes))
    lists = [[b.mix(number) for number in numbers] for numbers in ([array.offset], array.sizes, array.strides)]
    (offset,), shape, strides = (tuple(n if isinstance(n, int) else DYNAMIC for n in numbers) for numbers in lists)
    type = MemRefType(shape, source.type.element_type, StridedLayout(strides, offset), source.type.memory_space)
    spelled = "offset: [{}], sizes: [{}], strides: [{}]".format(*(b.spell(*numbers) for numbers in lists))
    b.make(f"memref.reinterpret_cast {b.spell(base)} to {spelled} : {base.type} to {type}", array)


def reverse(b: WideBuilder, kind: ArrayKind) -> None:
    """A view that runs backwards in one dimension."""
    source = b.array(kind)
    if not (sizes := b.extents(source)):
        raise DoesNotFit
    whole, dim = b.cut(sizes, sizes, source.type.shape), b.rng.randrange(len(sizes))
    offsets = (*whole.offsets[:dim], b.mix(sizes[dim] - 1), *whole.offsets[dim + 1 :])
    strides = (*whole.strides[:dim], b.mix(-1), *whole.strides[dim + 1 :])
    b.emit(memref.SubViewOp(source, whole._replace(offsets=offsets, strides=strides)))


def on_the_stack(b: WideBuilder, kind: ArrayKind) -> None:
    """No later step sees the buffer, which must not be returned."""
    target = b.array(kind)
    sizes = b.facts[target].sizes
    type = MemRefType(tuple(map(b.blur, sizes)), target.type.element_type)
    operands = b.spell(*(b.index(size) for size, dim in zip(sizes, type.shape, strict=True) if dim is DYNAMIC))
    buffer = b.make(f"memref.alloca({operands}) : {type}", Geometry.dense(sizes))
    basics.fill(b, kind, buffer)
    b.emit(memref.CopyOp([buffer, target]))
    del b.facts[buffer]


def from_a_global(b: WideBuilder, kind: ArrayKind) -> None:
    target = b.array(kind)
    sizes, element, name = b.extents(target), target.type.element_type, f"@g{len(b.module.symbols)}"
    type = MemRefType(sizes, element)
    b.write(f'memref.global "private" constant {name} : {type} = {b.dense(sizes, element)}', into=b.module.body)
    table = b.make(f"memref.get_global {name} : {type}", Geometry.dense(sizes))
    b.emit(memref.CopyOp([table, target]) if b.chance(0.5) else memref.LoadOp(table, b.place(table)))
    del b.facts[table]  # It must not be written.


def through_a_buffer(b: WideBuilder, kind: ArrayKind) -> None:
    source = b.array(kind)
    array, type = b.facts[source], MemRefType(source.type.shape, source.type.element_type)
    view = b.make(f"bufferization.to_buffer {b.spell(source)} read_only : {source.type} to {type}", array)
    copy = b.allocate(BaseMemRefType, array.sizes, type.element_type)
    b.emit(memref.CopyOp([view, copy]))
    del b.facts[view], b.facts[copy]
    result = RankedTensorType(copy.type.shape, type.element_type)
    b.make(f"bufferization.to_tensor {b.spell(copy)} restrict writable : {copy.type} to {result}", array)


def menu(kind: ArrayKind) -> list[WideStep]:
    shared: list[WideStep] = [*(collapse, expand, regroup) * 2, rank]
    if kind is TensorType:
        return [*shared, *(flatten_and_cut, pad) * 3, *(concat, insert) * 2, from_elements, through_a_buffer]
    return [*shared, *(cast_around_a_unit, metadata, reinterpret) * 2, reverse, on_the_stack, from_a_global]
