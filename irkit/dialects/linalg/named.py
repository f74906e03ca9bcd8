"""The linalg ops whose name implies their maps and their body."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import ClassVar, Self

from irkit import ir
from irkit.dialects.common import element_type
from irkit.dialects.linalg.bodies import ARITHMETIC, Recipe, build_body, wiring
from irkit.dialects.linalg.generic import listed_dimensions, parse_dimensions
from irkit.dialects.linalg.structured import InsOutsOp, LinalgOp, parse_operands, tensor_types
from irkit.ir.affine import AffineExpr, Variable, binary
from irkit.ir.attributes import BARE_NAME, format_attribute
from irkit.ir.operands import segments

shared_body = lru_cache(maxsize=1024)(build_body)
projection = lru_cache(maxsize=1024)(ir.AffineMap.projection)


@lru_cache(maxsize=1024)
def maps_of(formula: str, strides: tuple[int, ...], dilations: tuple[int, ...]) -> tuple[ir.AffineMap, ...]:
    """Read `mnk: mk, kn -> mn`: the loops in order, and each operand's indices. `w+k` is place `k` in window `w`."""
    loops, *operands = re.split(":|,|->", formula)
    windows = re.findall(r"\w\+\w", formula)

    def expression(index: str) -> AffineExpr:
        start, *place = (Variable("d", loops.index(letter)) for letter in index.split("+"))
        if not place:
            return start
        number = windows.index(index)
        return binary("+", binary("*", start, strides[number]), binary("*", place[0], dilations[number]))

    return tuple(ir.AffineMap(len(loops), tuple(map(expression, re.findall(r"\w(?:\+\w)?", o)))) for o in operands)


class NamedOp(LinalgOp):
    inherent: ClassVar[tuple[str, ...]] = (ir.SEGMENTS,)
    region_count = 0  # The name implies the body.
    formula: ClassVar[str] = ""  # With none, it works element by element.
    recipe: Recipe = Recipe()

    def __init__(self, *operands: ir.Value) -> None:
        """The inputs, then `outs`."""
        super().__init__(operands, tensor_types(operands[-1:]))

    @property
    def usual_maps(self) -> tuple[ir.AffineMap, ...]:
        if self.formula:
            return maps_of(self.formula, self._window("strides"), self._window("dilations"))
        every = range(self.rank)
        return tuple(projection(len(every), every if ir.shape_of(value.type) else ()) for value in self.operands)

    def _window(self, name: str) -> tuple[int, ...]:
        count, given = self.formula.count("+"), self.attributes.get(name)
        if given is None or not count:
            return (1,) * count
        if not isinstance(given, ir.ElementsAttr) or given.shape != (count,) or given.element_type.text != "i64":
            raise self.op_error(f"needs {name} of the type 'tensor<{count}xi64>'")
        return given.bits * (count // len(given.bits))

    @property
    def indexing_maps(self) -> Sequence[ir.AffineMap]:
        maps = self.attributes.get("indexing_maps") if "indexing_maps" in self.inherent else None
        return maps if isinstance(maps, tuple) else self.usual_maps

    @property
    def _body_key(self) -> tuple[Recipe, tuple[ir.Type, ...]]:
        is_unsigned = "cast_unsigned" in str(self.attributes.get("cast"))
        recipe = self.recipe._replace(unsigned=True) if is_unsigned else self.recipe
        return recipe, tuple(map(element_type, self.operands))

    @property
    def body(self) -> ir.Block:
        """Shared between the ops of one kind, so not to be changed."""
        if body := shared_body(*self._body_key):
            return body
        inputs = ir.commas(dict.fromkeys(f"'{element_type(value)}'" for value in self.inputs))
        raise self.op_error(f"cannot compute '{element_type(self.operands[-1])}' elements from {inputs}")

    @classmethod
    def parse(cls, parser: ir.Parser) -> Self:
        attributes: dict[str, ir.Attribute] = {}
        if "indexing_maps" in cls.inherent and parser.take_keyword("indexing_maps"):
            parser.expect("=")
            attributes["indexing_maps"] = parser.attribute()
        attributes |= parser.dictionary()
        start, ins, outs = parser.position, parse_operands(parser, "ins"), parse_operands(parser, "outs")
        if not ins or len(outs) != 1:
            raise parser.error(f"{cls.name} takes its inputs in 'ins(...)', and then one operand in 'outs(...)'", start)
        attributes |= parser.dictionary()
        return cls.create(ins + outs, parser.result_types() if parser.take("->") else [], attributes)

    def print(self, printer: ir.Printer) -> str:
        maps = self.attributes.get("indexing_maps") if "indexing_maps" in self.inherent else None
        text = f" indexing_maps = {format_attribute(maps)}" if maps else ""
        attributes = printer.attributes(self, "kind", *(["indexing_maps"] if maps else []))
        return f"{text}{attributes}{self.print_operands(printer)}{self.print_results()}"

    def generic_attributes(self) -> dict[str, ir.Attribute]:
        maps = {"indexing_maps": tuple(self.indexing_maps)} if "indexing_maps" in self.inherent else {}
        return self.attributes | maps | (segments(self.inputs, self.inits) if ir.SEGMENTS in self.inherent else {})

    def generic_regions(self) -> tuple[ir.Region, ...]:
        return (ir.Region(filter(None, [build_body(*self._body_key)])),)

    def adopt_generic(self) -> bool:
        """The body is implied by the op's name, so it is dropped, provided that it is the usual one."""
        self.attributes.pop("linalg.memoized_indexing_maps", None)
        if len(self.operands) < 2:
            return False
        if "indexing_maps" in self.inherent and self.indexing_maps == self.usual_maps:
            self.attributes.pop("indexing_maps", None)
        given, usual = [block for region in self.regions for block in region.blocks], shared_body(*self._body_key)
        self.regions = ()
        return usual is not None and wiring(given) == wiring([usual])

    def verify(self, rules: ir.Rules) -> None:
        super().verify(rules)
        _ = self.body  # Raises if the elements allow none.


class TableOp(NamedOp, InsOutsOp):
    """A named op that is a row in `table.py`."""


class FillOp(NamedOp):
    """Every element becomes `value`."""

    name = "linalg.fill"
    value = ir.Operand(0, ir.Type)
    outs = ir.Operand(1, ir.ShapedType)

    def verify(self, rules: ir.Rules) -> None:
        if self.value.type != self.outs.type.element_type and not isinstance(self.value.type, ir.ShapedType):
            raise self.op_error(
                f"expected fill value type ('{self.value.type}') to match output element type "
                f"('{self.outs.type.element_type}')"
            )
        super().verify(rules)
        if isinstance(self.value.type, ir.ShapedType):
            raise self.error("expected op with scalar input")


class CopyOp(NamedOp):
    """Every element becomes that of `source`, converted to the element type of `outs`."""

    name = "linalg.copy"
    inherent = ("cast", ir.SEGMENTS)
    source = ir.Operand(0, ir.Type)
    outs = ir.Operand(1, ir.ShapedType)


class MatmulOp(NamedOp):
    """`outs + lhs @ rhs`. The inputs are converted to the element type of `outs` first."""

    name = "linalg.matmul"
    inherent = ("cast", "indexing_maps", ir.SEGMENTS)
    formula = "mnk: mk, kn -> mn"
    recipe = Recipe("mul", accumulate="add")
    lhs = ir.Operand(0, ir.Type)
    rhs = ir.Operand(1, ir.Type)
    outs = ir.Operand(2, ir.ShapedType)


class ElementwiseOp(TableOp):
    """Any of the elementwise ops, chosen by `kind`, with maps of its own if it likes."""

    name = "linalg.elementwise"
    inherent = ("kind", "indexing_maps", ir.SEGMENTS)

    @property
    def _body_key(self) -> tuple[Recipe, tuple[ir.Type, ...]]:
        kind = str(self.attributes.get("kind")).removeprefix("#linalg.elementwise_kind<").removesuffix(">")
        return Recipe(kind, converts=False), super()._body_key[1]

    @classmethod
    def parse(cls, parser: ir.Parser) -> Self:
        for token in ("kind", "=", "#linalg.elementwise_kind"):  # LLVM main leaves these out.
            parser.take(token)
        start, kinds = parser.position, parser.bracketed("<", lambda: parser.require(BARE_NAME, "a kind"))
        if len(kinds) != 1 or kinds[0] not in ARITHMETIC:
            raise parser.error(f"expected one of these kinds: {ir.commas(ARITHMETIC)}", start)
        op = super().parse(parser)
        op.attributes["kind"] = ir.OpaqueAttr(f"#linalg.elementwise_kind<{kinds[0]}>")
        return op

    def print(self, printer: ir.Printer) -> str:
        return f" kind={self.attributes['kind']}{super().print(printer)}"


class RearrangeOp(NamedOp):
    """Moves elements, as the list of dimensions in its one attribute says."""

    recipe = Recipe(converts=False)
    has_exact_shapes = True
    source = ir.Operand(0, ir.ShapedType)
    outs = ir.Operand(1, ir.ShapedType)

    @property
    def dimensions(self) -> list[int]:
        return listed_dimensions(self, self.inherent[0], self.rank)

    @classmethod
    def parse(cls, parser: ir.Parser) -> Self:
        ins, outs = parse_operands(parser, "ins"), parse_operands(parser, "outs")
        attributes = parse_dimensions(parser, cls.inherent[0]) | parser.dictionary()
        return cls.create(ins + outs, tensor_types(outs), attributes)

    def print(self, printer: ir.Printer) -> str:
        (name,) = self.inherent
        listed = list(self.attributes[name].values)
        return f"{self.print_operands(printer)} {name} = {listed}{printer.attributes(self, name)}"


class TransposeOp(RearrangeOp):
    """Dimension `i` of the result is dimension `permutation[i]` of the source."""

    name = "linalg.transpose"
    result_name = "transposed"
    inherent = ("permutation",)

    @property
    def usual_maps(self) -> tuple[ir.AffineMap, ...]:
        inverse = sorted(range(len(self.dimensions)), key=self.dimensions.__getitem__)
        return ir.AffineMap.projection(self.rank, inverse), projection(self.rank, range(len(inverse)))


class BroadcastOp(RearrangeOp):
    """Repeats the source along the listed dimensions of the result."""

    name = "linalg.broadcast"
    result_name = "broadcasted"
    inherent = ("dimensions",)

    @property
    def usual_maps(self) -> tuple[ir.AffineMap, ...]:
        kept = [dim for dim in range(self.rank) if dim not in self.dimensions]
        return ir.AffineMap.projection(self.rank, kept), projection(self.rank, range(self.rank))
