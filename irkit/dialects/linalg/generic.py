"""The linalg ops whose body is written out: `generic`, and its two common cases `map` and `reduce`."""

from collections.abc import Sequence
from typing import Self

from irkit import ir
from irkit.dialects.common import element_type
from irkit.dialects.linalg.structured import InsOutsOp, LinalgOp, YieldOp, parse_operands, tensor_types
from irkit.dialects.regions import verify_body
from irkit.dialects.scalar import ScalarOp
from irkit.ir.attributes import BARE_NAME, format_dictionary
from irkit.ir.core import find_op
from irkit.ir.operands import segments, stored_segments

ITERATORS = {kind: ir.OpaqueAttr(f"#linalg.iterator_type<{kind}>") for kind in ("parallel", "reduction")}
TRAITS = ("doc", "indexing_maps", "iterator_types", "library_call")


class WrittenOutOp(InsOutsOp):
    output_name = "init"

    def name_hint(self, value: ir.Value) -> str | None:
        if value.owner is self:
            return self.result_name
        return "in" if value in self.body.arguments[: len(self.inputs)] else self.output_name

    def verify(self, rules: ir.Rules) -> None:
        super().verify(rules)
        elements = [element_type(operand) for operand in self.operands]
        verify_body(self.regions[0], elements, YieldOp, elements[len(self.inputs) :])


class GenericOp(WrittenOutOp):
    """Any nest of loops. Every other linalg op is short for one of these."""

    name = "linalg.generic"
    output_name = "out"
    inherent = (*TRAITS, ir.SEGMENTS)
    indexing_maps = ir.Attr("indexing_maps", tuple)
    iterator_types = ir.Attr("iterator_types", tuple)

    @property
    def segment_sizes(self) -> Sequence[int]:
        return stored_segments(self)

    @classmethod
    def parse(cls, parser: ir.Parser) -> Self:
        start, attributes = parser.position, parser.attribute()
        if not isinstance(attributes, dict):
            raise parser.error("expected {indexing_maps = [...], iterator_types = [...]}", start)
        ins, outs = parse_operands(parser, "ins"), parse_operands(parser, "outs")
        if parser.take_keyword("attrs"):
            parser.expect("=")
            attributes = attributes | parser.dictionary()
        body, types = parser.region(), parser.result_types() if parser.take("->") else []
        return cls(ins + outs, types, attributes | segments(ins, outs), [body])

    def print(self, printer: ir.Printer) -> str:
        traits = format_dictionary({name: self.attributes[name] for name in TRAITS if name in self.attributes})
        rest = printer.attributes(self, *TRAITS, keyword=" attrs = ")
        body = printer.region(self.regions[0], entry_label=True)
        return f" {traits}{self.print_operands(printer)}{rest} {body}{self.print_results()}"

    def generic_attributes(self) -> dict[str, ir.Attribute]:
        return self.attributes | {"iterator_types": tuple(ITERATORS[kind] for kind in self.iterator_types)}

    def adopt_generic(self) -> bool:
        if isinstance(kinds := self.attributes.get("iterator_types"), tuple):
            names = {attribute.text: kind for kind, attribute in ITERATORS.items()}
            self.attributes["iterator_types"] = tuple(names.get(str(kind), kind) for kind in kinds)
        return True

    def verify(self, rules: ir.Rules) -> None:
        super().verify(rules)
        kinds, loops = self.iterator_types, self.indexing_maps[0].dims
        if len(kinds) != loops or not all(kind in tuple(ITERATORS) for kind in kinds):
            raise self.op_error(f'needs {loops} iterator_types, each "parallel" or "reduction"')


class IndexOp(ir.Operation):
    """How far one of the loops around it has come."""

    name = "linalg.index"
    inherent = ("dim",)
    result_kinds = (ir.IndexType,)
    assembly_format = " int($dim) attr-dict : type($result)"
    dim = ir.Attr("dim", int)

    def verify(self, rules: ir.Rules) -> None:
        loops = len(self.parent.iterator_types) if isinstance(self.parent, LinalgOp) else 0
        if not 0 <= self.dim < loops and not isinstance(self.parent, ir.UnregisteredOp):
            raise self.op_error(f"asks for loop {self.dim}, but is in the body of {loops} linalg loops")


def parse_dimensions(parser: ir.Parser, keyword: str) -> dict[str, ir.Attribute]:
    """`keyword = [1, 0]`."""
    parser.keyword(keyword)
    parser.expect("=")
    return {keyword: ir.DenseArrayAttr(ir.i64, tuple(parser.bracketed("[", parser.integer)))}


def listed_dimensions(op: ir.Operation, name: str, rank: int) -> list[int]:
    """An attribute that lists some of the numbers below `rank`, each at most once."""
    values = op.required(name, ir.DenseArrayAttr).values
    if len(dims := [dim for dim in dict.fromkeys(values) if isinstance(dim, int) and 0 <= dim < rank]) < len(values):
        raise op.op_error(f"needs {name} that are different and below {rank}, but has {list(values)}")
    return dims


class ShortFormOp(WrittenOutOp):
    """Its body may be given by the name of one op, as in `linalg.map { arith.addf }`."""

    has_exact_shapes = True

    def short_operands(self, arguments: list[ir.Value]) -> list[ir.Value]:
        """What that one op takes."""
        return arguments[:-1]

    @classmethod
    def parse(cls, parser: ir.Parser) -> Self:
        start, kind, flags = parser.position, None, {}
        if parser.take("{"):
            kind, flags = find_op(parser.require(BARE_NAME, "the name of an op")), parser.dictionary()
            if not kind or not issubclass(kind, ScalarOp):
                raise parser.error("expected an op of arith or math in these braces", start)
            parser.expect("}")
        ins, outs = parse_operands(parser, "ins"), parse_operands(parser, "outs")
        attributes = (parse_dimensions(parser, "dimensions") if cls.inherent else {}) | parser.dictionary()
        if not kind or not outs:
            region = parser.region(parser.bracketed("(", parser.argument))
            return cls(ins + outs, tensor_types(outs), attributes, [region])
        body = ir.Block(map(element_type, ins + outs))
        op = cls(ins + outs, tensor_types(outs), attributes, [ir.Region([body])])
        payload = body.insert(kind.create(op.short_operands(body.arguments), [element_type(outs[-1])], flags))
        payload.location = body.insert(YieldOp(payload.results)).location = ir.Location(parser.source, start)
        return op

    def print(self, printer: ir.Printer) -> str:
        text = self.print_operands(printer)
        text += f" dimensions = {list(self.attributes['dimensions'].values)}" if self.inherent else ""
        text += printer.attributes(self, "dimensions")
        payload, *rest = self.body
        is_alone = [op.operands for op in rest] == [payload.results] and isinstance(payload, ScalarOp)
        if is_alone and payload.operands == self.short_operands(self.body.arguments):
            return f" {{ {payload.name}{printer.attributes(payload)} }}{text}"
        return f"{text} ({printer.arguments(self.body)}) {printer.region(self.regions[0])}"


class MapOp(ShortFormOp):
    """Runs its body on the elements at each index of operands that have one shape."""

    name = "linalg.map"
    result_name = "mapped"

    @property
    def indexing_maps(self) -> Sequence[ir.AffineMap]:
        return [ir.AffineMap.projection(self.rank, range(self.rank))] * len(self.operands)

    def adopt_generic(self) -> bool:
        """Before MLIR 22 the body had no argument for the output."""
        if self.operands and self.regions and self.regions[0].blocks and len(self.body.arguments) == len(self.inputs):
            self.body.arguments.append(ir.Value(element_type(self.operands[-1]), self.body))
        return True


class ReduceOp(ShortFormOp):
    """Folds the listed dimensions of its inputs into the outputs."""

    name = "linalg.reduce"
    result_name = "reduced"
    inherent = ("dimensions",)

    @property
    def segment_sizes(self) -> Sequence[int]:
        return [len(self.operands) // 2] * 2

    @property
    def indexing_maps(self) -> Sequence[ir.AffineMap]:
        rank = len(ir.shape_of(self.operands[0].type) or ()) if self.operands else 0
        reduced = listed_dimensions(self, "dimensions", rank)
        sides = range(rank), [dim for dim in range(rank) if dim not in reduced]
        return [ir.AffineMap.projection(rank, dims) for dims in sides for _ in self.inputs]

    def short_operands(self, arguments: list[ir.Value]) -> list[ir.Value]:
        return [arguments[-1], *arguments[:-1]]
