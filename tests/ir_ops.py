"""A use of every op: those in `data/ops.mlir`, and one made from each row of the tables."""

from importlib import import_module

from ir_cases import function, pieces

from irkit.dialects import scalar
from irkit.dialects.arith import ConversionOp
from irkit.dialects.linalg.bodies import ARITHMETIC
from irkit.dialects.linalg.named import TableOp, maps_of
from irkit.ir import commas
from irkit.ir.core import DIALECTS, OPS

for dialect in DIALECTS.values():
    import_module(f"irkit.dialects.{dialect}")

ONLY_ON_MAIN = {"arith.convertf"}
TYPES = {scalar.FLOAT: "f32", scalar.BOOL: "i1"}
CONVERTED = {"arith.extf": "f64", "arith.truncf": "f16", "arith.trunci": "i8", "arith.bitcast": "f32"}


def scalar_use(op):
    types = [TYPES.get(kind, "i32") for kind in op.takes]
    written = commas(dict.fromkeys(types + [TYPES.get(kind, "i32") for kind in op.gives[1:]]))
    if issubclass(op, ConversionOp):
        target = "index" if "index" in op.name else CONVERTED.get(op.name) or TYPES.get(op.gives[0], "i64")
        written = f"{types[0]} to {target}"
    operands = commas([*op.predicates[-1:], *(f"%{type}" for type in types)])
    return function("%f32: f32, %i32: i32, %i1: i1", f"%r:{len(op.gives)} = {op.name} {operands} : {written}")


def named_use(op, element="f32", out="f32"):
    """Each loop has another length and each window another stride, so that no two can be mixed up unseen."""
    windows, attributes = op.formula.count("+"), ""
    strides = dilations = (1,) * windows
    if "strides" in op.inherent:
        strides, dilations = (2, 3, 4)[:windows], (7, 6, 5)[:windows]
        given = {"strides": strides, "dilations": dilations}.items()
        attributes = f"{{{commas(f'{name} = dense<{list(n)}> : tensor<{windows}xi64>' for name, n in given)}}}"
    if op.formula:
        maps = maps_of(op.formula, strides, dilations)
        shapes = ["".join(f"{last + 1}x" for last in map.evaluate(range(1, map.dims + 1))) for map in maps]
    else:
        shapes, element = ["2x3x"] * (ARITHMETIC[op.recipe.function][0] + 1), out
    types = [f"tensor<{shape}{element}>" for shape in shapes[:-1]] + [f"tensor<{shapes[-1]}{out}>"]
    if op.recipe.function == "select":
        types[0] = "tensor<2x3xi1>"
    names = [f"%a{number}" for number in range(len(types))]
    operands = f"ins({commas(names[:-1])} : {commas(types[:-1])}) outs({names[-1]} : {types[-1]})"
    arguments = commas(f"{name}: {type}" for name, type in zip(names, types, strict=True))
    line = f"%r = {op.name} {attributes} {operands} -> {types[-1]}"
    return f"func.func @f({arguments}) -> {types[-1]} {{\n{line}\nreturn %r : {types[-1]}\n}}\n"


def named_uses(op):
    functions = filter(None, (op.recipe.function, op.recipe.accumulate))
    _, for_floats, for_integers, for_bits = zip(*map(ARITHMETIC.get, functions), strict=True)
    choices = [(for_floats, "f16", "f32"), (for_integers, "i8", "i32"), (for_bits, "i1", "i1")]
    return [named_use(op, element, out) for ops, element, out in choices if all(ops)]


ROWS = [
    op for op in OPS.values() if issubclass(op, TableOp) and op.name not in ("linalg.contract", "linalg.elementwise")
]
NAMED = [text for op in ROWS for text in named_uses(op)]
SCALARS = [op for op in OPS.values() if issubclass(op, scalar.ScalarOp) and op.name not in ONLY_ON_MAIN]
PROGRAMS = pieces("ops") + NAMED + [scalar_use(op) for op in SCALARS if op.name != "arith.select"]
