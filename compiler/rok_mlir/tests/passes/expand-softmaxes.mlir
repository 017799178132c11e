// Three passes over the line, computed in `f32` and added up in runs of 16.
// RUN: rok-expand-softmaxes

func.func @f(%a: memref<40xf16>, %b: memref<40xf16>) {
  linalg.softmax dimension(0) ins(%a : memref<40xf16>) outs(%b : memref<40xf16>)
  return
}

// ----- output -----
func.func @f(%arg0: memref<40xf16>, %arg1: memref<40xf16>) {
  %c0 = arith.constant 0 : index
  %dim = memref.dim %arg0, %c0 : memref<40xf16>
  %cst = arith.constant 0xFF800000 : f32
  %c0_0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %arg2 = %c0_0 to %dim step %c1 iter_args(%arg3 = %cst) -> (f32) {
    %4 = memref.load %arg0[%arg2] : memref<40xf16>
    %5 = arith.extf %4 : f16 to f32
    %6 = arith.cmpf ogt, %5, %cst : f32
    %7 = arith.select %6, %5, %cst : f32
    %8 = arith.maxnumf %arg3, %7 fastmath<nnan,nsz> : f32
    scf.yield %8 : f32
  }
  %c0_1 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %cst_2 = arith.constant 0.000000e+00 : f64
  %1 = scf.for %arg2 = %c0_1 to %dim step %c16 iter_args(%arg3 = %cst_2) -> (f64) {
    %c16_6 = arith.constant 16 : index
    %4 = arith.addi %arg2, %c16_6 : index
    %5 = arith.minsi %4, %dim : index
    %c1_7 = arith.constant 1 : index
    %cst_8 = arith.constant 0.000000e+00 : f32
    %6 = scf.for %arg4 = %arg2 to %5 step %c1_7 iter_args(%arg5 = %cst_8) -> (f32) {
      %9 = memref.load %arg0[%arg4] : memref<40xf16>
      %10 = arith.extf %9 : f16 to f32
      %11 = arith.subf %10, %0 : f32
      %12 = math.exp %11 : f32
      %13 = arith.truncf %12 : f32 to f16
      memref.store %13, %arg1[%arg4] : memref<40xf16>
      %14 = arith.addf %arg5, %12 fastmath<reassoc> : f32
      scf.yield %14 : f32
    }
    %7 = arith.extf %6 : f32 to f64
    %8 = arith.addf %arg3, %7 : f64
    scf.yield %8 : f64
  }
  %cst_3 = arith.constant 1.000000e+00 : f32
  %2 = arith.truncf %1 : f64 to f32
  %3 = arith.divf %cst_3, %2 : f32
  %c0_4 = arith.constant 0 : index
  %c1_5 = arith.constant 1 : index
  scf.for %arg2 = %c0_4 to %dim step %c1_5 {
    %4 = memref.load %arg1[%arg2] : memref<40xf16>
    %5 = arith.extf %4 : f16 to f32
    %6 = arith.mulf %5, %3 : f32
    %7 = arith.truncf %6 : f32 to f16
    memref.store %7, %arg1[%arg2] : memref<40xf16>
  }
  return
}
