// The op is named, not the casts around it.
// RUN: convert-to-llvm reconcile-unrealized-casts rok-refuse-leftovers

func.func @f(%t: tensor<4xf32>, %i: index) -> f32 {
  %r = tensor.extract %t[%i] : tensor<4xf32>
  return %r : f32
}

// ----- output -----
// invalid: tensor.extract: MLIR cannot lower it to native code with these types and attributes
