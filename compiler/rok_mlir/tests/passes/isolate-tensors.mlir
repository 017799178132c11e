// A tensor shares no memory with a buffer that may be written.
// RUN: rok-isolate-tensors

func.func @snapshot(%b: memref<?xf32>) -> tensor<?xf32> {
  %t = bufferization.to_tensor %b : memref<?xf32> to tensor<?xf32>
  return %t : tensor<?xf32>
}
func.func @read_only(%t: tensor<4xf32>) -> memref<4xf32> {
  %b = bufferization.to_buffer %t read_only : tensor<4xf32> to memref<4xf32>
  return %b : memref<4xf32>
}

// ----- output -----
func.func @snapshot(%arg0: memref<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %dim = memref.dim %arg0, %c0 : memref<?xf32>
  %alloc = memref.alloc(%dim) {alignment = 64 : i64} : memref<?xf32>
  memref.copy %arg0, %alloc : memref<?xf32> to memref<?xf32>
  %0 = bufferization.to_tensor %alloc restrict : memref<?xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @read_only(%arg0: tensor<4xf32>) -> memref<4xf32> {
  %0 = bufferization.to_buffer %arg0 read_only : tensor<4xf32> to memref<4xf32>
  return %0 : memref<4xf32>
}
