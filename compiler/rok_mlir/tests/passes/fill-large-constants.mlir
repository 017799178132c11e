// Up to 1,024 elements are stored.
// RUN: rok-fill-large-constants

func.func @f() -> (tensor<1024xf32>, tensor<1025xf32>) {
  %stored = arith.constant dense<2.0> : tensor<1024xf32>
  %filled = arith.constant dense<2.0> : tensor<1025xf32>
  return %stored, %filled : tensor<1024xf32>, tensor<1025xf32>
}

// ----- output -----
func.func @f() -> (tensor<1024xf32>, tensor<1025xf32>) {
  %cst = arith.constant dense<2.000000e+00> : tensor<1024xf32>
  %cst_0 = arith.constant 2.000000e+00 : f32
  %splat = tensor.splat %cst_0 : tensor<1025xf32>
  return %cst, %splat : tensor<1024xf32>, tensor<1025xf32>
}
