// The `accel` dialect: arithmetic for an imagined accelerator, a parametric type, and their rewrites.

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/PatternBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/Pass/PassBase.td"

def Accel_Dialect : Dialect {
  let name = "accel";
  let cppNamespace = "::accel";
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let hasConstantMaterializer = 1;
  let useDefaultTypePrinterParser = 1;
}

// Types

def Accel_StructType : TypeDef<Accel_Dialect, "Struct"> {
  let mnemonic = "struct";
  let summary = "a struct of values";
  let parameters = (ins ArrayRefParameter<"::mlir::Type">:$members);
  let assemblyFormat = "`<` $members `>`";
}

def Accel_Tensor : StaticShapeTensorOf<[F32]>;

// Ops

class Accel_Op<string mnemonic, list<Trait> traits = []>
    : Op<Accel_Dialect, mnemonic, !listconcat([Pure], traits)>;

class Accel_BinaryOp<string mnemonic>
    : Accel_Op<mnemonic, [AllTypesMatch<["lhs", "rhs", "result"]>]> {
  let results = (outs Accel_Tensor:$result);
  let hasCanonicalizer = 1;
  let hasFolder = 1;
}

def Accel_AddOp : Accel_BinaryOp<"add"> {
  let summary = "adds two tensors, element by element";
  let arguments = (ins
    Accel_Tensor:$lhs,
    Accel_Tensor:$rhs,
    DefaultValuedOptionalAttr<BoolAttr, "false">:$in_place
  );
  let assemblyFormat = "$lhs `+` $rhs (`in_place` `=` $in_place^)? attr-dict `:` type($result)";
  let extraClassDeclaration = [{
    /// Whether the sum may overwrite `lhs`: that was asked for, and nothing else reads it.
    bool mayRunInPlace() { return getInPlace() && getLhs().hasOneUse(); }

    /// The instruction word: an opcode, then a bit for running in place.
    uint32_t getEncoding() { return 0x10 | mayRunInPlace(); }

    /// The unit adds 16 elements a cycle, and takes 10 cycles to start.
    int64_t estimateCycles() { return getType().getNumElements() / 16 + 10; }
  }];
}

def Accel_MulOp : Accel_BinaryOp<"mul"> {
  let summary = "multiplies two tensors, element by element, and then by a scale";
  let arguments = (ins Accel_Tensor:$lhs, Accel_Tensor:$rhs, OptionalAttr<F32Attr>:$scale);
  let assemblyFormat = "$lhs `*` $rhs (`scale` `=` $scale^)? attr-dict `:` type($result)";
  let builders = [
    OpBuilder<(ins "::mlir::Value":$lhs, "::mlir::Value":$rhs), [{
      build($_builder, $_state, lhs.getType(), lhs, rhs, ::mlir::FloatAttr());
    }]>,
    OpBuilder<(ins "::mlir::Value":$lhs, "::mlir::Value":$rhs, "float":$scale), [{
      build($_builder, $_state, lhs.getType(), lhs, rhs, $_builder.getF32FloatAttr(scale));
    }]>,
  ];
  let hasVerifier = 1;
}

def Accel_MakeStructOp : Accel_Op<"make_struct"> {
  let summary = "makes a struct of its operands";
  let arguments = (ins Variadic<AnyType>:$members);
  let results = (outs Accel_StructType:$result);
  let assemblyFormat = "$members attr-dict `:` functional-type($members, $result)";
  let hasVerifier = 1;
}

def Accel_MemberOp : Accel_Op<"member"> {
  let summary = "reads one member of a struct";
  let arguments = (ins Accel_StructType:$source, I64Attr:$index);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$source `[` $index `]` attr-dict `:` functional-type($source, $result)";
  let hasFolder = 1;
  let hasVerifier = 1;
}

// Canonicalization

def IsAbsent : Constraint<CPred<"!$0">>;
def IsOne : Constraint<CPred<"$0 && $0.getValue().isExactlyValue(1.0)">>;
def Twos : NativeCodeCall<"splat($_builder, $0, 2.0f)">;
def Product : NativeCodeCall<"::accel::MulOp::create($_builder, $0.getLoc(), $0, $1).getResult()">;
def TwiceProduct : NativeCodeCall<"::accel::MulOp::create($_builder, $0.getLoc(), $0, $1, 2.0f).getResult()">;

// x + x is x * 2.
def AddToSelf : Pat<(Accel_AddOp $x, $x, $_), (Product $x, (Twos $x))>;

// a * b + a * b is one scaled product. `AddToSelf` matches it too, and would leave two.
def AddProductToSelf : Pat<
  (Accel_AddOp (Accel_MulOp:$product $a, $b, $scale), $same, $_),
  (TwiceProduct $a, $b),
  [(IsAbsent $scale), (Constraint<CPred<"$0 == $1">> $product, $same)],
  [],
  (addBenefit 10)
>;

// A scale of 1 is none.
def DropUnitScale : Pat<(Accel_MulOp $a, $b, $scale), (Product $a, $b), [(IsOne $scale)]>;

// Passes

def AccelToLinalg : Pass<"accel-to-linalg", "::mlir::ModuleOp"> {
  let summary = "Lowers arithmetic to `linalg`, and each struct to its members";
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::linalg::LinalgDialect",
    "::mlir::tensor::TensorDialect",
  ];
}

def AccelReportCycles : Pass<"accel-report-cycles", "::mlir::ModuleOp"> {
  let summary = "Prints the encoding and the estimated cycles of each addition";
}
