"""Following ops from one printed program to the next. A compiler prints no identity, but it prints locations."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable

from irkit.ir import Block, ModuleOp, Operation, Value
from irkit.passes.trace import FreshNames


def _origin(op: Operation) -> Hashable:
    """An op that a pattern makes inherits the location of the one that it replaces, so this alone is not enough."""
    return op.location and op.location.offset, op.name


def _content(op: Operation) -> Hashable:
    return op.name, tuple(result.type for result in op.results), repr((op.attributes, getattr(op, "properties", None)))


def _source(value: Value) -> Hashable:
    if isinstance(owner := value.owner, Operation):
        return owner.id, owner.results.index(value)
    return owner.region and owner.region.owner and owner.region.owner.id, "argument", owner.arguments.index(value)


def _operands(op: Operation) -> Hashable:
    return tuple(map(_source, op.operands))


# The ways to be the same op, surest first. An op to which one does not apply is its own key.
LIKENESSES: list[Callable[[Operation], Hashable]] = [
    lambda op: (_origin(op), _content(op), _operands(op)),
    lambda op: (_origin(op), _content(op)),
    lambda op: (_origin(op), tuple(result.type for result in op.results)) if op.location else op,
    lambda op: (op.name, op.attributes.get("sym_name")) if op.is_isolated else op,
    lambda op: (_content(op), _operands(op)),  # A constant loses its location when it is hoisted.
    lambda op: (op.name, op.parent.id) if op.parent and op.next is None and not op.results else op,
]


class Follower:
    """Gives each program's ops the ids, and its values the names, that they had in the program before."""

    def __init__(self, first: ModuleOp) -> None:
        self.names = FreshNames(first)

    def follow(self, old: ModuleOp, new: ModuleOp) -> ModuleOp:
        gone, fresh = dict.fromkeys(old.walk()), dict.fromkeys(new.walk())
        for likeness in LIKENESSES:
            waiting: dict[Hashable, deque[Operation]] = defaultdict(deque)
            for op in gone:
                waiting[likeness(op)].append(op)
            for op in list(fresh):
                if twins := waiting.get(likeness(op)):
                    del gone[twin := twins.popleft()], fresh[op]
                    op.id, op.location = twin.id, twin.location or op.location
                    for result, before in zip(op.results, twin.results, strict=False):
                        result.name = before.name
                    self._name_arguments(op, twin.block_arguments)
        rebuilt = {_origin(op): op for op in gone}  # A loop that is built again keeps the names inside it.
        for op in fresh:
            self.names.name_results(op)
            self._name_arguments(op, rebuilt[_origin(op)].block_arguments if _origin(op) in rebuilt else [])
        return new

    def _name_arguments(self, op: Operation, before: list[Value]) -> None:
        arguments = op.block_arguments
        names = [value.name for value in before] if len(before) == len(arguments) else [None] * len(arguments)
        for argument, name in zip(arguments, names, strict=True):
            argument.name = name or self.names.take("arg")


def essence(module: ModuleOp) -> object:
    """What is left without names, locations, and the places of constants, which a driver shuffles as it starts."""
    numbers: dict[Value | Block, Hashable] = {}

    def number(parts: Iterable[Value | Block]) -> Hashable:
        return tuple(numbers.setdefault(part, len(numbers)) for part in parts)

    constants = {op.result: _content(op) for op in module.walk() if op.name == "arith.constant" and op.results}
    return Counter(constants.values()), [
        (
            _content(op),
            tuple(constants.get(operand) or number([operand]) for operand in op.operands),
            number([*op.results, *op.block_arguments, *op.successors]),
            tuple(argument.type for argument in op.block_arguments),
            op.next is None,
        )
        for op in module.walk()
        if op.name != "arith.constant"
    ]
