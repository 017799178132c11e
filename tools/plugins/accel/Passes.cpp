// The passes of the `accel` dialect, and their entry point.

#include "Accel.h"

#include "mlir/Dialect/ControlFlow/Transforms/StructuralTypeConversions.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Func/Transforms/FuncConversions.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;

namespace accel {

#define GEN_PASS_DECL
#define GEN_PASS_DEF_ACCELTOLINALG
#define GEN_PASS_DEF_ACCELREPORTCYCLES
#define GEN_PASS_REGISTRATION
#include "AccelPasses.h.inc"

namespace {

/// Applies a named `linalg` op. With no destination, the result gets a new one.
template <typename LinalgOp>
Value apply(OpBuilder &builder, Location place, Value lhs, Value rhs, Value destination = {}) {
  if (!destination)
    destination = tensor::EmptyOp::create(builder, place, lhs.getType(), ValueRange());
  return LinalgOp::create(builder, place, ValueRange{lhs, rhs}, destination).getResult(0);
}

LogicalResult lowerAdd(AddOp op, PatternRewriter &rewriter) {
  Value destination = op.mayRunInPlace() ? Value(op.getLhs()) : Value();
  rewriter.replaceOp(op, apply<linalg::AddOp>(rewriter, op.getLoc(), op.getLhs(), op.getRhs(), destination));
  return success();
}

LogicalResult lowerMul(MulOp op, PatternRewriter &rewriter) {
  Value product = apply<linalg::MulOp>(rewriter, op.getLoc(), op.getLhs(), op.getRhs());
  if (std::optional<APFloat> scale = op.getScale())
    product = apply<linalg::MulOp>(rewriter, op.getLoc(), product, splat(rewriter, product, scale->convertToFloat()));
  rewriter.replaceOp(op, product);
  return success();
}

/// A struct becomes its members, and so does each struct among them.
void flatten(Type type, SmallVectorImpl<Type> &parts) {
  auto whole = dyn_cast<StructType>(type);
  if (!whole)
    return parts.push_back(type);
  for (Type member : whole.getMembers())
    flatten(member, parts);
}

size_t countParts(ArrayRef<Type> types) {
  SmallVector<Type> parts;
  for (Type type : types)
    flatten(type, parts);
  return parts.size();
}

struct LowerMakeStruct : OpConversionPattern<MakeStructOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult matchAndRewrite(MakeStructOp op, OneToNOpAdaptor parts,
                                ConversionPatternRewriter &rewriter) const override {
    SmallVector<Value> all;
    for (ValueRange member : parts.getMembers())
      llvm::append_range(all, member);
    rewriter.replaceOpWithMultiple(op, {all});
    return success();
  }
};

struct LowerMember : OpConversionPattern<MemberOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult matchAndRewrite(MemberOp op, OneToNOpAdaptor parts,
                                ConversionPatternRewriter &rewriter) const override {
    size_t skipped = countParts(op.getSource().getType().getMembers().take_front(op.getIndex()));
    rewriter.replaceOpWithMultiple(op, {parts.getSource().slice(skipped, countParts(op.getType()))});
    return success();
  }
};

struct AccelToLinalg : impl::AccelToLinalgBase<AccelToLinalg> {
  void runOnOperation() override {
    TypeConverter types;
    types.addConversion([](Type type, SmallVectorImpl<Type> &parts) {
      flatten(type, parts);
      return success();
    });

    ConversionTarget target(getContext());
    target.addIllegalDialect<AccelDialect>();
    target.addDynamicallyLegalOp<func::FuncOp>(
        [&](func::FuncOp function) { return types.isSignatureLegal(function.getFunctionType()); });
    target.markUnknownOpDynamicallyLegal([&](Operation *op) { return types.isLegal(op); });

    RewritePatternSet patterns(&getContext());
    patterns.add(lowerAdd).add(lowerMul).add<LowerMakeStruct, LowerMember>(types, &getContext());
    // Structs also pass through calls, branches and loops.
    populateFunctionOpInterfaceTypeConversionPattern<func::FuncOp>(patterns, types);
    populateCallOpTypeConversionPattern(patterns, types);
    populateReturnOpTypeConversionPattern(patterns, types);
    cf::populateCFStructuralTypeConversionsAndLegality(types, patterns, target);
    scf::populateSCFStructuralTypeConversionsAndLegality(types, patterns, target);
    if (failed(applyPartialConversion(getOperation(), target, std::move(patterns))))
      signalPassFailure();
  }
};

struct AccelReportCycles : impl::AccelReportCyclesBase<AccelReportCycles> {
  void runOnOperation() override {
    getOperation().walk([](AddOp op) {
      llvm::errs() << "accel.add on " << op.getType() << ": encoding " << op.getEncoding() << ", "
                   << op.estimateCycles() << " cycles\n";
    });
  }
};

} // namespace
} // namespace accel

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "accel", "0.1", accel::registerAccelPasses};
}
