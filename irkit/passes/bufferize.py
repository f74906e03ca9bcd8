"""One-shot bufferization: every tensor becomes a memref, with a copy wherever the analysis found a conflict."""

from dataclasses import replace

from irkit.dialects import func, linalg, memref, tensor
from irkit.dialects.bufferization import AllocTensorOp, MaterializeInDestinationOp
from irkit.ir import (
    FunctionType,
    MemRefType,
    ModuleOp,
    Operation,
    RankedType,
    TensorType,
    UnrankedMemRefType,
    Use,
    Value,
    verifies,
)
from irkit.passes.aliasing import is_tensor
from irkit.passes.buffers import ALIGNMENT, allocate_like, buffer_type, cast_or_realloc
from irkit.passes.in_place import InPlaceAnalysis
from irkit.passes.module_analysis import WRITABLE, ModuleAnalysis
from irkit.passes.rewriter import APPLIED, Outcome, PassError, Rewriter, declined, unsupported

LAYOUT_OPTIONS = ("infer-layout-map", "fully-dynamic-layout-map", "identity-layout-map")


def one_shot_bufferize(
    module: ModuleOp,
    rewriter: Rewriter,
    bufferize_function_boundaries: bool = False,
    function_boundary_type_conversion: str = LAYOUT_OPTIONS[0],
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
                rewriter.apply(fold_memref_casts, function, "fold")


def unpack_cast(value: Value) -> Value:
    """What to return in place of `value`: the source of its cast, which knows the layout better."""
    cast = value.producer(memref.CastOp)
    if cast is None:
        return value
    if isinstance(cast.source.type, UnrankedMemRefType) and isinstance(value.type, MemRefType):
        return value  # The source knows less, not more: not even the rank.
    return cast.source


def fold_memref_casts(function: func.FuncOp, rewriter: Rewriter) -> Outcome:
    """Strip the casts before `return`, so that the signature tells callers the exact layout."""
    if not function.body or not isinstance(terminator := function.body.last, func.ReturnOp):
        return declined("the function has no body")
    values = [rewriter.rules[unpack_cast](value) for value in terminator.operands]
    if values == terminator.operands or len(function.regions[0].blocks) > 1:
        return declined("no cast before the return can go")
    for number, value in enumerate(values):
        rewriter.set_operand(terminator, number, value)
    type = FunctionType(function.type.inputs, tuple(value.type for value in values))
    return rewriter.set_attribute(function, "function_type", type)


def pass_as_argument(buffer: Value, parameter: MemRefType, rewriter: Rewriter) -> Value:
    """What to pass for `buffer`, to a callee that expects a `parameter`."""
    return cast_or_realloc(buffer, parameter, rewriter)


class Bufferizer:
    def __init__(self, analysis: ModuleAnalysis, identity_layout: bool) -> None:
        self.analysis, self.identity_layout = analysis, identity_layout
        self.functions = {function.sym_name: function for function in analysis.functions}
        self.called: set[func.FuncOp] = set()

    def signature(self, function: func.FuncOp) -> FunctionType:
        sides = function.type.inputs, function.type.results
        return FunctionType(*(tuple(buffer_type(type, self.identity_layout) for type in side) for side in sides))

    def bufferize_function(self, function: func.FuncOp, rewriter: Rewriter) -> Outcome:
        """Give the arguments buffers, then rewrite each op from the top, so that its operands are buffers already."""
        rewriter.set_attribute(function, "function_type", self.signature(function))
        if body := function.body:
            rest = tuple({k: v for k, v in entries.items() if k != WRITABLE} for entries in function.arg_attrs)
            if rest != function.arg_attrs:
                rewriter.set_attribute(function, "arg_attrs", rest)
            ops = [
                op
                for op in function.walk()
                if isinstance(op, func.CallOp) or any(map(is_tensor, op.operands + op.results))
            ]
            for argument, type in zip(body.arguments, function.type.inputs, strict=True):
                rewriter.set_type(argument, type)
            for op in ops:
                rewriter.op = op
                self.bufferize_op(op, self.analysis.bodies[function], rewriter)
        return APPLIED

    def bufferize_op(self, op: Operation, analysis: InPlaceAnalysis, rewriter: Rewriter) -> None:
        def copy(buffer: Value, use: Use) -> Value:
            if not isinstance(buffer.type, RankedType):
                raise unsupported(op, "copying of unranked tensors is not implemented")
            return allocate_like(buffer, rewriter, keep_contents=use in analysis.needs_contents)

        copied = [use for number in range(len(op.operands)) if (use := Use(op, number)) in analysis.conflicts]
        # A slice may be much smaller than its source, so an op that only makes a view has its result copied.
        if copied and isinstance(op, tensor.CastOp | tensor.ExtractSliceOp) and isinstance(op.result.type, RankedType):
            rewriter.replace(op, copy(self.lower(op, rewriter)[0], copied[0]))
            return
        for use in copied:
            rewriter.set_operand(*use, copy(use.value, use))
        rewriter.replace(op, self.lower(op, rewriter))

    def lower(self, op: Operation, rewriter: Rewriter) -> list[Value]:
        """Insert the memref form of `op`, and give the values that stand for its results."""

        def emit(new: Operation) -> list[Value]:
            if new.name != func.ReturnOp.name and not verifies(new, rewriter.rules):
                raise unsupported(op, f"cannot bufferize '{op.name}': its buffers do not fit '{new.name}'")
            return rewriter.insert(new).results

        match op:
            case tensor.EmptyOp() | AllocTensorOp():
                space = op.attributes.get("memory_space") or None
                type = MemRefType(op.result.type.shape, op.result.type.element_type, None, space)
                return emit(memref.AllocOp(type, op.operands, ALIGNMENT))
            case tensor.CastOp():
                return [rewriter.cast(op.source, cast_buffer_type(op.operands[0].type, op.result.type))]
            case tensor.DimOp():
                return emit(memref.DimOp(*op.operands))
            case tensor.ExtractOp():
                return emit(memref.LoadOp(op.operands[0], op.indices))
            case tensor.ExtractSliceOp():
                return emit(memref.SubViewOp(op.operands[0], op.slice, op.kept_dims))
            case tensor.InsertSliceOp():
                emit(memref.CopyOp([op.source, *emit(memref.SubViewOp(op.operands[1], op.slice, op.kept_dims))]))
                return [op.dest]
            case MaterializeInDestinationOp():
                emit(memref.CopyOp(op.operands))
                return [op.dest] * len(op.results)
            case linalg.LinalgOp():
                emit(op.with_operands(op.operands, []))
                return op.operands[-1:]
            case func.CallOp():
                self.called.add(callee := self.functions[op.callee])
                signature, fit = self.signature(callee), rewriter.rules[pass_as_argument]
                pairs = zip(op.operands, signature.inputs, strict=True)
                arguments = [
                    fit(value, type, rewriter) if isinstance(type, MemRefType) else value for value, type in pairs
                ]
                return emit(op.with_operands(arguments, signature.results))
        assert isinstance(op, func.ReturnOp) and isinstance(op.parent, func.FuncOp)
        pairs = zip(op.operands, op.parent.type.results, strict=True)
        return emit(op.with_operands([cast_or_realloc(value, type, rewriter) for value, type in pairs]))


def cast_buffer_type(source: MemRefType | UnrankedMemRefType, result: TensorType) -> MemRefType | UnrankedMemRefType:
    """A tensor cast changes the shape and keeps the layout. An unranked source could have any layout."""
    if isinstance(source, MemRefType) and isinstance(result, RankedType):
        return source.with_shape(result.shape)
    return replace(buffer_type(result), memory_space=source.memory_space)  # type: ignore[type-var,return-value]
