"""Types, values, ops and regions, with their parser, printer and verifier."""

from irkit.ir.affine import AffineMap
from irkit.ir.attributes import (
    UNIT,
    Attribute,
    DenseArrayAttr,
    ElementsAttr,
    FloatAttr,
    IntegerAttr,
    OpaqueAttr,
    SparseElementsAttr,
    SymbolRefAttr,
)
from irkit.ir.builtin import ModuleOp, UnregisteredOp
from irkit.ir.core import SEGMENTS, Block, Effect, Operation, Region, Use, Value
from irkit.ir.diagnostics import Diagnostic, Location, ParseError, Source, VerificationError
from irkit.ir.interfaces import DestinationStyleOp, SingleBlockOp, ViewLikeOp
from irkit.ir.operands import Attr, Operand, Operands
from irkit.ir.rules import DEFAULT_RULES, Rules
from irkit.ir.shapes import compatible, compatible_shapes, implies, join_shapes, shape_of, shapes_overlap
from irkit.ir.syntax.parser import Parser, parse_type, parse_unverified
from irkit.ir.syntax.printer import Printer, print_ir
from irkit.ir.types import (
    DYNAMIC,
    BaseMemRefType,
    Dim,
    FloatType,
    FunctionType,
    IndexType,
    IntegerType,
    MemRefType,
    OpaqueType,
    RankedTensorType,
    RankedType,
    Shape,
    ShapedType,
    StridedLayout,
    TensorType,
    Type,
    UnrankedMemRefType,
    UnrankedTensorType,
    bf16,
    bit_width,
    commas,
    f16,
    f32,
    f64,
    i1,
    i8,
    i16,
    i32,
    i64,
    index,
    row_major_strides,
)
from irkit.ir.verifier import verifies, verify
from irkit.support.collector import no_full_collections


@no_full_collections()
def parse(text: str | Source, rules: Rules = DEFAULT_RULES, *, allow_unregistered: bool = False) -> ModuleOp:
    """Read a program and verify it. Raises a `Diagnostic` that points at the line."""
    module = parse_unverified(text, allow_unregistered)
    verify(module, rules)
    return module
