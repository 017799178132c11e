// A remainder is computed before MLIR sees it, and is never negative.
// RUN: lower-affine

func.func @f(%i: index) -> index {
  %r = affine.apply affine_map<(i) -> (i mod 3)>(%i)
  return %r : index
}

// ----- output -----
func.func @f(%arg0: index) -> index {
  %c3 = arith.constant 3 : index
  %0 = arith.remsi %arg0, %c3 : index
  %c0 = arith.constant 0 : index
  %1 = arith.cmpi slt, %0, %c0 : index
  %2 = arith.addi %0, %c3 : index
  %3 = arith.select %1, %2, %0 : index
  return %3 : index
}
