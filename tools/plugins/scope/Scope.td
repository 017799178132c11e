// The `scope` dialect: groups ops, so that a pass can move the group to a function of its own or dissolve it.

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/Pass/PassBase.td"

def Scope_Dialect : Dialect {
  let name = "scope";
  let cppNamespace = "::scope";
}

def Scope_ScopeOp : Op<Scope_Dialect, "scope", [
  DeclareOpInterfaceMethods<RegionBranchOpInterface>,
  NoRegionArguments,
  RecursiveMemoryEffects,
  SingleBlockImplicitTerminator<"ReturnOp">,
]> {
  let summary = "runs its region once";
  let description = [{
    It may carry any further attributes, such as `scope.core` for the kind of core to run on.
  }];
  let arguments = (ins UnitAttr:$no_inline);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "(`->` type($results)^)? $region attr-dict";
}

def Scope_ReturnOp : Op<Scope_Dialect, "return", [HasParent<"ScopeOp">, Pure, ReturnLike, Terminator]> {
  let summary = "gives the results of a scope";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let builders = [OpBuilder<(ins), [{ build($_builder, $_state, ::mlir::ValueRange()); }]>];
}

def OutlineScope : Pass<"outline-scope", "::mlir::ModuleOp"> {
  let summary = "Turns each scope into a function, and a call of it";
  let dependentDialects = ["::mlir::func::FuncDialect"];
}

def InlineScope : Pass<"inline-scope", "::mlir::ModuleOp"> {
  let summary = "Moves the ops of each scope into its parent";
  let options = [
    Option<"forceInline", "force-inline", "bool", "false", "Inline scopes that have `no_inline` too">,
  ];
}
