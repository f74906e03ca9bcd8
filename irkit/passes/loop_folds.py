"""Rules for the values that an `scf.for` carries from trip to trip."""

from irkit.dialects.scf import ForOp, YieldOp
from irkit.ir import Operation, Type, Value
from irkit.ir.interfaces import DestinationStyleOp
from irkit.passes.rewriter import Outcome, Rewriter, declined
from irkit.passes.tensor_folds import before_forgetting


def keeps_shape(loop: ForOp, number: int) -> bool:
    """Does every trip yield carried value `number` in the shape in which it got it? In doubt, no."""
    value = loop.yielded_values[number]
    while value is not loop.iter_args[number]:
        if writer := value.producer(DestinationStyleOp):
            value = writer.tied_init(value).value
        elif (inner := value.producer(ForOp)) and keeps_shape(inner, inner.results.index(value)):
            value = inner.init_args[inner.results.index(value)]
        else:
            return False
    return True


def for_op_tensor_cast_folder(op: ForOp, rewriter: Rewriter) -> Outcome:
    """for(cast(x)) becomes cast(for(x)): the loop carries the exact type, and each trip casts its yield to that."""
    reason = "no first value is a cast that only forgets"
    for number, (first, yielded) in enumerate(zip(op.init_args, op.yielded_values, strict=True)):
        exact = before_forgetting(first)
        if exact.type == first.type:
            continue
        if len(op.results[number].uses) != 1:
            reason = "the result does not have exactly one use"
        elif before_forgetting(yielded).type == exact.type or rewriter.rules[keeps_shape](op, number):
            return _carry(op, number, exact, rewriter)
        else:
            reason = "the body may change the shape"
    return declined(reason)


def _carry(op: ForOp, number: int, exact: Value, rewriter: Rewriter) -> Outcome:
    """Start from `exact`. The first value, the block argument, the yield and the result must all have its type."""
    assert op.body.last
    _make_exact(op.iter_args[number], exact.type, rewriter, cast_before=op.body.first)
    _make_exact(op.results[number], exact.type, rewriter, cast_before=op.next)
    asserted = rewriter.cast(op.yielded_values[number], exact.type, before=op.body.last)
    rewriter.set_operand(op.body.last, number, asserted)
    return rewriter.set_operand(op, len(op.operands) - len(op.init_args) + number, exact)


def _make_exact(value: Value, type: Type, rewriter: Rewriter, cast_before: Operation | None) -> None:
    """Change a value's type, and cast it back for its users."""
    uses, old = list(value.uses), value.type
    rewriter.set_type(value, type)
    forgetting = rewriter.cast(value, old, cast_before)
    for user, number in uses:
        rewriter.set_operand(user, number, forgetting)


def drop_unchanged_iter_args(op: ForOp, rewriter: Rewriter) -> Outcome:
    """A value that each trip yields as it got it is always the first value, so the loop need not carry it."""
    changing = [n for n, argument in enumerate(op.iter_args) if op.yielded_values[n] is not argument]
    if len(changing) == len(op.iter_args):
        return declined("no carried value is yielded as it came")
    firsts = [op.init_args[n] for n in changing]
    bounds = [op.lower_bound, op.upper_bound, op.step]
    loop = rewriter.insert(op.with_operands([*bounds, *firsts], [first.type for first in firsts]))
    assert loop.body.last
    rewriter.replace(loop.body.last, YieldOp(loop.yielded_values[n] for n in changing))
    results = dict(zip(changing, loop.results, strict=True))
    for n, argument in enumerate(loop.iter_args):
        if n not in results:
            argument.replace_all_uses_with(op.init_args[n])
            loop.body.arguments.remove(argument)
    return rewriter.replace(op, [results.get(n, first) for n, first in enumerate(op.init_args)])
