"""Programs of any length."""

EXACT, LOOSE = "tensor<4x4xf32>", "tensor<?x4xf32>"


def layers(count):
    """Five ops a layer, nearly all of which `canonicalize` changes."""
    lines = ["%zero = arith.constant 0.0 : f32", "%four = arith.constant 4 : index"]
    for n in range(count):
        lines += [
            f"%blank{n} = tensor.empty(%four) : {LOOSE}",
            f"%zeros{n} = linalg.fill ins(%zero : f32) outs(%blank{n} : {LOOSE}) -> {LOOSE}",
            f"%any{n} = tensor.cast %x{n} : {EXACT} to {LOOSE}",
            f"%y{n} = linalg.matmul ins(%any{n}, %w : {LOOSE}, {EXACT}) outs(%zeros{n} : {LOOSE}) -> {LOOSE}",
            f"%x{n + 1} = tensor.cast %y{n} : {LOOSE} to {EXACT}",
        ]
    return _function(f"%x0: {EXACT}, %w: {EXACT}", lines, f"%x{count}", EXACT)


def stores_then_transpose(count):
    """Many harmless folds, on both sides of the one that `transpose-cast` breaks."""
    exact, loose, flipped = "memref<2x3xf32>", "memref<?x?xf32>", "memref<?x?xf32, strided<[1, ?]>>"
    lines = ["%zero = arith.constant 0 : index"]
    for n in range(count):
        lines.append(f"%any{n} = memref.cast %image : {exact} to {loose}")
        lines.append(f"memref.store %x, %any{n}[%zero, %zero] : {loose}")
        if n == count // 2:
            lines.append(f"%flipped = memref.transpose %any{n} (i, j) -> (j, i) : {loose} to {flipped}")
    return _function(f"%image: {exact}, %x: f32", lines, "%flipped", flipped)


def _function(arguments, lines, result, type):
    body = "".join(f"  {line}\n" for line in [*lines, f"return {result} : {type}"])
    return f"func.func @long({arguments}) -> {type} {{\n{body}}}"
