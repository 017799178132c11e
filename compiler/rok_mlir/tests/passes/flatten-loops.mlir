// A buffer with gaps keeps its axes.
// RUN: rok-flatten-loops -O2

func.func @f(%x: f32, %dense: memref<3x4xf32>, %gaps: memref<3x4xf32, strided<[8, 1]>>) {
  linalg.fill ins(%x : f32) outs(%dense : memref<3x4xf32>)
  linalg.fill ins(%x : f32) outs(%gaps : memref<3x4xf32, strided<[8, 1]>>)
  return
}

// ----- output -----
func.func @f(%arg0: f32, %arg1: memref<3x4xf32>, %arg2: memref<3x4xf32, strided<[8, 1]>>) {
  %collapse_shape = memref.collapse_shape %arg1 [[0, 1]] : memref<3x4xf32> into memref<12xf32>
  linalg.fill ins(%arg0 : f32) outs(%collapse_shape : memref<12xf32>)
  linalg.fill ins(%arg0 : f32) outs(%arg2 : memref<3x4xf32, strided<[8, 1]>>)
  return
}
