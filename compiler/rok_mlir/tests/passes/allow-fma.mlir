// Only the multiplication that feeds the sum may fuse with it.
// RUN: rok-allow-fma -O2

func.func @f(%a: memref<?xf32>, %total: memref<f32>) {
  linalg.reduce ins(%a : memref<?xf32>) outs(%total : memref<f32>) dimensions = [0] (%x: f32, %sum: f32) {
    %square = arith.mulf %x, %x : f32
    %cube = arith.mulf %square, %x : f32
    %next = arith.addf %sum, %cube : f32
    linalg.yield %next : f32
  }
  return
}

// ----- output -----
func.func @f(%arg0: memref<?xf32>, %arg1: memref<f32>) {
  linalg.reduce ins(%arg0 : memref<?xf32>) outs(%arg1 : memref<f32>) dimensions = [0] 
    (%in: f32, %init: f32) {
      %0 = arith.mulf %in, %in : f32
      %1 = arith.mulf %0, %in fastmath<contract> : f32
      %2 = arith.addf %init, %1 fastmath<contract> : f32
      linalg.yield %2 : f32
    }
  return
}
