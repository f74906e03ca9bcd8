"""A quick look at a generated program, on the input that it was built around. Nothing has to be searched for."""

from collections.abc import Sequence
from math import prod

import numpy as np

from irkit.dialects.func import FuncOp
from irkit.ir import Diagnostic, ModuleOp, Type, index, verifies
from irkit.judge.compare import Report
from irkit.judge.compare.functions import Comparison
from irkit.judge.elements import format_of
from irkit.judge.geometry import Geometry, Known
from irkit.judge.memory import Contents, Datum, View
from irkit.judge.signatures import check_promises, check_same_kinds

# No two neighbours are equal, and small sums and products stay exact in every format.
ELEMENTS = np.random.default_rng(0).permutation(np.arange(-30, 31))


def _argument(fact: Known, type: Type, number: int) -> Datum:
    if type == index:
        return int(fact or 0)
    format = format_of(type)
    sizes = fact.sizes if isinstance(fact, Geometry) else ()
    values = format.fit(ELEMENTS.take(np.arange(prod(sizes)) + 13 * number, mode="wrap")).reshape(sizes)
    return (
        View.allocate(fact, format.dtype).write(Contents(values))
        if isinstance(fact, Geometry)
        else Contents(values[()])
    )


def agrees_on(witness: Sequence[Known], before: ModuleOp, after: ModuleOp) -> bool:
    """False for any difference and any doubt, which the judge can then look into."""
    symbols = after.symbols
    pairs = [(old, symbols.get(old.sym_name)) for old in before.body if isinstance(old, FuncOp) and old.body]
    for function, counterpart in pairs:
        if not isinstance(counterpart, FuncOp) or check_promises(function, counterpart, may_forget_sizes=False):
            return False
    old, new = pairs[-1]
    if not isinstance(new, FuncOp) or not verifies(after) or check_same_kinds(old, new):
        return False
    try:
        arguments = list(map(_argument, witness, old.type.inputs, range(len(witness))))
        return Comparison(before, after, Report()).run_on(old, new, arguments) is None
    except Diagnostic:
        return False
