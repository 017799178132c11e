// One call for each lane, and a narrow float goes through `f32`.
// RUN: rok-call-libm

func.func @f(%v: vector<2xf64>, %h: f16) -> (vector<2xf64>, f16) {
  %a = math.log1p %v : vector<2xf64>
  %b = math.log1p %h : f16
  return %a, %b : vector<2xf64>, f16
}

// ----- output -----
func.func @f(%arg0: vector<2xf64>, %arg1: f16) -> (vector<2xf64>, f16) {
  %0:2 = vector.to_elements %arg0 : vector<2xf64>
  %1 = llvm.call @log1p(%0#0) : (f64) -> f64
  %2 = llvm.call @log1p(%0#1) : (f64) -> f64
  %3 = vector.from_elements %1, %2 : vector<2xf64>
  %4 = arith.extf %arg1 : f16 to f32
  %5 = llvm.call @log1pf(%4) : (f32) -> f32
  %6 = arith.truncf %5 : f32 to f16
  return %3, %6 : vector<2xf64>, f16
}
// support: @log1p
// support: @log1pf
