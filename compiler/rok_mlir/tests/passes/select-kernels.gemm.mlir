// A product calls the GEMM for its element type, and one of up to 32 multiplications is left.
// RUN: rok-select-kernels canonicalize -O2

func.func @f(%a: memref<20x30xi64>, %b: memref<30x40xi64>, %c: memref<20x40xi64>, %tiny: memref<2x2xi64>) {
  linalg.matmul ins(%a, %b : memref<20x30xi64>, memref<30x40xi64>) outs(%c : memref<20x40xi64>)
  linalg.matmul ins(%tiny, %tiny : memref<2x2xi64>, memref<2x2xi64>) outs(%tiny : memref<2x2xi64>)
  return
}

// ----- output -----
func.func @f(%arg0: memref<20x30xi64>, %arg1: memref<30x40xi64>, %arg2: memref<20x40xi64>, %arg3: memref<2x2xi64>) {
  %false = arith.constant false
  %cast = memref.cast %arg0 : memref<20x30xi64> to memref<?x?xi64, strided<[?, ?], offset: ?>>
  %cast_0 = memref.cast %arg1 : memref<30x40xi64> to memref<?x?xi64, strided<[?, 1], offset: ?>>
  %cast_1 = memref.cast %arg2 : memref<20x40xi64> to memref<?x?xi64, strided<[?, 1], offset: ?>>
  call @rok.gemm.i64(%cast, %cast_0, %cast_1, %false) {rok.borrows} : (memref<?x?xi64, strided<[?, ?], offset: ?>>, memref<?x?xi64, strided<[?, 1], offset: ?>>, memref<?x?xi64, strided<[?, 1], offset: ?>>, i1) -> ()
  linalg.matmul ins(%arg3, %arg3 : memref<2x2xi64>, memref<2x2xi64>) outs(%arg3 : memref<2x2xi64>)
  return
}
// support: @rok.packed_panel.i64
// support: @rok.microkernel.i64
// support: @rok.gemm.i64
// support: @rok.gemm.i64.blocks
