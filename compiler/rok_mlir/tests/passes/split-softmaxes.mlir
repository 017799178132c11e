// A large softmax is cut across its lines, and a small one is left.
// RUN: rok-split-softmaxes -O2

func.func @f(%large: memref<1024x1024xf32>, %small: memref<8x8xf32>) {
  linalg.softmax dimension(1) ins(%large : memref<1024x1024xf32>) outs(%large : memref<1024x1024xf32>)
  linalg.softmax dimension(1) ins(%small : memref<8x8xf32>) outs(%small : memref<8x8xf32>)
  return
}

// ----- output -----
func.func @f(%arg0: memref<1024x1024xf32>, %arg1: memref<8x8xf32>) {
  %c0 = arith.constant 0 : index
  %dim = memref.dim %arg0, %c0 : memref<1024x1024xf32>
  %c1 = arith.constant 1 : index
  %dim_0 = memref.dim %arg0, %c1 : memref<1024x1024xf32>
  %c16 = arith.constant 16 : index
  %0 = arith.muli %c16, %dim : index
  %1 = arith.muli %0, %dim_0 : index
  %c65536 = arith.constant 65536 : index
  %2 = arith.divui %1, %c65536 : index
  %c64 = arith.constant 64 : index
  %3 = arith.minsi %2, %c64 : index
  %4 = arith.minsi %3, %dim : index
  %c1_1 = arith.constant 1 : index
  %5 = arith.maxsi %4, %c1_1 : index
  %c0_2 = arith.constant 0 : index
  %c1_3 = arith.constant 1 : index
  scf.for %arg2 = %c0_2 to %5 step %c1_3 {
    %6 = arith.divui %dim, %5 : index
    %7 = arith.remui %dim, %5 : index
    %8 = arith.muli %6, %arg2 : index
    %9 = arith.minsi %7, %arg2 : index
    %10 = arith.addi %8, %9 : index
    %c1_4 = arith.constant 1 : index
    %11 = arith.addi %arg2, %c1_4 : index
    %12 = arith.muli %6, %11 : index
    %13 = arith.minsi %7, %11 : index
    %14 = arith.addi %12, %13 : index
    %15 = arith.subi %14, %10 : index
    %subview = memref.subview %arg0[%10, 0] [%15, 1024] [1, 1] : memref<1024x1024xf32> to memref<?x1024xf32, strided<[1024, 1], offset: ?>>
    %16 = arith.subi %14, %10 : index
    %subview_5 = memref.subview %arg0[%10, 0] [%16, 1024] [1, 1] : memref<1024x1024xf32> to memref<?x1024xf32, strided<[1024, 1], offset: ?>>
    linalg.softmax dimension(1) ins(%subview : memref<?x1024xf32, strided<[1024, 1], offset: ?>>) outs(%subview_5 : memref<?x1024xf32, strided<[1024, 1], offset: ?>>)
  } {rok.shared}
  linalg.softmax dimension(1) ins(%arg1 : memref<8x8xf32>) outs(%arg1 : memref<8x8xf32>)
  return
}
