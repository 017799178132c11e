// 516 is the two infinities, and 264 the two signs of normal numbers.
// RUN: rok-test-classes

func.func @f(%x: f32) -> (i1, i1) {
  %a = math.isinf %x : f32
  %b = math.isnormal %x : f32
  return %a, %b : i1, i1
}

// ----- output -----
func.func @f(%arg0: f32) -> (i1, i1) {
  %0 = "llvm.intr.is.fpclass"(%arg0) <{bit = 516 : i32}> : (f32) -> i1
  %1 = "llvm.intr.is.fpclass"(%arg0) <{bit = 264 : i32}> : (f32) -> i1
  return %0, %1 : i1, i1
}
