// What hid a value from bufferization is removed.
// RUN: rok-unprotect-partial-writes

func.func @f(%t: tensor<4xf32>, %i: index) -> f32 {
  %hidden = "rok.opaque"(%i) : (index) -> index
  %r = tensor.extract %t[%hidden] : tensor<4xf32>
  return %r : f32
}

// ----- output -----
func.func @f(%arg0: tensor<4xf32>, %arg1: index) -> f32 {
  %extracted = tensor.extract %arg0[%arg1] : tensor<4xf32>
  return %extracted : f32
}
