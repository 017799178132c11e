// Each chunk of a reduction has a total of its own, and these are combined in order.
// RUN: rok-split-loops -O2

func.func @f(%a: memref<?xi32>, %total: memref<i32>) {
  linalg.reduce { arith.addi } ins(%a : memref<?xi32>) outs(%total : memref<i32>) dimensions = [0]
  return
}

// ----- output -----
func.func @f(%arg0: memref<?xi32>, %arg1: memref<i32>) {
  %c0 = arith.constant 0 : index
  %dim = memref.dim %arg0, %c0 : memref<?xi32>
  %c2 = arith.constant 2 : index
  %0 = arith.muli %c2, %dim : index
  %c65536 = arith.constant 65536 : index
  %1 = arith.divui %0, %c65536 : index
  %c64 = arith.constant 64 : index
  %2 = arith.minsi %1, %c64 : index
  %3 = arith.minsi %2, %dim : index
  %c1 = arith.constant 1 : index
  %4 = arith.maxsi %3, %c1 : index
  %c0_i32 = arith.constant 0 : i32
  %c64_i64 = arith.constant 64 : i64
  %5 = llvm.alloca %c64_i64 x !llvm.struct<(i32)> : (i64) -> !llvm.ptr
  %c0_0 = arith.constant 0 : index
  %c1_1 = arith.constant 1 : index
  scf.for %arg2 = %c0_0 to %4 step %c1_1 {
    %6 = arith.divui %dim, %4 : index
    %7 = arith.remui %dim, %4 : index
    %8 = arith.muli %6, %arg2 : index
    %9 = arith.minsi %7, %arg2 : index
    %10 = arith.addi %8, %9 : index
    %c1_4 = arith.constant 1 : index
    %11 = arith.addi %arg2, %c1_4 : index
    %12 = arith.muli %6, %11 : index
    %13 = arith.minsi %7, %11 : index
    %14 = arith.addi %12, %13 : index
    %15 = arith.subi %14, %10 : index
    %subview = memref.subview %arg0[%10] [%15] [1] : memref<?xi32> to memref<?xi32, strided<[1], offset: ?>>
    %alloca = memref.alloca() : memref<i32>
    memref.store %c0_i32, %alloca[] : memref<i32>
    linalg.reduce { arith.addi {overflowFlags = #arith.overflow<none>} } ins(%subview : memref<?xi32, strided<[1], offset: ?>>) outs(%alloca : memref<i32>) dimensions = [0] 
    %16 = arith.index_cast %arg2 : index to i64
    %17 = llvm.getelementptr %5[%16] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(i32)>
    %18 = memref.load %alloca[] : memref<i32>
    %19 = llvm.mlir.poison : !llvm.struct<(i32)>
    %20 = llvm.insertvalue %18, %19[0] : !llvm.struct<(i32)> 
    llvm.store %20, %17 : !llvm.struct<(i32)>, !llvm.ptr
  } {rok.shared}
  %c0_2 = arith.constant 0 : index
  %c1_3 = arith.constant 1 : index
  scf.for %arg2 = %c0_2 to %4 step %c1_3 {
    %6 = memref.load %arg1[] : memref<i32>
    %7 = arith.index_cast %arg2 : index to i64
    %8 = llvm.getelementptr %5[%7] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(i32)>
    %9 = llvm.load %8 : !llvm.ptr -> !llvm.struct<(i32)>
    %10 = llvm.extractvalue %9[0] : !llvm.struct<(i32)> 
    %11 = arith.addi %6, %10 : i32
    memref.store %11, %arg1[] : memref<i32>
  }
  return
}
