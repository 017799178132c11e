// An `i16` fits an `f32`, so only the `i32` is first rounded to odd.
// RUN: rok-round-once

func.func @f(%short: i16, %long: i32) -> (bf16, bf16) {
  %a = arith.sitofp %short : i16 to bf16
  %b = arith.sitofp %long : i32 to bf16
  return %a, %b : bf16, bf16
}

// ----- output -----
func.func @f(%arg0: i16, %arg1: i32) -> (bf16, bf16) {
  %0 = arith.sitofp %arg0 : i16 to bf16
  %1 = math.absi %arg1 : i32
  %c1_i32 = arith.constant 1 : i32
  %2 = arith.ori %1, %c1_i32 : i32
  %3 = math.ctlz %2 : i32
  %c-1_i32 = arith.constant -1 : i32
  %c24_i32 = arith.constant 24 : i32
  %4 = arith.shrui %c-1_i32, %c24_i32 : i32
  %5 = arith.shrui %4, %3 : i32
  %6 = arith.andi %arg1, %5 : i32
  %7 = arith.addi %6, %5 : i32
  %8 = arith.ori %arg1, %7 : i32
  %c-1_i32_0 = arith.constant -1 : i32
  %9 = arith.xori %5, %c-1_i32_0 : i32
  %10 = arith.andi %8, %9 : i32
  %11 = arith.sitofp %10 : i32 to bf16
  return %0, %11 : bf16, bf16
}
