// The real part has the low bits.
// RUN: rok-prepare-complex

func.func @bits(%z: complex<f32>) -> i64 {
  %bits = complex.bitcast %z : complex<f32> to i64
  return %bits : i64
}

// ----- output -----
func.func @bits(%arg0: complex<f32>) -> i64 {
  %0 = complex.re %arg0 : complex<f32>
  %1 = arith.bitcast %0 : f32 to i32
  %2 = arith.extui %1 : i32 to i64
  %3 = complex.im %arg0 : complex<f32>
  %4 = arith.bitcast %3 : f32 to i32
  %5 = arith.extui %4 : i32 to i64
  %c32_i64 = arith.constant 32 : i64
  %6 = arith.shli %5, %c32_i64 : i64
  %7 = arith.ori %2, %6 : i64
  return %7 : i64
}
