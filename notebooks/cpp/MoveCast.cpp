// Lesson 04's rule as a pass for mlir-opt-22. build.py builds it and judges it.

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

using namespace mlir;
using memref::CastOp;
using memref::TransposeOp;

namespace {

/// transpose(cast(x)) becomes cast(transpose(x)), when the cast only forgets.
struct MoveCastBelowTranspose : OpRewritePattern<TransposeOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(TransposeOp op,
                                PatternRewriter &rewriter) const override {
    auto cast = op.getIn().getDefiningOp<CastOp>();
    if (!cast || !CastOp::canFoldIntoConsumerOp(cast))
      return rewriter.notifyMatchFailure(op, "no cast that only forgets");
    auto moved = TransposeOp::create(rewriter, op.getLoc(), cast.getSource(),
                                     op.getPermutationAttr());
    rewriter.replaceOpWithNewOp<CastOp>(op, op.getType(), moved);
    return success();
  }
};

/// Tries the pattern once on each op. Nothing is folded or erased besides, so
/// every change in the output is the pattern's.
struct MoveCastPass : PassWrapper<MoveCastPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(MoveCastPass)

  StringRef getArgument() const override { return "move-cast"; }

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add<MoveCastBelowTranspose>(&getContext());
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};

} // namespace

/// What mlir-opt calls when it is given --load-pass-plugin.
extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "MoveCast", "1",
          [] { PassRegistration<MoveCastPass>(); }};
}
