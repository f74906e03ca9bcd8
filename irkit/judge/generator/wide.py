"""A builder for all the ops that irkit runs. Its steps write their ops as text, and state the facts themselves."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from random import Random
from typing import Any

from irkit.dialects import memref, tensor
from irkit.dialects.slices import Mixed
from irkit.ir import (
    Block,
    FloatType,
    ModuleOp,
    Operation,
    Parser,
    RankedTensorType,
    RankedType,
    Source,
    TensorType,
    Type,
    Value,
    commas,
    verifies,
)
from irkit.judge.generator.builder import ArrayKind, Builder, DoesNotFit, Menu, Step
from irkit.judge.geometry import Geometry, Known

WideStep = Callable[["WideBuilder", ArrayKind], object]
FAVOURITES = 4


class WideBuilder(Builder):
    def __init__(self, rng: Random, module: ModuleOp, kinds: Sequence[ArrayKind], menu: Menu) -> None:
        super().__init__(rng, module, kinds, menu)
        self.names: dict[Value, str] = {}
        self.zero_rate, self.constant_rate = rng.choice((0, 0, 0, 0.25)), rng.choice((0, 0.1, 0.6))
        self.favourites = [rng.random() for _ in range(FAVOURITES)]

    def favour(self, steps: Sequence[Any]) -> Sequence[Step]:
        """Most steps of a function come from a few kinds: a pattern needs its two or three ops side by side."""
        return [steps[int(place * len(steps))] for place in self.favourites] if self.chance(0.7) else steps

    # Text

    def spell(self, *items: Mixed) -> str:
        """Values and numbers, as operands in the text of the next op."""
        return commas(
            self.names.setdefault(item, f"%v{len(self.names)}") if isinstance(item, Value) else item for item in items
        )

    def typed(self, *values: Value) -> str:
        return f"{self.spell(*values)} : {commas(value.type for value in values)}"

    def write(self, text: str, *facts: Known, into: Block | None = None) -> Operation:
        """Add the op that `text` spells, with a fact for each result."""
        parser, scratch = Parser(Source(text)), Block()
        parser.values = {name: value for value, name in self.names.items()}
        parser.operation(scratch)
        (op,) = scratch
        scratch.remove(op)
        for inner in op.walk():
            inner.location = None
        (into.insert if into else self.insert)(op)
        if not into and not verifies(op):
            self.block.remove(op)
            raise DoesNotFit
        self.facts.update(zip(op.results, facts or [None] * len(op.results), strict=True))
        return op

    def make(self, text: str, fact: Known = None) -> Value:
        return self.write(text, fact).result

    @contextmanager
    def inside(self, block: Block, facts: Sequence[Known] = ()) -> Iterator[None]:
        """Steps go into `block`, whose arguments have these facts. What they make there is out of scope afterwards."""
        outer, in_scope = self.block, set(self.facts)
        self.block, self.depth = block, self.depth + 1
        self.facts.update(zip(block.arguments, facts, strict=True))
        try:
            yield
        finally:
            self.block, self.depth = outer, self.depth - 1
            self.facts = {v: fact for v, fact in self.facts.items() if v in in_scope or v.owner is self.entry}

    # Values

    def tensor_type(self, sizes: Sequence[int], like: Value) -> RankedTensorType:
        return RankedTensorType(tuple(map(self.blur, sizes)), like.type.element_type, like.type.encoding)

    def literal(self, type: Type) -> str:
        if isinstance(type, FloatType):
            return self.rng.choice(("0.0", "-0.0", "1.0", "1.0", "-1.5", "2.0", "0.25", "300.0"))
        return self.rng.choice(("0", "1", "1", "-1", "2", "3", "-7", "127", "-128"))

    def dense(self, sizes: Sequence[int], element: Type) -> str:
        def nested(sizes: Sequence[int]) -> str:
            return f"[{commas(nested(sizes[1:]) for _ in range(sizes[0]))}]" if sizes else self.literal(element)

        return f"dense<{nested(() if 0 in sizes or self.chance(0.5) else sizes)}>"

    def sizes(self) -> list[int]:
        return [0 if self.chance(self.zero_rate) else size for size in super().sizes()]

    def new_array(self, kind: ArrayKind, sizes: Sequence[int], element: Type) -> Value:
        if kind is TensorType and self.chance(self.constant_rate):
            type = RankedTensorType(tuple(sizes), element, self.encoding)
            return self.make(f"arith.constant {self.dense(sizes, element)} : {type}", Geometry.dense(sizes))
        return super().new_array(kind, sizes, element)

    def index(self, number: int) -> Value:
        """Now and then it is a size of an array, or is computed."""
        if self.chance(0.2):
            arrays = [(v, fact.sizes) for v, fact in self.facts.items() if isinstance(v.type, RankedType)]
            if fitting := [(v, dim) for v, sizes in arrays for dim, size in enumerate(sizes) if size == number]:
                array, dim = self.rng.choice(fitting)
                op = tensor.DimOp if isinstance(array.type, TensorType) else memref.DimOp
                return self.emit(op(array, super().index(dim)))
        if self.chance(0.06):
            other = self.rng.randint(1, 3)
            op_name, expression, start = self.rng.choice(
                [
                    ("apply", f"s0 - {other}", number + other),
                    ("apply", f"s0 floordiv {other}", number * other + other - 1),
                    ("apply", f"s0 ceildiv {other}", number * other),
                    ("apply", f"s0 mod {abs(number) + other}", number if number >= 0 else None),
                    ("min", f"s0, {number + other - 1}", number),
                    ("max", f"s0 - {other}, {number}", number),
                ]
            )
            if start is not None:
                operand = self.spell(super().index(start))
                return self.make(f"affine.{op_name} affine_map<()[s0] -> ({expression})>()[{operand}]", number)
        return super().index(number)

    def like(self, value: Value) -> Value:
        """Some value in scope with the type and the facts of this one: another if it can be, or else this one."""
        if not isinstance(value.type, RankedTensorType):
            alike = [v for v, fact in self.facts.items() if v.type == value.type and fact == self.facts[value]]
            return alike[-1] if self.chance(0.6) else self.rng.choice(alike)
        return self.convert(self.array(TensorType, self.facts[value].sizes, value.type.element_type), value.type)

    def convert(self, value: Value, type: Type) -> Value:
        cast = tensor.CastOp if isinstance(type, TensorType) else memref.CastOp
        converted = value if value.type == type else self.emit(cast(value, type))
        if converted.type != type:
            raise DoesNotFit
        return converted
