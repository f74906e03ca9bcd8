"""One-shot bufferization: every tensor becomes a memref, with a copy wherever the analysis found a conflict."""

from irkit.dialects import func, memref, tensor
from irkit.ir import ModuleOp, Operation, Use, Value
from irkit.ir.types import FunctionType, MemRefType, RankedType, TensorType, Type, UnrankedMemRefType
from irkit.passes.buffers.aliasing import is_tensor
from irkit.passes.buffers.allocation import allocate_like, buffer_type, cast_or_realloc
from irkit.passes.buffers.lowering import LOWERINGS, Lowering
from irkit.passes.buffers.module_analysis import WRITABLE, ModuleAnalysis
from irkit.passes.rewriter import APPLIED, Outcome, PassError, Rewriter, declined


def one_shot_bufferize(
    module: ModuleOp,
    rewriter: Rewriter,
    bufferize_function_boundaries: bool = False,
    function_boundary_type_conversion: str = "infer-layout-map",
    test_analysis_only: bool = False,
) -> None:
    """Turn tensors into memrefs, copying only where an op would overwrite something that is still needed."""
    if not bufferize_function_boundaries:
        message = "irkit bufferizes whole functions only: pass --one-shot-bufferize=bufferize-function-boundaries"
        raise PassError(message, module.location)
    analysis = ModuleAnalysis(module)
    bufferizer = Bufferizer(analysis, function_boundary_type_conversion == "identity-layout-map")
    for function in analysis.functions:
        if test_analysis_only:
            rewriter.apply(analysis.annotate_decisions, function, "analysis")
        else:
            rewriter.apply(bufferizer.bufferize_function, function, "bufferize")
            # A recursive function has callers already, and they rely on its signature as it is.
            if function_boundary_type_conversion == "infer-layout-map" and function not in bufferizer.called:
                rewriter.apply(bufferizer.fold_memref_casts, function, "clean-up")


def unpack_cast(value: Value) -> Value:
    """What to return in place of `value`: the source of its cast, which knows the layout better."""
    cast = value.producer(memref.CastOp)
    if cast is None:
        return value
    if isinstance(cast.source.type, UnrankedMemRefType) and isinstance(value.type, MemRefType):
        return value  # The source knows less, not more: not even the rank.
    return cast.source


def pass_as_argument(buffer: Value, parameter: MemRefType, rewriter: Rewriter) -> Value:
    """What to pass for `buffer`, to a callee that expects a `parameter`."""
    return cast_or_realloc(buffer, parameter, rewriter)


class Bufferizer:
    """Rewrites the functions of one module, callees first."""

    def __init__(self, analysis: ModuleAnalysis, identity_layout: bool) -> None:
        self.analysis, self.identity_layout = analysis, identity_layout
        self.functions = {function.sym_name: function for function in analysis.functions}
        self.promised = {function: function.type.results for function in analysis.functions}
        self.called: set[func.FuncOp] = set()

    def signature(self, function: func.FuncOp) -> FunctionType:
        def buffers(types: tuple[Type, ...]) -> tuple[Type, ...]:
            return tuple(buffer_type(t, self.identity_layout) if isinstance(t, TensorType) else t for t in types)

        return FunctionType(buffers(function.type.inputs), buffers(function.type.results))

    def bufferize_function(self, function: func.FuncOp, rewriter: Rewriter) -> Outcome:
        """Give the arguments buffers, then rewrite each op from the top, so that its operands are buffers already."""
        rewriter.set_attribute(function, "function_type", self.signature(function))
        if not (body := function.body):
            return APPLIED
        rest = tuple({k: v for k, v in entries.items() if k != WRITABLE} for entries in function.arg_attrs)
        if rest != function.arg_attrs:
            rewriter.set_attribute(function, "arg_attrs", rest)
        ops = [op for op in function.walk() if isinstance(op, func.CallOp) or touches_tensors(op)]
        lowerings = {op: Lowering(rewriter, op.signature.inputs) for op in ops}
        for argument, type in zip(body.arguments, function.type.inputs, strict=True):
            rewriter.set_type(argument, type)
        for op, lowering in lowerings.items():
            rewriter.op = op
            self.bufferize_op(op, function, lowering)
        return APPLIED

    def fold_memref_casts(self, function: func.FuncOp, rewriter: Rewriter) -> Outcome:
        """Strip the casts before `return`, so that the signature tells callers the exact layout."""
        if not function.body or not isinstance(terminator := function.body.last, func.ReturnOp):
            return declined("the function has no body")
        # MLIR also strips a result that was a memref all along, and so forgets a layout that its author promised.
        pairs = zip(terminator.operands, self.promised[function], strict=True)
        values = [rewriter.rules[unpack_cast](v) if isinstance(type, TensorType) else v for v, type in pairs]
        if values == terminator.operands or len(function.regions[0].blocks) > 1:
            return declined("no cast before the return can go")
        for number, value in enumerate(values):
            rewriter.set_operand(terminator, number, value)
        type = FunctionType(function.type.inputs, tuple(value.type for value in values))
        return rewriter.set_attribute(function, "function_type", type)

    def bufferize_op(self, op: Operation, function: func.FuncOp, lowering: Lowering) -> Outcome:
        analysis, rewriter = self.analysis.bodies[function], lowering.rewriter

        def copy(buffer: Value, use: Use) -> Value:
            return allocate_like(buffer, rewriter, keep_contents=use in analysis.needs_contents)

        copied = [use for number in range(len(op.operands)) if (use := Use(op, number)) in analysis.conflicts]
        # A slice may be much smaller than its source, so an op that only makes a view has its result copied.
        if copied and isinstance(op, tensor.CastOp | tensor.ExtractSliceOp) and isinstance(op.result.type, RankedType):
            (view,) = op.lookup(LOWERINGS)[0](lowering, op)
            for user in op.result.users:
                if isinstance(user, tensor.DimOp):  # It needs no contents, so it need not wait for the copy.
                    rewriter.set_operand(user, 0, view)
            return rewriter.replace(op, copy(view, copied[0]))
        for use in copied:
            rewriter.set_operand(*use, copy(use.value, use))
        if isinstance(op, func.ReturnOp):
            for number, type in enumerate(function.type.results):
                rewriter.set_operand(op, number, cast_or_realloc(op.operands[number], type, rewriter))
            return APPLIED
        if isinstance(op, func.CallOp):
            return rewriter.replace(op, self.call(op, rewriter))
        return rewriter.replace(op, op.lookup(LOWERINGS)[0](lowering, op))

    def call(self, op: func.CallOp, rewriter: Rewriter) -> list[Value]:
        """Insert a call that fits the callee's new signature, and give the values that stand for its results."""
        self.called.add(callee := self.functions[op.callee])
        signature = self.signature(callee)
        arguments = []
        for value, type in zip(op.operands, signature.inputs, strict=True):
            if isinstance(type, MemRefType):
                arguments.append(rewriter.rules[pass_as_argument](value, type, rewriter))
            else:
                arguments.append(cast_or_realloc(value, type, rewriter))
        return rewriter.insert(op.with_operands(arguments, signature.results)).results


def touches_tensors(op: Operation) -> bool:
    return any(map(is_tensor, op.operands + op.results))
