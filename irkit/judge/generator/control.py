"""Steps with regions: branches and loops. Each is written with a body that does nothing, which steps then fill."""

from collections.abc import Sequence
from contextlib import suppress

from irkit.dialects import tensor
from irkit.dialects.slices import Slice, static
from irkit.ir import DYNAMIC, Block, Operation, TensorType, Value, commas, i1
from irkit.judge.generator.builder import ArrayKind, DoesNotFit
from irkit.judge.generator.wide import WideBuilder, WideStep
from irkit.judge.geometry import Geometry

MAX_DEPTH = 2


def _carried(b: WideBuilder, kind: ArrayKind, least: int = 0) -> list[Value]:
    count = max(least, b.rng.choice((0, 1, 1, 1, 2, 2, 3)))
    values = [b.array(kind) if b.chance(0.75) else b.scalar(b.element) for _ in range(count)]
    return [b.like(values[0]) if number and b.chance(0.4) else value for number, value in enumerate(values)]


def _types(values: Sequence[Value]) -> str:
    return commas(value.type for value in values)


def _yield(b: WideBuilder, values: Sequence[Value]) -> str:
    return f"scf.yield {b.typed(*values)}" if values else "scf.yield"


def _starts(b: WideBuilder, values: Sequence[Value]) -> str:
    return commas(f"%a{number} = {b.spell(value)}" for number, value in enumerate(values))


def _blocks(op: Operation) -> list[Block]:
    return [block for region in op.regions for block in region.blocks]


def _fill(b: WideBuilder, like: Sequence[Value]) -> None:
    """Take some steps in the current block, and end it with values like these, as the terminator's last operands."""
    b.take_steps(b.rng.randint(0, 2))
    terminator = b.block.last
    assert terminator
    for number, value in enumerate(like, len(terminator.operands) - len(like)):
        with suppress(DoesNotFit):
            terminator.set_operand(number, b.like(value))


def _loop(b: WideBuilder, bounds: Sequence[Value], carried: Sequence[Value], facts: Sequence[object]) -> Operation:
    unsigned = "unsigned " if b.chance(0.05) else ""
    head = "%i = {} to {} step {}".format(*map(b.spell, bounds))
    head += f" iter_args({_starts(b, carried)}) -> ({_types(carried)})" if carried else ""
    return b.write(f"scf.for {unsigned}{head} {{\n{_yield(b, carried)}\n}}", *facts)


def branch(b: WideBuilder, kind: ArrayKind) -> None:
    values = _carried(b, kind)
    known = [value for value in b.facts if value.type == i1]
    if known and b.chance(0.6):
        condition = b.rng.choice(known)
    else:
        condition = b.argument(i1) if b.chance(0.85) else b.make(f"arith.constant {b.rng.choice(('true', 'false'))}")
    body = f"{{\n{_yield(b, values)}\n}}"
    op = b.write(f"scf.if {b.spell(condition)} -> ({_types(values)}) {body} else {body}", *map(b.facts.get, values))
    results = {result: b.facts.pop(result) for result in op.results}
    for block in _blocks(op):
        with b.inside(block):
            _fill(b, values)
    b.facts |= results


def loop(b: WideBuilder, kind: ArrayKind) -> None:
    carried = _carried(b, kind)
    start, step = b.rng.choice((0, 0, 1, 2)), b.rng.choice((1, 1, 2, 3))
    end = max(0, start + step * b.rng.choice((0, 1, 1, 2, 3)) - b.rng.randrange(step))
    facts = [b.facts[value] for value in carried]
    op = _loop(b, [b.index(start), b.index(end), b.index(step)], carried, facts)
    results = {result: b.facts.pop(result) for result in op.results}
    with b.inside(body := _blocks(op)[0], [None, *facts]):
        _fill(b, body.arguments[1:])
    b.facts |= results


def resizing_loop(b: WideBuilder, kind: ArrayKind) -> None:
    """What it yields is smaller than what it starts with, which the carried type must leave open."""
    start = b.array(kind, b.rng.choices((2, 3, 4), k=b.rng.randint(1, 2)) if b.chance(0.5) else None)
    if not (extents := b.extents(start)):
        raise DoesNotFit
    start = b.convert(start, start.type.with_shape([DYNAMIC] * len(extents)))
    sizes = [b.rng.randint(1, extent) for extent in extents]
    op = _loop(b, [b.index(0), b.index(b.rng.randint(1, 3)), b.index(1)], [start], [Geometry.dense(sizes)])
    fact, body = b.facts.pop(op.result), _blocks(op)[0]
    with b.inside(body, [None, b.facts[start]]):
        part = b.cut(sizes, sizes, [b.blur(size) for size in sizes])
        smaller = b.emit(tensor.ExtractSliceOp(body.arguments[1], part, start.type.with_shape(static(part.sizes))))
        assert body.last
        body.last.set_operand(0, b.convert(smaller, start.type))
    b.facts[op.result] = fact


def _tile(b: WideBuilder, whole: Value, array: Geometry, at: Value, width: int, dim: int) -> tuple[str, Value]:
    """The lists of one tile of `whole`, and something to write there."""
    sizes = [width if n == dim else extent for n, extent in enumerate(array.sizes)]
    offsets = tuple(at if n == dim else 0 for n in range(len(sizes)))
    slice = Slice(offsets, tuple(map(b.mix, sizes)), (1,) * len(sizes))
    lists = " ".join(f"[{b.spell(*numbers)}]" for numbers in slice)
    type = whole.type.with_shape(static(slice.sizes))
    part = b.make(f"tensor.extract_slice {b.spell(whole)}{lists} : {whole.type} to {type}", Geometry.dense(sizes))
    b.take_steps(b.rng.randint(0, 2))
    return lists, b.like(part)


def _tiling(b: WideBuilder, kind: ArrayKind) -> tuple[Value, int, int, int]:
    """An array, the dimension to cut, its size, and the width of a tile."""
    whole = b.array(kind)
    if not (extents := b.extents(whole)):
        raise DoesNotFit
    dim = b.rng.randrange(len(extents))
    return whole, dim, extents[dim], b.rng.choice([n for n in (1, 1, 2, 3) if extents[dim] % n == 0])


def tiled_loop(b: WideBuilder, kind: ArrayKind) -> None:
    whole, dim, extent, width = _tiling(b, kind)
    op = _loop(b, [b.index(0), b.index(extent), b.index(width)], [whole], [b.facts[whole]])
    fact, body = b.facts.pop(op.result), _blocks(op)[0]
    with b.inside(body, [None, fact]), suppress(DoesNotFit):
        at, carried = body.arguments
        lists, part = _tile(b, carried, fact, at, width, dim)
        text = f"tensor.insert_slice {b.spell(part)} into {b.spell(carried)}{lists} : {part.type} into {whole.type}"
        assert body.last
        body.last.set_operand(0, b.make(text, fact))
    b.facts[op.result] = fact


def forall(b: WideBuilder, kind: ArrayKind) -> None:
    """Each thread reads and writes its own tile of each output, and sees nothing else of them."""
    whole, dim, extent, width = _tiling(b, kind)
    outs = [whole, *([b.array(kind, b.extents(whole))] if b.chance(0.4) else [])]
    bounds = (b.spell(b.mix(number)) for number in (b.rng.choice((0, 0, width)), extent, width))
    head = "(%i) = ({}) to ({}) step ({})".format(*bounds) + f" shared_outs({_starts(b, outs)}) -> ({_types(outs)})"
    op = b.write(f"scf.forall {head} {{\nscf.forall.in_parallel {{\n}}\n}}", *map(b.facts.get, outs))
    results, body = {result: b.facts.pop(result) for result in op.results}, _blocks(op)[0]
    at, *shared = body.arguments
    habits, (b.kinds, b.may_call) = (b.kinds, b.may_call), ([TensorType], False)
    for number in b.rng.sample(range(len(outs)), len(outs)):
        with b.inside(body, [None] * len(body.arguments)), suppress(DoesNotFit):
            for out in shared:
                del b.facts[out]
            lists, part = _tile(b, shared[number], b.facts[outs[number]], at, width, dim)
            assert body.last
            text = f"{b.spell(part)} into {b.spell(shared[number])}{lists} : {part.type} into {shared[number].type}"
            b.write(f"tensor.parallel_insert_slice {text}", into=_blocks(body.last)[0])
    b.kinds, b.may_call = habits
    b.facts |= results


def while_loop(b: WideBuilder, kind: ArrayKind) -> None:
    """It counts, and passes its other values on in any order."""
    carried = _carried(b, kind, least=1)
    passed = [b.rng.randrange(len(carried)) for _ in range(b.rng.randint(1, 3))]
    results = [carried[number] for number in passed]
    zero, one, end = (b.spell(b.index(number)) for number in (0, 1, b.rng.randint(0, 3)))
    type = f"(index, {_types(carried)}) -> (index, {_types(results)})"
    text = f"""scf.while (%i = {zero}, {_starts(b, carried)}) : {type} {{
      %more = arith.cmpi slt, %i, {end} : index
      scf.condition(%more) %i, {commas(f"%a{number}" for number in passed)} : index, {_types(results)}
    }} do {{
    ^bb0(%j: index, {commas(f"%b{number}: {value.type}" for number, value in enumerate(results))}):
      %next = arith.addi %j, {one} : index
      scf.yield %next, {b.spell(*carried)} : index, {_types(carried)}
    }}"""
    op = b.write(text, None, *map(b.facts.get, results))
    facts = {result: b.facts.pop(result) for result in op.results}
    before, after = _blocks(op)
    if b.chance(0.3):
        with b.inside(before, [None, *map(b.facts.get, carried)]):
            _fill(b, results)
    with b.inside(after, list(facts.values())):
        _fill(b, carried)
    b.facts |= facts


def menu(b: WideBuilder, kind: ArrayKind) -> list[WideStep]:
    if b.depth >= MAX_DEPTH:
        return []
    steps: list[WideStep] = [branch, branch, loop, loop, loop, while_loop]
    return (
        [*steps, resizing_loop, resizing_loop, resizing_loop, tiled_loop, tiled_loop, forall, forall]
        if kind is TensorType
        else steps
    )
