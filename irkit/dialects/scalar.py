"""What `arith` and `math` share: ops on numbers, which also work on tensors, element by element."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

from irkit import ir
from irkit.dialects.common import element_type
from irkit.ir.attributes import BARE_NAME

ROUNDING_MODES = ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away")
FASTMATH = ("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn")
FLAG_SETS = {"fastmath": ("fastmath", (*FASTMATH, "fast")), "overflowFlags": ("overflow", ("nsw", "nuw"))}
KEYWORD_FLAGS = {"isExact": "exact", "nonNeg": "nneg"}
FLOAT, INTEGER, INTEGER_OR_INDEX, NUMBER, BOOL, ANY = "float", "integer", "integer or index", "a number", "i1", "any"
KINDS: dict[str, Callable[[ir.Type], bool]] = {
    FLOAT: lambda type: isinstance(type, ir.FloatType),
    INTEGER: lambda type: isinstance(type, ir.IntegerType) and not type.signedness,
    INTEGER_OR_INDEX: lambda type: type == ir.index or KINDS[INTEGER](type),
    NUMBER: lambda type: KINDS[INTEGER](type) or KINDS[FLOAT](type),
    BOOL: lambda type: type == ir.i1,
    ANY: lambda type: True,
}


class ScalarOp(ir.Operation):
    """Its operands and results have the one type that is written, but for the `i1` result of a test."""

    takes: ClassVar[Sequence[str]]  # One of KINDS for each operand,
    gives: ClassVar[Sequence[str]]  # and for each result.
    predicates: ClassVar[Sequence[str]] = ()
    second: ClassVar[Sequence[int]] = ()  # Or two are written, and these of its operands and results have the second.
    separator = ", "  # Between two written types.
    result_kinds = None
    operand = ir.Operands(0, ir.Type)

    @property
    def flags(self) -> frozenset[str]:
        """The promises that it makes, such as `nsw` or `nnan`. If one is false, the result is poison."""
        words = {word for name, word in KEYWORD_FLAGS.items() if name in self.attributes}
        words |= {word for name in FLAG_SETS if name in self.attributes for word in self._flag_set(name)}
        return frozenset(words | set(FASTMATH) if "fast" in words else words) - {"none", "fast"}

    def _flag_set(self, name: str) -> list[str]:
        text = str(self.attributes[name]).removeprefix(f"#arith.{FLAG_SETS[name][0]}<").removesuffix(">")
        return text.replace(" ", "").split(",")

    @property
    def predicate(self) -> str:
        return self.predicates[int(self.attributes["predicate"])]

    @property
    def rounding_mode(self) -> str | None:
        return ROUNDING_MODES[self.attributes["roundingmode"].value] if "roundingmode" in self.attributes else None

    @classmethod
    def signature_for(cls, written: list[ir.Type]) -> tuple[list[ir.Type], list[ir.Type]]:
        """The types of the operands and of the results, from those that are written."""
        first, count = written[0], len(cls.takes)
        test = first.with_element_type(ir.i1) if isinstance(first, ir.TensorType) else ir.i1
        usual = [first] * count + [test if kind == BOOL else first for kind in cls.gives]
        types = [written[-1] if number in cls.second else type for number, type in enumerate(usual)]
        return types[:count], types[count:]

    @property
    def written_types(self) -> list[ir.Type]:
        return [(*self.operands, *self.results)[number].type for number in (0, *self.second[:1])]

    @classmethod
    def parse(cls, parser: ir.Parser) -> Self:
        start, attributes = parser.position, dict[str, ir.Attribute]()
        if cls.predicates:
            word = parser.name_or_string("a predicate")
            if word not in cls.predicates:
                raise parser.error(f"'{word}' is not a predicate of {cls.name}: use {ir.commas(cls.predicates)}", start)
            attributes["predicate"] = cls.predicates.index(word)
            parser.expect(",")
        names = parser.separated(parser.name)
        while not parser.at(("{", ":")):
            attributes |= cls._parse_flag(parser)
        attributes |= parser.dictionary()
        written = [parser.colon_type(), *([parser.type()] if cls.second and parser.take(cls.separator.strip()) else [])]
        if written[-1].text.startswith("vector<"):
            raise parser.error(f"irkit reads '{cls.name}' on vectors only in generic form, as an unknown op", start)
        operand_types, result_types = cls.signature_for(written)
        return cls.create(parser.resolve_all(names, operand_types), result_types, attributes)

    @classmethod
    def _parse_flag(cls, parser: ir.Parser) -> dict[str, ir.Attribute]:
        for name in cls.inherent:
            if name in KEYWORD_FLAGS and parser.take_keyword(KEYWORD_FLAGS[name]):
                return {name: ir.UNIT}
            if name in FLAG_SETS and parser.take_keyword(keyword := FLAG_SETS[name][0]):
                words = parser.bracketed("<", lambda: parser.require(BARE_NAME, "a flag"))
                return {name: ir.OpaqueAttr(f"#arith.{keyword}<{','.join(words)}>")}
            if name == "roundingmode" and (mode := next(filter(parser.take_keyword, ROUNDING_MODES), None)):
                return {name: ir.IntegerAttr(ROUNDING_MODES.index(mode), ir.i32)}
        raise parser.expected("':'")

    def print(self, printer: ir.Printer) -> str:
        words = [f"{self.predicate},"] if self.predicates else []
        words += filter(None, (printer.list(self.operands), self.rounding_mode))
        words += [word for name, word in KEYWORD_FLAGS.items() if name in self.attributes]
        words += [str(self.attributes[name]).removeprefix("#arith.") for name in FLAG_SETS if name in self.attributes]
        types = self.separator.join(map(str, self.written_types))
        return f" {' '.join(words)}{printer.attributes(self, *self.inherent)} : {types}"

    def adopt_generic(self) -> bool:
        """Generic form spells out flags that are off. Ops on vectors stay unknown."""
        for name in FLAG_SETS:
            if name in self.attributes and self._flag_set(name) == ["none"]:
                del self.attributes[name]
        return not any(value.type.text.startswith("vector<") for value in self.operands)

    def verify(self, rules: ir.Rules) -> None:
        for side, values, kinds in (("operand", self.operands, self.takes), ("result", self.results, self.gives)):
            if len(values) != len(kinds):
                raise self.op_error(f"needs {len(kinds)} {side}s, but has {len(values)}")
            for number, (value, kind) in enumerate(zip(values, kinds, strict=True)):
                is_array = kind != ANY and isinstance(value.type, ir.BaseMemRefType | ir.OpaqueType)
                if is_array or not KINDS[kind](element_type(value)):
                    raise self.op_error(f"{side} #{number} must be {kind}, or a tensor of that, but is '{value.type}'")
        types = [value.type for value in self.operands], [value.type for value in self.results]
        if types != self.signature_for(written := self.written_types):
            raise self.op_error(f"has types that do not go together: {self.signature}")
        first, second = written[0], written[-1]
        same_kind = isinstance(first, ir.TensorType) == isinstance(second, ir.TensorType)
        if first is not second and not (same_kind and ir.compatible_shapes(first, second)):
            raise self.op_error(f"works element by element, but '{first}' and '{second}' differ in shape")
        self._verify_attributes()

    def _verify_attributes(self) -> None:
        if self.predicates and self.attributes.get("predicate") not in range(len(self.predicates)):
            raise self.op_error("requires attribute 'predicate'")
        mode = self.attributes.get("roundingmode")
        if mode is not None and getattr(mode, "value", None) not in range(len(ROUNDING_MODES)):
            raise self.op_error("has an unknown rounding mode")
        for name, (keyword, allowed) in FLAG_SETS.items():
            if name in self.attributes and not set(self._flag_set(name)) <= {"none", *allowed}:
                raise self.op_error(f"has an unknown flag in {keyword}<...>; the flags are: {ir.commas(allowed)}")


def define_ops(dialect: str, names: str, base: type[ScalarOp] = ScalarOp, **traits: Any) -> None:
    """One row of a dialect's table: ops that differ only in their names, and in what they compute."""
    for name in names.split():
        base.define(f"{dialect}.{name}", **traits)
