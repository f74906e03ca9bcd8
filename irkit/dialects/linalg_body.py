"""The scalar arithmetic inside a linalg op. Its own syntax hides this region; generic form spells it out."""

from collections.abc import Sequence

from irkit.ir import Block, FloatType, IndexType, IntegerType, Region, Type, UnregisteredOp, Value, i1


def conversion(source: Type, target: Type, unsigned: bool = False) -> str | None:
    """The arith op that turns one element type into another, if there is one."""
    sign = "u" if unsigned else "s"
    match source, target:
        case (IntegerType(signedness="s" | "u"), _) | (_, IntegerType(signedness="s" | "u")):
            return None
        case FloatType(), FloatType() if source.width == target.width:
            return "arith.convertf"
        case FloatType(), FloatType():
            return "arith.extf" if source.width < target.width else "arith.truncf"
        case IntegerType(), IntegerType():
            return f"arith.ext{sign}i" if source.width < target.width else "arith.trunci"
        case FloatType(), IntegerType():
            return f"arith.fpto{sign}i"
        case IntegerType(), FloatType():
            return f"arith.{sign}itofp"
        case IndexType(), IntegerType():
            return "arith.index_cast"
    return None


def arithmetic(type: Type) -> tuple[str, str] | None:
    """The ops that multiply and add elements of this type, if there are any."""
    if isinstance(type, FloatType):
        return "arith.mulf", "arith.addf"
    if isinstance(type, IntegerType) and not type.signedness:
        return ("arith.andi", "arith.ori") if type == i1 else ("arith.muli", "arith.addi")
    return ("complex.mul", "complex.add") if type.text.startswith("complex<") else None


def can_convert(source: Type, target: Type) -> bool:
    return source == target or conversion(source, target) is not None


def body_of(types: Sequence[Type], unsigned: bool) -> Region:
    """One input is converted and stored. Two are converted, multiplied, and added to the output."""
    block, out = Block(types), types[-1]

    def emit(name: str, operands: Sequence[Value], results: Sequence[Type]) -> list[Value]:
        op = UnregisteredOp(operands, results)
        op.name = name
        return block.insert(op).results

    values = []
    for argument in block.arguments[:-1]:
        name = argument.type != out and conversion(argument.type, out, unsigned)
        values += emit(name, [argument], [out]) if name else [argument]
    if len(values) == 2 and (ops := arithmetic(out)):
        times, plus = ops
        values = emit(plus, [block.arguments[-1], *emit(times, values, [out])], [out])
    emit("linalg.yield", values, [])
    return Region([block])


def wiring(regions: Sequence[Region]) -> list[object]:
    """What a body computes, in a form that can be compared: each op, and where its operands come from."""
    blocks = [block for region in regions for block in region.blocks]
    ops = [op for block in blocks for op in block]
    values = [*(value for block in blocks for value in block.arguments), *(value for op in ops for value in op.results)]
    numbers = {value: number for number, value in enumerate(values)}
    return [*(value.type for value in values), *((op.name, list(map(numbers.get, op.operands))) for op in ops)]
