// The view drops one unit axis and keeps another, which MLIR could mix up.
// RUN: rok-expand-views

func.func @f(%b: memref<4x8xf32>) -> memref<1xf32, strided<[8], offset: 10>> {
  %r = memref.subview %b[1, 2] [1, 1] [1, 1] : memref<4x8xf32> to memref<1xf32, strided<[8], offset: 10>>
  return %r : memref<1xf32, strided<[8], offset: 10>>
}

// ----- output -----
func.func @f(%arg0: memref<4x8xf32>) -> memref<1xf32, strided<[8], offset: 10>> {
  %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg0 : memref<4x8xf32> -> memref<f32>, index, index, index, index, index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c1_0 = arith.constant 1 : index
  %c1_1 = arith.constant 1 : index
  %c1_2 = arith.constant 1 : index
  %c1_3 = arith.constant 1 : index
  %0 = arith.muli %c1, %strides#0 : index
  %1 = arith.addi %offset, %0 : index
  %2 = arith.muli %c2, %strides#1 : index
  %3 = arith.addi %1, %2 : index
  %4 = arith.muli %c1_2, %strides#0 : index
  %reinterpret_cast = memref.reinterpret_cast %base_buffer to offset: [10], sizes: [1], strides: [8] : memref<f32> to memref<1xf32, strided<[8], offset: 10>>
  return %reinterpret_cast : memref<1xf32, strided<[8], offset: 10>>
}
