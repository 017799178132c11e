// One load for each row.
// RUN: rok-split-vector-accesses

func.func @f(%b: memref<8x8xf32>, %i: index, %j: index) -> vector<2x4xf32> {
  %r = vector.load %b[%i, %j] : memref<8x8xf32>, vector<2x4xf32>
  return %r : vector<2x4xf32>
}

// ----- output -----
func.func @f(%arg0: memref<8x8xf32>, %arg1: index, %arg2: index) -> vector<2x4xf32> {
  %0 = ub.poison : vector<2x4xf32>
  %c0 = arith.constant 0 : index
  %1 = arith.addi %arg1, %c0 : index
  %2 = vector.load %arg0[%1, %arg2] : memref<8x8xf32>, vector<4xf32>
  %3 = vector.insert %2, %0 [0] : vector<4xf32> into vector<2x4xf32>
  %c1 = arith.constant 1 : index
  %4 = arith.addi %arg1, %c1 : index
  %5 = vector.load %arg0[%4, %arg2] : memref<8x8xf32>, vector<4xf32>
  %6 = vector.insert %5, %3 [1] : vector<4xf32> into vector<2x4xf32>
  return %6 : vector<2x4xf32>
}
