// Equal ops share one function, which has its own copy of their constants. A small op stays.
// RUN: rok-outline-kernels -O2

func.func @f(%a: memref<100xf32>, %b: memref<100xf32>, %small: memref<4xf32>) {
  %one = arith.constant 1.0 : f32
  linalg.fill ins(%one : f32) outs(%a : memref<100xf32>)
  linalg.fill ins(%one : f32) outs(%b : memref<100xf32>)
  linalg.fill ins(%one : f32) outs(%small : memref<4xf32>)
  return
}

// ----- output -----
func.func @f(%arg0: memref<100xf32>, %arg1: memref<100xf32>, %arg2: memref<4xf32>) {
  %cst = arith.constant 1.000000e+00 : f32
  call @rok.op.0(%arg0) {rok.borrows} : (memref<100xf32>) -> ()
  call @rok.op.0(%arg1) {rok.borrows} : (memref<100xf32>) -> ()
  linalg.fill ins(%cst : f32) outs(%arg2 : memref<4xf32>)
  return
}
func.func private @rok.op.0(%arg0: memref<100xf32>) attributes {llvm.linkage = #llvm.linkage<internal>, passthrough = ["noinline"], rok.kernel} {
  %cst = arith.constant 1.000000e+00 : f32
  linalg.fill ins(%cst : f32) outs(%arg0 : memref<100xf32>)
  return
}
