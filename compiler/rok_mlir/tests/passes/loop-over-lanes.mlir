// A compressing store of over 256 lanes counts those that it has stored.
// RUN: rok-loop-over-lanes

func.func @f(%v: vector<300xi32>, %p: !llvm.ptr, %m: vector<300xi1>) {
  "llvm.intr.masked.compressstore"(%v, %p, %m) : (vector<300xi32>, !llvm.ptr, vector<300xi1>) -> ()
  return
}

// ----- output -----
func.func @f(%arg0: vector<300xi32>, %arg1: !llvm.ptr, %arg2: vector<300xi1>) {
  %c0_i64 = arith.constant 0 : i64
  %c300_i64 = arith.constant 300 : i64
  %c1_i64 = arith.constant 1 : i64
  %0 = llvm.zext %arg2 : vector<300xi1> to vector<300xi8>
  %1 = llvm.alloca %c1_i64 x vector<300xi32> {alignment = 16 : i64} : (i64) -> !llvm.ptr
  llvm.store %arg0, %1 {alignment = 16 : i64} : vector<300xi32>, !llvm.ptr
  %2 = llvm.alloca %c1_i64 x vector<300xi8> {alignment = 16 : i64} : (i64) -> !llvm.ptr
  llvm.store %0, %2 {alignment = 16 : i64} : vector<300xi8>, !llvm.ptr
  %3 = scf.for %arg3 = %c0_i64 to %c300_i64 step %c1_i64 iter_args(%arg4 = %c0_i64) -> (i64)  : i64 {
    %5 = llvm.getelementptr %2[%arg3] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    %6 = llvm.load %5 : !llvm.ptr -> i8
    %7 = arith.trunci %6 : i8 to i1
    scf.if %7 {
      %10 = llvm.getelementptr %arg1[%arg4] : (!llvm.ptr, i64) -> !llvm.ptr, i32
      %11 = llvm.getelementptr %1[%arg3] : (!llvm.ptr, i64) -> !llvm.ptr, i32
      %12 = llvm.load %11 {alignment = 1 : i64} : !llvm.ptr -> i32
      llvm.store %12, %10 {alignment = 1 : i64} : i32, !llvm.ptr
    } else {
    }
    %8 = arith.extui %6 : i8 to i64
    %9 = arith.addi %arg4, %8 : i64
    scf.yield %9 : i64
  }
  %4 = llvm.load %1 {alignment = 16 : i64} : !llvm.ptr -> vector<300xi32>
  return
}
