// An alignment of 64 marks the pipeline's own buffers.
// RUN: rok-realign-allocations

func.func @f() -> (memref<4xf32>, memref<4xf32>) {
  %a = memref.alloc() {alignment = 64} : memref<4xf32>
  %b = memref.alloc() {alignment = 32} : memref<4xf32>
  return %a, %b : memref<4xf32>, memref<4xf32>
}

// ----- output -----
func.func @f() -> (memref<4xf32>, memref<4xf32>) {
  %alloc = memref.alloc() {alignment = 128 : i64} : memref<4xf32>
  %alloc_0 = memref.alloc() {alignment = 32 : i64} : memref<4xf32>
  return %alloc, %alloc_0 : memref<4xf32>, memref<4xf32>
}
