// The `sample` dialect, the pass that lowers it, and the entry points by which they are loaded.
// `rokc plugin build` generates the `.inc` files from Sample.td.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

#include "SampleDialect.h.inc"
#define GET_OP_CLASSES
#include "Sample.h.inc"

#include "SampleDialect.cpp.inc"
#define GET_OP_CLASSES
#include "Sample.cpp.inc"

using namespace mlir;

namespace sample_dialect {

void SampleDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "Sample.cpp.inc"
      >();
}

#define GEN_PASS_DECL
#define GEN_PASS_DEF_LOWERSAMPLE
#define GEN_PASS_REGISTRATION
#include "SamplePasses.h.inc"

static LogicalResult lowerSquare(SquareOp op, PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<arith::MulIOp>(op, op.getValue(), op.getValue());
  return success();
}

struct LowerSample : impl::LowerSampleBase<LowerSample> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(lowerSquare);
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};

} // namespace sample_dialect

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "sample", "0.1",
          [](DialectRegistry *registry) { registry->insert<sample_dialect::SampleDialect>(); }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "sample", "0.1", sample_dialect::registerSamplePasses};
}
