"""The scf dialect: loops and branches. Each holds its body as a region, and gets values out of it by a yield."""

from collections.abc import Sequence
from typing import Self

from irkit import ir
from irkit.dialects.regions import YieldLikeOp, arrow, parse_body, verify_body
from irkit.dialects.scalar import INTEGER_OR_INDEX, KINDS
from irkit.dialects.slices import MixedListsOp
from irkit.dialects.tensor import ParallelInsertSliceOp
from irkit.ir.syntax.parser import Name


class YieldOp(YieldLikeOp):
    name = "scf.yield"


def parse_assignments(parser: ir.Parser) -> tuple[list[Name], list[Name]]:
    """`(%a = %x, %b = %y)`: the arguments of a body, and their first values."""

    def assignment() -> tuple[Name, Name]:
        argument = parser.new_name()
        parser.expect("=")
        return argument, parser.name()

    pairs = parser.bracketed("(", assignment)
    return [argument for argument, _ in pairs], [value for _, value in pairs]


def parse_carried(parser: ir.Parser, keyword: str) -> tuple[list[tuple[Name, ir.Type]], list[ir.Value]]:
    """`keyword(%a = %x) -> (type)`, or nothing."""
    if not parser.take_keyword(keyword):
        return [], []
    arguments, names = parse_assignments(parser)
    parser.expect("->")
    values = parser.resolve_all(names, types := parser.result_types())
    return list(zip(arguments, types, strict=True)), values


def print_assignments(printer: ir.Printer, arguments: Sequence[ir.Value], values: Sequence[ir.Value]) -> str:
    return f"({ir.commas(f'{printer.name(a)} = {printer.name(v)}' for a, v in zip(arguments, values, strict=False))})"


class ForOp(ir.SingleBlockOp):
    """A counted loop. Each trip gets the values that the one before yielded, and the last trip's are the results."""

    name = "scf.for"
    inherent = ("unsignedCmp",)
    result_kinds = None
    lower_bound, upper_bound, step = (ir.Operand(position, ir.Type) for position in range(3))
    init_args = ir.Operands(3, ir.Type)

    @property
    def induction_var(self) -> ir.Value:
        return self.body.arguments[0]

    @property
    def iter_args(self) -> list[ir.Value]:
        """The carried values, as the body sees them."""
        return self.body.arguments[1:]

    @property
    def yielded_values(self) -> list[ir.Value]:
        """The carried values, as one trip hands them to the next."""
        assert self.body.last
        return self.body.last.operands

    @classmethod
    def parse(cls, parser: ir.Parser) -> Self:
        attributes = {"unsignedCmp": ir.UNIT} if parser.take_keyword("unsigned") else {}
        counter, bounds = parser.new_name(), []
        for word in ("=", "to", "step"):
            parser.expect(word)
            bounds.append(parser.name())
        arguments, carried = parse_carried(parser, "iter_args")
        type = parser.type() if parser.take(":") else ir.index
        operands = parser.resolve_all(bounds, [type] * 3) + carried
        body = parse_body(parser, [(counter, type), *arguments], YieldOp())
        return cls(operands, [value.type for value in carried], parser.dictionary() | attributes, [body])

    def print(self, printer: ir.Printer) -> str:
        counter, lower, upper, step = map(printer.name, (self.induction_var, *self.operands[:3]))
        text = f"{' unsigned' if 'unsignedCmp' in self.attributes else ''} {counter} = {lower} to {upper} step {step}"
        if self.init_args:
            text += f" iter_args{print_assignments(printer, self.iter_args, self.init_args)}{arrow(self.init_args)}"
        if self.step.type != ir.index:
            text += f"  : {self.step.type}"
        body = printer.region(self.regions[0], terminator=bool(self.results))
        return f"{text} {body}{printer.attributes(self, 'unsignedCmp')}"

    def verify(self, rules: ir.Rules) -> None:
        if len({bound.type for bound in self.operands[:3]}) > 1 or not KINDS[INTEGER_OR_INDEX](self.step.type):
            raise self.op_error("needs bounds and a step of one integer type")
        carried = [value.type for value in self.init_args]
        if (results := [result.type for result in self.results]) != carried:
            raise self.op_error(f"carries ({ir.commas(carried)}), but its results are ({ir.commas(results)})")
        verify_body(self.regions[0], [self.step.type, *carried], YieldOp, carried)


class IfOp(ir.Operation):
    """Runs one of its two regions, and gives what that one yields. With no results, the second may be empty."""

    name = "scf.if"
    result_kinds = None
    region_count = 2
    condition = ir.Operand(0, ir.Type)

    @classmethod
    def parse(cls, parser: ir.Parser) -> Self:
        condition, types = parser.resolve(parser.name(), ir.i1), parser.result_types() if parser.take("->") else []
        then = parse_body(parser, [], YieldOp())
        otherwise = parse_body(parser, [], YieldOp()) if parser.take_keyword("else") else ir.Region()
        return cls([condition], types, parser.dictionary(), [then, otherwise])

    def print(self, printer: ir.Printer) -> str:
        branches = (printer.region(region, terminator=bool(self.results)) for region in self.regions if region.blocks)
        start = f" {printer.name(self.condition)}{arrow(self.results)}"
        return f"{start} {' else '.join(branches)}{printer.attributes(self)}"

    def verify(self, rules: ir.Rules) -> None:
        if self.condition.type != ir.i1:
            raise self.op_error(f"needs a condition of type 'i1', but got '{self.condition.type}'")
        if self.results and not self.regions[1].blocks:
            raise self.op_error("must have an else block if defining values")
        for region in self.regions if self.regions[1].blocks else self.regions[:1]:
            verify_body(region, [], YieldOp, [result.type for result in self.results])


class ConditionOp(YieldLikeOp):
    """Ends the first region of a `while`. Its first operand says whether to go on."""

    name = "scf.condition"

    @classmethod
    def parse(cls, parser: ir.Parser) -> Self:
        condition = parser.resolve_all(parser.names("("), [ir.i1])
        return cls(attributes=parser.dictionary(), operands=condition + parser.typed_operands())

    def print(self, printer: ir.Printer) -> str:
        values = f" {printer.typed(self.operands[1:])}" if self.operands[1:] else ""
        return f"({printer.list(self.operands[:1])}){printer.attributes(self)}{values}"


class WhileOp(ir.Operation):
    """Runs its two regions in turn. The first hands its values to the second or, to stop, gives them as results."""

    name = "scf.while"
    result_kinds = None
    region_count = 2
    inits = ir.Operands(0, ir.Type)

    @classmethod
    def parse(cls, parser: ir.Parser) -> Self:
        arguments, names = parse_assignments(parser) if parser.at("(") else ([], [])
        parser.expect(":")
        type = parser.function_type()
        operands = parser.resolve_all(names, type.inputs)
        before = parser.region(zip(arguments, type.inputs, strict=True))
        parser.keyword("do")
        after = parser.region()
        attributes = parser.dictionary() if parser.take_keyword("attributes") else {}
        return cls(operands, type.results, attributes, [before, after])

    def print(self, printer: ir.Printer) -> str:
        before, after = self.regions
        start = f" {print_assignments(printer, before.block.arguments, self.inits)}" if self.inits else ""
        regions = f"{printer.region(before)} do {printer.region(after, entry_label=True)}"
        return f"{start} : {self.signature} {regions}{printer.attributes(self, keyword=' attributes')}"

    def verify(self, rules: ir.Rules) -> None:
        type = self.signature
        verify_body(self.regions[0], type.inputs, ConditionOp, [ir.i1, *type.results])
        verify_body(self.regions[1], type.results, YieldOp, type.inputs)


class InParallelOp(ir.SingleBlockOp):
    """Ends the body of a `forall`, and says which slices of the shared tensors this trip fills."""

    name = "scf.forall.in_parallel"
    is_terminator = True
    is_ordered = False

    @classmethod
    def parse(cls, parser: ir.Parser) -> Self:
        region = parser.region()
        return cls(attributes=parser.dictionary(), regions=[region if region.blocks else ir.Region([ir.Block()])])

    def print(self, printer: ir.Printer) -> str:
        return f" {printer.region(self.regions[0])}{printer.attributes(self)}"

    def verify(self, rules: ir.Rules) -> None:
        if not isinstance(loop := self.parent, ForallOp) or len(self.regions[0].blocks) != 1:
            raise self.op_error("must have one block, and end the body of an 'scf.forall'")
        for op in self.body:
            if not isinstance(op, ParallelInsertSliceOp) or set(op.operands[1:2]).isdisjoint(loop.shared_outs):
                raise op.op_error("must be a 'tensor.parallel_insert_slice' into one of the loop's shared_outs")


class ForallOp(MixedListsOp, ir.SingleBlockOp, ir.DestinationStyleOp):
    """A nest of loops whose trips may run in any order, or at once. Each fills its own slices of the outputs."""

    name = "scf.forall"
    static_lists = ("staticLowerBound", "staticUpperBound", "staticStep")
    inherent = (*static_lists, "mapping", ir.SEGMENTS)
    shaped_operands = 0
    result_kinds = None
    lower_bound, upper_bound, step = (ir.Operands(position, ir.IndexType) for position in range(3))
    outputs = ir.Operands(3, ir.RankedTensorType)

    @property
    def segment_sizes(self) -> list[int]:
        return [*super().segment_sizes, len(self.results)]

    @property
    def init_numbers(self) -> range:
        return range(len(self.operands) - len(self.results), len(self.operands))

    @property
    def induction_vars(self) -> list[ir.Value]:
        return self.body.arguments[: len(self.body.arguments) - len(self.results)]

    @property
    def shared_outs(self) -> list[ir.Value]:
        """The outputs, as the body sees them."""
        return self.body.arguments[len(self.induction_vars) :]

    @classmethod
    def parse(cls, parser: ir.Parser) -> Self:
        counters = [(name, ir.index) for name in parser.bracketed("(", parser.new_name)]
        attributes, operands = cls.static_parts([[0] * len(counters), [], [1] * len(counters)]), []
        written = zip(("=", "to", "step"), cls.static_lists, strict=True)
        for word, name in [("in", "staticUpperBound")] if parser.at("in") else written:
            parser.expect(word)
            attributes[name], values = parser.mixed_list("(")
            operands += values
        arguments, outputs = parse_carried(parser, "shared_outs")
        body = parse_body(parser, counters + arguments, InParallelOp(regions=[ir.Region([ir.Block()])]))
        return cls(operands + outputs, [value.type for value in outputs], parser.dictionary() | attributes, [body])

    def print(self, printer: ir.Printer) -> str:
        values = iter(self.operands)
        lower, upper, step = (f"({printer.mixed_list(self.attributes[name], values)})" for name in self.static_lists)
        is_normalized = set(self.lists[0]) <= {0} and set(self.lists[2]) <= {1}
        text = f" in {upper}" if is_normalized else f" = {lower} to {upper} step {step}"
        if self.results:
            text += f" shared_outs{print_assignments(printer, self.shared_outs, self.outputs)}{arrow(self.results)}"
        body = printer.region(self.regions[0], terminator=bool(self.results))
        return f" ({printer.list(self.induction_vars)}){text} {body}{printer.attributes(self, *self.static_lists)}"

    def verify(self, rules: ir.Rules) -> None:
        if len(ranks := set(map(len, self.lists))) > 1:
            raise self.op_error("needs as many lower bounds and steps as upper bounds")
        if (shared := [value.type for value in self.outputs]) != [result.type for result in self.results]:
            raise self.op_error(f"must have results of the types of its shared_outs, ({ir.commas(shared)})")
        verify_body(self.regions[0], [ir.index] * ranks.pop() + shared, InParallelOp, [])
