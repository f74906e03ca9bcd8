"""Steps that compute: arithmetic, and the linalg ops."""

from collections.abc import Iterable, Sequence

from irkit.dialects.common import element_type
from irkit.ir import Dim, FloatType, IntegerType, RankedType, TensorType, Type, Value, commas, i1
from irkit.judge.generator.builder import ELEMENT_TYPES, SIZES, ArrayKind, DoesNotFit
from irkit.judge.generator.wide import WideBuilder, WideStep

FLOAT_OPS = ("addf", "addf", "subf", "mulf", "mulf", "maximumf", "minimumf")
INTEGER_OPS = ("addi", "addi", "subi", "muli", "muli", "andi", "ori", "xori", "maxsi", "minsi", "maxui", "minui")
# A letter is a loop, and `+` joins two loops into a sliding window. The last operand is the output.
NAMED = {
    "dot": "k,k,",
    "matvec": "m k,k,m",
    "vecmat": "k,k n,n",
    "batch_matmul": "b m k,b k n,b m n",
    "batch_matvec": "b m k,b k,b m",
    "conv_1d": "w+k,k,w",
    "conv_1d_nwc_wcf": "n w+k c,k c f,n w f",
    "depthwise_conv_1d_nwc_wc": "n w+k c,k c,n w c",
    "pooling_nwc_sum": "n w+k c,k,n w c",
    "pooling_nwc_max": "n w+k c,k,n w c",
}


def _binary(b: WideBuilder, element: Type) -> str:
    return f"arith.{b.rng.choice(FLOAT_OPS if isinstance(element, FloatType) else INTEGER_OPS)}"


def _conversion(b: WideBuilder, source: Type, target: Type) -> str | None:
    """The op that converts, if one op does."""
    assert isinstance(source, FloatType | IntegerType) and isinstance(target, FloatType | IntegerType)
    is_float, to_float = isinstance(source, FloatType), isinstance(target, FloatType)
    width, to_width = source.width, target.width
    if is_float != to_float:
        return None if is_float else b.rng.choice(("arith.sitofp", "arith.uitofp"))  # Few floats fit an integer.
    if width == to_width:
        return None
    if is_float:
        return "arith.extf" if width < to_width else "arith.truncf"
    return b.rng.choice(("arith.extsi", "arith.extui")) if width < to_width else "arith.trunci"


def _operand(b: WideBuilder, kind: ArrayKind) -> Value:
    if kind is TensorType and b.chance(0.6):
        return b.array(kind)
    return b.scalar(b.rng.choice((b.element, *ELEMENT_TYPES)))


def _with_element(value: Value, element: Type) -> Type:
    return value.type.with_element_type(element) if isinstance(value.type, TensorType) else element


def arithmetic(b: WideBuilder, kind: ArrayKind) -> None:
    x = _operand(b, kind)
    y = b.like(x) if isinstance(x.type, TensorType) else b.scalar(x.type)
    operands, fact, is_float = f"{b.spell(x, y)} : {x.type}", b.facts[x], isinstance(element_type(x), FloatType)
    if b.chance(0.7):
        b.make(f"{_binary(b, element_type(x))} {operands}", fact)
    elif b.chance(0.3):
        name = b.rng.choice(("arith.negf", "math.absf", "math.floor")) if is_float else "math.ctpop"
        b.make(f"{name} {b.typed(x)}", fact)
    else:
        predicate = b.rng.choice(("oeq", "olt", "uge", "une") if is_float else ("eq", "ne", "slt", "uge"))
        chooser = b.make(f"arith.cmp{'f' if is_float else 'i'} {predicate}, {operands}", fact)
        del b.facts[chooser]  # No other step expects elements of one bit.
        b.make(f"arith.select {b.spell(chooser, *b.rng.sample((x, y), 2))} : {chooser.type}, {x.type}", fact)


def convert(b: WideBuilder, kind: ArrayKind) -> None:
    value = _operand(b, kind)
    for target in b.rng.choices(ELEMENT_TYPES, k=2):
        if op := _conversion(b, element_type(value), target):
            value = b.make(f"{op} {b.typed(value)} to {_with_element(value, target)}", b.facts[value])


def select(b: WideBuilder, kind: ArrayKind) -> None:
    x = b.array(kind)
    b.make(f"arith.select {b.spell(b.argument(i1), x, b.like(x))} : {x.type}", b.facts[x])


def _linalg(
    b: WideBuilder, head: str, ins: Sequence[Value], outs: Sequence[Value], tail: str = "", has_arrow: bool = False
) -> None:
    results = [out for out in outs if isinstance(out.type, TensorType)]
    arrow = f"-> ({commas(out.type for out in results)})" if results and has_arrow else ""
    text = f"linalg.{head} ins({b.typed(*ins)}) outs({b.typed(*outs)}) {tail} {arrow}"
    b.write(text, *(b.facts[out] for out in results))


def _output(b: WideBuilder, kind: ArrayKind, sizes: Sequence[int], element: Type) -> Value:
    fresh = b.new_array(kind, sizes, element) if b.chance(0.4) else None
    return fresh if fresh and isinstance(fresh.type, RankedType) else b.array(kind, sizes, element)


def _shaped(b: WideBuilder, value: Value, shape: Iterable[Dim]) -> Value:
    """Some ops want a `?` on both sides or on neither."""
    return b.convert(value, value.type.with_shape(shape))


def _body(b: WideBuilder, ins: Sequence[Value], outs: Sequence[Value], loops: int) -> str:
    """A few ops on the arguments, on a loop's index, or on a value from outside."""
    element = outs[0].type.element_type
    types = {f"%x{number}": value.type.element_type for number, value in enumerate([*ins, *outs])}
    lines = [f"^bb0({commas(f'{name}: {type}' for name, type in types.items())}):"]
    names = []
    for name, type in list(types.items())[: None if b.chance(0.5) else len(ins)]:
        if type == element:
            names.append(name)
        elif op := _conversion(b, type, element):
            lines.append(f"{name}c = {op} {name} : {type} to {element}")
            names.append(f"{name}c")
    if loops and b.chance(0.25):
        convert = "sitofp" if isinstance(element, FloatType) else "trunci"
        lines += [f"%i = linalg.index {b.rng.randrange(loops)} : index", "%n = arith.index_cast %i : index to i64"]
        lines.append(f"%place = arith.{convert} %n : i64 to {element}")
        names.append("%place")
    if not names or b.chance(0.15):
        names.append(b.spell(b.scalar(element)))
    for number in range(b.rng.choice((0, 1, 1, 2))):
        operands = commas(b.rng.sample([names[-1], b.rng.choice(names)], 2))
        lines.append(f"%y{number} = {_binary(b, element)} {operands} : {element}")
        names.append(f"%y{number}")
    yielded = b.rng.sample([names[-1], *b.rng.choices(names, k=len(outs) - 1)], len(outs))
    return "\n".join(["{", *lines, f"linalg.yield {commas(yielded)} : {commas([element] * len(outs))}", "}"])


def generic(b: WideBuilder, kind: ArrayKind) -> None:
    """The loops are those of one input. Each other operand sees some of them, in any order."""
    first = b.array(kind)
    order = list(range(first.type.rank))
    is_plain = b.chance(0.4)

    def some_loops(rate: float) -> list[int]:
        return order if is_plain else [loop for loop in b.rng.sample(order, len(order)) if b.chance(rate)]

    first_loops, out_loops = some_loops(1), some_loops(0.8)
    extents = dict(zip(first_loops, b.facts[first].sizes, strict=True))
    element = first.type.element_type if b.chance(0.8) else b.rng.choice(ELEMENT_TYPES)
    ins, maps = [first], [[f"d{loop}" for loop in first_loops]]
    for loops in (some_loops(0.7) for _ in range(b.rng.choice((0, 1, 1, 2)))):
        results = [(f"d{loop}", extents[loop]) for loop in loops]
        if b.chance(0.15):
            results.insert(b.rng.randint(0, len(results)), b.rng.choice([("0", 1), ("1", 2)]))
        if loops and b.chance(0.1) and (size := extents[loops[0]]):
            results[0] = b.rng.choice([(f"d{loops[0]} * 2", 2 * size - 1), (f"{size - 1} - d{loops[0]}", size)])
        ins.append(b.array(kind, [size for _, size in results], first.type.element_type))
        maps.append([expression for expression, _ in results])
    outs = []
    for loops in [out_loops, b.rng.sample(out_loops, len(out_loops))][: b.rng.choice((1, 1, 1, 2))]:
        outs.append(_output(b, kind, [extents[loop] for loop in loops], element))
        maps.append([f"d{loop}" for loop in loops])
    spelled = commas(f"affine_map<({commas(f'd{loop}' for loop in order)}) -> ({commas(results)})>" for results in maps)
    iterators = commas('"parallel"' if loop in out_loops else '"reduction"' for loop in order)
    head = f"generic {{indexing_maps = [{spelled}], iterator_types = [{iterators}]}}"
    _linalg(b, head, ins, outs, _body(b, ins, outs, len(order)), has_arrow=True)


def elementwise(b: WideBuilder, kind: ArrayKind) -> None:
    x = b.array(kind)
    sizes, element = b.facts[x].sizes, x.type.element_type
    y, out = (
        _shaped(b, value, x.type.shape) for value in (b.array(kind, sizes, element), _output(b, kind, sizes, element))
    )
    _linalg(b, f"map {{ {_binary(b, element)} }}", [x, y], [out])


def reduce(b: WideBuilder, kind: ArrayKind) -> None:
    x = b.array(kind)
    dims = [dim for dim in range(x.type.rank) if b.chance(0.5)]
    kept = [dim for dim in range(x.type.rank) if dim not in dims]
    out = _shaped(b, b.array(kind, b.facts[x].select(kept).sizes, x.type.element_type), (x.type.shape[d] for d in kept))
    _linalg(b, f"reduce {{ {_binary(b, x.type.element_type)} }}", [x], [out], f"dimensions = {dims}")


def transpose(b: WideBuilder, kind: ArrayKind) -> None:
    x = b.array(kind)
    if not (order := b.rng.sample(range(x.type.rank), x.type.rank)):
        raise DoesNotFit
    out = _output(b, kind, b.facts[x].select(order).sizes, x.type.element_type)
    _linalg(b, "transpose", [x], [_shaped(b, out, (x.type.shape[dim] for dim in order))], f"permutation = {order}")


def broadcast(b: WideBuilder, kind: ArrayKind) -> None:
    x = b.array(kind)
    if (rank := x.type.rank + b.rng.choice((0, 1, 1, 2))) > 4:
        raise DoesNotFit
    added, sizes, shape = sorted(b.rng.sample(range(rank), rank - x.type.rank)), [*b.facts[x].sizes], [*x.type.shape]
    for dim in added:
        sizes.insert(dim, b.rng.choice(SIZES))
        shape.insert(dim, b.blur(sizes[dim]))
    out = _shaped(b, _output(b, kind, sizes, x.type.element_type), shape)
    _linalg(b, "broadcast", [x], [out], f"dimensions = {added}")


def named(b: WideBuilder, kind: ArrayKind) -> None:
    name, formula = b.rng.choice(list(NAMED.items()))
    extents = {loop: b.rng.choice(SIZES[:4]) for loop in "bmnkwcf"}
    stride, dilation = b.rng.choices((1, 1, 2), k=2) if "nwc" in name else (1, 1)
    extents["w+k"] = (extents["w"] - 1) * stride + (extents["k"] - 1) * dilation + 1
    *ins, out = (b.array(kind, [extents[dim] for dim in dims.split()], b.element) for dims in formula.split(","))
    window = f" {{strides = dense<{stride}> : tensor<1xi64>, dilations = dense<{dilation}> : tensor<1xi64>}}"
    _linalg(b, name + (window if "nwc" in name else ""), ins, [out], has_arrow=True)


def menu(kind: ArrayKind) -> list[WideStep]:
    common: list[WideStep] = [generic, generic, transpose, broadcast]
    return [*common, *common, elementwise, reduce, named, arithmetic, arithmetic, convert, select]
