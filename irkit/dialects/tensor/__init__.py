"""The tensor dialect: arrays as values. No op here changes a tensor; each makes a new one."""

from irkit.dialects.tensor.basics import (
    CastOp,
    DimOp,
    EmptyOp,
    ExtractOp,
    FromElementsOp,
    InsertOp,
    RankOp,
    are_cast_compatible,
)
from irkit.dialects.tensor.regrouping import CollapseShapeOp, ConcatOp, ExpandShapeOp, PadOp, YieldOp
from irkit.dialects.tensor.slicing import ExtractSliceOp, InsertSliceOp, ParallelInsertSliceOp, TensorSliceOp
