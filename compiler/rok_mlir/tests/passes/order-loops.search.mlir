// A search steps through a run only if one of its elements would change the best so far.
// RUN: rok-order-loops -O2

func.func @f(%line: memref<1000xi32>, %best: memref<i32>) {
  linalg.reduce ins(%line : memref<1000xi32>) outs(%best : memref<i32>) dimensions = [0] (%x: i32, %old: i32) {
    %wins = arith.cmpi sgt, %x, %old : i32
    %new = arith.select %wins, %x, %old : i32
    linalg.yield %new : i32
  }
  return
}

// ----- output -----
func.func @f(%arg0: memref<1000xi32>, %arg1: memref<i32>) {
  %c0 = arith.constant 0 : index
  %dim = memref.dim %arg0, %c0 : memref<1000xi32>
  %c0_0 = arith.constant 0 : index
  %0 = memref.load %arg1[] : memref<i32>
  %alloca = memref.alloca() : memref<i32>
  memref.store %0, %alloca[] : memref<i32>
  %c0_1 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c0_2 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  scf.for %arg2 = %c0_2 to %dim step %c64 {
    %c64_3 = arith.constant 64 : index
    %2 = arith.addi %arg2, %c64_3 : index
    %3 = arith.minsi %2, %dim : index
    %alloca_4 = memref.alloca() : memref<i1>
    %c64_5 = arith.constant 64 : index
    %4 = arith.addi %arg2, %c64_5 : index
    %5 = arith.cmpi ne, %4, %3 : index
    memref.store %5, %alloca_4[] : memref<i1>
    scf.if %5 {
    } else {
      scf.for %arg3 = %arg2 to %4 step %c1 {
        %7 = memref.load %arg0[%arg3] : memref<1000xi32>
        %8 = memref.load %alloca[] : memref<i32>
        %9 = arith.cmpi sgt, %7, %8 : i32
        %10 = arith.select %9, %7, %8 : i32
        %11 = memref.load %alloca_4[] : memref<i1>
        %12 = arith.ori %11, %9 : i1
        memref.store %12, %alloca_4[] : memref<i1>
      } {loop_annotation = #llvm.loop_annotation<interleave = <count = 1 : i32>, unroll = <disable = true>>}
    }
    %6 = memref.load %alloca_4[] : memref<i1>
    scf.if %6 {
      scf.for %arg3 = %arg2 to %3 step %c1 {
        %7 = memref.load %arg0[%arg3] : memref<1000xi32>
        %8 = memref.load %alloca[] : memref<i32>
        %9 = arith.cmpi sgt, %7, %8 : i32
        %10 = arith.select %9, %7, %8 : i32
        memref.store %10, %alloca[] : memref<i32>
      } {loop_annotation = #llvm.loop_annotation<interleave = <count = 4 : i32>, unroll = <disable = true>>}
    } else {
    }
  }
  %1 = memref.load %alloca[] : memref<i32>
  memref.store %1, %arg1[] : memref<i32>
  return
}
// support: @rok_tensor_allocate
// support: @rok_tensor_free
// support: @rok.tensor.multiply
// support: @rok.tensor.allocate
// support: @rok.tensor.free
