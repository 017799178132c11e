// Both casts stay, and the conversion saturates.
// RUN: rok-guard-inverses lower-quant-ops rok-erase-quantized-types rok-unguard-inverses

func.func @rounded(%x: f32) -> (!quant.uniform<i8:f32, 0.5>, f32) {
  %q = quant.qcast %x : f32 to !quant.uniform<i8:f32, 0.5>
  %y = quant.dcast %q : !quant.uniform<i8:f32, 0.5> to f32
  return %q, %y : !quant.uniform<i8:f32, 0.5>, f32
}

// ----- output -----
func.func @rounded(%arg0: f32) -> (i8, f32) {
  %cst = arith.constant 5.000000e-01 : f32
  %c0_i8 = arith.constant 0 : i8
  %0 = arith.divf %arg0, %cst : f32
  %1 = llvm.call_intrinsic "llvm.fptosi.sat"(%0) {rok.pure} : (f32) -> i8
  %cst_0 = arith.constant 5.000000e-01 : f32
  %c0_i8_1 = arith.constant 0 : i8
  %2 = arith.sitofp %1 : i8 to f32
  %3 = arith.mulf %2, %cst_0 : f32
  return %1, %3 : i8, f32
}
