// Up to 256 chunks, in a loop that is marked for the pool.
// RUN: rok-chunk-parallel-loops

func.func @f(%out: memref<?xindex>, %from: index, %to: index, %step: index) {
  scf.parallel (%i) = (%from) to (%to) step (%step) {
    memref.store %i, %out[%i] : memref<?xindex>
  }
  return
}

// ----- output -----
func.func @f(%arg0: memref<?xindex>, %arg1: index, %arg2: index, %arg3: index) {
  %0 = arith.maxsi %arg2, %arg1 : index
  %1 = arith.subi %0, %arg1 : index
  %2 = arith.addi %1, %arg3 : index
  %c1 = arith.constant 1 : index
  %3 = arith.subi %2, %c1 : index
  %4 = arith.divui %3, %arg3 : index
  %c1_0 = arith.constant 1 : index
  %5 = arith.muli %c1_0, %4 : index
  %c256 = arith.constant 256 : index
  %6 = arith.minsi %5, %c256 : index
  %c256_i64 = arith.constant 256 : i64
  %7 = llvm.alloca %c256_i64 x !llvm.struct<()> : (i64) -> !llvm.ptr
  %c0 = arith.constant 0 : index
  %c1_1 = arith.constant 1 : index
  scf.for %arg4 = %c0 to %6 step %c1_1 {
    %c1_i64_4 = arith.constant 1 : i64
    %11 = llvm.alloca %c1_i64_4 x !llvm.struct<()> : (i64) -> !llvm.ptr
    %12 = arith.divui %5, %6 : index
    %13 = arith.remui %5, %6 : index
    %14 = arith.muli %12, %arg4 : index
    %15 = arith.minsi %13, %arg4 : index
    %16 = arith.addi %14, %15 : index
    %c1_5 = arith.constant 1 : index
    %17 = arith.addi %arg4, %c1_5 : index
    %18 = arith.muli %12, %17 : index
    %19 = arith.minsi %13, %17 : index
    %20 = arith.addi %18, %19 : index
    %c1_6 = arith.constant 1 : index
    scf.for %arg5 = %16 to %20 step %c1_6 {
      %25 = arith.muli %arg5, %arg3 : index
      %26 = arith.addi %25, %arg1 : index
      memref.store %26, %arg0[%26] : memref<?xindex>
      %27 = arith.cmpi eq, %arg5, %16 : index
      scf.if %27 {
        %28 = llvm.mlir.poison : !llvm.struct<()>
        llvm.store %28, %11 : !llvm.struct<()>, !llvm.ptr
      } else {
        %28 = llvm.load %11 : !llvm.ptr -> !llvm.struct<()>
        %29 = llvm.mlir.poison : !llvm.struct<()>
        llvm.store %29, %11 : !llvm.struct<()>, !llvm.ptr
      }
    }
    %21 = arith.index_cast %arg4 : index to i64
    %22 = llvm.getelementptr %7[%21] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<()>
    %23 = llvm.load %11 : !llvm.ptr -> !llvm.struct<()>
    %24 = llvm.mlir.poison : !llvm.struct<()>
    llvm.store %24, %22 : !llvm.struct<()>, !llvm.ptr
  } {rok.shared}
  %c1_i64 = arith.constant 1 : i64
  %8 = llvm.alloca %c1_i64 x !llvm.struct<()> : (i64) -> !llvm.ptr
  %9 = llvm.mlir.poison : !llvm.struct<()>
  llvm.store %9, %8 : !llvm.struct<()>, !llvm.ptr
  %c0_2 = arith.constant 0 : index
  %c1_3 = arith.constant 1 : index
  scf.for %arg4 = %c0_2 to %6 step %c1_3 {
    %11 = arith.index_cast %arg4 : index to i64
    %12 = llvm.getelementptr %7[%11] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<()>
    %13 = llvm.load %12 : !llvm.ptr -> !llvm.struct<()>
    %14 = llvm.load %8 : !llvm.ptr -> !llvm.struct<()>
    %15 = llvm.mlir.poison : !llvm.struct<()>
    llvm.store %15, %8 : !llvm.struct<()>, !llvm.ptr
  }
  %10 = llvm.load %8 : !llvm.ptr -> !llvm.struct<()>
  return
}
