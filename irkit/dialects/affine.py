"""The affine dialect, of which irkit needs only the index arithmetic that tiling leaves behind."""

from typing import Self

from irkit import ir


class MapOp(ir.Operation):
    """An op on the results of a map. Its operands are the map's dimensions, and then its symbols."""

    inherent = ("map",)
    result_kinds = (ir.IndexType,)
    operand = ir.Operands(0, ir.IndexType)
    map = ir.Attr("map", ir.AffineMap)

    @classmethod
    def parse(cls, parser: ir.Parser) -> Self:
        start, map, dims = parser.position, parser.attribute(), parser.names("(")
        if not isinstance(map, ir.AffineMap) or map.dims != len(dims):
            raise parser.error(f"expected an affine map with {len(dims)} dimensions, one for each operand", start)
        symbols = parser.names("[") if parser.at("[") else []
        return cls(parser.indices(dims + symbols), [ir.index], parser.dictionary() | {"map": map})

    def print(self, printer: ir.Printer) -> str:
        dims, symbols = printer.list(self.operands[: self.map.dims]), printer.list(self.operands[self.map.dims :])
        return f" {self.map}({dims}){f'[{symbols}]' if symbols else ''}{printer.attributes(self, 'map')}"

    def verify(self, rules: ir.Rules) -> None:
        if len(self.operands) != (needed := self.map.dims + self.map.symbols):
            raise self.op_error(f"has {len(self.operands)} operands, but its map takes {needed}")
        if not self.map.results or (isinstance(self, ApplyOp) and len(self.map.results) > 1):
            raise self.op_error(f"cannot make one number from the {len(self.map.results)} results of its map")


class ApplyOp(MapOp):
    name = "affine.apply"


class MinOp(MapOp):
    name = "affine.min"


class MaxOp(MapOp):
    name = "affine.max"
