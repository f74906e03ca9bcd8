"""Is a difference one of rounding alone, and does the original program allow it?

Three more runs answer that. Both programs run with every float in 64 bits, where a difference in rounding all but
vanishes and any other stays. Then the original runs with the result of each op that has leeway made undefined. What
comes out undefined is what depends on such an op, and only that may differ.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from irkit.dialects.arith import ConstantOp
from irkit.dialects.scalar import ScalarOp
from irkit.ir import ModuleOp, Operation, Type
from irkit.judge.compare.differences import Observation
from irkit.judge.elements import DOUBLE, Array, FloatFormat, Format, format_of, same_bits
from irkit.judge.errors import CannotRun
from irkit.judge.interpreter.machine import Machine, Watcher
from irkit.judge.interpreter.scalars import ROWS
from irkit.judge.memory import ALL, NONE, Contents
from irkit.judge.walk import Program

FREE_TO_ROUND = frozenset({"reassoc", "contract", "arcp", "afn"})
NEVER_ROUND = ("arith.maximumf", "arith.minimumf", "arith.maxnumf", "arith.minnumf", "arith.select")
WIDE_TOLERANCE = 2.0**-40  # Some thousands of roundings in 64 bits.
CONSTANT_TOLERANCE = 4  # Gaps between floats, for a constant that the rewrite worked out.
NEAR_OVERFLOW = 1e150  # The product of two such floats does not fit in 64 bits.

# Runs the two programs on the input in question, and gives what they leave. None if they cannot be compared.
Rerun = Callable[[Program, Program, Watcher], list[Observation] | None]


class Difference(NamedTuple):
    observation: Observation
    changed: Array | None = None
    is_rounding: bool = False


def _unrounded(type: Type) -> Format:
    return DOUBLE if isinstance(format := format_of(type), FloatFormat) else format


def leeway(machine: Machine, op: ScalarOp, operands: Sequence[Contents], result: Contents) -> Array:
    """Where the op may give another float than the one that irkit computes."""
    is_reduction_step = op.name not in NEVER_ROUND and not machine.accumulators.isdisjoint(op.operands)
    if ROWS[op.name].is_approximate or op.flags & FREE_TO_ROUND or is_reduction_step:
        return ALL
    if "nsz" in op.flags:
        return result.values == 0
    if op.name in ("arith.maxnumf", "arith.minnumf"):
        return (operands[0].values == 0) & (operands[1].values == 0)
    return NONE


def _undefine_leeway(machine: Machine, op: ScalarOp, operands: Sequence[Contents], result: Contents) -> Contents:
    return Contents(result.values, result.defined & ~leeway(machine, op, operands, result))


class _Scale:
    """Notes the largest finite float of a run. After a cancellation, a small result carries the error of that one."""

    largest = float(np.finfo(np.float64).smallest_normal)

    def __call__(self, machine: Machine, op: ScalarOp, operands: Sequence[Contents], result: Contents) -> Contents:
        for values, _ in (*operands, result):
            if values.dtype.kind == "f":
                self.largest = max(self.largest, float(np.max(abs(values), where=np.isfinite(values), initial=0)))
        return result


def _gap(op: Operation) -> float:
    """The gap between 1 and the next float of the op's result. 0 if that is not made of floats that irkit knows."""
    try:
        format = format_of(op.result.type) if op.results else None
    except CannotRun:
        return 0
    return format.epsilon if isinstance(format, FloatFormat) else 0


def _coarsest_gap(ops: Iterable[Operation]) -> float:
    return max(map(_gap, ops), default=0)


class Rounding:
    """For one pair of modules."""

    def __init__(self, before: Program, after: Program) -> None:
        self.exact = before, after
        self.wide = Program(before.module, _unrounded), Program(after.module, _unrounded)

    @cached_property
    def tolerance(self) -> float:
        """Of the runs in 64 bits. A constant that the rewrite worked out has already been rounded."""
        before, after = (_constants(program.module) for program in self.exact)
        known = {op.attributes["value"] for op in before}
        return max(
            WIDE_TOLERANCE,
            CONSTANT_TOLERANCE * _coarsest_gap([op for op in after if op.attributes["value"] not in known]),
        )

    @cached_property
    def keeps_precision(self) -> bool:
        """No leeway lets a rewrite pass values through a coarser type, or leave out a pass through one."""
        before, after = (_coarsest_gap([op for op in program.module.walk() if op.operands]) for program in self.exact)
        return before == after or not after

    @cached_property
    def reassociates(self) -> bool:
        return any(isinstance(op, ScalarOp) and "reassoc" in op.flags for op in self.exact[0].module.walk())

    def first_forbidden(self, observations: Sequence[Observation], rerun: Rerun) -> Difference | None:
        """Of observations that differ, the first difference that rounding does not excuse."""
        scale, first = _Scale(), Difference(next(seen for seen in observations if seen.differs))
        if not first.observation.has_same_sizes or (wide := rerun(*self.wide, scale)) is None:
            return first
        lenient = rerun(*self.exact, _undefine_leeway)  # None if a branch or an index depends on a leeway.
        for number, (seen, unrounded) in enumerate(zip(observations, wide, strict=False)):
            if not seen.has_same_sizes or unrounded.before.values.shape != seen.before.values.shape:
                return Difference(seen) if seen.differs else first
            has_leeway = (ALL if lenient is None else ~lenient[number].before.defined) & self.keeps_precision
            with np.errstate(all="ignore"):
                changed = seen.changed & ~(has_leeway & seen.after.defined & self._agree(unrounded, scale.largest))
                if changed.any():
                    return Difference(seen, changed, self._is_rounding(seen, unrounded, changed))
        return None if len(wide) == len(observations) else first

    def _agree(self, unrounded: Observation, scale: float) -> Array:
        a, b = unrounded.before.values, unrounded.after.values
        if not unrounded.has_same_sizes:
            return NONE
        if a.dtype.kind != "f":
            return same_bits(a, b)
        agree = same_bits(a, b) | (abs(a - b) <= self.tolerance * scale) | (scale > NEAR_OVERFLOW)
        # `(a + b) - b` may become `a`, even if `b` is infinite.
        return agree | (self.reassociates & ~(np.isfinite(a) & np.isfinite(b)))

    def _is_rounding(self, seen: Observation, unrounded: Observation, changed: Array) -> bool:
        """Not so the sign of a zero, or an overflow."""
        was, now = seen.before.values, seen.after.values
        if was.dtype.kind != "f" or not unrounded.has_same_sizes:
            return False
        a, b = unrounded.before.values, unrounded.after.values
        is_close = abs(a - b) <= self.tolerance * np.max(abs(a), where=changed, initial=0)
        return bool(np.all(is_close & seen.after.defined & np.isfinite(was - now) & (was != now), where=changed))


def _constants(module: ModuleOp) -> list[ConstantOp]:
    return [op for op in module.walk() if isinstance(op, ConstantOp) and _gap(op)]
