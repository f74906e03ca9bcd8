"""The bufferization dialect: where a tensor's buffer is to come from, and the bridge between the two."""

from irkit import ir
from irkit.dialects.common import BlankTensorOp

FLAGS = ("restrict", "writable")


class AllocTensorOp(BlankTensorOp):
    """A tensor with undefined contents that will get a buffer of its own."""

    name = "bufferization.alloc_tensor"
    inherent = ("memory_space", ir.SEGMENTS)
    effects = ir.Effect.ALLOCATE
    has_effects = True

    def generic_attributes(self) -> dict[str, ir.Attribute]:
        return self.attributes | {ir.SEGMENTS: ir.DenseArrayAttr(ir.i32, (len(self.operands), 0, 0))}

    def adopt_generic(self) -> bool:
        """irkit does not model the `copy` and `size_hint` operands."""
        return self.attributes.get(ir.SEGMENTS) in (None, self.generic_attributes()[ir.SEGMENTS])


class MaterializeInDestinationOp(ir.DestinationStyleOp):
    """The value of `source`, with the promise that it will live in the buffer of `dest`."""

    name = "bufferization.materialize_in_destination"
    inherent = FLAGS
    result_kinds = None
    source = ir.Operand(0, ir.TensorType)
    dest = ir.Operand(1, ir.ShapedType)
    init_numbers = (1,)
    assembly_format = " $source in flag($restrict) flag($writable) $dest attr-dict : functional-type"

    def __init__(self, source: ir.Value, dest: ir.Value) -> None:
        super().__init__([source, dest], [dest.type])

    def overwrites(self, number: int) -> bool:
        return True

    @property
    def effects(self) -> ir.Effect:
        return ir.Effect.NONE if self.results else ir.Effect.WRITE

    def verify(self, rules: ir.Rules) -> None:
        source, dest = self.source.type, self.dest.type
        if source.element_type != dest.element_type:
            raise self.op_error("failed to verify that all of {source, dest} have same element type")
        if isinstance(dest, ir.TensorType):
            if len(self.results) != 1:
                raise self.op_error("tensor 'dest' implies exactly one tensor result")
            if self.result.type != dest:
                raise self.op_error("result and 'dest' types must match")
            if "restrict" in self.attributes:
                raise self.op_error("'restrict' is valid only for memref destinations")
        elif self.results:
            raise self.op_error("memref 'dest' implies zero results")
        if ("writable" in self.attributes) == isinstance(dest, ir.TensorType):
            raise self.op_error("'writable' must be specified if and only if the destination is of memref type")
        if isinstance(source, ir.RankedType) != isinstance(dest, ir.RankedType):
            raise self.op_error("source/destination shapes are incompatible")
        if isinstance(source, ir.RankedType) and isinstance(dest, ir.RankedType) and source.rank != dest.rank:
            raise self.op_error("rank mismatch between source and destination shape")
        if not ir.compatible_shapes(source, dest):
            raise self.op_error("source/destination shapes are incompatible")


class BridgeOp(ir.Operation):
    """Between a tensor and a buffer with the same elements."""

    def verify(self, rules: ir.Rules) -> None:
        a, b = self.operands[0].type, self.result.type
        if a.element_type != b.element_type or not ir.compatible_shapes(a, b):
            raise self.op_error(f"needs one shape and element type on both sides, but has '{a}' and '{b}'")


class ToTensorOp(BridgeOp):
    """What a buffer holds now, as a tensor."""

    name = "bufferization.to_tensor"
    inherent = FLAGS
    result_kinds = (ir.TensorType,)
    effects = ir.Effect.READ
    buffer = ir.Operand(0, ir.BaseMemRefType)
    assembly_format = " $buffer flag($restrict) flag($writable) attr-dict : type($buffer) to type($result)"


class ToBufferOp(BridgeOp):
    """A buffer that holds a tensor's elements."""

    name = "bufferization.to_buffer"
    inherent = ("read_only",)
    result_kinds = (ir.BaseMemRefType,)
    tensor = ir.Operand(0, ir.TensorType)
    assembly_format = " $tensor flag($read_only) attr-dict : type($tensor) to type($result)"
