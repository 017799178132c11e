// The `sample` dialect, its ops and its passes.

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/Pass/PassBase.td"

def Sample_Dialect : Dialect {
  let name = "sample";
  let cppNamespace = "::sample_dialect";
}

def Sample_SquareOp : Op<Sample_Dialect, "square", [Pure, SameOperandsAndResultType]> {
  let summary = "multiplies an integer by itself";
  let arguments = (ins AnySignlessInteger:$value);
  let results = (outs AnySignlessInteger:$result);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

def LowerSample : Pass<"lower-sample", "::mlir::ModuleOp"> {
  let summary = "Replaces the ops of `sample` by those of `arith`";
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}
