"""Constants: `arith.constant`, and the elements that an attribute holds."""

import numpy as np

from irkit.dialects.arith import ConstantOp
from irkit.ir import ElementsAttr, FloatAttr, IntegerAttr, RankedType, SparseElementsAttr, Type, index
from irkit.judge.elements import Array, format_of
from irkit.judge.errors import CannotRun
from irkit.judge.geometry import Geometry, static_sizes
from irkit.judge.interpreter.machine import Machine, runs
from irkit.judge.memory import Contents, Datum, View
from irkit.judge.walk import Program


def elements_of(attribute: object, type: Type) -> Array:
    """The values of a constant of that type. A splat gives one for all."""
    format = format_of(type)
    match attribute:
        case ElementsAttr(bits=bits):
            return format.from_bits(np.array(bits, np.uint64).reshape(() if len(bits) == 1 else attribute.shape))
        case SparseElementsAttr() if isinstance(type, RankedType):
            values = View.allocate(Geometry.dense(static_sizes(type)), format.dtype).read().values
            listed = np.broadcast_to(elements_of(attribute.values, type), len(attribute.indices))
            for at, value in reversed(list(zip(attribute.indices, listed, strict=True))):  # The first mention counts.
                values[at] = value
            return values
        case FloatAttr(bits=bits) | IntegerAttr(value=bits) | int(bits):
            return format.from_bits(np.array(bits % 2**64, np.uint64))
    raise CannotRun("irkit cannot read the elements of this constant")


def _constant_value(program: Program, op: ConstantOp) -> Contents | int:
    values = elements_of(op.attributes["value"], op.result.type).astype(program.format_of(op.result.type).dtype)
    return int(values) if op.result.type == index else Contents(values[()])


@runs(ConstantOp)
def constant(machine: Machine, op: ConstantOp) -> Datum:
    value = machine.program.once(_constant_value, op)
    if isinstance(op.result.type, RankedType) and isinstance(value, Contents):
        return machine.new_tensor(static_sizes(op.result.type), op.result.type, value)
    return value
