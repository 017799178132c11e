// The loop along the rows of both operands goes innermost, though it was written first.
// RUN: rok-order-loops canonicalize -O2

func.func @f(%a: memref<3x5xi32>, %b: memref<3x5xi32>) {
  linalg.generic {
    indexing_maps = [affine_map<(j, i) -> (i, j)>, affine_map<(j, i) -> (i, j)>], iterator_types = ["parallel", "parallel"]
  } ins(%a : memref<3x5xi32>) outs(%b : memref<3x5xi32>) {
  ^body(%x: i32, %old: i32):
    linalg.yield %x : i32
  }
  return
}

// ----- output -----
func.func @f(%arg0: memref<3x5xi32>, %arg1: memref<3x5xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c3 = arith.constant 3 : index
  scf.for %arg2 = %c0 to %c3 step %c1 {
    scf.for %arg3 = %c0 to %c5 step %c1 {
      %0 = memref.load %arg0[%arg2, %arg3] : memref<3x5xi32>
      memref.store %0, %arg1[%arg2, %arg3] : memref<3x5xi32>
    }
  }
  return
}
// support: @rok_tensor_allocate
// support: @rok_tensor_free
// support: @rok.tensor.multiply
// support: @rok.tensor.allocate
// support: @rok.tensor.free
