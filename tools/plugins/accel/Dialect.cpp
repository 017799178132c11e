// What ODS cannot say of the `accel` dialect: its verifiers and folders, and its entry point.

#include "Accel.h"

#include "mlir/Dialect/CommonFolders.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "llvm/ADT/TypeSwitch.h"

#include "AccelDialect.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "AccelTypes.cpp.inc"
#define GET_OP_CLASSES
#include "Accel.cpp.inc"

using namespace mlir;

namespace accel {

void AccelDialect::initialize() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "AccelTypes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "Accel.cpp.inc"
      >();
}

Operation *AccelDialect::materializeConstant(OpBuilder &builder, Attribute value, Type type, Location place) {
  return arith::ConstantOp::materialize(builder, value, type, place);
}

Value splat(OpBuilder &builder, Value like, float value) {
  auto elements = DenseElementsAttr::get(cast<ShapedType>(like.getType()), value);
  return arith::ConstantOp::create(builder, like.getLoc(), elements);
}

LogicalResult MulOp::verify() {
  if (getScale() && !(getScale()->convertToFloat() > 0))
    return emitOpError("attribute 'scale' must be positive");
  return success();
}

LogicalResult MakeStructOp::verify() {
  if (!llvm::equal(getMembers().getTypes(), getType().getMembers()))
    return emitOpError("needs one operand for each member of ") << getType() << ", of that member's type";
  return success();
}

LogicalResult MemberOp::verify() {
  ArrayRef<Type> members = getSource().getType().getMembers();
  if (getIndex() >= members.size())
    return emitOpError("attribute 'index' must be below ") << members.size();
  if (members[getIndex()] != getType())
    return emitOpError("result #0 must be ") << members[getIndex()];
  return success();
}

OpFoldResult AddOp::fold(FoldAdaptor constants) {
  // Only negative zero changes nothing: -0 + 0 is 0.
  if (matchPattern(constants.getRhs(), m_NegZeroFloat()))
    return getLhs();
  if (matchPattern(constants.getLhs(), m_NegZeroFloat()))
    return getRhs();
  return constFoldBinaryOp<FloatAttr, APFloat, void>(constants.getOperands(), std::plus<APFloat>());
}

OpFoldResult MulOp::fold(FoldAdaptor constants) {
  APFloat scale = getScale().value_or(APFloat(1.0f));
  auto multiply = [&](const APFloat &lhs, const APFloat &rhs) { return lhs * rhs * scale; };
  return constFoldBinaryOp<FloatAttr, APFloat, void>(constants.getOperands(), multiply);
}

OpFoldResult MemberOp::fold(FoldAdaptor) {
  auto made = getSource().getDefiningOp<MakeStructOp>();
  return made ? made.getMembers()[getIndex()] : Value();
}

namespace {
#include "AccelPatterns.inc"
} // namespace

void AddOp::getCanonicalizationPatterns(RewritePatternSet &patterns, MLIRContext *context) {
  patterns.add<AddToSelf, AddProductToSelf>(context);
}

void MulOp::getCanonicalizationPatterns(RewritePatternSet &patterns, MLIRContext *context) {
  patterns.add<DropUnitScale>(context);
}

} // namespace accel

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "accel", "0.1",
          [](DialectRegistry *registry) { registry->insert<accel::AccelDialect>(); }};
}
