// Only a copy that converts becomes generic.
// RUN: rok-generalize-fragile

func.func @f(%a: memref<4xi8>, %b: memref<4xi8>, %c: memref<4xi32>) {
  linalg.copy ins(%a : memref<4xi8>) outs(%b : memref<4xi8>)
  linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%a : memref<4xi8>) outs(%c : memref<4xi32>)
  return
}

// ----- output -----
func.func @f(%arg0: memref<4xi8>, %arg1: memref<4xi8>, %arg2: memref<4xi32>) {
  linalg.copy ins(%arg0 : memref<4xi8>) outs(%arg1 : memref<4xi8>)
  linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%arg0 : memref<4xi8>) outs(%arg2 : memref<4xi32>) {
  ^bb0(%in: i8, %out: i32):
    %0 = arith.extui %in : i8 to i32
    linalg.yield %0 : i32
  }
  return
}
