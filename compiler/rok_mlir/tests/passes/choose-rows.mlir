// Each row is tried in turn.
// RUN: rok-choose-rows

func.func @f(%v: vector<2x4xf32>, %i: index) -> vector<4xf32> {
  %r = vector.extract %v[%i] : vector<4xf32> from vector<2x4xf32>
  return %r : vector<4xf32>
}

// ----- output -----
func.func @f(%arg0: vector<2x4xf32>, %arg1: index) -> vector<4xf32> {
  %0 = vector.extract %arg0[0] : vector<4xf32> from vector<2x4xf32>
  %1 = vector.extract %arg0[1] : vector<4xf32> from vector<2x4xf32>
  %c1 = arith.constant 1 : index
  %2 = arith.cmpi eq, %arg1, %c1 : index
  %3 = arith.select %2, %1, %0 : vector<4xf32>
  return %3 : vector<4xf32>
}
