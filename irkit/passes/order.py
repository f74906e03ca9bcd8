"""Which of two ops of a block comes first, while ops are added and moved, with no renumbering."""

from collections import deque
from itertools import count
from math import inf

from irkit.ir import Block, Effect, Operation, Value

Position = tuple[float, ...]


class Order:
    """Positions sort like section numbers. An op that is put just before `(3, inf)` gets `(3, 0, inf)`."""

    def __init__(self, block: Block) -> None:
        self.positions: dict[Operation | Block, Position] = {op: (number, inf) for number, op in enumerate(block)}
        self._counter = count()

    def defined_at(self, value: Value) -> Position:
        """What comes from outside the block, or is its argument, is there before every op."""
        return self.positions.get(value.owner, ())

    def is_before(self, a: Operation, b: Operation) -> bool:
        return self.positions[a] < self.positions[b]

    def note_arrivals(self, place: Operation) -> None:
        """Give positions to the ops just before `place` that have none."""
        arrivals, op = [], place.previous
        while op and op not in self.positions:
            arrivals.append(op)
            op = op.previous
        for op in reversed(arrivals):
            self.positions[op] = (*self.positions[place][:-1], next(self._counter), inf)

    def late_definitions(self, values: list[Value], user: Operation) -> list[Operation] | None:
        """The ops that must move up for `values` to exist at `user`, in order. None if one of them cannot."""
        late: set[Operation] = set()
        waiting = deque(values)
        while waiting:
            op = waiting.popleft().producer(Operation)
            if op and op in self.positions and op not in late and not self.is_before(op, user):
                if op is user or op.has_effects or any(Effect.READ in inner.effects for inner in op.walk()):
                    return None
                late.add(op)
                waiting += [*op.operands, *(use.value for use in op.captures)]
        return sorted(late, key=self.positions.__getitem__)
