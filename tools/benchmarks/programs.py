"""Programs of about a given number of ops, in the shapes that make a careless algorithm quadratic."""

from collections.abc import Iterable

from benchmarks import sample

STATIC, OPEN = "tensor<8x8xf32>", "tensor<?x8xf32>"


def function(name: str, arguments: str, lines: Iterable[str], result: str, type: str) -> str:
    body = "".join(f"  {line}\n" for line in lines)
    return f"func.func @{name}({arguments}) -> {type} {{\n{body}  func.return {result} : {type}\n}}\n"


def cast_chain(ops: int) -> str:
    types = [STATIC, OPEN]
    lines = (f"%v{n + 1} = tensor.cast %v{n} : {types[n % 2]} to {types[1 - n % 2]}" for n in range(ops))
    return function("f", f"%v0: {STATIC}", lines, f"%v{ops}", types[ops % 2])


def linalg_chain(ops: int) -> str:
    """One static size at the top has to travel all the way down."""
    lines = [f"%v0 = tensor.cast %x : {STATIC} to {OPEN}"]
    for n in range(ops // 2):
        lines.append(f"%e{n} = tensor.empty(%size) : {OPEN}")
        lines.append(f"%v{n + 1} = linalg.copy ins(%v{n} : {OPEN}) outs(%e{n} : {OPEN}) -> {OPEN}")
    return function("f", f"%x: {STATIC}, %size: index", lines, f"%v{ops // 2}", OPEN)


def tile(n: int, source: str, dest: str, result: str) -> list[str]:
    """Four ops that read an element of `source`, and fill a row of `dest` with it."""
    row = "tensor<8xf32>"
    return [
        f"%x{n} = tensor.extract {source}[%i, %i] : {OPEN}",
        f"%e{n} = tensor.empty() : {row}",
        f"%f{n} = linalg.fill ins(%x{n} : f32) outs(%e{n} : {row}) -> {row}",
        f"{result} = tensor.insert_slice %f{n} into {dest}[{n % 8}, 0] [1, 8] [1, 1] : {row} into {OPEN}",
    ]


def many_uses(ops: int) -> str:
    """Every read is of one value, which is also the first destination."""
    lines = [f"%v0 = tensor.cast %a : {STATIC} to {OPEN}"]
    for n in range(ops // 4):
        lines += tile(n, "%v0", f"%v{n}", f"%v{n + 1}")
    return function("f", f"%a: {STATIC}, %i: index", lines, f"%v{ops // 4}", OPEN)


def many_writes(ops: int) -> str:
    """Every op writes to one value, so all but the last need a copy."""
    lines = []
    for n in range(ops // 2):
        lines.append(f"%v{n} = linalg.matmul ins(%a, %a : {STATIC}, {STATIC}) outs(%b : {STATIC}) -> {STATIC}")
        lines.append(f"func.call @use(%v{n}) : ({STATIC}) -> ()")
    return f"func.func private @use({STATIC})\n" + function("f", f"%a: {STATIC}, %b: {STATIC}", lines, "%b", STATIC)


def many_functions(ops: int) -> str:
    """Each function calls the next."""
    count, functions = ops // 8, []
    for n in range(count):
        call = f"%r = func.call @f{n + 1}(%a, %i) : ({STATIC}, index) -> {OPEN}"
        lines = [f"%v = tensor.cast %a : {STATIC} to {OPEN}", *tile(n, "%v", "%v", "%w"), call]
        functions.append(function(f"f{n}", f"%a: {STATIC}, %i: index", lines, "%w", OPEN))
    return "".join(functions) + f"func.func private @f{count}({STATIC}, index) -> {OPEN}\n"


def views(ops: int) -> str:
    """Memref ops, with a new type every few lines."""
    lines, whole = [], "memref<4096x64xf32>"
    for n in range(ops // 3):
        view = f"memref<{n % 9 + 2}x64xf32, strided<[64, 1], offset: {n % 4000 * 64}>>"
        lines.append(f"%c{n} = arith.constant {n % 2} : index")
        lines.append(f"%s{n} = memref.subview %m[{n % 4000}, 0] [{n % 9 + 2}, 64] [1, 1] : {whole} to {view}")
        lines.append(f"memref.store %x, %s{n}[%c{n}, %c{n}] : {view}")
    return function("f", f"%m: {whole}, %x: f32", lines, "%x", "f32")


def generics(ops: int) -> str:
    """A chain of bodies that are written out, down which one static size has to travel."""
    same = "affine_map<(i, j) -> (i, j)>"
    traits = f'indexing_maps = [{same}, {same}], iterator_types = ["parallel", "parallel"]'
    lines = [f"%v0 = tensor.cast %x : {STATIC} to {OPEN}"]
    for n in range(ops // 6):
        lines += [
            f"%e{n} = tensor.empty(%size) : {OPEN}",
            f"%v{n + 1} = linalg.generic {{{traits}}} ins(%v{n} : {OPEN}) outs(%e{n} : {OPEN}) {{",
            "^bb0(%in: f32, %out: f32):",
            f"  %k = arith.constant {n % 7}.5 : f32",
            "  %scaled = arith.mulf %in, %k fastmath<nnan> : f32",
            "  %y = math.exp %scaled : f32",
            "  linalg.yield %y : f32",
            f"}} -> {OPEN}",
        ]
    return function("f", f"%x: {STATIC}, %size: index", lines, f"%v{ops // 6}", OPEN)


def loops(ops: int) -> str:
    """A chain of loops that each carry the tensor, with reshapes between them."""
    lines, flat = [f"%v0 = tensor.cast %a : {STATIC} to {OPEN}"], "tensor<?xf32>"
    for n in range(ops // 9):
        lines += [
            f"%r{n} = scf.for %k = %i to %size step %size iter_args(%carried = %v{n}) -> ({OPEN}) {{",
            "  %next = affine.apply affine_map<(d) -> (d + 1)>(%k)",
            f"  %x = tensor.extract %carried[%next, %i] : {OPEN}",
            "  %y = arith.addf %x, %x : f32",
            f"  %changed = tensor.insert %y into %carried[%k, %i] : {OPEN}",
            f"  scf.yield %changed : {OPEN}",
            "}",
            f"%c{n} = tensor.collapse_shape %r{n} [[0, 1]] : {OPEN} into {flat}",
            f"%v{n + 1} = tensor.expand_shape %c{n} [[0, 1]] output_shape [%size, 8] : {flat} into {OPEN}",
        ]
    return function("f", f"%a: {STATIC}, %i: index, %size: index", lines, f"%v{ops // 9}", OPEN)


PROGRAMS = [cast_chain, linalg_chain, many_uses, many_writes, many_functions, views, generics, loops]
MEASURED = sample(PROGRAMS, [many_functions, generics, loops])
NOT_BUFFERIZED = [loops]
