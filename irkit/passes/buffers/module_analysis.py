"""The in-place analysis of a whole module: callees first, so that each call knows what its callee does."""

from collections.abc import Iterator

from irkit.dialects.func import CallOp, FuncOp, ReturnOp
from irkit.ir import FunctionType, ModuleOp, Operation, TensorType, Type
from irkit.passes.buffers.aliasing import Summary, is_tensor, tensor_uses, worst_access
from irkit.passes.buffers.in_place import InPlaceAnalysis
from irkit.passes.buffers.lowering import LOWERINGS
from irkit.passes.rewriter import APPLIED, Outcome, Rewriter, unsupported

WRITABLE = "bufferization.writable"
ACCESS_NAMES = {(False, False): "none", (True, False): "read", (False, True): "write", (True, True): "read-write"}


def callees_first(module: ModuleOp) -> list[FuncOp]:
    waiting = {op.sym_name: op for op in module.body if isinstance(op, FuncOp)}
    order: list[FuncOp] = []
    stack: list[tuple[FuncOp | None, Iterator[str]]] = [(None, iter(list(waiting)))]
    while stack:  # Depth first, with no recursion: a chain of calls may be long.
        caller, callees = stack[-1]
        if (name := next(callees, None)) is None:
            stack.pop()
            order += [caller] if caller else []
        elif callee := waiting.pop(name, None):
            stack.append((callee, (op.callee for op in callee.walk() if isinstance(op, CallOp))))
    return order


def changing_types(op: Operation) -> list[Type]:
    """The tensor types that it mentions, and the types of functions, which may have tensors in them."""
    types = [value.type for value in (*op.operands, *op.results, *op.block_arguments)]
    if isinstance(op, FuncOp):
        types += op.type.inputs + op.type.results
    return [type for type in types if isinstance(type, TensorType | FunctionType)]


def check_bufferizable(module: ModuleOp) -> None:
    for op in module.walk():
        if isinstance(op, FuncOp | ModuleOp) and op is not module and op.parent is not module:
            raise unsupported(op, "irkit bufferizes only the functions of the top module")
        if not (types := changing_types(op)):
            continue
        for type in types:
            if isinstance(type, TensorType) and type.element_type.text.startswith("!"):
                raise unsupported(op, f"irkit does not know whether a memref can hold '{type.element_type}'")
        function = op if isinstance(op, FuncOp) else op.parent
        if not isinstance(op, FuncOp | CallOp | ReturnOp) and not op.lookup(LOWERINGS):
            raise unsupported(op, f"irkit does not know how to bufferize '{op.name}'")
        if function and not isinstance(function, FuncOp):
            raise unsupported(op, f"irkit does not bufferize tensors inside '{function.name}'")
        if not isinstance(function, FuncOp) or len(function.regions[0].blocks) > 1:
            raise unsupported(op, "irkit bufferizes only straight-line functions")
        if function.body and function.body.last and not function.body.last.is_terminator:
            raise unsupported(function.body.last, "irkit bufferizes only functions that end in `return`")


class ModuleAnalysis:
    def __init__(self, module: ModuleOp) -> None:
        check_bufferizable(module)
        self.functions = callees_first(module)
        self.bodies: dict[FuncOp, InPlaceAnalysis] = {}
        self.summaries: dict[str, Summary] = {}
        for function in self.functions:
            self.summaries[function.sym_name] = self._summarize(function)

    def _summarize(self, function: FuncOp) -> Summary:
        if body := function.body:
            flags = zip(body.arguments, function.arg_attrs, strict=True)
            read_only = {argument for argument, entries in flags if entries.get(WRITABLE) is False}
            analysis = self.bodies[function] = InPlaceAnalysis(body, read_only, self.summaries)
            summary = analysis.summary(body)
        else:  # The code is elsewhere, so it may do anything to its arguments, and return any of them.
            summary = Summary([worst_access(function.type.results)] * len(function.type.inputs), [])
        for number, entries in enumerate(function.arg_attrs):
            if isinstance(said := entries.get("bufferization.access"), str):
                usual = summary.arguments[number]
                summary.arguments[number] = usual._replace(reads="read" in said, writes="write" in said)
        return summary

    def annotate_decisions(self, function: FuncOp, rewriter: Rewriter) -> Outcome:
        """Write the decisions into the IR as attributes, and change nothing else."""
        accesses = [ACCESS_NAMES[access.reads, access.writes] for access in self.summaries[function.sym_name].arguments]
        arguments = tuple(
            entries | {"bufferization.access": access} if isinstance(type, TensorType) else entries
            for type, entries, access in zip(function.type.inputs, function.arg_attrs, accesses, strict=True)
        )
        if any(arguments):
            rewriter.set_attribute(function, "arg_attrs", arguments)
        if (body := function.body) and body.last:
            analysis = self.bodies[function]
            for op in body:
                self._annotate_op(op, analysis, rewriter)
            equivalent = analysis.equivalent_arguments(body)
            returned = tuple(equivalent.get(value, -1) if is_tensor(value) else -1 for value in body.last.operands)
            if any(number >= 0 for number in returned):
                rewriter.set_attribute(body.last, "__equivalent_func_args__", returned)
        return APPLIED

    def _annotate_op(self, op: Operation, analysis: InPlaceAnalysis, rewriter: Rewriter) -> None:
        if verdicts := {use.number: "false" if use in analysis.conflicts else "true" for use in tensor_uses(op)}:
            marks = tuple(verdicts.get(number, "none") for number in range(len(op.operands)))
            rewriter.set_attribute(op, "__inplace_operands_attr__", marks)
