// The bits move into an `f32`, and 2^112 corrects the bias from 15 to 127.
// RUN: rok-convert-8-bit-floats

func.func @f(%x: f8E5M2) -> f32 {
  %r = arith.extf %x : f8E5M2 to f32
  return %r : f32
}

// ----- output -----
func.func @f(%arg0: f8E5M2) -> f32 {
  %0 = arith.bitcast %arg0 : f8E5M2 to i8
  %1 = arith.extui %0 : i8 to i32
  %c127_i32 = arith.constant 127 : i32
  %2 = arith.andi %1, %c127_i32 : i32
  %c21_i32 = arith.constant 21 : i32
  %3 = arith.shli %2, %c21_i32 : i32
  %4 = arith.bitcast %3 : i32 to f32
  %c2004877312_i32 = arith.constant 2004877312 : i32
  %5 = arith.bitcast %c2004877312_i32 : i32 to f32
  %6 = arith.mulf %4, %5 : f32
  %7 = arith.bitcast %6 : f32 to i32
  %c2139095040_i32 = arith.constant 2139095040 : i32
  %8 = arith.ori %3, %c2139095040_i32 : i32
  %c124_i32 = arith.constant 124 : i32
  %9 = arith.cmpi ult, %2, %c124_i32 : i32
  %10 = arith.select %9, %7, %8 : i32
  %c128_i32 = arith.constant 128 : i32
  %11 = arith.andi %1, %c128_i32 : i32
  %c24_i32 = arith.constant 24 : i32
  %12 = arith.shli %11, %c24_i32 : i32
  %13 = arith.ori %10, %12 : i32
  %14 = arith.bitcast %13 : i32 to f32
  return %14 : f32
}
