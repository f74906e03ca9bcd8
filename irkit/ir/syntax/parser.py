"""Reading ops, blocks and regions, and giving each `%name` its value."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from irkit.ir.attributes import BARE_NAME, DenseArrayAttr
from irkit.ir.builtin import ModuleOp, UnregisteredOp
from irkit.ir.core import OPS, SEGMENTS, Block, Operation, Region, Value, find_op
from irkit.ir.diagnostics import Location, Source
from irkit.ir.limits import MAX_FILE_BYTES
from irkit.ir.syntax.attribute_parser import AttributeParser
from irkit.ir.types import DYNAMIC, Type, i64, index

SUFFIX = r"(?:[0-9]+|[A-Za-z_$.-][\w$.-]*)"
VALUE_NAME = re.compile(f"%{SUFFIX}", re.ASCII)
VALUE_USE = re.compile(f"%{SUFFIX}(?:#[0-9]{{1,9}})?", re.ASCII)
BLOCK_NAME = re.compile(rf"\^{SUFFIX}", re.ASCII)


class Name(NamedTuple):
    """A `%name` as it was written. It becomes a value once the text has said which type to expect."""

    text: str
    position: int


class Scope:
    """The names that one region defines."""

    def __init__(self) -> None:
        self.values: list[str] = []
        self.blocks: dict[str, Block] = {}
        self.undefined_blocks: dict[str, int] = {}


class Parser(AttributeParser):
    def __init__(self, source: Source, allow_unregistered: bool = False) -> None:
        super().__init__(source, allow_unregistered)
        self.values: dict[str, Value] = {}
        self.undefined: dict[str, tuple[Value, int]] = {}  # Stand-ins for values used before their definition.
        self.scope = Scope()

    def module(self) -> ModuleOp:
        body, resources = Block(), []
        while self.position < len(self.text):
            if self.at(("#", "!")):
                self.alias_definition()
            elif self.at("{-#"):
                resources.append(self.balanced() + "\n")
            else:
                self.operation(body)
        self._close_scope(isolated=True)
        if body.first is body.last and isinstance(module := body.first, ModuleOp) and not module.operands:
            body.remove(module)
        else:
            module = ModuleOp(regions=[Region([body])])
            module.location = Location(self.source, 0)
        module.resources = "".join(resources)
        return module

    # Values.

    def name(self) -> Name:
        start = self.position
        return Name(self.require(VALUE_USE, "SSA operand").removesuffix("#0"), start)

    def names(self, opener: str) -> list[Name]:
        return self.bracketed(opener, self.name)

    def resolve(self, name: Name, type: Type) -> Value:
        value = self.values.get(name.text)
        if value is None:
            value, _ = self.undefined.setdefault(name.text, (Value(type, Block()), name.position))
        if value.type is not type and value.type != type:
            raise self.error(
                f"use of value '{name.text}' expects different type than prior uses: '{type}' vs '{value.type}'",
                name.position,
            )
        return value

    def resolve_all(self, names: Sequence[Name], types: Sequence[Type]) -> list[Value]:
        if len(names) != len(types):
            raise self.error(
                f"number of operands and types do not match: got {len(names)} operands and {len(types)} types",
                names[0].position if names else None,
            )
        return list(map(self.resolve, names, types))

    def indices(self, names: Sequence[Name]) -> list[Value]:
        return [self.resolve(name, index) for name in names]

    def typed_operands(self) -> list[Value]:
        """`%a, %b : f32, f32`, or nothing."""
        if not self.at("%"):
            return []
        names = self.separated(self.name)
        self.expect(":")
        return self.resolve_all(names, self.types())

    def mixed_list(self, opener: str) -> tuple[DenseArrayAttr, list[Value]]:
        """`[4, %n]`, as an array with a `?` for each value, and those values."""
        what = "SSA value or integer"
        items = self.bracketed(opener, lambda: self.name() if self.at("%") else self.integer(what=what))
        values = self.indices([item for item in items if isinstance(item, Name)])
        return DenseArrayAttr(i64, tuple(DYNAMIC if isinstance(item, Name) else item for item in items)), values

    def new_name(self) -> Name:
        start = self.position
        return Name(self.require(VALUE_NAME, "SSA operand"), start)

    def argument(self) -> tuple[Name, Type]:
        name, type = self.new_name(), self.colon_type()
        self.skip_location()
        return name, type

    def _define(self, name: Name, value: Value) -> None:
        if name.text in self.values:
            raise self.error(f"redefinition of SSA value '{name.text}'", name.position)
        self.values[name.text] = value
        self.scope.values.append(name.text)
        value.name = name.text[1:]
        if name.text in self.undefined:
            stand_in, position = self.undefined.pop(name.text)
            stand_in.replace_all_uses_with(self.resolve(Name(name.text, position), stand_in.type))

    def skip_location(self) -> None:
        """A `loc(...)` is dropped: diagnostics point at the text that irkit was given."""
        if self.take_keyword("loc"):
            if not self.at("("):
                raise self.expected("'(' in location")
            self.balanced()

    # Ops.

    def operation(self, block: Block) -> None:
        groups = []
        if self.at("%"):
            groups = self.separated(self._result_group)
            self.expect("=")
        start = self.position
        op = self._generic_op() if self.at('"') else self._custom_op()
        op.location = Location(self.source, start)
        block.insert(op)
        self.skip_location()
        if groups and (bound := sum(count for _, count in groups)) != len(op.results):
            message = f"operation defines {len(op.results)} results but was provided {bound} to bind"
            raise self.error(message, groups[0][0].position)
        results = iter(op.results)
        for name, count in groups:
            self._define(name, next(results))
            for number in range(1, count):
                self._define(Name(f"{name.text}#{number}", name.position), next(results))

    def _result_group(self) -> tuple[Name, int]:
        start, name = self.position, self.new_name()
        if (count := self.integer() if self.take(":") else 1) < 1:
            raise self.error("expected named operation to have at least 1 result", start)
        return name, count

    def _custom_op(self) -> Operation:
        start = self.position
        if not (name := self.match(BARE_NAME)):
            raise self.error("expected operation name")
        kind = find_op(name) or find_op(f"func.{name}") or find_op(f"builtin.{name}")
        if kind is None:
            from difflib import get_close_matches

            guess = "".join(f"Did you mean '{near}'? " for near in get_close_matches(name[:80], OPS, n=1, cutoff=0.92))
            raise self.error(
                f"custom op '{name}' is unknown to irkit. {guess}If MLIR knows it, write it in generic form with "
                "`mlir-opt --mlir-print-op-generic`, and open that with --allow-unregistered-dialect",
                start,
            )
        return kind.parse(self)

    def _generic_op(self) -> Operation:
        start, name = self.position, self.string()
        if not name:
            raise self.error("empty operation name is invalid", start)
        names = self.names("(")
        successors = self.bracketed("[", self._successor) if self.at("[") else []
        properties = None
        if self.take("<"):
            properties = self.attribute()
            self.expect(">")
        kind, allowed = find_op(name), self.allow_unregistered
        self.allow_unregistered |= bool(kind and not kind.region_count)  # A body that the name implies.
        regions = self.bracketed("(", self.region) if self.at("(") else []
        self.allow_unregistered = allowed
        attributes = self.dictionary()
        self.expect(":")
        type = self.function_type()
        operands = self.resolve_all(names, type.inputs)
        if kind and isinstance(properties, dict | None):
            op = kind.create(operands, type.results, attributes | (properties or {}), regions)
            op.successors = tuple(successors)
            if "operand_segment_sizes" in op.attributes:  # Its spelling up to MLIR 16.
                op.attributes[SEGMENTS] = op.attributes.pop("operand_segment_sizes")
            if op.adopt_generic():
                return op
        if not allowed:
            what = f"this form of '{name}'" if kind else f"'{name}'"
            raise self.error(f"irkit does not know {what}; --allow-unregistered-dialect keeps it as it is", start)
        unknown = UnregisteredOp(operands, type.results, attributes, regions)
        unknown.name, unknown.properties, unknown.successors = name, properties, tuple(successors)
        return unknown

    # Blocks and regions.

    def region(self, arguments: Iterable[tuple[Name, Type]] = (), isolated: bool = False) -> Region:
        outer = self.scope, self.values, self.undefined
        self.scope = Scope()
        if isolated:
            self.values, self.undefined = {}, {}
        self.expect("{")
        region = Region(self.nested(lambda: self._blocks(list(arguments))))
        self._close_scope(isolated)
        self.scope, self.values, self.undefined = outer
        return region

    def _blocks(self, arguments: list[tuple[Name, Type]]) -> list[Block]:
        blocks = [self._with_arguments(Block(), arguments)] if arguments or not self.at(("^", "}")) else []
        while not self.take("}"):
            if self.position == len(self.text):
                raise self.expected("'}' to end the region")
            if self.at("^"):
                blocks.append(self._block_label())
            else:
                self.operation(blocks[-1])
        return blocks

    def _block_label(self) -> Block:
        start, name = self.position, self.require(BLOCK_NAME, "block name")
        if name in self.scope.blocks and self.scope.undefined_blocks.pop(name, None) is None:
            raise self.error(f"redefinition of block '{name}'", start)
        arguments = self.bracketed("(", self.argument) if self.at("(") else []
        self.expect(":")
        return self._with_arguments(self.scope.blocks.setdefault(name, Block()), arguments)

    def _with_arguments(self, block: Block, arguments: list[tuple[Name, Type]]) -> Block:
        for name, type in arguments:
            block.arguments.append(Value(type, block))
            self._define(name, block.arguments[-1])
        return block

    def _successor(self) -> Block:
        start, name = self.position, self.require(BLOCK_NAME, "block name")
        if name not in self.scope.blocks:
            self.scope.blocks[name], self.scope.undefined_blocks[name] = Block(), start
        return self.scope.blocks[name]

    def _close_scope(self, isolated: bool) -> None:
        if self.scope.undefined_blocks:
            raise self.error("reference to an undefined block", min(self.scope.undefined_blocks.values()))
        if isolated and self.undefined:
            raise self.error("use of undeclared SSA value name", min(at for _, at in self.undefined.values()))
        for name in self.scope.values:
            del self.values[name]


def _parser(source: Source, allow_unregistered: bool) -> Parser:
    parser = Parser(source, allow_unregistered)
    if len(source.text) > MAX_FILE_BYTES:
        raise parser.error(f"the input is larger than {MAX_FILE_BYTES >> 20} MiB, irkit's limit", 0)
    if surrogate := not source.text.isascii() and re.search("[\ud800-\udc7f\udd00-\udfff]", source.text):
        raise parser.error("this is half of a Unicode character", surrogate.start())
    if source.text.startswith("\ufeff"):
        parser.move_to(1)
    return parser


def parse_unverified(text: str | Source, allow_unregistered: bool = False) -> ModuleOp:
    """Read a program without asking whether it makes sense. Raises `ParseError`."""
    return _parser(Source(text) if isinstance(text, str) else text, allow_unregistered).module()


def parse_type(text: str) -> Type:
    """Read one type, such as `tensor<2x?xf32>`. Raises `ParseError`."""
    parser = _parser(Source(text, "<type>"), allow_unregistered=True)
    type = parser.type()
    if parser.position < len(text):
        raise parser.error("unexpected text after the type")
    return type
