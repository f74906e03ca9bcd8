// A plugin for mlir-opt whose canonicalization patterns misbehave on an arith.addi with a `faulty.*` attribute.
#include "mlir/IR/Dialect.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include <cstdlib>
#include <unistd.h>

using namespace mlir;

template <typename Self> struct Marked : RewritePattern {
  Marked(MLIRContext *context) : RewritePattern("arith.addi", 1, context) {}
  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    if (!op->hasAttr(Self::mark))
      return failure();
    rewriter.modifyOpInPlace(op, [&] {
      op->removeAttr(Self::mark);
      op->setAttr(Self::next(), rewriter.getUnitAttr());
    });
    return success();
  }
};

#define PATTERN(Name, Mark, Body)                                                                                      \
  struct Name : Marked<Name> {                                                                                         \
    using Marked::Marked;                                                                                              \
    static constexpr const char *mark = Mark;                                                                          \
    static const char *next() { Body; }                                                                                \
  };
PATTERN(Ping, "faulty.ping", return "faulty.pong")
PATTERN(Pong, "faulty.pong", return "faulty.ping")
PATTERN(Crash, "faulty.crash", std::abort())
PATTERN(Stall, "faulty.stall", for (;;) pause())

struct FaultyDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(FaultyDialect)
  FaultyDialect(MLIRContext *context) : Dialect(getDialectNamespace(), context, TypeID::get<FaultyDialect>()) {}
  static StringRef getDialectNamespace() { return "faulty"; }
  void getCanonicalizationPatterns(RewritePatternSet &patterns) const override {
    patterns.add<Ping, Pong, Crash, Stall>(getContext());
  }
};

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "faulty", "1", [](DialectRegistry *registry) { registry->insert<FaultyDialect>(); }};
}
