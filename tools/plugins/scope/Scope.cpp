// The `scope` dialect, its passes and its entry points. `rokc plugin build` generates the `.inc` files from
// Scope.td.

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "mlir/Transforms/RegionUtils.h"

#include "ScopeDialect.h.inc"
#define GET_OP_CLASSES
#include "Scope.h.inc"

#include "ScopeDialect.cpp.inc"
#define GET_OP_CLASSES
#include "Scope.cpp.inc"

using namespace mlir;

namespace scope {

void ScopeDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "Scope.cpp.inc"
      >();
}

void ScopeOp::getSuccessorRegions(RegionBranchPoint from, SmallVectorImpl<RegionSuccessor> &successors) {
  successors.push_back(from.isParent() ? RegionSuccessor(&getRegion()) : RegionSuccessor(*this, getResults()));
}

#define GEN_PASS_DECL
#define GEN_PASS_DEF_INLINESCOPE
#define GEN_PASS_DEF_OUTLINESCOPE
#define GEN_PASS_REGISTRATION
#include "ScopePasses.h.inc"

namespace {

/// Moves the body of `scope` to a new function, whose arguments are the outer values that it reads.
void outline(ScopeOp scope, StringRef name, SymbolTable &symbols) {
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(scope.getRegion(), captured);
  ValueRange inputs = captured.getArrayRef();

  IRRewriter rewriter(scope);
  auto type = rewriter.getFunctionType(inputs.getTypes(), scope.getResultTypes());
  auto function = func::FuncOp::create(scope.getLoc(), name, type, scope->getAttrs());
  function.setPrivate();
  function.getBody().takeBody(scope.getRegion());
  symbols.insert(function);

  Block &body = function.front();
  for (Value outer : inputs)
    replaceAllUsesInRegionWith(outer, body.addArgument(outer.getType(), outer.getLoc()), function.getBody());
  rewriter.replaceOpWithNewOp<func::CallOp>(scope, function, inputs);
  rewriter.setInsertionPointToEnd(&body);
  rewriter.replaceOpWithNewOp<func::ReturnOp>(&body.back(), body.back().getOperands());
}

struct OutlineScope : impl::OutlineScopeBase<OutlineScope> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto parent : llvm::to_vector(getOperation().getOps<FunctionOpInterface>())) {
      SmallVector<ScopeOp> scopes;
      parent.walk<WalkOrder::PreOrder>([&](ScopeOp scope) { scopes.push_back(scope); });
      unsigned next = 0;
      for (ScopeOp scope : scopes) {
        std::string name;
        do
          name = (parent.getName() + "_scope_" + Twine(next++)).str();
        while (symbols.lookup(name));
        outline(scope, name, symbols);
      }
    }
  }
};

struct InlineScope : impl::InlineScopeBase<InlineScope> {
  using InlineScopeBase::InlineScopeBase;

  void runOnOperation() override {
    getOperation().walk([&](ScopeOp scope) {
      if (scope.getNoInline() && !forceInline)
        return;
      IRRewriter rewriter(scope);
      Operation *end = scope.getBody()->getTerminator();
      rewriter.inlineBlockBefore(scope.getBody(), scope);
      rewriter.replaceOp(scope, end->getOperands());
      rewriter.eraseOp(end);
    });
  }
};

} // namespace
} // namespace scope

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "scope", "0.1",
          [](DialectRegistry *registry) { registry->insert<scope::ScopeDialect>(); }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "scope", "0.1", scope::registerScopePasses};
}
