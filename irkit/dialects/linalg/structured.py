"""What every linalg op is: loops, a map from the loops to each operand's indices, and a body that runs on elements."""

from collections.abc import Sequence

from irkit import ir
from irkit.dialects.regions import YieldLikeOp


class YieldOp(YieldLikeOp):
    name = "linalg.yield"


def parse_operands(parser: ir.Parser, keyword: str) -> list[ir.Value]:
    """`ins(%a, %b : A, B)`, or nothing."""
    if not parser.take_keyword(keyword):
        return []
    parser.expect("(")
    values = parser.typed_operands()
    parser.expect(")")
    return values


def tensor_types(values: Sequence[ir.Value]) -> list[ir.Type]:
    return [value.type for value in values if isinstance(value.type, ir.TensorType)]


class LinalgOp(ir.DestinationStyleOp, ir.SingleBlockOp):
    """Its body gets an element of each operand, and yields the new element of each of the `outs`."""

    result_kinds = None
    has_exact_shapes = False  # Must its operands agree even on which sizes are `?`

    @property
    def indexing_maps(self) -> Sequence[ir.AffineMap]:
        """For each operand, which of its elements each point of the loops takes."""
        raise NotImplementedError

    @property
    def iterator_types(self) -> Sequence[str]:
        """A loop is a reduction if it stays on one element of the output."""
        out = self.indexing_maps[-1]
        return ["parallel" if loop in out.result_dims else "reduction" for loop in range(out.dims)]

    @property
    def init_numbers(self) -> range:
        return range(len(self.operands) - self.segment_sizes[-1], len(self.operands))

    @property
    def inputs(self) -> list[ir.Value]:
        return self.operands[: self.init_numbers.start]

    @property
    def loops(self) -> list[tuple[int, ...]]:
        """For each operand, the loop that runs along each of its dimensions. A scalar input has none.

        This tells all only where each map is a projected permutation: an index such as `d0 + d1` is left out.
        """
        return [tuple(loop for loop in map.result_dims if loop is not None) for map in self.indexing_maps]

    @property
    def rank(self) -> int:
        """That of its last operand."""
        return len(ir.shape_of(self.operands[-1].type) or ())

    @property
    def effects(self) -> ir.Effect:
        return ir.Effect.NONE if self.results else ir.Effect.READ | ir.Effect.WRITE

    def overwrites(self, number: int) -> bool:
        return self.indexing_maps[number].permutation is not None and not self.body.arguments[number].uses

    def print_operands(self, printer: ir.Printer) -> str:
        groups = (("ins", self.inputs), ("outs", self.inits))
        return "".join(f" {keyword}({printer.typed(values)})" for keyword, values in groups if values)

    def print_results(self) -> str:
        types = ir.commas(result.type for result in self.results)
        return f" -> ({types})" if len(self.results) > 1 else f" -> {types}" if types else ""

    def verify(self, rules: ir.Rules) -> None:
        if len(self.results) != (tensors := len(tensor_types(self.inits))):
            raise self.op_error(
                f"expected the number of tensor results ({len(self.results)}) to be equal to the number of "
                f"output tensors ({tensors})"
            )
        for number, result in zip(self.init_numbers, self.results, strict=False):
            if result.type != self.operands[number].type:
                raise self.op_error(
                    f"expected type of operand #{number} ('{self.operands[number].type}') to match type of "
                    f"corresponding result ('{result.type}')"
                )
        if any(isinstance(value.type, ir.BaseMemRefType if tensors else ir.TensorType) for value in self.operands):
            raise self.op_error("expected to have pure tensor or buffer semantics")
        maps = self.indexing_maps
        if not maps or len(maps) != len(self.operands) or not all(isinstance(map, ir.AffineMap) for map in maps):
            raise self.op_error(f"needs an indexing map for each of its {len(self.operands)} operands")
        sizes = self._loop_sizes(maps)
        # MLIR compares sizes only if the first mention of every loop is static.
        if self.has_exact_shapes or ir.DYNAMIC not in sizes:
            self._verify_sizes(maps, sizes)

    def _loop_sizes(self, maps: Sequence[ir.AffineMap]) -> list[ir.Dim]:
        sizes: dict[int | None, ir.Dim] = {}
        for number, (operand, map) in enumerate(zip(self.operands, maps, strict=True)):
            if isinstance(operand.type, ir.ShapedType) and not isinstance(operand.type, ir.RankedType):
                raise self.op_error(f"operand #{number} must be ranked, but got '{operand.type}'")
            if map.symbols or map.dims != maps[0].dims:
                raise self.op_error(f"indexing map #{number} must have {maps[0].dims} dimensions and no symbols")
            if len(shape := ir.shape_of(operand.type) or ()) != len(map.results):
                raise self.op_error(
                    f"expected operand #{number} rank ({len(shape)}) to match the result rank of indexing_map "
                    f"({len(map.results)})"
                )
            sizes = dict(zip(reversed(map.result_dims), reversed(shape), strict=True)) | sizes
        if unknown := [f"d{loop}" for loop in range(maps[0].dims) if loop not in sizes]:
            raise self.op_error(f"has no operand that gives the length of the loop {unknown[0]}")
        return [sizes[loop] for loop in range(maps[0].dims)]

    def _verify_sizes(self, maps: Sequence[ir.AffineMap], sizes: list[ir.Dim]) -> None:
        for number, (operand, map) in enumerate(zip(self.operands, maps, strict=True)):
            for dim, (loop, size) in enumerate(zip(map.result_dims, ir.shape_of(operand.type) or (), strict=True)):
                if size in (ir.DYNAMIC, 0) and not self.has_exact_shapes:
                    continue
                if loop is not None and size != sizes[loop]:
                    raise self.op_error(
                        f"inferred input/output operand #{number} has shape's dimension #{dim} to be "
                        f"{sizes[loop]}, but found {size}"
                    )
                if loop is None and isinstance(size, int) and 0 not in sizes:
                    first, last = (map.evaluate(corner)[dim] for corner in ([0] * map.dims, [n + -1 for n in sizes]))
                    if not 0 <= min(first, last) <= max(first, last) < size:
                        raise self.op_error(f"takes the indices {first} to {last} of {size} in operand #{number}")


class InsOutsOp(LinalgOp):
    """A linalg op whose operands have no names of their own."""

    ins = ir.Operands(0, ir.Type)
    outs = ir.Operands(1, ir.ShapedType)

    @property
    def segment_sizes(self) -> Sequence[int]:
        return len(self.operands) - 1, 1
