"""The scalar arithmetic inside a named linalg op. Its own syntax hides this region; generic form spells it out."""

from collections.abc import Sequence
from typing import NamedTuple

from irkit import ir
from irkit.dialects.arith import ConstantOp
from irkit.dialects.linalg.structured import YieldOp
from irkit.ir.core import find_op

ARITHMETIC = {  # How many operands each function has, and its op for floats, for integers and for i1.
    "add": (2, "arith.addf", "arith.addi", "arith.ori"),
    "sub": (2, "arith.subf", "arith.subi", None),
    "mul": (2, "arith.mulf", "arith.muli", "arith.andi"),
    "div": (2, "arith.divf", "arith.divsi", None),
    "div_unsigned": (2, None, "arith.divui", None),
    "max_signed": (2, "arith.maximumf", "arith.maxsi", "arith.maxsi"),
    "min_signed": (2, "arith.minimumf", "arith.minsi", "arith.minsi"),
    "max_unsigned": (2, None, "arith.maxui", None),
    "min_unsigned": (2, None, "arith.minui", None),
    "powf": (2, "math.powf", None, None),
    "select": (3, "arith.select", "arith.select", "arith.select"),
    "abs": (1, "math.absf", None, None),
    "negf": (1, "arith.negf", None, None),
    "square": (1, "arith.mulf", None, None),
    "reciprocal": (1, "arith.divf", None, None),
    **{name: (1, f"math.{name}", None, None) for name in ("exp", "log", "ceil", "floor", "round")},
    **{name: (1, f"math.{name}", None, None) for name in ("sqrt", "rsqrt", "tanh", "erf")},
}


class Recipe(NamedTuple):
    """Convert the inputs to the output's type, apply `function`, and `accumulate` that into the output."""

    function: str | None = None  # None takes the first input as it is.
    accumulate: str | None = None  # None overwrites the output.
    converts: bool = True
    unsigned: bool = False


def conversion(source: ir.Type, target: ir.Type, unsigned: bool = False) -> str | None:
    """The arith op that turns one element type into another, if there is one."""
    sign = "u" if unsigned else "s"
    match source, target:
        case (ir.IntegerType(signedness="s" | "u"), _) | (_, ir.IntegerType(signedness="s" | "u")):
            return None
        case ir.FloatType(), ir.FloatType() if source.width == target.width:
            return "arith.convertf"
        case ir.FloatType(), ir.FloatType():
            return "arith.extf" if source.width < target.width else "arith.truncf"
        case ir.IntegerType(), ir.IntegerType():
            return f"arith.ext{sign}i" if source.width < target.width else "arith.trunci"
        case ir.FloatType(), ir.IntegerType():
            return f"arith.fpto{sign}i"
        case ir.IntegerType(), ir.FloatType():
            return f"arith.{sign}itofp"
        case ir.IndexType(), ir.IntegerType():
            return "arith.index_cast"
    return None


def arithmetic(function: str, type: ir.Type) -> str | None:
    """The op that computes `function` on elements of this type, if there is one."""
    _, for_floats, for_integers, for_bits = ARITHMETIC[function]
    if isinstance(type, ir.IntegerType) and not type.signedness:
        return for_bits if type == ir.i1 else for_integers
    if type.text.startswith("complex<") and function in ("add", "sub", "mul", "div"):
        return f"complex.{function}"
    return for_floats if isinstance(type, ir.FloatType) else None


def can_convert(source: ir.Type, target: ir.Type) -> bool:
    return source == target or conversion(source, target) is not None


def build_body(recipe: Recipe, types: tuple[ir.Type, ...]) -> ir.Block | None:
    """The body for operands with these element types. None if it cannot be computed."""
    block, out = ir.Block(types), types[-1]

    def emit(name: str, *operands: ir.Value) -> ir.Value:
        op = (find_op(name) or ir.UnregisteredOp).create(operands, [out])
        op.name = name
        return block.insert(op).result

    values = block.arguments[:-1] if recipe.function else block.arguments[:1]
    for number, value in enumerate(values):
        if value.type != (ir.i1 if (recipe.function, number) == ("select", 0) else out):
            if not recipe.converts or not (name := conversion(value.type, out, recipe.unsigned)):
                return None
            values[number] = emit(name, value)
    for function, first in ((recipe.function, []), (recipe.accumulate, block.arguments[-1:])):
        if function is None:
            continue
        values = first + values
        if ARITHMETIC.get(function, [0])[0] != len(values) or not (name := arithmetic(function, out)):
            return None
        if function == "reciprocal" and isinstance(out, ir.FloatType):
            values.insert(0, block.insert(ConstantOp.create([], [out], {"value": ir.FloatAttr.nearest(1, out)})).result)
        values = [emit(name, *values, *values) if function == "square" else emit(name, *values)]
    block.insert(YieldOp(values))
    return block


def wiring(blocks: Sequence[ir.Block]) -> list[object]:
    """What a body computes, in a form that can be compared: each op, and where its operands come from."""
    ops = [op for block in blocks for op in block]
    values = [*(value for block in blocks for value in block.arguments), *(value for op in ops for value in op.results)]
    numbers = {value: number for number, value in enumerate(values)}
    return [*(value.type for value in values), *((op.name, list(map(numbers.get, op.operands))) for op in ops)]
