// A reduction gets a neutral element in the lanes that are off, and a transfer takes the mask itself.
// RUN: rok-unwrap-masks

func.func @reduction(%v: vector<4xi8>, %m: vector<4xi1>) -> i8 {
  %r = vector.mask %m { vector.reduction <minsi>, %v : vector<4xi8> into i8 } : vector<4xi1> -> i8
  return %r : i8
}
func.func @write(%v: vector<4xf32>, %b: memref<?xf32>, %i: index, %m: vector<4xi1>) {
  vector.mask %m { vector.transfer_write %v, %b[%i] : vector<4xf32>, memref<?xf32> } : vector<4xi1>
  return
}

// ----- output -----
func.func @reduction(%arg0: vector<4xi8>, %arg1: vector<4xi1>) -> i8 {
  %cst = arith.constant dense<127> : vector<4xi8>
  %0 = arith.select %arg1, %arg0, %cst : vector<4xi1>, vector<4xi8>
  %1 = vector.reduction <minsi>, %0 : vector<4xi8> into i8
  return %1 : i8
}
func.func @write(%arg0: vector<4xf32>, %arg1: memref<?xf32>, %arg2: index, %arg3: vector<4xi1>) {
  vector.transfer_write %arg0, %arg1[%arg2], %arg3 : vector<4xf32>, memref<?xf32>
  return
}
