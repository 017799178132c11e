// A small product gets a microkernel for its shape: two rows by one masked register.
// RUN: rok-allow-fma rok-select-kernels -O2 --support

func.func @f(%a: memref<2x8xf32>, %b: memref<8x3xf32>, %c: memref<2x3xf32>) {
  linalg.matmul ins(%a, %b : memref<2x8xf32>, memref<8x3xf32>) outs(%c : memref<2x3xf32>)
  return
}

// ----- output -----
func.func @f(%arg0: memref<2x8xf32>, %arg1: memref<8x3xf32>, %arg2: memref<2x3xf32>) {
  call @rok.op.0(%arg0, %arg1, %arg2) {rok.borrows} : (memref<2x8xf32>, memref<8x3xf32>, memref<2x3xf32>) -> ()
  return
}
func.func private @rok.op.0(%arg0: memref<2x8xf32>, %arg1: memref<8x3xf32>, %arg2: memref<2x3xf32>) attributes {llvm.linkage = #llvm.linkage<internal>, rok.kernel} {
  %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg0 : memref<2x8xf32> -> memref<f32>, index, index, index, index, index
  %c8 = arith.constant 8 : index
  %c1 = arith.constant 1 : index
  %base_buffer_0, %offset_1, %sizes_2:2, %strides_3:2 = memref.extract_strided_metadata %arg1 : memref<8x3xf32> -> memref<f32>, index, index, index, index, index
  %c3 = arith.constant 3 : index
  %c1_4 = arith.constant 1 : index
  %base_buffer_5, %offset_6, %sizes_7:2, %strides_8:2 = memref.extract_strided_metadata %arg2 : memref<2x3xf32> -> memref<f32>, index, index, index, index, index
  %c3_9 = arith.constant 3 : index
  %c1_10 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %dim = memref.dim %arg2, %c0 : memref<2x3xf32>
  %c0_11 = arith.constant 0 : index
  %dim_12 = memref.dim %arg1, %c0_11 : memref<8x3xf32>
  %reinterpret_cast = memref.reinterpret_cast %base_buffer to offset: [%offset], sizes: [2, 8], strides: [8, 1] : memref<f32> to memref<2x8xf32, strided<[8, 1], offset: ?>>
  %c0_13 = arith.constant 0 : index
  %dim_14 = memref.dim %arg1, %c0_13 : memref<8x3xf32>
  %c1_15 = arith.constant 1 : index
  %dim_16 = memref.dim %arg2, %c1_15 : memref<2x3xf32>
  %reinterpret_cast_17 = memref.reinterpret_cast %base_buffer_0 to offset: [%offset_1], sizes: [8, 3], strides: [3, 1] : memref<f32> to memref<8x3xf32, strided<[3, 1], offset: ?>>
  %c0_18 = arith.constant 0 : index
  %dim_19 = memref.dim %arg2, %c0_18 : memref<2x3xf32>
  %c1_20 = arith.constant 1 : index
  %dim_21 = memref.dim %arg2, %c1_20 : memref<2x3xf32>
  %reinterpret_cast_22 = memref.reinterpret_cast %base_buffer_5 to offset: [%offset_6], sizes: [2, 3], strides: [3, 1] : memref<f32> to memref<2x3xf32, strided<[3, 1], offset: ?>>
  %c2 = arith.constant 2 : index
  %c3_23 = arith.constant 3 : index
  %c8_24 = arith.constant 8 : index
  %cst = arith.constant dense<0.000000e+00> : vector<4xf32>
  %c1_25 = arith.constant 1 : index
  %0 = arith.subi %c2, %c1_25 : index
  %c0_26 = arith.constant 0 : index
  %c0_27 = arith.constant 0 : index
  %1 = arith.subi %c3_23, %c0_27 : index
  %c4 = arith.constant 4 : index
  %2 = scf.for %arg3 = %c0_26 to %1 step %c4 iter_args(%arg4 = %c0_26) -> (index) {
    %c0_28 = arith.constant 0 : index
    %3 = arith.addi %arg3, %c0_28 : index
    %4 = arith.subi %c3_23, %3 : index
    %c4_29 = arith.constant 4 : index
    %5 = arith.minsi %4, %c4_29 : index
    %6 = arith.index_cast %5 : index to i32
    %7 = vector.broadcast %6 : i32 to vector<4xi32>
    %cst_30 = arith.constant dense<[0, 1, 2, 3]> : vector<4xi32>
    %8 = arith.cmpi slt, %cst_30, %7 : vector<4xi32>
    %c0_31 = arith.constant 0 : index
    %c0_32 = arith.constant 0 : index
    %9 = arith.subi %c2, %c0_32 : index
    %c2_33 = arith.constant 2 : index
    %10 = scf.for %arg5 = %c0_31 to %9 step %c2_33 iter_args(%arg6 = %c0_31) -> (index) {
      %c1_35 = arith.constant 1 : index
      %12 = arith.addi %arg5, %c1_35 : index
      %13 = arith.minsi %12, %0 : index
      %14 = vector.maskedload %reinterpret_cast_22[%arg5, %3], %8, %cst : memref<2x3xf32, strided<[3, 1], offset: ?>>, vector<4xi1>, vector<4xf32> into vector<4xf32>
      %15 = vector.maskedload %reinterpret_cast_22[%13, %3], %8, %cst : memref<2x3xf32, strided<[3, 1], offset: ?>>, vector<4xi1>, vector<4xf32> into vector<4xf32>
      %c0_36 = arith.constant 0 : index
      %c1_37 = arith.constant 1 : index
      %16:2 = scf.for %arg7 = %c0_36 to %c8_24 step %c1_37 iter_args(%arg8 = %14, %arg9 = %15) -> (vector<4xf32>, vector<4xf32>) {
        %18 = vector.maskedload %reinterpret_cast_17[%arg7, %3], %8, %cst : memref<8x3xf32, strided<[3, 1], offset: ?>>, vector<4xi1>, vector<4xf32> into vector<4xf32>
        %19 = memref.load %reinterpret_cast[%arg5, %arg7] : memref<2x8xf32, strided<[8, 1], offset: ?>>
        %20 = vector.broadcast %19 : f32 to vector<4xf32>
        %21 = vector.fma %20, %18, %arg8 : vector<4xf32>
        %22 = memref.load %reinterpret_cast[%13, %arg7] : memref<2x8xf32, strided<[8, 1], offset: ?>>
        %23 = vector.broadcast %22 : f32 to vector<4xf32>
        %24 = vector.fma %23, %18, %arg9 : vector<4xf32>
        scf.yield %21, %24 : vector<4xf32>, vector<4xf32>
      } {loop_annotation = #llvm.loop_annotation<unroll = <disable = true>>}
      vector.maskedstore %reinterpret_cast_22[%arg5, %3], %8, %16#0 : memref<2x3xf32, strided<[3, 1], offset: ?>>, vector<4xi1>, vector<4xf32>
      vector.maskedstore %reinterpret_cast_22[%13, %3], %8, %16#1 : memref<2x3xf32, strided<[3, 1], offset: ?>>, vector<4xi1>, vector<4xf32>
      %c2_38 = arith.constant 2 : index
      %17 = arith.addi %arg5, %c2_38 : index
      scf.yield %17 : index
    } {loop_annotation = #llvm.loop_annotation<unroll = <disable = true>>}
    %c4_34 = arith.constant 4 : index
    %11 = arith.addi %arg3, %c4_34 : index
    scf.yield %11 : index
  } {loop_annotation = #llvm.loop_annotation<unroll = <disable = true>>}
  return
}
