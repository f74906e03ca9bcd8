"""The canonicalizer: which rules the greedy driver tries on which op, in order.

A fold answers with a value that exists, a constant, or its own op changed in place. A pattern may build new ops.
"""

from irkit.dialects import arith, bufferization, linalg, memref, reshapes, scf, tensor
from irkit.ir import ModuleOp
from irkit.passes import linalg_folds, loop_folds, memref_folds, reshape_folds, slice_folds, tensor_folds
from irkit.passes.greedy import RuleTable, apply_greedily, hoist_constant
from irkit.passes.rewriter import Rewriter

ACCESSES = [memref.LoadOp, memref.StoreOp, memref.DeallocOp, linalg.LinalgOp]
ANY_VIEW_WILL_DO = [*ACCESSES, memref.ReinterpretCastOp, memref.ExtractStridedMetadataOp]

FOLDS: RuleTable = {
    arith.ConstantOp: [hoist_constant],
    tensor.CastOp: [tensor_folds.fold_identity_cast],
    tensor.DimOp: [tensor_folds.fold_static_dim, tensor_folds.fold_dim_of_extract_slice],
    tensor.ExtractSliceOp: [slice_folds.fold_whole_slice, slice_folds.fold_extract_after_insert],
    tensor.InsertSliceOp: [
        slice_folds.fold_whole_slice,
        slice_folds.fold_insert_after_insert,
        slice_folds.fold_insert_of_nothing_new,
    ],
    memref.CastOp: [memref_folds.fold_cast_of_cast, tensor_folds.fold_identity_cast],
    memref.CopyOp: [memref_folds.fold_copy_of_cast],
    memref.DimOp: [
        tensor_folds.fold_static_dim,
        memref_folds.fold_dim_of_alloc_or_subview,
        memref_folds.fold_dim_of_memref_cast,
    ],
    memref.SubViewOp: [memref_folds.fold_whole_subview],
    memref.TransposeOp: [
        memref_folds.fold_identity_transpose,
        memref_folds.fold_cast_into_transpose,
        memref_folds.fold_transpose_of_transpose,
    ],
    **dict.fromkeys(ANY_VIEW_WILL_DO, (memref_folds.fold_memref_cast,)),
    reshapes.ReshapeOp: [reshape_folds.fold_reshape],
}

PATTERNS: RuleTable = {
    tensor.CastOp: [
        tensor_folds.chained_tensor_cast,
        slice_folds.tensor_cast_extract_slice,
        tensor_folds.fold_empty_tensor_with_cast,
        linalg_folds.fold_tensor_cast_consumer,
    ],
    tensor.EmptyOp: [tensor_folds.replace_empty_tensor_static_shape_dims],
    tensor.DimOp: [tensor_folds.dim_of_cast],
    tensor.ExtractOp: [tensor_folds.extract_from_tensor_cast],
    tensor.ExtractSliceOp: [slice_folds.extract_slice_constant_argument_folder, slice_folds.extract_slice_cast_folder],
    tensor.InsertOp: [tensor_folds.fold_tensor_cast_producer],
    tensor.InsertLikeOp: [
        slice_folds.insert_slice_source_cast_inserter,
        slice_folds.insert_slice_constant_argument_folder,
        slice_folds.insert_slice_cast_folder,
    ],
    tensor.CollapseShapeOp: [reshape_folds.fold_collapse_of_cast],
    reshapes.ExpandLikeOp: [reshape_folds.compose_expand_of_collapse],
    memref.SubViewOp: [memref_folds.subview_constant_argument_folder, memref_folds.subview_memref_cast_folder],
    scf.ForOp: [loop_folds.for_op_tensor_cast_folder, loop_folds.drop_unchanged_iter_args],
    bufferization.MaterializeInDestinationOp: [tensor_folds.fold_tensor_cast_producer],
    linalg.CopyOp: [linalg_folds.fold_fill_with_copy],
    linalg.LinalgOp: [tensor_folds.fold_tensor_cast_producer, linalg_folds.infer_static_shape_of_operands],
}


def canonicalize(module: ModuleOp, rewriter: Rewriter, test_convergence: bool = True) -> None:
    """Fold casts and constants, and erase dead code, until nothing changes."""
    # LLVM's tests ask for `test-convergence`. Here a run that never ends is always an error.
    apply_greedily(module, rewriter, FOLDS, PATTERNS)
