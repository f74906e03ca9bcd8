"""Interfaces: what a pass may ask of an op without knowing which op it is. Memory effects are `Operation.effects`."""

from collections.abc import Sequence
from typing import Self

from irkit.ir.core import Block, Operation, Use, Value
from irkit.ir.types import TensorType


class DestinationStyleOp(Operation):
    """An op that is told where its answer goes. It writes into a memref, and gives a result for each tensor."""

    @property
    def init_numbers(self) -> Sequence[int]:
        """Which operands are the destinations."""
        raise NotImplementedError

    @property
    def inits(self) -> list[Value]:
        return [self.operands[number] for number in self.init_numbers]

    def tied_init(self, result: Value) -> Use:
        return Use(self, self.init_numbers[self.results.index(result)])

    def overwrites(self, number: int) -> bool:
        """Does it replace every element of this destination without looking at it?"""
        return False

    def rebuild(self, operands: Sequence[Value]) -> Self:
        """The same op on other operands. Its results take the types of the new destinations."""
        types = [operands[number].type for number in self.init_numbers]
        return self.with_operands(operands, [type for type in types if isinstance(type, TensorType)])


class SingleBlockOp(Operation):
    """An op that holds one block."""

    region_count = 1

    @property
    def body(self) -> Block:
        return self.regions[0].block


class ViewLikeOp(Operation):
    """An op whose result is another view of the buffer of its first operand."""

    @property
    def view_source(self) -> Value:
        return self.operands[0]
