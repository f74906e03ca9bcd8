"""The linalg dialect: loops over whole arrays.

On memrefs an op writes into its `outs`. On tensors it cannot: `outs` gives the shape and the starting values, and
the answer is a new tensor.
"""

from typing import ClassVar, Self

from irkit.dialects.linalg_body import arithmetic, body_of, can_convert, wiring
from irkit.ir import (
    DYNAMIC,
    AffineMap,
    Attribute,
    BaseMemRefType,
    DestinationStyleOp,
    Dim,
    Effect,
    OpaqueAttr,
    Operand,
    Parser,
    Printer,
    RankedType,
    Region,
    Rules,
    ShapedType,
    TensorType,
    Type,
    Value,
    commas,
    shape_of,
)
from irkit.ir.core import SEGMENTS
from irkit.ir.operands import segments

UNSIGNED = OpaqueAttr("#linalg.type_fn<cast_unsigned>")


def element_type(value: Value) -> Type:
    return value.type.element_type if isinstance(value.type, ShapedType) else value.type


class LinalgOp(DestinationStyleOp):
    inherent: ClassVar[tuple[str, ...]] = ("cast", SEGMENTS)
    result_kinds = None
    accumulates: ClassVar[bool] = False  # Does it read the values in `outs`?

    def __init__(self, *operands: Value) -> None:
        """The inputs, then `outs`."""
        super().__init__(operands, [operands[-1].type] if isinstance(operands[-1].type, TensorType) else [])

    @property
    def inputs(self) -> list[Value]:
        return self.operands[:-1]

    @property
    def loops(self) -> list[tuple[int, ...]]:
        """For each operand, the loop that runs along each of its dimensions. A scalar input has none."""
        every = tuple(range(len(shape_of(self.operands[-1].type) or ())))
        return [every if shape_of(operand.type) else () for operand in self.operands]

    @property
    def init_numbers(self) -> list[int]:
        return [len(self.inputs)]

    @property
    def effects(self) -> Effect:
        return Effect.NONE if self.results else Effect.READ | Effect.WRITE

    @property
    def is_unsigned(self) -> bool:
        return self.attributes.get("cast") == UNSIGNED

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        attributes, operands = parser.dictionary(), []
        if parser.at("indexing_maps"):
            raise parser.error(
                f"irkit reads {cls.name} with indexing_maps only from `mlir-opt --mlir-print-op-generic`"
            )
        for keyword, count in (("ins", len(cls.operand_fields) - 1), ("outs", 1)):
            start = parser.position
            parser.keyword(keyword)
            parser.expect("(")
            if len(group := parser.typed_operands()) != count:
                raise parser.error(f"{cls.name} takes {count} in '{keyword}', but has {len(group)}", start)
            parser.expect(")")
            operands += group
        attributes |= parser.dictionary()
        return cls.create(operands, parser.result_types() if parser.take("->") else [], attributes)

    def print(self, printer: Printer) -> str:
        operands = f"ins({printer.typed(self.inputs)}) outs({printer.typed(self.operands[-1:])})"
        results = f" -> {commas(result.type for result in self.results)}" if self.results else ""
        return f"{printer.attributes(self)} {operands}{results}"

    def generic_attributes(self) -> dict[str, Attribute]:
        return self.attributes | segments(self.inputs, self.inits)

    def generic_regions(self) -> tuple[Region, ...]:
        return (body_of([element_type(operand) for operand in self.operands], self.is_unsigned),)

    def adopt_generic(self) -> bool:
        """The body is implied by the op's name, so it is dropped, provided that it is the usual one."""
        types = [element_type(operand) for operand in self.operands]
        if len(types) != len(self.operand_fields) or not all(map(self._can_compute, types)):
            return False
        given, self.regions = self.regions, ()
        return wiring(given) == wiring(self.generic_regions()) and super().adopt_generic()

    def _can_compute(self, type: Type) -> bool:
        out = element_type(self.operands[-1])
        return can_convert(type, out) and not (self.accumulates and arithmetic(out) is None)

    def verify(self, rules: Rules) -> None:
        outs, last = self.operands[-1], len(self.inputs)
        if len(self.results) != (tensors := int(isinstance(outs.type, TensorType))):
            raise self.op_error(
                f"expected the number of tensor results ({len(self.results)}) to be equal to the number of "
                f"output tensors ({tensors})"
            )
        if self.results and self.result.type != outs.type:
            raise self.op_error(
                f"expected type of operand #{last} ('{outs.type}') to match type of corresponding result "
                f"('{self.result.type}')"
            )
        if any(isinstance(value.type, BaseMemRefType if tensors else TensorType) for value in self.inputs):
            raise self.op_error("expected to have pure tensor or buffer semantics")
        self._verify_shapes()
        for value in self.inputs:
            if not self._can_compute(element_type(value)):
                raise self.op_error(f"cannot compute '{element_type(outs)}' elements from '{element_type(value)}'")

    def _verify_shapes(self) -> None:
        ranges: dict[int, Dim] = {}
        for number, (operand, loops) in enumerate(zip(self.operands, self.loops, strict=True)):
            if isinstance(operand.type, ShapedType) and not isinstance(operand.type, RankedType):
                raise self.op_error(f"operand #{number} must be ranked, but got '{operand.type}'")
            if len(shape := shape_of(operand.type) or ()) != len(loops):
                raise self.op_error(
                    f"expected operand #{number} rank ({len(shape)}) to match the result rank of indexing_map "
                    f"({len(loops)})"
                )
            ranges = dict(zip(loops, shape, strict=True)) | ranges
        if DYNAMIC in ranges.values():
            return  # MLIR compares sizes only if the first mention of every loop is static.
        for number, (operand, loops) in enumerate(zip(self.operands, self.loops, strict=True)):
            for dim, (loop, size) in enumerate(zip(loops, shape_of(operand.type) or (), strict=True)):
                if size not in (DYNAMIC, 0, ranges[loop]):
                    raise self.op_error(
                        f"inferred input/output operand #{number} has shape's dimension #{dim} to be "
                        f"{ranges[loop]}, but found {size}"
                    )


class FillOp(LinalgOp):
    """Every element becomes `value`."""

    name = "linalg.fill"
    value = Operand(0, Type)
    outs = Operand(1, ShapedType)

    def verify(self, rules: Rules) -> None:
        if self.value.type != self.outs.type.element_type and not isinstance(self.value.type, ShapedType):
            raise self.op_error(
                f"expected fill value type ('{self.value.type}') to match output element type "
                f"('{self.outs.type.element_type}')"
            )
        super().verify(rules)
        if isinstance(self.value.type, ShapedType):
            raise self.error("expected op with scalar input")


class CopyOp(LinalgOp):
    """Every element becomes that of `source`, converted to the element type of `outs`."""

    name = "linalg.copy"
    source = Operand(0, Type)
    outs = Operand(1, ShapedType)


class MatmulOp(LinalgOp):
    """`outs + lhs @ rhs`. The inputs are converted to the element type of `outs` first."""

    name = "linalg.matmul"
    inherent = ("cast", "indexing_maps", SEGMENTS)
    accumulates = True
    lhs = Operand(0, Type)
    rhs = Operand(1, Type)
    outs = Operand(2, ShapedType)

    @property
    def loops(self) -> list[tuple[int, ...]]:
        m, n, k = range(3)
        return [(m, k), (k, n), (m, n)]

    @property
    def indexing_maps(self) -> tuple[AffineMap, ...]:
        return tuple(AffineMap.projection(3, loops) for loops in self.loops)

    def generic_attributes(self) -> dict[str, Attribute]:
        return super().generic_attributes() | {"indexing_maps": self.indexing_maps}

    def adopt_generic(self) -> bool:
        self.attributes.pop("linalg.memoized_indexing_maps", None)
        return (
            self.attributes.pop("indexing_maps", self.indexing_maps) == self.indexing_maps and super().adopt_generic()
        )
