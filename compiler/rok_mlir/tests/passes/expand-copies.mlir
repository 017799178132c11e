// Only a copy with gaps becomes a structured op.
// RUN: rok-expand-copies

func.func @f(%a: memref<4xf32>, %b: memref<4xf32>, %gaps: memref<4xf32, strided<[2]>>) {
  memref.copy %a, %b : memref<4xf32> to memref<4xf32>
  memref.copy %a, %gaps : memref<4xf32> to memref<4xf32, strided<[2]>>
  return
}

// ----- output -----
func.func @f(%arg0: memref<4xf32>, %arg1: memref<4xf32>, %arg2: memref<4xf32, strided<[2]>>) {
  memref.copy %arg0, %arg1 : memref<4xf32> to memref<4xf32>
  linalg.copy ins(%arg0 : memref<4xf32>) outs(%arg2 : memref<4xf32, strided<[2]>>)
  return
}
