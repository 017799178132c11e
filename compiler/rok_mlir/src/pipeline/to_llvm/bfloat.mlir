// LLVM calls these to round to `bf16`, and only recent versions of the C compiler's library have them.

llvm.func weak hidden @__truncsfbf2(%value: f32) -> bf16 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %sixteen = llvm.mlir.constant(16 : i32) : i32
  %almost_half = llvm.mlir.constant(0x7FFF : i32) : i32
  %quiet = llvm.mlir.constant(0x400000 : i32) : i32
  %bits = llvm.bitcast %value : f32 to i32
  // Adding the lowest kept bit sends a tie to the even neighbor.
  %kept = llvm.lshr %bits, %sixteen : i32
  %odd = llvm.and %kept, %one : i32
  %bias = llvm.add %almost_half, %odd : i32
  %rounded = llvm.add %bits, %bias : i32
  %is_nan = llvm.fcmp "uno" %value, %value : f32
  %nan = llvm.or %bits, %quiet : i32
  %chosen = llvm.select %is_nan, %nan, %rounded : i1, i32
  %high = llvm.lshr %chosen, %sixteen : i32
  %short = llvm.trunc %high : i32 to i16
  %result = llvm.bitcast %short : i16 to bf16
  llvm.return %result : bf16
}

// Rounding to `f32` first must not make a tie, so that step rounds to odd.
llvm.func weak hidden @__truncdfbf2(%value: f64) -> bf16 {
  %near = llvm.fptrunc %value : f64 to f32
  %back = llvm.fpext %near : f32 to f64
  %size = llvm.intr.fabs(%value) : (f64) -> f64
  %near_size = llvm.intr.fabs(%back) : (f64) -> f64
  %went_up = llvm.fcmp "ogt" %near_size, %size : f64
  %is_inexact = llvm.fcmp "one" %back, %value : f64
  %step = llvm.zext %went_up : i1 to i32
  %sticky = llvm.zext %is_inexact : i1 to i32
  %bits = llvm.bitcast %near : f32 to i32
  %toward_zero = llvm.sub %bits, %step : i32
  %odd_bits = llvm.or %toward_zero, %sticky : i32
  %odd = llvm.bitcast %odd_bits : i32 to f32
  %result = llvm.call @__truncsfbf2(%odd) : (f32) -> bf16
  llvm.return %result : bf16
}
