// A named op converts as `as` does. A written body keeps the conversion that it names.
// RUN: rok-saturate-conversions

func.func @named(%a: memref<4xf32>, %b: memref<4xi8>) {
  linalg.copy ins(%a : memref<4xf32>) outs(%b : memref<4xi8>)
  return
}
func.func @written(%a: memref<4xf32>, %b: memref<4xi8>) {
  linalg.map ins(%a : memref<4xf32>) outs(%b : memref<4xi8>) (%x: f32, %old: i8) {
    %y = arith.fptosi %x : f32 to i8
    linalg.yield %y : i8
  }
  return
}

// ----- output -----
func.func @named(%arg0: memref<4xf32>, %arg1: memref<4xi8>) {
  linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%arg0 : memref<4xf32>) outs(%arg1 : memref<4xi8>) {
  ^bb0(%in: f32, %out: i8):
    %0 = llvm.call_intrinsic "llvm.fptosi.sat"(%in) {rok.pure} : (f32) -> i8
    linalg.yield %0 : i8
  }
  return
}
func.func @written(%arg0: memref<4xf32>, %arg1: memref<4xi8>) {
  linalg.map { arith.fptosi } ins(%arg0 : memref<4xf32>) outs(%arg1 : memref<4xi8>)
  return
}
