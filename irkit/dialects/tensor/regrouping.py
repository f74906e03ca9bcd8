"""The tensor ops that give their elements another shape: reshapes, padding and concatenation."""

from typing import Self

from irkit.dialects.common import required
from irkit.dialects.regions import YieldLikeOp, verify_body
from irkit.dialects.reshapes import CollapseLikeOp, ExpandLikeOp
from irkit.dialects.slices import MixedListsOp, dynamic, parse_mixed, print_mixed, static
from irkit.ir import UNIT, Operand, Operands, Operation, Parser, Printer, Rules, implies
from irkit.ir.core import SEGMENTS
from irkit.ir.syntax.printer import signature
from irkit.ir.types import DYNAMIC, IndexType, RankedTensorType, index


class CollapseShapeOp(CollapseLikeOp):
    name = "tensor.collapse_shape"
    result_name = "collapsed"
    result_kinds = (RankedTensorType,)
    source = Operand(0, RankedTensorType)


class ExpandShapeOp(ExpandLikeOp):
    name = "tensor.expand_shape"
    result_name = "expanded"
    result_kinds = (RankedTensorType,)
    source = Operand(0, RankedTensorType)
    size = Operands(1, IndexType)


class YieldOp(YieldLikeOp):
    name = "tensor.yield"


class PadOp(MixedListsOp):
    """The source with a border around it. The body gives the border's element at each index."""

    name = "tensor.pad"
    result_name = "padded"
    static_lists = ("static_low", "static_high")
    inherent = (*static_lists, "nofold", SEGMENTS)
    result_kinds = (RankedTensorType,)
    region_count = 1
    is_ordered = True
    source = Operand(0, RankedTensorType)
    low, high = Operands(1, IndexType), Operands(2, IndexType)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        source, nofold, lists = parser.name(), {"nofold": UNIT} if parser.take_keyword("nofold") else {}, []
        for word in ("low", "high"):
            parser.keyword(word)
            lists.append(parse_mixed(parser))
        body, attributes = parser.region(), parser.dictionary() | nofold | cls.static_parts(lists)
        source_type, type = parser.conversion()
        return cls([parser.resolve(source, source_type), *dynamic(lists[0] + lists[1])], [type], attributes, [body])

    def print(self, printer: Printer) -> str:
        low, high = (print_mixed(printer, numbers) for numbers in self.lists)
        text = f" {printer.name(self.source)}{' nofold' if 'nofold' in self.attributes else ''} low[{low}] high[{high}]"
        rest = f"{printer.attributes(self, *self.inherent)} : {self.source.type} to {self.result.type}"
        return f"{text} {printer.region(self.regions[0], entry_label=True)}{rest}"

    def verify(self, rules: Rules) -> None:
        source, (low, high) = self.source.type, map(static, self.lists)
        if not len(low) == len(high) == source.rank:
            raise self.op_error(f"needs {source.rank} numbers in each of low and high")
        padded = source.with_shape(a + size + b for a, size, b in zip(low, source.shape, high, strict=True))
        if not implies(self.result.type.shape, padded.shape) or self.result.type.element_type != source.element_type:
            raise self.op_error(f"gives '{padded}', but says '{self.result.type}'")
        verify_body(self.regions[0], [index] * source.rank, YieldOp, [source.element_type])


class ConcatOp(Operation):
    """Its operands, one after another along one dimension."""

    name = "tensor.concat"
    result_name = "concat"
    inherent = ("dim",)
    result_kinds = (RankedTensorType,)
    inputs = Operands(0, RankedTensorType)

    @property
    def dim(self) -> int:
        return required(self, "dim", int)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        parser.keyword("dim")
        parser.expect("(")
        dim = parser.integer()
        parser.expect(")")
        names, attributes = parser.separated(parser.name), parser.dictionary()
        parser.expect(":")
        type = parser.function_type()
        return cls(parser.resolve_all(names, type.inputs), type.results, attributes | {"dim": dim})

    def print(self, printer: Printer) -> str:
        return f" dim({self.dim}) {printer.list(self.operands)}{printer.attributes(self, 'dim')} : {signature(self)}"

    def verify(self, rules: Rules) -> None:
        result, types = self.result.type, [value.type for value in self.inputs]
        kinds = {(type.rank, type.element_type) for type in (*types, result)}
        if not types or len(kinds) > 1 or not 0 <= self.dim < result.rank:
            raise self.op_error(f"needs tensors of one rank and element type, which have a dimension {self.dim}")
        for dim, size in enumerate(result.shape):
            sizes = [type.shape[dim] for type in types]
            if len({size, *([sum(sizes)] if dim == self.dim else sizes)} - {DYNAMIC}) > 1:
                raise self.op_error(f"cannot make the size {size} of dimension {dim} from the sizes {sizes}")
