"""A linalg body of the usual kind: it computes a term from the inputs, and one last op adds that to the output.

The terms of many trips can then be computed at once. They are still added in order, so each float rounds as it does
in compiled code.
"""

from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from irkit.dialects.scalar import ScalarOp
from irkit.dialects.scf import ForOp
from irkit.ir import Block, Value
from irkit.judge.elements import Array, FloatFormat
from irkit.judge.interpreter.machine import Machine
from irkit.judge.interpreter.scalars import compute
from irkit.judge.memory import ALL, Contents, Datum

BATCH = 1 << 17  # Terms computed at once. More would leave the processor's cache.
IN_ORDER: dict[str, np.ufunc] = {"arith.addf": np.add, "arith.mulf": np.multiply}
IN_ANY_ORDER = frozenset(
    f"arith.{name}"
    for name in "addi muli andi ori xori maxsi minsi maxui minui maximumf minimumf maxnumf minnumf".split()  # noqa: SIM905
)


class Reduction(NamedTuple):
    body: Block
    combiner: ScalarOp
    term: Value

    def batches(self, machine: Machine, lengths: Sequence[int]) -> Iterator[tuple[int, Sequence[Array]]]:
        """How many trips each batch has, and their indices, along an axis before the lanes."""
        trips, size = prod(lengths), max(1, BATCH // prod(machine.lanes))
        for start in range(0, trips, size):
            numbers = np.arange(start, min(start + size, trips), dtype=np.int64)
            places = np.unravel_index(numbers, lengths)
            yield len(numbers), [place.astype(np.int64).reshape(-1, *[1] * len(machine.lanes)) for place in places]

    def add_batch(self, machine: Machine, total: Contents, elements: Sequence[Datum], count: int) -> Contents:
        machine.values.update(zip(self.body.arguments, elements, strict=False))
        for op in self.body:
            if op is not self.combiner and not op.is_terminator:
                machine.step(op)
        values, defined = machine.contents(self.term)
        shape = (count, *machine.lanes)
        values = values if values.shape == shape else np.broadcast_to(values, shape)
        machine.count_work(values.size)
        if self.combiner.name in IN_ORDER:
            total, last = Contents(self._in_order(machine, total.values, values[:-1]), total.defined), values[-1]
        else:
            last = self._by_halves(machine, values)
        # The last step is an ordinary run of the op, which knows about its flags.
        defined = ALL if defined is ALL else np.broadcast_to(defined, shape).all(axis=0)
        operands = [Contents(last, defined) if value is self.term else total for value in self.combiner.operands]
        return compute(machine, self.combiner, operands)[0]

    def _in_order(self, machine: Machine, total: Array, terms: Array) -> Array:
        apply, format = IN_ORDER[self.combiner.name], machine.program.format_of(self.term.type)
        assert isinstance(format, FloatFormat)
        if format.spare_bits or len(terms) < 4:
            machine.count_steps(len(terms))
            for term in terms:
                total = format.fit(apply(total, term))
            return total
        rows = np.empty((len(terms) + 1, *terms.shape[1:]), terms.dtype)
        rows[0], rows[1:] = total, terms
        # `reduce` goes in order along any axis but the last, where it would add in pairs.
        return apply.reduce(rows, initial=None) if rows.ndim > 1 else apply.accumulate(rows)[-1]

    def _by_halves(self, machine: Machine, terms: Array) -> Array:
        while (half := len(terms) // 2) > 0:
            halves = [Contents(terms[:half]), Contents(terms[half : 2 * half])]
            terms = np.concatenate([compute(machine, self.combiner, halves)[0].values, terms[2 * half :]])
        return terms[0]


def find_reduction(body: Block) -> Reduction | None:
    """Of a body that has one output."""
    assert body.last
    total, result = body.arguments[-1], body.last.operands[0]
    combiner = result.producer(ScalarOp)
    if not combiner or total.users != [combiner] or len(result.uses) > 1 or any(isinstance(op, ForOp) for op in body):
        return None
    if combiner.name in IN_ORDER or (combiner.name in IN_ANY_ORDER and not combiner.flags):
        return Reduction(body, combiner, next(operand for operand in combiner.operands if operand is not total))
    return None
