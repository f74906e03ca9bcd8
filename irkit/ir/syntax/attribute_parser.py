"""Reading attributes, and the aliases (`#map`, `!t`) that stand for attributes and types."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from irkit.ir import attributes, types
from irkit.ir.attributes import BARE_NAME, UNIT, Attribute, DenseArrayAttr, OpaqueAttr, SymbolRefAttr
from irkit.ir.diagnostics import Source
from irkit.ir.limits import MAX_FILE_BYTES
from irkit.ir.syntax.affine_parser import parse_affine_map
from irkit.ir.syntax.elements_parser import blank_elements, parse_dense, parse_sparse
from irkit.ir.syntax.scanner import INTEGER, STRING
from irkit.ir.syntax.type_parser import TypeParser
from irkit.ir.types import Dim, StridedLayout, Type

SIGIL_NAME = re.compile(r"[#!][A-Za-z_$][\w$.-]*", re.ASCII)
NUMBER = re.compile(rf"-?[0-9]+\.[0-9]*(?:[eE][+-]?[0-9]+)?|{INTEGER.pattern}")
WHOLE_ATTRIBUTE = re.compile(r"affine_map<[^<>]*+>[^<>]*+>|-?[0-9][\w.+-]*+ : \w++(?![<$.])")
BOOLEAN = re.compile("true|false")
UPSTREAM_ATTRIBUTES = ("#arith.", "#linalg.", "#dlti.", "#gpu.", "#llvm.", "#sparse_tensor.", "#spirv.")
OPAQUE_KEYWORDS = ("dense", "dense_resource", "sparse", "affine_set", "array")


class Alias(NamedTuple):
    value: Attribute
    length: int  # Of its text, with the aliases inside it written out.
    depth: int


class AttributeParser(TypeParser):
    def __init__(self, source: Source, allow_unregistered: bool = False) -> None:
        super().__init__(source)
        self.allow_unregistered = allow_unregistered
        self.aliases: dict[str, Alias] = {}
        self.expanded = 0

    def attribute(self) -> Attribute:
        return self.remembered(WHOLE_ATTRIBUTE, self._attribute)

    def dictionary(self) -> dict[str, Attribute]:
        """`{name = value, ...}`, or nothing."""
        entries: dict[str, Attribute] = {}

        def entry() -> None:
            start, name = self.position, self.name_or_string("attribute name")
            if name in entries:
                raise self.error(f"duplicate key '{name}' in dictionary attribute", start)
            entries[name] = self.attribute() if self.take("=") else UNIT

        if self.at("{"):
            self.bracketed("{", entry)
        return entries

    def attributes(self, inherent: Sequence[str]) -> dict[str, Attribute]:
        """An op's dictionary. LLVM main writes some entries before it, as `alignment = 64` or `alignment(64)`."""
        entries: dict[str, Attribute] = {}
        while not self.at(":") and (name := next(filter(self.take_keyword, inherent), None)):
            entries[name] = self.integer() if self.take("=") else next(iter(self.bracketed("(", self.attribute)), UNIT)
        return entries | self.dictionary() if self.at("{") else entries

    def symbol(self) -> str:
        self.expect("@")
        return self.name_or_string("a symbol name")

    def _attribute(self) -> Attribute:
        if self.at("["):
            return tuple(self.bracketed("[", self.attribute))
        if self.at("{"):
            return self.dictionary()
        if self.at('"'):
            text = self.string()
            return OpaqueAttr(attributes.quote(text), self.type()) if self.take(":") else text
        if self.at("@"):
            path = [SymbolRefAttr(self.symbol())]
            while self.take("::"):
                path.append(SymbolRefAttr(self.symbol()))
            return path[0] if len(path) == 1 else OpaqueAttr("::".join(map(str, path)))
        if self.at("#"):
            return self.alias_or_dialect_item()
        if NUMBER.match(self.text, self.position):
            return self._number()
        if self.at(("(", "!")):
            return self.type()
        return self._keyword_attribute()

    def _keyword_attribute(self) -> Attribute:
        start, word = self.position, self.require(BARE_NAME, "attribute value")
        if word in ("true", "false", "unit"):
            return UNIT if word == "unit" else word == "true"
        if word == "strided":
            return self._strided()
        if word == "affine_map":
            self.expect("<")
            affine_map = parse_affine_map(self)
            self.expect(">")
            return affine_map
        if word == "array" and self.at(("<i64", "<i32")):
            return self._dense_array()
        if word == "distinct" and self.at("["):
            word += self.balanced()
        elif word not in (*OPAQUE_KEYWORDS, "loc"):
            self.position = start
            return self.type()
        if not self.at("(" if word == "loc" else "<"):
            raise self.expected(f"brackets after '{word}'")
        if word in ("dense", "sparse"):
            self.position = start
            return self.elements()
        return OpaqueAttr(word + self.opaque_body(), self.type() if self.take(":") else None)

    def elements(self, type: Type | None = None) -> Attribute:
        """`dense<...> : type`, with no type if one is given. The literal is skipped until the type is known."""
        word, start = self.require(BARE_NAME, "dense<...>"), self.position
        if not self.at("<"):
            raise self.expected(f"brackets after '{word}'")
        body = self.opaque_body()
        type, end = type or self.colon_type(), self.position
        is_static = isinstance(type, types.RankedTensorType) and type.has_static_shape
        if isinstance(type, types.ShapedType) and not is_static:
            raise self.error(f"a constant needs a tensor type with a static shape, but has '{type}'", start)
        like = blank_elements(type)
        if not like or word not in ("dense", "sparse") or ('"' in body and types.bit_width(like.element_type) % 8):
            return OpaqueAttr(word + body, type)
        self.move_to(start + 1)
        read = parse_dense if word == "dense" else parse_sparse
        attribute = read(self, lambda: self._bits(like.element_type), like)
        self.expect(">")
        self.position = end
        return attribute

    def _bits(self, type: Type) -> int:
        if type == types.i1 and (word := self.match(BOOLEAN)):
            return int(word == "true")
        return self._bits_of(self.position, self.digits(NUMBER, "a number"), type)

    def _number(self) -> Attribute:
        start, text = self.position, self.digits(NUMBER, "a number")
        type = self.type() if self.take(":") else types.f64 if "." in text else types.i64
        if isinstance(type, types.FloatType) and type not in attributes.FLOAT_FORMATS:
            return OpaqueAttr(text, type)
        number = attributes.from_bits(self._bits_of(start, text, type), type)
        return int(number.value) if type == types.i64 else number

    def _bits_of(self, start: int, text: str, type: Type) -> int:
        if isinstance(type, types.FloatType):
            if "." in text:
                return attributes.FloatAttr.nearest(float(text), type).bits
            if not text.startswith("0x"):
                raise self.error("unexpected decimal integer literal for a floating point value", start)
            if int(text, 16) >> type.width:
                raise self.error("hexadecimal float constant out of range for type", start)
            return int(text, 16)
        if "." in text or not isinstance(type, types.IntegerType | types.IndexType):
            kind = "floating point" if "." in text else "integer"
            raise self.error(f"{kind} value not valid for specified type", start)
        value, width = int(text, 16 if "x" in text else 10), types.bit_width(type)
        lowest = 0 if type.text.startswith("u") else -((1 << width) // 2)
        if not lowest <= value < 1 << width:
            raise self.error("integer constant out of range for attribute", start)
        return value % (1 << width)

    def _dim(self) -> Dim:
        return types.DYNAMIC if self.take("?") else self.integer(what="a 64-bit signed integer or '?'")

    def _strided(self) -> StridedLayout:
        self.expect("<")
        strides = tuple(self.bracketed("[", self._dim))
        offset: Dim = 0
        if self.take(","):
            self.keyword("offset")
            self.expect(":")
            offset = self._dim()
        self.expect(">")
        return StridedLayout(strides, offset)

    def _dense_array(self) -> DenseArrayAttr:
        def item() -> Dim:
            return types.DYNAMIC if self.take(str(attributes.DYNAMIC_AS_INT)) else self.integer()

        self.expect("<")
        array = DenseArrayAttr(self.type(), tuple(self.separated(item)) if self.take(":") else ())
        self.expect(">")
        return array

    def alias_definition(self) -> None:
        name_start, name = self.position, self.require(SIGIL_NAME, "an alias name")
        if name in self.aliases:
            raise self.error(f"redefinition of alias '{name}'", name_start)
        self.expect("=")
        start, expanded, self.deepest = self.position, self.expanded, 0
        value = self.type() if name[0] == "!" else self.attribute()
        self.aliases[name] = Alias(value, self.position - start + self.expanded - expanded, self.deepest - 1)

    def _expand(self, alias: Alias) -> Attribute:
        self.expanded += alias.length
        if self.expanded > MAX_FILE_BYTES:
            raise self.error(f"aliases expand to more than {MAX_FILE_BYTES >> 20} MiB, irkit's limit")
        self.reach(self.depth + alias.depth)
        return alias.value

    def alias_or_dialect_item(self) -> Attribute:
        start, name = self.position, self.require(SIGIL_NAME, "a name")
        has_body = self.position == start + len(name) and self.at("<")
        if not has_body and "." not in name:
            if name not in self.aliases:
                raise self.error(f"undefined symbol alias id '{name[1:]}'", start)
            return self._expand(self.aliases[name])
        if not self.allow_unregistered and not name.startswith(UPSTREAM_ATTRIBUTES):
            raise self.error(f"irkit does not know '{name}'; --allow-unregistered-dialect keeps it as it is", start)
        text = name + self.opaque_body() if has_body else name
        return types.OpaqueType(text) if name[0] == "!" else OpaqueAttr(text, self.type() if self.take(":") else None)

    def opaque_body(self) -> str:
        """Bracketed text that is kept unread, but for its aliases: their definitions are not printed back."""

        def write_out(found: re.Match[str]) -> str:
            alias = self.aliases.get(found[0])
            if alias is None:
                return found[0]
            text = attributes.format_attribute(self._expand(alias))
            return text[4:-1] if text.startswith("loc(") and body[0] == "(" else text

        body = self.balanced()
        return re.sub(rf"{STRING.pattern}|{SIGIL_NAME.pattern}", write_out, body) if self.aliases else body
