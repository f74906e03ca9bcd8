"""The memref dialect: arrays as places. A memref is a view of a buffer, and several views may share one."""

from irkit.dialects.memref.buffers import AllocaOp, AllocOp, CopyOp, DeallocOp, GetGlobalOp, GlobalOp, LoadOp, StoreOp
from irkit.dialects.memref.views import (
    CastOp,
    CollapseShapeOp,
    DimOp,
    ExpandShapeOp,
    ExtractStridedMetadataOp,
    RankOp,
    ReinterpretCastOp,
    SubViewOp,
    TransposeOp,
)
