"""The programs of `loop-cast`: the one that its lesson explores, and the loops that its judge tries."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import product

from irkit.bugs.writing import function, function_of_several
from irkit.ir import DYNAMIC, RankedTensorType, TensorType, Type, UnrankedTensorType, commas, i32, index
from irkit.judge.exercise import Case

ROW = "tensor<?xi32>"


class Body(StrEnum):
    """What each trip does to the carried value."""

    CUT = "cut"
    DOUBLE = "double"
    CUT_AND_WRITE = "cut, then write"
    WRITE = "write"
    COPY = "copy"


def _loop(
    result: str,
    trips: str,
    carried: dict[str, str],
    body: Sequence[str],
    *,
    i: str,
    type: object = ROW,
    yields: object = None,
) -> list[str]:
    """A loop whose carried values all have one type. The last line of `body` names what it yields."""
    firsts, types = commas(f"{name} = {first}" for name, first in carried.items()), commas([type] * len(carried))
    head = f"{result} = scf.for {i} = %c0 to {trips} step %c1 iter_args({firsts}) -> ({types}) {{"
    return [head, *(f"  {line}" for line in (*body[:-1], f"scf.yield {body[-1]} : {yields or types}")), "}"]


def _body(body: Body, type: RankedTensorType, changed: Type) -> list[str]:
    sizes = [f"%size{dim}" if size is DYNAMIC else size for dim, size in enumerate(type.shape)]
    open_dims = [dim for dim, size in enumerate(type.shape) if size is DYNAMIC]
    measure = {dim: f"%size{dim} = tensor.dim %left, %c{dim} : {type}" for dim in open_dims}
    part = f"[{commas([0] * type.rank)}] [{commas(['%keep', *sizes[1:]])}] [{commas([1] * type.rank)}]"
    cut = [line for dim, line in measure.items() if dim > 0]
    cut += ["%keep = arith.subi %rounds, %i : index", f"%best = tensor.extract_slice %left{part} : {type} to {changed}"]
    place = commas(["%i", *["%c0"] * (type.rank - 1)])
    match body:
        case Body.CUT:
            return [*cut, "%best"]
        case Body.DOUBLE:
            return [f"%twice = tensor.concat dim(0) %left, %left : ({type}, {type}) -> {changed}", "%twice"]
        case Body.WRITE:
            return [f"%marked = tensor.insert %mark into %left[{place}] : {type}", "%marked"]
        case Body.CUT_AND_WRITE:
            fill = f"%marked = linalg.fill ins(%mark : {type.element_type}) outs(%best : {changed}) -> {changed}"
            return [*cut, fill, "%marked"]
        case Body.COPY:
            empty = f"%new = tensor.empty({commas(sizes[dim] for dim in open_dims)}) : {type}"
            copy = f"%copy = linalg.copy ins(%left : {type}) outs(%new : {type}) -> {type}"
            return [*measure.values(), empty, copy, "%copy"]


def program(players: TensorType, carried: TensorType, body: Body = Body.CUT) -> str:
    if not isinstance(carried, RankedTensorType) or carried.rank == 0:
        raise ValueError("The body works on the first dimension of the carried value, so `carried` needs one.")
    # A cut or a doubled tensor gets a `?` whatever `carried` says, so that the verifier can object.
    yields = carried if body in (Body.WRITE, Body.COPY) else carried.with_shape((DYNAMIC, *carried.shape[1:]))
    lines = _body(Body(body), carried, yields)
    arguments: dict[str, Type] = {"%players": players, "%rounds": index}
    if body in (Body.WRITE, Body.CUT_AND_WRITE):
        arguments["%mark"] = carried.element_type
    numbers = [n for n in range(max(carried.rank, 2)) if n < 2 or any(f"%c{n} " in line for line in lines)]
    ops = [f"%c{n} = arith.constant {n} : index" for n in numbers]
    ops.append(f"%any = tensor.cast %players : {players} to {carried}")
    ops += _loop("%last", "%rounds", {"%left": "%any"}, lines, i="%i", type=carried, yields=yields)
    return function("knockout", arguments, ops, "%last", carried)


# Each step makes `{new}` from `{old}`. A fix must see through these, which write into a destination.
WRITES = {
    "insert": ["{new} = tensor.insert %mark into {old}[%c0] : {T}"],
    "fill": ["{new} = linalg.fill ins(%mark : i32) outs({old} : {T}) -> {T}"],
    "tile": [
        "{new}_tile = tensor.extract_slice {old}[0] [1] [1] : {T} to tensor<1xi32>",
        "{new} = tensor.insert_slice {new}_tile into {old}[%i] [1] [1] : tensor<1xi32> into {T}",
    ],
}
MATRIX = "tensor<?x?xi32>"
NAMED_WRITES = [
    f"linalg.matmul ins(%a, %b : {MATRIX}, {MATRIX}) outs(%left : {MATRIX}) -> {MATRIX}",
    f"linalg.add ins(%a, %b : {MATRIX}, {MATRIX}) outs(%left : {MATRIX}) -> {MATRIX}",
    f"linalg.copy ins(%a : {MATRIX}) outs(%left : {MATRIX}) -> {MATRIX}",
    f"linalg.transpose ins(%a : {MATRIX}) outs(%left : {MATRIX}) permutation = [1, 0]",
]
CHANGES = {
    "cut": ["{new} = tensor.extract_slice {old}[0] [%few] [1] : {T} to {T}"],
    "double": ["{new} = tensor.concat dim(0) {old}, {old} : ({T}, {T}) -> {T}"],
    "pad": [
        "{new} = tensor.pad {old} low[0] high[%few] {{",
        "^bb0(%at: index):",
        "  tensor.yield %mark : i32",
        "}} : {T} to {T}",
    ],
    "move": ["{new} = tensor.insert_slice {old} into %long[0] [%four] [1] : {T} into {T}"],
}
HEADER = [
    *(f"%c{n} = arith.constant {n} : index" for n in range(3)),
    "%few = arith.addi %c1, %c1 : index",  # No rule folds these sums, so each size is certain, and in no type.
    "%four = arith.addi %few, %few : index",
    "%one = arith.subi %few, %c1 : index",
    "%six = arith.addi %four, %few : index",
    f"%space = tensor.empty(%six) : {ROW}",
    f"%long = linalg.fill ins(%mark : i32) outs(%space : {ROW}) -> {ROW}",
]


def with_definitions(ops: Sequence[str], definitions: Sequence[str]) -> list[str]:
    """The ops, under those of the `definitions` that they need."""
    lines = list(ops)
    for definition in reversed(definitions):
        if definition.split()[0] in re.findall(r"%\w+", " ".join(lines)):
            lines.insert(0, definition)
    return lines


def steps(names: Sequence[str], start: str = "%left", prefix: str = "%v") -> list[str]:
    """These steps, one after the other, and then the name of the last value."""
    lines, old = [], start
    for number, name in enumerate(names):
        new = f"{prefix}{number}"
        lines += [line.format(old=old, new=new, T=ROW) for line in (WRITES | CHANGES)[name]]
        old = new
    return [*lines, old]


def inner_loop(body: Sequence[str], start: str) -> list[str]:
    return [*_loop("%inner", "%c1", {"%x": start}, body, i="%j"), "%inner"]


def around(body: Sequence[str], carried: Sequence[str] = ("%left",), trips: int = 1) -> str:
    """A function whose loop carries casts of 4 elements each."""
    arguments: dict[str, Type] = {f"{name}_first": RankedTensorType((4,), i32) for name in carried}
    ops = [f"{name}_any = tensor.cast {name}_first : tensor<4xi32> to {ROW}" for name in carried]
    results = ["%last"] if len(carried) == 1 else [f"%last#{n}" for n in range(len(carried))]
    defined = "%last" if len(carried) == 1 else f"%last:{len(carried)}"
    ops += _loop(defined, f"%c{trips}", {name: f"{name}_any" for name in carried}, body, i="%i")
    ops = with_definitions(ops, HEADER)
    if any("%mark" in op for op in ops):
        arguments["%mark"] = i32
    return function_of_several("rounds", arguments, ops, [(result, ROW) for result in results])


def _then(first: Sequence[str], second: Sequence[str]) -> list[str]:
    return [*first[:-1], *second]


def _branch(then: Sequence[str], otherwise: Sequence[str], taken: str) -> list[str]:
    def arm(lines: Sequence[str]) -> list[str]:
        return [f"  {line}" for line in (*lines[:-1], f"scf.yield {lines[-1]} : {ROW}")]

    test = f"%test = arith.cmpi {'eq' if taken == 'then' else 'ne'}, %i, %c0 : index"
    return [test, f"%either = scf.if %test -> ({ROW}) {{", *arm(then), "} else {", *arm(otherwise), "}", "%either"]


def _while(body: Sequence[str]) -> list[str]:
    """It runs `body` once, from `%x`, and then stops."""
    head = f"%inner = scf.while (%x = %left) : ({ROW}) -> {ROW} {{"
    test = ["%again = arith.cmpi ne, %i, %i : index", f"scf.condition(%again) {body[-1]} : {ROW}"]
    rest = ["} do {", f"^bb0(%y: {ROW}):", f"  scf.yield %y : {ROW}", "}"]
    return [head, *(f"  {line}" for line in (*body[:-1], *test)), *rest, "%inner"]


def _of_two_values() -> Iterator[str]:
    """What is true of one carried value says nothing of its neighbour, nor one result of an op of the next."""
    both = ("%left", "%right")
    for a, b in product(("fill", "cut"), repeat=2):
        left, right = steps([a]), steps([b], "%right", "%w")
        yield around([*left[:-1], *right[:-1], "%v0, %w0"], both)
    cut = steps(["cut"], "%right", "%w")[:-1]
    fills = [*steps(["fill"], "%middle", "%m")[:-1], *steps(["fill"])[:-1]]
    yield around([*cut, *fills, "%w0, %m0, %v0"], ("%right", "%middle", "%left"))
    yield around([*cut, *steps(["fill"])[:-1], "%w0, %v0"], both, trips=2)
    maps = "[affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d1)>]"
    for outs, result in product(("%left, %long", "%long, %left"), ("%pair#0", "%pair#1")):
        head = f'%pair:2 = linalg.generic {{indexing_maps = {maps}, iterator_types = ["reduction", "reduction"]}}'
        block = ["^bb0(%a: i32, %b: i32):", "  linalg.yield %mark, %b : i32, i32"]
        yield around([head, f"    outs({outs} : {ROW}, {ROW}) {{", *block, f"}} -> ({ROW}, {ROW})", result])
    shorter = [f"{name}_cut = tensor.extract_slice {name}[0] [%few] [1] : {ROW} to {ROW}" for name in ("%x", "%y")]
    for body in (["%y, %x"], [shorter[0], "%x_cut, %y"], [shorter[1], "%x, %y_cut"]):
        for firsts, result in product((("%left", "%long"), ("%long", "%left")), ("%inner#0", "%inner#1")):
            carried = dict(zip(("%x", "%y"), firsts, strict=True))
            yield around([*_loop("%inner:2", "%c1", carried, body, i="%j"), result])


def _on_a_matrix() -> Iterator[str]:
    reshaped = [
        f"%flat = tensor.collapse_shape %left [[0, 1]] : {MATRIX} into {ROW}",
        f"%new = tensor.expand_shape %flat [[0, 1]] output_shape [%four, %one] : {ROW} into {MATRIX}",
    ]
    for body in (*([f"%new = {write}"] for write in NAMED_WRITES), reshaped):
        ops = [f"%any = tensor.cast %first : tensor<2x2xi32> to {MATRIX}"]
        ops += _loop("%last", "%c2", {"%left": "%any"}, [*body, "%new"], i="%i", type=MATRIX)
        arguments = {"%first": "tensor<2x2xi32>", "%a": MATRIX, "%b": MATRIX}
        yield function("rounds", arguments, with_definitions(ops, HEADER), "%last", MATRIX)


def _as_explored(firsts: Sequence[TensorType], rank: int) -> Iterator[Case]:
    carried = RankedTensorType((DYNAMIC,) * rank, i32)
    for players, body in product(firsts, Body):
        yield Case(program(players, carried, body), {"players": players, "carried": carried, "body": body})


def programs() -> Iterator[Case | str]:
    yield from _as_explored([RankedTensorType((4,), i32)], rank=1)
    yield around(["%long"])
    for name in WRITES | CHANGES:
        yield around(steps([name]))
    matrices = [RankedTensorType(sizes, i32) for sizes in ((4, 3), (4, DYNAMIC), (DYNAMIC, 3))]
    yield from _as_explored([*matrices, UnrankedTensorType(i32)], rank=2)
    for write, other in product(WRITES, WRITES | CHANGES):
        yield around(steps([other, write]))
    for name in ("cut", "insert"):
        yield around(steps([name, *["insert", "tile", "fill"] * 4]))
    yield from _on_a_matrix()
    yield from _of_two_values()
    for outer, inner in product(("fill", "cut"), repeat=2):
        yield around(_then(steps([outer]), inner_loop(steps([inner], "%x", "%w"), "%v0")))
    yield around(_branch(steps(["cut"]), ["%left"], taken="then"))
    yield around(_branch(["%left"], steps(["cut"]), taken="else"))
    test = "%test = arith.cmpi ne, %i, %c0 : index"
    for choice in ("%test, %left, %long", "%test, %long, %left"):
        yield around([test, f"%either = arith.select {choice} : {ROW}", "%either"], trips=2)
    yield around(_while(steps(["cut"], "%x")))
    through = [f"%u = tensor.cast %v0 : {ROW} to tensor<2xi32>", f"%back = tensor.cast %u : tensor<2xi32> to {ROW}"]
    yield around(_then(steps(["cut"]), [*through, "%back"]))
    callee = function("shorten", {"%x": ROW, "%few": index}, steps(["cut"], "%x")[:-1], "%v0", ROW)
    yield callee + around([f"%short = func.call @shorten(%left, %few) : ({ROW}, index) -> {ROW}", "%short"])
