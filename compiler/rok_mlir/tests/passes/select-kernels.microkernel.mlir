// A small product gets a microkernel for its shape: two rows by one masked register.
// RUN: rok-allow-fma rok-select-kernels canonicalize -O2 --support

func.func @f(%a: memref<2x8xf32>, %b: memref<8x3xf32>, %c: memref<2x3xf32>) {
  linalg.matmul ins(%a, %b : memref<2x8xf32>, memref<8x3xf32>) outs(%c : memref<2x3xf32>)
  return
}

// ----- output -----
func.func @f(%arg0: memref<2x8xf32>, %arg1: memref<8x3xf32>, %arg2: memref<2x3xf32>) {
  %false = arith.constant false
  %cast = memref.cast %arg0 : memref<2x8xf32> to memref<?x?xf32, strided<[?, ?], offset: ?>>
  %cast_0 = memref.cast %arg1 : memref<8x3xf32> to memref<?x?xf32, strided<[?, 1], offset: ?>>
  %cast_1 = memref.cast %arg2 : memref<2x3xf32> to memref<?x?xf32, strided<[?, 1], offset: ?>>
  call @rok.microkernel_2x3x8.f32(%cast, %cast_0, %cast_1, %false) {rok.borrows} : (memref<?x?xf32, strided<[?, ?], offset: ?>>, memref<?x?xf32, strided<[?, 1], offset: ?>>, memref<?x?xf32, strided<[?, 1], offset: ?>>, i1) -> ()
  return
}
func.func private @rok.microkernel_2x3x8.f32(%arg0: memref<?x?xf32, strided<[?, ?], offset: ?>>, %arg1: memref<?x?xf32, strided<[?, 1], offset: ?>>, %arg2: memref<?x?xf32, strided<[?, 1], offset: ?>>, %arg3: i1) attributes {llvm.linkage = #llvm.linkage<internal>} {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %cst = arith.constant dense<0.000000e+00> : vector<4xf32>
  %c1 = arith.constant 1 : index
  %0 = arith.subi %c2, %c1 : index
  %c0 = arith.constant 0 : index
  %c0_0 = arith.constant 0 : index
  %1 = arith.subi %c3, %c0_0 : index
  %c4 = arith.constant 4 : index
  %2 = scf.for %arg4 = %c0 to %1 step %c4 iter_args(%arg5 = %c0) -> (index) {
    %c0_1 = arith.constant 0 : index
    %3 = arith.addi %arg4, %c0_1 : index
    %4 = arith.subi %c3, %3 : index
    %c4_2 = arith.constant 4 : index
    %5 = arith.minsi %4, %c4_2 : index
    %6 = arith.index_cast %5 : index to i32
    %7 = vector.broadcast %6 : i32 to vector<4xi32>
    %cst_3 = arith.constant dense<[0, 1, 2, 3]> : vector<4xi32>
    %8 = arith.cmpi slt, %cst_3, %7 : vector<4xi32>
    %c0_4 = arith.constant 0 : index
    %c0_5 = arith.constant 0 : index
    %9 = arith.subi %c2, %c0_5 : index
    %c2_6 = arith.constant 2 : index
    %10 = scf.for %arg6 = %c0_4 to %9 step %c2_6 iter_args(%arg7 = %c0_4) -> (index) {
      %c0_8 = arith.constant 0 : index
      %12 = arith.addi %arg6, %c0_8 : index
      %c1_9 = arith.constant 1 : index
      %13 = arith.addi %arg6, %c1_9 : index
      %14 = arith.minsi %13, %0 : index
      %15:2 = scf.if %arg3 -> (vector<4xf32>, vector<4xf32>) {
        scf.yield %cst, %cst : vector<4xf32>, vector<4xf32>
      } else {
        %18 = vector.maskedload %arg2[%12, %3], %8, %cst : memref<?x?xf32, strided<[?, 1], offset: ?>>, vector<4xi1>, vector<4xf32> into vector<4xf32>
        %19 = vector.maskedload %arg2[%14, %3], %8, %cst : memref<?x?xf32, strided<[?, 1], offset: ?>>, vector<4xi1>, vector<4xf32> into vector<4xf32>
        scf.yield %18, %19 : vector<4xf32>, vector<4xf32>
      }
      %c0_10 = arith.constant 0 : index
      %c1_11 = arith.constant 1 : index
      %16:2 = scf.for %arg8 = %c0_10 to %c8 step %c1_11 iter_args(%arg9 = %15#0, %arg10 = %15#1) -> (vector<4xf32>, vector<4xf32>) {
        %18 = vector.maskedload %arg1[%arg8, %3], %8, %cst : memref<?x?xf32, strided<[?, 1], offset: ?>>, vector<4xi1>, vector<4xf32> into vector<4xf32>
        %19 = memref.load %arg0[%12, %arg8] : memref<?x?xf32, strided<[?, ?], offset: ?>>
        %20 = vector.broadcast %19 : f32 to vector<4xf32>
        %21 = vector.fma %20, %18, %arg9 : vector<4xf32>
        %22 = memref.load %arg0[%14, %arg8] : memref<?x?xf32, strided<[?, ?], offset: ?>>
        %23 = vector.broadcast %22 : f32 to vector<4xf32>
        %24 = vector.fma %23, %18, %arg10 : vector<4xf32>
        scf.yield %21, %24 : vector<4xf32>, vector<4xf32>
      } {loop_annotation = #llvm.loop_annotation<unroll = <disable = true>>}
      vector.maskedstore %arg2[%12, %3], %8, %16#0 : memref<?x?xf32, strided<[?, 1], offset: ?>>, vector<4xi1>, vector<4xf32>
      vector.maskedstore %arg2[%14, %3], %8, %16#1 : memref<?x?xf32, strided<[?, 1], offset: ?>>, vector<4xi1>, vector<4xf32>
      %c2_12 = arith.constant 2 : index
      %17 = arith.addi %arg6, %c2_12 : index
      scf.yield %17 : index
    } {loop_annotation = #llvm.loop_annotation<unroll = <disable = true>>}
    %c4_7 = arith.constant 4 : index
    %11 = arith.addi %arg4, %c4_7 : index
    scf.yield %11 : index
  } {loop_annotation = #llvm.loop_annotation<unroll = <disable = true>>}
  return
}
