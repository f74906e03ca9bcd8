"""Arguments for a run, taken from the user's arrays and numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from irkit.dialects.func import FuncOp
from irkit.ir import Diagnostic, ShapedType, Type
from irkit.judge.elements import FloatFormat, format_of
from irkit.judge.geometry import lay_out, shape_fits, spell_sizes
from irkit.judge.memory import Contents, Datum, View, copies
from irkit.judge.walk import blaming
from irkit.support.words import plural


def import_arguments(function: FuncOp, given: Sequence[Any]) -> list[Datum]:
    """Copies of the user's values. An array is laid out to fit its type, and a `View` keeps its layout."""
    types = function.type.inputs
    if not isinstance(given, list | tuple) or len(given) != len(types):
        count = plural(len(types), "argument")
        raise Diagnostic(f"@{function.sym_name} takes a list of {count}: {list(types)}", function.location, function.id)
    arguments = []
    for number, (value, type) in enumerate(zip(given, types, strict=True)):
        try:
            with blaming(function):
                arguments.append(_import(value, type))
        except ValueError as error:
            message = f"argument {number} of @{function.sym_name} does not fit {type}: {error}"
            raise Diagnostic(message, function.location, function.id) from None
    return copies(arguments)


def _import(value: Any, type: Type) -> Datum:
    format = format_of(type)
    if isinstance(value, View):
        if not isinstance(type, ShapedType) or value.buffer.dtype != format.dtype:
            raise ValueError(f"it is an array of {value.buffer.dtype}")
        return value
    given = _numbers(value)
    with np.errstate(all="ignore"):
        values = format.fit(given if isinstance(format, FloatFormat) else given.astype(np.int64))
    if not isinstance(format, FloatFormat) and (values != given).any():
        raise ValueError(f"{type.element_type if isinstance(type, ShapedType) else type} cannot hold its values")
    if not shape_fits(type, given.shape) or (given.ndim and not isinstance(type, ShapedType)):
        raise ValueError(f"its sizes are {spell_sizes(given.shape)}" if given.ndim else "it is one number")
    contents = Contents(values, ~np.broadcast_to(np.ma.getmask(value), given.shape))
    if not isinstance(type, ShapedType):
        return contents
    view = View.allocate(lay_out(given.shape, type), format.dtype).write(contents)
    if view.read().values.tobytes() != values.tobytes():
        raise ValueError("that layout puts different elements at one address")
    return view


def _numbers(value: Any) -> Any:
    try:
        given = np.asarray(np.ma.getdata(value))
    except ValueError:
        raise ValueError("its rows differ in length") from None
    if given.dtype.kind not in "OSUc":
        return given
    if not all(isinstance(item, int | float) for item in given.flat):
        raise ValueError("it is not made of real numbers")
    try:
        return given.astype(np.float64)  # One of them is an int of more than 64 bits.
    except OverflowError:
        raise ValueError("one of its numbers is too large") from None
