// A number that is quantized and read back is not the same number.
// RUN: rok-guard-inverses

func.func @rounded(%x: f32) -> f32 {
  %q = quant.qcast %x : f32 to !quant.uniform<i8:f32, 0.5>
  %y = quant.dcast %q : !quant.uniform<i8:f32, 0.5> to f32
  return %y : f32
}

// ----- output -----
func.func @rounded(%arg0: f32) -> f32 {
  %0 = quant.qcast %arg0 : f32 to !quant.uniform<i8:f32, 5.000000e-01>
  %1 = "rok.opaque"(%0) : (!quant.uniform<i8:f32, 5.000000e-01>) -> !quant.uniform<i8:f32, 5.000000e-01>
  %2 = quant.dcast %1 : !quant.uniform<i8:f32, 5.000000e-01> to f32
  return %2 : f32
}
