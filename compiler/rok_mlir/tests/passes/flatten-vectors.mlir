// MLIR lowers this op in one dimension only.
// RUN: rok-flatten-vectors

func.func @f(%v: vector<2x3xi32>) -> vector<2x3xi32> {
  %r = math.ctlz %v : vector<2x3xi32>
  return %r : vector<2x3xi32>
}

// ----- output -----
func.func @f(%arg0: vector<2x3xi32>) -> vector<2x3xi32> {
  %0 = vector.shape_cast %arg0 : vector<2x3xi32> to vector<6xi32>
  %1 = math.ctlz %0 : vector<6xi32>
  %2 = vector.shape_cast %1 : vector<6xi32> to vector<2x3xi32>
  return %2 : vector<2x3xi32>
}
