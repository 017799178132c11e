// Two dynamic extents cannot be found by division.
// RUN: rok-expand-shapes

func.func @f(%a: memref<?xf32>, %rows: index, %columns: index) -> memref<?x?xf32> {
  %r = memref.expand_shape %a [[0, 1]] output_shape [%rows, %columns] : memref<?xf32> into memref<?x?xf32>
  return %r : memref<?x?xf32>
}

// ----- output -----
func.func @f(%arg0: memref<?xf32>, %arg1: index, %arg2: index) -> memref<?x?xf32> {
  %base_buffer, %offset, %sizes, %strides = memref.extract_strided_metadata %arg0 : memref<?xf32> -> memref<f32>, index, index, index
  %0 = arith.muli %strides, %arg2 : index
  %reinterpret_cast = memref.reinterpret_cast %base_buffer to offset: [%offset], sizes: [%arg1, %arg2], strides: [%0, %strides] : memref<f32> to memref<?x?xf32, strided<[?, ?], offset: ?>>
  %cast = memref.cast %reinterpret_cast : memref<?x?xf32, strided<[?, ?], offset: ?>> to memref<?x?xf32>
  return %cast : memref<?x?xf32>
}
