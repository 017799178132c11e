// LLVM calls these to round to `bf16`.
// RUN: rok-link-bfloat

func.func @f(%x: f32) -> bf16 {
  %r = arith.truncf %x : f32 to bf16
  return %r : bf16
}

// ----- output -----
func.func @f(%arg0: f32) -> bf16 {
  %0 = arith.truncf %arg0 : f32 to bf16
  return %0 : bf16
}
// support: @__truncsfbf2
// support: @__truncdfbf2
