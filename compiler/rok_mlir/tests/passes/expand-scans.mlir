// An exclusive scan starts from the initial value, and leaves out the last element.
// RUN: rok-expand-scans

func.func @f(%v: vector<3xi32>, %start: vector<i32>) -> vector<3xi32> {
  %r, %last = vector.scan <add>, %v, %start {inclusive = false, reduction_dim = 0} : vector<3xi32>, vector<i32>
  return %r : vector<3xi32>
}

// ----- output -----
func.func @f(%arg0: vector<3xi32>, %arg1: vector<i32>) -> vector<3xi32> {
  %0 = vector.transpose %arg0, [0] : vector<3xi32> to vector<3xi32>
  %1 = vector.extract %arg1[] : i32 from vector<i32>
  %2 = vector.insert %1, %0 [0] : i32 into vector<3xi32>
  %3 = vector.extract %0[0] : i32 from vector<3xi32>
  %4 = arith.addi %1, %3 : i32
  %5 = vector.insert %4, %2 [1] : i32 into vector<3xi32>
  %6 = vector.extract %0[1] : i32 from vector<3xi32>
  %7 = arith.addi %4, %6 : i32
  %8 = vector.insert %7, %5 [2] : i32 into vector<3xi32>
  %9 = vector.broadcast %7 : i32 to vector<i32>
  %10 = vector.transpose %8, [0] : vector<3xi32> to vector<3xi32>
  return %10 : vector<3xi32>
}
