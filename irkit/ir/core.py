"""The IR itself. A value has one definition and knows its uses; ops sit in blocks, and blocks in regions of ops."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Flag, auto
from importlib import import_module
from itertools import count
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from irkit.ir.attributes import Attribute, DenseArrayAttr
from irkit.ir.diagnostics import Location, VerificationError
from irkit.ir.rules import Rules
from irkit.ir.syntax.assembly_format import parse_by_format, print_by_format
from irkit.ir.types import FunctionType, Type, i32
from irkit.support.collector import no_full_collections

if TYPE_CHECKING:
    import typing_extensions

    from irkit.ir.operands import Field
    from irkit.ir.syntax.parser import Parser
    from irkit.ir.syntax.printer import Printer

    T = typing_extensions.TypeVar("T", bound=Type, covariant=True, default=Any)  # Lets `Value` stand alone.
else:
    T = TypeVar("T")
Op = TypeVar("Op", bound="Operation")
Entry = TypeVar("Entry")

OPS: dict[str, type[Operation]] = {}  # The ops of the dialects that are loaded, by name.
DIALECTS = {name: name for name in ("affine", "arith", "bufferization", "func", "math", "memref", "scf", "tensor")}
DIALECTS["linalg"] = "linalg.table"  # Its many named ops are needed only to read a program.
SEGMENTS = "operandSegmentSizes"  # How generic form says which operands belong to which field.
_ids = count()


def find_op(name: str) -> type[Operation] | None:
    """As in MLIR, a dialect is loaded when a program first uses it."""
    if name not in OPS and (dialect := name.partition(".")[0]) in DIALECTS:
        import_module(f"irkit.dialects.{DIALECTS[dialect]}")
    return OPS.get(name)


class Effect(Flag):
    """What an op does to memory."""

    NONE = 0
    READ = auto()
    WRITE = auto()
    ALLOCATE = auto()
    FREE = auto()
    ANY = READ | WRITE | ALLOCATE | FREE


class Use(NamedTuple):
    """An edge of the def-use graph: operand `number` of `owner`."""

    owner: Operation
    number: int

    @property
    def value(self) -> Value:
        return self.owner.operands[self.number]


class Value(Generic[T]):
    """The result of an op, or an argument of a block."""

    __slots__ = ("name", "owner", "type", "uses")

    def __init__(self, type: T, owner: Operation | Block, name: str | None = None) -> None:
        self.type = type
        self.owner = owner
        self.name = name  # As in the source text, without the `%`. It has no meaning.
        self.uses: dict[Use, None] = {}  # A set that keeps its order.

    def producer(self, kind: type[Op]) -> Op | None:
        """The op that defines this value, if it is of that kind."""
        return self.owner if isinstance(self.owner, kind) else None

    @property
    def users(self) -> list[Operation]:
        return [use.owner for use in self.uses]

    def replace_all_uses_with(self, other: Value) -> None:
        for owner, number in list(self.uses):
            owner.set_operand(number, other)

    def __repr__(self) -> str:
        return f"%{self.name or '_'} : {self.type}"


class Operation:
    """One step of a program. Each kind of op is a subclass, with its syntax and its verifier."""

    name: str
    assembly_format: ClassVar[str]  # Its syntax. An op that needs more writes its own `parse` and `print`.
    inherent: ClassVar[tuple[str, ...]] = ()  # The attributes that are part of the op's meaning.
    operand_fields: ClassVar[tuple[Field[Any], ...]] = ()
    result_kinds: ClassVar[tuple[type[Type], ...] | None] = ()  # None: any number of results, of any type.
    region_count: ClassVar[int] = 0
    is_terminator: ClassVar[bool] = False
    is_isolated: ClassVar[bool] = False  # Its regions see no value from outside.
    is_ordered: ClassVar[bool] = True  # In its regions a definition comes before its uses.
    extra_fields: ClassVar[tuple[str, ...]] = ()  # Python attributes that a subclass adds, for `clone` to carry.

    successors: tuple[Block, ...] = ()
    location: Location | None = None
    block: Block | None = None
    previous: Operation | None = None
    next: Operation | None = None

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            OPS[cls.name] = cls

    @classmethod
    def define(cls, name: str, **traits: object) -> None:
        """Make a kind of op that is only a row in a table."""
        type(name, (cls,), {"name": name, **traits})

    def __init__(
        self,
        operands: Iterable[Value] = (),
        result_types: Iterable[Type] = (),
        attributes: Mapping[str, Attribute] | None = None,
        regions: Iterable[Region] = (),
    ) -> None:
        self.id = next(_ids)  # A clone keeps it, so an op can be followed from "before" to "after".
        self.operands = list(operands)
        self.results: list[Value] = [Value(type, self) for type in result_types]
        self.attributes: dict[str, Any] = dict(attributes) if attributes else {}
        self.regions = tuple(regions)
        for region in self.regions:
            region.owner = self

    @classmethod
    def create(
        cls,
        operands: Iterable[Value] = (),
        result_types: Iterable[Type] = (),
        attributes: Mapping[str, Attribute] | None = None,
        regions: Iterable[Region] = (),
    ) -> Self:
        """Build an op from its raw parts, inferring nothing."""
        op = cls.__new__(cls)
        Operation.__init__(op, operands, result_types, attributes, regions)
        return op

    @property
    def result(self) -> Value:
        return self.results[0]

    @classmethod
    def lookup(cls, table: Mapping[type[Operation], Entry]) -> list[Entry]:
        """What a table has for this kind of op, and then for each interface or family that it belongs to."""
        return [table[kind] for kind in cls.__mro__ if kind in table]

    @property
    def signature(self) -> FunctionType:
        return FunctionType(tuple(value.type for value in self.operands), tuple(value.type for value in self.results))

    @property
    def dialect(self) -> str:
        return self.name.partition(".")[0]

    @property
    def parent(self) -> Operation | None:
        return self.block.region.owner if self.block and self.block.region else None

    @property
    def block_arguments(self) -> list[Value]:
        return [argument for region in self.regions for block in region.blocks for argument in block.arguments]

    @property
    def operand_names(self) -> list[str]:
        """What each operand is to this op, such as `source` or `outs`."""
        groups = zip(self.operand_fields, self.segment_sizes, strict=False)
        return [field.name for field, size in groups for _ in range(size)] or [""] * len(self.operands)

    @property
    def has_effects(self) -> bool:
        """Must it stay even when nobody uses its results? It must if it ends a block, writes or frees."""
        if not self.regions and self.effects is Effect.NONE:
            return self.is_terminator
        return self.is_terminator or any(op.effects & (Effect.WRITE | Effect.FREE) for op in self.walk())

    @property
    def captures(self) -> list[Use]:
        """Where the ops in its regions use a value from outside it."""
        if not self.regions or self.is_isolated:
            return []
        _, *inner = self.walk()
        owners = {*inner, *(block for op in (self, *inner) for region in op.regions for block in region.blocks)}
        return [Use(op, n) for op in inner for n, operand in enumerate(op.operands) if operand.owner not in owners]

    def walk(self) -> Iterator[Operation]:
        """This op and all that are nested in it, in program order."""
        yield self
        for region in self.regions:
            for block in region.blocks:
                for op in block:
                    if op.regions:
                        yield from op.walk()
                    else:
                        yield op

    def set_operand(self, number: int, value: Value) -> None:
        if self.block:
            use = Use(self, number)
            self.operands[number].uses.pop(use, None)
            value.uses[use] = None
        self.operands[number] = value

    def with_operands(self, operands: Iterable[Value], result_types: Iterable[Type] | None = None) -> Self:
        """A new op like this one, with copies of its regions, on other operands."""
        types = [result.type for result in self.results] if result_types is None else result_types
        return self._like(operands, types, self.clone().regions if self.regions else ())

    @no_full_collections()
    def clone(self) -> Self:
        """A deep copy that shares nothing mutable with the original."""
        copies: dict[Any, Any] = {}  # Of each value and block.
        unlinked: list[Operation] = []
        copy = self._copy(copies, unlinked)
        for op in unlinked:  # These refer to something further down, or outside.
            op.operands = [copies.get(operand, operand) for operand in op.operands]
            op.successors = tuple(copies.get(block, block) for block in op.successors)
            op._link_uses()
        for use in copy.captures:  # Until the copy is inserted, the program does not know of it.
            del use.value.uses[use]
        return copy

    def _copy(self, copies: dict[Any, Any], unlinked: list[Operation]) -> Self:
        regions = [Region(block._copy(copies, unlinked) for block in region.blocks) for region in self.regions]
        op = self._like(self.operands, (), regions)
        op.id, op.location, op.successors = self.id, self.location, self.successors
        op.results = _copy_values(self.results, op, copies)
        return op

    def _like(self, operands: Iterable[Value], types: Iterable[Type], regions: Iterable[Region]) -> Self:
        op = self.create(operands, types, self.attributes, regions)
        for field in self.extra_fields:
            setattr(op, field, getattr(self, field))
        return op

    def _link_uses(self) -> None:
        for number, operand in enumerate(self.operands):
            operand.uses[Use(self, number)] = None

    def required(self, name: str, kind: type[Entry]) -> Entry:
        if not isinstance(attribute := self.attributes.get(name), kind) or isinstance(attribute, bool):
            raise self.op_error(f"requires attribute '{name}'")
        return attribute

    def error(self, message: str) -> VerificationError:
        return VerificationError(message, self.location, self.id)

    def op_error(self, message: str) -> VerificationError:
        return self.error(f"'{self.name}' op {message}")

    def __repr__(self) -> str:
        from irkit.ir.syntax.printer import print_ir

        return print_ir(self, keep_names=True).rstrip()

    # What each kind of op fills in.

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        """Read the op's own syntax, which starts after its name."""
        return parse_by_format(cls, parser)

    def print(self, printer: Printer) -> str:
        """The text after the op's name."""
        return print_by_format(self, printer)

    def verify(self, rules: Rules) -> None:
        """Raise unless the op is well formed. The number and the kinds of operands are already checked."""

    def verify_symbol_uses(self, symbols: Mapping[str, Operation]) -> None:
        """Raise unless the op agrees with the functions that it names."""

    @property
    def result_name(self) -> str | None:
        """What the printer calls the result: `%cast` rather than `%0`."""
        return None

    def name_hint(self, value: Value) -> str | None:
        """The same for each of several results, and for the arguments of its blocks."""
        return self.result_name if value.owner is self else None

    @property
    def effects(self) -> Effect:
        """What it does itself. The ops in its regions speak for themselves."""
        return Effect.NONE

    @property
    def segment_sizes(self) -> Sequence[int]:
        """How many operands each of its fields has. An op with several variadic fields must work it out."""
        fields = self.operand_fields
        return [len(self.operands) - len(fields) + 1 if field.variadic else 1 for field in fields]

    def generic_attributes(self) -> dict[str, Attribute]:
        """Its attributes in generic form, which spells out what the op's own syntax implies."""
        if SEGMENTS not in self.inherent:
            return self.attributes
        return self.attributes | {SEGMENTS: DenseArrayAttr(i32, tuple(self.segment_sizes))}

    def generic_regions(self) -> tuple[Region, ...]:
        return self.regions

    def adopt_generic(self) -> bool:
        """Undo the two methods above, after reading generic form. False: a variant that irkit does not model."""
        return True


class Block:
    """A sequence of ops, linked both ways so that inserting and erasing cost the same at any length."""

    def __init__(self, argument_types: Iterable[Type] = (), ops: Iterable[Operation] = ()) -> None:
        self.arguments: list[Value] = [Value(type, self) for type in argument_types]
        self.region: Region | None = None
        self.first: Operation | None = None
        self.last: Operation | None = None
        for op in ops:
            self.insert(op)

    def __iter__(self) -> Iterator[Operation]:
        op = self.first
        while op:
            yield op
            op = op.next

    def insert(self, op: Op, before: Operation | None = None) -> Op:
        """Put `op` before another, or at the end. Only now does it count as a user of its operands."""
        self._splice(op, before)
        op._link_uses()
        for use in op.captures if op.regions else ():
            use.value.uses[use] = None
        return op

    def remove(self, op: Operation) -> None:
        for number, operand in enumerate(op.operands):
            del operand.uses[Use(op, number)]
        for use in op.captures:
            del use.value.uses[use]
        self._join(op.previous, op.next)
        op.block = op.previous = op.next = None

    def _splice(self, op: Operation, before: Operation | None) -> None:
        self._join(before.previous if before else self.last, op)
        self._join(op, before)
        op.block = self

    def _join(self, left: Operation | None, right: Operation | None) -> None:
        if left:
            left.next = right
        else:
            self.first = right
        if right:
            right.previous = left
        else:
            self.last = left

    def _copy(self, copies: dict[Any, Any], unlinked: list[Operation]) -> Block:
        block = copies[self] = Block()
        block.arguments = _copy_values(self.arguments, block, copies)
        for op in self:
            copy = op._copy(copies, unlinked)
            block._splice(copy, None)
            if op.successors or not all(map(copies.__contains__, op.operands)):
                unlinked.append(copy)
            else:
                copy.operands[:] = map(copies.__getitem__, op.operands)
                copy._link_uses()
        return block


def _copy_values(values: list[Value], owner: Operation | Block, copies: dict[Any, Any]) -> list[Value]:
    return [copies.setdefault(old, Value(old.type, owner, old.name)) for old in values]


class Region:
    """The blocks inside an op, such as the body of a function."""

    def __init__(self, blocks: Iterable[Block] = (), owner: Operation | None = None) -> None:
        self.blocks = list(blocks)
        self.owner = owner
        for block in self.blocks:
            block.region = self

    @property
    def block(self) -> Block:
        """Its first block, which in most ops is the only one."""
        return self.blocks[0]
