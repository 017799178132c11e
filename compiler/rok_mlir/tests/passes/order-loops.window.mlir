// The few terms of each element go innermost, to be unrolled. Their maximum is found among integer keys.
// RUN: rok-order-loops -O2

func.func @f(%rows: memref<3x1000xf32>, %best: memref<1000xf32>) {
  linalg.reduce { arith.maximumf } ins(%rows : memref<3x1000xf32>) outs(%best : memref<1000xf32>) dimensions = [0]
  return
}

// ----- output -----
func.func @f(%arg0: memref<3x1000xf32>, %arg1: memref<1000xf32>) {
  %c0 = arith.constant 0 : index
  %dim = memref.dim %arg0, %c0 : memref<3x1000xf32>
  %c0_0 = arith.constant 0 : index
  %dim_1 = memref.dim %arg1, %c0_0 : memref<1000xf32>
  %c0_2 = arith.constant 0 : index
  %c0_3 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %arg2 = %c0_3 to %dim_1 step %c1 {
    %0 = memref.load %arg1[%arg2] : memref<1000xf32>
    %1 = arith.bitcast %0 : f32 to i32
    %c31_i32 = arith.constant 31 : i32
    %2 = arith.shrsi %1, %c31_i32 : i32
    %c2147483647_i32 = arith.constant 2147483647 : i32
    %3 = arith.andi %2, %c2147483647_i32 : i32
    %4 = arith.xori %1, %3 : i32
    %c-8388607_i32 = arith.constant -8388607 : i32
    %5 = arith.addi %4, %c-8388607_i32 : i32
    %alloca = memref.alloca() : memref<i32>
    memref.store %5, %alloca[] : memref<i32>
    %c0_4 = arith.constant 0 : index
    %c1_5 = arith.constant 1 : index
    scf.for %arg3 = %c0_4 to %dim step %c1_5 {
      %12 = memref.load %arg0[%arg3, %arg2] : memref<3x1000xf32>
      %13 = memref.load %alloca[] : memref<i32>
      %14 = arith.bitcast %12 : f32 to i32
      %c31_i32_9 = arith.constant 31 : i32
      %15 = arith.shrsi %14, %c31_i32_9 : i32
      %c2147483647_i32_10 = arith.constant 2147483647 : i32
      %16 = arith.andi %15, %c2147483647_i32_10 : i32
      %17 = arith.xori %14, %16 : i32
      %c-8388607_i32_11 = arith.constant -8388607 : i32
      %18 = arith.addi %17, %c-8388607_i32_11 : i32
      %19 = arith.maxsi %18, %13 : i32
      memref.store %19, %alloca[] : memref<i32>
    } {loop_annotation = #llvm.loop_annotation<unroll = <full = true>>}
    %6 = memref.load %alloca[] : memref<i32>
    %c-8388607_i32_6 = arith.constant -8388607 : i32
    %7 = arith.subi %6, %c-8388607_i32_6 : i32
    %c31_i32_7 = arith.constant 31 : i32
    %8 = arith.shrsi %7, %c31_i32_7 : i32
    %c2147483647_i32_8 = arith.constant 2147483647 : i32
    %9 = arith.andi %8, %c2147483647_i32_8 : i32
    %10 = arith.xori %7, %9 : i32
    %11 = arith.bitcast %10 : i32 to f32
    memref.store %11, %arg1[%arg2] : memref<1000xf32>
  }
  return
}
// support: @rok_tensor_allocate
// support: @rok_tensor_free
// support: @rok.tensor.multiply
// support: @rok.tensor.allocate
// support: @rok.tensor.free
